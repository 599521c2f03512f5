"""The editor on a 24-megapixel picture with about 500 segments, and then 2,000 drawn ones. Run it on a real display."""

import os
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import skimage
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window import open_window, until_idle, wait

from counterlens.core import ModelChoice, Segmentation
from counterlens.core.images.geometry import Box, Size
from counterlens.core.project.subject import OpenRequest
from counterlens.core.segments.automatic import enlarged
from counterlens.core.segments.edits import Edit
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn
from counterlens.gui.editor import drawing, pointing
from counterlens.gui.shell.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
DETAIL = 12.0
EDITS = 200


def write_large_picture(path: Path) -> None:
    pixels = cv2.resize(skimage.data.coffee(), (6000, 4000), interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng().integers(0, 8, pixels.shape, np.uint8)  # New, so that no kept work comes back.
    Image.fromarray(cv2.add(pixels, grain)).save(path, quality=92)


def many_cells() -> tuple[Runs, dict[int, Drawn]]:
    """Touching, as in a mask of a tissue's cells."""
    labels = skimage.segmentation.slic(skimage.data.coffee(), 2_100, compactness=30)
    layer = enlarged(labels, Box(0, 0, 6000, 4000), Size(6000, 4000))
    return layer, dict.fromkeys(layer.areas, Drawn())


def measure(window: MainWindow, picture: Path) -> None:
    viewport, document, random = window.canvas.viewport(), window.workbench.document, np.random.default_rng(0)
    times: dict[str, list[tuple[float, float]]] = {}
    cells = many_cells()

    def timed(name: str, action: Callable[[], object]) -> None:
        """Until the result has been painted, by the clock and as the work of the window's thread."""
        started, worked = time.perf_counter(), time.thread_time()
        action()
        if window.workbench.preview.busy:
            until_idle(window)
        for _ in range(2):
            QApplication.processEvents()
        times.setdefault(name, []).append((time.perf_counter() - started, time.thread_time() - worked))

    def somewhere() -> QPoint:
        return window.canvas.to_screen.map(QPoint(*random.integers((1400, 400), (4600, 3600)).tolist()))

    def gesture(name: str, moves: int) -> None:
        at = somewhere()
        QTest.mousePress(viewport, LEFT, pos=at)
        for step in random.integers(-9, 12, (moves, 2)).tolist():
            at += QPoint(*step)
            timed(f"{name} move", lambda: QTest.mouseMove(viewport, at))  # noqa: B023
        timed(f"{name} release", lambda: QTest.mouseRelease(viewport, LEFT, pos=at))

    window.workbench.open(OpenRequest(model=ModelChoice("mobilenet-v2"), segmentation=Segmentation(detail=DETAIL)))
    until_idle(window)
    timed("open and show segments", lambda: window.opener.open_files([picture]))
    print(f"{len(document.segments.ids.areas if document.segments else ())} segments")

    def look_around(among: str) -> None:
        for at in range(20):
            timed(
                f"point among {among}",
                lambda: QTest.mouseMove(window.windowHandle(), viewport.mapTo(window, somewhere())),
            )
            timed(f"select among {among}", lambda: QTest.mouseClick(viewport, LEFT, pos=somewhere()))
            timed(f"zoom among {among}", partial(window.canvas.zoom, 1 / 1.2 if at % 2 else 1.2))

    look_around("automatic segments")
    for edit in range(EDITS):
        tool = drawing.Lasso if edit % 4 == 3 else drawing.Brush
        document.select(())
        window.toolbox.pick(tool)
        gesture(tool.title.lower(), 30)
    window.toolbox.pick(pointing.WhatIf)
    for _ in range(30):
        timed("what if", lambda: QTest.mouseClick(viewport, LEFT, pos=somewhere()))
        wait(0.01)
    window.toolbox.pick(pointing.Select)
    for _ in range(len(document.history.undos)):
        timed("undo", window.edit_actions.undo.trigger)
    timed("show 2,000 drawn", lambda: window.workbench.edit("Draw", lambda old: Edit(old.with_drawn(*cells))))
    look_around("2,000 drawn")
    for name, each in times.items():
        (median, own_median), (high, own_high) = 1000 * np.percentile(each, (50, 95), axis=0)
        print(f"{name}: median {median:.1f} ms, 95th percentile {high:.1f} ms (work: {own_median:.1f}, {own_high:.1f})")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("COUNTERLENS_DATA", folder)
        write_large_picture(Path(folder, "large.jpg"))
        main_window = open_window()
        measure(main_window, Path(folder, "large.jpg"))
        main_window.workbench.shut_down()
        main_window.autosave.close()
