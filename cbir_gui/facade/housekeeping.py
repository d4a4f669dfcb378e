"""What needs no open folder: presets, descriptors, kernels, the list of indexes, and exports."""

from cbir_gui.evaluation.reports.result_export import (
    write_duplicates_csv,
    write_hits_csv,
    write_versions_csv,
)
from cbir_gui.facade.reporting import Reporting
from cbir_gui.features import registry
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.models.declaration import Model
from cbir_gui.features.parameters import declared_parameters
from cbir_gui.images.demo.folder import demo_folder
from cbir_gui.retrieval import balance, presets, warmup
from cbir_gui.retrieval.learning import classifiers
from cbir_gui.retrieval.presets import Preset, descriptor_named
from cbir_gui.store import vectors
from cbir_gui.store.index_folders import list_indexes, remove_index


class Housekeeping(Reporting):
    BUILT_IN_PRESETS = presets.BUILT_IN
    CLASSIFIERS = classifiers.TITLES
    list_presets = staticmethod(presets.list_presets)
    parse_preset = staticmethod(presets.parse_preset)
    save_preset = staticmethod(presets.save_preset)
    delete_preset = staticmethod(presets.delete_preset)
    descriptor = staticmethod(descriptor_named)
    declared_parameters = staticmethod(declared_parameters)
    grouped = staticmethod(balance.grouped)
    group_shares = staticmethod(balance.group_shares)
    with_group_share = staticmethod(balance.with_group_share)
    is_compiled = staticmethod(warmup.is_compiled)
    compile_kernels = staticmethod(warmup.compile_elsewhere)
    load_kernels = staticmethod(warmup.load_kernels)
    demo_folder = staticmethod(demo_folder)
    list_indexes = staticmethod(list_indexes)
    remove_index = staticmethod(remove_index)
    write_hits_csv = staticmethod(write_hits_csv)
    write_duplicates_csv = staticmethod(write_duplicates_csv)
    write_versions_csv = staticmethod(write_versions_csv)

    @staticmethod
    def list_descriptors() -> dict[str, Descriptor]:
        """The built-in ones, plug-ins and imported vectors."""
        return registry.available() | vectors.imported_descriptors()

    @staticmethod
    def missing_model(*wanted: Preset) -> Model | None:
        """A model that these presets need, and that is not installed."""
        models = (descriptor.model for preset in wanted for descriptor in preset.descriptors)
        return next((model for model in models if model and not model.installed), None)
