import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from cbir_gui.evaluation.protocol import Protocol
from cbir_gui.evaluation.reports.score_tables import summary_table
from cbir_gui.gui.dialogs.base import Dialog
from cbir_gui.gui.evaluate import tab
from cbir_gui.gui.style.theme import theme
from cbir_gui.values import Classes
from tests.pictures import write_classes

PATIENCE = 120_000


@pytest.fixture
def view(qtbot, session):
    session.set_classes(Classes("subfolders"))
    made = tab.EvaluateTab(session)
    qtbot.addWidget(made)
    made.resize(680, 600)
    made.show()
    return made


@pytest.fixture
def settle(qtbot, session):
    return lambda: qtbot.waitUntil(lambda: not session.busy, timeout=PATIENCE)


def tick(qtbot, view, *names):
    view.runs.showPopup()
    choices = view.runs.choices
    for name in names:
        choices.setCurrentItem(choices.findItems(name, Qt.MatchFlag.MatchStartsWith)[0])
        qtbot.keyClick(choices, Qt.Key.Key_Space)
    qtbot.keyClick(choices, Qt.Key.Key_Escape)


def open_section(view, title):
    bar = view.view.sections
    bar.setCurrentIndex([bar.tabText(n) for n in range(bar.count())].index(title))
    return view.view.views[0]


def shown(table_view):
    model = table_view.model()
    columns = range(model.columnCount())
    return [[model.index(row, n).data() for n in columns] for row in range(model.rowCount())]


def push(view, text):
    next(each for each in view.findChildren(QPushButton) if each.text() == text).click()


def test_without_labels_it_asks_for_them(qtbot, view, session):
    session.set_classes(Classes())

    assert not view.evaluate.isEnabled()
    with qtbot.waitSignal(session.labels_wanted):
        view.pages.currentWidget().buttons[0].click()


def test_it_shows_what_the_library_measures(qtbot, view, session, settle):
    sliders = session.preset.with_weights({"hog": 1, "color-moments": 0.2})
    session.set_preset(sliders)
    tick(qtbot, view, "lbp-gray", "default")
    view.protocol.count_query.trigger()

    view.evaluate.trigger()
    settle()

    presets = ["lbp-gray", "default", sliders]
    expected = summary_table(session.collection.evaluate(presets, protocol=Protocol(True))).texts
    rows = shown(view.view.views[0])
    assert [row[0] for row in rows] == ["lbp-gray", "default", "sliders"]
    assert [row[1:] for row in rows] == [row[1:] for row in expected]
    assert view.view.protocol.text().startswith("Query counted")
    assert "subfolders" in view.view.protocol.text()


