"""A study's answers held against its true classes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.rows import Row
from counterlens.core.validation.curves import Calibration, Curve
from counterlens.core.validation.figures import Answer, Confusion, Validation


@dataclass(frozen=True)
class Performance:
    """Independent labels have no `confusion`, as none is given in place of another. A raw score has no `calibration`.

    There are `curves` for the classes with a threshold, and for the second of just two.
    """

    validation: Validation
    confusion: Confusion
    calibration: Calibration | None
    curves: dict[int, Curve]

    @classmethod
    def of(cls, rows: Sequence[Row], manifest: StudyManifest) -> "Performance":
        rule = manifest.model.profile.rule
        known = [(row, row.truth.index, row.predicted) for row in rows if row.truth and row.predicted]
        answers, labelled = _answers(rows, manifest), {}
        for index, scores in _scores([row for row, *_ in known], manifest).items():
            is_true = np.array([index in each.present for each in answers])
            is_known = is_true | [each.lacks(index) for each in answers]
            labelled[index] = scores[is_known], is_true[is_known]
        curves = {index: curve for index, pair in labelled.items() if (curve := Curve.of(*pair))}
        pairs = Counter((true, said.index) for _, true, said in known if not rule.is_multi_label)
        calibration = None
        if rule.is_multi_label and curves:
            calibration = Calibration.of(*map(np.concatenate, zip(*(labelled[each] for each in curves), strict=True)))
        elif pairs and not rule.is_raw:
            scores = np.array([said.certainty for *_, said in known])
            calibration = Calibration.of(scores, np.array([each.is_right for each in answers]))
        return cls(Validation.of(answers, real_classes(manifest)), Confusion(pairs), calibration, curves)


def validate(rows: Sequence[Row], manifest: StudyManifest) -> Validation:
    return Validation.of(_answers(rows, manifest), real_classes(manifest))


def real_classes(manifest: StudyManifest) -> list[int]:
    """Without unused outputs, and a multi-label model's "no label"."""
    labels = manifest.model.labels
    unused = () if manifest.model.profile.rule.is_single else set(labels.unused)
    return [index for index in range(len(labels.names)) if index not in unused]


def _answers(rows: Sequence[Row], manifest: StudyManifest) -> list[Answer]:
    known = [(row, row.truth.index, row.predicted.index) for row in rows if row.truth and row.predicted]
    if not manifest.model.profile.rule.is_multi_label:
        return [Answer((true,), None, (said,), not row.mistake) for row, true, said in known]
    # A line without `lacks` knows only of the absent labels that were given, which would make specificity 0%.
    return [Answer(row.present, row.absent if row.lacks else (), row.said, not row.mistake) for row, *_ in known]


def _scores(rows: Sequence[Row], manifest: StudyManifest) -> dict[int, Floats]:
    """Those of all `rows` or of none, since a curve of some would not pass through the operating point."""
    rule = manifest.model.profile.rule
    limited = sorted(rule.limits(len(manifest.classes)))
    if rows and all(row.scores for row in rows):
        scores = np.frombuffer(b"".join(row.scores for row in rows), "<f8").reshape(len(rows), -1)
        return dict(zip(limited, scores.T, strict=True))
    if not rows or rule.is_multi_label or len(manifest.classes) != 2:
        return {}
    index, said = next(iter(limited), rule.positive), [row.predicted for row in rows if row.predicted]
    if rule.is_raw:
        return {index: np.array([each.score for each in said])}
    return {index: np.array([each.certainty if each.index == index else 1 - each.certainty for each in said])}
