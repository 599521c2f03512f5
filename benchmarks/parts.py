"""How well parts that are taught on five cells are found in others, and whether doubt catches the failures.

python -m benchmarks.parts OUTLINED PHOTOS [--half tuned] [--without-network]

OUTLINED is a folder or zip archive with a subfolder for each source, where NAME_mask.png lies beside NAME.jpg, with 255
for the nucleus and 128 for the cytoplasm. PHOTOS is a folder of ImageNet photos, named by their classes.
"""

import argparse
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from counterlens.core import Picture, read_picture, run
from counterlens.core.arrays import Ids, Mask
from counterlens.core.images.geometry import Size
from counterlens.core.networks.catalog import NETWORKS
from counterlens.core.networks.outliner import MASK_SIDE, SIDE, Mark, Sam
from counterlens.core.parts.grid import resized
from counterlens.core.parts.lessons import Lesson
from counterlens.core.parts.marks import depth_of
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.parts.teaching import teach_parts
from counterlens.core.segments.masks import MaskFile, read_mask
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import Drawn
from counterlens.core.tables.writing import aligned
from material import pictures

NAMES = {255: "nucleus", 128: "cytoplasm", 0: "background"}
DRAWS, TAUGHT = 5, 5
GOOD, WRONG = 0.8, 0.6
"""Outlines are good if the worse of the two parts has at least the first Dice, and wrong below the second."""
BRUSH = 0.02
DOGS = "086240 088094 091635 093428 095889 097474 101388 102480 105162 106662 107908 108915 112137 113624"
"""The classes, after "n02", of the photos in which SAM outlines the whole dog from one click in the middle."""


class Cell(NamedTuple):
    picture: Picture
    truth: Ids


class Outcome(NamedTuple):
    nucleus: float
    cytoplasm: float
    is_doubtful: bool
    seconds: float


def outlines(truth: Ids, _: np.random.Generator) -> Ids:
    return np.where(truth == 0, NOTHING, truth).astype(np.uint16)


