"""The pictures in a folder, each with its masks."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from counterlens.core.errors import InputError, first_line
from counterlens.core.images.formats import CAMERA_RAW, OTHER_SLIDES, SUFFIXES
from counterlens.core.presentation.own_files import LEDGER, own_names
from counterlens.core.studies.pairing import MaskFinder
from counterlens.core.studies.store import MANIFEST, PICTURES
from counterlens.core.tasks import check_cancelled

MOST_PICTURES = 200_000
# Pictures that cannot be opened are listed too, so that each gets a row that says what to do.
PICTURE_SUFFIXES = (*SUFFIXES, *OTHER_SLIDES, *CAMERA_RAW)


@dataclass
class FolderContents:
    """`masks` has every picture's path within the folder, sorted, and the paths from its own folder to its masks.

    `other_files` counts by suffix what is neither, and `unreadable` are the subfolders that would not open.
    """

    masks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    stray_masks: int = 0
    other_files: Counter[str] = field(default_factory=Counter)
    unreadable: list[str] = field(default_factory=list)


def list_pictures(
    root: Path,
    left_out: Path | None = None,
    is_class: Callable[[str], object] = lambda name: False,
    *,
    deep: bool = True,
) -> FolderContents:
    """Hidden files and the pictures that Counterlens wrote itself are passed over. Raises `InputError`."""
    contents, find_masks = FolderContents(), MaskFinder(is_class)
    pictures, others, taken = [], [], set[Path]()
    for path in _walk(root, contents.unreadable, deep):
        if path.name.lower().endswith(PICTURE_SUFFIXES) or _is_bare_dicom(path):
            pictures.append(path)
        else:
            others.append(path)
        if len(pictures) > 2 * MOST_PICTURES:  # Half of them may be masks.
            raise _too_many(root)
    first_choices = {}
    for path in pictures:
        check_cancelled()
        if path not in taken and path != left_out:
            choices = find_masks(path)
            taken.update(*choices)
            first_choices[path] = choices[0] if choices else []
    for path, found in first_choices.items():
        if path not in taken and not found and find_masks.is_stray(path, root):
            contents.stray_masks += 1
        elif path not in taken:
            relative = (os.path.relpath(each, path.parent).replace(os.sep, "/") for each in found)
            contents.masks[path.relative_to(root).as_posix()] = tuple(relative)
    contents.masks = dict(sorted(contents.masks.items()))
    contents.other_files.update(path.suffix.lower() for path in others if path not in taken)
    if len(contents.masks) > MOST_PICTURES:
        raise _too_many(root)
    if not contents.masks:
        raise InputError(f"There are no pictures in {root} or its subfolders.")
    return contents


def _too_many(root: Path) -> InputError:
    return InputError(f"{root} holds over {MOST_PICTURES:,} pictures; study its subfolders one by one.")


def _walk(root: Path, unreadable: list[str], deep: bool) -> Iterator[Path]:
    def note(error: OSError) -> None:
        if Path(error.filename) == root:
            raise InputError(f"Cannot open the folder {root}: {first_line(error)}.") from error
        unreadable.append(Path(error.filename).relative_to(root).as_posix())

    seen = set()
    for name, folders, files in os.walk(root, onerror=note, followlinks=True):
        check_cancelled()
        if (real := Path(name).resolve()) in seen:  # A link may lead in a circle.
            folders.clear()
            continue
        seen.add(real)
        hidden = (".", "__MACOSX", "$RECYCLE")
        folders[:] = sorted(each for each in folders if deep and not each.startswith(hidden))
        if MANIFEST in files and PICTURES in folders:
            folders.remove(PICTURES)
        results = own_names(Path(name)) if LEDGER in files else ()
        yield from (Path(name, each) for each in sorted(files) if not each.startswith(".") and each not in results)


def _is_bare_dicom(path: Path) -> bool:
    """Scanners often name their files by a number alone."""
    if any(map(str.isalpha, path.suffix)) or path.name == "DICOMDIR" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(132)[128:] == b"DICM"
    except OSError:
        return False
