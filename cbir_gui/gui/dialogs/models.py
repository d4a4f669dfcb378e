"""The neural models: what each is for, its size and license, and ways to get and remove it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from cbir_gui.collection import Collection
from cbir_gui.gui import files
from cbir_gui.gui.controllers.models import ModelInstaller
from cbir_gui.gui.controllers.presets import PresetEditor
from cbir_gui.gui.dialogs.base import Dialog, confirm
from cbir_gui.gui.dialogs.own_model import ask_settings
from cbir_gui.gui.widgets.controls import STRETCH, ProgressBar, column, framed, row
from cbir_gui.gui.widgets.text import PlainLabel, dotted, printable
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.values import Model

#: More cards than this scroll.
MOST_CARDS = 3


class ModelCard(QFrame):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self.setProperty("role", "card")
        source = model.source and f"huggingface.co/{model.source}"
        license = model.license and f"License: {model.license}"
        self.state = PlainLabel("", wrap=True)
        self.bar = ProgressBar(printable(f"Progress of {model.title}"))
        self.get, self.remove = QPushButton(), QPushButton("Remove…")
        self.remove.setAccessibleName(printable(f"Remove {model.title}"))
        for each in (self.get, self.remove):
            each.setAutoDefault(False)
        words = column(
            PlainLabel(model.title, "heading", wrap=True),
            PlainLabel(model.description or f"{model.recipe.summary}.", "muted", wrap=True),
            PlainLabel(dotted(license, source or str(model.file())), "caption", wrap=True),
            self.state,
            self.bar,
            spacing=3,
        )
        self.setLayout(row(words, self.get, self.remove, margins=(14, 10, 12, 11), grow=words))

    def show_state(self, *, working: bool, busy: bool) -> None:
        """``working`` is for this model, and ``busy`` for any."""
        model, stored = self.model, self.model.disk_size
        size = f"{model.disk_size_text} on disk" if stored else ""
        if not model.installed and model.publication:
            size = f"{model.disk_size_text} of {model.size_text}" if stored else model.size_text
        self.state.setText(dotted(model.state.capitalize(), size))
        verb = "Cancel" if working else "Resume" if stored else "Download"
        self.get.setText(verb)
        self.get.setAccessibleName(printable(f"{verb} {model.title}"))
        self.get.setVisible(working or (bool(model.publication) and not model.installed))
        self.get.setEnabled(working or not busy)
        self.remove.setVisible(not working and (bool(stored) or not model.publication))
        self.remove.setEnabled(not busy)
        self.bar.setRange(0, 0)
        self.bar.setVisible(working)

    def show_progress(self, step: Progress) -> None:
        self.state.setText(step.stage + (f"  {step.done / step.total:.0%}" if step.total else ""))
        self.bar.show_step(step)


class ModelsDialog(Dialog):
    """A download goes on when it is closed, with its progress in the status bar."""

    def __init__(self, parent: QWidget, models: ModelInstaller, presets: PresetEditor) -> None:
        text = (
            "A model is downloaded only when you ask for it. It runs on this computer, which your "
            "pictures and words never leave."
        )
        super().__init__(parent, "Neural Models", text, close="Close")
        self._models, self._presets = models, presets
        self.cards: dict[str, ModelCard] = {}
        self._column = column(spacing=8)
        self._list = QScrollArea(widgetResizable=True)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setWidget(framed(column(self._column, STRETCH, spacing=0), "clear"))
        self._list.setMinimumWidth(self.fontMetrics().averageCharWidth() * 92)
        self.fill(self._list)
        self._adders = (
            self.add_button("Read from a folder…", self._read_folder),
            self.add_button("Add your own…", self._add_own),
        )
        models.changed.connect(self._show)
        models.session.bulk.progressed.connect(self._show_progress)
        self._show()

    def _show(self) -> None:
        listed, models = {model.name: model for model in Collection.list_models()}, self._models
        for name, card in [*self.cards.items()]:
            if listed.get(name) != card.model:
                self.cards.pop(name).hide()
                card.deleteLater()
        for name, model in listed.items():
            if name not in self.cards:
                card = self.cards[name] = ModelCard(model)
                card.get.clicked.connect(partial(self._get, model))
                card.remove.clicked.connect(partial(self._ask_to_remove, model))
                self._column.addWidget(card)
            self.cards[name].show_state(working=model == models.current, busy=models.busy)
        for each in self._adders:
            each.setEnabled(not models.busy)
        width = self._list.minimumWidth()
        tallest = max(card.heightForWidth(width) for card in self.cards.values())
        self._list.setMinimumHeight(min(len(self.cards), MOST_CARDS) * (tallest + 8))

    def _show_progress(self, step: Progress) -> None:
        if (model := self._models.current) and self._models.running:
            self.cards[model.name].show_progress(step)

    def _get(self, model: Model) -> None:
        if model == self._models.current:
            self._models.cancel()
        else:
            self._start(model, partial(model.install, None))

    def _read_folder(self) -> None:
        self._add(files.ask_folder(self, "Choose the Folder of a Downloaded Model"))

    def _add_own(self) -> None:
        kinds = "ONNX models and their descriptions (*.onnx *.toml)"
        file = files.ask_file(self, "Choose an Image Model", kinds)
        if file and file.suffix.lower() == ".onnx":
            ask_settings(self, file, partial(self._add, file))
        else:
            self._add(file)

    def _add(self, source: Path | None, **settings: Any) -> None:
        if source:
            self._start(None, partial(Collection.add_model, source, **settings))

    def _ask_to_remove(self, model: Model) -> None:
        def remove() -> None:
            self._presets.do_without(model)
            self._start(None, partial(Collection.remove_model, model.name))

        kept = "Indexes keep what it computed." if model.publication else "Its ONNX file stays."
        confirm(self, "Remove Model", f"Remove {model.title}? {kept}", "Remove", remove)

    def _start(self, model: Model | None, work: Callable[[OnProgress], object]) -> None:
        self.explain("")
        self._models.start(model, work, self._presets.read_library, self._refusal())

    def _refusal(self) -> Callable[[str], object]:
        """A failure is said here, or in the window once this is closed."""
        session, explain = self._models.session, [self.explain]
        self.finished.connect(explain.clear)
        return lambda text: (
            explain[0](text) if explain else session.notify(text, "model", error=True)
        )
