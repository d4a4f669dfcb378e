"""Words as the query, or as a mark on it."""

from functools import partial

from cbir_gui.collection import Collection
from cbir_gui.gui.controllers.presets import PresetEditor
from cbir_gui.gui.picks import Pick, PickedQuery
from cbir_gui.gui.settings import Settings
from cbir_gui.values import WORDS_PRESET, ExampleKind, Model, Preset


class WordQueries:
    """A query with words brings in a descriptor that reads them, however it became the query."""

    def __init__(self, presets: PresetEditor) -> None:
        self.presets, self.session = presets, presets.session
        self._preset = Collection.preset(WORDS_PRESET)
        self.session.query_changed.connect(self._follow_query)
        self.session.collection_changed.connect(self._recall)
        self.session.leaving.connect(self._remember)

    @property
    def missing_model(self) -> Model | None:
        return None if _readers(self.session.preset) else Collection.missing_model(self._preset)

    def search(self, words: str, like: bool | None = None) -> None:
        """For the words alone, or with ``like`` for more or less of them in the query there is."""
        session, pick = self.session, Pick.of_words(words)
        if session.collection is None:
            return
        if model := self.missing_model:
            session.model_wanted.emit(model, partial(self.search, words, like))
            return
        self._bring_reader()
        query = session.query
        is_mark = query and like is not None
        session.set_query(
            query.marked(pick, like=bool(like)) if query and is_mark else PickedQuery(pick)
        )
        session.results_wanted.emit()

    def _follow_query(self) -> None:
        if self.session.query and self.session.query.has_words and not self.missing_model:
            self._bring_reader()

    def _bring_reader(self) -> None:
        """Sliders that the user has moved stay as they are."""
        preset, [reader] = self.session.preset, _readers(self._preset)
        if _readers(preset):
            return
        if not self.presets.modified or preset.classifier:
            self.presets.choose(self._preset)
        elif reader in preset.weights:
            self.presets.set_weight(reader, max(preset.weights.values()))
        else:
            self.presets.add(reader)

    def _remember(self, settings: Settings) -> None:
        settings.set("words", self.session.query.first.words if self.session.query else "")

    def _recall(self) -> None:
        words = self.session.settings.get("words", "").strip() if self.session.collection else ""
        if words and not Collection.missing_model(self._preset):
            self.session.set_query(PickedQuery(Pick.of_words(words)))


def _readers(preset: Preset) -> list[str]:
    return [each.name for each in preset.weighted if ExampleKind.WORDS in each.examples]
