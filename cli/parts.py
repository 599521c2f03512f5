"""Teach named parts on a few outlined pictures, and find them in others."""

import argparse
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.pixel_options import add_pixel_options, pixel_mapping
from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError
from counterlens.core.files import to_json
from counterlens.core.inspection import parts_facts
from counterlens.core.names import plain_name
from counterlens.core.parts.storage import PARTS_SUFFIX, check_replaceable, read_parts, write_parts
from counterlens.core.parts.teaching import teach_parts
from counterlens.core.studies.teaching_files import Reading, lessons_in, write_label_maps
from counterlens.core.tables.writing import aligned

NAMING = re.compile(r"\s*(?:0*(?P<value>\d{1,5})|(?P<colour>#[0-9a-fA-F]{6}))\s*=(?P<name>.*)", re.DOTALL)


def add_arguments(parser: parsing.Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="teach|apply")
    teach = actions.add_parser("teach", help="learn parts from pictures whose outlines or scribbles lie beside them")
    apply = actions.add_parser("apply", help="write a label map of the parts for each picture")
    apply.add_argument("parts", type=Path, metavar="FILE.parts")
    for action in (teach, apply):
        action.add_argument("pictures", nargs="+", type=Path, metavar="PICTURE", help="pictures, or folders of them")
    add = teach.add_argument
    add("--out", type=Path, required=True, metavar="FILE.parts")
    add("--name", action="append", default=[], metavar="VALUE=NAME", help="names a label map's value; may be repeated")
    apply.add_argument("--out", type=Path, required=True, metavar="DIR")
    for action in (teach, apply):
        action.add_argument("--json", action="store_true", help="print the outcome as JSON")
        group = action.add_argument_group("how the pictures are read, as for the model")
        parsing.add_place_options(group)
        add_pixel_options(group)


def execute(options: argparse.Namespace) -> int:
    return _teach(options) if options.action == "teach" else _apply(options)


def _teach(options: argparse.Namespace) -> int:
    if options.out.suffix.lower() != PARTS_SUFFIX:
        raise InputError(f"The name of a file of taught parts must end in {PARTS_SUFFIX}, unlike {options.out}.")
    check_replaceable(options.out)
    lessons = run_with_bar(lessons_in(options.pictures, _names(options.name), _reading(options)))
    taught = run_with_bar(teach_parts(lessons))
    write_parts(taught, options.out)
    if options.json:
        print(to_json(parts_facts(taught)))
        return 0
    print(f"Taught on {_pictures(taught.pictures)}, and saved as {options.out}.\n")
    print(aligned([["Part", "Value"], *([each.name, str(each.value)] for each in taught.parts)]))
    if not taught.uses_network:
        print("\nLearnt from colour and shape alone. For photos, run “counterlens networks” once, and teach again.")
    return 0


def _apply(options: argparse.Namespace) -> int:
    task = write_label_maps(read_parts(options.parts), options.pictures, options.out, _reading(options))
    outcomes = run_with_bar(task)
    errors = [each.error for each in outcomes if each.error]
    if options.json:
        paths = (
            {"picture": str(each.picture), "label_map": each.label_map and str(each.label_map)} for each in outcomes
        )
        print(to_json([asdict(each) | own for each, own in zip(outcomes, paths, strict=True)]))
    elif written := len(outcomes) - len(errors):
        print(f"Wrote label maps for {_pictures(written)} to {options.out}.")
        for each in outcomes:
            if each.label_map and each.label_map.stem != each.picture.stem:
                print(f"{each.picture} shares its name, so its map is {each.label_map.name}.")
        doubtful = sorted((each for each in outcomes if each.is_doubtful), key=lambda each: -(each.doubt or 0))
        heading = f"Doubtful on {_pictures(len(doubtful))}, the least sure first:" if doubtful else "None is doubtful."
        print(heading, *(each.picture for each in doubtful), sep="\n  ")
    for error in errors:
        print(f"counterlens: {error}", file=sys.stderr)
    return 2 if errors else 0


def _reading(options: argparse.Namespace) -> Reading:
    return Reading(pixel_mapping(options), options.region, options.offset)


def _names(texts: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for text in texts:
        if not ((found := NAMING.fullmatch(text)) and (name := plain_name(found["name"]))):
            raise InputError(f"“{text}” names no value; write VALUE=NAME, such as 255=nucleus or #ff0000=nucleus.")
        if names.setdefault(value := found["value"] or found["colour"].lower(), name) != name:
            raise InputError(f"The value {value} is named both {names[value]} and {name}; give it one name.")
    return names


def _pictures(count: int) -> str:
    return "1 picture" if count == 1 else f"{count:,} pictures"
