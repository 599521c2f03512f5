"""Outlines in the forms that annotation programs write."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from counterlens.core import InputError, Size
from counterlens.core.segments.masks import Stack, needs_placement, read_mask
from counterlens.core.segments.runs import NOTHING

SIZE = Size(40, 30)
CORNERS = [[2, 5], [4, 5], [4, 25], [2, 25]]
FLAT = [number for corner in CORNERS for number in corner]
ROD = np.pad(np.ones((20, 2), bool), ((5, 5), (2, 36)))
LENGTHS = {"size": [30, 40], "counts": "Q2d0:0cQ1"}


@pytest.fixture
def read(tmp_path):
    def read(content, picture="cell.png", **options):
        (tmp_path / "mask.json").write_text(json.dumps(content))
        return read_mask(tmp_path / "mask.json", SIZE, picture, **options)

    return read


def covered(mask):
    return mask.layer.to_array() != NOTHING


def coco(name="cell.png", **annotation):
    return {
        "images": [
            {"id": 0, "file_name": "other.png", "width": None, "height": None},
            {"id": 1, "file_name": name, "width": "40", "height": 30.0},
        ],
        "annotations": [{"image_id": 0, "segmentation": "flawed"}, {"image_id": "1", "category_id": 0, **annotation}],
        "categories": [{"id": 0, "name": 7}],
    }


@pytest.mark.parametrize(
    "outline",
    [
        *(FLAT, [FLAT], [[FLAT]], CORNERS, [CORNERS], [[[corner] for corner in CORNERS]]),
        *([[*FLAT, 2, 5]], [[f"{number}.0" for number in FLAT]], [[], FLAT, [9, 9], [7, 7, 8, 8]]),
        *([[2, 5, 4, 5, 4, 9, 2, 9], [2, 9, 4, 9, 4, 25, 2, 25]], LENGTHS, [LENGTHS]),
    ],
)
def test_every_form_of_a_coco_outline_wins_over_its_box(read, outline):
    mask = read(coco(segmentation=outline, bbox=[0, 0, 30, 30, 45]))
    assert np.array_equal(covered(mask), ROD)
    assert mask.drawn[1].name == "7"


@pytest.mark.parametrize("outline", [None, [], [[]], [[2, 5, 2, 20]], [[3, 5, 3, 9, 3, 25]], LENGTHS | {"counts": []}])
def test_a_coco_outline_without_area_gives_way_to_its_box(read, outline):
    mask = read(coco(segmentation=outline, bbox=["2.00", 5, 2, 20], attributes={"rotation": None}))
    assert np.array_equal(covered(mask), ROD)


def test_a_hole_that_a_seam_joins_to_the_outline_stays_open(read):
    outer, hole = [0, 0, 20, 0, 20, 20, 0, 20, 0, 0], [5, 5, 5, 15, 15, 15, 15, 5, 5, 5]
    pixels = covered(read(coco(segmentation=[outer + hole])))
    assert (pixels.sum(), pixels[10, 10]) == (300, False)


def test_a_box_turns_clockwise_about_its_centre(read):
    pixels = covered(read(coco(bbox=[8, 13, 24, 4], attributes={"rotation": "45"})))
    assert (pixels[22, 27], pixels[7, 12], pixels[7, 27], pixels[15, 30]) == (True, True, False, False)


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({"segmentation": [FLAT[:-1]]}, "odd number"),
        ({"segmentation": [[*FLAT, "x", 1]]}, "cannot be read"),
        ({"segmentation": [[*FLAT, "nan", 1]]}, "cannot be read"),
        ({"bbox": [9, 9, 5, 5, 0.5]}, "5 numbers"),
    ],
)
def test_an_unclear_coco_outline_is_refused(read, annotation, cause):
    with pytest.raises(InputError, match=cause):
        read(coco(**annotation))


@pytest.mark.parametrize(
    "name", [f"cell_png.rf.{'0a' * 16}.jpg", "images\\3fa85f64-cell.png", "../upload/0c1d2e3f__3fa85f64-cell.png"]
)
def test_a_picture_is_found_under_the_name_that_an_exporter_gave_it(read, name):
    assert np.array_equal(covered(read(coco(name, segmentation=[FLAT]))), ROD)
    with pytest.raises(InputError, match="no images named"):
        read(coco(name, segmentation=[FLAT]), "ell.png")


@pytest.mark.parametrize("kind", ["oriented_rectangle", "rotation", "rectangle", "polygon", None])
def test_labelmes_turned_boxes_keep_their_angle_and_stray_clicks_are_left_out(read, kind):
    diamond = {"label": "a", "points": [[20, 5], ["30", 15], [20, 25], [10, 15.0]], "flags": {"seen": 3}}
    strays = [{"label": None, "points": points} for points in ([], [[1, 1]], [[1, 1], [5, 5]])]
    mask = read({"shapes": [*strays, diamond | {"shape_type": kind}]})
    rows, columns = np.indices((30, 40))
    assert np.array_equal(covered(mask), abs(rows - 15) + abs(columns - 20) <= 10)
    assert len(mask.drawn) == 1


def test_an_early_labelme_file_has_the_size_of_the_picture_in_it(read):
    Image.new("RGB", (80, 60)).save(picture := io.BytesIO(), "JPEG")
    with pytest.raises(InputError, match="80×60"):
        read(
            {"shapes": [{"label": "a", "points": CORNERS}], "imageData": base64.b64encode(picture.getvalue()).decode()}
        )


def feature(geometry=None, **properties):
    geometry = {"type": "Polygon", "coordinates": [CORNERS]} | (geometry or {})
    return {"type": "Feature", "geometry": geometry, "properties": properties}


POLYGON = feature()["geometry"]
LINE = {"type": "LineString", "coordinates": CORNERS}


@pytest.mark.parametrize(
    "content",
    [
        *(POLYGON, [POLYGON], [feature(LINE), feature({"coordinates": []}), feature()]),
        {"type": "GeometryCollection", "geometries": [LINE, {"type": "GeometryCollection", "geometries": [POLYGON]}]},
        {"type": "MultiPolygon", "coordinates": [[], [[[1, 1], [2, 2]]], [[*CORNERS, CORNERS[0]], []]]},
        feature({"coordinates": [[[str(x), y, 0] for x, y in CORNERS]]}),
        {"type": "Feature", "geometry": {}, "properties": {"objectType": "root", "childObjects": [feature()]}},
    ],
)
def test_every_form_of_geojson_gives_the_same_area(read, tmp_path, content):
    assert np.array_equal(covered(read(content)), ROD)
    assert needs_placement(tmp_path / "mask.json")


def test_only_the_open_planes_outlines_are_read(read):
    planes = [feature({"plane": {"c": -1, "z": z, "t": t}}, name=f"{z},{t}") for z, t in ((1, 0), (0, 1), (1, 2))]
    content = [feature(name="0,0"), *planes]
    for page, name in {0: "0,0", 1: "1,0", 2: "0,1", 5: "1,2"}.items():
        assert [each.name for each in read(content, page=page, stack=Stack(6, 2)).drawn.values()] == [name]
    with pytest.raises(InputError, match=r"open page, which is Z 2, T 2\. Its outlines are on Z 1, T 1; Z 2, T 1"):
        read(content, page=3, stack=Stack(6, 2))
    assert read(planes[2:], stack=Stack(1, 1)).drawn[1].name == "1,2"
    with pytest.raises(InputError, match="several planes"):
        read(content, stack=Stack(1, 1))
