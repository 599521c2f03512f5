"""Explain every picture in a folder, and sum up what the model gets wrong and why."""

import argparse
import sys
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.model_options import add_model_options, model_choice
from counterlens.cli.progress import run_with_bar
from counterlens.core import (
    AttributeSettings,
    Cancelled,
    InputError,
    StudyPlan,
    Workers,
    export_study,
    finish_study,
    run_study,
)
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.reports.common import check_format
from counterlens.core.reports.study_files import json_pieces
from counterlens.core.studies import store, wording

MOST_GROUPS = 3


def add_arguments(parser: parsing.Parser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--out", type=Path, required=True, metavar="DIR", help="where results go; give the same again to resume")
    add("--truth", type=Path, metavar="CSV", help="the true classes (default: the names of the folders)")
    add("--contributions", action="store_true", help="also share out each change among its segments")
    add("--ignore-masks", action="store_true", help="use no mask or project that lies beside a picture")
    add("--report", type=Path, metavar="FILE", help="also write the report to this .html or .pdf file")
    add("--number-pictures", action="store_true", help="keep the files' names out of the reports and tables")
    add("--json", action="store_true", help="print all results as JSON")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="pictures at a time (default: one per core, up to 8)")
    add("--scheduler", metavar="ADDRESS", help="send the model and pictures to this Dask cluster")
    add_model_options(parser)
    parsing.add_search_options(parser, targets="a label, an index, runner-up, or true for mistakes alone")
    parsing.add_segment_options(parser)
    add = parser.add_argument_group("an attribute table for each picture searched").add_argument
    add("--attributes", metavar="blood-cells|edits|PACK", help="a pack, or plain photo edits")
    add("--change", action="append", default=[], metavar="NAME=up|down", help="default: proposed towards --target")


def execute(options: argparse.Namespace) -> int:
    if options.report:
        check_format(options.report)
    if options.change and not options.attributes:
        raise InputError("--change needs --attributes.")
    changes = tuple(map(parsing.read_change, options.change))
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
        attributes=AttributeSettings(options.attributes, changes, seed=options.seed) if options.attributes else None,
    )
    try:
        run_with_bar(run_study(plan, options.out, Workers(options.workers, options.scheduler)))
    except Cancelled:
        print("Stopped. The results so far are kept; give the same command to go on.", file=sys.stderr)
        raise
    names = FileNames(numbered=options.number_pictures)
    findings = run_with_bar(finish_study(options.out, names))
    if options.report:
        run_with_bar(export_study(findings, options.report, names))
    if options.json:
        sys.stdout.writelines(json_pieces(findings, names))
    else:
        print(wording.headline(findings), *(f"- {note.text}" for note in wording.notes(findings)), sep="\n")
        for number, group in enumerate(findings.groups[:MOST_GROUPS], start=1):
            print(f"{number}. {''.join(wording.group_sentence(group, findings.manifest))}", wording.group_remark(group))
        print(f"The report is {options.out / store.REPORT}.")
    if all(row.error for row in findings.rows):
        raise InputError(f"No picture could be studied. {findings.rows[0].error}")
    return 0 if findings.overall.found or not findings.overall.searched else 1
