"""The segments as rows: colour and name, area, and lock."""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QApplication

from counterlens.core.models.scales import percent
from counterlens.core.presentation.colours import segment_colour
from counterlens.core.project.document import Change
from counterlens.core.segments import edits
from counterlens.core.segments.segment_map import Drawn, segment_name
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import as_tooltip
from counterlens.gui.widgets.item_views import ROOT, Index
from counterlens.gui.widgets.theme import Role

NAME, AREA, LOCK = range(3)
Data, Flag = Qt.ItemDataRole, Qt.ItemFlag
LOCK_TIP = "The search may not remove a locked segment (K)"
UNSEEN = "The model does not see this segment: it is too small at the model's input size, or outside its crop."
FLAGS = [
    Flag.ItemIsEnabled | Flag.ItemIsSelectable | extra
    for extra in (Flag.ItemIsEditable, Flag.NoItemFlags, Flag.ItemIsUserCheckable)
]


class SegmentTable(QAbstractTableModel):
    """Drawn segments come first, and automatic ones that the model does not see come last."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        self._document = workbench.document
        self.ids: list[int] = []
        self._seen: dict[int, float] = {}
        self._document.listen(Change.SEGMENTS, self._reload)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, _parent: Index = ROOT) -> int:
        return len(FLAGS)

    def headerData(self, section: int, _orientation: Qt.Orientation, role: int = Data.DisplayRole) -> str | None:
        return ("Name", "Area", "Lock")[section] if role == Data.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return FLAGS[index.column()]

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        segments, segment_id = self._document.segments, self.ids[index.row()]
        assert segments
        drawn, seen = segments.drawn.get(segment_id), segment_id in self._seen
        if role == Data.ForegroundRole and not seen:
            return QApplication.palette().color(Role.BrightText if drawn else Role.PlaceholderText)
        if index.column() == LOCK:
            state = Qt.CheckState.Checked if drawn and drawn.locked else Qt.CheckState.Unchecked
            return state if role == Data.CheckStateRole else LOCK_TIP if role == Data.ToolTipRole else None
        if index.column() == AREA:
            return (percent(self._seen[segment_id]) if seen else "–") if role == Data.DisplayRole else None
        name = segment_name({segment_id: (drawn or Drawn()).name}, segment_id)
        match role:
            case Data.DisplayRole:
                return f"⚠ {name}" if drawn and not seen else name
            case Data.EditRole:
                return drawn.name if drawn else ""
            case Data.ToolTipRole:
                return as_tooltip(name if seen else f"{name}. {UNSEEN}")
            case Data.DecorationRole:
                return _swatch(segment_colour(segment_id, drawn.colour) if drawn else "")
        return None

    def setData(self, index: Index, value: Any, role: int = Data.EditRole) -> bool:
        """Ticking the lock of one selected segment locks them all."""
        segment_id, selection = self.ids[index.row()], self._document.selection
        if role == Data.CheckStateRole:
            locked = Qt.CheckState(value) == Qt.CheckState.Checked
            chosen = selection if segment_id in selection else [segment_id]
            self._workbench.edit(
                "Lock" if locked else "Unlock", partial(edits.describe, selection=chosen, locked=locked)
            )
        elif value.strip() != self.data(index, Data.EditRole):
            self._workbench.edit("Rename", partial(edits.describe, selection=[segment_id], name=value.strip()))
        return True

    def _reload(self) -> None:
        segments, explainer = self._document.segments, self._document.explainer
        self.beginResetModel()
        present = segments.ids.areas if segments else {}
        drawn = segments.drawn if segments else {}
        self._seen = {each: pixels / math.prod(segments.size) for each, pixels in present.items() if segments}
        if explainer:  # Shares of what the model sees, as in the results.
            self._seen = dict(zip(explainer.scene.segments, explainer.scene.areas.tolist(), strict=True))
        self.ids = sorted(present, key=lambda each: (each not in drawn, each not in drawn and each not in self._seen))
        self.endResetModel()


def _swatch(colour: str) -> QIcon:
    """With a white edge, and untinted, so that it shows in a selected row too."""
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.white if colour else Qt.GlobalColor.transparent)
    if colour:
        with QPainter(pixmap) as painter:
            painter.fillRect(2, 2, 28, 28, QColor(colour))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
