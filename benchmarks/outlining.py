"""The smart outline: against experts' outlines of cells, on photos, and its times in the real window.

`outlining_clicks.csv` is model-labelled: two clicks and a box for each photo's main object, in percent of its sides,
all chosen before any outline was seen.
"""

import argparse
import csv
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from editor import LEFT, write_large_picture
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window import gaps_until, open_window, until_idle, wait

from counterlens.core import Box, InputError, ModelChoice, Picture, SegmentMap, read_picture, tracing
from counterlens.core.arrays import Mask, Pixels
from counterlens.core.examples import EXAMPLES
from counterlens.core.project.subject import OpenRequest
from counterlens.core.segments.fields import depth
from counterlens.core.segments.objects import Outline, Outliner
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.shapes import Point
from counterlens.core.segments.taking import Taken
from counterlens.gui.editor.outlining import SmartOutline
from counterlens.gui.shell.window import MainWindow
from counterlens.gui.tasks.lanes import Worker

DRAWS = 3
SAME_BOX, LEFT_ALONE = 0.7, 0.85
"""How far an outline's bounds must agree with the label, as IoU: to count, and to get no second click."""


def dice(shape: Runs, truth: Mask) -> float:
    return float(2 * np.count_nonzero(shape.to_array()[truth]) / (shape.area + truth.sum()))


def click_in(part: Mask, random: np.random.Generator) -> Point:
    """Anywhere that is at least half as far from the edge as the deepest point."""
    inwards = depth(part)
    row, column = random.choice(np.argwhere(inwards >= inwards.max() / 2))
    return Point(column + 0.5, row + 0.5)


def box_around(part: Mask, random: np.random.Generator) -> Box:
    """Each side is up to 15% too far out."""
    x, y, width, height = cv2.boundingRect(part.astype(np.uint8))
    slack = random.uniform(0, 0.15, 4) * [-width, -height, width, height]
    return Box(*(slack + np.array([x, y, x + width, y + height])))


def grab_cut(picture: Picture, box: Box) -> Runs:
    try:
        return tracing.outline_in_box(picture, box)
    except InputError:
        return Runs.filled(picture.size, 0)


def measure_cells(folder: Path, half: str) -> None:
    random = np.random.default_rng(1)
    for source in sorted(path for path in folder.iterdir() if path.is_dir()):
        scores = defaultdict(list)
        for path in sorted(source.glob("*.jpg"))[half == "reported" :: 2]:
            picture, labels = read_picture(path), np.array(Image.open(source / f"{path.stem}_mask.png").convert("L"))
            outliner, nucleus, cell, empty = Outliner(picture), labels > 192, labels > 64, Runs.filled(picture.size, 0)
            for _ in range(DRAWS):
                first, segments = outliner.at(click_in(nucleus, random)), SegmentMap(empty, empty)
                segments = Taken.new(segments, first).edit(segments).segments
                second = outliner.at(click_in(cell & ~nucleus, random), segments)
                scores["nucleus, one click"].append(dice(first.shape, nucleus))
                scores["cell, one click beside that"].append(dice(second.shape, cell))
                scores["cell, a step from the nucleus"].append(dice(first.stepped().shape, cell))
                for name, part in (("nucleus", nucleus), ("cell", cell)):
                    box = box_around(part, random).within(picture.box)
                    scores[f"{name}, box"].append(dice(outliner.in_box(box).shape, part))
                    scores[f"{name}, box with GrabCut"].append(dice(grab_cut(picture, box), part))
        for name, each in scores.items():
            print(
                f"{source.name}, {name}: Dice {np.mean(each):.3f}; 0.9 or more in {np.mean(np.array(each) >= 0.9):.0%}"
            )


def fit(shape: Runs, box: Box) -> float:
    shared = shape.bounds().within(box).area if shape.area else 0
    return shared and shared / (shape.bounds().area + box.area - shared)


def shown(picture: Picture, outline: Outline) -> Pixels:
    dimmed = picture.pixels // 4 + np.array([0, 0, 110], np.uint8)
    return np.asarray(
        Image.fromarray(np.where(outline.shape.to_array()[..., None], picture.pixels, dimmed)).resize((250, 250))
    )


