"""Record verdicts, criteria and a decision in a study, and show its figures."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from counterlens.cli import parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError, Review, export_study, finish_study, read_findings
from counterlens.core.presentation.seals import check_replaceable
from counterlens.core.reports.common import check_format
from counterlens.core.reports.study_files import json_pieces
from counterlens.core.studies import review_wording, wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.marks import DECISIONS, VERDICTS
from counterlens.core.studies.review import MARKS, SIGNOFF
from counterlens.core.tables.writing import aligned
from counterlens.core.validation import wording as figures

MOST_CLASSES = 30


def add_arguments(parser: parsing.Parser) -> None:
    add = parser.add_argument
    add("study", type=Path, metavar="STUDY")
    add("pictures", nargs="*", metavar="PICTURE", help="a path within the folder of pictures")
    add("--from-group", type=int, metavar="N", help="take the pictures of this group, as the study numbers them")
    add("--undo", action="store_true", help="take back the last action")
    add("--redo", action="store_true", help="take back the last --undo")
    add("--report", type=Path, metavar="FILE", help="write the report to this .html or .pdf file")
    add("--number-pictures", action="store_true", help="keep the files' names out of the reports and tables")
    add("--json", action="store_true", help="print all results as JSON")
    add = parser.add_argument_group("for the pictures; an empty value takes each back").add_argument
    add("--verdict", choices=[*VERDICTS, ""], metavar="|".join(VERDICTS), help="whether the reason is right")
    add("--comment", metavar="TEXT")
    add("--correct", dest="classes", action="append", metavar="CLASS", help="the true class; repeat for several labels")
    add("--exclude", dest="exclusion", metavar="REASON", help="leave them out of all figures")
    add("--group", metavar="NAME", help="put them in this group")
    add("--pin", dest="pinned", action=argparse.BooleanOptionalAction, help="show them in the report")
    add = parser.add_argument_group("for the model; an empty value takes each back").add_argument
    add(
        "--require",
        dest="criteria",
        action="append",
        metavar="CRITERION",
        help="such as sensitivity=90%% or 'Basophil precision=95%%'; those given replace the earlier ones",
    )
    add("--split", metavar="COLUMN", help="split the figures by this column of the table of true classes")
    add("--findings", metavar="TEXT")
    add("--decision", choices=[*DECISIONS, ""], metavar="|".join(DECISIONS))
    add("--conclusion", metavar="TEXT")
    add("--reviewer", metavar="NAME")


def execute(options: argparse.Namespace) -> int:
    if options.report:
        check_format(options.report)
        check_replaceable(options.report)
    findings = run_with_bar(read_findings(options.study))
    if _act(Review(findings), options):
        findings = run_with_bar(finish_study(options.study, numbered=options.number_pictures))
    if options.report:
        run_with_bar(export_study(findings, options.report, numbered=options.number_pictures))
    if options.json:
        sys.stdout.writelines(json_pieces(findings, numbered=options.number_pictures))
        return 0
    print(*figure_lines(findings), *(f"- {note.text}" for note in wording.data_notes(findings)), sep="\n")
    for number, group in enumerate(findings.groups, start=1):
        print(f"{number}. {''.join(wording.group_sentence(group, findings.manifest))}")
    outdated = [review_wording.DECISION_OUTDATED] * findings.is_decision_outdated
    print(review_wording.tally(findings), *review_wording.decision(findings), *outdated)
    return 0


def figure_lines(findings: Findings) -> Iterator[str]:
    validation, names, signoff = findings.performance.validation, findings.manifest.classes, findings.signoff
    yield f"{figures.accuracy(validation)} {review_wording.before_changes(findings)}".strip()
    if 0 < len(shown := validation.occurring) <= MOST_CLASSES:
        yield aligned([figures.HEADER, *(figures.class_cells(validation, index, names) for index in shown)])
    if findings.split:
        rows = (figures.split_cells(value, each, signoff.criteria) for value, each in findings.split.items())
        yield "\n" + aligned([figures.split_header(signoff.split, signoff.criteria), *rows])
    if findings.assessments:
        yield "".join(figures.criteria_headline(findings.assessments, names))
    for each in findings.assessments:
        asked = figures.criterion_text(each.criterion, names)
        yield f"  {asked}: {each.outcome}. {figures.assessment_text(each, names)}"


def _act(review: Review, options: argparse.Namespace) -> bool:
    """Whether anything was asked for."""
    marks, signoff = (_given(options, keys) for keys in (MARKS, SIGNOFF))
    files = [Path(each).as_posix() for each in options.pictures]
    if (number := options.from_group) is not None:
        groups = review.findings.groups
        if not 1 <= number <= len(groups):
            raise InputError(f"The study has no group {number}; it has {len(groups)}.")
        files += [row.file for row in groups[number - 1].rows]
    if bool(files) != bool(marks):
        raise InputError("Give pictures or --from-group together with what to record, such as --verdict or --group.")
    if options.undo + options.redo + bool(marks) + bool(signoff) > 1:
        raise InputError("One command is one action: for pictures, for the model, --undo or --redo.")
    if options.undo or options.redo:
        if not (action := review.undo() if options.undo else review.redo()):
            raise InputError(f"There is nothing to {'undo' if options.undo else 'redo'}.")
        print(f"{'Undone' if options.undo else 'Redone'}: {action.title}.", file=sys.stderr)
    elif marks:
        review.mark(files, **marks)
    elif signoff:
        review.sign(**signoff)
    return bool(options.undo or options.redo or marks or signoff)


def _given(options: argparse.Namespace, keys: dict[str, str]) -> dict[str, Any]:
    given = {key: value for key in keys if (value := getattr(options, key, None)) is not None}
    return {key: None if value in ("", [""]) else value for key, value in given.items()}
