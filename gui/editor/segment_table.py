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
from counterlens.core.segments.named import by_part
from counterlens.core.segments.segment_map import Drawn, segment_name
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import as_tooltip
from counterlens.gui.widgets.item_views import ROOT, Index
from counterlens.gui.widgets.theme import Role

NAME, AREA, LOCK = range(3)
Data, Flag, State = Qt.ItemDataRole, Qt.ItemFlag, Qt.CheckState
LOCK_TIP = "The search may not remove a locked segment (K)"
UNSEEN = "The model does not see this segment: it is too small at the model's input size, or outside its crop."
FLAGS = [
    Flag.ItemIsEnabled | Flag.ItemIsSelectable | extra
    for extra in (Flag.ItemIsEditable, Flag.NoItemFlags, Flag.ItemIsUserCheckable)
]


class SegmentTable(QAbstractTableModel):
    """Each row's `ids` are the pieces of a named part, or else one segment.

    Automatic segments are listed only on request, after the drawn ones, with those that the model does not see last.
    """

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        self._document = workbench.document
        self.ids: list[tuple[int, ...]] = []
        self._seen: dict[int, float] = {}
        self._lists_automatic = False
        self._document.listen(Change.SEGMENTS, self._reload)

    def list_automatic(self, listed: bool) -> None:
        self._lists_automatic = listed
        self._reload()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, _parent: Index = ROOT) -> int:
        return len(FLAGS)

    def headerData(self, section: int, _orientation: Qt.Orientation, role: int = Data.DisplayRole) -> str | None:
        return ("Name", "Area", "Lock")[section] if role == Data.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return FLAGS[index.column()]

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        segments, ids = self._document.segments, self.ids[index.row()]
        assert segments
        drawn, share = segments.drawn.get(ids[0]), sum(self._seen.get(each, 0) for each in ids)
        if role == Data.ForegroundRole and not share:
            return QApplication.palette().color(Role.BrightText if drawn else Role.PlaceholderText)
        if index.column() == LOCK:
            locks = {segments.drawn.get(each, Drawn()).locked for each in ids}
            state = State.Checked if all(locks) else State.PartiallyChecked if any(locks) else State.Unchecked
            shown: dict[int, object] = {
                Data.CheckStateRole: state,
                Data.ToolTipRole: LOCK_TIP,
                Data.DisplayRole: "Lock",
            }
            return shown.get(role)
        if index.column() == AREA:
            return (percent(share) if share else "–") if role == Data.DisplayRole else None
        name = segment_name({ids[0]: (drawn or Drawn()).name}, ids[0])
        match role:
            case Data.DisplayRole:
                return f"⚠ {name}" if drawn and not share else name
            case Data.EditRole:
                return drawn.name if drawn else ""
            case Data.ToolTipRole:
                return as_tooltip(name if share else f"{name}. {UNSEEN}")
            case Data.DecorationRole:
                return _swatch(segment_colour(ids[0], drawn.colour) if drawn else "")
        return None

    def setData(self, index: Index, value: Any, role: int = Data.EditRole) -> bool:
        """Ticking the lock of one selected segment locks them all."""
        ids, selection = self.ids[index.row()], self._document.selection
        if role == Data.CheckStateRole:
            locked = State(value) == State.Checked
            chosen = selection if selection.issuperset(ids) else ids
            self._workbench.edit(
                "Lock" if locked else "Unlock", partial(edits.describe, selection=chosen, locked=locked)
            )
        elif value.strip() != self.data(index, Data.EditRole):
            self._workbench.edit("Rename", partial(edits.describe, selection=ids, name=value.strip()))
        return True

    def _reload(self) -> None:
        segments, explainer = self._document.segments, self._document.explainer
        self.beginResetModel()
        present = segments.ids.areas if segments else {}
        drawn, names = (segments.drawn, segments.names) if segments else ({}, {})
        self._seen = {each: pixels / math.prod(segments.size) for each, pixels in present.items() if segments}
        if explainer:  # Shares of what the model sees, as in the results.
            self._seen = dict(zip(explainer.scene.segments, explainer.scene.areas.tolist(), strict=True))
        others = sorted(each for each in (present if self._lists_automatic else drawn) if each not in names)
        others.sort(key=lambda each: (each not in drawn, each not in drawn and each not in self._seen))
        self.ids = [*map(tuple, by_part(names).values()), *((each,) for each in others)]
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
