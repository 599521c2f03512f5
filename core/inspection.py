"""How a file is read, as plain data. The keys are listed in docs/command-line.md."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from counterlens.core.errors import InputError
from counterlens.core.files import read_text
from counterlens.core.images.channels import own_colours
from counterlens.core.images.formats import read_header, read_picture
from counterlens.core.images.header import Part
from counterlens.core.images.mapping import DeepMapping, Span
from counterlens.core.images.views import by_name
from counterlens.core.models import describing
from counterlens.core.models.catalog import BUILT_IN, open_model
from counterlens.core.models.label_search import MODEL_SUFFIXES
from counterlens.core.models.profile_files import FORMAT, read_profile
from counterlens.core.parts.storage import PARTS_SUFFIX, read_parts
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.project.storage import PROJECT_SUFFIX, read_project
from counterlens.core.results.result import model_data
from counterlens.core.segments import masks
from counterlens.core.tables.label_files import LABEL_SUFFIXES, read_labels
from counterlens.core.tasks import Task

Facts = dict[str, Any]
QUICK_PIXELS, FEW_REGIONS = 4_000_000, 64
"""A picture no larger, with no more different values, is also described as the label map that it may be."""
KINDS = ("image", "model", "labels", "mask", "profile", "project", "parts")
OUTLINES = re.compile(r'"(shapes|annotations|features|geometry)"\s*:\s*[\[{]')


def kind_of(path: Path) -> str:
    """One of `KINDS`. A picture counts as an image, though it may also serve as a mask."""
    suffix = path.suffix.lower()
    if suffix in MODEL_SUFFIXES or str(path) in BUILT_IN:
        return "model"
    if suffix in LABEL_SUFFIXES:
        return "labels"
    if suffix == PROJECT_SUFFIX:
        return "project"
    if suffix == PARTS_SUFFIX:
        return "parts"
    if suffix in masks.JSON_SUFFIXES:
        text = read_text(path)
        return "profile" if f'"{FORMAT}"' in text else "mask" if OUTLINES.search(text) else "labels"
    return "image"


def inspect(path: Path, kind: str | None = None, page: int = 0, picture: str = "") -> Task[Facts]:
    """`picture` chooses among the images of a COCO file. Raises `InputError` for a file that cannot be used."""
    kind = kind or kind_of(path)
    if kind == "model":
        facts = yield from _model(path)
    elif kind == "labels":
        facts = {"labels": list(read_labels(path).names)}
    elif kind == "profile":
        record = read_profile(path)
        facts = {"model": record.name, "profile": model_data(record)["profile"], "labels": list(record.labels.names)}
    elif kind == "mask":
        facts = _mask(path, page, picture)
    elif kind == "parts":
        facts = parts_facts(read_parts(path))
    elif kind == "project":
        stored = read_project(path)
        facts = stored.picture.size._asdict() | {
            "picture": stored.picture.name,
            "model": stored.model and stored.model.record.name,
        }
    else:
        facts = _image(path, page)
    return {"kind": kind} | facts


def parts_facts(taught: TaughtParts) -> Facts:
    return {
        "names": [each.name for each in taught.parts],
        "values": [each.value for each in taught.parts],
        "colours": [each.colour or None for each in taught.parts],
        "pictures": taught.pictures,
        "uses_network": taught.uses_network,
    }


def _image(path: Path, page: int) -> Facts:
    header = read_header(path, page)
    facts = header.size._asdict() | {"format": header.format, "mode": header.mode, "pages": header.pages}
    facts |= {"slide": header.is_slide}
    if header.is_slide:
        return facts
    picture = read_picture(path, Part(page))
    is_stack = picture.deep is not None and picture.deep.channels
    if (
        not is_stack
        and header.format in ("PNG", "BMP", "TIFF", "JPEG")
        and header.size.width * header.size.height <= QUICK_PIXELS
    ):
        with suppress(InputError):
            if (mask := _mask(path, page))["regions"] <= FEW_REGIONS:
                facts |= {key: mask[key] for key in ("regions", "names", "pixels")}
    if deep := picture.deep:
        usual = DeepMapping()
        question = deep.question(usual)
        facts["deep"] = {
            "values": deep.extent,
            "range": None if question and question.subject != "channels" else deep.span(usual),
            "inverted": deep.inverted,
        }
        if deep.views:
            facts["dicom"] = {name: Span(view.low, view.high) for name, view in by_name(deep.views).items()}
        if deep.channels:
            colours = own_colours(deep.channels) or [None] * len(deep.channels)
            named = zip(deep.channels, colours, strict=True)
            facts["channels"] = [{"name": each.name or None, "colour": colour} for each, colour in named]
        facts["to_be_asked"] = [question.subject] if question else []
    return facts


def _mask(path: Path, page: int, picture: str = "") -> Facts:
    mask = masks.read_mask(path, picture_name=picture, page=page)
    return mask.layer.size._asdict() | {
        "regions": len(mask.drawn),
        "names": [about.name or str(each) for each, about in mask.drawn.items()],
        "pixels": [mask.layer.areas.get(each, 0) for each in mask.drawn],
    }


def _model(path: Path) -> Task[Facts]:
    setup = yield from open_model(str(path))
    port, profile = setup.input, setup.profile
    output = setup.outputs[profile.output or ""]
    size = port if "size" in setup.open else profile.size
    return {
        "layout": "NHWC" if port.layout.endswith("C") else "NCHW",
        "channels": port.channels,
        "width": size.width,
        "height": size.height,
        "classes": output.classes,
        "type": port.dtype,
        "batch": port.batch,
        "output": None if "output" in setup.open else output.name,
        "outputs": {name: each.classes for name, each in setup.outputs.items()},
        "scores": profile.rule.scores,
        "labels": list(setup.labels.names),
        "preprocess": None if "values" in setup.open else profile.preset or describing.values(profile),
        "bgr": profile.bgr if setup.is_settled or "bgr" in setup.metadata.profile else None,
        "fit": describing.fit(profile) if setup.is_settled or "crop" in setup.metadata.profile else None,
        "stated_in": list(setup.metadata.sources),
        "to_be_asked": list(setup.open),
        "confirmed": profile.confirmed,
        "sha256": setup.sha256,
    }
