"""Check a model's set-up against known answers, and save it as a profile."""

import argparse
from dataclasses import replace
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.model_options import add_model_options, model_choice
from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError
from counterlens.core.models import describing
from counterlens.core.models.calibration import Known, labelled_pictures, rank_preparations, verdict
from counterlens.core.models.catalog import open_model
from counterlens.core.models.profile_files import remember
from counterlens.core.models.setup import Setup, find_label
from counterlens.core.presentation.profile_export import export_profile

SHOWN_MATCHES = 6


def add_arguments(parser: parsing.Parser) -> None:
    add = parser.add_argument
    add("--examples", type=Path, metavar="FOLDER", help="pictures in subfolders named by class, or beside a CSV table")
    add(
        "--score",
        nargs=2,
        action="append",
        default=[],
        metavar=("IMAGE", "[CLASS=]VALUE"),
        help="what your own system gave a picture, with all its digits; repeat it for a second picture",
    )
    add(
        "--all-alike",
        action="store_true",
        help="all your pictures have the scored ones' size, and are grey if those are",
    )
    add("--out", type=Path, metavar="FILE", help="write the profile here, for --preprocess or for a colleague")
    add("--remember", action="store_true", help="use it from now on whenever this model is opened")
    add_model_options(parser)


def execute(options: argparse.Namespace) -> int:
    setup = run_with_bar(open_model(model_choice(options)))
    answers = labelled_pictures(options.examples, setup.labels) if options.examples else []
    answers += [_scored(setup, Path(picture), text) for picture, text in options.score]
    if answers:
        setup = replace(setup, open=tuple(each for each in setup.open if each != "values"))
    classifier = setup.classifier()
    channels = classifier.input.channels
    if answers:
        matches = run_with_bar(rank_preparations(classifier, answers, all_alike=options.all_alike))
        for match in matches[:SHOWN_MATCHES]:
            print(f"{describing.match(match):>16}  {describing.preparation(match.profile, channels)}")
        print(verdict(matches))
        if not matches[0].profile.confirmed:
            return 1
        classifier = classifier.with_profile(matches[0].profile)
    if options.out:
        export_profile(options.out, classifier.record)
    if options.remember:
        remember(classifier.record)
    state = "confirmed" if classifier.profile.confirmed else "unconfirmed"
    print(f"{classifier.record.name}: {describing.preparation(classifier.profile, channels)} ({state}).")
    return 0


def _scored(setup: Setup, picture: Path, text: str) -> Known:
    name, _, value = text.rpartition("=")
    if not name and not setup.profile.rule.is_single:
        raise InputError(f"Say which class the score is for, as in “{setup.labels.names[0]}={text}”.")
    return Known.scored(picture, find_label(setup.labels, name) if name else setup.profile.rule.positive, value)
