"""The Evaluate tab: choose what to compare, run it, read the result, export it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QStackedWidget, QWidget

from cbir_gui.collection import Collection
from cbir_gui.errors import CbirError
from cbir_gui.gui import files
from cbir_gui.gui.evaluate.choosers import ProtocolChooser, RunChooser
from cbir_gui.gui.evaluate.document_view import DocumentView
from cbir_gui.gui.evaluate.studies import ask_sweep, ask_variation
from cbir_gui.gui.picks import Pick, PickedQuery
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import (
    STRETCH,
    action,
    add_choice,
    button,
    column,
    live_menu,
    menu_button,
    row,
)
from cbir_gui.gui.widgets.empty import EmptyState
from cbir_gui.gui.widgets.popup_menu import Menu
from cbir_gui.progress import OnProgress
from cbir_gui.values import Document, Plot, Preset, QueryRef, Table, Truth

if TYPE_CHECKING:
    from cbir_gui.values import Report, Reproduction

#: In a tab narrower than this many digits, the controls take two rows.
ONE_ROW_DIGITS = 86
READING = "Reading the ground truth"
#: So many results can be gone back to.
KEPT = 8
PAPERS = {
    "2020": ("Ctrl+R", "LBP, DCT and spectral clustering. A minute or two on WANG."),
    "2019": ("Ctrl+Shift+R", "Five descriptors and three classifiers. A minute or two on WANG."),
}
METHODS = {"2020": "spectral", "2019": "classify"}


@dataclass(frozen=True, eq=False)
class Evaluated:
    """A result, its layout, and the runs that its links refer to."""

    result: "Report | Reproduction"
    document: Document
    report: "Report | None"
    #: What a list of results calls it.
    name: str
    #: The preset whose parameters its reader will want to vary, if it is about one.
    method: str = ""


class EvaluateTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.outcome: Evaluated | None = None
        self._outcomes: list[Evaluated] = []
        #: The title of its latest job.
        self._job = ""
        self.runs = RunChooser(session)
        self.protocol = ProtocolChooser()
        self.earlier = live_menu("Other &Results", self, self._list_outcomes)
        self._make_actions()

        self._earlier_button = menu_button(self.earlier, "", "Other results")
        self.view = DocumentView(session, self._earlier_button)
        self.view.chosen.connect(self._run_query)
        self.view.save_wanted.connect(self._save)
        self._unlabeled = EmptyState(
            "tag",
            "Evaluation needs right answers",
            "A hit is right if it has the query's class. Classes can come from subfolders, "
            "from file names or from a CSV file. Or take ground truth, such as qrels.",
            action(self, "Choose Classes…", session.labels_wanted.emit),
            action(self, "Ground Truth…", self._choose_truth),
        )
        self._ready = EmptyState(
            "chart",
            "How well does it find things?",
            "Search with every picture and score the results, for the sliders or for any presets "
            "and descriptors. Or repeat the experiments of either paper.",
            self.evaluate,
            *self.reproduce.values(),
        )
        self._working = EmptyState("chart", "", "", self.stop)
        self.pages = QStackedWidget()
        for page in (self._unlabeled, self._ready, self._working, self.view):
            self.pages.addWidget(page)

        self._start_button, self._stop_button = button(self.evaluate, "primary"), button(self.stop)
        setup = row(self._start_button, self._stop_button, spacing=6)
        setup.insertWidget(0, self.runs, 1)
        setup.insertWidget(1, self.protocol, 1)
        papers = Menu(self)
        papers.addActions(list(self.reproduce.values()))
        self._reproduce_button = menu_button(papers, "", "Reproduce a paper")
        self._reproduce_button.setText("Reproduce")
        studies = Menu(self)
        studies.addActions([self.vary, self.sweep])
        self._vary_button = menu_button(studies, "", "Vary a parameter or a weight")
        self._vary_button.setText("Vary")
        more = self._vary_button, self._reproduce_button, button(self.export, "flat")
        self._bar = row(row(*more, STRETCH, spacing=4), spacing=6, margins=(12, 10, 12, 0))
        self._bar.insertLayout(0, setup, 1)
        self.setLayout(column(self._bar, self.pages, spacing=10))

        session.collection_changed.connect(self._forget)
        session.classes_changed.connect(self._refresh)
        self.protocol.truth_changed.connect(self._read_truth)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy = self.width() >= self.fontMetrics().horizontalAdvance("0") * ONE_ROW_DIGITS
        directions = QBoxLayout.Direction
        self._bar.setDirection(directions.LeftToRight if roomy else directions.TopToBottom)

    def _make_actions(self) -> None:
        make = partial(action, self)
        self.evaluate = make("&Evaluate", self._evaluate, "F6")
        self.stop = make("S&top Evaluating", self._stop, "Shift+F6", short="Stop")
        tip = "Score every mix of two descriptors."
        self.sweep = make("S&weep a Weight…", self._sweep, "Ctrl+F6", tip=tip)
        tip = "Score each of several values of a parameter or a weight."
        self.vary = make("&Vary a Parameter…", self._vary, "Ctrl+Shift+F6", tip=tip)
        self.reproduce = {}
        for paper, (keys, tip) in PAPERS.items():
            text, run = f"Reproduce the {paper} Paper", partial(self._reproduce, paper)
            self.reproduce[paper] = make(text, run, keys, short=f"Reproduce {paper}", tip=tip)
        tip = "An HTML report, CSV and LaTeX tables, PDF plots, TREC files and presets."
        self.export = make("E&xport Report…", self._export, "F8", short="Export…", tip=tip)
        self.save_plot = make("Save P&lot…", lambda: self.view.save_first(Plot), "Ctrl+F8")
        self.save_table = make("Save Ta&ble…", lambda: self.view.save_first(Table), "Shift+F8")
        self._savers = [self.export, self.save_plot, self.save_table]
        # The list opens under its box, which has a place only once the tab is laid out.
        soon = partial(QTimer.singleShot, 50, self, self.runs.showPopup)
        choose = make("Choose What to Com&pare…", soon, "F7")
        self.addActions([self.evaluate, self.stop, choose, *self.protocol.switches])
        self.addActions([self.vary, self.sweep, *self.reproduce.values()])
        self.addActions([self.earlier.menuAction(), *self._savers])

    def _refresh(self) -> None:
        labeled, working = self.session.classes.source != "none", self.session.bulk.has(self._job)
        judged = labeled or self.protocol.truth is not None
        for starter in (self.evaluate, self.vary, self.sweep):
            starter.setEnabled(judged and not working)
        for starter in self.reproduce.values():
            starter.setEnabled(labeled and not working)
        self._vary_button.setEnabled(judged and not working)
        self._reproduce_button.setEnabled(labeled and not working)
        self._earlier_button.setVisible(len(self._outcomes) > 1)
        self.stop.setEnabled(working)
        for saver in self._savers:
            saver.setEnabled(self.outcome is not None)
        self._start_button.setVisible(not working)
        self._stop_button.setVisible(working)
        idle = self._ready if judged else self._unlabeled
        self.pages.setCurrentWidget(
            self._working if working else self.view if self.outcome else idle
        )

    def _forget(self) -> None:
        self.outcome, self._outcomes = None, []
        self.earlier.clear()
        self.view.clear()
        self.protocol.forget_queries()
        self._refresh()

    def _start(
        self, title: str, work: Callable[[OnProgress], Evaluated], section: str = "", wait: str = ""
    ) -> None:
        def show(outcome: Evaluated) -> None:
            self._outcomes = [outcome, *self._outcomes[: KEPT - 1]]
            self._show(outcome, section)

        text = f"{wait} The status bar shows how far it is. You can search meanwhile."
        self._working.explain(f"{title}…", text.strip())
        self._job = title
        self.session.notify("", READING)
        self.session.bulk.start(title, work, show, ended=self._refresh)
        self._refresh()

    def _show(self, outcome: Evaluated, section: str = "") -> None:
        self.outcome = outcome
        self.view.show_document(outcome.document, outcome.report, section)

    def _list_outcomes(self, menu: QMenu) -> None:
        for one in self._outcomes:
            name, show = Collection.shortened(one.name, 60), partial(self._show, one)
            add_choice(menu, name, show, one is self.outcome, one.document.protocol)

    def _stop(self) -> None:
        self.session.bulk.stop(self._job)

    def _read_truth(self) -> None:
        """Say at once what it holds, or what is wrong with it."""

        def tell(truth: Truth) -> None:
            self.session.notify(f"Ground truth: {truth.description}.", READING)
            if truth.by_words:
                self.runs.read_words()

        def refuse(error: Exception) -> None:
            if isinstance(error, CbirError):  # Under this topic it goes with the next choice.
                self.session.notify(str(error), READING, error=True)
            else:
                self.session.report(error)

        self._refresh()
        self.session.browsing.stop(READING)
        self.session.notify("", READING)
        if source := self.protocol.truth:
            read = partial(self.session.opened.ground_truth, source, self.protocol.queries)
            self.session.browsing.start(READING, read, tell, refuse)

    def _choose_truth(self) -> None:
        asking = self._unlabeled.buttons[-1]
        self.protocol.truth_menu.popup(asking.mapToGlobal(asking.rect().bottomLeft()))

    def _evaluate(
        self, sweep: Sequence[str] = (), base: Preset | None = None, vary: Sequence[str] = ()
    ) -> None:
        collection, truth = self.session.opened, self.protocol.truth
        labels = self.session.classes.source if truth is None else "auto"
        presets = [base] if base else self.runs.presets()
        protocol, queries = self.protocol.protocol, self.protocol.queries

        def work(progress: OnProgress) -> Evaluated:
            report = collection.evaluate(
                presets, labels=labels, truth=truth, vary=vary, protocol=protocol, queries=queries,
                sweep=sweep, progress=progress,
            )  # fmt: skip
            name = ", ".join([*(one.name for one in presets), *vary, *sweep])
            method = base.name if base else ""
            return Evaluated(report, Collection.document(report), report, name, method)

        swept = self.session.preset.with_weights(dict.fromkeys(sweep, 1.0))
        if model := Collection.missing_model(*presets, swept):
            self.session.model_wanted.emit(model, partial(self._evaluate, sweep, base, vary))
        else:
            self._start("Evaluating", work, "Sweep" if sweep else "Varied" * bool(vary))

    def _vary(self) -> None:
        presets = self.runs.presets() or [self.session.preset]
        presets += [one for one in Collection.list_presets() if one not in presets]
        if self.outcome:
            method = self.outcome.method
            presets.sort(key=lambda one: one.name != method)
        ask_variation(self, presets, lambda base, varied: self._evaluate((), base, [varied]))

    def _sweep(self) -> None:
        names = dict.fromkeys([*self.session.preset.weights, *self.session.opened.descriptors()])
        ask_sweep(self, list(names), self._evaluate)

    def _reproduce(self, paper: str) -> None:
        collection, labels = self.session.opened, self.session.classes.source

        def work(progress: OnProgress) -> Evaluated:
            result = collection.reproduce(paper, labels=labels, progress=progress)
            document = result.document
            return Evaluated(result, document, result.report, document.title, METHODS[paper])

        self._start(f"Reproducing the {paper} paper", work, "Verdict", collection.forecast(paper))

    def _run_query(self, link: QueryRef) -> None:
        """The sliders stay as the user set them; the run's own are one more click away."""
        assert self.outcome is not None
        report = self.outcome.report
        assert report is not None
        topic = report.trial.topics[link.query]
        if topic.words is None:
            pick = self.session.pick(report.trial.file(link.query))
        else:
            pick = Pick.of_words(topic.words)
        self.session.set_query(PickedQuery(pick, topic.region))
        self.session.results_wanted.emit()
        preset = next(run.preset for run in report.runs if run.name == link.run)
        unnamed = partial(replace, name="", title="", description="")
        if unnamed(preset) != unnamed(self.session.preset):
            text = f"These results follow the sliders. The query was scored with {link.run}."
            use = "Use Its Settings", partial(self.session.set_preset, preset)
            self.session.notify(text, "evaluate", use)

    def _export(self) -> None:
        assert self.outcome is not None
        if folder := files.ask_folder(self, "Choose a Folder for the Report"):
            folder = Collection.report_folder(folder, self.outcome.document)
            work = partial(Collection.write_report, self.outcome.result, folder)
            self.session.bulk.start("Exporting the report", work, self._offer)

    def _save(self, item: Plot | Table) -> None:
        assert self.outcome is not None
        stem = Collection.file_stem(item.title)
        write = partial(Collection.write_item, item, self.outcome.document)
        if isinstance(item, Plot):
            question = "Save Plot", f"{stem}.pdf", "Plots (*.pdf *.svg *.png)"
        else:
            question = "Save Table", f"{stem}.tex", "LaTeX or CSV (*.tex *.csv)"
        if file := files.ask_save_file(self, *question):
            self.session.errands.start(f"Saving {file}", lambda _: write(file), self._offer)

    def _offer(self, file: Path) -> None:
        show = "Open", partial(files.open_file, file)
        self.session.notify(f"Saved as {file}", "evaluate", show)
