"""Class names in lines of text: bare, after a number or a synset, or in a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from counterlens.core.errors import InputError, first_line
from counterlens.core.names import plain_name
from counterlens.core.tables.labels import NUMBER_SIGN, Entry
from counterlens.core.tables.separators import INDEX, SEPARATORS, likely_separators, split_rows

SYNSET = re.compile(r"n\d{8}")
AFTER_SYNSET = re.compile(r"(n\d{8})[\s,;:]+(\S.*)")
NUMBERED_LINE = re.compile(r"([0-9]{1,9})(?:\s*[:=]\s*|[.)]\s+|\s+-\s+|\s+)(\S.*)")
NAME_HEADING = re.compile(r"(?i).*name.*|labels?|class(es)?|category|species")
INDEX_HEADING = re.compile(r"(?i)(.*[\W_]|class|label)?(id|index|idx|number|no\.?)|#")
QUOTED_CELL = re.compile(rf'(?<![^\r\n{SEPARATORS}])"(?:[^"]|""){{0,500}}"(?![^\r\n{SEPARATORS}])')
MOST_HEADING_LINES = 5

Row = list[str]


def entries_in_lines(text: str, *, is_table: bool) -> list[Entry]:
    """`is_table` says that the file calls itself a table, so that a first line such as "name" is a heading."""
    if is_table:
        text = QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)
    lines = [line for line in text.splitlines() if line.strip(f' "\xa0{SEPARATORS}')]
    if not lines:
        return []
    separators = likely_separators(lines)
    rows = _rows(lines, separators[0]) if separators else [[line] for line in lines]
    has_number_heading = is_table and any(INDEX_HEADING.fullmatch(cell.strip()) for cell in rows[0])
    if has_number_heading and (len(rows) == 1 or all(len(row) == 1 for row in rows)):
        raise InputError("it has a heading for class numbers, but no names")
    entries = (
        next(filter(None, (_numbered_table(_rows(lines, each), each) for each in separators)), None)
        or _numbered_lines([line.strip() for line in lines])
        or (is_table and _named_column(rows))
        or [(name,) for name in (rows[0] if len(lines) == 1 else (line.strip().strip(SEPARATORS) for line in lines))]
    )
    return [(*_without_synset(_clean(name)), *ids) for name, *ids in entries]


def in_index_order(numbered: list[tuple[int, Entry]]) -> list[Entry]:
    """Numbers run from 0, in any order. A list that counts from 1 is taken only if it stands in that order."""
    indices = [index for index, _ in numbered]
    if indices == list(range(1, len(indices) + 1)):
        return [(*entry, as_id(index)) for index, entry in numbered]
    if repeated := [index for index, uses in Counter(indices).items() if uses > 1]:
        raise InputError(f"class {repeated[0]} is listed twice")
    if missing := set(range(len(indices))) - set(indices):
        raise InputError(f"it has no class {min(missing)}; the numbers must run from 0 without a gap")
    return [entry for _, entry in sorted(numbered)]


def as_id(value: object) -> str:
    number = INDEX.fullmatch(str(value))
    return f"{NUMBER_SIGN}{int(number[1])}" if number else _clean(str(value))


def with_ids(names: Sequence[str], columns: Iterable[tuple[str, Sequence[object]]]) -> list[Entry]:
    """Of further columns, each a title and cells, those count that tell all classes apart and are no mere tallies."""
    ids = [(title, [as_id(cell) for cell in cells]) for title, cells in columns]
    telling = [
        cells
        for title, cells in ids
        if len(set(cells) - {""}) == len(names) > 1
        and (INDEX_HEADING.fullmatch(title.strip()) or not title or not cells[0].startswith(NUMBER_SIGN))
    ]
    return list(zip(names, *telling, strict=True))


def _rows(lines: list[str], separator: str) -> list[Row]:
    """Each line is read alone, so that a stray quote cannot swallow the next ones."""
    try:
        return [next(split_rows([line], separator))[1] if separator in line else [line] for line in lines]
    except csv.Error as error:
        raise InputError(f"a line is no row of a table ({first_line(error)})") from error


def _numbered_table(rows: list[Row], separator: str) -> list[Entry] | None:
    start = next((at for at, row in enumerate(rows) if len(row) > 1 and any(map(INDEX.fullmatch, row))), len(rows))
    heading, body = rows[start - 1] if start else [], rows[start:]
    if start > MOST_HEADING_LINES or not body or (len(body) == 1 and not start and len(body[0]) > 2):
        return None
    width = len(body[0])
    is_even = all(len(row) == width for row in body)
    numbers = {
        column: [int(found[1]) for row in body if len(row) > max(column, 1) and (found := INDEX.fullmatch(row[column]))]
        for column in (range(width) if is_even else (0, -1))
    }
    titled = [column for column, title in enumerate(heading) if INDEX_HEADING.fullmatch(title.strip())]
    column = max(
        numbers,
        key=lambda each: (len(numbers[each]), set(numbers[each]) == set(range(len(body))) and 1 + (each in titled)),
    )
    if 2 * len(numbers[column]) <= len(body):
        return None
    for row in body:
        if len(row) < 2 or not INDEX.fullmatch(row[column if column < len(row) else 0]):
            raise InputError(f"the line “{separator.join(row)[:60]}” lacks a class number or a name")
    if is_even and (len(heading) == width or not any(cell.startswith(" ") for row in body for cell in row[2:])):
        heading = heading if len(heading) == width else []
        named = _name_column(heading, body, column)
        others = _columns(heading or [""] * width, body, but=(column, named))
        entries = with_ids([row[named].strip(separator) for row in body], others)
    else:  # Names hold the separator without quotes, as in "0,tench, Tinca tinca".
        names = [separator.join(row[:-1] if column == -1 else row[:column] + row[column + 1 :]) for row in body]
        entries = [(name.strip(separator),) for name in names]
    return in_index_order(list(zip(numbers[column], entries, strict=True)))


def _columns(heading: Row, body: list[Row], but: tuple[int, ...]) -> list[tuple[str, Row]]:
    return [(title, ["".join(row[at : at + 1]) for row in body]) for at, title in enumerate(heading) if at not in but]


def _name_column(heading: Row, body: list[Row], index_column: int) -> int:
    def merit(column: int) -> tuple[bool, ...]:
        cells = [row[column].strip() for row in body]
        title = heading[column].strip() if heading else ""
        is_text = not all(INDEX.fullmatch(cell) or SYNSET.fullmatch(cell) or not cell for cell in cells)
        is_distinct = 2 * len(set(cells)) > len(cells)
        return is_text, is_distinct, bool(NAME_HEADING.fullmatch(title)), "name" in title.casefold(), any(cells)

    return max((column for column in range(len(body[0])) if column != index_column), key=merit)


def _numbered_lines(lines: list[str]) -> list[Entry] | None:
    """Lines such as "0 thumb". Names that merely start with a number, such as "20 km/h", are left whole."""
    matches = [NUMBERED_LINE.fullmatch(line) for line in lines]
    start = next((at for at, found in enumerate(matches) if found), len(lines))
    numbered = [(int(found[1]), found[2]) for found in matches if found]
    indices = {index for index, _ in numbered}
    if start > MOST_HEADING_LINES or len(numbered) < 2 or len({name for _, name in numbered}) < 0.9 * len(numbered):
        return None
    if not {0, 1} <= indices and (start or not all(matches) or indices != set(range(1, len(lines) + 1))):
        return None
    if None in matches[start:]:
        raise InputError(f"the line “{lines[matches.index(None, start)][:60]}” lacks a class number or a name")
    return in_index_order([(index, (name.rstrip(","),)) for index, name in numbered])


def _named_column(rows: list[Row]) -> list[Entry] | None:
    for start, heading in enumerate(rows[:MOST_HEADING_LINES], start=1):
        for column, title in enumerate(heading):
            if NAME_HEADING.fullmatch(_clean(title)) and not any(_is_heading(row) for row in rows[start:][:3]):
                if len(heading) == 1:
                    return [(",".join(row),) for row in rows[start:]]
                names = ["".join(row[column : column + 1]) for row in rows[start:]]
                return with_ids(names, _columns(heading, rows[start:], but=(column,)))
    return None


def _is_heading(row: Row) -> bool:
    return any(_clean(cell).casefold() in ("name", "class", "label", "class name") for cell in row)


def _clean(name: str) -> str:
    name = plain_name(name)
    if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1].replace('""', '"')
    elif name.count('"') == 1 and not name.endswith(tuple(f'{digit}"' for digit in range(10))):  # Inches stay.
        name = name.strip('"')
    return name.strip()


def _without_synset(name: str) -> Entry:
    return (found[2], found[1]) if (found := AFTER_SYNSET.fullmatch(name)) else (name,)
