"""The canvas, with a result beside it or wiped over it."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStyle, QToolButton, QWidget

from counterlens.core.presentation.exhibit import Caption, Exhibit, tint
from counterlens.core.project.document import Change, Document
from counterlens.gui.canvas.view import Canvas
from counterlens.gui.results.overlays import CaptionCard, Card, WipeEdge
from counterlens.gui.results.pane import Layer, Pane
from counterlens.gui.results.player import Player
from counterlens.gui.widgets.controls import configure, row
from counterlens.gui.widgets.picture_tile import PictureTile

VIEWS = {
    "alone": ("Picture Alone", "H", "The picture with its segments, at full size"),
    "beside": ("Side by Side", "Y", "The changed picture beside the original, with linked zoom"),
    "wipe": ("Wipe", "Shift+Y", "The changed picture over the original, up to an edge that you drag"),
    "map": ("Evidence Map", "J", "How much each segment mattered, over all the sets tried"),
}
COMPARING = ("beside", "wipe")
AS_SEEN = ("As the Model Saw It", "A", "Both pictures exactly as the model got them")
STALE, MAP_KEY = "Press Explain again", "Orange matters most"
SMALL_REGION = 0.1
GAP, MARGIN, DONOR = 2, 8, QSize(98, 120)
LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
TOP, BOTTOM = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom


class Stage(QWidget):
    """The result's `views` are actions, for a menu and for the `switch`, which the stage's owner lays out."""

    def __init__(self, canvas: Canvas, document: Document) -> None:
        super().__init__(minimumSize=QSize(2 * canvas.minimumWidth() + GAP, 240), accessibleName="Stage")
        self.canvas, self._document = canvas, document
        canvas.setParent(self)
        self.exhibit: Exhibit | None = None
        self._comparison = "beside"
        self._cover: QWidget | None = None
        self.before, self.after = Pane(canvas, document, self), Pane(canvas, document, self)
        self.before.setAccessibleName("The original, as the model saw it")
        self.after.setAccessibleName("The changed picture")
        self.edge, self.captions = WipeEdge(self), (CaptionCard(self), CaptionCard(self))
        self._group = QActionGroup(self)
        self.views = {key: self._group.addAction(self._action(*each)) for key, each in VIEWS.items()}
        self.views["beside"].setChecked(True)
        self.views["alone"].setIconText("Picture")
        self.views["map"].setIconText("Map")
        self.as_seen = self._action(*AS_SEEN)
        self.switch = configure(QWidget(self), accessibleName="View of the result")
        self.switch.setLayout(row(*map(_button, self.views.values()), spacing=0))
        self.player, self.donor = Player(), PictureTile()
        self._controls, self._donor_card, self._progress_card = Card(self), Card(self), Card(self)
        self._controls.setLayout(row(self.player, _button(self.as_seen), margin=3))
        self._donor_card.setLayout(row(self.donor, margin=4))
        self._progress_card.hide()
        for key, action in self.views.items():
            action.triggered.connect(partial(self._choose, key))
        self.as_seen.toggled.connect(self._refresh)
        self.player.moved.connect(self._show_after)
        self.edge.valueChanged.connect(self._arrange)
        document.listen(Change.WHAT_IF, self._refresh)

    @property
    def view(self) -> str:
        chosen = next(key for key, action in self.views.items() if action.isChecked())
        return chosen if self.exhibit and not self._cover else "alone"

    def show_exhibit(self, exhibit: Exhibit | None, cover: QWidget | None = None) -> None:
        """A `cover` takes the whole stage instead."""
        if self._cover and self._cover is not cover:
            self._cover.hide()
        if cover and cover.parentWidget() is not self:
            cover.setParent(self)
        self.exhibit, self._cover = exhibit, cover
        self.player.rest(exhibit.steps if exhibit else 0)
        if exhibit and exhibit.donor:
            self.donor.show_still(exhibit.donor)
        if exhibit and not exhibit.evidence_map and self.views["map"].isChecked():
            self.views[self._comparison].setChecked(True)
        self._refresh()

    def reveal(self) -> None:
        """What was just asked for is shown, also to a user who went back to the picture alone, and large enough."""
        view = self._document.subject.view
        if view and view.crop.area < SMALL_REGION * view.picture.box.area and not self.canvas.is_zoomed_in:
            self.canvas.look_at(view.crop.grown(view.crop.width / 8))
        if self.views["alone"].isChecked():
            self.views[self._comparison].setChecked(True)
            self._refresh()

    def show_progress_of(self, strip: QWidget) -> None:
        """While it is shown, it takes the place of the controls."""
        self._progress_card.setLayout(row(strip, margin=MARGIN))
        strip.installEventFilter(self)

    def eventFilter(self, _strip: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._progress_card.setVisible(event.type() == QEvent.Type.ShowToParent)
            self.player.pause()
            self._offer()
            self._arrange()
        return False

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def showEvent(self, _event: QShowEvent) -> None:
        self._offer()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.player.pause()
        self._offer()

    def _action(self, title: str, key: str, tip: str) -> QAction:
        action = configure(QAction(title, self), checkable=True, toolTip=f"{tip} ({key})")
        action.setShortcut(key)
        return action

    def _choose(self, key: str) -> None:
        if key in COMPARING:
            self._comparison = key
        self._refresh()

    def _offer(self) -> None:
        """The keys rest while another view of the window is in front."""
        exhibit = self.exhibit
        has_result = bool(exhibit and not self._cover and self.isVisible())
        for key, action in self.views.items():
            action.setEnabled(has_result and (key != "map" or bool(exhibit and exhibit.evidence_map)))
        self.switch.setVisible(bool(exhibit and not self._cover))
        compares = self.view in COMPARING and not (exhibit and exhibit.is_stale)
        self.as_seen.setEnabled(has_result and compares)
        self._controls.setVisible(compares and self._progress_card.isHidden())
        self.player.setVisible(bool(exhibit and exhibit.steps))

    def _refresh(self) -> None:
        exhibit, view = self.exhibit, self.view
        if view not in COMPARING:
            self.player.pause()
        self._offer()
        self.canvas.setVisible(not self._cover)
        self._donor_card.setVisible(bool(exhibit and exhibit.donor and view != "alone"))
        if exhibit is None or view == "alone":
            self.before.show_layer(None)
            self.captions[0].show_caption(None)
        else:
            is_seen = self._is_as_seen and not exhibit.is_stale
            is_covered = is_seen or exhibit.crop is None
            self.before.show_layer(Layer(exhibit.before.picture, exhibit.crop, is_seen) if is_covered else None)
            title, *scores = exhibit.before.captions
            # The canvas may by now show another picture than the original, or one that has another score.
            is_told = is_covered or not (exhibit.is_stale or self._document.what_if)
            self.captions[0].show_caption(Caption(title, *scores[:1]) if is_told else None)
        self._show_after()
        if self._cover:
            self._cover.show()
            self._cover.raise_()
        self._progress_card.raise_()

    @property
    def _is_as_seen(self) -> bool:
        return self.as_seen.isChecked() and self.view != "map"

    def _show_after(self) -> None:
        exhibit, view, position = self.exhibit, self.view, self.player.position
        layer = caption = None
        if exhibit and view != "alone":
            layer = Layer(exhibit.picture(position), exhibit.crop, self._is_as_seen, veiled=exhibit.is_stale)
            caption = exhibit.caption(position, as_seen=self._is_as_seen)
            if exhibit.is_stale:
                caption = Caption("Out of date", remark=STALE)
                layer = None if view == "wipe" and exhibit.crop else layer  # It would hide what is being edited.
            elif view == "map" and (still := exhibit.evidence_map) and still.weights is not None:
                layer = Layer(tint(still.weights), exhibit.crop, pale=True, outlined=exhibit.essential)
                caption = Caption(still.captions[0], remark=". ".join(dict.fromkeys([MAP_KEY, still.captions[1]])))
            elif not (self._is_as_seen or exhibit.is_whole):
                layer = layer._replace(pixels=exhibit.patch(position))
        self.after.show_layer(layer)
        self.captions[1].show_caption(caption, warns=bool(exhibit and exhibit.is_stale))
        self.edge.setVisible(view == "wipe" and layer is not None)
        self._arrange()

    def _arrange(self) -> None:
        whole, view = self.rect(), self.view
        half = (whole.width() - GAP) // 2
        left, right = QRect(0, 0, half, whole.height()), QRect(half + GAP, 0, half, whole.height())
        is_split = view in ("beside", "map")
        for each in (self.canvas, self.before):
            each.setGeometry(left if is_split else whole)
        self.after.cut = cut = 0 if is_split else round(self.edge.share * whole.width())
        self.after.setGeometry(right if is_split else whole.adjusted(cut, 0, 0, 0))
        self.edge.setGeometry(cut - self.edge.width() // 2, 0, self.edge.width(), whole.height())
        inner, outer = (LEFT, RIGHT) if is_split else (RIGHT, LEFT)
        _float(self.captions[0], left, TOP | LEFT)
        _float(self.captions[1], right, TOP | inner)
        _float(self._controls, right, BOTTOM | inner)
        _float(self._donor_card, right if is_split else left, BOTTOM | outer, DONOR)
        _float(self._progress_card, right, BOTTOM, QSize(half, self._progress_card.sizeHint().height()))
        if self._cover:
            self._cover.setGeometry(whole)


def _float(card: QWidget, area: QRect, place: Qt.AlignmentFlag, size: QSize | None = None) -> None:
    area = area.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
    size = (size or card.sizeHint()).boundedTo(area.size())
    card.setGeometry(QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, place, size, area))


def _button(action: QAction) -> QToolButton:
    made = configure(QToolButton(), autoRaise=True, accessibleName=action.text())
    made.setDefaultAction(action)
    return made
