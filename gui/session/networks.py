"""Asks before a helper network is installed, and shows how that goes."""

from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton

from counterlens.core.networks import HelperNetwork, install_all
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.tasks.progress_strip import ProgressStrip
from counterlens.gui.widgets.banner import Banner
from counterlens.gui.widgets.controls import STRETCH, button, column, configure, rich_label, row


def with_networks(
    workbench: Workbench,
    networks: Iterable[HelperNetwork],
    then: Callable[[], object],
    otherwise: Callable[[], object] = lambda: None,
) -> None:
    """Call `then` at once if the networks are ready, or else after installing them, or `otherwise` on a refusal."""
    if missing := [network for network in networks if not network.is_ready]:
        dialog = NetworksDialog(workbench, missing)
        dialog.accepted.connect(then)
        dialog.rejected.connect(otherwise)
        dialog.open()
    else:
        then()


class NetworksDialog(QDialog):
    def __init__(self, workbench: Workbench, networks: list[HelperNetwork]) -> None:
        super().__init__(workbench.window)
        configure(self, windowTitle="Install a Network", minimumWidth=520)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._networks, self._dialogs = networks, workbench.dialogs.over(self)
        self._lane = Lane(workbench)  # A cancelled worker outlives the dialog.
        self.banner, self.progress = Banner(), ProgressStrip(self._lane, stacked=True)
        self.download_button = QPushButton(f"Download {sum(each.download_megabytes for each in networks)} MB")
        self.download_button.clicked.connect(lambda: self._install(None))
        self.folder_button = button("Choose Folder…", self._choose_folder)
        self.decline_button = button("Not Now", self.reject)
        text = configure(rich_label(), text=_question(networks), openExternalLinks=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        buttons = row(self.folder_button, STRETCH, self.decline_button, self.download_button)
        self.setLayout(column(text, self.banner, self.progress, STRETCH, buttons, margin=14, spacing=10))
        self.download_button.setDefault(True)
        self._lane.failed.connect(self.banner.report)
        self._lane.busy_changed.connect(self._show_busy)
        self.rejected.connect(self._lane.drop)

    def _choose_folder(self) -> None:
        if folder := self._dialogs.ask_for_folder("The Folder with the Weights"):
            self._install(folder)

    def _install(self, folder: Path | None) -> None:
        self.banner.hide()
        self._lane.start(install_all(self._networks, folder), lambda _: self.accept())

    def _show_busy(self, busy: bool) -> None:
        self.download_button.setEnabled(not busy)
        self.folder_button.setEnabled(not busy)


def _question(networks: list[HelperNetwork]) -> str:
    needed = " and ".join(f"<b>{escape(each.title)}</b>, a network that {each.purpose}" for each in networks)
    links = " and ".join(f'<a href="{each.address}">the file of {escape(each.title)}</a>' for each in networks)
    return (
        f"<p>This needs {needed}. It is downloaded once from huggingface.co, and then works offline. "
        "None of your pictures is sent.</p>"
        f"<p>Without a connection, save {links} on another computer, and choose the folder here.</p>"
    )
