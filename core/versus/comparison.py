"""Two models on the same pictures: what the later one fixed, and what it broke."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from counterlens.core.errors import InputError
from counterlens.core.studies.baseline import shared_classes
from counterlens.core.studies.findings import Findings
from counterlens.core.validation.rates import Rate
from counterlens.core.versus.pairs import Classes, Pair, Reason, pair_up
from counterlens.core.versus.reliance import RelianceChange, reliance_changes
from counterlens.core.versus.statistics import mcnemar, paired_interval

SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False)
class Versus:
    """`pairs` are the pictures that both models answered, and `judged` those with a true class that counts.

    `differing` are the others on which the models disagree. `sensitivity` is by true class, the earlier model's first.
    """

    earlier: Findings
    later: Findings
    classes: Classes
    pairs: list[Pair]
    left_out: Counter[Reason]
    judged: int
    fixed: list[Pair]
    newly_wrong: list[Pair]
    wrong_in_both: list[Pair]
    differing: list[Pair]
    sensitivity: dict[int, tuple[Rate, Rate]]
    reliance: list[RelianceChange]

    @property
    def accuracy(self) -> tuple[Rate, Rate]:
        """The earlier model's, and the later one's."""
        most = self.judged - len(self.wrong_in_both)
        return Rate(most - len(self.fixed), self.judged), Rate(most - len(self.newly_wrong), self.judged)

    @property
    def gain(self) -> float | None:
        """In accuracy, from -1 to 1."""
        return (len(self.fixed) - len(self.newly_wrong)) / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float]:
        return paired_interval(len(self.fixed), len(self.newly_wrong), self.judged)

    @property
    def p_value(self) -> float | None:
        """Of McNemar's exact test. None if no picture is judged."""
        return mcnemar(len(self.fixed), len(self.newly_wrong)) if self.judged else None

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANT

    @property
    def corrected_elsewhere(self) -> list[Pair]:
        """Those whose true class follows a correction in the earlier study alone."""
        return [p for p in self.pairs if p.earlier.row.mark.classes is not None and p.later.row.mark.classes is None]

    @property
    def is_finished(self) -> bool:
        return self.earlier.is_finished and self.later.is_finished

    def as_data(self, file: Callable[[Pair], str] = lambda pair: pair.file) -> dict[str, Any]:
        """The figures of `counterlens versus --json`."""
        low, high = self.interval if self.judged else (None, None)
        models = (each.manifest.model for each in (self.earlier, self.later))
        lists = {key: getattr(self, key) for key in ("fixed", "newly_wrong", "wrong_in_both", "differing")}
        return {
            **_both({"name": model.name, "sha256": model.sha256} for model in models),
            "finished": self.is_finished,
            "pictures": self.judged,
            "left_out": dict(+self.left_out),
            **{key: [file(pair) for pair in pairs] for key, pairs in lists.items()},
            "p_value": self.p_value,
            "accuracy": _both(each.as_data() for each in self.accuracy),
            "gain": {"value": self.gain, "low": low, "high": high},
            "sensitivity": [
                {"class": self.classes.names[index], "pictures": rates[0].total} | _both(r.as_data() for r in rates)
                for index, rates in self.sensitivity.items()
            ],
            "reliance": [
                {"class": self.classes.names[each.index], "part": each.part, "clear": each.is_clear}
                | _both(p and {"value": p.share, "low": p.low, "high": p.high} for p in (each.earlier, each.later))
                for each in self.reliance
            ],
        }


def compare_studies(earlier: Findings, later: Findings) -> Versus:
    """Hold two models' studies of the same pictures against each other. Raises `InputError` if they do not compare."""
    old, new = earlier.manifest, later.manifest
    classes = Classes.of(earlier, later, shared_classes(old.model, new.model, old.plan.meanings, new.plan.meanings))
    pairs, left_out = pair_up(earlier, later, classes)
    if not pairs:
        raise InputError(_why_no_pairs(earlier, later, left_out))
    judged = [pair for pair in pairs if pair.truth is not None]

    def where(earlier_right: bool, later_right: bool) -> list[Pair]:
        return [pair for pair in judged if (pair.earlier.is_right, pair.later.is_right) == (earlier_right, later_right)]

    lists = where(False, True), where(True, False), where(False, False)
    differing = [pair for pair in pairs if pair.truth is None and _differ(pair, classes)]
    figures = _sensitivity(judged), reliance_changes(pairs, classes)
    return Versus(earlier, later, classes, pairs, left_out, len(judged), *lists, differing, *figures)


def _differ(pair: Pair, classes: Classes) -> bool:
    """By the top class, unless all the labels of both models are on record."""
    old, new = pair.earlier.row, pair.later.row
    if old.labels is not None and new.labels is not None:
        return bool((pair.earlier.said ^ pair.later.said) & classes.shared)
    assert old.predicted and new.predicted
    return classes.of_earlier.get(old.predicted.index) != classes.of_later.get(new.predicted.index)


def _sensitivity(judged: Sequence[Pair]) -> dict[int, tuple[Rate, Rate]]:
    cases = [(index, pair) for pair in judged for index in pair.truth or ()]
    totals = Counter(index for index, _ in cases)
    old = Counter(index for index, pair in cases if index in pair.earlier.said)
    new = Counter(index for index, pair in cases if index in pair.later.said)
    return {index: (Rate(old[index], total), Rate(new[index], total)) for index, total in sorted(totals.items())}


def _why_no_pairs(earlier: Findings, later: Findings, left_out: Counter[Reason]) -> str:
    if left_out["changed"] and not (left_out["bad"] or left_out["excluded"]):
        return "The two studies have no picture in common: files of the same name differ in what they hold."
    for each in (earlier, later):
        if not each.is_finished:
            done = f"{len(each.rows):,} of {each.manifest.pictures:,} pictures"
            return f"No picture has both models' answers yet: the study of {each.manifest.model.name} has done {done}."
    if left_out["bad"] or left_out["excluded"]:
        return "Every picture that the two studies share is excluded, or could not be studied."
    return "The two studies have no picture in common; study the same folder with both models."


def _both(values: Iterable[object]) -> dict[str, Any]:
    return dict(zip(("earlier", "later"), values, strict=True))
