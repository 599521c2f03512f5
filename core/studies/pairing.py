"""Which files are the masks of which pictures, in the ways that data sets are laid out."""

import os
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from counterlens.core.names import plain
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.core.segments import masks
from counterlens.core.tables.locating import PICTURES_FOLDER, clash, split_of

WORDS = "segments|segmentation|seg|mask|gt|ground[ _-]?truth|labels?|annotation|anno"
MASK_NAME = re.compile(rf"(?P<stem>.+?)[ _.-](?P<word>{WORDS})(?:[ _-]?\(?(?P<number>\d{{1,3}})\)?)?")
MASKS_FOLDER = re.compile(rf"(.*[ -])?({WORDS}|trimap|segmentationclass)s?([ -].*)?")
LEVELS = 3
"""How far above its picture a folder of masks may branch off, as `ground_truth/crack` does from `test/crack`."""
TRUSTED_AFTER = 20
"""Once so many files of one kind in a folder were masks, and none was not, the others are not opened to see."""

Kind = tuple[Path, str, str]
"""The folder, what follows the picture's stem, and the suffix."""


class MaskFinder:
    """Remembers the folders that it has read. Masks may lie outside the folder that is studied."""

    def __init__(self) -> None:
        self._contents, self._by_stem = cache(_contents), cache(self._index)
        self._branches = cache(self._mask_folders)
        self._passed, self._doubted = Counter[Kind](), set[Kind]()

    def __call__(self, picture: Path) -> list[list[Path]]:
        """All that could outline `picture`, the first choice first. The files of one choice belong together."""
        stem, name = picture.stem.casefold(), picture.name.casefold()
        folders = [picture.parent, *(each for each, rivals in self._branches(picture.parent) if stem not in rivals)]
        choices: dict[Kind, list[Path]] = defaultdict(list)
        for folder in folders:
            index = self._by_stem(folder)
            for word, file in sorted([*index.get(stem, ()), *(index.get(name, ()) if name != stem else ())], key=_rank):
                kind = folder, word, (path := folder / file).suffix.lower()
                if path != picture and self._is_mask(path, kind) and not self._is_twin(picture, kind):
                    choices[kind].append(path)
        return list(choices.values())

    def _is_mask(self, path: Path, kind: Kind) -> bool:
        if kind[2] == PROJECT_SUFFIX or (self._passed[kind] >= TRUSTED_AFTER and kind not in self._doubted):
            return True
        if is_mask := masks.is_mask_file(path):
            self._passed[kind] += 1
        else:
            self._doubted.add(kind)
        return is_mask

    def _is_twin(self, picture: Path, kind: Kind) -> bool:
        """A drawing saved in two formats looks like a label map twice, and nothing else says that either is one."""
        folder, word, suffix = kind
        is_bare = folder == picture.parent and not word and suffix in masks.label_maps.SUFFIXES
        return is_bare and masks.is_mask_file(picture)

    def _index(self, folder: Path) -> dict[str, list[tuple[str, str]]]:
        """Files that may be masks, each with its word for that, by the stem of the picture that they would serve."""
        index = defaultdict(list)
        for name in self._contents(folder)[1]:
            stem, suffix = os.path.splitext(name.casefold())  # noqa: PTH122 (much quicker)
            if suffix in (PROJECT_SUFFIX, *masks.SUFFIXES):
                index[stem].append(("", name))
                if suffix != PROJECT_SUFFIX and (found := MASK_NAME.fullmatch(stem)):
                    index[found["stem"]].append((found["word"], name))
        return index

    def _mask_folders(self, folder: Path) -> list[tuple[Path, set[str]]]:
        """Each with the stems that pictures in other folders have too, so that its masks could be theirs."""
        found = [(folder / name, set[str]()) for name in self._contents(folder)[0] if is_masks_folder(name)]
        for branch in [folder, *folder.parents][:LEVELS]:
            if is_masks_folder(branch.name):
                break
            rest, split, siblings = folder.relative_to(branch), split_of([branch.name]), self._siblings(branch)
            for chosen in (each for each in siblings if is_masks_folder(each.name)):
                if not clash(split, own := split_of([chosen.name])) and os.path.isdir(chosen / rest):  # noqa: PTH112 (never raises)
                    # Beside a plain `images`, other folders hold versions of the same pictures.
                    is_alone = not split and PICTURES_FOLDER.fullmatch(plain(branch.name))
                    rivals = [
                        each / rest
                        for each in ([] if is_alone else siblings)
                        if not is_masks_folder(each.name) and not clash(own, split_of([each.name]))
                    ]
                    stems = {Path(name).stem.casefold() for each in rivals for name in self._contents(each)[1]}
                    found.append((chosen / rest, stems))
        return found

    def _siblings(self, folder: Path) -> list[Path]:
        return [folder.parent / name for name in self._contents(folder.parent)[0] if name != folder.name]


def is_masks_folder(name: str) -> bool:
    return bool(MASKS_FOLDER.fullmatch(plain(name)))


def _rank(candidate: tuple[str, str]) -> tuple[object, ...]:
    """A project, then by the word for a mask, outlines before label maps, and `_mask_2` before `_mask_10`."""
    word, name = candidate
    suffix = Path(name).suffix.lower()
    return (
        suffix != PROJECT_SUFFIX,
        not word,
        word != "segments",
        word != "mask",
        suffix not in masks.JSON_SUFFIXES,
        len(name),
        name,
    )


def _contents(folder: Path) -> tuple[list[str], list[str]]:
    """The folders and the files in it; none if it cannot be read."""
    _, folders, files = next(os.walk(folder), ("", [], []))
    return sorted(folders), [name for name in files if not name.startswith(".")]
