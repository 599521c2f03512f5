"""What a study has understood of a folder, where the user also says which classes its names mean."""

from PySide6.QtCore import QAbstractItemModel, QSize, QStringListModel, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from counterlens.core.studies import understood
from counterlens.core.studies.inventory import Inventory
from counterlens.core.tables.class_names import Meanings
from counterlens.core.tables.truth import Truth
from counterlens.gui.widgets.controls import as_tooltip, choice, column, configure, label, row, widen_list
from counterlens.gui.widgets.item_views import DATA, RIGHT, Index
from counterlens.gui.widgets.theme import Role

NAME, PICTURES, MEANING = range(3)
OPEN, NO_CLASS = "Choose a class…", "None: leave it out of the figures"
MOST_LISTS = 30
"""Further rows get their list when they are clicked."""


class MeaningLists(QStyledItemDelegate):
    chosen = Signal(str, int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.options = QStringListModel(self)

    def createEditor(self, parent: QWidget, _option: QStyleOptionViewItem, at: Index) -> QWidget:
        name = at.sibling(at.row(), NAME).data(DATA)
        box = configure(choice(f"The class for {name}", {}), placeholderText=OPEN)
        box.setParent(parent)
        box.setModel(self.options)
        box.activated.connect(lambda option: self.chosen.emit(name, option))
        return box

    def setEditorData(self, editor: QWidget, at: Index) -> None:
        configure(editor, currentIndex=at.data(DATA))

    def setModelData(self, _editor: QWidget, _model: QAbstractItemModel, _at: Index) -> None:
        """The next inventory shows what the choice comes to."""


class InventoryView(QWidget):
    """The `meanings` are forgotten with the model, whose classes they number."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._meanings: dict[str, int | None] = {}
        self._lists = MeaningLists(self)
        self._lists.chosen.connect(self._choose)
        self.summary, self.remarks = label(bold=True), label(role=Role.PlaceholderText)
        self.table = configure(QTreeWidget(), rootIsDecorated=False, accessibleName="True classes", minimumHeight=110)
        policy = self.table.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.table.setSizePolicy(policy)
        self.table.setHeaderLabels(["Name in your data", "Pictures", "The model's class"])
        self.table.setItemDelegateForColumn(MEANING, self._lists)
        self.table.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.header().setSectionResizeMode(PICTURES, QHeaderView.ResizeMode.ResizeToContents)
        self.table.currentItemChanged.connect(self._offer_list)
        self.columns = configure(choice("Column of classes", {}), visible=False, minimumContentsLength=28)
        self.columns.activated.connect(self._choose_column)
        self.column: str | None = None
        top = row(self.summary, self.columns)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.table, self.remarks))

    @property
    def meanings(self) -> Meanings:
        return tuple(self._meanings.items())

    def forget(self) -> None:
        self._meanings.clear()
        self.column = None
        self.columns.hide()

    def show_text(self, text: str) -> None:
        """In place of an inventory."""
        self.summary.setText(text)
        self.remarks.clear()
        self.table.clear()
        self.table.setVisible(bool(text))

    def show_inventory(self, inventory: Inventory) -> None:
        scrolled = self.table.verticalScrollBar().value()
        self.show_text(understood.overview(inventory))
        self.remarks.setText(" ".join(understood.remarks(inventory)))
        self._offer_columns(inventory.truth)
        options = [NO_CLASS, *inventory.classes]
        self._lists.options.setStringList(options)
        for at, each in enumerate(inventory.truth.names):
            option = -1 if each.is_open else 0 if each.meaning is None else each.meaning + 1
            item = QTreeWidgetItem(
                self.table, [each.name, f"{each.pictures:,}", OPEN if each.is_open else options[option]]
            )
            item.setToolTip(NAME, as_tooltip(each.name))
            item.setData(NAME, DATA, each.name)
            item.setData(MEANING, DATA, option)
            item.setTextAlignment(PICTURES, RIGHT)
            item.setSizeHint(PICTURES, QSize(90, self.fontMetrics().height() + 10))
            if at < MOST_LISTS:
                self._offer_list(item)
        self.table.doItemsLayout()
        self.table.verticalScrollBar().setValue(scrolled)

    def _offer_columns(self, truth: Truth) -> None:
        self.columns.clear()
        found = f"“{truth.read[0]}”" if len(truth.read) == 1 else f"{len(truth.read)} columns"
        self.columns.addItem(
            f"Classes from {found}" if truth.read and not self.column else "Find the column of classes"
        )
        for title in truth.columns:
            self.columns.addItem(f"Classes from “{title}”", title)
        configure(
            self.columns,
            visible=len(truth.columns) > 1,
            currentIndex=max(self.columns.findData(self.column), 0) if self.column else 0,
        )
        widen_list(self.columns)

    def _choose_column(self) -> None:
        self._meanings.clear()
        self.column = self.columns.currentData()
        self.changed.emit()

    def _offer_list(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.table.openPersistentEditor(item, MEANING)

    def _choose(self, name: str, option: int) -> None:
        self._meanings[name] = option - 1 if option else None
        self.changed.emit()
