"""The pictures that can lend: by class, read and outlined only when they are needed."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import cv2
import numpy as np

from counterlens.core.attributes.borrowing.borrowed import players_of
from counterlens.core.attributes.borrowing.records import ID_LENGTH, Donor
from counterlens.core.attributes.borrowing.specimen import Specimen
from counterlens.core.attributes.settings import AttributeSettings
from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_part
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.parts.storage import parts_bytes
from counterlens.core.parts.taught import Proposal, TaughtParts
from counterlens.core.results.identity import digest_of
from counterlens.core.results.phrases import count
from counterlens.core.segments.named import part_key
from counterlens.core.segments.runs import NOTHING
from counterlens.core.tasks import Progress, Task

DONORS, CONTROLS, LISTED = 5, 3, 12
MOST_TRIED = 60
THUMBNAIL = 128


@dataclass(frozen=True)
class Shelf:
    """`files` are paths within `folder`, by the index of their class. The model sees the `region` of each."""

    folder: Path
    files: Mapping[int, Sequence[str]]
    region: Box | None = None


@dataclass(frozen=True, eq=False)
class Lender:
    file: str
    donor: Donor
    specimen: Specimen


class Packed(NamedTuple):
    """The examples that were read, for a machine that lacks the folder."""

    parts: TaughtParts
    known: dict[tuple[int, str], Lender | None]
    sha256: str


class Examples:
    """Keep it to ask about many pictures. Any number of threads may use one.

    `known` are the files that were read already, with None for those that cannot lend.
    """

    def __init__(
        self,
        classifier: Classifier,
        settings: AttributeSettings,
        parts: TaughtParts,
        shelf: Shelf,
        known: Mapping[tuple[int, str], Lender | None] | None = None,
    ) -> None:
        self.classifier, self.parts, self.shelf, self.known = classifier, parts, shelf, dict(known or {})
        self._opened_with = settings.examples, settings.parts, settings.truth
        self.players = players_of([each.name for each in parts.parts])
        self.names = tuple(each.name for each in self.players)
        self.counts = {index: len(files) for index, files in sorted(shelf.files.items())}
        self.sha256 = hashlib.sha256(parts_bytes(parts) + repr(sorted(shelf.files.items())).encode()).hexdigest()
        """Of the taught parts, and of which files have which class."""

    @classmethod
    def unpacked(cls, classifier: Classifier, settings: AttributeSettings, packed: Packed) -> "Examples":
        files = defaultdict(list)
        for index, file in packed.known:
            files[index].append(file)
        examples = cls(classifier, settings, packed.parts, Shelf(Path(), dict(files)), packed.known)
        examples.sha256 = packed.sha256
        return examples

    def gather(self, settings: AttributeSettings) -> Task[None]:
        """Outline every donor that any picture could need, for `packed`."""
        for index in self.counts:
            with suppress(InputError):  # It is raised again for the pictures that it concerns.
                yield from self.lenders(index, DONORS + 1, settings.seed)
            with suppress(InputError):
                if settings.donor:
                    yield from self.chosen(index, settings.donor, settings.seed, "")

    def packed(self) -> Packed:
        return Packed(self.parts, dict(self.known), self.sha256)

    def serves(self, classifier: Classifier, settings: AttributeSettings) -> bool:
        asked = settings.examples, settings.parts, settings.truth
        return classifier is self.classifier and asked == self._opened_with

    def donors(self, index: int, most: int = LISTED, *, seed: int = 0, but: Picture | None = None) -> Task[list[Donor]]:
        """Of the class with this index. Raises `InputError` if it has none."""
        return [each.donor for each in (yield from self.lenders(index, most, seed, digest_of(but) if but else ""))]

    def lenders(self, index: int, most: int, seed: int, but: str = "") -> Task[list[Lender]]:
        """The first with clear outlines, in an order that `seed` fixes. All differ, and none has the digest `but`."""
        found: dict[str, Lender] = {}
        label, tried = self.classifier.labels.names[index], 0
        for file in itertools.islice(self._shuffled(index, seed), max(MOST_TRIED, 3 * most)):
            if (index, file) not in self.known:
                yield Progress(f"Outlining examples of {label}", len(found), most, "pictures")
            lender, tried = self._lender(index, file), tried + 1
            if lender and lender.donor.digest != but:
                found.setdefault(lender.donor.digest, lender)
            if len(found) == most:
                break
        if not tried:
            known = ", ".join(self.classifier.labels.names[each] for each in itertools.islice(self.counts, 8))
            raise InputError(f"The examples have no picture of “{label}”. They have {known}.")
        if not found:
            raise InputError(
                f"No example of “{label}” can lend, of {count(tried, 'picture')} tried. A donor must be readable, be "
                "another picture than this one, and have clear outlines; teach the parts on that class too."
            )
        return list(found.values())

    def chosen(self, index: int, wanted: str, seed: int, but: str) -> Task[Lender]:
        """The example of that class with this id, path or name. Raises `InputError`."""
        label, files = self.classifier.labels.names[index], self.shelf.files.get(index, ())
        path = PurePosixPath(wanted.replace("\\", "/"))
        named = [each for each in files if _ends_with(PurePosixPath(each), path)]
        named = named or [each for each in files if _ends_with(path, PurePosixPath(each))]
        if len(named) > 1:
            raise InputError(f"{len(named)} examples of “{label}” are called {wanted}; give the folder too.")
        file = named[0] if named else (yield from self._with_id(index, wanted, seed))
        if file is None:
            raise InputError(f"No example of “{label}” has the name or id “{wanted}”.")
        if not (lender := self._lender(index, file)):
            self.read(file)
            raise InputError("The chosen donor's outlines are doubtful; choose another, or teach the parts on it.")
        if lender.donor.digest == but:
            raise InputError("A picture cannot borrow from itself; choose another donor.")
        return lender

    def outlined(self, picture: Picture, crop: Box | None, outlines: Proposal | None = None) -> tuple[Specimen, bool]:
        """What the model sees with its parts, and whether they are doubtful. `outlines` go by their names."""
        view, background = self.classifier.profile.view(picture, crop), len(self.parts.parts) - 1
        outlines = outlines or self.parts.apply(view.picture, crop)
        places = {each.key: place for place, each in enumerate(self.parts.parts)}
        table = np.full(NOTHING + 1, background, np.uint8)
        for value, about in outlines.mask.drawn.items():
            table[value] = places.get(part_key(about.name), background)
        labels = table[outlines.mask.layer.sample(view.crop, view.size)]
        specimen = Specimen(view.pixels, labels, background).without_neighbours().without_specks()
        return specimen.snapped(), outlines.is_doubtful

    def read(self, file: str) -> tuple[Picture, Box | None]:
        return read_part(self.shelf.folder / file, 0, self.shelf.region)

    def _shuffled(self, index: int, seed: int) -> Iterator[str]:
        """A file keeps its place among the others when the folder gains or loses some."""
        files = self.shelf.files.get(index, ())
        return iter(sorted(files, key=lambda file: hashlib.sha256(ascii((seed, file)).encode()).digest()))

    def _with_id(self, index: int, wanted: str, seed: int) -> Task[str | None]:
        for (own, file), lender in list(self.known.items()):
            if own == index and lender and lender.donor.id == wanted:
                return file
        for done, file in enumerate(self._shuffled(index, seed) if len(wanted) == ID_LENGTH else ()):
            yield Progress("Looking for the donor", done, self.counts[index], "pictures")
            try:
                if digest_of(self.read(file)[0]).startswith(wanted):
                    return file
            except InputError:
                continue
        return None

    def _lender(self, index: int, file: str) -> Lender | None:
        if (index, file) not in self.known:
            try:
                picture, crop = self.read(file)
                specimen, is_doubtful = self.outlined(picture, crop)
            except InputError:  # One bad file among the examples only leaves the others.
                self.known[index, file] = None
                return None
            scale = min(1, THUMBNAIL / max(specimen.labels.shape))
            small = cv2.resize(specimen.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.uint8)
            donor = Donor(picture.name, digest_of(picture), self.classifier.labels.names[index], small)
            self.known[index, file] = None if is_doubtful else Lender(file, donor, specimen)
        return self.known[index, file]


def _ends_with(path: PurePosixPath, end: PurePosixPath) -> bool:
    return bool(end.parts) and path.parts[-len(end.parts) :] == end.parts
