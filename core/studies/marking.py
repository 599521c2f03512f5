"""A study's results with the reviewer's marks on them."""

from collections.abc import Mapping, Sequence

import msgspec

from counterlens.core.studies.marks import Mark
from counterlens.core.studies.performance import real_classes
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.rows import Class, Row, packed


def placed(rows: Sequence[Row], marks: Mapping[str, Mark]) -> dict[str, str]:
    """For each picture with a mark, the name that it had when it was marked. `marks` end with the newest.

    A mark goes by the picture's content before its name, since renaming can hand one file's name to another.
    """
    contents = {row.file: row.content for row in rows if row.file in marks}
    newest = {mark.content: file for file, mark in marks.items() if mark.content and not mark.has_twin}
    found = {}
    for row in rows if marks else ():
        former = newest.get(row.content)
        if former and (former == row.file or contents.get(former) != row.content):
            found[row.file] = newest.pop(row.content)
    taken = set(found.values())
    return found | {file: file for file in contents if file not in found and file not in taken}


def is_replaced(row: Row, mark: Mark) -> bool:
    return bool(row.content and mark.content and row.content != mark.content)


def marked(row: Row, mark: Mark | None, manifest: StudyManifest) -> Row:
    """Of a mark on a picture that was replaced, only the verdict and comment stay, as out of date."""
    if mark is None:
        return row
    if is_replaced(row, mark):
        mark = Mark(mark.verdict, mark.comment, result=mark.result)
    row, present = msgspec.structs.replace(row, mark=mark), mark.classes
    if present is None or row.predicted is None:
        return row
    if not manifest.model.profile.rule.is_multi_label:
        return msgspec.structs.replace(row, truth=Class(present[0]), mistake=row.predicted.index != present[0])
    no_label, said = len(manifest.classes) - 1, row.said
    absent = set(real_classes(manifest)) - set(present)
    missed, spurious = [each for each in present if each not in said], sorted(said & absent)
    top = [each for each in present if each == row.predicted.index]
    return msgspec.structs.replace(
        row,
        truth=Class([*missed, *top, *present, no_label][0]),
        findings=tuple(map(Class, present)),
        missed=tuple(map(Class, missed)),
        spurious=tuple(map(Class, spurious)),
        mistake=bool(missed or spurious),
        labels=tuple(said - {no_label}),
        lacks=b"" if row.labels is None else packed(absent),
    )
