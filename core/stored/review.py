"""A line of a study's `review.jsonl`. docs/formats.md describes the format."""

from typing import Literal

from msgspec import Struct

from counterlens.core.stored.formats import Format


class Mark(Struct):
    verdict: Literal["right", "wrong", "unsure"] | None
    comment: str
    classes: list[int] | None
    exclusion: str
    group: str
    pinned: bool
    result: str
    content: str
    has_twin: bool


class Criterion(Struct):
    measure: Literal["sensitivity", "specificity", "precision", "accuracy"]
    least: float
    index: int | None


class Signoff(Struct):
    criteria: list[Criterion]
    split: str
    findings: str
    decision: Literal["accept", "limit", "reject"] | None
    conclusion: str
    reviewer: str
    basis: str
    compared_with: str


class Action(Struct):
    kind: Literal["do", "undo", "redo"]
    title: str
    time: str
    marks: dict[str, Mark | None]
    signoff: Signoff | None


REVIEW_FORMAT = Format(Action)
