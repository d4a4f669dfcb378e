"""The status bar: what the collection holds, and what is being done to it."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from cbir_gui.gui.controllers.indexer import Indexer
from cbir_gui.gui.dialogs.problems import ProblemsDialog
from cbir_gui.gui.widgets.controls import STRETCH, ProgressBar, action, button, framed, row
from cbir_gui.gui.widgets.text import ElidedLabel, counted, dotted, offline_words
from cbir_gui.gui.work.time_left import TimeLeft, duration
from cbir_gui.progress import Progress

#: Work that ends sooner would only make the bar flash.
QUIET_MS = 250


class StatusBar(QStatusBar):
    def __init__(self, indexer: Indexer) -> None:
        super().__init__(sizeGripEnabled=False)
        self.indexer = indexer
        self.session = session = indexer.session
        self.stop = action(self, "&Stop", session.bulk.stop, "Ctrl+.")
        self.refresh = action(self, "Look for C&hanges", indexer.refresh, "F5", short="Resume")
        self.problems = action(self, "&Problems…", self._show_problems, "Ctrl+P", "warning")
        self.summary = ElidedLabel("", "muted")
        self.selected = ElidedLabel("", "muted")
        self.stage = ElidedLabel("", "muted")
        self.bar = ProgressBar("Progress")
        self.bar.setFixedWidth(140)
        self._problems = button(self.problems, "flat")
        self._stop, self._resume = button(self.stop, "flat"), button(self.refresh, "flat")
        self._time_left = TimeLeft()
        work = self.stage, self.bar, self._stop, self._resume
        content = framed(
            row(self.summary, self._problems, self.selected, STRETCH, *work, margins=(10, 0, 6, 0))
        )
        content.setMinimumHeight(self._problems.sizeHint().height())
        self.addPermanentWidget(content, 1)

        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._show_work)
        session.bulk.progressed.connect(self._show_progress)
        session.bulk.changed.connect(self._follow_lane)
        session.indexing_changed.connect(self._follow_lane)
        session.collection_changed.connect(self._show_bar)
        session.selection_changed.connect(self._count_selected)
        for signal in (session.indexing_changed, session.gallery_changed, session.classes_changed):
            signal.connect(self._summarize)
        self._follow_lane()
        self._summarize()

    def _summarize(self) -> None:
        gallery, labels = self.session.gallery, self.session.classes.labels
        problems, collection = self.indexer.problems, self.session.collection
        facts = (
            counted(len(gallery.names), "picture") if gallery else "",
            labels.description if labels else "",
            offline_words(len(self.indexer.offline), len(collection.folders) if collection else 0),
        )
        self.summary.setText(dotted(*facts))
        self.problems.setIconText(counted(len(problems), "problem"))
        self._problems.setVisible(bool(problems))

    def _count_selected(self, count: int) -> None:
        self.selected.setText(f"·  {count:,} selected" if count > 1 else "")

    def _follow_lane(self) -> None:
        self.stop.setEnabled(self.session.bulk.busy)
        if not self.session.bulk.busy:
            self._quiet.stop()
            self._show_work()
        elif not self._quiet.isActive():
            self._quiet.start()

    def _show_work(self) -> None:
        busy = self.session.bulk.busy
        paused = self.session.indexing == "paused" and not busy
        if paused:
            self.stage.setText("Indexing is stopped")
        self.stage.setVisible(busy or paused)
        self.bar.setVisible(busy)
        self._stop.setVisible(busy)
        self._resume.setVisible(paused)
        self._show_bar()

    def _show_bar(self) -> None:
        self.setHidden(self.session.collection is None and self.bar.isHidden())

    def _show_progress(self, step: Progress) -> None:
        text = step.stage
        if step.total > 10**7:  # Only a download has so many steps: its bytes.
            text += f"  {step.done / step.total:.0%}"
        elif step.total:
            text += f"  {step.done:,} of {step.total:,}"
        elif step.done:
            text += f"  {step.done:,}"
        seconds = self._time_left.after(step, time.monotonic())
        left = "" if seconds is None else f"{duration(seconds)} left"
        following = (f"next: {title}" for title in self.session.bulk.titles[1:2])
        self.stage.setText(dotted(text, left, *following))
        self.bar.show_step(step)

    def _show_problems(self) -> None:
        ProblemsDialog(self, self.session.opened.folder, self.indexer.problems).open()
