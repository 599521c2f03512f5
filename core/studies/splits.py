"""Groups of a study's pictures, by a further column of its table of true classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

import msgspec
import numpy as np

from counterlens.core.errors import InputError
from counterlens.core.files import is_file, read_text
from counterlens.core.names import plain, plain_name
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.rows import Row
from counterlens.core.studies.store import COLUMNS, Store
from counterlens.core.tables.class_names import ClassNames
from counterlens.core.tables.truth import from_table

MOST_VALUES, MOST_NUMBERS, BANDS = 40, 12, 4
NUMBER = re.compile(r"[-+]?\d{1,12}([.,]\d+)?([eE][-+]?\d{1,2})?")
UNKNOWN, NOT_GIVEN, OTHERS = ("", "?", "-", "n/a", "nan"), "(not given)", "(all others)"


def read_columns(store: Store, manifest: StudyManifest, rows: Sequence[Row]) -> Mapping[str, Mapping[str, str]]:
    """As they were at the last run. A study that kept none takes them from its table, while that is there."""
    with suppress(InputError, ValueError):
        if is_file(store.folder / COLUMNS):
            return msgspec.json.decode(read_text(store.folder / COLUMNS), type=dict[str, dict[str, str]])
    plan, model = manifest.plan, manifest.model
    with suppress(InputError):
        if plan.truth and rows:
            names = ClassNames(model.labels, plan.meanings, multi_label=model.profile.rule.is_multi_label)
            return from_table(plan.truth, [row.file for row in rows], names, plan.folder, plan.column).further
    return {}


def split_rows(rows: Sequence[Row], cells: Mapping[str, str]) -> dict[str, list[Row]]:
    """Typings of one value count as one. Many numbers, such as ages, go into quarters, and rare values together."""
    rows = [row for row in rows if row.truth and row.predicted]
    uses = Counter(cells.get(row.file, "") for row in rows)
    groups = _group_names({cell: number for cell, number in uses.most_common() if plain(cell) not in UNKNOWN})
    found: dict[str, list[Row]] = {name: [] for name in (*groups.values(), NOT_GIVEN)}
    for row in rows:
        found[groups.get(cells.get(row.file, ""), NOT_GIVEN)].append(row)
    return {name: members for name, members in found.items() if members}


def _group_names(uses: Mapping[str, int]) -> dict[str, str]:
    """For each cell, in the order in which to show them. `uses` has the commonest first."""
    numbers = {cell: float(cell.replace(",", ".")) for cell in uses if NUMBER.fullmatch(cell)}
    if len(numbers) > MOST_NUMBERS:  # Fewer may be codes, and version 1.1 is not 1.10.
        return _bands(numbers, uses) | _group_names({cell: uses[cell] for cell in uses if cell not in numbers})
    typings = defaultdict(list)
    for cell in uses:
        typings[plain(unicodedata.normalize("NFKC", cell)).rstrip(".")].append(cell)
    ranked = sorted(typings, key=lambda key: -sum(uses[cell] for cell in typings[key]))
    shown = sorted(ranked[:MOST_VALUES], key=lambda key: (numbers.get(key, np.inf), key))
    names = {cell: plain_name(typings[key][0]) for key in shown for cell in typings[key]}
    return names | {cell: OTHERS for key in ranked[MOST_VALUES:] for cell in typings[key]}


def _bands(numbers: Mapping[str, float], uses: Mapping[str, int]) -> dict[str, str]:
    values = np.repeat(list(numbers.values()), [uses[cell] for cell in numbers])
    ends, names = np.quantile(values, np.arange(1, BANDS + 1) / BANDS, method="lower"), {}
    for low, high in pairwise([-np.inf, *np.unique(ends)]):
        band = {cell: number for cell, number in numbers.items() if low < number <= high}
        name = " to ".join(f"{each:.12g}" for each in sorted({min(band.values()), high}))
        for cell in band:
            names[cell] = name
    return names
