"""Drawn cells with named parts, and models that are known to use just one of them."""

import json
from functools import cache

import numpy as np
from PIL import Image

import toys
from counterlens.core import ModelChoice, Picture, Scene, SearchSettings, Segmentation, StudyPlan, run
from counterlens.core.parts.lessons import Lesson
from counterlens.core.parts.storage import parts_bytes
from counterlens.core.parts.teaching import teach_parts
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn

SIDE = 48
NAMES = {0: "background", 1: "cytoplasm", 2: "nucleus"}
PINK, BLUE = (245, 220, 220), (220, 225, 245)


def cell(tint=PINK, nucleus=8, centre=(24, 24)):
    distance = np.hypot(*(np.indices((SIDE, SIDE)) - np.reshape(centre, (2, 1, 1))))
    ids = (distance < 15).astype(np.uint16) + (distance < nucleus)
    return Scene(np.uint8([tint, (190, 160, 200), (70, 30, 110)])[ids], ids, NAMES)


def model(folder, classes, *, corner=((0, 0, 0), (0, 0, 0)), dark=(0, 0), offsets=(0, 0)):
    """Each class's logit is linear in the colour of one corner, and in the share of pixels as dark as a nucleus."""
    nodes = [
        ("Slice", "image starts ends axes", "patch"),
        ("ReduceMean", "patch", "colour", {"axes": [2, 3], "keepdims": 0}),
        ("Gemm", "colour corner offsets", "by_tint", {"transB": 1}),
        ("ReduceMin", "image", "lowest", {"axes": [1]}),
        ("Less", "lowest limit", "is_dark"),
        ("Cast", "is_dark", "ones", {"to": 1}),
        ("ReduceMean", "ones", "size", {"axes": [2, 3], "keepdims": 0}),
        ("Gemm", "size dark by_tint", "scores"),
    ]
    floats = {"corner": corner, "dark": [dark], "offsets": offsets, "limit": 0.2}
    constants = {name: np.float32(value) for name, value in floats.items()}
    places = {"starts": [0, 0], "ends": [4, 4], "axes": [2, 3]}
    path = toys.save_model(folder / "planted.onnx", nodes, ["N", 3, SIDE, SIDE], **constants, **places)
    (folder / "classes.txt").write_text("\n".join(classes), encoding="utf-8")
    return ModelChoice(str(path), "0..1", folder / "classes.txt", scores="logits")


def tint_model(folder, offset=0):
    return model(folder, ("Blue", "Pink"), corner=((0, 0, 0), (50, 0, -50)), offsets=(0, offset))


def nucleus_model(folder, classes=("Small", "Large")):
    """An empty field is of the first class."""
    return model(folder, classes, dark=(0, 100), offsets=(0, -5))


@cache
def taught():
    """The content of a file of parts."""
    drawn = {value: Drawn(name) for value, name in NAMES.items()}
    scenes = [cell(PINK, 8), cell(BLUE, 4, (22, 26)), cell(PINK, 4, (26, 23)), cell(BLUE, 8)]
    lessons = [Lesson.of(Picture(each.pixels, "cell"), MaskFile(Runs.from_array(each.ids), drawn)) for each in scenes]
    return parts_bytes(run(teach_parts(lessons)))


def outline(picture, **radii):
    """A labelme file beside the picture, with a disc for each name."""
    shapes = [
        {"label": name, "shape_type": "circle", "points": [[24.5, 24.5], [24.5 + radius, 24.5]]}
        for name, radius in radii.items()
    ]
    content = {"shapes": shapes, "imagePath": picture.name, "imageWidth": SIDE, "imageHeight": SIDE}
    picture.with_suffix(".json").write_text(json.dumps(content))


def plan(folder, choice, count=8, *, with_parts=True):
    """Cells that are in turn pink with a large nucleus, and blue with a small one. They are all filed as the first."""
    pictures = folder / "pictures" / choice.labels.read_text(encoding="utf-8").split("\n")[1]
    pictures.mkdir(parents=True)
    for number in range(count):
        Image.fromarray(cell(*((PINK, 8), (BLUE, 4))[number % 2]).pixels).save(pictures / f"{number}.png")
    parts = folder / "cells.parts"
    if with_parts:
        parts.write_bytes(taught())
    asked = SearchSettings(target="true"), Segmentation("squares", 0.4)
    return StudyPlan(pictures.parent, choice, *asked, parts=parts if with_parts else None)
