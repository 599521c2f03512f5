"""Turn attributes of a picture up or down, and share out the change in the score."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.explain import add_numbering_option
from counterlens.cli.model_options import add_model_options, model_choice
from counterlens.cli.progress import run_with_bar
from counterlens.core import Classifier, InputError, load_model, read_segments
from counterlens.core.attributes import tables, wording
from counterlens.core.attributes.collection import explain_each
from counterlens.core.attributes.explainer import Source, explain_attributes
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.glance import Glance, take_glance
from counterlens.core.attributes.packs.pack import Sample
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.attributes.settings import BORROWED, DEFAULT_STRENGTH, EDITS, SCORES, AttributeSettings
from counterlens.core.files import to_json
from counterlens.core.images.formats import read_part
from counterlens.core.parts.storage import read_parts
from counterlens.core.presentation.export import (
    ATTRIBUTE_FILES,
    as_lines,
    joint_summary,
    prepare_folder,
    write_joint_folder,
    write_result_folder,
)
from counterlens.core.presentation.file_names import FileNames
from counterlens.core.reports.picture import check_report_path, write_picture_report
from counterlens.core.search.reliance_wording import DOUBTFUL
from counterlens.core.search.taught_scenes import Outlines
from counterlens.core.segments.scene import chosen_region
from counterlens.core.studies.sources import open_attributes
from counterlens.core.tables.writing import aligned


def add_arguments(parser: parsing.Parser) -> None:
    defaults, add = AttributeSettings(), parser.add_argument
    add("images", nargs="*", type=Path, metavar="IMAGE", help="several give one table with a row for each")
    add("--sample", type=int, action="append", default=[], metavar="SEED", help="a generated picture; may be repeated")
    add("--glance", action="store_true", help="pick representative samples, and sum up by class and attribute")
    add("--out", type=Path, metavar="DIR", help="write result.json, table.csv, the pictures and the animation here")
    add("--report", type=Path, metavar="FILE", help="write a report on one picture to this .html or .pdf file")
    add("--json", action="store_true", help="print the result as JSON")
    add_numbering_option(parser)
    parsing.add_page_option(parser)
    add_model_options(parser)
    group = parser.add_argument_group("question")
    add = group.add_argument
    add(
        "--attributes",
        required=True,
        metavar=f"blood-cells|{EDITS}|{BORROWED}|PACK",
        help="a pack, plain photo edits, or what taught parts borrow from --examples",
    )
    add(
        "--change",
        action="append",
        default=[],
        metavar="NAME=up|down",
        help="may be repeated; an edit takes :15deg, :20%%, :10levels, :2px or :STRENGTH",
    )
    add("--towards", metavar="CLASS", help="propose the changes that lead to this class")
    add("--class", dest="scored", metavar="CLASS", help="whose score to share out (default: --towards, else the top)")
    add("--score", choices=list(SCORES), type=str.lower, default=defaults.score, help="default: %(default)s")
    add("--paper-loss", action="store_true", help="let other attributes follow, as the paper does")
    add("--strengthen", action="store_true", help=f"raise photo edits from {DEFAULT_STRENGTH} until the class changes")
    either = group.add_mutually_exclusive_group().add_argument
    either("--segments", type=Path, metavar="MASK", help="confine photo edits to the segments in this file or project")
    either("--parts", type=Path, metavar="FILE.parts", help="the taught parts that borrow, or that confine photo edits")
    add(
        "--only",
        action="append",
        default=[],
        metavar="SEGMENT",
        help="confine them to this name or id; may be repeated",
    )
    add("--examples", metavar="FOLDER", help="to borrow from: pictures in a folder for each class, or a study")
    add("--truth", metavar="CSV", help="the examples' classes (default: the names of their folders)")
    add("--donor", metavar="FILE|ID", help="the example to show (default: the one with the middle effect)")
    parsing.add_place_options(group)
    add("--budget", type=int, metavar="N", default=defaults.budget, help="combinations to score (default: %(default)s)")
    add("--seed", type=int, metavar="N", default=defaults.seed, help="governs every random step (default: %(default)s)")


def execute(options: argparse.Namespace) -> int:
    borrows = options.attributes == BORROWED
    if not borrows and (options.examples or options.truth or options.donor):
        raise InputError(f"--examples, --truth and --donor need --attributes {BORROWED}.")
    if borrows and (options.segments or options.only or options.paper_loss or options.sample):
        raise InputError("--segments, --only, --sample and --paper-loss do not apply to borrowing.")
    if borrows and not (options.examples and (options.towards or options.glance)):
        raise InputError("Borrowing needs --examples FOLDER, and --towards CLASS or --glance.")
    settings = AttributeSettings(
        attributes=options.attributes,
        changes=parsing.read_changes(options.change, model_choice(options)),
        towards=options.towards,
        scored=options.scored,
        score=options.score,
        keep_rest=not options.paper_loss,
        strengthen=options.strengthen,
        budget=options.budget,
        seed=options.seed,
        examples=options.examples,
        parts=str(options.parts) if borrows and options.parts else None,
        truth=options.truth,
        donor=options.donor,
    )
    sources: list[Path | Sample] = [*options.images, *map(Sample, options.sample)]
    if options.glance and (sources or settings.changes or options.towards or options.scored or options.donor):
        raise InputError("--glance picks its own samples and changes, so give none with it.")
    about_one = (
        options.segments or (options.parts and not borrows) or options.only or options.region or options.page != 1
    )
    if about_one and not (len(options.images) == len(sources) == 1):
        raise InputError("--segments, --parts, --only, --region and --page apply to a single IMAGE.")
    if not sources and not options.glance:
        raise InputError("Give an IMAGE, --sample SEED or --glance.")
    if options.report:
        if len(sources) != 1:
            raise InputError("--report applies to a single IMAGE or --sample.")
        check_report_path(options.report)
    classifier = run_with_bar(load_model(model_choice(options)))
    classified = run_with_bar(open_attributes(classifier, settings))
    if options.out:
        prepare_folder(options.out, ATTRIBUTE_FILES, len(sources))
    if len(sources) == 1:
        _give_one(_explain_one(sources[0], classifier, settings, classified, options), options)
    elif sources:
        batch = run_with_bar(explain_each(classifier, sources, settings, classified))
        if batch.results:
            _give_several(batch.results, None, options)
        if batch.problems:
            raise InputError(f"{len(batch.problems)} of {len(sources)} pictures are left out. {batch.problems[0]}")
    elif classified:
        glance = run_with_bar(take_glance(classified, settings))
        _give_several(glance.explanations, glance, options)
    else:
        raise InputError("--glance needs generated samples or examples; give a pack, or borrowed, with --attributes.")
    return 0


def _explain_one(
    source: Path | Sample,
    classifier: Classifier,
    settings: AttributeSettings,
    classified: Source,
    options: argparse.Namespace,
) -> AttributeExplanation:
    if isinstance(source, Sample):
        return run_with_bar(explain_attributes(classifier, source, settings, census=classified))
    picture, crop = read_part(source, options.page - 1, options.region)
    mask = options.segments and read_segments(options.segments, picture, options.offset)
    only = options.only
    if options.parts and settings.attributes != BORROWED:
        outlines = Outlines.of(read_parts(options.parts), picture, crop)
        mask, only = outlines.mask, only or outlines.subject()
        if outlines.is_doubtful:
            print(DOUBTFUL, file=sys.stderr)
    region = chosen_region(picture, classifier.profile, mask, only, crop)
    return run_with_bar(explain_attributes(classifier, picture, settings, census=classified, crop=crop, region=region))


def _named(explanation: AttributeExplanation, options: argparse.Namespace) -> AttributeExplanation:
    return explanation.called(FileNames(numbered=options.number_pictures).of_digest)


def _give_one(explanation: AttributeExplanation, options: argparse.Namespace) -> None:
    result = AttributeResult(named := _named(explanation, options))
    if options.out:
        run_with_bar(write_result_folder(result, options.out))
    if options.report:
        run_with_bar(write_picture_report(options.report, named.name, None, tables=[named]))
    print(to_json(result.summary()) if options.json else as_lines(result))


def _give_several(results: Sequence[AttributeExplanation], glance: Glance | None, options: argparse.Namespace) -> None:
    results = [_named(result, options) for result in results]
    each, overall = list(map(AttributeResult, results)), glance.summary() if glance else {}
    if options.out:
        run_with_bar(write_joint_folder(each, overall, options.out))
    if options.json:
        print(to_json(joint_summary(each) | overall))
        return
    print(aligned(tables.comparison_rows(results)))
    if glance:
        print(f"\n{wording.GLANCE}\n{aligned(tables.glance_rows(glance))}")
    print(f"\n{AttributeResult.scope}")
