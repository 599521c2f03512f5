"""Outlines and results that stay with their picture, in the app's own folder. docs/formats.md describes it.

A file there is a project without the picture, named after the picture's digest, so it is found under any name.
"""

import hashlib
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import data_folder, is_file, read_text, unused_file, write_bytes, writing
from counterlens.core.images.header import Part
from counterlens.core.images.picture import Picture
from counterlens.core.project.archive import read_archive, read_comment, write_archive
from counterlens.core.project.storage import PROJECT_SUFFIX, Project, checked, read_project
from counterlens.core.results.identity import digest_of
from counterlens.core.stored.project import PROJECT_FORMAT

KEPT_SUFFIX, KIND = ".kept", "Counterlens kept work"
OUTLINED, OTHERS, BY_FILE = "outlined", "results", "by-file"
MOST_RESULTS = 2000
"""Of pictures without outlines. One click makes a result again, but outlines are never dropped."""
NO_PICTURE = Picture(np.zeros((1, 1, 3), np.uint8))


def work_folder() -> Path:
    return data_folder() / "work"


def keep(project: Project, file: Path, *, is_outlined: bool) -> None:
    """`is_outlined` says that the drawn segments are the user's own work. Raises `InputError`."""
    digest, is_explained = digest_of(project.picture), bool(project.explanation or project.tables.rows)
    path, other = (_path(digest, each) for each in ((OUTLINED, OTHERS) if is_outlined else (OTHERS, OUTLINED)))
    with writing(path) as opened:
        write_archive(
            opened, replace(project, picture=NO_PICTURE, copy_of=None), KIND, PROJECT_FORMAT, "explained" * is_explained
        )
    if is_outlined:
        _point(file, project.picture)
    with suppress(OSError):
        other.unlink(missing_ok=True)
        if len(results := list((work_folder() / OTHERS).glob(f"*{KEPT_SUFFIX}"))) > MOST_RESULTS:
            for each in sorted(results, key=lambda each: each.stat().st_mtime)[: MOST_RESULTS // 10]:
                each.unlink()


def kept_work(picture: Picture, file: Path) -> tuple[Project, bool] | None:
    """The newer of what was kept and a project beside `file`, and whether its drawn segments are the user's own.

    Raises `InputError` for kept outlines that cannot be read, after setting them aside so that nothing replaces them.
    """
    kept, beside = _existing(digest_of(picture)), file.with_suffix(PROJECT_SUFFIX)
    if _is_newer(beside, kept):
        with suppress(InputError):
            if digest_of((project := read_project(beside)).picture) == digest_of(picture):
                return project, True
    if (
        kept and kept.parent.name == OUTLINED and kept_outlines(file) != kept
    ):  # It has moved, and a study should follow.
        with suppress(InputError):
            _point(file, picture)
    try:
        return (read_kept(kept, picture), kept.parent.name == OUTLINED) if kept else None
    except InputError as error:
        if not kept or kept.parent.name != OUTLINED:
            return None
        with suppress(OSError):
            kept = kept.rename(unused_file(kept.with_suffix(".unreadable")))
        raise InputError(f"The outlines kept for {file.name} cannot be read, and stay in {kept}. {error}") from error


def read_kept(path: Path, picture: Picture) -> Project:
    return checked(replace(read_archive(path, Project, KIND, PROJECT_FORMAT), picture=picture), path.name)


def is_for(path: Path, picture: Picture) -> bool:
    return path.stem == digest_of(picture) and is_file(path)


def kept_outlines(file: Path) -> Path | None:
    """Those last drawn on the picture at `file`, without opening it. It may be another by now; `is_for` tells."""
    with suppress(InputError):
        if is_file(pointer := _pointer(file)) and is_file(path := _path(read_text(pointer), OUTLINED)):
            return None if _is_newer(file.with_suffix(PROJECT_SUFFIX), path) else path
    return None


def state_of(picture: Picture) -> list[str]:
    """What has been done on it, in a word each."""
    with suppress(InputError, zipfile.BadZipFile):
        if kept := _existing(digest_of(picture)):
            return [word for word in (OUTLINED * (kept.parent.name == OUTLINED), read_comment(kept)) if word]
    return []


def forget_all() -> None:
    try:
        if work_folder().exists():
            shutil.rmtree(work_folder())
    except OSError as error:
        raise InputError(f"Cannot delete {work_folder()}: {first_line(error)}.") from error


def _path(digest: str, kind: str) -> Path:
    return work_folder() / kind / f"{digest}{KEPT_SUFFIX}"


def _existing(digest: str) -> Path | None:
    return next(filter(is_file, (_path(digest, each) for each in (OUTLINED, OTHERS))), None)


def _is_newer(project: Path, kept: Path | None) -> bool:
    return is_file(project) and not (kept and kept.stat().st_mtime >= project.stat().st_mtime)


def _point(file: Path, picture: Picture) -> None:
    if picture.part == Part():
        write_bytes(_pointer(file), digest_of(picture).encode())


def _pointer(file: Path) -> Path:
    return work_folder() / BY_FILE / hashlib.sha256(bytes(file.resolve())).hexdigest()[:32]
