"""Make one change to every picture, and count the answers that change."""

import argparse
from dataclasses import replace
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.model_options import add_model_options, model_choice
from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError, ModelChoice, StudyPlan, read_findings
from counterlens.core.files import to_json
from counterlens.core.probes import wording
from counterlens.core.probes.cutouts import read_mark
from counterlens.core.probes.kinds import PhotoEdits, Probe, RemovePart, Stamp, StandardSet
from counterlens.core.probes.lifting import find_group, find_row, lift_mark
from counterlens.core.probes.running import run_probe
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.store import Store
from counterlens.core.tables.writing import aligned


def add_arguments(parser: parsing.Parser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="pictures; or a study, which has its model and keeps the result")
    add("--parts", type=Path, metavar="FILE.parts", help="taught parts, for --remove")
    add("--region", type=parsing.region, metavar="X,Y,W,H", help="the part of each picture to give the model")
    add("--seed", type=int, metavar="N", help="governs every random step (default: the study's, or 0)")
    add("--json", action="store_true", help="print the result as JSON")
    add = parser.add_argument_group("the probe").add_mutually_exclusive_group(required=True).add_argument
    add("--stamp", type=Path, metavar="PICTURE.png", help="stamp this mark; its alpha is its outline")
    add("--lift-group", nargs="?", const="1", metavar="GROUP", help="stamp the mark of a study's group (default: 1)")
    add("--lift-picture", metavar="FILE", help="stamp the mark in the evidence of a study's picture")
    add("--remove", metavar="PART", help="replace this named part with the empty background")
    add("--change", action="append", metavar="NAME=up|down", help="a photo edit, at rising strengths; may be repeated")
    add("--standard", action="store_true", help="blank field, JPEG, blur, brightness, colour, rotation, zoom, mirror")
    add_model_options(parser, required=False)  # A study has its own.


def execute(options: argparse.Namespace) -> int:
    source = _study(options) if Store(options.folder).exists else _plan(options)
    result = run_with_bar(run_probe(source, _probe(options, source), seed=options.seed))
    if options.json:
        print(to_json(wording.probe_summary(result)))
    else:
        print("".join(wording.sentence(result)), aligned(wording.table(result)), sep="\n\n", end="\n\n")
        print(*(f"- {note.text}" for note in wording.notes(result)), sep="\n")
    return 0


def _plan(options: argparse.Namespace) -> StudyPlan:
    if not options.model:
        raise InputError(f"{options.folder} is no study, so say which model to probe, with --model.")
    if options.parts and options.remove is None:
        raise InputError("--parts needs --remove PART.")
    return StudyPlan(options.folder, model_choice(options), region=options.region, parts=options.parts)


def _study(options: argparse.Namespace) -> Findings:
    """`--model` may say where the study's model is now."""
    if options.parts or options.region or model_choice(options) != ModelChoice(options.model):
        raise InputError(
            "A study is probed with its own set-up, region and parts; for others, give its pictures' folder."
        )
    findings = run_with_bar(read_findings(options.folder))
    plan = replace(findings.manifest.plan, model=ModelChoice(options.model or findings.manifest.plan.model.source))
    return replace(findings, manifest=replace(findings.manifest, plan=plan))


def _probe(options: argparse.Namespace, source: Findings | StudyPlan) -> Probe:
    if options.standard:
        return StandardSet()
    if options.stamp:
        return Stamp(read_mark(options.stamp))
    if options.remove is not None:
        return RemovePart(options.remove)
    if options.change:
        model = source.manifest.model_choice if isinstance(source, Findings) else source.model
        return PhotoEdits(parsing.read_changes(options.change, model))
    if not isinstance(source, Findings):
        raise InputError(f"A mark is lifted from a study, and {options.folder} is none; run `counterlens study` first.")
    is_group = options.lift_group is not None
    found = find_group(source, options.lift_group) if is_group else find_row(source, options.lift_picture)
    return Stamp(run_with_bar(lift_mark(source, found)))
