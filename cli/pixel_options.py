"""The options that say how a file's own values become red, green and blue."""

import argparse
import re
from dataclasses import replace

from counterlens.core import DeepMapping


def add_pixel_options(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--deep-pixels", type=mapping, metavar="LOW..HIGH|file|stretch", help="how more than 8 bits reach the model")
    add("--dicom", metavar="window|table|none", help="which view of a DICOM file to apply; its second is window:2")
    add("--channels", metavar="COLOURS", help="a colour for each channel of a TIFF, such as blue,none,green,red")


def pixel_mapping(options: argparse.Namespace) -> DeepMapping | None:
    if not (options.deep_pixels or options.dicom or options.channels):
        return None
    colours = tuple(re.split(r"\s*[,;]\s*|\s+", options.channels.strip())) if options.channels else ()
    return replace(options.deep_pixels or DeepMapping(), dicom=options.dicom or "", channels=colours)


def mapping(text: str) -> DeepMapping:
    low, is_range, high = text.partition("..")
    if not is_range and text.lower() not in ("auto", "file", "stretch"):
        raise ValueError(text)
    return DeepMapping("range", float(low), float(high)) if is_range else DeepMapping(text.lower())
