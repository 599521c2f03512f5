"""A study written out: as a report, or in full as CSV or JSON."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from counterlens.core.errors import InputError
from counterlens.core.files import writing
from counterlens.core.presentation.own_files import check_own, drafting_own
from counterlens.core.project.keeping import KEPT_SUFFIX
from counterlens.core.reports import common, review, validation
from counterlens.core.reports.study import StudyReport
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.studies import attributes, reliance_wording, store, wording
from counterlens.core.studies.findings import Findings, read_findings
from counterlens.core.tables.writing import CsvValue, write_rows
from counterlens.core.tasks import Progress, Task, check_cancelled

COLUMNS = (
    *("file", "status", "truth", "predicted", "predicted_score", "mistake", "counterfactual", "counterfactual_score"),
    *("segments", "area", "replacement", "irreducible", "group", "model_calls", "seconds"),
    *("sentence", "notes", "error", "firm", "finding"),
    *("verdict", "verdict_outdated", "comment", "corrected_from", "exclusion", "group_name", "pinned"),
)
MOST_VERSIONS = 1000


def finish_study(out: str | Path, *, numbered: bool = False) -> Task[Findings]:
    """Write the table and the report into the study's own folder. Raises `InputError` if it holds no study.

    One that the user has changed stays, and the new one gets a number. `numbered` keeps the files' names out.
    """
    findings = yield from read_findings(out)
    folder, written = findings.store.folder, {}
    further = {store.ATTRIBUTE_TABLE: findings.manifest.plan.attributes, store.RELIANCE_TABLE: findings.reliance}
    for name in (store.TABLE, store.REPORT, *filter(further.get, further)):
        written[name] = folder / (own := _own_or_unused(folder, name))
        with drafting_own(folder, [own]) as drafts:
            path = drafts / own
            if name == store.ATTRIBUTE_TABLE:
                write_rows(attributes.data_rows(_lines(findings, StudyNames(findings, numbered=numbered))), path)
            elif name == store.RELIANCE_TABLE and findings.reliance:
                write_rows(reliance_wording.data_rows(findings.reliance, findings.manifest.classes), path)
            else:
                yield from export_study(findings, path, numbered=numbered)
    return replace(findings, written=written)


def _own_or_unused(folder: Path, name: str) -> str:
    for each in (name, *(name.replace(".", f" {number}.") for number in range(2, MOST_VERSIONS))):
        with suppress(InputError):
            check_own(folder, [each])
            break
    return each


def export_study(findings: Findings, path: str | Path, *, numbered: bool = False) -> Task[None]:
    """As HTML, PDF, CSV or JSON, by the suffix of `path`. Raises `InputError` for another suffix."""
    yield Progress("Writing the report")
    path, names = Path(path), StudyNames(findings, numbered=numbered)
    match path.suffix.lower():
        case ".csv":
            write_rows(_table(findings, names), path)
        case ".json":
            with writing(path) as file:
                file.writelines(piece.encode() for piece in json_pieces(findings, numbered=numbered))
        case _:
            common.write_report(StudyReport(findings, names).build(), path)


def _lines(findings: Findings, names: StudyNames) -> Iterator[dict[str, Any]]:
    """One at a time, since all of them would fill the memory."""
    groups = {row.file: number for number, group in enumerate(findings.groups, start=1) for row in group.rows}
    rows = {row.file: row for row in findings.rows}  # A running study may have more by now.
    given = {row.file: row for row in findings.uncorrected}
    for line in findings.store.read(dict[str, Any]):
        check_cancelled()
        if row := rows.get(line.get("file", "")):
            if row.searched:  # A line of version 1 lacks these.
                line |= {"firm": row.firm, "finding": row.finding, "blank": line.get("blank")}
            line |= review.as_data(row, given[row.file], findings.manifest.classes)
            line["group"] = groups.get(line["file"])
            line |= {"file": names.path(row)} | ({"error": names.error(row)} if row.error else {})
            if row.mask and row.mask.endswith(KEPT_SUFFIX):  # Its path is one of this machine.
                line = {key: value for key, value in line.items() if key != "masks"} | {"mask": "kept outlines"}
            line |= {"mask": bool(row.mask)} if names.numbered else {}
            private = ("appearance", "stamp", "scores", "lacks", "labels", *["masks"] * names.numbered)
            yield {key: value for key, value in line.items() if key not in private}


def _table(findings: Findings, names: StudyNames) -> Iterator[Sequence[CsvValue]]:
    yield COLUMNS
    for line in _lines(findings, names):
        for key in ("truth", "predicted", "counterfactual"):
            told = line.get(key) or {}
            line |= {key: told.get("label"), f"{key}_score": told.get("score", told.get("probability"))}
        if line.get("findings"):
            line["truth"] = "; ".join(each["label"] for each in line["findings"])
        is_found = line["status"] == "found"
        line |= {"segments": "; ".join(line["names"])} if is_found else {"segments": None, "area": None}
        line["notes"] = " ".join(line.get("notes", ()))
        yield [line.get(key) for key in COLUMNS]


def json_pieces(findings: Findings, *, numbered: bool) -> Iterator[str]:
    manifest, names = findings.manifest, StudyNames(findings, numbered=numbered)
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
        **validation.as_data(findings),
        "review": {key: getattr(findings.signoff, key) for key in ("findings", "decision", "conclusion", "reviewer")}
        | {"decision_outdated": findings.is_decision_outdated},
        "reliance": findings.reliance and reliance_wording.as_data(findings.reliance, manifest.classes),
        "model": {"name": manifest.model.name, "sha256": manifest.model.sha256},
        "version": manifest.app_version,
        "groups": [
            {"class": manifest.classes[g.predicted], "pictures": len(g.rows), "mistakes": g.mistakes}
            | {"elsewhere": g.elsewhere, "name": g.name}
            for g in findings.groups
        ],
    }
    yield json.dumps(head).removesuffix("}") + ', "results": ['
    for number, line in enumerate(_lines(findings, names)):
        yield f"{',' if number else ''}\n{json.dumps(line)}"
    yield "\n]}\n"