def scribbles(truth: Ids, random: np.random.Generator, values: Sequence[int] = (255, 128, 0, 0)) -> Ids:
    """A stroke for each of `values`, along a third of the line that runs halfway into the part's depth."""
    marks = np.full(truth.shape, NOTHING, np.uint16)
    for value in values:
        depth = depth_of(truth == value)
        lines = cv2.findContours((depth > depth.max() / 2).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        line = max(lines, key=len)
        stroke = np.roll(line, random.integers(len(line)), axis=0)[: 2 + len(line) // 3]
        cv2.polylines(marks, [stroke], False, (value,), round(BRUSH * len(truth)))
    return marks


MARKS: dict[str, Callable[[Ids, np.random.Generator], Ids]] = {
    "outlines": outlines,
    "scribbles": scribbles,
    "scribbles, none on the background": lambda truth, random: scribbles(truth, random, (255, 128)),
}


def cells_in(source: Path, half: str) -> dict[str, list[Cell]]:
    if source.suffix == ".zip":
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(source) as archive:
            archive.extractall(folder)
            return cells_in(Path(folder), half)
    return {
        folder.name: [
            Cell(read_picture(path), read_mask(path.with_name(f"{path.stem}_mask.png")).layer.to_array())
            for path in sorted(folder.glob("*.jpg"))[half == "reported" :: 2]
        ]
        for folder in sorted({path.parent for path in source.rglob("*_mask.png")})
    }


def lesson_of(cell: Cell, marks: Ids) -> Lesson:
    return Lesson.of(cell.picture, MaskFile(Runs.from_array(marks), {value: Drawn(NAMES[value]) for value in NAMES}))


def outcome_of(taught: TaughtParts, cell: Cell) -> Outcome:
    started = time.perf_counter()
    proposal = taught.apply(cell.picture)
    seconds = time.perf_counter() - started
    ids, values = proposal.mask.layer.to_array(), {each.name: each.value for each in taught.parts}
    nucleus, cytoplasm = (dice_of(ids == values[NAMES[value]], cell.truth == value) for value in (255, 128))
    return Outcome(nucleus, cytoplasm, proposal.is_doubtful, seconds)


def dice_of(found: Mask, true: Mask) -> float:
    return 2 * (found & true).sum() / (found.sum() + true.sum())


def dice(outcomes: Sequence[Outcome]) -> str:
    return "{:.3f}, {:.3f}".format(*np.mean([each[:2] for each in outcomes], axis=0))


def doubted(flags: Sequence[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}"


def measure(sources: dict[str, list[Cell]], photos: Sequence[Picture], marks: str, with_network: bool) -> None:
    table = [["Taught on", "The others", "Worst draw", "The other source"]]
    own, foreign, of_photos, teaching, again = [], [], [], [], []
    for source, cells in sources.items():
        random = np.random.default_rng(0)
        order, found = random.permutation(len(cells)), defaultdict[int | str, list[Outcome]](list)
        others = [cell for name, each in sources.items() if name != source for cell in each]
        for draw in range(DRAWS):
            chosen = order[draw * TAUGHT :][:TAUGHT]
            drawn = [(cells[index], MARKS[marks](cells[index].truth, random)) for index in chosen]
            started = time.perf_counter()
            lessons = [lesson_of(*each) for each in drawn]
            taught = run(teach_parts(lessons, draw, with_network=with_network))
            teaching.append(time.perf_counter() - started)
            if not draw:
                started = time.perf_counter()
                run(teach_parts([lesson_of(*drawn[0]), *lessons[1:]], with_network=with_network))
                again.append(time.perf_counter() - started)
            found[draw] = [outcome_of(taught, cell) for index, cell in enumerate(cells) if index not in chosen]
            found["other"] += [outcome_of(taught, cell) for cell in others[draw::DRAWS]]
            of_photos += [taught.apply(photo).is_doubtful for photo in photos[draw::DRAWS]]
        same = [each for draw in range(DRAWS) for each in found[draw]]
        worst = min((found[draw] for draw in range(DRAWS)), key=lambda each: np.mean([one[:2] for one in each]))
        table.append([source, dice(same), dice(worst), dice(found["other"])])
        own += same
        foreign += found["other"]
    print(f"\nFrom {marks}. Dice for nucleus, cytoplasm:\n{aligned(table)}")
    print(
        f"Doubtful: good {doubted([each.is_doubtful for each in own if min(each[:2]) >= GOOD])},",
        f"wrong {doubted([each.is_doubtful for each in own if min(each[:2]) < WRONG])},",
        f"the other source {doubted([each.is_doubtful for each in foreign])}, photos {doubted(of_photos)}",
    )
    applying = [each.seconds for each in own]
    print(
        f"Teaching: median {np.median(teaching):.1f} s, at most {max(teaching):.1f} s; after a correction",
        f"{max(again):.1f} s. Applying: median {np.median(applying):.3f} s, at most {max(applying):.3f} s",
    )


def dogs_in(photos: Path) -> list[Cell]:
    """With SAM's largest outline that leaves a quarter of the photo, as the value 255."""
    dogs, last = [], MASK_SIDE - 1
    for number in DOGS.split():
        picture = read_picture(next(photos.glob(f"n02{number}_*")))
        prompt = [(last / 2, last / 2, Mark.INSIDE), (1, 1, Mark.OUTSIDE), (last, 1, Mark.OUTSIDE)]
        masks = Sam(resized(picture.pixels, Size(SIDE, SIDE)))(prompt)[0]
        largest = max(masks, key=lambda each: (each > 0).mean() * ((each > 0).mean() < 0.75))
        dogs.append(Cell(picture, (cv2.resize(largest, picture.size) > 0).astype(np.uint16) * 255))
    return dogs


def measure_dogs(dogs: Sequence[Cell], with_network: bool) -> None:
    scores = []
    for draw in range(DRAWS):
        random = np.random.default_rng(draw)
        order = [dogs[index] for index in random.permutation(len(dogs))]
        lessons = [lesson_of(each, outlines(each.truth, random)) for each in order[:TAUGHT]]
        taught = run(teach_parts(lessons, draw, with_network=with_network))
        scores += [
            dice_of(taught.apply(each.picture).mask.layer.to_array() > 0, each.truth > 0) for each in order[TAUGHT:]
        ]
    print(f"\nDogs of other breeds, against SAM's outlines: Dice {np.mean(scores):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("outlined", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--half", choices=("tuned", "reported"), default="reported")
    parser.add_argument("--marks", choices=MARKS, action="append", help="default: each in turn")
    parser.add_argument("--without-network", action="store_true")
    options = parser.parse_args()
    if not all(each.is_ready for each in NETWORKS):
        parser.error("the helper networks are not installed; run “counterlens networks” once")
    sources = cells_in(options.outlined, options.half)
    photos = [picture for picture, _ in pictures(options.photos, 25, half=options.half)]
    for marks in options.marks or MARKS:
        measure(sources, photos, marks, not options.without_network)
    measure_dogs(dogs_in(options.photos), not options.without_network)


if __name__ == "__main__":
    main()
