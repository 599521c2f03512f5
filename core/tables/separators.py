"""Splitting lines into cells, at whichever separator a table was saved with."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

SEPARATORS = "\t;,|"
WHOLE = r"(?:[.,]0+)?(?:[eE]\+?0+)?"
INDEX = re.compile(rf"\s*'?(\d{{1,9}}){WHOLE}\s*")
"""A cell with a whole number, as spreadsheets and NumPy save one."""
ZERO = r"0(?:[.,]0+)?(?:e[+-]?[0-9]+)?"
FLAG = re.compile(rf"(?i)'?(?:(?P<yes>1{WHOLE}|true|yes|[yx✓✔])|(?P<no>{ZERO}|false|no|n)|-1{WHOLE}|n/?a|nan|[?-]|)")
"""A cell that says yes or no, or leaves that open."""


def likely_separators(lines: Sequence[str], among: str = SEPARATORS) -> list[str]:
    """Those that occur, the one on most lines first. The caller decides among them by what the cells then hold."""
    uses = {separator: sum(separator in line for line in lines) for separator in among}
    return sorted(filter(uses.get, uses), key=lambda separator: -uses[separator])


def split_rows(lines: Iterable[str], separator: str, *, skip_spaces: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells. Raises `csv.Error`."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces)
    return ((reader.line_num, row) for row in reader)
