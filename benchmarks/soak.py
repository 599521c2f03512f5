"""Thousands of seeded random actions in the real window, most of them while earlier work is still running.

It fails on any unexpected error, on work that does not end, and on a result shown as current that is not.
"""

import argparse
import gc
import logging
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox
from window import gaps_until, wait

from counterlens.core import ModelChoice
from counterlens.core.examples import EXAMPLES
from counterlens.core.project.question import Question
from counterlens.core.project.storage import PROJECT_SUFFIX, save_project
from counterlens.gui.segments.comparisons import COMPARISONS
from counterlens.gui.shell.app import prepare_process
from counterlens.gui.shell.window import MainWindow
from counterlens.gui.studies.dialog import StudyDialog
from counterlens.gui.studies.view import StudyView
from counterlens.gui.tasks.lanes import Worker

LEFT = Qt.MouseButton.LeftButton
KEYS = (Qt.KeyboardModifier.NoModifier,) * 3 + (Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier)
PATIENCE_SECONDS, GALLERY_SECONDS = 120, 5


class Soak:
    def __init__(self, seed: int, folder: Path) -> None:
        self.random = random.Random(seed)
        self.project = folder / f"soak{PROJECT_SUFFIX}"
        self.pictures = folder / "pictures"
        self.pictures.mkdir()
        for path in (*(example.picture for example in EXAMPLES[:4]), Path(__file__)):  # The last is no picture.
            shutil.copy(path, self.pictures / f"{path.stem}.png")
        self.tally: Counter[str] = Counter()
        self.window = self._new_window()
        self.answerer = QTimer(interval=20)
        self.answerer.timeout.connect(self._answer_dialog)
        self.answerer.start()

    def act(self) -> None:
        """One action, then a pause that is mostly too short for its work to end."""
        actions = self._actions()
        (name,) = self.random.choices(list(actions), [weight for weight, _ in actions.values()])
        self.tally[name] += 1
        actions[name][1]()
        wait(self.random.choice([0, 0, 0.002, 0.01, 0.05]))
        self.check()

    def settle(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        gaps_until(lambda: not self._workers() or time.monotonic() > deadline)
        assert time.monotonic() < deadline, "some work does not end"

    def check(self) -> None:
        """Against the model and the segments themselves, not the document's own opinion."""
        document, results = self.window.workbench.document, self.window.results
        explanation, subject, segments = document.explanation, document.subject, document.segments
        is_shown = results.isVisible() and results.player.isVisible()
        if not (explanation and is_shown) or results.out_of_date.isVisible():
            return
        if results._preview:  # A running search shows in its place.
            return
        assert subject.classifier and subject.view and subject.picture and segments
        profile, crop = subject.classifier.profile, subject.view.crop
        assert np.array_equal(explanation.pictures[0], profile.model_input(subject.picture, crop))
        assert np.array_equal(explanation.scene.ids, segments.ids.sample(crop, profile.size))
        assert segments.locked.isdisjoint(explanation.segments)
        claimed = [explanation.predicted.probability, explanation.outcome.probability]
        scores = subject.classifier.probabilities(subject.classifier(explanation.pictures[[0, -1]]))
        assert np.allclose(scores[[0, 1], [explanation.predicted.index, explanation.outcome.index]], claimed, atol=1e-4)
        if shares := document.contributions:
            assert len(shares.values) == len(explanation.segments)
            assert np.isclose(sum(shares.values), np.diff(scores[:, explanation.predicted.index])[0], atol=1e-4)
        self.tally["(current results checked)"] += 1

    def explain_an_example(self) -> None:
        document = self.window.workbench.document
        document.mark_saved(None, document.revision)
        document.ask(Question())
        self.window.show_example(EXAMPLES[0])
        self.settle()
        self.check()

    def close(self) -> None:
        while not self.window.close():
            pass
        assert not any(worker.isRunning() for worker in self._workers())
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _workers(self) -> list[Worker]:
        return self.window.findChildren(Worker)

    def _actions(self) -> dict[str, tuple[float, Callable[[], object]]]:
        window, pick, edits = self.window, self.random.choice, self.window.edit_actions
        commands = [edits.merge, edits.lock, edits.dissolve, edits.new, edits.divide]
        return {
            "open a picture": (3, lambda: window.opener.open_files([pick(EXAMPLES).picture])),
            "open a bad file": (1, lambda: window.opener.open_files([Path(__file__)])),
            "open a project": (1, lambda: window.opener.open_files([self.project])),
            "save": (1, self._save),
            "change model": (3, lambda: window.opener.open_model(ModelChoice(pick(EXAMPLES[:4]).model))),
            "pick a tool": (8, lambda: pick(window.toolbox.group.actions()).trigger()),
            "drag": (20, self._drag),
            "edit the selection": (6, lambda: pick(commands).trigger()),
            "detail": (2, lambda: window.segments.detail.setValue(self.random.randrange(20))),
            "undo": (6, edits.undo.trigger),
            "redo": (2, edits.redo.trigger),
            "ask": (3, lambda: window.source.class_clicked.emit(self.random.randrange(5))),
            "explain": (14, window.explain),
            "improve": (1, window.results.improve_button.click),
            "pick another answer": (1, self._pick_answer),
            "compare": (0.5, lambda: window.comparisons.open(pick(list(COMPARISONS)))),
            "close the comparison": (3, window.comparisons.close),
            "start a study": (1.5, self._start_study),
            "cancel a study": (1, lambda: self._in_a_study(lambda study: study.run_bar.cancel_button.click())),
            "resume a study": (1, lambda: self._in_a_study(lambda study: study.resume_button.click())),
            "open from a gallery": (3, lambda: self._in_a_study(self._open_from_gallery)),
            "close a study": (1, lambda: self._in_a_study(window.studies.close)),
            "turn a study's page": (4, lambda: self._in_a_study(self._turn_page)),
            "review": (5, lambda: self._in_a_study(self._review)),
            "sign off": (2, lambda: self._in_a_study(self._sign_off)),
            "probe": (0.5, lambda: self._in_a_study(lambda study: study.probes.standard_button.click())),
            "switch views": (
                4,
                lambda: window.workspace.setCurrentIndex(pick([0, 1, 1, 1, window.workspace.count() - 1])),
            ),
            "step": (5, lambda: window.workspace.browsing.step(pick([-1, 1]))),
            "switch tabs": (2, lambda: window.modes.setCurrentIndex(pick([0, 0, 0, 1]))),
            "play": (2, window.stage.player.toggle),
            "view": (2, lambda: pick([*window.stage.views.values(), window.stage.as_seen]).trigger()),
            "zoom": (2, lambda: window.canvas.zoom(pick([0.7, 1.4]))),
            "cancel": (5, window.escape),
            "wait": (6, lambda: wait(0.15)),
            "close": (0.4, self._restart),
        }

    def _new_window(self) -> MainWindow:
        window = MainWindow()
        window.show()
        window.start(self.random.choice([EXAMPLES[0].picture, None]))
        window.question.form.max_calls.setValue(150)
        if self.random.random() < 0.8:  # Most actions need a model, and a busy machine may cancel every choice of one.
            window.opener.open_model(ModelChoice(EXAMPLES[0].model))
            window.workbench.preview.finish()
        return window

    def _restart(self) -> None:
        self.close()
        self.window = self._new_window()

    def _save(self) -> None:
        bench = self.window.workbench
        if bench.document.segments:
            bench.export(save_project(bench.document.to_project(), self.project), self.project)

    def _pick_answer(self) -> None:
        answers = self.window.results.answers
        if answers.isVisible():
            QTest.keyClick(answers, self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))

    def _start_study(self) -> None:
        self.window.opener.open_files([self.pictures])
        self.window.workbench.preview.finish()  # The dialog comes once the model is there.

    def _in_a_study(self, action: Callable[[StudyView], object]) -> None:
        if studies := list(self.window.studies.views.values()):
            self.tally["(actions in a study)"] += 1
            action(self.random.choice(studies))

    def _turn_page(self, study: StudyView) -> None:
        self.window.workspace.setCurrentWidget(study)
        if study.findings:
            study.pages.setCurrentIndex(self.random.randrange(study.pages.count()))

    def _review(self, study: StudyView) -> None:
        page, pick = study.review, self.random.choice
        if study.findings:
            study.pages.setCurrentWidget(page)
            buttons: list[Callable[[], object]] = [each.click for each in (*page.form.verdicts.values(), page.form.pin)]
            buttons += [partial(page.step, pick([-1, 1])), study.reviewing.undo, study.reviewing.redo]
            pick(buttons)()
            if page.files and self.random.random() < 0.3:
                change = pick([{"exclusion": pick(["", "blurred"])}, {"classes": [0]}, {"group": pick(["", "dot"])}])
                study.reviewing.mark([pick(page.files)], **change)  # type: ignore[arg-type]

    def _sign_off(self, study: StudyView) -> None:
        if study.findings:
            study.pages.setCurrentWidget(study.figures)
            self.random.choice([study.figures.criteria.add_button, *study.signoff.decisions.values()]).click()

    def _open_from_gallery(self, study: StudyView) -> None:
        deadline = time.monotonic() + GALLERY_SECONDS
        gaps_until(
            lambda: bool(study.pictures.gallery.rows) or not study.findChildren(Worker) or time.monotonic() > deadline
        )
        if rows := study.pictures.gallery.rows:
            self.tally["(pictures opened from a gallery)"] += 1
            study.pictures.gallery.setCurrentIndex(
                study.pictures.gallery.model().index(self.random.randrange(len(rows)), 0)
            )
            study.pictures.gallery.open_current()

    def _drag(self) -> None:
        viewport, draw = self.window.canvas.viewport(), self.random.randrange
        points = [QPoint(draw(viewport.width()), draw(viewport.height())) for _ in range(draw(1, 5))]
        if viewport.isVisible():
            QTest.mousePress(viewport, LEFT, self.random.choice(KEYS), points[0])
            for point in points[1:]:
                QTest.mouseMove(viewport, point)
            QTest.mouseRelease(viewport, LEFT, pos=points[-1])

    def _answer_dialog(self) -> None:
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            save = dialog.button(QMessageBox.StandardButton.Save)
            self.random.choice([each for each in dialog.buttons() if each is not save]).click()
        elif isinstance(dialog, StudyDialog):
            self.tally["(studies started)"] += 1
            dialog.start_button.click()
        elif isinstance(dialog, QDialog):
            dialog.done(self.random.randrange(2))


def megabytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


class FailOnError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        os.environ["COUNTERLENS_DATA"] = data
        prepare_process(QApplication([]))
        logging.getLogger().addHandler(FailOnError(logging.ERROR))
        sys.excepthook = lambda *error: logging.error("Unexpected", exc_info=error)
        soak = Soak(options.seed, Path(data))
        for done in range(1, options.actions + 1):
            soak.act()
            if done % 500 == 0:
                soak.settle()
                print(f"{done} actions: {megabytes()} MB", flush=True)
        soak.settle()
        soak.close()
        print(dict(soak.tally))
