"""Keeps a copy of unsaved work, and offers it back after a crash."""

import time
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from counterlens.core.files import data_folder, make_folder
from counterlens.core.project.document import Change
from counterlens.core.project.storage import PROJECT_SUFFIX, write_project
from counterlens.core.tasks import as_task
from counterlens.gui.session.projects import Projects
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.banner import Banner

DELAY_MILLISECONDS = 3000


class Autosave(QObject):
    """A copy is locked while its window lives. So an unlocked one was left by a crash, not by a second window."""

    def __init__(self, workbench: Workbench, projects: Projects, banner: Banner) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        self._document = workbench.document
        self._projects = projects
        self._banner = banner
        self._folder = data_folder() / "unsaved"
        self.path = self._folder / f"{uuid.uuid4().hex}{PROJECT_SUFFIX}"
        self._lock = _lock_for(self.path)
        self.timer = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self.timer.timeout.connect(self._write)
        self._document.listen(Change.FILE, self._follow)

    def offer_recovery(self) -> None:
        self._banner.hide()
        if left := self._left_by_crashes():
            written, path = max(left)
            recover = partial(self._projects.open, path, recovered=True, then=partial(self._adopt, path))
            offers = {"Recover it": recover, "Delete it for good": partial(self._discard, path)}
            when = time.strftime("%d %B at %H:%M", time.localtime(written))
            self._banner.report(f"Counterlens closed before your work of {when} was saved.", offers)

    def write_now(self) -> bool:
        """After an unexpected error, when the lanes cannot be relied on. Says whether there was unsaved work."""
        if self._document.is_modified:
            self._claim()
            write_project(self._document.to_project(), self.path, self._document.file_sha256)
        return self._document.is_modified

    def close(self) -> None:
        self.timer.stop()
        self._remove()
        self._lock.unlock()

    def _left_by_crashes(self) -> list[tuple[float, Path]]:
        """Each copy, after the time it was written. This also clears the locks of dead windows."""
        left = []
        for path in {Path(str(each).removesuffix(".lock")) for each in self._folder.glob(f"*{PROJECT_SUFFIX}*")}:
            if (lock := _lock_for(path)).tryLock(0):
                lock.unlock()
                with suppress(FileNotFoundError):
                    left.append((path.stat().st_mtime, path))
        return left

    def _follow(self) -> None:
        if not self._document.is_modified:
            self.timer.stop()
            self._remove()
        elif not self.timer.isActive():
            self.timer.start()

    def _write(self) -> None:
        project, known = self._document.to_project(), self._document.file_sha256

        def write() -> None:
            self._claim()
            write_project(project, self.path, known)

        self._workbench.background.queue(as_task("Keeping a copy", write), self._check_still_needed)

    def _check_still_needed(self, _: None) -> None:
        if not self._document.is_modified:
            self._remove()

    def _claim(self) -> None:
        make_folder(self._folder)
        if not self._lock.isLocked():
            self._lock.tryLock(0)

    def _remove(self) -> None:
        if self._lock.isLocked():
            self.path.unlink(missing_ok=True)

    def _adopt(self, path: Path) -> None:
        self._claim()
        with suppress(FileNotFoundError):  # Another window has recovered or deleted it meanwhile.
            path.replace(self.path)
        self.offer_recovery()

    def _discard(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        self.offer_recovery()


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # Stale only once its process has gone, however old it is.
    return lock
