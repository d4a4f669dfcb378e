"""The value types that ``Collection`` takes and returns: all else that gui/ and cli/ may know."""

from typing import TYPE_CHECKING

from cbir_gui.clearing.clearer import Clearer as Clearer
from cbir_gui.clearing.outcome import Outcome as Outcome
from cbir_gui.clearing.ticks import Ticks as Ticks
from cbir_gui.evaluation.judging import Classes as Classes
from cbir_gui.evaluation.judging import Judge as Judge
from cbir_gui.evaluation.protocol import Protocol as Protocol
from cbir_gui.evaluation.reports.plots.chart_pair import ChartPair as ChartPair
from cbir_gui.evaluation.reports.plots.plot import Plot as Plot
from cbir_gui.evaluation.reports.plots.plot import PlotColors as PlotColors
from cbir_gui.evaluation.reports.plots.render import Rendering as Rendering
from cbir_gui.evaluation.reports.query_ref import QueryRef as QueryRef
from cbir_gui.evaluation.reports.sections import Document as Document
from cbir_gui.evaluation.reports.sections import Page as Page
from cbir_gui.evaluation.reports.table import Number as Number
from cbir_gui.evaluation.reports.table import Table as Table
from cbir_gui.facade.sampling import Preview as Preview
from cbir_gui.features.descriptor import Descriptor as Descriptor
from cbir_gui.features.descriptor import ExampleKind as ExampleKind
from cbir_gui.features.descriptor import Text as Text
from cbir_gui.features.models.declaration import PIXEL_SCALES as PIXEL_SCALES
from cbir_gui.features.models.declaration import POOLINGS as POOLINGS
from cbir_gui.features.models.declaration import Model as Model
from cbir_gui.features.panels.kinds import ImagePanel as ImagePanel
from cbir_gui.features.panels.kinds import PanelPair as PanelPair
from cbir_gui.features.parameters import Parameter as Parameter
from cbir_gui.gathering.copying import Copied as Copied
from cbir_gui.gathering.tray import Picked as Picked
from cbir_gui.gathering.tray import TrayFile as TrayFile
from cbir_gui.images.decode import ImageSource as ImageSource
from cbir_gui.images.folder_set import Folders as Folders
from cbir_gui.images.labels.truth.topics import Truth as Truth
from cbir_gui.images.walk import Problem as Problem
from cbir_gui.indexing.coverage import Coverage as Coverage
from cbir_gui.indexing.following import Trace as Trace
from cbir_gui.indexing.update import Update as Update
from cbir_gui.retrieval.comparison import ComparedRow as ComparedRow
from cbir_gui.retrieval.duplicates.found import Copy as Copy
from cbir_gui.retrieval.duplicates.found import Duplicates as Duplicates
from cbir_gui.retrieval.examples import Region as Region
from cbir_gui.retrieval.explanation import Explanation as Explanation
from cbir_gui.retrieval.gallery import Gallery as Gallery
from cbir_gui.retrieval.hits import Hit as Hit
from cbir_gui.retrieval.hits import Match as Match
from cbir_gui.retrieval.hits import Results as Results
from cbir_gui.retrieval.look_names import Look as Look
from cbir_gui.retrieval.picture_map import PictureMap as PictureMap
from cbir_gui.retrieval.presets import Preset as Preset
from cbir_gui.retrieval.presets import Term as Term
from cbir_gui.retrieval.scope import Scope as Scope
from cbir_gui.retrieval.serving import Serving as Serving
from cbir_gui.retrieval.shelf import Shelf as Shelf
from cbir_gui.retrieval.shelf import Sieve as Sieve
from cbir_gui.retrieval.words import WORDS_PRESET as WORDS_PRESET
from cbir_gui.store.index_folders import IndexInfo as IndexInfo
from cbir_gui.store.vectors import VectorImport as VectorImport

if TYPE_CHECKING:  # These only ever come out, and their modules are slow to load.
    from cbir_gui.evaluation.audit.findings import Audit as Audit
    from cbir_gui.evaluation.audit.findings import Audited as Audited
    from cbir_gui.evaluation.evaluate import Report as Report
    from cbir_gui.evaluation.papers.reproduction import Reproduction as Reproduction
    from cbir_gui.evaluation.tuning import Tuning as Tuning
    from cbir_gui.retrieval.stages.classify import Prediction as Prediction
