"""Asks how a file's own values reach the model: a DICOM's view, the range of deep pixels, the channels' colours."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QFrame, QLineEdit, QScrollArea, QWidget

from counterlens.core import InputError, Picture
from counterlens.core.images.channels import COLOURS, LEFT_OUT, Channel, own_colours
from counterlens.core.images.deep import DeepPixels
from counterlens.core.images.mapping import MODES, DeepMapping, Span
from counterlens.core.images.views import NO_VIEW, View, by_name
from counterlens.core.models.rule import read_score
from counterlens.gui.widgets.controls import choice, configure, label, lay_out_dialog, row
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.theme import Role

PREVIEW_SIDE = 320
ROWS_IN_SIGHT = 6
CHOOSE = "Choose…"
VIEWS = {
    "": "Automatic",
    "window": "The window",
    "table": "The table (VOI LUT), as pydicom prefers",
    NO_VIEW: "Neither window nor table",
}


class ChannelColours(QScrollArea):
    """A list of colours for each channel."""

    changed = Signal()

    def __init__(self, in_sight: int) -> None:
        super().__init__(widgetResizable=True)
        self._in_sight = in_sight
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.boxes: list[QComboBox] = []

    def show_colours(self, channels: tuple[Channel, ...], colours: tuple[str, ...]) -> None:
        rows = QFormLayout(content := QWidget())
        rows.setContentsMargins(0, 0, 0, 0)
        self.boxes = []
        for number, (channel, colour) in enumerate(zip(channels, colours, strict=True), 1):
            titles = {each: each.title() for each in (*COLOURS, channel.colour, colour) if each}
            box = choice(f"Channel {number}", titles | {LEFT_OUT: "Left out"})
            box.setCurrentIndex(box.findData(colour))
            box.activated.connect(self.changed)
            name = label(f"Channel {number}" + (f": {channel.name[:30]}" if channel.name else ""))
            rows.addRow(configure(name, wordWrap=False), box)
            self.boxes.append(box)
        self.setWidget(content)
        self.setFixedHeight(content.sizeHint().height() * self._in_sight // max(len(channels), self._in_sight))

    def colours(self) -> tuple[str, ...]:
        return tuple(box.currentData() for box in self.boxes)

    @property
    def are_all_left_out(self) -> bool:
        return set(self.colours()) == {LEFT_OUT}


class DeepForm(QWidget):
    """Shows the parts that the picture needs, or that the mapping already states."""

    changed = Signal()

    def __init__(self, channels_in_sight: int = ROWS_IN_SIGHT) -> None:
        super().__init__()
        self.view, self.mode = choice("DICOM contrast", VIEWS), choice("Brightness range", MODES)
        self.low = configure(QLineEdit(), accessibleName="Lowest value of the range")
        self.high = configure(QLineEdit(), accessibleName="Highest value of the range")
        self.channels = ChannelColours(channels_in_sight)
        self.view.setToolTip("A DICOM file can hold several settings for its contrast, called windows and tables")
        self.mode.setToolTip("Which values of a 16-bit picture or a DICOM file become black and white")
        self._range = row(self.low, configure(label("to"), wordWrap=False), self.high)
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.addRow("DICOM contrast", self.view)
        self.rows.addRow("Brightness range", self.mode)
        self.rows.addRow("From", self._range)
        self.rows.addRow("Colours", self.channels)
        self._deep: DeepPixels | None = None
        self.mode.currentIndexChanged.connect(self._show_levels)
        self.changed.connect(self._name_open_choices)
        edits = (self.view.activated, self.mode.activated, self.low.textEdited, self.high.textEdited)
        for edited in (*edits, self.channels.changed):
            edited.connect(self.changed)
        self.show_mapping(DeepMapping(), None)

    def show_mapping(self, mapping: DeepMapping, picture: Picture | None) -> None:
        deep = self._deep = picture.deep if picture else None
        low, high = deep.likely_range(mapping) if deep and mapping.mode != "range" else (mapping.low, mapping.high)
        self._shown = mapping
        self.low.setText(f"{low:.10g}")
        self.high.setText(f"{high:.10g}")
        self.mode.setCurrentIndex(self.mode.findData(mapping.mode))
        self._show_levels()
        self._show_views(mapping.dicom, deep.views if deep else ())
        self._show_channels(mapping, deep)
        self._name_open_choices()

    def show_picture(self, picture: Picture | None) -> None:
        """Offers what another picture needs, and keeps the choices that are complete."""
        with suppress(InputError):
            self._shown = self.mapping()
        self.show_mapping(self._shown, picture)

    def mapping(self) -> DeepMapping:
        """Colours that are the file's own stay unstated, so that the next file's are followed too."""
        mode, colours = self.mode.currentData(), self.channels.colours()
        low, high = (read_score(self.low.text()), read_score(self.high.text())) if mode == "range" else (0, 1)
        channels = () if colours == self._implied else colours
        return DeepMapping(mode, low, high, self.view.currentData(), channels, self._shown.asks_view)

    def _show_levels(self) -> None:
        has_levels = not (self._deep and self._deep.is_8_bit)
        self.rows.setRowVisible(self.mode, has_levels)
        self.rows.setRowVisible(self._range, has_levels and self.mode.currentData() == "range")

    def _name_open_choices(self) -> None:
        """The first entry of a list says what it comes to for this picture, or that it will not do."""
        deep, mapping, levels = self._deep, self._shown, f"{MODES['auto']} (only for scans over 8 bits)"
        with suppress(InputError):
            mapping = self.mapping()
        question = deep.question(replace(mapping, dicom="")) if deep else None
        self.view.setItemText(0, CHOOSE if question and question.subject == "view" else VIEWS[""])
        if deep:
            auto = replace(mapping, mode="auto")
            levels = CHOOSE if deep.lacks_range(auto) else f"{MODES['auto']} (here {deep.span(auto)})"
        self.mode.setItemText(0, levels)

    def _show_views(self, chosen: str, views: tuple[View, ...]) -> None:
        titles = VIEWS | {name: _title(name, view) for name, view in by_name(views).items()}
        titles.setdefault(chosen, chosen.replace(":", " ").title())
        self.view.clear()
        for name in sorted(titles, key=lambda each: [*VIEWS].index(each.partition(":")[0])):
            self.view.addItem(titles[name], name)
        self.view.setCurrentIndex(self.view.findData(chosen))
        self.rows.setRowVisible(self.view, bool(views or chosen))

    def _show_channels(self, mapping: DeepMapping, deep: DeepPixels | None) -> None:
        """Colours that nobody has stated start as left out, so that no guess passes for an answer."""
        channels = deep.channels if deep and deep.channels else (Channel(),) * len(mapping.channels)
        colours = own_colours(channels) or (LEFT_OUT,) * len(channels)
        self._implied = None if mapping.channels else colours
        self.channels.show_colours(channels, mapping.channels if len(mapping.channels) == len(channels) else colours)
        self.rows.setRowVisible(self.channels, bool(channels))


def _title(name: str, view: View) -> str:
    if view.kind == "table":
        return VIEWS.get(name) or name.replace(":", " ").title()
    return f"{VIEWS.get(name) or name.replace(':', ' ').title()} (here {Span(view.low, view.high)})"


class DeepDialog(QDialog):
    def __init__(self, parent: QWidget, picture: Picture, mapping: DeepMapping, model: str) -> None:
        super().__init__(parent)
        assert picture.deep
        deep = self._deep = picture.deep
        self._small = deep.thinned(2 * PREVIEW_SIDE)
        self.form, self.tile, self.status = DeepForm(), PictureTile(caption_lines=0), label()
        self.tile.setMinimumHeight(PREVIEW_SIDE)
        task = f"values from {deep.extent}, which must become the model’s 256 levels of brightness"
        if deep.channels:
            task = f"{len(deep.channels)} channels, which must become red, green and blue"
        why = (
            f"{picture.name} has {task}. Choose what was done when {model} was trained, since that changes its "
            "answers. The choice is kept with the model."
        )
        title = "Channels" if deep.channels else "Brightness"
        self.ok = lay_out_dialog(self, title, label(why), self.form, self.tile, self.status)
        self.form.show_mapping(mapping, picture)
        self.form.changed.connect(self._show_preview)
        self.tile.show_picture(self._small.rgb(mapping, deep.span(mapping)))
        self._show_preview()
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    def _show_preview(self) -> None:
        if self.form.channels.are_all_left_out:
            self.tile.show_picture(np.zeros((*self._small.values.shape[:2], 3), np.uint8))
            self._show_status("Every channel is left out. Give at least one a colour.", is_ready=False)
            return
        try:
            mapping = self.form.mapping()
        except InputError as error:
            self._show_status(str(error), is_ready=False)
            return
        span = self._deep.span(mapping)
        self.tile.show_picture(self._small.rgb(mapping, span))
        ends = "white to black" if self._deep.inverted else "black to white"
        if question := self._deep.question(mapping):
            self._show_status(f"This file {question.cause}. Choose above.", is_ready=False)
        else:
            self._show_status(f"Values from {span} become {'black to full colour' if self._deep.channels else ends}.")

    def _show_status(self, text: str, *, is_ready: bool = True) -> None:
        self.status.setText(text)
        self.status.setForegroundRole(Role.WindowText if is_ready else Role.BrightText)
        self.ok.setEnabled(is_ready)