def test_a_worst_query_runs_by_mouse_and_by_key(qtbot, view, session, settle):
    tick(qtbot, view, "Current", "hog")
    view.evaluate.trigger()
    settle()
    table = open_section(view, "Worst")
    notices = []
    session.noticed.connect(notices.append)

    place = table.visualRect(table.model().index(2, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert session.query.first.name == shown(table)[2][0]
    qtbot.keyClick(table, Qt.Key.Key_Down)
    qtbot.keyClick(table, Qt.Key.Key_Return)
    assert session.query.first.name == shown(table)[3][0]

    [(_, use)] = notices[-1].buttons
    use()
    assert session.preset.weights == {"hog": 1}


def test_a_point_runs_its_query_and_follows_the_theme(qtbot, view, session, settle):
    view.evaluate.trigger()
    settle()
    plot = open_section(view, "Queries")
    label = view.view.pages.currentText()
    qtbot.waitUntil(lambda: bool(plot.links), timeout=PATIENCE)

    qtbot.mouseClick(plot, Qt.MouseButton.LeftButton, pos=QPoint(1, 1))
    assert session.query is None
    qtbot.mouseClick(plot, Qt.MouseButton.LeftButton, pos=plot.point(4).toPoint())
    assert session.query.first.name == f"{label}/4.png"
    qtbot.keyClick(plot, Qt.Key.Key_Left)
    qtbot.keyClick(plot, Qt.Key.Key_Return)
    assert session.query.first.name == f"{label}/3.png"

    try:
        theme().choose("dark")
        settle()
        assert plot.image.pixelColor(0, 0).name() == theme().colors.canvas != "#ffffff"
    finally:
        theme().choose("system")


def test_a_sampled_sweep_on_a_separate_folder(view, session, settle, tmp_path, answer):
    queries = write_classes(tmp_path / "queries", each=2)
    answer(queries)
    view.protocol.separate.trigger()
    view.protocol.sample.trigger()
    push(view, "Sample")
    assert view.protocol.accessibleDescription() == "From queries, Sample of 500"

    view.sweep.trigger()
    push(view, "Sweep")
    settle()

    assert view.view.protocol.text().startswith("Separate query folder")
    assert len(shown(view.view.views[1])) == 11
    table = open_section(view, "Worst")
    table.clicked.emit(table.model().index(0, 0))
    assert session.query.first.source == queries / shown(table)[0][0]


def test_a_download_is_asked_for_first(qtbot, view, session):
    tick(qtbot, view, "deep")

    with qtbot.waitSignal(session.model_wanted):
        view.evaluate.trigger()

    assert not session.bulk.busy


def test_a_truth_file_is_read_when_it_is_chosen(view, session, settle, tmp_path):
    name, file, notices = session.opened.listing().names[0], tmp_path / "said.tsv", []
    session.noticed.connect(notices.append)

    for picture in "gone.png", name:
        file.write_text(f"{picture}\tsome blue stripes\n")
        view.protocol.set_truth(file)
        settle()

    fault, found = (notice for notice in notices if notice.text)
    assert fault.topic == found.topic
    assert fault.text.startswith("said.tsv, line 1: “gone.png” is no picture")
    assert found.text == "Ground truth: captions from said.tsv, 1 in all."
    assert [preset.name for preset in view.runs.presets()] == ["words"]


def test_stop_keeps_the_result_before(view, session, settle):
    view.evaluate.trigger()
    settle()
    before, gate = view.outcome, threading.Event()
    session.bulk.start("Waiting", lambda _: gate.wait(60))

    view.evaluate.trigger()
    assert not view.evaluate.isEnabled()
    view.stop.trigger()
    gate.set()
    settle()

    assert view.outcome is before
    assert view.pages.currentWidget() is view.view
    assert view.evaluate.isEnabled()


def test_export_and_save_a_plot_and_a_table(view, settle, tmp_path, answer):
    assert not view.export.isEnabled()
    view.evaluate.trigger()
    settle()

    answer(tmp_path / "out")
    view.export.trigger()
    answer(tmp_path / "plot.pdf")
    view.save_plot.trigger()
    answer(tmp_path / "precision.tex")
    view.save_table.trigger()
    settle()

    assert {"report.html", "default.run"} <= {file.name for file in (tmp_path / "out").iterdir()}
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
    exported = (tmp_path / "out/tables/precision.tex").read_bytes()
    assert (tmp_path / "precision.tex").read_bytes() == exported


def test_a_report_does_not_litter_a_folder_in_use(view, session, settle, tmp_path, answer):
    (thesis := tmp_path / "thesis").mkdir()
    (thesis / "main.tex").touch()
    view.evaluate.trigger()
    settle()

    answer(thesis)
    view.export.trigger()
    settle()

    own = f"retrieval-on-{session.collection.folder.name}"
    assert {file.name for file in thesis.iterdir()} == {"main.tex", own}
    assert (thesis / own / "report.html").exists()


def test_reproduce_fits_a_narrow_tab_and_names_its_controls(view, session, settle):
    view.reproduce["2020"].trigger()
    settle()

    assert shown(open_section(view, "Table 4"))[10][:3] == ["spectral", "10", "0.76"]
    assert view.minimumSizeHint().width() <= 480
    reachable = [
        widget
        for widget in view.findChildren(QWidget)
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    assert [widget for widget in reachable if not widget.accessibleName()] == []

    session.set_collection(session.collection)
    assert not view.export.isEnabled()


def test_a_weight_is_varied_against_qrels_without_any_classes(view, session, settle, tmp_path):
    first, second, *_ = session.opened.listing().names
    (tmp_path / "mine.qrels").write_text(f"{first} 0 {second} 2\n{second} 0 {first} 1\n")
    session.set_classes(Classes())
    session.set_preset(session.preset.with_weights({"hog": 1, "color-moments": 1}))
    view.protocol.set_truth(tmp_path / "mine.qrels")
    view.protocol.cutoffs.trigger()
    view.findChildren(Dialog)[-1].findChild(QLineEdit).setText("3, 1")
    push(view, "Use")

    view.vary.trigger()
    dialog = view.findChildren(Dialog)[-1]
    dialog.findChildren(QComboBox)[2].setCurrentText("weight")
    push(dialog, "Vary")
    settle()

    varied = {"hog.weight": [0.25, 0.5, 1.0, 2.0]}
    report = session.opened.evaluate(
        session.preset, truth=tmp_path / "mine.qrels", at=[1, 3], vary=varied
    )
    assert shown(view.view.views[0]) == session.opened.tables(report)[0].texts
    assert view.protocol.currentText() == "mine.qrels + 1"


def test_after_the_2020_paper_its_k_is_offered_and_the_paper_can_be_gone_back_to(view, settle):
    view.reproduce["2020"].trigger()
    settle()
    paper = view.outcome

    view.vary.trigger()
    dialog = view.findChildren(Dialog)[-1]
    offered = [box.currentText().split()[0] for box in dialog.findChildren(QComboBox)]
    assert offered == ["spectral", "local-dctlbp", "k"]
    assert dialog.findChild(QLineEdit).text() == "0, 2, 4, 8, 16"
    assert "MDL" in dialog.remark.text()
    dialog.findChild(QLineEdit).setText("0, 2")
    push(dialog, "Vary")
    settle()
    assert [cells[0] for cells in shown(view.view.views[0])] == ["MDL", "2"]

    view.earlier.aboutToShow.emit()
    view.earlier.actions()[1].trigger()
    assert view.outcome is paper
    assert view.view.views[0].table.title == "Verdict"


def test_untouched_sliders_stay_the_baseline(qtbot, view):
    tick(qtbot, view, "hog")
    assert [preset.name for preset in view.runs.presets()] == ["default", "hog"]


def test_choosing_a_ground_truth_brings_the_tab_forward(app):
    app.menu("Tools", "Evaluate", "Ground Truth", "Holidays")
    assert app.space.tabs.currentWidget() is app.space.workbench["Evaluate"]


def test_a_plot_takes_the_height_that_a_large_window_leaves(qtbot, view, settle):
    view.evaluate.trigger()
    settle()
    summary, _, plot, settings = view.view.views
    qtbot.waitUntil(lambda: settings.rowHeight(0) > summary.rowHeight(0))
    view.resize(1900, 1300)
    qtbot.waitUntil(lambda: plot.height() > 600)
    assert settings.rowHeight(0) == summary.rowHeight(0)
