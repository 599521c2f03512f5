"""Find the few segments whose removal changes a picture's class."""

import argparse
from contextlib import suppress
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core import Cancelled, Explainer, Explanation, load_model, make_scene, read_segments
from counterlens.core.documents import wording
from counterlens.core.documents.export import contribution_rows, summary, to_json, write_folder
from counterlens.core.files import make_folder
from counterlens.core.images.formats import read_part
from counterlens.core.reports.common import check_format
from counterlens.core.reports.picture import write_picture_report
from counterlens.core.shapley.values import ShapleyValues


def add_arguments(parser: parsing.Parser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write result.json, the pictures and the animation here"
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a report to this .html or .pdf file")
    add_question_options(parser)


def add_question_options(parser: parsing.Parser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parsing.add_page_option(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parsing.add_model_options(parser)
    parsing.add_search_options(parser)
    parsing.add_segment_options(parser)


def make_explainer(options: argparse.Namespace) -> Explainer:
    segmentation = parsing.segmentation(options)
    picture, crop = read_part(options.image, options.page - 1, options.region)
    mask = options.segments and read_segments(options.segments, picture, options.offset)
    classifier = run_with_bar(load_model(parsing.model_choice(options)))
    scene = make_scene(picture, classifier.profile, segmentation, mask=mask, locked=options.lock, crop=crop)
    return Explainer(classifier, scene)


def execute(options: argparse.Namespace) -> int:
    if options.report:
        check_format(options.report)
    settings, explainer = parsing.search_settings(options), make_explainer(options)
    if options.out:
        make_folder(options.out)  # A folder that cannot be made should fail before the search, not after.
    explanation = run_with_bar(explainer.search(settings))
    shares = None
    if explanation.found:
        with suppress(Cancelled):
            shares = run_with_bar(explainer.contributions(explanation))
    if options.out:
        run_with_bar(write_folder(explanation, shares, options.out))
    if options.report:
        run_with_bar(write_picture_report(options.report, options.image.name, explanation, shares))
    print(to_json(summary(explanation, shares)) if options.json else _report(explanation, shares))
    return 0 if explanation.found else 1


def _report(explanation: Explanation, shares: ShapleyValues | None) -> str:
    lines = ["".join(wording.sentence(explanation)), *(f"- {note.text}" for note in wording.notes(explanation))]
    if len(explanation.alternatives) > 1:
        lines.append("\nAll answers:" if explanation.all_listed else "\nSome answers:")
        lines += [f"  {wording.alternative_line(explanation.scene, each)}" for each in explanation.alternatives]
    if shares:
        rows = contribution_rows(explanation, shares)
        width = max(len(row["name"]) for row in rows)
        is_raw = explanation.predicted.is_raw
        lines.append(f"\n{wording.table_title(explanation)}{'' if is_raw else ', in percentage points'}:")
        for row in rows:
            lines.append(
                f"  {row['name']:{width}}  {wording.points(row['value'], row['standard_error'], is_raw=is_raw):>7}"
            )
        lines.append(f"\n{wording.SCOPE}")
    return "\n".join([*lines, f"{wording.effort(explanation)}."])
