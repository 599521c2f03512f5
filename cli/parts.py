"""Teach named parts on a few outlined pictures, and find them in others."""

import argparse
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core.parts.storage import write_parts
from counterlens.core.parts.teaching import teach_parts
from counterlens.core.studies.teaching_files import lessons_in


def add_arguments(parser: parsing.Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="teach|apply")
    add = actions.add_parser("teach", help="learn parts from pictures whose outlines lie beside them").add_argument
    add("pictures", nargs="+", type=Path, metavar="PICTURE")
    add("--out", type=Path, required=True, metavar="FILE.parts")
    add("--name", action="append", default=[], metavar="VALUE=NAME")


def execute(options: argparse.Namespace) -> int:
    names = {int(each.partition("=")[0]): each.partition("=")[2] for each in options.name}
    write_parts(run_with_bar(teach_parts(run_with_bar(lessons_in(options.pictures, names)))), options.out)
    return 0
