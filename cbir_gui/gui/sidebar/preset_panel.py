"""How pictures are compared: the preset, its sliders and its switches."""

from itertools import pairwise, takewhile
from operator import eq

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QPushButton, QTabBar, QWidget

from cbir_gui.collection import Collection
from cbir_gui.gui.controllers.assembly import Controllers
from cbir_gui.gui.sidebar.preset_actions import PresetActions
from cbir_gui.gui.sidebar.sliders import WeightSliders
from cbir_gui.gui.widgets.controls import STRETCH, button, column, drop_down, menu_button, row
from cbir_gui.gui.widgets.popup_menu import Menu
from cbir_gui.gui.widgets.text import PlainLabel, printable, tooltip
from cbir_gui.values import Preset


class PresetPanel(QWidget):
    def __init__(self, controllers: Controllers) -> None:
        super().__init__()
        self.presets = presets = controllers.presets
        self.session = controllers.session
        self.commands = commands = PresetActions(self, controllers)
        self._listed = presets.library[:0]
        self.chooser = drop_down("Preset")
        self.classifier = drop_down("Classifier")
        self._classifiers = list(Collection.CLASSIFIERS)
        self.classifier.addItems(list(Collection.CLASSIFIERS.values()))
        self.variant = QTabBar(usesScrollButtons=False)
        self.variant.setProperty("role", "switch")
        self.variant.setAccessibleName("The paper as written, or with our departures")
        for title in ("As written", "With our departures"):
            self.variant.addTab(title)
        self.weights = WeightSliders()
        self.aside = PlainLabel("", "caption", wrap=True)
        self.aside.hide()
        self.rerank = QCheckBox("Re-rank")
        self.rerank.setAccessibleName("Re-rank")
        self.rerank.setToolTip(commands.rerank.toolTip())
        self.offer = NeuralOffer(commands)
        self._tune = button(commands.tune, "flat")
        self._lay_out()

        self.chooser.activated.connect(lambda at: presets.choose(self._listed[at]))
        self.classifier.activated.connect(lambda at: commands.set_classifier(self._classifiers[at]))
        self.variant.currentChanged.connect(lambda: commands.as_written.trigger())
        commands.show_all.triggered.connect(self.weights.open_all)
        self.weights.opened.connect(commands.show_all.setChecked)
        self.weights.share_changed.connect(presets.set_group_share)
        self.weights.parameters_wanted.connect(commands.edit_parameters)
        self.weights.weight_changed.connect(presets.set_weight)
        self.weights.removal_wanted.connect(presets.remove)
        self.weights.rebuilt.connect(self._order_tabs)
        self.rerank.clicked.connect(commands.rerank.trigger)
        self.session.preset_changed.connect(self._show)
        self.session.results_changed.connect(self._show_aside)
        self.session.classes_changed.connect(self._offer_tuning)
        controllers.models.changed.connect(self.offer.show_size)
        self._offer_tuning()
        self._show()

    def _lay_out(self) -> None:
        commands, files = self.commands, Menu(self)
        files.addActions([commands.save, commands.delete, commands.load, commands.export])
        files.insertSeparator(commands.load)
        more = menu_button(files, "more", "Save or load a preset")
        title = PlainLabel("Preset", "heading")
        title.setContentsMargins(0, 0, 6, 0)
        reset = button(commands.reset, "icon")
        heading = row(title, self.chooser, reset, more, spacing=2, grow=self.chooser)
        add = menu_button(commands.descriptors, "plus", "Add or remove descriptors")
        add.setText("Add")
        add.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        switches = row(self.rerank, STRETCH, add, self._tune, spacing=0)
        choices = column(self.variant, self.classifier, spacing=5, margins=(0, 0, 5, 0))
        parts = heading, choices, self.weights, self.aside, switches
        top = column(*parts, spacing=5, margins=(14, 0, 9, 0))
        bottom = column(self.offer, margins=(14, 0, 14, 12))
        self.setLayout(column(top, STRETCH, bottom))

    def _order_tabs(self) -> None:
        """New widgets join the end of the window's tab order, far from where these stand."""
        for before, after in pairwise([self.classifier, *self.weights.controls()]):
            self.setTabOrder(before, after)

    def _offer_tuning(self) -> None:
        self._tune.setVisible(self.session.classes.labels is not None)

    def _show_aside(self) -> None:
        results, query = self.session.results, self.session.query
        names = results.aside if results is not None else ()
        self.weights.show_aside(names)
        unable = "look for a region" if query and query.region else "read words"
        self.aside.setText(f"Sliders marked “aside” cannot {unable}.")
        self.aside.setVisible(bool(names))

    def _show(self) -> None:
        preset, chosen, library = self.session.preset, self.presets.chosen, self.presets.library
        # A paper is listed once, since the switch leads to its other preset.
        twins = {one.as_written_of: one for one in library if one.as_written_of}
        twins = {one.name: twins[one.name] for one in library if one.name in twins}
        listed = [one for one in library if one not in twins.values()]
        shown = self.presets.counterpart if chosen in twins.values() else chosen
        assert shown is not None
        listed += [shown] * (shown not in listed)
        if listed != self._listed:
            self._listed = listed
            self.chooser.clear()
            for place, each in enumerate(listed):
                self.chooser.addItem(printable(_shared_title(each, twins.get(each.name, each))))
                tip = tooltip(each.description)
                self.chooser.setItemData(place, tip, Qt.ItemDataRole.ToolTipRole)
        self.chooser.setCurrentIndex(listed.index(shown))
        self.chooser.setToolTip(tooltip(chosen.description))
        self.classifier.setVisible(preset.classifier is not None)
        if preset.classifier:
            self.classifier.setCurrentIndex(self._classifiers.index(preset.classifier))
        self.rerank.setChecked(preset.rerank)
        self.rerank.setEnabled(preset.classifier is None)
        self.variant.setVisible(self.presets.counterpart is not None)
        with QSignalBlocker(self.variant):
            self.variant.setCurrentIndex(0 if chosen.as_written_of else 1)
        self.weights.show_preset(preset)
        self.offer.setVisible(not any(each.model for each in preset.descriptors))


def _shared_title(preset: Preset, twin: Preset) -> str:
    """The words that both titles begin with."""
    pairs = zip(preset.title.split(), twin.title.split(), strict=False)
    return " ".join(word for word, _ in takewhile(lambda two: eq(*two), pairs)) or preset.title


class NeuralOffer(QFrame):
    """One click turns the neural descriptor on, so the size of the download is said here."""

    def __init__(self, commands: PresetActions) -> None:
        super().__init__()
        self._model = commands.model
        self.setProperty("role", "notice")
        self.text = PlainLabel("", "caption", wrap=True)
        self.turn_on = QPushButton("Turn on")
        self.turn_on.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.turn_on.setProperty("role", "primary")
        self.turn_on.setToolTip(commands.go_neural.toolTip())
        self.turn_on.clicked.connect(commands.accept_neural)
        words = column(PlainLabel("Neural model", "heading"), self.text, spacing=1)
        self.setLayout(row(words, self.turn_on, margins=(12, 8, 10, 9), grow=words))

    def showEvent(self, event: QShowEvent) -> None:
        self.show_size()

    def show_size(self) -> None:
        download = "" if self._model.installed else f"\nDownloads {self._model.size_text}."
        self.text.setText(f"Matches photos better.{download}")
