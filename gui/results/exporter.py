"""The Export menu. It asks where the results in view should go, and has them written."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMenu

from counterlens.core import write_picture_report
from counterlens.core.files import unused_folder
from counterlens.core.presentation.export import write_joint_folder, write_result_folder, write_table
from counterlens.core.presentation.figures import write_animation, write_figure
from counterlens.core.presentation.file_names import FileNames, export_name
from counterlens.core.results.result import Result
from counterlens.core.tasks import Task
from counterlens.gui.results.view import ResultView
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import add_action

KINDS = {".gif": "Animation", ".png": "Picture", ".csv": "Table", ".html": "Web page", ".pdf": "PDF"}


class Exporter:
    def __init__(self, workbench: Workbench, view: Callable[[], ResultView]) -> None:
        self._workbench, self._document, self._view = workbench, workbench.document, view
        menu = self.menu = QMenu("&Export", workbench.window)
        self._of_one = [
            add_action(menu, "&Animation as GIF…", lambda: self._save_one(f"{view().film_noun}.gif", write_animation)),
            add_action(menu, "&Pictures as PNG…", lambda: self._save_one(f"{view().noun}.png", write_figure)),
        ]
        self._as_csv = add_action(menu, "&Table as CSV…", self._save_table)
        self._copy = add_action(menu, "&Copy the Table", lambda: view().text_table.copy())
        add_action(menu, "All &Files in a Folder…", self._save_everything)
        self._reports = [
            add_action(menu, "Report as &HTML…", partial(self._save_report, ".html")),
            add_action(menu, "Report as P&DF…", partial(self._save_report, ".pdf")),
        ]

    def refresh(self) -> None:
        shown = self._view().shown(FileNames())
        self.menu.setEnabled(bool(shown.results))
        self._copy.setEnabled(bool(shown.results and shown.results[0].table))
        self._as_csv.setEnabled(bool(shown.results and shown.results[0].data_rows()))
        for action in self._of_one:
            action.setEnabled(shown.picture is not None)
        for action in self._reports:
            action.setEnabled(shown.has_open_picture)

    def copy_sentence(self) -> None:
        QApplication.clipboard().setText(
            "\n".join("".join(each.sentence) for each in self._view().shown(FileNames()).results)
        )

    def _save_one(self, ending: str, write: Callable[[Result, Path], Task[None]]) -> None:
        shown = self._view().shown(self._workbench.file_names)
        self._save(shown.picture, ending, partial(write, shown.results[0]))

    def _save_table(self) -> None:
        shown = self._view().shown(self._workbench.file_names)
        self._save(shown.picture, f"{self._view().noun}.csv", partial(write_table, shown.results))

    def _save_everything(self) -> None:
        results, _, _, overall = self._view().shown(self._workbench.file_names)
        if parent := self._workbench.dialogs.ask_for_folder("Choose where to make the folder"):
            folder = unused_folder(parent, self._view().noun)
            several = write_joint_folder(results, overall, folder)
            self._workbench.export(several if len(results) > 1 else write_result_folder(results[0], folder), folder)

    def _save_report(self, suffix: str) -> None:
        """On the open picture, with those of its results that are up to date."""
        document, picture = self._document, self._document.subject.picture
        # Both are read before the dialog, during which a search may go on.
        explanation, shares = (document.explanation, document.contributions) if document.is_current else (None, None)
        tables = [each for each in document.picture_rows if document.is_table_current(each)]
        if picture and (explanation or tables):
            name = self._workbench.file_names.of(picture)
            self._save(
                name,
                f"report{suffix}",
                lambda path: write_picture_report(path, name, explanation, shares, tables, overwrite=True),
            )
        else:
            self._workbench.failed.emit("The open picture has no result that is up to date; press Explain first.")

    def _save(self, picture: str | None, ending: str, write: Callable[[Path], Task[None]]) -> None:
        offered = export_name(picture, ending) if picture else ending
        if path := self._workbench.dialogs.ask_to_save(offered, KINDS[Path(ending).suffix]):
            self._workbench.export(write(path), path)
