"""The dialogs that ask what to vary: a parameter, or the weight between two descriptors."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from cbir_gui.collection import Collection
from cbir_gui.gui.dialogs.base import form
from cbir_gui.gui.evaluate.choosers import titled
from cbir_gui.gui.widgets.text import printable
from cbir_gui.values import Parameter, Preset, Term

WEIGHT = Parameter("weight", "Weight", "How much the descriptor counts beside the others.")


def ask_sweep(parent: QWidget, names: Sequence[str], run: Callable[[list[str]], object]) -> None:
    """Ask for two descriptors, and ``run`` with their names."""
    boxes = {"From": QComboBox(), "To": QComboBox()}
    for place, box in enumerate(boxes.values()):
        box.addItems([printable(name) for name in names])
        box.setCurrentIndex(place)

    def start() -> None:
        pair = [names[box.currentIndex()] for box in boxes.values()]
        Collection.check_sweep(*pair)
        run(pair)

    text = (
        "Move the weight from one descriptor to another in tenths, and score each step. "
        "Normalization and re-ranking are those of the baseline, the first run."
    )
    dialog = form(parent, "Sweep a Weight", text, boxes)
    dialog.add_button("Sweep", start, primary=True)
    dialog.open()


def ask_variation(
    parent: QWidget, presets: Sequence[Preset], run: Callable[[Preset, str], object]
) -> None:
    """Ask for a preset, one of its parameters or weights, and values, and ``run`` with them."""
    preset, descriptor, parameter, values = QComboBox(), QComboBox(), QComboBox(), QLineEdit()
    text = (
        "Score a preset once for each value, with all else unchanged. "
        "Pictures are described again only where a value needs it."
    )
    fields = {"Preset": preset, "Descriptor": descriptor, "Parameter": parameter, "Values": values}
    dialog = form(parent, "Vary a Parameter", text, fields)

    def list_descriptors() -> None:
        terms = presets[preset.currentIndex()].terms
        descriptor.clear()
        for term in terms:
            descriptor.addItem(titled(term.descriptor.name, term.descriptor.title), term)
        # The number of clusters is what the 2020 paper's readers ask about.
        clustered = (at for at, term in enumerate(terms) if "k" in term.descriptor.parameters)
        descriptor.setCurrentIndex(next(clustered, 0))

    def list_parameters() -> None:
        parameter.clear()
        for each in _variables(term) if (term := descriptor.currentData()) else ():
            parameter.addItem(titled(each.name, each.title), each)

    def suggest() -> None:
        if chosen := parameter.currentData():
            values.setText(Collection.values_to_try(descriptor.currentData(), chosen.name))
            dialog.explain(chosen.help)

    def start() -> None:
        name = descriptor.currentData().descriptor.name
        varied = f"{name}.{parameter.currentData().name}={values.text()}"
        Collection.check_variation(presets[preset.currentIndex()], varied)
        run(presets[preset.currentIndex()], varied)

    preset.currentIndexChanged.connect(list_descriptors)
    descriptor.currentIndexChanged.connect(list_parameters)
    parameter.currentIndexChanged.connect(suggest)
    preset.addItems([titled(one.name, one.title) for one in presets])
    dialog.add_button("Vary", start, primary=True)
    dialog.open()


def _variables(term: Term) -> list[Parameter]:
    has_say = term.weight and term.descriptor.computed
    return [*(Collection.declared_parameters(term.descriptor) if has_say else ()), WEIGHT]
