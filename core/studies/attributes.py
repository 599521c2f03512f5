"""A study's attribute tables: summed up by class, and in full for a spreadsheet."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from counterlens.core.attributes.wording import ARROWS
from counterlens.core.models.scales import PERCENT, RAW, SCALES
from counterlens.core.studies.rows import Row
from counterlens.core.tables.writing import CsvValue

HEADER = ("Score of", "Change", "Pictures", "Reached", "Mean share")
REMARK = "Each change's share of the change in a class's score, in percentage points unless it has a scale of its own."
LESS_CONTROL = " What is borrowed counts by how far it exceeds the control, which borrows from the picture's own class."
TABLE_KEYS = ("class", "score", "score_before", "score_after", "out_of_range")
CHANGE_KEYS = ("name", "direction", "strength", "value", "standard_error", "reached", "already_present")
FURTHER_KEYS = ("amount", "unit", "part", "low", "high", "control", "shared")


def mean_shares(rows: Sequence[Row]) -> list[list[str]]:
    """The rows under `HEADER`, the strongest first within a class. What was already so, or is unreal, is left out."""
    shares = defaultdict(list)
    scale = PERCENT
    for table in (row.attributes for row in rows if row.attributes and not row.attributes.out_of_range):
        scale = SCALES.get(table.score, RAW)
        for share in table.contributions:
            if share.credited and not share.already_present:
                change = f"{ARROWS[share.direction]} {share.name}" if share.control is None else share.name
                shares[table.scored, change].append(share)
    means = {key: statistics.fmean(each.value - (each.control or 0) for each in shares[key]) for key in shares}
    return [
        [
            *key,
            f"{len(shares[key]):,}",
            f"{sum(each.reached for each in shares[key]):,}",
            scale.change(means[key]),
        ]
        for key in sorted(shares, key=lambda key: (key[0], -abs(means[key])))
    ]


def data_rows(lines: Iterable[dict[str, Any]]) -> Iterator[list[CsvValue]]:
    """A header, then a row per picture and change."""
    yield ["file", *TABLE_KEYS, "attribute", *CHANGE_KEYS[1:], *FURTHER_KEYS]
    for line in lines:
        if table := line.get("attributes"):
            for share in table["contributions"]:
                yield [line["file"], *(table[key] for key in TABLE_KEYS), *map(share.get, CHANGE_KEYS + FURTHER_KEYS)]
