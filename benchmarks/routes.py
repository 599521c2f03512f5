"""Every feature through the Python API, the command line and the window. Run it on a real display.

Each time includes loading the model and reading the picture. The command line's also includes starting Python.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from clock import RuntimeClock
from PIL import Image
from PySide6.QtWidgets import QApplication
from window import wait

import counterlens.core as counterlens
from counterlens.core import AttributeSettings, ModelChoice, SearchSettings, StudyPlan, run, save_project
from counterlens.core.comparisons import sheets
from counterlens.core.files import data_folder
from counterlens.core.models import tiles
from counterlens.core.project.document import Document
from counterlens.core.project.storage import PROJECT_SUFFIX, open_project
from counterlens.core.project.subject import OpenRequest, prepare
from counterlens.core.shapley.values import ShapleyValues
from counterlens.gui.editor.tiles import ScaleDialog, Tiles
from counterlens.gui.shell.app import prepare_process
from counterlens.gui.shell.window import MainWindow
from counterlens.gui.studies.dialog import StudyDialog
from counterlens.gui.tasks.lanes import Worker

STUDIED = 8
TILE_SCALE = 1


@dataclass
class Job:
    """`out` is an empty folder, and `folder` holds copies of the picture."""

    picture: Path
    folder: Path
    model: str
    attributes: str
    out: Path


class Api:
    def __init__(self, job: Job) -> None:
        self.job = job

    def explainer(self) -> counterlens.Explainer:
        model, picture = run(counterlens.load_model(self.job.model)), counterlens.read_picture(self.job.picture)
        return counterlens.Explainer(model, counterlens.make_scene(picture, model.profile))

    def document(self) -> Document:
        document = Document()
        document.set_subject(run(prepare(document.subject, OpenRequest(self.job.picture, ModelChoice(self.job.model)))))
        return document

    def explain(self, search: str | None = None) -> tuple[counterlens.Explanation, ShapleyValues]:
        explainer = self.explainer()
        explanation = run(explainer.search(SearchSettings(search=search)))
        return explanation, run(explainer.contributions(explanation))

    def thorough(self) -> None:
        self.explain("thorough")

    def files(self) -> None:
        run(counterlens.write_folder(*self.explain(), self.job.out))

    def report(self) -> None:
        run(counterlens.write_picture_report(self.job.out / "report.pdf", "picture", *self.explain(), []))

    def methods(self) -> None:
        run(counterlens.compare_methods(self.explainer(), SearchSettings()))

    def classes(self) -> None:
        explainer = self.explainer()
        rivals = [each.index for each in explainer.classifier.ranking(explainer.logits, 5)[1:]]
        run(sheets.targets_sheet(explainer, SearchSettings(), rivals))

    def grid(self) -> None:
        document = self.document()
        assert document.segments
        run(sheets.grid_sheet(document.subject, document.segments, SearchSettings()))

    def attributes(self) -> None:
        model, picture = run(counterlens.load_model(self.job.model)), counterlens.read_picture(self.job.picture)
        run(counterlens.explain_attributes(model, picture, AttributeSettings(self.job.attributes, towards="runner-up")))

    def glance(self) -> None:
        census = run(counterlens.open_attributes(run(counterlens.load_model(self.job.model)), self.job.attributes))
        assert census
        run(counterlens.take_glance(census, AttributeSettings(self.job.attributes)))

    def tiles(self) -> None:
        model = run(counterlens.load_model(self.job.model))
        run(tiles.score_tiles(counterlens.read_picture(self.job.picture), model, TILE_SCALE))

    def project(self) -> None:
        path = self.job.out / f"work{PROJECT_SUFFIX}"
        run(save_project(self.document().to_project(), path))
        run(open_project(path))

    def study(self) -> None:
        run(counterlens.run_study(StudyPlan(self.job.folder, ModelChoice(self.job.model)), self.job.out))
        run(counterlens.finish_study(self.job.out))


def command(feature: str, job: Job) -> Sequence[object] | None:
    explain, shapley = ["explain", job.picture], ["shapley", "--attributes", job.attributes]
    every: dict[str, Sequence[object]] = {
        "explain": explain,
        "thorough": [*explain, "--search", "thorough"],
        "files": [*explain, "--out", job.out],
        "report": [*explain, "--report", job.out / "report.pdf"],
        "methods": ["compare", job.picture],
        "attributes": [*shapley, job.picture, "--towards", "runner-up"],
        "glance": [*shapley, "--glance"],
        "study": ["study", job.folder, "--out", job.out],
    }
    return every.get(feature)


def steps(feature: str, job: Job, window: MainWindow) -> list[Callable[[], object]]:
    """What the user does once the picture is open, each step when the last has ended."""

    def choose_tiles() -> None:
        window.toolbox.pick(Tiles)
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, ScaleDialog)
        dialog.accept()

    def start_study() -> None:
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, StudyDialog)
        dialog.out.edit.setText(str(job.out))
        dialog.start_button.click()

    window.workbench.dialogs.ask_to_save = lambda name, kind: job.out / name  # type: ignore[method-assign]
    window.workbench.dialogs.ask_for_folder = lambda title: job.out  # type: ignore[method-assign]
    to_attributes = [partial(window.modes.setCurrentIndex, 1), partial(window.attributes.use, job.attributes)]
    every: dict[str, list[Callable[[], object]]] = {
        "explain": [window.explain],
        "thorough": [window.explain, window.results.improve_button.click],
        "files": [window.explain, window.exporter._save_everything],
        "report": [window.explain, partial(window.exporter._save_report, ".pdf")],
        "methods": [partial(window.comparisons.open, "methods")],
        "classes": [partial(window.comparisons.open, "targets")],
        "grid": [partial(window.comparisons.open, "grid")],
        "attributes": [*to_attributes, partial(window.attributes.ask_about, 1), window.explain],
        "glance": [*to_attributes, window.attribute_actions.glance],
        "tiles": [choose_tiles],
        "project": [window.projects.save, lambda: window.opener.open_files([*job.out.iterdir()])],
        "study": [partial(window.studies.ask, job.folder), start_study],
    }
    return every[feature]


def by_api(feature: str, job: Job) -> str:
    with RuntimeClock() as inside:
        started = time.perf_counter()
        getattr(Api(job), feature)()
        seconds = time.perf_counter() - started
    return f"API {seconds:.2f} s ({inside.seconds:.2f} in the runtime)"


def by_command_line(feature: str, job: Job) -> str:
    if not (arguments := command(feature, job)):
        return "no command"
    started, main = time.perf_counter(), Path(__file__).parents[1] / "main.py"
    subprocess.run([sys.executable, main, *map(str, arguments), "--model", job.model], check=True, capture_output=True)
    return f"command line {time.perf_counter() - started:.2f} s"


def by_window(feature: str, job: Job) -> str:
    window = MainWindow()
    window.show()
    wait(0.3)
    started, gaps = time.perf_counter(), [0.0]
    opening: Callable[[], object] = partial(window.workbench.open, OpenRequest(job.picture, ModelChoice(job.model)))
    for step in (opening, *steps(feature, job, window)):
        clicked = time.perf_counter()
        step()
        gaps += [1000 * (time.perf_counter() - clicked)]
        while any(each.findChildren(Worker) for each in (window, *window.studies.views.values())):
            gaps += wait(0.02)  # Looking at every tick would itself slow the workers down.
    seconds = time.perf_counter() - started
    assert not window.banner.isVisible(), "the window reports an error"
    window.projects.may_discard = lambda **_: True  # type: ignore[method-assign]
    window.close()
    window.deleteLater()
    return f"window {seconds:.2f} s (longest stall {max(gaps):.0f} ms)"


def jobs(options: argparse.Namespace, work: Path) -> Iterator[Job]:
    picture, folder = options.picture, work / "pictures"
    if options.megapixels:
        image, picture = Image.open(options.picture), work / "large.jpg"
        scale = (1e6 * options.megapixels / (image.width * image.height)) ** 0.5
        image.resize((round(image.width * scale), round(image.height * scale))).save(picture, quality=92)
    folder.mkdir()
    for number in range(STUDIED):
        shutil.copy(picture, folder / f"{number}{picture.suffix}")
    run(counterlens.load_model(options.model))  # A download is no part of any time.
    models = data_folder() / "models"
    while True:
        data = os.environ["COUNTERLENS_DATA"] = tempfile.mkdtemp(
            dir=work
        )  # No window remembers the last one's choices.
        if models.exists():
            shutil.copytree(models, Path(data, models.name))
        yield Job(picture, folder, options.model, options.attributes, Path(tempfile.mkdtemp(dir=work)))


if __name__ == "__main__":
    features = [
        "explain",
        "thorough",
        "files",
        "report",
        "methods",
        "classes",
        "grid",
        "attributes",
        "glance",
        "tiles",
        "project",
        "study",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"of {', '.join(features)} (default: all)")
    parser.add_argument("--model", default="mobilenet-v2")
    parser.add_argument("--attributes", default="edits", help="a glance needs a pack")
    parser.add_argument("--megapixels", type=float, help="enlarge the picture first; tiles need this")
    options = parser.parse_args()
    unfit = {"glance": options.attributes == "edits", "tiles": not options.megapixels}
    with tempfile.TemporaryDirectory() as data:
        prepare_process(QApplication([]))
        fresh = jobs(options, Path(data))
        for name in options.features or [each for each in features if not unfit.get(each)]:
            times = [route(name, next(fresh)) for route in (by_api, by_command_line, by_window)]
            print(f"{name}: {'; '.join(times)}", flush=True)
