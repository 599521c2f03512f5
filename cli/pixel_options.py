"""The options that say how a file's own values become red, green and blue."""

import argparse

from counterlens.core import DeepMapping


def add_pixel_options(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--deep-pixels", type=mapping, metavar="LOW..HIGH|file|stretch", help="how more than 8 bits reach the model")


def pixel_mapping(options: argparse.Namespace) -> DeepMapping | None:
    chosen: DeepMapping | None = options.deep_pixels
    return chosen


def mapping(text: str) -> DeepMapping:
    low, is_range, high = text.partition("..")
    if not is_range and text.lower() not in ("auto", "file", "stretch"):
        raise ValueError(text)
    return DeepMapping("range", float(low), float(high)) if is_range else DeepMapping(text.lower())
