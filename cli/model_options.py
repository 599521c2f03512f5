"""The options that choose a model and its set-up."""

import argparse
import re
from pathlib import Path

from counterlens.cli.parsing import Parser, one_of
from counterlens.cli.pixel_options import add_pixel_options, pixel_mapping
from counterlens.core import ModelChoice, Size
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.models.profile import FITS, PRESETS
from counterlens.core.models.resizing import FILTERS, Resize, Rounding
from counterlens.core.models.rule import SCORES, read_score


def add_model_options(parser: Parser, *, required: bool = True) -> None:
    group = parser.add_argument_group("model")
    add = group.add_argument
    add("--model", required=required, help=f"an ONNX file, or one of {', '.join(BUILT_IN)}")
    add("--labels", type=Path, metavar="FILE", help="the class names")
    add("--preprocess", metavar="|".join([*PRESETS, "PROFILE"]), help="the values that the model expects, or a profile")
    add("--mean", type=numbers, metavar="R,G,B", help="in place of a preset, for values from 0 to 1")
    add("--std", type=numbers, metavar="R,G,B", help="the deviation that goes with --mean")
    add("--bgr", action="store_true", help="the model expects blue first")
    add("--size", type=size, metavar="WxH", help="the input size, where the model leaves it free")
    add("--fit", **one_of(FITS), help="how a picture gets that size (default for an ONNX file: stretch)")
    add("--resize", type=resize, metavar="SHORT|WxH", help="in place of --fit: resize so, then cut out the centre")
    add("--rounding", type=rounding, metavar="SIDE,MARGIN", help="each down, nearest or up (default: down,nearest)")
    add("--filter", **one_of(FILTERS), metavar="NAME", help=f"{', '.join(FILTERS)} (default: Pillow's bilinear)")
    add_pixel_options(group)
    add("--output", metavar="NAME", help="the output with the scores, where there are several")
    add("--scores", **one_of(SCORES), metavar="KIND", help=f"what the scores are: {', '.join(SCORES)}")
    add("--positive", metavar="CLASS", help="the class that a single high score means")
    add(
        "--threshold",
        type=class_score,
        action="append",
        default=[],
        metavar="[CLASS=]VALUE",
        help="decide on a class once it has this score, such as defect=10%%; may be repeated",
    )


def model_choice(options: argparse.Namespace) -> ModelChoice:
    return ModelChoice(
        options.model,
        options.preprocess,
        options.labels,
        options.bgr,
        options.size,
        options.fit,
        mean=options.mean,
        deviation=options.std,
        output=options.output,
        scores=options.scores,
        positive=options.positive,
        thresholds=tuple(options.threshold),
        deep=pixel_mapping(options),
        resize=options.resize,
        rounding=options.rounding,
        resampling=options.filter,
    )


def size(text: str) -> Size:
    width, height = re.split("[x×]", text.lower())
    return Size(int(width), int(height))


def resize(text: str) -> Resize:
    return Resize.short_side(int(text)) if text.strip().isdecimal() else Resize(size(text), keeps_shape=False)


def rounding(text: str) -> Rounding:
    side, margin = text.lower().split(",")
    return side.strip(), margin.strip()


def numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


def class_score(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    return name, read_score(value)
