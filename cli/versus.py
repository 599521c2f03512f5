"""Compare two models by their studies of the same pictures."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError, Versus, compare_studies, export_study, read_findings
from counterlens.core.presentation.seals import check_replaceable
from counterlens.core.reports.common import check_format
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.studies.findings import Findings
from counterlens.core.tables.writing import aligned
from counterlens.core.versus import wording

MOST_LISTED = 30


def add_arguments(parser: parsing.Parser) -> None:
    add = parser.add_argument
    add("earlier", type=Path, metavar="STUDY", help="the study of the earlier model")
    add("later", type=Path, metavar="STUDY", help="the study of the model that is to replace it")
    add("--report", type=Path, metavar="FILE", help="write the later study's report, with the comparison")
    add("--number-pictures", action="store_true", help="keep the files' names out of the results")
    add("--json", action="store_true", help="print all results as JSON")


def execute(options: argparse.Namespace) -> int:
    if options.report:
        check_format(options.report)
        check_replaceable(options.report)
    earlier, later = (run_with_bar(read_findings(each)) for each in (options.earlier, options.later))
    versus, names = compare_studies(earlier, later), StudyNames(later, numbered=options.number_pictures)
    if options.report:
        run_with_bar(export_study(replace(later, baseline=earlier), options.report, numbered=names.numbered))
    if options.json:
        words = {"sentence": _sentences(versus), "notes": [note.text for note in wording.notes(versus)]}
        print(json.dumps(words | versus.as_data(lambda pair: names.path(pair.later.row)), indent=2))
        return 0
    print(_with_notes(versus))
    for rows in (wording.sensitivity_rows(versus), wording.reliance_rows(versus)):
        if rows[1:]:
            print(f"\n{aligned(rows)}")
    for key, title in wording.LISTS.items():
        if pairs := getattr(versus, key):
            print(f"\n{title}:", *(f"  {names.path(pair.later.row)}" for pair in pairs[:MOST_LISTED]), sep="\n")
            if rest := pairs[MOST_LISTED:]:
                print(f"  and {len(rest):,} more, which --json lists")
    return 0


def summary(earlier: Findings, later: Findings) -> str:
    """For the end of a study, which stands even if it does not compare."""
    try:
        return _with_notes(compare_studies(earlier, later))
    except InputError as error:
        return f"- {error}"


def _with_notes(versus: Versus) -> str:
    return "\n".join([_sentences(versus), *(f"- {note.text}" for note in wording.notes(versus))])


def _sentences(versus: Versus) -> str:
    sentences = wording.headline(versus), wording.verdict(versus), wording.reliance_sentence(versus)
    return " ".join("".join(each) for each in sentences if each)
