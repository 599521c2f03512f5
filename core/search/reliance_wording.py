"""Reliance as a sentence, a table and plain data."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from counterlens.core.models.scales import percent
from counterlens.core.results.phrases import Name, Note, Sentence, listed
from counterlens.core.results.result import ShareRow, ShareTable
from counterlens.core.search.reliance import Obstacle, Reliance

NOTABLE, MOST_NAMED = 0.1, 3
GRADES = {0.9: "almost wholly ", 0.5: "mostly ", 0: ""}
"""By the least share that the first part is known to have."""
MEANING = (
    "A part's share is how much of the evidence for the class goes when it is removed, counting only what holds "
    "with two fills. The empty background's tint counts for the part that holds it, and so does whatever the outlines "
    "miss: where that part has a large share, look at the outlines first."
)
DOUBTFUL = "The outlines of the parts are doubtful on this picture. Look at them before you trust the result."


def whole_percents(shares: Sequence[float]) -> list[str]:
    """They add up to 100%, since the points lost in rounding go to those that lost most."""
    exact = 100 * np.array(shares)
    points = np.floor(exact).astype(int)
    points[np.argsort(points - exact, kind="stable")[: 100 - points.sum()]] += 1
    return [f"{each}%" for each in points]


def the(part: str) -> Sentence:
    return [Name(part)] if part.casefold().startswith("the ") else ["the ", Name(part)]


def what_counts(part: str, share: float, tint: float) -> Sentence:
    return [*["the tint of "] * (tint > share / 2), *the(part)]


def relies_on(label: str, shares: dict[str, float], tints: dict[str, float], least: float | None = None) -> Sentence:
    """`shares` and `tints` are by part. `least` is how low the largest share may be, if it is not known exactly."""
    texts = dict(zip(shares, whole_percents(list(shares.values())), strict=True))
    first, *others = sorted(shares, key=lambda part: -shares[part])

    def told(part: str) -> Sentence:
        return [*what_counts(part, shares[part], tints[part]), f" ({texts[part]})"]

    grade = next(text for bound, text in GRADES.items() if (shares[first] if least is None else least) >= bound)
    notable = [part for part in others if shares[part] >= NOTABLE][: MOST_NAMED - 1]
    slight = [part for part in others if shares[part] < NOTABLE]
    words = ["For ", Name(label), f", the model relies {grade}on "]
    if grade and notable:
        words += [*told(first), ", then on ", *listed(map(told, notable))]
    else:
        words += listed(map(told, [first, *notable]))
    if 0 < len(slight) < MOST_NAMED:
        words += [", and hardly on ", *listed(map(the, slight), "or")]
    return [*words, "."]


def cannot_judge(label: str, finding: Obstacle, only: str | None) -> Sentence:
    reasons = {"blank": ["an empty field is ", Name(label), " too"], "weak": ["the result depends on the fill"]}
    words = [Name(label), " cannot be judged by taking parts away: ", *reasons[finding], "."]
    return [*words, " Only ", *the(only), " moves its score."] if only else words


def sentence(reliance: Reliance) -> Sentence:
    label, parts = reliance.predicted.label, reliance.parts
    if reliance.finding:
        return cannot_judge(label, reliance.finding, reliance.only)
    return relies_on(label, {each.name: each.share or 0 for each in parts}, {each.name: each.tint for each in parts})


def notes(reliance: Reliance) -> list[Note]:
    return [Note("".join(sentence(reliance))), *[Note(DOUBTFUL, True)] * reliance.doubtful]


def table(reliance: Reliance) -> ShareTable:
    """The largest share comes first."""
    parts = reliance.parts
    texts = ["–"] * len(parts) if reliance.finding else whole_percents([each.share or 0 for each in parts])
    rows = [
        ShareRow((each.name, percent(each.area), text), None if each.share is None else (0, each.share), each.segments)
        for each, text in sorted(zip(parts, texts, strict=True), key=lambda pair: -(pair[0].share or 0))
    ]
    return ShareTable(f"What {reliance.predicted.label} relies on", ("Part", "Area", "Share"), rows, values=2)


def as_data(reliance: Reliance) -> dict[str, Any]:
    return {
        "class": reliance.predicted.label,
        "sentence": "".join(sentence(reliance)),
        "finding": reliance.finding,
        "only": reliance.only,
        "doubtful": reliance.doubtful,
        "parts": [asdict(each) | {"segments": list(each.segments)} for each in reliance.parts],
    }
