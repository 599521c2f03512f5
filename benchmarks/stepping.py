"""From an arrow key to the next picture of a folder on the screen, with its class and segments. Needs a display."""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from window import gaps_until, open_window, until_idle, wait

from counterlens.core import ModelChoice
from counterlens.core.project.subject import OpenRequest
from counterlens.gui.shell.window import MainWindow


def measure(window: MainWindow, steps: int, pause: float, *, explains: bool) -> None:
    """`pause` is how long the user looks at each picture."""
    browsing, document, times, gaps = window.workspace.browsing, window.workbench.document, [], []
    for _ in range(steps):
        if explains:
            window.explain()
            gaps += until_idle(window)
        gaps += wait(pause)
        if not (wanted := browsing.strip.neighbour(1)):
            break
        started = time.perf_counter()
        browsing.step(1)
        gaps.append(1000 * (time.perf_counter() - started))
        gaps += gaps_until(lambda: document.subject.file == wanted)
        gaps += wait(0)
        window.repaint()
        times.append(1000 * (time.perf_counter() - started))
    print(
        f"{len(times)} steps after {pause:g} s{' and an answer' * explains}: median {np.median(times):.0f} ms, "
        f"at most {max(times):.0f}; longest stall {max(gaps):.0f} ms, 99th percentile {np.percentile(gaps, 99):.0f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=Path, help="the first picture of a folder")
    parser.add_argument("--model", default="blood-cells")
    parser.add_argument("--steps", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        os.environ.setdefault("COUNTERLENS_DATA", data)
        main_window = open_window()
        main_window.workbench.open(OpenRequest(options.first.absolute(), ModelChoice(options.model)))
        until_idle(main_window)
        wait(1)
        measure(main_window, options.steps, 0.0, explains=False)
        measure(main_window, options.steps, 1.0, explains=False)
        measure(main_window, options.steps // 2, 1.0, explains=True)
        main_window.close()
