"""The pictures in a folder, and the masks beside them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from counterlens.core.errors import InputError, first_line
from counterlens.core.images.formats import CAMERA_RAW, OTHER_SLIDES, SUFFIXES
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.core.segments.masks import JSON_SUFFIXES, label_maps
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.store import MANIFEST
from counterlens.core.tasks import Progress, Task, check_cancelled

MOST_PICTURES = 200_000
# Pictures that cannot be opened are listed too, so that each gets a row that says what to do.
PICTURE_SUFFIXES = (*SUFFIXES, *OTHER_SLIDES, *CAMERA_RAW)
MASK_ENDINGS = (
    PROJECT_SUFFIX,
    *(f"{word}{suffix}" for word in ("-segments", "_mask", "-mask", ".mask") for suffix in JSON_SUFFIXES),
    *(f"{word}{suffix}" for word in ("-segments", "_mask", "-mask", ".mask") for suffix in label_maps.SUFFIXES),
    *JSON_SUFFIXES,
)
"""What follows a picture's name, less its suffix, in the name of its mask. The first that exists is used."""


@dataclass(frozen=True, slots=True)
class Item:
    """`file` is a path within the folder, with forward slashes. `mask` is the name of a file beside it."""

    file: str
    mask: str | None = None
    truth: int | None = None

    def paths(self, plan: StudyPlan) -> tuple[Path, Path | None]:
        """The picture, and the file with its segments."""
        picture = plan.folder / self.file
        return picture, plan.segments or (picture.with_name(self.mask) if self.mask else None)

    def stamp(self, folder: Path) -> str:
        """Changes when the picture, its mask or its true class does, so that a stale result is made again."""
        picture = folder / self.file
        try:
            states = [picture.with_name(name).stat() for name in (picture.name, self.mask) if name]
        except OSError:
            return ""
        return " ".join([*(f"{state.st_size}@{state.st_mtime_ns}" for state in states), str(self.truth)])


def list_pictures(plan: StudyPlan, out: Path) -> list[Item]:
    """Sorted by path. Hidden files, masks and the folders of studies are left out. Raises `InputError`."""
    if plan.folder == out.resolve():
        raise InputError("The results need a folder of their own, not the one with the pictures.")
    items = _items(plan.folder, {out.resolve(), plan.segments}, with_masks=plan.masks_beside and not plan.segments)
    return sorted(items, key=lambda item: item.file)


def count_pictures(folder: Path) -> Task[int]:
    """Raises `InputError` for a folder that cannot be studied."""
    yield Progress("Counting the pictures")
    return len(_items(folder, set(), with_masks=False))


def _items(root: Path, left_out: set[Path | None], *, with_masks: bool) -> list[Item]:
    items: list[Item] = []
    for folder, names in _walk(root, left_out):
        by_folded = {name.casefold(): name for name in names}
        masks = {
            name: [
                by_folded[each] for end in MASK_ENDINGS if (each := PurePath(name).stem.casefold() + end) in by_folded
            ]
            for name in names
            if name.lower().endswith(PICTURE_SUFFIXES) or _is_bare_dicom(folder / name)
        }
        taken = {name for found in masks.values() for name in found}
        for name, found in masks.items():
            if name not in taken and folder / name not in left_out:
                mask = found[0] if found and with_masks else None
                items.append(Item((folder / name).relative_to(root).as_posix(), mask))
        if len(items) > MOST_PICTURES:
            raise InputError(f"{root} holds over {MOST_PICTURES:,} pictures; study its subfolders one by one.")
    if not items:
        raise InputError(f"There are no pictures in {root} or its subfolders.")
    return items


def _walk(root: Path, left_out: set[Path | None]) -> Iterator[tuple[Path, list[str]]]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot open the folder {error.filename}: {first_line(error)}.") from error

    seen = set(left_out)
    for name, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        check_cancelled()
        real = Path(name).resolve()
        if real in seen or MANIFEST in files:  # A link may lead in a circle.
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(each for each in folders if not each.startswith((".", "__MACOSX", "$RECYCLE")))
        yield Path(name), [each for each in files if not each.startswith(".")]


def _is_bare_dicom(path: Path) -> bool:
    """Scanners often name their files by a number alone."""
    if any(map(str.isalpha, path.suffix)) or path.name == "DICOMDIR" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(132)[128:] == b"DICM"
    except OSError:
        return False
