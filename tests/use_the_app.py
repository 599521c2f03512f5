"""Uses the command line and then the window, through their real entry point. Other tests run this as a program."""

import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QTimer

from counterlens.cli import main
from counterlens.core.examples import EXAMPLES
from counterlens.gui.shell.window import MainWindow

models = sys.argv[1:]
examples = [next(example for example in EXAMPLES if example.model == model) for model in models]
with tempfile.TemporaryDirectory() as out:
    for example in examples:
        assert main(["explain", str(example.picture), "--model", example.model, "--out", out]) == 0
        assert Path(out, "animation.gif").exists()


def click_through(window, _file):
    """In place of opening a file: explain each example, and close once its table is there."""

    def go_on():
        if window.workbench.preview.busy or window.segment_controller.lane.busy:
            return
        if window.workbench.document.contributions:
            print("The window explained", window.workbench.document.explanation.model.name)
        if examples:
            window.welcome.buttons[examples.pop(0)].click()
        else:
            timer.stop()
            window.close()

    timer = QTimer(window, interval=50, timeout=go_on)
    timer.start()


MainWindow.start = click_through
sys.exit(main([]))
