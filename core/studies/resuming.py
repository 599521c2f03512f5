"""Which of a study's results still stand."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from counterlens.core.errors import InputError
from counterlens.core.files import is_file
from counterlens.core.results.phrases import listed
from counterlens.core.studies.inventory import Item
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.store import REVIEW, Entry, Store, readable
from counterlens.core.tasks import Progress, Task


@dataclass(frozen=True)
class Standing:
    """`out_of_reach` are files with a result whose whole folder is missing or empty, as when its disk is unplugged."""

    todo: list[Item]
    out_of_reach: list[str]

    @property
    def notes(self) -> tuple[str, ...]:
        kept = len(self.out_of_reach)
        return (f"Pictures whose folder is missing or empty now, and whose results are kept: {kept:,}.",) * bool(kept)


def compare(store: Store, manifest: StudyManifest, items: Sequence[Item]) -> Task[Standing]:
    """Goes by what the files hold. Raises `InputError` if the results so far are of another study."""
    done, masks_away, is_away = {}, set(), cache(_is_away)
    for entry in store.read(Entry):
        if entry.status != "error":
            done[entry.file] = entry.stamp
            if entry.mask and is_away((manifest.plan.folder / entry.file).parent.joinpath(entry.mask).parent):
                masks_away.add(entry.file)
    files = [readable(item.file) for item in items]
    gone = done.keys() - set(files)
    if store.exists and (done or is_file(store.folder / REVIEW)):
        _check_same(store, manifest, has_the_same_pictures=not gone)
    folders = {PurePosixPath(file).parent for file in files}
    missing = {file: _picture(done[file]) for file in gone if PurePosixPath(file).parent not in folders}
    todo, arrived = [], set()
    for at, (item, file) in enumerate(zip(items, files, strict=True)):
        if file in done or missing:
            yield Progress("Looking for changes", at, len(items), "pictures")
            stamp = item.stamp(manifest.plan)
            if file in done and stamp in (done[file], ""):  # What cannot be read now is not known to have changed.
                continue
            if file in masks_away and not item.masks and _picture(stamp) == _picture(done[file]):
                continue
            arrived.add(_picture(stamp))
        todo.append(item)
    return Standing(todo, [file for file, content in missing.items() if content not in arrived])


def _is_away(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return next(entries, None) is None
    return True


def _picture(stamp: str) -> str:
    return stamp.partition(" ")[0]


def _check_same(store: Store, new: StudyManifest, *, has_the_same_pictures: bool) -> None:
    """A folder may have moved, but must then hold every picture that has a result."""
    old = store.manifest()
    differences = old.differences(new)
    if old.plan.folder != new.plan.folder and not has_the_same_pictures:
        differences.append("folder of pictures")
    if differences:
        raise InputError(
            f"The study in {store.folder} differs in its {''.join(listed([each] for each in differences))}, so its "
            "results would not compare; use the same as before, or another folder for the results."
        )