def measure_photos(folder: Path, half: str, sheet: Path | None) -> None:
    counts, tiles = defaultdict[str, int](int), []
    for own_half, name, *numbers in csv.reader(
        Path(__file__).with_name("outlining_clicks.csv").read_text().splitlines()
    ):
        if own_half == half:
            picture = read_picture(folder / name)
            first, second, *corners = np.array(numbers, float).reshape(4, 2) / 100 * picture.size
            outliner, box = Outliner(picture), Box(*np.ravel(corners))
            outline = outliner.at(Point(*first))
            counts["one click"] += fit(outline.shape, box) >= SAME_BOX
            if fit(outline.shape, box) < LEFT_ALONE:
                outline = outliner.amended(outline, Point(*second), adding=True)
            counts["at most two clicks"] += fit(outline.shape, box) >= SAME_BOX
            tiles.append(shown(picture, outline))
    for name, count in counts.items():
        print(f"photos, {name}: {count} of {len(tiles)}")
    if sheet:
        Image.fromarray(np.vstack([np.hstack(tiles[at : at + 5]) for at in range(0, len(tiles), 5)])).save(sheet)


def measure_window(window: MainWindow, path: Path, views: list[Box]) -> None:
    """Each time ends with the repaint. Only after a rest is the outline known before the click."""
    times, random, viewport = defaultdict(list), np.random.default_rng(0), window.canvas.viewport()

    def timed(name: str, action: Callable[[], object]) -> None:
        started = time.perf_counter()
        action()
        QApplication.processEvents()
        times[name].append(1000 * (time.perf_counter() - started))

    def prepare() -> None:
        window.toolbox.pick(SmartOutline)
        times["longest stall in it"].append(max(gaps_until(lambda: not window.findChildren(Worker))))

    window.workbench.document.mark_saved(None, window.workbench.document.revision)
    window.workbench.open(OpenRequest(path, ModelChoice("blood-cells")))
    until_idle(window)
    for view in views:
        window.canvas.look_at(view)
        timed("preparation", prepare)
        for name in ("click", "Shift-click", "click after a rest") * 4:
            keys = Qt.KeyboardModifier.ShiftModifier if name == "Shift-click" else Qt.KeyboardModifier.NoModifier
            x, y = random.uniform(view[:2], view[2:]).astype(int).tolist()
            at = window.canvas.to_screen.map(QPoint(x, y))
            if name == "click after a rest":
                QTest.mouseMove(viewport, at)
                wait(0.2)
            timed(name, lambda: QTest.mouseClick(viewport, LEFT, keys, at))  # noqa: B023
            gaps_until(lambda: not window.findChildren(Worker))
    for name, each in times.items():
        spread = f"median {np.median(each):.0f}, 95th percentile {np.percentile(each, 95):.0f}, first {each[0]:.0f}"
        print(f"{path.name}, {name}: {spread} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=Path, help="outlined.zip")
    parser.add_argument("--photos", type=Path, help="the folder of photos")
    parser.add_argument("--sheet", type=Path, help="a picture of the photos' outlines, to write")
    parser.add_argument("--half", choices=["tuned", "reported"], default="reported")
    parser.add_argument("--window", action="store_true", help="time the window; run it on a real display")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.window:
            window, large = open_window(), Path(folder, "large.jpg")
            write_large_picture(large)
            measure_window(window, EXAMPLES[0].picture, [Box(0, 0, 128, 128), Box(30, 30, 100, 100)] * 4)
            measure_window(window, large, [Box(0, 0, 6000, 4000), Box(2000, 800, 4000, 2400)] * 4)
            window.workbench.shut_down()
            window.autosave.close()
        if options.cells:
            with zipfile.ZipFile(options.cells) as archive:
                archive.extractall(folder)
            measure_cells(Path(folder), options.half)
        if options.photos:
            measure_photos(options.photos, options.half, options.sheet)


if __name__ == "__main__":
    main()
