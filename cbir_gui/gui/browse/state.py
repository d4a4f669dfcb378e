"""What is browsed and how it is arranged, which the Browse tab and the picker share."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.keys import ENTER_NAME
from cbir_gui.progress import OnProgress
from cbir_gui.values import Look, Shelf, Sieve

ARRANGEMENTS = {"folder": "By folder", "date": "By date", "look": "By look"}
GROUPING, NAMING = "Grouping by look", "Naming the looks"
FILTERING = "Filtering"


class BrowseState(QObject):
    """``shelf`` is what was last made. It may lag behind what has been asked for."""

    #: A filter or the arrangement has been chosen.
    chosen = Signal()
    #: There is a new shelf, and whether it is for another filter or arrangement.
    shelved = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.text = ""
        self.label: str | None = None
        self.arrangement = "folder"
        self.shelf, self.sieve, self.shelved_by = Shelf(), Sieve(), "folder"
        self._looks: list[Look] | None = None
        self._lane = session.bulk
        session.leaving.connect(self._remember)
        session.collection_changed.connect(self._begin)
        session.gallery_changed.connect(self._shelve)
        session.classes_changed.connect(self._follow_classes)
        session.scope_changed.connect(self._shelve)

    @property
    def remark(self) -> str:
        """Why the shelf is not simply all pictures as they were asked for."""
        if self._lane.has(GROUPING):
            return "Finding the looks…"
        if (gallery := self.session.gallery) and self.sieve != Sieve():
            return f"{self.shelf.count:,} of {len(gallery.names):,}"
        return ""

    @property
    def why_none(self) -> tuple[str, str]:
        if self.sieve.text:
            return (
                "No file has that name",
                f"Press {ENTER_NAME} to search for what the words describe.",
            )
        return "No pictures", "None passes the class filter and the limit."

    def set_text(self, text: str) -> None:
        self.text = text
        self._shelve()

    def set_label(self, label: str | None) -> None:
        self.label = label
        self._shelve()

    def arrange(self, arrangement: str) -> None:
        """Looks are found by the sliders as they are now, and wait for no slow descriptor."""
        session, self.arrangement, self._looks = self.session, arrangement, None
        self._lane.stop(GROUPING)
        self._lane.stop(NAMING)
        if arrangement == "look" and session.collection:
            ready = session.preset.without(session.awaited)
            is_ahead = session.awaited and ready.weighted
            self._lane = session.mapping if is_ahead else session.bulk
            preset = ready if is_ahead else session.preset
            work = partial(session.collection.looks, preset, named=False)
            self._lane.start(GROUPING, work, self._take_looks, ended=self._end_grouping)
        if arrangement == "look" and session.gallery:
            self.chosen.emit()  # What is shown stays until the looks are found.
        else:
            self._shelve()

    def _begin(self) -> None:
        self.text, self.label, arrangement = "", None, ""
        if self.session.collection:
            settings = self.session.settings
            arrangement = settings.get("arrangement", "look" * settings.get("by-look", False))
        self.arrange(arrangement if arrangement in ARRANGEMENTS else "folder")

    def _remember(self) -> None:
        self.session.settings.set("arrangement", self.arrangement)

    def _follow_classes(self) -> None:
        labels = self.session.classes.labels
        self.set_label(self.label if labels and self.label in labels.names else None)

    def _take_looks(self, looks: list[Look]) -> None:
        """They are shown at once. Names follow, since a model may have to look at pictures."""
        self._looks = looks
        self._lane.start(NAMING, partial(self.session.opened.name_looks, looks), self._take_names)

    def _take_names(self, looks: list[Look]) -> None:
        if any(look.name for look in looks):
            self._looks = looks
            self._shelve()

    def _end_grouping(self) -> None:
        if self.arrangement == "look" and not (self._looks or self._lane.has(GROUPING)):
            self.arrangement = "folder"
        self._shelve()

    def _shelve(self) -> None:
        session, looks = self.session, self._looks
        gallery, classes = session.gallery, session.classes.by_name
        sieve = Sieve(self.text.strip(), self.label, session.scope)
        by = "folder" if self.arrangement == "look" and not looks else self.arrangement
        self.chosen.emit()

        def work(_: OnProgress) -> Shelf:
            assert gallery is not None
            kept = sieve.mask(gallery, classes)
            if looks:
                return Shelf.by_look(gallery, kept, looks, look_titles(looks))
            return (Shelf.by_date if by == "date" else Shelf.by_folder)(gallery, kept)

        def done(shelf: Shelf) -> None:
            is_other = (sieve, by) != (self.sieve, self.shelved_by)
            self.shelf, self.sieve, self.shelved_by = shelf, sieve, by
            self.shelved.emit(is_other)

        if gallery is None:
            session.browsing.stop(FILTERING)
            done(Shelf())
        else:
            session.browsing.start(FILTERING, work, done)


def look_titles(looks: Sequence[Look]) -> list[str]:
    """Looks with no name, or with the same one, are told apart by a number."""
    namesakes, seen, titles = Counter(look.name for look in looks), Counter[str](), []
    for name in (look.name for look in looks):
        seen[name] += 1
        titles.append(name if name and namesakes[name] == 1 else f"{name or 'Look'} {seen[name]}")
    return titles
