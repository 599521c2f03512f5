"""The lists above the gallery that filter and sort it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QPushButton, QWidget

from counterlens.core.studies.findings import Findings
from counterlens.core.studies.rows import AS_LISTED, ORDERS, REVIEWS, SIZES, STATUSES, Selection
from counterlens.core.studies.thumbnails import OUTLINES, VIEWS
from counterlens.gui.widgets.controls import choice, configure

Files = frozenset[str] | tuple[str, ...] | None
"""A tuple is in the order of a part's share."""
ANY = ""
MISTAKES = {ANY: "Right or wrong", "wrong": "Mistakes only", "right": "Right only"}


class Filters(QWidget):
    """A group of recurring evidence is a filter too, until the user clears it."""

    changed = Signal()
    cleared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.predicted = choice("The model's class", {ANY: "Model says anything"})
        self.truth = choice("True class", {ANY: "Any true class"})
        self.mistake = choice("Mistakes", MISTAKES)
        self.status = choice("Status", {ANY: "Any status", **STATUSES})
        self.area = choice("Size of the evidence", {ANY: "Any size", **{key: size[0] for key, size in SIZES.items()}})
        self.review = choice("Review", {ANY: "Reviewed or not", **{key: each[0] for key, each in REVIEWS.items()}})
        self.order = choice("Order", {key: order[0] for key, order in ORDERS.items()})
        self.view = choice("Pictures", VIEWS)
        self.clear_button = configure(QPushButton("Show all"), enabled=False)
        self._files: Files = None
        self._filters = (self.predicted, self.truth, self.mistake, self.status, self.area, self.review)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for at, control in enumerate((*self._filters, self.order, self.view, self.clear_button)):
            grid.addWidget(control, *divmod(at, 3))
            grid.setColumnStretch(at % 3, 1)
        for box in (*self._filters, self.order):
            box.activated.connect(self._announce)
        self.clear_button.clicked.connect(lambda: self.show_only())
        self.clear_button.clicked.connect(self.cleared)

    def selection(self) -> Selection:
        predicted, truth, mistake, status, size, review = (box.currentData() or None for box in self._filters)
        return Selection(
            predicted=int(predicted) if predicted else None,
            truth=int(truth) if truth else None,
            mistake=mistake == "wrong" if mistake else None,
            status=status,
            size=size,
            review=review,
            files=self._files,
            order=self.order.currentData(),
        )

    def show_only(self, predicted: int | None = None, truth: int | None = None, files: Files = None) -> None:
        self._files = files
        self._offer_own_order(isinstance(files, tuple))
        for box in self._filters:
            wanted = {self.predicted: predicted, self.truth: truth}.get(box)
            box.setCurrentIndex(0 if wanted is None else box.findData(str(wanted)))
        self._announce()

    def offer_classes(self, findings: Findings) -> None:
        classes = sorted({*findings.by_class, *(each.index for row in findings.rows for each in row.true_classes)})
        for box, caption in ((self.predicted, "Model says {}"), (self.truth, "Truly {}")):
            _offer(box, {str(index): caption.format(findings.manifest.classes[index]) for index in classes})
        for box in (self.truth, self.mistake):
            box.setEnabled(bool(findings.overall.judged))
        if findings.reliance and self.view.findData(OUTLINES) < 0:
            self.view.addItem("Parts outlined", OUTLINES)

    def show_view(self, view: str) -> None:
        self.view.setCurrentIndex(self.view.findData(view))

    def _offer_own_order(self, wanted: bool) -> None:
        if (at := self.order.findData(AS_LISTED)) >= 0:
            self.order.setCurrentIndex(0 if self.order.currentIndex() == at else self.order.currentIndex())
            self.order.removeItem(at)
        if wanted:
            self.order.addItem("Largest share first", AS_LISTED)
            self.order.setCurrentIndex(self.order.count() - 1)

    def _announce(self) -> None:
        self.clear_button.setEnabled(self.selection() != Selection(order=self.order.currentData()))
        self.changed.emit()


def _offer(box: QComboBox, options: dict[str, str]) -> None:
    """Only adds, so that a list that is open while the study runs stays as it is."""
    offered = {box.itemData(at) for at in range(box.count())}
    for at, (key, title) in enumerate(options.items(), start=1):
        if key not in offered:
            box.insertItem(at, title, key)
