"""Which files are the masks of which pictures, in the ways that data sets are laid out."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from counterlens.core.names import plain
from counterlens.core.project.storage import PROJECT_SUFFIX
from counterlens.core.segments import masks
from counterlens.core.tables.locating import PICTURES_FOLDER, clash, split_of

WORDS = "segments|segmentation|seg|mask|gt|ground[ _-]?truth|labels?|annotation|anno"
MASK_NAME = re.compile(rf"(?P<stem>.+?)[ _.-](?P<word>{WORDS})(?:[ _-]?\(?(?P<number>\d{{1,3}})\)?)?")
MASK_FIRST = re.compile(rf"(?P<word>{WORDS})[ _.-]?(?P<stem>.+)")
PICTURE_FIRST = re.compile(r"^(image|img|frame)[ _.-]?")
NUMBERED = re.compile(r"(?P<stem>.+)[ _.-]\(?\d{1,3}\)?")
MASKS_FOLDER = re.compile(rf"(?!(?:not?|with|without) )(.*[ -])?({WORDS}|trimap|segmentation(class|object))s?([ -].*)?")
LEVELS = 3
"""How far above its picture a folder of masks may branch off, as `ground_truth/crack` does from `test/crack`."""
TRUSTED_AFTER = 20
"""Once so many files of one kind in a folder were masks, and none was not, the others are not opened to see."""
PREFIXED, PIECE = "/", "//"
"""Before a stem, these stand for `mask_STEM` and `STEM_1`. No name has them."""

Kind = tuple[Path, str, str]
"""The folder, what follows the picture's stem, and the suffix."""


class MaskFinder:
    """Remembers the folders that it has read. Masks may lie outside the folder that is studied.

    A folder whose name `is_class` holds pictures, whatever else the name suggests.
    """

    def __init__(self, is_class: Callable[[str], object] = lambda name: False) -> None:
        self._is_class = is_class
        self._contents, self._by_stem = cache(_contents), cache(self._index)
        self._branches, self._called_masks = cache(self._mask_folders), cache(self._folders_of_masks)
        self._stems = cache(self._stems_in)
        self._passed, self._doubted = Counter[Kind](), set[Kind]()

    def __call__(self, picture: Path) -> list[list[Path]]:
        """All that could outline `picture`, the first choice first. The files of one choice belong together."""
        stem, name = picture.stem.casefold(), picture.name.casefold()
        choices: dict[Kind, list[Path]] = defaultdict(list)
        for folder, rivals in [(picture.parent, []), *self._branches(picture.parent)]:
            index, keys = self._by_stem(folder), {stem, name, f"{PREFIXED}{PICTURE_FIRST.sub('', stem)}"}
            found = {each for key in keys for each in index.get(key, ())}
            if not found and folder != picture.parent:  # Unless those are the masks of pictures that are numbered so.
                own = self._by_stem(picture.parent)
                found = {each for each in index.get(f"{PIECE}{stem}", ()) if Path(each[1]).stem.casefold() not in own}
            if found and any(stem in self._stems(each) for each in rivals):
                continue
            for word, file in sorted(found, key=_rank):
                kind = folder, word, (path := folder / file).suffix.lower()
                if path != picture and self._is_mask(path, kind) and not self._is_twin(picture, kind):
                    choices[kind].append(path)
        return list(choices.values())

    def is_stray(self, path: Path, root: Path) -> bool:
        """Whether a file that no picture took is a mask all the same, by its name or folder and by what it holds."""
        stem, folders = path.stem.casefold(), path.relative_to(root).parts[:-1]
        if stem.endswith("_superpixels"):  # ISIC's, which no test of content would tell from a photo.
            return stem.removesuffix("_superpixels") in self._by_stem(path.parent)
        found = MASK_NAME.fullmatch(stem) or MASK_FIRST.fullmatch(stem)
        is_called_so = found and found["word"] in ("mask", "segments", "segmentation")
        kind = path.parent, found["word"] if found else "", path.suffix.lower()
        return bool(is_called_so or any(map(self._holds_masks, folders))) and self._is_mask(path, kind)

    def _holds_masks(self, folder: str) -> bool:
        return bool(MASKS_FOLDER.fullmatch(plain(folder))) and not self._is_class(folder)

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
                elif found := MASK_FIRST.fullmatch(stem):
                    index[PREFIXED + found["stem"]].append((found["word"], name))
                elif found := NUMBERED.fullmatch(stem):
                    index[PIECE + found["stem"]].append(("", name))
        return index

    def _mask_folders(self, folder: Path) -> list[tuple[Path, list[Path]]]:
        """Each with the other folders of pictures whose masks it could hold."""
        found = [(each, list[Path]()) for each in self._called_masks(folder)]
        for branch in [folder, *folder.parents][:LEVELS]:
            if self._holds_masks(branch.name):
                break
            rest = folder.relative_to(branch)
            for chosen in self._called_masks(branch.parent):
                places = [each / rest for each in (chosen, *self._called_masks(chosen))]
                places += [chosen] * (len(rest.parts) == 1)  # One flat folder for the masks of all classes.
                for place in filter(self._by_stem, places):
                    if not clash(split_of([branch.name]), split_of([chosen.name])):
                        classes = self._siblings(folder) if rest.parts and place == chosen else []
                        found.append((place, self._rivals(branch, chosen, rest) + classes))
        return found

    def _folders_of_masks(self, folder: Path) -> list[Path]:
        return [folder / name for name in self._contents(folder)[0] if self._holds_masks(name)]

    def _rivals(self, branch: Path, chosen: Path, rest: Path) -> list[Path]:
        """Beside a plain `images`, other folders hold versions of the same pictures."""
        if not split_of([branch.name]) and PICTURES_FOLDER.fullmatch(plain(branch.name)):
            return []
        others, split = set(self._siblings(branch)) - set(self._called_masks(branch.parent)), split_of([chosen.name])
        return [each / rest for each in others if not clash(split, split_of([each.name]))]

    def _stems_in(self, folder: Path) -> set[str]:
        return {Path(name).stem.casefold() for name in self._contents(folder)[1]}

    def _siblings(self, folder: Path) -> list[Path]:
        return [folder.parent / name for name in self._contents(folder.parent)[0] if name != folder.name]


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
