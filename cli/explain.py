"""Find the few segments whose removal changes a picture's class."""

import argparse
from contextlib import suppress
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.model_options import add_model_options, model_choice
from counterlens.cli.progress import run_with_bar
from counterlens.core import Cancelled, Explainer, Picture, load_model, make_scene, read_segments
from counterlens.core.files import to_json
from counterlens.core.images.formats import read_part
from counterlens.core.parts.storage import read_parts
from counterlens.core.presentation.export import SEGMENT_FILES, as_lines, prepare_folder, write_result_folder
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.reports.picture import check_report_path, write_picture_report
from counterlens.core.search import reliance_wording, wording
from counterlens.core.search.reliance import Reliance
from counterlens.core.search.result import SegmentResult
from counterlens.core.search.taught_scenes import make_taught_scene
from counterlens.core.tables.writing import aligned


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
    add_numbering_option(parser)
    add_model_options(parser)
    parsing.add_search_options(parser)
    parsing.add_segment_options(parser)


def add_numbering_option(parser: parsing.Parser) -> None:
    parser.add_argument("--number-pictures", action="store_true", help="keep the names of pictures out of all results")


def make_explainer(options: argparse.Namespace) -> tuple[Explainer, Picture]:
    segmentation, whole = parsing.segmentation(options), parsing.whole_parts(options)
    parts = options.parts and read_parts(options.parts)
    picture, crop = read_part(options.image, options.page - 1, options.region)
    mask = options.segments and read_segments(options.segments, picture, options.offset)
    classifier = run_with_bar(load_model(model_choice(options)))
    profile, locked = classifier.profile, options.lock
    if parts:
        scene = make_taught_scene(picture, profile, parts, segmentation, whole=whole, locked=locked, crop=crop)
    else:
        scene = make_scene(picture, profile, segmentation, mask=mask, locked=locked, crop=crop)
    return Explainer(classifier, scene), picture


def execute(options: argparse.Namespace) -> int:
    if options.report:
        check_report_path(options.report)
    settings, (explainer, picture) = parsing.search_settings(options), make_explainer(options)
    name = FileNames(numbered=options.number_pictures).of(picture)
    if options.out:
        prepare_folder(options.out, SEGMENT_FILES)
    explanation = run_with_bar(explainer.search(settings))
    shares = None
    if explanation.found:
        with suppress(Cancelled):
            shares = run_with_bar(explainer.contributions(explanation))
    result = SegmentResult(explanation, shares)
    if options.out:
        run_with_bar(write_result_folder(result, options.out))
    if options.report:
        run_with_bar(write_picture_report(options.report, name, explanation, shares))
    print(to_json(result.summary()) if options.json else _as_text(result))
    return 0 if explanation.found else 1


def reliance_text(reliance: Reliance) -> str:
    notes, table = reliance_wording.notes(reliance), reliance_wording.table(reliance)
    return "\n".join([*(note.text for note in notes), aligned(table.text)])


def _as_text(result: SegmentResult) -> str:
    explanation, answers = result.explanation, []
    if len(explanation.alternatives) > 1:
        answers.append("\nAll answers:" if explanation.all_listed else "\nSome answers:")
        answers += [f"  {wording.alternative_line(explanation, each)}" for each in explanation.alternatives]
    if reliance := result.reliance:
        answers += ["", reliance_text(reliance)]
    elif explanation.scene.doubtful:
        answers.append(f"- {reliance_wording.DOUBTFUL}")
    return f"{as_lines(result, *answers)}\n{wording.effort(explanation)}."
