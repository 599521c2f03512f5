"""The stage's share of the window, and the longest stall while a result plays on it. Run it on a real display."""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image
from window import gaps_until, open_window, until_idle, wait

from counterlens.core import ModelChoice
from counterlens.core.examples import EXAMPLES
from counterlens.core.project.subject import OpenRequest
from counterlens.gui.shell.window import MainWindow

WINDOW, LARGE = (1366, 768), (6000, 4000)


def stall(window: MainWindow, *actions: Callable[[], object]) -> float:
    """In milliseconds, from the first action until all that they set off has been drawn."""
    waiting = list(actions)

    def act() -> bool:
        if is_left := bool(waiting):
            waiting.pop(0)()
        return not is_left

    gaps = gaps_until(act) + until_idle(window)
    return max(gaps + gaps_until(lambda: not window.stage.player.playing) + wait(0.1))


def measure(window: MainWindow, picture: Path, model: str) -> None:
    stage, canvas = window.stage, window.canvas
    window.modes.setCurrentIndex(0)
    window.workbench.open(OpenRequest(picture, ModelChoice(model)))
    until_idle(window)
    wait(1)
    zooming: list[Callable[[], object]] = [*[partial(canvas.zoom, 1.2), partial(canvas.pan, 5, 5)] * 12, canvas.fit]
    steps: dict[str, list[Callable[[], object]]] = {
        "zoom with no result": zooming,
        "search": [window.explain],
        "zoom and pan": zooming,
        "play": [stage.player.toggle],
        "details": [window.results.details.click] * 2,
        "wipe": [stage.views["wipe"].trigger, *(partial(stage.edge.setValue, at) for at in range(100, 900, 40))],
        "zoom in the wipe": zooming,
        "map": [stage.views["map"].trigger, *zooming, stage.views["beside"].trigger],
        "as seen": [stage.as_seen.trigger, *zooming, stage.as_seen.trigger],
        "attributes": [partial(window.modes.setCurrentIndex, 1)],
        "preview": [partial(window.attributes.ask_about, 1)],
        "table": [window.explain],
    }
    stalls = ", ".join(f"{name} {stall(window, *actions):.0f}" for name, actions in steps.items())
    share = stage.width() * stage.height() / (window.width() * window.height())
    print(f"{picture.name}: the stage has {share:.1%} of the window. Longest stalls in ms: {stalls}")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as data:
        os.environ.setdefault("COUNTERLENS_DATA", data)
        cat, large = next(each for each in EXAMPLES if each.title == "Cat"), Path(data, "24-megapixels.jpg")
        Image.open(cat.picture).convert("RGB").resize(LARGE).save(large)
        main_window = open_window()
        main_window.resize(*WINDOW)
        for case in ((EXAMPLES[0].picture, EXAMPLES[0].model), (large, cat.model)):
            measure(main_window, *case)
        main_window.close()
