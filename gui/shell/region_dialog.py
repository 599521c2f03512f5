"""Asks which part of a whole slide to open."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QDialog, QSpinBox, QWidget

from counterlens.core import InputError, Size
from counterlens.core.images.formats import Slide
from counterlens.core.images.header import Region, check_size
from counterlens.core.presentation.colours import BLUE
from counterlens.gui.widgets.controls import STRETCH, configure, label, lay_out_dialog, row
from counterlens.gui.widgets.theme import Role

FIRST_SIDE = 2048


class RegionDialog(QDialog):
    """The four number fields hold the region. Dragging its frame, or clicking the overview, just sets them."""

    def __init__(self, parent: QWidget, slide: Slide, region: Region | None) -> None:
        super().__init__(parent)
        self._size = width, height = slide.size
        self.fields = [
            configure(QSpinBox(), minimum=least, maximum=most, accessibleName=name, keyboardTracking=False)
            for name, least, most in (
                ("Left", 0, width - 1),
                ("Top", 0, height - 1),
                ("Width", 1, width),
                ("Height", 1, height),
            )
        ]
        self.status = label(role=Role.BrightText)
        self.overview = self._make_overview(slide)
        why = (
            f"{slide.name} is a whole slide of {width:,}×{height:,} pixels. Click where you want to look, or drag the "
            "frame and its corner; the wheel zooms. The region opens at full resolution."
        )
        numbers = row(*(each for field in self.fields for each in (label(field.accessibleName()), field)), STRETCH)
        self.ok = lay_out_dialog(self, "Choose a region", label(why), self.overview, numbers, self.status)
        self.resize(820, 620)
        for field in self.fields:
            field.valueChanged.connect(self._show_frame)
        self._set(*region or (width / 2 - FIRST_SIDE / 2, height / 2 - FIRST_SIDE / 2, FIRST_SIDE, FIRST_SIDE))

    def region(self) -> Region:
        return Region(*(field.value() for field in self.fields)).moved_inside(self._size)

    def _make_overview(self, slide: Slide) -> pg.GraphicsView:
        widget = pg.GraphicsView(background=self.palette().color(Role.AlternateBase))
        widget.setAccessibleName("Overview of the slide")
        self.view = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        widget.setCentralItem(self.view)
        whole = QRectF(0, 0, *slide.size)
        if slide.overview is not None:
            self.view.addItem(
                pg.ImageItem(slide.overview, axisOrder="row-major", levels=(0, 255), rect=whole, autoDownsample=True)
            )
        pen = pg.mkPen(BLUE, width=2 * self.devicePixelRatio())
        self._frame = pg.RectROI((0, 0), (1, 1), maxBounds=whole, rotatable=False, pen=pen, hoverPen=pen, handlePen=pen)
        self.view.addItem(self._frame)
        self.view.setRange(whole, padding=0.02)
        self._frame.sigRegionChangeFinished.connect(lambda frame: self._set(*frame.pos(), *frame.size()))
        widget.scene().sigMouseClicked.connect(
            lambda click: self._centre_on(self.view.mapSceneToView(click.scenePos()))
        )
        return widget

    def _centre_on(self, point: pg.Point) -> None:
        *_, width, height = self.region()
        self._set(point.x() - width / 2, point.y() - height / 2, width, height)

    def _set(self, *numbers: float) -> None:
        for field, value in zip(self.fields, Region(*map(round, numbers)).moved_inside(self._size), strict=True):
            field.setValue(value)

    def _show_frame(self) -> None:
        left, top, width, height = self.region()
        self._frame.setPos((left, top), finish=False)
        self._frame.setSize((width, height), finish=False)
        self.status.clear()
        try:
            check_size("This region", Size(width, height))
        except InputError as error:
            self.status.setText(str(error))
        self.ok.setEnabled(not self.status.text())
