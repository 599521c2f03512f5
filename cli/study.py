"""Explain every picture in a folder, and sum up what the model gets wrong and why."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from counterlens.cli import parsing, versus
from counterlens.cli.model_options import add_model_options, model_choice
from counterlens.cli.progress import run_with_bar
from counterlens.cli.review import figure_lines
from counterlens.core import (
    AttributeSettings,
    Cancelled,
    InputError,
    ModelChoice,
    StudyPlan,
    Workers,
    export_study,
    finish_study,
)
from counterlens.core.attributes.settings import BORROWED
from counterlens.core.presentation.seals import check_replaceable
from counterlens.core.reports.common import check_format
from counterlens.core.reports.study_files import json_pieces
from counterlens.core.studies import reliance_wording, store, understood, wording
from counterlens.core.studies.reliance import StudyReliance
from counterlens.core.studies.running import as_kept, prepare_study
from counterlens.core.tables.writing import aligned

MOST_GROUPS, MOST_CLASSES = 3, 12

CHOOSE = "Give --column TITLE."
MAP_NAMES = "Give --class NAME=CLASS, or --class NAME= to count a name as no class."


def add_arguments(parser: parsing.Parser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--out", type=Path, metavar="DIR", help="where results go; give the same again to resume")
    add("--truth", type=Path, metavar="CSV", help="the true classes (default: the names of the folders)")
    add(
        "--class",
        dest="meanings",
        type=meaning,
        action="append",
        default=[],
        metavar="NAME=CLASS",
        help="the model's class for a name in your data; NAME= for none, and * for any other name; may be repeated",
    )
    add("--column", metavar="TITLE", help="the table's column of classes (default: found by what it holds)")
    add("--dry-run", action="store_true", help="only say what was understood of the folder and the table")
    add("--contributions", action="store_true", help="also share out each change among its segments")
    add("--ignore-masks", action="store_true", help="use none of the pictures' own masks or projects")
    add("--report", type=Path, metavar="FILE", help="also write the report to this .html or .pdf file")
    add("--number-pictures", action="store_true", help="keep the files' names out of the reports and tables")
    add("--json", action="store_true", help="print all results as JSON")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="pictures at a time (default: one per core, up to 8)")
    add("--scheduler", metavar="ADDRESS", help="send the model and pictures to this Dask cluster")
    add_model_options(parser)
    add = parser.add_argument_group("an earlier model to compare with").add_argument
    add("--against", metavar="MODEL", help="an ONNX file or a built-in model; the options above do not set it up")
    add("--against-profile", type=Path, metavar="FILE", help="its set-up (default: as remembered, or as its files say)")
    parsing.add_search_options(parser, targets="a label, an index, runner-up, or true for mistakes alone")
    parsing.add_segment_options(parser)
    add = parser.add_argument_group("an attribute table for each picture searched").add_argument
    add(
        "--attributes",
        metavar="blood-cells|edits|borrowed|PACK",
        help="a pack, plain photo edits, or what --parts borrow",
    )
    add("--examples", metavar="FOLDER", help="pictures by class, or a study, to borrow from (default: FOLDER)")
    add("--change", action="append", default=[], metavar="NAME=up|down", help="default: proposed towards --target")


def meaning(text: str) -> tuple[str, str | None]:
    name, _, meant = text.rpartition("=")
    if not name:
        raise ValueError(text)
    return name.strip(), meant.strip() or None


def execute(options: argparse.Namespace) -> int:
    if not (options.out or options.dry_run):
        raise InputError("Say where the results go, with --out DIR.")
    if options.report:
        check_format(options.report)
        check_replaceable(options.report)
    if options.change and not options.attributes:
        raise InputError("--change needs --attributes.")
    if options.examples and options.attributes != BORROWED:
        raise InputError(f"--examples needs --attributes {BORROWED}.")
    if options.against_profile and not options.against:
        raise InputError("--against-profile needs --against.")
    profile = options.against_profile and str(options.against_profile.absolute())
    changes = parsing.read_changes(options.change, model_choice(options))
    plan = StudyPlan(
        options.folder,
        model_choice(options),
        parsing.search_settings(options),
        parsing.segmentation(options),
        truth=options.truth,
        segments=options.segments,
        masks_beside=not options.ignore_masks,
        offset=options.offset,
        locked=tuple(options.lock),
        region=options.region,
        contributions=options.contributions,
        attributes=AttributeSettings(options.attributes, changes, seed=options.seed, examples=options.examples)
        if options.attributes
        else None,
        meanings=tuple(options.meanings),
        column=options.column,
        parts=options.parts,
        whole_parts=parsing.whole_parts(options),
        against=ModelChoice(options.against, profile) if options.against else None,
    )
    workers = Workers(options.workers, options.scheduler)
    prepared = run_with_bar(prepare_study(as_kept(plan, options.out) if options.out else plan))
    print(*understood.as_lines(prepared.inventory), sep="\n", file=sys.stderr if options.json else None, flush=True)
    if problem := prepared.inventory.problem:
        raise InputError(f"{problem} {MAP_NAMES if prepared.inventory.truth.names else CHOOSE * bool(options.truth)}")
    if options.dry_run:
        return 0
    try:
        run_with_bar(prepared.run(options.out, workers))
    except Cancelled:
        print("Stopped. The results so far are kept; give the same command to go on.", file=sys.stderr)
        raise
    numbered = options.number_pictures
    findings = run_with_bar(finish_study(options.out, numbered=numbered))
    if options.report:
        run_with_bar(export_study(findings, options.report, numbered=numbered))
    if options.json:
        sys.stdout.writelines(json_pieces(findings, numbered=numbered))
    else:
        print(wording.headline(findings), *(f"- {note.text}" for note in wording.notes(findings)), sep="\n")
        if findings.overall.judged:
            print(*figure_lines(findings), sep="\n")
        for number, group in enumerate(findings.groups[:MOST_GROUPS], start=1):
            print(f"{number}. {''.join(wording.group_sentence(group, findings.manifest))}", wording.group_remark(group))
        if findings.reliance:
            print(_reliance_text(findings.reliance, findings.manifest.classes))
        if findings.baseline:
            print(versus.summary(findings.baseline, findings))
        print(f"The report is {findings.written[store.REPORT]}.")
    if all(row.error for row in findings.rows):
        raise InputError(f"No picture could be studied. {findings.rows[0].error}")
    return 0 if findings.overall.found or not findings.overall.searched else 1


def _reliance_text(reliance: StudyReliance, classes: Sequence[str]) -> str:
    lines = (line for each in reliance.largest(MOST_CLASSES) for line in reliance_wording.chart(each, classes))
    rows = [(f"{'  ' * bool(line.part)}{line.cells[0]}", *line.cells[1:]) for line in lines]
    return f"\n{''.join(reliance_wording.headline(reliance, classes))}\n{aligned([reliance_wording.HEADER, *rows])}\n"
