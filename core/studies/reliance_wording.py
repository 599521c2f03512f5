"""A study's reliance as sentences, the lines of a chart, and plain data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from counterlens.core.models.scales import percent
from counterlens.core.results.phrases import Name, Note, Sentence, count, listed
from counterlens.core.search import reliance_wording as one
from counterlens.core.studies.reliance import ClassReliance, PartFigures, StudyReliance
from counterlens.core.tables.writing import CsvRows

TITLE = "What the model relies on"
HEADER = ("Class and part", "Share", "95% interval", "Area", "Leads in")
COLUMNS = ("class", "part", "pictures", "share", "low", "high")
REMARK = (
    "By what the model says: each part's share of the evidence, its area, and the pictures in which its share is the "
    "largest."
)
LEFT_OUT = "The taught parts are unsure of these pictures. Correct a few and teach again, and they may count too."
MOST_CLASSES, FEWEST_EXCEPTIONS = 6, 3


class ChartLine(NamedTuple):
    """A class, or one `part` of it. Each of `bars` is a start and a length, from 0 to 1, and a colour."""

    cells: tuple[str, ...]
    bars: list[tuple[float, float, str]]
    interval: tuple[float, float] | None = None
    part: str | None = None


def headline(reliance: StudyReliance, classes: Sequence[str]) -> Sentence:
    """The classes with most pictures, grouped by the parts that the figures cannot tell from the first."""
    shown = reliance.largest(MOST_CLASSES)
    groups: dict[tuple[str, ...], list[Sentence]] = defaultdict(list)
    unjudged: list[str] = []
    exceptions: list[str] = []
    for each in shown:
        if each.finding:
            unjudged += [" ", *one.cannot_judge(classes[each.index], each.finding, each.only)]
        else:
            groups[tuple(_foremost(each))].append([Name(classes[each.index])])
            exceptions += _exception(each, classes[each.index])
    clauses = [["on ", *parts, " for ", *listed(names)] for parts, names in groups.items()]
    if not clauses:
        return unjudged[1:] or ["No picture has outlines that are sure enough to tell what the model relies on."]
    start = [
        "In its commonest classes, the" if len(shown) < len(reliance.classes) else "The",
        " model relies most ",
    ]
    return [*start, *[piece for clause in clauses for piece in ("; ", *clause)][1:], ".", *exceptions, *unjudged]


def _foremost(figures: ClassReliance) -> Sentence:
    """The first part, and those whose intervals meet its own."""
    first, *others = figures.parts
    close = [each for each in others if (each.share or 0) >= one.NOTABLE and (each.high or 0) >= (first.low or 0)]
    parts = sorted([first, *close][: one.MOST_NAMED], key=lambda each: each.name)
    return listed(one.what_counts(each.name, each.share or 0, each.tint) for each in parts)


def _exception(figures: ClassReliance, label: str) -> Sentence:
    """A mean would hide a shortcut that only some pictures have."""
    part = max(figures.parts, key=lambda each: each.exceptions)
    if part.exceptions < FEWEST_EXCEPTIONS:
        return []
    some = f" In {part.exceptions:,} of the {len(figures.judged):,} pictures that it calls "
    return [some, Name(label), ", it relies mostly on ", *one.the(part.name), "."]


def class_sentence(figures: ClassReliance, classes: Sequence[str]) -> Sentence:
    label, parts = classes[figures.index], figures.parts
    if figures.finding:
        return one.cannot_judge(label, figures.finding, figures.only)
    shares, tints = {each.name: each.share or 0 for each in parts}, {each.name: each.tint for each in parts}
    words = list(one.relies_on(label, shares, tints, parts[0].low))
    words += _exception(figures, label)
    reasons = {"with doubtful outlines": figures.doubtful, "that could not be judged": len(figures.unjudged)}
    if left_out := [[f"{number:,} {reason}"] for reason, number in reasons.items() if number]:
        words += [" Left out: ", *listed(left_out), "."]
    return words


def notes(reliance: StudyReliance) -> list[Note]:
    doubtful = f"Reliance leaves out {count(len(reliance.doubtful), 'picture')} with doubtful outlines."
    without = f"Reliance leaves out {count(reliance.without_parts, 'picture')} with no named parts to compare."
    return [Note(doubtful, True)] * bool(reliance.doubtful) + [Note(without, True)] * bool(reliance.without_parts)


def chart(figures: ClassReliance, classes: Sequence[str]) -> Iterator[ChartLine]:
    """The class with all its parts in one bar, and then each of them with its interval."""
    parts, shares = figures.parts, [each.share or 0 for each in figures.parts]
    title = f"{classes[figures.index]} ({len(figures.judged or figures.unjudged):,})"
    if figures.finding:
        yield ChartLine((title, "–", "not judged", "", ""), [])
        return
    starts = accumulate(shares, initial=0.0)
    yield ChartLine((title, "", "", "", ""), list(zip(starts, shares, (each.colour for each in parts), strict=False)))
    for part, share, text in zip(parts, shares, one.whole_percents(shares), strict=True):
        low, high = part.low or 0, part.high or 0
        cells = (part.name, text, f"{100 * low:.0f}–{high:.0%}", percent(part.area), f"{part.leads:,}")
        yield ChartLine(cells, [(0, share, part.colour)], (low, high), part.name)


def data_rows(reliance: StudyReliance, classes: Sequence[str]) -> CsvRows:
    """A class that cannot be judged has no pictures and no figures."""
    rows: CsvRows = [list(COLUMNS)]
    for each in reliance.classes:
        rows += [[classes[each.index], p.name, len(each.judged), p.share, p.low, p.high] for p in each.parts]
    return rows


def as_data(reliance: StudyReliance, classes: Sequence[str]) -> dict[str, Any]:
    return {
        "sentence": "".join(headline(reliance, classes)),
        "doubtful": len(reliance.doubtful),
        "without_parts": reliance.without_parts,
        "classes": [
            {
                "class": classes[each.index],
                "sentence": "".join(class_sentence(each, classes)),
                "pictures": len(each.judged),
                "unjudged": len(each.unjudged),
                "doubtful": each.doubtful,
                "finding": each.finding,
                "only": each.only,
                "parts": list(map(_part_data, each.parts)),
            }
            for each in reliance.classes
        ],
    }


def _part_data(part: PartFigures) -> dict[str, Any]:
    return {key: value for key, value in vars(part).items() if key not in ("colour", "exceptions")}
