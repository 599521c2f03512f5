"""The bottom panel: any result's sentence, notes, pictures, animation and table."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from counterlens.core.presentation.file_names import FileNames
from counterlens.core.results.phrases import Note, Sentence
from counterlens.core.results.result import Result, ShareTable, Still
from counterlens.gui.results.controller import Controller
from counterlens.gui.results.player import Player
from counterlens.gui.results.share_table import ShareTableView
from counterlens.gui.widgets.controls import (
    OneLine,
    as_html,
    column,
    configure,
    label,
    menu_button,
    notes_as_html,
    rich_label,
    row,
)
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role, ThemeWatcher

OUT_OF_DATE = "Out of date: the model, its view or the segments have changed since. Press Explain again."


class Shown(NamedTuple):
    """The finished results in view. `picture` names theirs if there is just one, and `overall` joins their JSON."""

    results: Sequence[Result]
    picture: str | None
    has_open_picture: bool
    overall: dict[str, Any]


class ResultView(QWidget):
    """Each kind adds its own `controls` beside the sentence, and any further `pages`. The nouns name its exports."""

    noun: str
    film_noun: str
    filled = Signal(bool)
    changed = Signal()

    def __init__(self, controller: Controller, stills: int, steps: str, *controls: QWidget) -> None:
        super().__init__(minimumHeight=250)
        self._workbench, self._document = controller.workbench, controller.document
        self._notes: Sequence[Note] = ()
        self.sentence, self.notes = rich_label(scale=1.25), rich_label(role=Role.PlaceholderText)
        self.out_of_date = label(OUT_OF_DATE, role=Role.BrightText, bold=True)
        self.export_button = menu_button("Export")
        self.tiles = [PictureTile() for _ in range(stills)]
        self.player, self.table = Player(self.tiles[-1], steps), ShareTableView()
        self._table_title, self._table_box, one = OneLine(Role.PlaceholderText), QWidget(), QWidget()
        self._table_box.setLayout(table := column(self._table_title, self.table, spacing=2))
        self._below_table, self._views = table, row(row(*self.tiles), self.player, self._table_box, spacing=16)
        one.setLayout(self._views)
        for part in (self.export_button, self.player, self._table_box):
            policy = part.sizePolicy()
            policy.setRetainSizeWhenHidden(True)  # So that the pictures stay put when the result arrives.
            part.setSizePolicy(policy)
        self.pages = configure(QStackedWidget(), minimumHeight=130)
        self.pages.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.pages.addWidget(one)
        top = row(self.sentence, *controls, self.export_button)
        top.setStretch(0, 1)
        layout = column(self.out_of_date, top, self.notes, margin=10, spacing=4)
        layout.addWidget(self.pages, 1)
        self.setLayout(layout)
        ThemeWatcher(self, self._show_notes)

    def shown(self, names: FileNames) -> Shown:
        """With the pictures called as `names` says."""
        raise NotImplementedError

    @property
    def text_table(self) -> TextTable:
        return self.table

    def show_words(self, sentence: Sentence, notes: Sequence[Note], scope: str = "") -> None:
        self.sentence.setText(as_html(sentence))
        self._notes = [*notes, Note(scope)] if scope else notes
        self._show_notes()

    def show_pictures(self, result: Result) -> None:
        self.show_stills(stills := result.stills)
        self.player.show_film(result.film, *stills[-1].captions)

    def show_stills(self, stills: Sequence[Still]) -> None:
        """The last one always goes where the animation plays."""
        for tile, still in zip_longest(self.tiles[:-1], stills[:-1]):
            tile.setVisible(still is not None)
            if still:
                tile.show_still(still)
        self.tiles[-1].show_still(stills[-1])

    def show_table(self, table: ShareTable | None) -> None:
        self._table_box.setVisible(table is not None)
        if table:
            self._table_title.setText(table.title)
            self.table.show_table(table)

    def _share_width(self, *parts: int) -> None:
        """Among the pictures, the animation and the table."""
        for index, stretch in enumerate(parts):
            self._views.setStretch(index, stretch)

    def _show_notes(self) -> None:
        self.notes.setText(notes_as_html(self._notes, self.palette()))
