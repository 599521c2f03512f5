"""One probe's result: its sentence, its table and its pictures."""

from PySide6.QtWidgets import QWidget

from counterlens.core.probes import wording
from counterlens.core.probes.results import ProbeResult
from counterlens.core.probes.showing import Showcase, Shown
from counterlens.gui.widgets.controls import as_html, column, notes_as_html, rich_label, row
from counterlens.gui.widgets.picture_tile import PictureTile
from counterlens.gui.widgets.text_table import TextTable
from counterlens.gui.widgets.theme import Role, ThemeWatcher

PAIRS, CAPTION_LINES, TILE_HEIGHT = 2, 3, 195


class ProbeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.result: ProbeResult | None = None
        self.sentence, self.notes = rich_label(scale=1.15), rich_label(role=Role.PlaceholderText)
        self.table = TextTable("The probe's figures")
        self.tiles = [PictureTile(CAPTION_LINES) for _ in range(2 * PAIRS + 2)]
        for tile in self.tiles:
            tile.setFixedHeight(TILE_HEIGHT)
        layout = column(self.sentence, row(*self.tiles), self.table, self.notes, spacing=8)
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        ThemeWatcher(self, self._show_notes)

    def show_result(self, result: ProbeResult) -> None:
        self.result = result
        self.sentence.setText(as_html(wording.sentence(result)))
        if (rows := wording.table(result)) != self.table.rows:  # A refresh must not scroll it.
            self.table.show_rows(rows)
        self._show_notes()
        case = Showcase.of(result, PAIRS)
        pictures = [each for pair in case.pairs for each in pair]
        self._show_tiles([each for each in (case.mark, *pictures[:2], case.control, *pictures[2:]) if each])

    def show_mark(self, mark: Shown) -> None:
        """While it is being stamped."""
        self.result = None
        self.sentence.setText("Stamping this mark on every picture…")
        self.table.show_rows([[]])
        self._show_notes()
        self._show_tiles([mark])

    def _show_tiles(self, pictures: list[Shown]) -> None:
        for at, tile in enumerate(self.tiles):
            if at < len(pictures):
                tile.show_picture(pictures[at].pixels, pictures[at].title, *pictures[at].answers)
            else:
                tile.clear()

    def _show_notes(self) -> None:
        self.notes.setText(notes_as_html(wording.notes(self.result) if self.result else [], self.palette()))
