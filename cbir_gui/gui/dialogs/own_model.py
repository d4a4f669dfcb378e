"""What an ONNX file does not tell of itself."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from cbir_gui.gui.dialogs.base import form
from cbir_gui.values import PIXEL_SCALES, POOLINGS


def ask_settings(parent: QWidget, file: Path, add: Callable[..., object]) -> None:
    """``add`` gets the settings of a description as keywords."""
    name = QLineEdit(placeholderText="That of the file")
    size = QSpinBox(maximum=9999)
    size.setSpecialValueText("The model's own, or else 224")
    output = QLineEdit(placeholderText="The first")
    pixels, pooling = QComboBox(), QComboBox()
    pixels.addItems(list(PIXEL_SCALES))
    pooling.addItems(POOLINGS)

    def accept() -> None:
        given = {
            "name": name.text().strip(),
            "size": size.value(),
            "pixels": pixels.currentText(),
            "output": output.text().strip(),
            "pooling": pooling.currentText(),
        }
        add(**{key: value for key, value in given.items() if value})

    text = (
        f"{file.name} becomes a descriptor. Its pixels must be scaled as they were in training. "
        "An output of tokens or planes is pooled into one vector."
    )
    fields = {"Name": name, "Size": size, "Pixels": pixels, "Output": output, "Pooling": pooling}
    dialog = form(parent, "Add Your Own Model", text, fields)
    dialog.add_button("Add", accept, primary=True)
    dialog.open()
