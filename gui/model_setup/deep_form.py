"""Asks how pixels of more than 8 bits reach the model."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from counterlens.core import InputError, Picture
from counterlens.core.images.deep import MODES, DeepMapping
from counterlens.core.models.rule import read_score
from counterlens.gui.widgets.controls import choice, column, configure, label, lay_out_dialog, row
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.theme import Role

PREVIEW_SIDE = 320


class DeepForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode = choice("Deep pixels", MODES)
        self.low = configure(QLineEdit(), accessibleName="Lowest value of the range")
        self.high = configure(QLineEdit(), accessibleName="Highest value of the range")
        self._range = QWidget()
        self._range.setLayout(row(label("From"), self.low, label("to"), self.high))
        self.setLayout(column(self.mode, self._range))
        self.mode.currentIndexChanged.connect(lambda: self._range.setVisible(self.mode.currentData() == "range"))
        for edited in (self.mode.activated, self.low.textEdited, self.high.textEdited):
            edited.connect(self.changed)

    def show_mapping(self, mapping: DeepMapping, picture: Picture | None) -> None:
        low, high = mapping.low, mapping.high
        if mapping.mode != "range" and picture and picture.deep:
            low, high = picture.deep.likely_range
        self.low.setText(f"{low:.10g}")
        self.high.setText(f"{high:.10g}")
        self.mode.setCurrentIndex(self.mode.findData(mapping.mode))
        self._range.setVisible(mapping.mode == "range")

    def mapping(self) -> DeepMapping:
        if (mode := self.mode.currentData()) != "range":
            return DeepMapping(mode)
        return DeepMapping(mode, read_score(self.low.text()), read_score(self.high.text()))


class DeepDialog(QDialog):
    def __init__(self, parent: QWidget, picture: Picture, mapping: DeepMapping, model: str) -> None:
        super().__init__(parent)
        assert picture.deep
        self._deep, self._small = picture.deep, picture.deep.thinned(2 * PREVIEW_SIDE)
        self.form, self.tile, self.status = DeepForm(), PictureTile(caption_lines=0), label()
        self.tile.setMinimumHeight(PREVIEW_SIDE)
        why = (
            f"{picture.name} has values from {picture.deep.extent}, which must become 256 levels. Choose what was done "
            f"when {model} was trained, since that changes its answers. The choice is kept with the model."
        )
        self.ok = lay_out_dialog(self, "Deep pixels", label(why), self.form, self.tile, self.status)
        self.form.show_mapping(mapping, picture)
        self.form.changed.connect(self._show_preview)
        self.tile.show_picture(self._small.rgb(self._deep.span(mapping)))
        self._show_preview()

    def _show_preview(self) -> None:
        try:
            mapping = self.form.mapping()
            if mapping.mode == "auto" and self._deep.needs_choice:
                raise InputError("This file does not say which values are black and white. Choose above.")
        except InputError as error:
            self._show_status(str(error), is_ready=False)
            return
        span = self._deep.span(mapping)
        self.tile.show_picture(self._small.rgb(span))
        self._show_status(f"Values from {span} become {'white to black' if self._deep.inverted else 'black to white'}.")

    def _show_status(self, text: str, *, is_ready: bool = True) -> None:
        self.status.setText(text)
        self.status.setForegroundRole(Role.WindowText if is_ready else Role.BrightText)
        self.ok.setEnabled(is_ready)
