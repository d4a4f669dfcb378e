"""Gets and removes neural models. One is fetched only for a user who has been told its size."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cbir_gui.errors import CbirError
from cbir_gui.gui.session import Session
from cbir_gui.gui.work.lanes import Call
from cbir_gui.progress import OnProgress
from cbir_gui.values import Model

TITLE = "Getting the neural model"
TOPIC = "model"


class ModelInstaller(QObject):
    """It answers the session's ``model_wanted`` with an offer."""

    #: Work on a model has begun or ended.
    changed = Signal()
    #: The user has a model's files on this computer: the model, and what to do once it is in.
    folder_wanted = Signal(object, object)

    def __init__(self, session: Session, make_way: Callable[[], Call | None]) -> None:
        """``make_way`` frees the bulk lane, and returns what to call when it may be used again."""
        super().__init__(session)
        self.session, self._make_way = session, make_way
        #: The model that is being installed.
        self.current: Model | None = None
        session.model_wanted.connect(self.offer)

    def offer(self, model: Model, then: Call, failure: str = "") -> None:
        if not model.publication:
            self.session.notify(f"The file {model.file()} is missing.", TOPIC, error=True)
            return
        text = (
            f"This needs the neural model {model.title}, a download of {model.size_text}. It then "
            "looks at each picture once, on this computer, and you can search meanwhile."
        )
        download = "Try the download" if failure else "Download", partial(self.install, model, then)
        browse = "From a folder…", partial(self.folder_wanted.emit, model, then)
        self.session.notify(failure or text, TOPIC, download, browse, error=bool(failure))

    def install(self, model: Model, then: Call, source: Path | None = None) -> None:
        """Download a model, or read it from a folder. If that fails, it is offered again."""
        self.start(model, partial(model.install, source), then, partial(self.offer, model, then))

    def start(
        self,
        model: Model | None,
        work: Callable[[OnProgress], object],
        then: Call,
        refused: Callable[[str], object],
    ) -> None:
        """Run any long work on a model ahead of indexing, which can take hours."""

        def failed(error: Exception) -> None:
            if isinstance(error, CbirError):
                refused(str(error))
            else:
                self.session.report(error)

        def ended() -> None:
            if not self.busy:
                self.current = None
            if resume:
                resume()
            self.changed.emit()

        self.session.notify("", TOPIC)
        resume, self.current = self._make_way(), model
        self.session.bulk.start(TITLE, work, lambda _: then(), failed, ended)
        self.changed.emit()

    @property
    def busy(self) -> bool:
        return self.session.bulk.has(TITLE)

    @property
    def running(self) -> bool:
        """Whether the bulk lane's progress is that of a model."""
        return self.session.bulk.titles[:1] == [TITLE]

    def cancel(self) -> None:
        self.session.bulk.stop(TITLE)
