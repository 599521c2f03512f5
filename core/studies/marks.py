"""What a reviewer says: about one picture, and about the model."""

from dataclasses import dataclass
from typing import Literal

from counterlens.core.validation.criteria import Criterion

Verdict = Literal["right", "wrong", "unsure"]
Decision = Literal["accept", "limit", "reject"]
VERDICTS: dict[Verdict, str] = {"right": "Right reason", "wrong": "Wrong reason", "unsure": "Unsure"}
DECISIONS: dict[Decision, str] = {"accept": "Accepted", "limit": "Accepted with limits", "reject": "Rejected"}


@dataclass(frozen=True, slots=True)
class Mark:
    """`classes` correct the true ones, and `exclusion` is the reason for leaving the picture out of all figures.

    `result` identifies the result that got the `verdict`, and `content` the picture. If that `has_twin` in the study,
    its content does not tell where it went when it is moved.
    """

    verdict: Verdict | None = None
    comment: str = ""
    classes: tuple[int, ...] | None = None
    exclusion: str = ""
    group: str = ""
    pinned: bool = False
    result: str = ""
    content: str = ""
    has_twin: bool = False

    @property
    def changes_figures(self) -> bool:
        return self.classes is not None or bool(self.exclusion)


@dataclass(frozen=True)
class Signoff:
    """`split` is a column of the table of true classes, and `compared_with` the folder of another model's study.

    `basis` identifies the figures on which the `decision` was taken.
    """

    criteria: tuple[Criterion, ...] = ()
    split: str = ""
    findings: str = ""
    decision: Decision | None = None
    conclusion: str = ""
    reviewer: str = ""
    basis: str = ""
    compared_with: str = ""
