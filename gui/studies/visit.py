"""A study's picture in the editor. The study's settings and its true class last only as long as it is open."""

from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING

from counterlens.core import Picture, SearchSettings
from counterlens.core.documents.document import Change
from counterlens.core.documents.project import OpenedProject
from counterlens.core.studies.plan import Manifest
from counterlens.core.studies.reopening import reopen
from counterlens.core.studies.rows import Row

if TYPE_CHECKING:
    from counterlens.gui.window import MainWindow


class Visit:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._document, self._form = window, window.workbench.document, window.method.form
        self._picture: Picture | None = None
        self._own = self._lent = SearchSettings()
        self._document.listen(Change.PICTURE, self._follow_picture)

    def own_settings(self) -> SearchSettings:
        """The user's: those from before the visit, and whatever was changed since."""
        now = self._form.search_settings(None)
        lent = [each.name for each in fields(now) if getattr(now, each.name) == getattr(self._lent, each.name)]
        return replace(now, **{name: getattr(self._own, name) for name in lent}) if self._picture else now

    def begin(self, manifest: Manifest, row: Row) -> None:
        if self._window.projects.may_discard():
            self._window.workbench.open_instead(reopen(manifest, row), partial(self._load, manifest, row))

    def _load(self, manifest: Manifest, row: Row, opened: OpenedProject) -> None:
        window, own = self._window, self.own_settings()
        window.modes.setCurrentIndex(0)
        self._document.load(opened, None)
        self._document.mark_saved(None, self._document.revision)  # It is all still in the study's files.
        window.source.show_truth(manifest.classes[row.truth.index] if row.truth else "")
        if row.truth and row.mistake:
            window.method.target.setCurrentIndex(window.method.target.findData(row.truth.index))
            window.attributes.question.suggest(row.truth.index)
        window.method.show_settings(opened.project.settings)
        self._picture, self._own, self._lent = opened.subject.picture, own, self._form.search_settings(None)
        window.explain()

    def _follow_picture(self) -> None:
        if self._picture and not self._picture.is_same_as(self._document.subject.picture):
            self._window.method.show_settings(self.own_settings())
            self._window.source.show_truth("")
            self._picture = None
