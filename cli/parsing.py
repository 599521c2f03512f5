"""Options that several commands share."""

import argparse
import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from PIL import ImageColor

from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError, ModelChoice, SearchSettings, Segmentation, load_model
from counterlens.core.attributes.photo_edits import unit_of
from counterlens.core.attributes.settings import DEFAULT_STRENGTH, AttributeChange, Direction
from counterlens.core.images.geometry import Box, Size
from counterlens.core.search.settings import AUTO, SEARCHES
from counterlens.core.segments.automatic import PAPER_METHOD, SEGMENTERS, USUAL_METHOD
from counterlens.core.segments.background import Colour
from counterlens.core.segments.fills import FILLS
from counterlens.core.segments.masks import Placement

CHANGE = re.compile(
    r"(?P<name>.+)=\s*(?P<direction>up|down)\s*(:\s*(?P<number>\d*\.?\d+)\s*(?P<unit>[a-z°º%][a-z ]*)?)?", re.IGNORECASE
)


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, like any other bad input."""

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-[\d.]")  # Makes "-1..1" a value and not an option.

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help.")


def add_search_options(parser: Parser, targets: str = "a label, an index or runner-up") -> None:
    add = parser.add_argument_group("search").add_argument
    search, segments = SearchSettings(), Segmentation()
    add("--target", metavar="CLASS", help=f"the class to reach: {targets} (default: any other)")
    add("--search", **one_of(SEARCHES), help="default: fast, or every set for ten segments or fewer")
    add("--segmentation", **one_of(SEGMENTERS), help=f"default: {USUAL_METHOD}, or {PAPER_METHOD} with --search paper")
    add("--detail", type=float, default=segments.detail, help="more segments above 1, fewer below")
    add(
        "--replacement",
        **one_of({AUTO: None, **FILLS}),
        default=AUTO,
        help="default: auto, which seeks a firm answer; any other keeps the paper's criterion",
    )
    add("--background", type=colour, help="the empty background: a name or #rrggbb (default: found in the picture)")
    add("--colour", type=colour, default=search.colour, help="for --replacement colour: a name or #rrggbb (black)")
    add("--max-calls", type=int, metavar="N", default=search.max_calls, help="sets to try (default: %(default)s)")
    add("--time-limit", type=float, metavar="SECONDS", help="default: none")
    add("--check-subsets", action="store_true", help="try every subset of the answer, and keep the smallest that works")
    add("--seed", type=int, metavar="N", default=search.seed, help="governs every random step (default: %(default)s)")


def add_segment_options(parser: Parser) -> None:
    group = parser.add_argument_group("your own segments")
    add = group.add_argument
    either = group.add_mutually_exclusive_group().add_argument
    either("--segments", type=Path, metavar="MASK", help="a label map; labelme, COCO or QuPath file; or a project")
    either("--parts", type=Path, metavar="FILE.parts", help="taught parts: adds how much the model relies on each")
    add("--whole-parts", action="store_true", help="with --parts, search whole parts and not pieces of them")
    add("--lock", action="append", default=[], metavar="SEGMENT", help="a name or id that must stay; may be repeated")
    add_place_options(group)


def add_place_options(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--offset", type=offset, metavar="X,Y[,DOWNSAMPLE]", help="where the picture lies on a QuPath slide")
    add("--region", type=region, metavar="X,Y,W,H", help="the part of the picture or slide to give the model")


def add_page_option(parser: Parser) -> None:
    parser.add_argument("--page", type=int, default=1, metavar="N", help="the page or frame, from 1")


def search_settings(options: argparse.Namespace) -> SearchSettings:
    return SearchSettings(
        target=options.target,
        search=options.search,
        fill=options.replacement,
        colour=options.colour,
        max_calls=options.max_calls,
        time_limit=options.time_limit,
        check_subsets=options.check_subsets,
        seed=options.seed,
        background=options.background,
    )


def segmentation(options: argparse.Namespace) -> Segmentation:
    usual = Segmentation().for_search(options.search)
    return Segmentation(options.segmentation or usual.method, options.detail, options.seed)


def whole_parts(options: argparse.Namespace) -> bool:
    if options.whole_parts and not options.parts:
        raise InputError("--whole-parts needs --parts.")
    return bool(options.whole_parts)


def read_changes(texts: list[str], model: ModelChoice) -> tuple[AttributeChange, ...]:
    @cache
    def size() -> Size:  # A blur in pixels depends on it.
        return run_with_bar(load_model(model)).profile.size

    return tuple(read_change(text, size) for text in texts)


def read_change(text: str, size: Callable[[], Size]) -> AttributeChange:
    """A number without a unit is a strength. `size` gives the model's input size."""
    if not (found := CHANGE.fullmatch(text)):
        raise InputError(
            f"“{text}” is no change; write NAME=up or NAME=down, or for a photo edit also rotation=up:15deg or "
            "NAME=up:0.5."
        )
    name, number = found["name"].strip(), float(found["number"] or DEFAULT_STRENGTH)
    direction: Direction = "up" if found["direction"].lower() == "up" else "down"
    if found["unit"]:
        number = unit_of(name, direction, size()).read(number, found["unit"].strip(), f"“{name}={direction}”")
    return AttributeChange(name, direction, number)


# argparse names a converter in its message: "invalid size value".


def offset(text: str) -> Placement:
    x, y, *downsample = map(float, text.split(","))
    return Placement(x, y, *downsample)


def region(text: str) -> Box:
    x, y, width, height = map(float, text.split(","))
    if not math.isfinite(x + y + width + height):
        raise ValueError(text)
    return Box(x, y, x + width, y + height)


def colour(text: str) -> Colour:
    red, green, blue, *_ = bytes(ImageColor.getrgb(text))  # Pillow itself lets "rgb(300,0,0)" pass.
    return red, green, blue


def one_of(choices: Mapping[str, object]) -> dict[str, Any]:
    return {"choices": list(choices), "type": str.lower}
