"""Rows as text: for a spreadsheet, the clipboard or a terminal."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from counterlens.core.files import writing

SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")

CsvValue = str | float | None
CsvRows = list[list[CsvValue]]
"""A header row and the rows under it."""


def as_text(rows: Sequence[Sequence[CsvValue]], delimiter: str = "\t") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return "".join(f"{_line(row, delimiter)}\n" for row in rows)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """For a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def write_rows(rows: Iterable[Sequence[CsvValue]], path: Path) -> None:
    """As CSV, a row at a time."""
    with writing(path) as file:
        file.write(codecs.BOM_UTF8)  # It tells Excel the encoding.
        file.writelines(as_text([row], ",").encode(errors="backslashreplace") for row in rows)


def _line(row: Sequence[CsvValue], delimiter: str) -> str:
    """The writer quotes a carriage return only if its own line ending has one."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\r\n").writerow(map(_inert, row))
    return text.getvalue().removesuffix("\r\n")


def _inert(cell: CsvValue) -> CsvValue:
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell if SIGNED_NUMBER.fullmatch(cell) else f"'{cell}"
    return cell
