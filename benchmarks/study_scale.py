"""A study's pace, memory, gallery and review: python benchmarks/study_scale.py pace|memory|gallery|review ..."""

import argparse
import itertools
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import shortcuts
from counterlens.core import (
    Explainer,
    ModelChoice,
    SearchSettings,
    StudyPlan,
    Workers,
    finish_study,
    load_model,
    make_scene,
    read_picture,
    run,
    run_study,
)
from counterlens.core.presentation.file_names import FileNames
from material import pictures, with_dot

MODEL = "blood-cells-flawed"


def pace(source: Path, work: Path, count: int, model: str) -> None:
    """The whole study, with loading, thumbnails and report, against bare searches with the model loaded."""
    for number, (picture, _) in enumerate(pictures(source, count)):
        shortcuts.save(work, "pictures", str(number), picture.pixels)
    classifier, settings = run(load_model(model)), SearchSettings(fill="blur", max_calls=300)

    def one_by_one(_: str) -> None:
        for path in (work / "pictures").iterdir():
            run(Explainer(classifier, make_scene(read_picture(path), classifier.profile)).search(settings))

    def study(name: str) -> None:
        workers = Workers(1 if "one worker" in name else None)
        run(run_study(StudyPlan(work / "pictures", ModelChoice(model), settings), work / name, workers))
        run(finish_study(work / name))

    for name in ("explain", "study", "study with one worker", "explain again"):
        started, used = time.perf_counter(), time.process_time()
        (study if "study" in name else one_by_one)(name)
        wall, cpu = (1000 * seconds / count for seconds in (time.perf_counter() - started, time.process_time() - used))
        print(f"{name}: {wall:.0f} ms per picture, {cpu:.0f} ms of processor time")


def memory(source: Path, work: Path) -> None:
    """Peak memory of `counterlens study --target true`. Every twentieth cell has the pen dot."""
    random, cells = np.random.default_rng(0), list(pictures(source, 1000))
    for count in (1000, 10_000):
        for number, (cell, label) in zip(range(count), itertools.cycle(cells)):
            pixels = cell.pixels if number % 20 else with_dot(cell, random)[0].pixels
            shortcuts.save(work / str(count), str(label), str(number), pixels)
        command = [
            "study",
            str(work / str(count)),
            "--model",
            MODEL,
            "--target",
            "true",
            "--out",
            f"{work}/{count}-out",
        ]
        process = subprocess.Popen([sys.executable, str(Path(__file__).parents[1] / "main.py"), *command])
        print(f"{count:,} pictures: {os.wait4(process.pid, 0)[2].ru_maxrss / 1024:.0f} MB")


def _opened(study: Path) -> tuple[Any, Any]:
    from PySide6.QtWidgets import QApplication

    from counterlens.gui.shell.app import prepare_process
    from counterlens.gui.studies.view import StudyView
    from counterlens.gui.widgets.preferences import Preferences

    application = QApplication([])
    prepare_process(application)
    window = StudyView(study, Preferences(), FileNames())
    window.resize(1366, 700)
    window.show()
    window.refresh()
    return application, window


def review(study: Path, count: int) -> None:
    """From a key to the next picture on the screen, and to its sharp copy. It gives verdicts, and undoes them."""
    from PySide6.QtTest import QTest

    application, window = _opened(study)
    page, sharp = window.review, list[float]()
    while not window.findings:
        QTest.qWait(20)
    window.pages.setCurrentWidget(page)
    page._close_ups.ready.connect(lambda _, is_sharp: sharp.append(time.perf_counter()) if is_sharp else None)

    def wait(until: Callable[[], object]) -> None:
        while not until():
            application.processEvents()
            time.sleep(0.001)

    for name, press in (("Step", partial(page.step, 1)), ("Verdict and step", page.form.verdicts["unsure"].click)):
        times = []
        for _ in range(count):
            QTest.qWait(300)
            sharp.clear()
            started = time.perf_counter()
            press()
            window.repaint()
            shown = time.perf_counter()
            wait(lambda: sharp)
            times.append((shown - started, max(sharp[0], shown) - started))
        (shown, ready), (worst, latest) = 1000 * np.median(times, axis=0), 1000 * np.max(times, axis=0)
        print(f"{name} among {len(page.files):,}: median {shown:.0f} ms, at most {worst:.0f};", end=" ")
        print(f"sharp after {ready:.0f} ms, at most {latest:.0f}")
    for _ in range(count):
        window.reviewing.undo()
    started, before = time.perf_counter(), window.findings
    window.pages.setCurrentWidget(window.figures)
    wait(lambda: window.findings.rows is not before.rows)
    print(f"The figures follow after {time.perf_counter() - started:.2f} s")
    window.shut_down()


def gallery(study: Path) -> None:
    """The longest gap between ticks of a 1 ms timer, while every page of the gallery is shown once."""
    from PySide6.QtCore import QTimer

    application, window = _opened(study)
    bar, ticks = window.pictures.gallery.verticalScrollBar(), list[float]()

    def scroll() -> None:
        if bar.maximum():
            ticks.append(time.perf_counter())
            if bar.value() == bar.maximum():
                application.exit()
            bar.setValue(bar.value() + bar.pageStep())
            window.pictures.gallery.viewport().repaint()

    timer = QTimer(interval=1)
    timer.timeout.connect(scroll)
    timer.start()
    application.exec()
    gaps = 1000 * np.diff(ticks)
    print(f"{len(window.pictures.gallery.rows):,} pictures on {len(gaps)} pages:", end=" ")
    print(f"median {np.median(gaps):.0f} ms, at most {max(gaps):.0f} ms")
    window.shut_down()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["pace", "memory", "gallery", "review"])
    parser.add_argument("source", type=Path, help="pictures, or for the gallery and the review a study")
    parser.add_argument("work", type=Path, nargs="?", help="an empty folder")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--model", default=MODEL)
    options = parser.parse_args()
    if options.what == "pace":
        pace(options.source, options.work, options.count, options.model)
    elif options.what == "memory":
        memory(options.source, options.work)
    elif options.what == "review":
        review(options.source, options.count)
    else:
        gallery(options.source)
