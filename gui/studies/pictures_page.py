"""A study's pictures, and what their evidence has in common."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from counterlens.core.results.phrases import Note, count
from counterlens.core.studies import reliance_wording, thumbnails, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.recurring import Group
from counterlens.core.studies.rows import Row
from counterlens.gui.studies.filters import Filters
from counterlens.gui.studies.gallery import Gallery
from counterlens.gui.studies.overview import Overview
from counterlens.gui.studies.reviewing import Reviewing
from counterlens.gui.widgets.controls import (
    OneLine,
    add_action,
    as_caption,
    as_html,
    button,
    column,
    configure,
    fold_button,
    label,
    notes_as_html,
    rich_label,
    row,
)
from counterlens.gui.widgets.theme import Role
from counterlens.gui.widgets.window_frame import split

HINT = "Double-click a picture to open and explain it. Right-click to group, exclude or pin pictures."


class PicturesPage(QWidget):
    review_wanted = Signal()

    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__()
        self._reviewing = reviewing
        self._findings: Findings | None = None
        self.headline, self.notes = label(scale=1.15), rich_label(role=Role.PlaceholderText)
        self.details = label()
        self.reliance = configure(rich_label(scale=1.15), visible=False)
        self.overview, self.filters, self.gallery = Overview(), Filters(), Gallery()
        self.counter, self.detail = OneLine(Role.PlaceholderText), label()
        self.review_button = button("Review These", self.review_wanted.emit)
        self._lay_out()
        self.overview.chosen.connect(self.filters.show_only)
        self.overview.outlines_wanted.connect(self._show_outlines)
        self.overview.naming_wanted.connect(self._name)
        self.filters.changed.connect(self._show_rows)
        self.filters.cleared.connect(self.overview.clear_choice)
        self.filters.view.currentIndexChanged.connect(lambda: self.gallery.show_view(self.filters.view.currentData()))
        self.gallery.chosen.connect(self._show_detail)
        self.gallery.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.gallery.customContextMenuRequested.connect(self._show_menu)

    def show_findings(self, findings: Findings) -> None:
        self._findings = findings
        self.headline.setText(wording.headline(findings) if findings.rows else "No results yet.")
        self.reliance.setVisible(bool(findings.reliance))
        if findings.reliance:
            self.reliance.setText(as_html(reliance_wording.headline(findings.reliance, findings.manifest.classes)))
        self.filters.offer_classes(findings)
        self.overview.show_findings(findings)
        self._show_rows()

    def show_notes(self, notes: Sequence[Note]) -> None:
        warnings = [each for each in notes if each.warning]
        configure(self.notes, text=notes_as_html(warnings, self.palette()), visible=bool(warnings))
        self.details.setText("\n".join(f"• {each.text}" for each in notes if not each.warning))

    def show_only(self, predicted: int | None, truth: int | None) -> None:
        self.overview.clear_choice()
        self.filters.show_only(predicted, truth)

    def menu(self) -> QMenu:
        """For the selected pictures."""
        rows, menu, review = self.gallery.selected, QMenu(self), self._reviewing.review
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        mark = partial(self._reviewing.mark, files := [each.file for each in rows])
        add_action(menu, "&Review from Here", self.review_wanted.emit)
        groups = menu.addMenu("Move to &Group")
        for name in review.used("group") if review else ():
            add_action(groups, as_caption(name), partial(mark, group=name))
        add_action(groups, "&New Group…", partial(self._ask, files, "group", "Name of the group"))
        if any(each.mark.group for each in rows):
            add_action(menu, "Take &Out of the Group", partial(mark, group=""))
        if all(each.mark.exclusion for each in rows):
            add_action(menu, "&Include Again", partial(mark, exclusion=""))
        else:
            add_action(menu, "E&xclude…", partial(self._ask, files, "exclusion", "Reason for leaving them out"))
        is_pinned = all(each.mark.pinned for each in rows)
        add_action(menu, "Un&pin" if is_pinned else "&Pin for the Report", partial(mark, pinned=not is_pinned))
        return menu

    def _lay_out(self) -> None:
        self.detail.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail.setSizePolicy(self.notes.sizePolicy())
        right, below = QWidget(), row(self.detail, self.review_button)
        below.setStretch(0, 1)
        right.setLayout(column(self.filters, self.gallery, below, margin=4))
        splitter = split(Qt.Orientation.Horizontal, {self.overview: 480, right: 820}, grows=1)
        top = row(self.headline, fold_button("Details", self.details))
        top.setStretch(0, 1)
        layout = column(column(self.reliance, top, self.notes, self.details, spacing=2), splitter, margin=4)
        layout.setStretchFactor(splitter, 1)
        self.setLayout(layout)

    def _show_menu(self, at: QPoint) -> None:
        if self.gallery.selected:
            self.menu().popup(self.gallery.viewport().mapToGlobal(at))

    def _name(self, group: Group) -> None:
        self._ask([each.file for each in group.rows], "group", "What do these pictures share?", group.name)

    def _ask(self, files: Sequence[str], key: str, question: str, text: str = "") -> None:
        dialog = configure(QInputDialog(self), windowTitle=count(len(files), "picture"))
        dialog.setLabelText(question)
        dialog.setTextValue(text)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(lambda typed: self._reviewing.mark(files, **{key: typed}))
        dialog.open()

    def _show_outlines(self, wanted: bool) -> None:
        """The other pages are about the evidence."""
        if wanted or self.gallery.view == thumbnails.OUTLINES:
            self.filters.show_view(thumbnails.OUTLINES if wanted else next(iter(thumbnails.VIEWS)))

    def _show_rows(self) -> None:
        if findings := self._findings:
            self.gallery.show_rows(findings, self.filters.selection().of(findings.rows))
            self.counter.setText(f"Showing {len(self.gallery.rows):,} of {count(len(findings.rows), 'picture')}")
            self.review_button.setEnabled(bool(self.gallery.rows))

    def _show_detail(self, shown: Row | None) -> None:
        if shown and self._findings:
            own = (
                wording.true_text(shown, self._findings.manifest),
                shown.mark.group,
                shown.mark.exclusion,
                shown.mark.comment,
            )
            self.detail.setText(f"{' · '.join(filter(None, (shown.file, *own)))}\n{shown.error or shown.sentence}")
        elif self._findings and self._findings.rows:
            self.detail.setText(HINT if self.gallery.rows else "No picture fits these filters.")
