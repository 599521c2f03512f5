"""Show how a picture, model, label list, mask, profile or file of parts is read."""

import argparse
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core.files import to_json
from counterlens.core.inspection import KINDS, inspect

MOST_ITEMS = 12


def add_arguments(parser: parsing.Parser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--as", dest="kind", choices=KINDS, help="read it as this kind of file")
    parsing.add_page_option(parser)
    parser.add_argument("--picture", default="", metavar="NAME", help="which image of a COCO file (default: the first)")
    parser.add_argument("--json", action="store_true", help="print it as JSON, with every list in full")


def execute(options: argparse.Namespace) -> int:
    facts = run_with_bar(inspect(options.file, options.kind, options.page - 1, options.picture))
    lines = (f"{key.replace('_', ' '):13}{_plain(value)}" for key, value in facts.items())
    print(to_json(facts) if options.json else "\n".join(lines))
    return 0


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_plain(each)}" for key, each in value.items())
    if isinstance(value, list):
        rest = f"; … ({len(value):,} in all)" if len(value) > MOST_ITEMS else ""
        return "; ".join(map(_plain, value[:MOST_ITEMS])) + rest or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not stated" if value is None else str(value)
