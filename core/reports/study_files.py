"""A study written out: as a report, or in full as CSV or JSON."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from counterlens.core.files import writing
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.reports import common
from counterlens.core.reports.study import StudyReport
from counterlens.core.studies import attributes, store, wording
from counterlens.core.studies.findings import Findings, read_findings
from counterlens.core.tables.writing import CsvValue, write_rows
from counterlens.core.tasks import Progress, Task, check_cancelled

COLUMNS = (
    *("file", "status", "truth", "predicted", "predicted_score", "mistake", "counterfactual", "counterfactual_score"),
    *("segments", "area", "replacement", "irreducible", "group", "model_calls", "seconds"),
    *("sentence", "notes", "error", "firm", "finding"),
)


def finish_study(out: str | Path, names: FileNames | None = None) -> Task[Findings]:
    """Write the table and the report into the study's own folder. Raises `InputError` if it holds no study."""
    findings = yield from read_findings(out)
    names = names or FileNames()
    for name in (store.TABLE, store.REPORT):
        yield from export_study(findings, findings.store.folder / name, names)
    if findings.manifest.plan.attributes:
        write_rows(attributes.data_rows(_lines(findings, names)), findings.store.folder / store.ATTRIBUTE_TABLE)
    return findings


def export_study(findings: Findings, path: str | Path, names: FileNames | None = None) -> Task[None]:
    """As HTML, PDF, CSV or JSON, by the suffix of `path`. Raises `InputError` for another suffix."""
    yield Progress("Writing the report")
    path, names = Path(path), names or FileNames()
    match path.suffix.lower():
        case ".csv":
            write_rows(_table(findings, names), path)
        case ".json":
            with writing(path) as file:
                file.writelines(piece.encode() for piece in json_pieces(findings, names))
        case _:
            common.write_report(StudyReport(findings, names).build(), path)


def _lines(findings: Findings, names: FileNames) -> Iterator[dict[str, Any]]:
    """One at a time, since all of them would fill the memory."""
    groups = {row.file: number for number, group in enumerate(findings.groups, start=1) for row in group.rows}
    rows = {row.file: row for row in findings.rows}  # A running study may have more by now.
    for line in findings.store.read(dict[str, Any]):
        check_cancelled()
        if row := rows.get(line.get("file", "")):
            if row.searched:  # A line of version 1 lacks these.
                line |= {"firm": row.firm, "finding": row.finding, "blank": line.get("blank")}
            line["group"] = groups.get(line["file"])
            line["file"], reason = names.conceal(line["file"], line["mask"], line.get("error", ""))
            line |= ({"error": reason} if reason else {}) | ({"mask": bool(line["mask"])} if names.numbered else {})
            yield {key: value for key, value in line.items() if key not in ("appearance", "stamp")}


def _table(findings: Findings, names: FileNames) -> Iterator[Sequence[CsvValue]]:
    yield COLUMNS
    for line in _lines(findings, names):
        for key in ("truth", "predicted", "counterfactual"):
            told = line.get(key) or {}
            line |= {key: told.get("label"), f"{key}_score": told.get("score", told.get("probability"))}
        is_found = line["status"] == "found"
        line |= {"segments": "; ".join(line["names"])} if is_found else {"segments": None, "area": None}
        line["notes"] = " ".join(line.get("notes", ()))
        yield [line.get(key) for key in COLUMNS]


def json_pieces(findings: Findings, names: FileNames) -> Iterator[str]:
    manifest = findings.manifest
    head = {
        "sentence": wording.headline(findings),
        "notes": [note.text for note in wording.notes(findings)],
        "finished": findings.is_finished,
        "replacement": manifest.plan.search.shown_fill,
        "answers": {grade: findings.overall.grades[grade] for grade in wording.ANSWERS},
        "blank": [
            {"class": None if each.index is None else each.low.label, "pictures": each.pictures}
            for each in findings.blanks
        ],
        "model": {"name": manifest.model.name, "sha256": manifest.model.sha256},
        "version": manifest.app_version,
        "groups": [
            {"class": manifest.classes[g.predicted], "pictures": len(g.rows), "mistakes": g.mistakes}
            | {"elsewhere": g.elsewhere}
            for g in findings.groups
        ],
    }
    yield json.dumps(head).removesuffix("}") + ', "results": ['
    for number, line in enumerate(_lines(findings, names)):
        yield f"{',' if number else ''}\n{json.dumps(line)}"
    yield "\n]}\n"
