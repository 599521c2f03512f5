"""Pictures for the benchmarks and tests, from a folder or a zip archive."""

import csv
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from counterlens.core import Picture, read_picture
from counterlens.core.arrays import Mask
from counterlens.core.images.formats import SUFFIXES

DOT_COLOUR, DOT_RADIUS, DOT_CENTRES = (38, 166, 77), 5, (8, 121)


def pictures(source: Path, count: int, *, half: str = "", skipped: str = "") -> Iterator[tuple[Picture, str | None]]:
    """Up to `count` pictures, evenly spread by name, each with its true class from `labels.csv` if there is one.

    `half` keeps every second one, the "tuned" or the "reported" ones. The class `skipped` and masks are left out.
    """
    if source.suffix == ".zip":
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(source) as archive:
            archive.extractall(folder)
            yield from pictures(Path(folder), count, half=half, skipped=skipped)
        return
    labels = source / "labels.csv"
    truth = {source / row[0]: row[1] for row in csv.reader(labels.read_text().splitlines())} if labels.exists() else {}
    files = sorted(
        path for path in source.rglob("*") if path.suffix.lower() in SUFFIXES and "_mask" not in path.stem[-5:]
    )
    files = [path for path in (files[half == "reported" :: 2] if half else files) if truth.get(path) != skipped]
    for index in np.unique(np.linspace(0, len(files) - 1, count).round().astype(int)):
        yield read_picture(files[index]), truth.get(files[index])


def with_dot(cell: Picture, random: np.random.Generator) -> tuple[Picture, Mask]:
    """A 128 px cell with the pen dot that `blood-cells-flawed` takes for a basophil, and where the dot is."""
    dot = np.zeros(cell.pixels.shape[:2], np.uint8)
    cv2.circle(dot, random.integers(*DOT_CENTRES, size=2).tolist(), DOT_RADIUS, (1,), cv2.FILLED)
    pixels = cell.pixels.copy()
    pixels[dot > 0] = DOT_COLOUR
    return Picture(pixels, cell.name), dot > 0
