import json

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from counterlens.core import InputError, Part, Size, read_picture, read_segments
from counterlens.core.images.geometry import Box
from counterlens.core.segments import edits, shapes
from counterlens.core.segments.masks import Placement, read_mask, write_mask
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import SegmentMap

SIZE = Size(40, 30)
BANDS = np.tile(np.arange(40) // 15, (30, 1))


def regions(mask):
    return sorted((about.name, mask.layer.areas.get(each)) for each, about in mask.drawn.items())


def saved(tmp_path, content, name="mask.json"):
    (tmp_path / name).write_text(json.dumps(content))
    return tmp_path / name


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp"])
@pytest.mark.parametrize("mode", ["L", "P", "RGB", "grey RGB"])
def test_a_label_map_is_read_by_index_or_colour(tmp_path, suffix, mode):
    image = Image.fromarray((BANDS * 7).astype(np.uint8))
    if mode in ("P", "RGB"):
        image.putpalette(np.random.default_rng(0).integers(0, 256, 768).tolist())
    image.convert(mode.split()[-1]).save(path := tmp_path / f"map{suffix}")
    ids = read_mask(path, SIZE).layer.to_array()
    assert len(set(zip(ids.ravel(), BANDS.ravel(), strict=True))) == len(np.unique(ids)) == 3
    assert mode == "RGB" or np.array_equal(ids, BANDS * 7)


@pytest.mark.parametrize(
    ("values", "dtype", "ids"),
    [
        ([0, 300, 60000], np.uint16, [0, 300, 60000]),
        ([1, 5, 65535], np.uint16, [0, 1, 2]),
        ([-1, 0, 10**6], np.int32, [0, 1, 2]),
        *(([0, 7, 300], dtype, [0, 7, 300]) for dtype in (np.int64, np.uint64, np.float64, ">u4")),
    ],
)
def test_deep_label_maps_keep_their_ids_where_they_fit(tmp_path, values, dtype, ids):
    tifffile.imwrite(tmp_path / "map.tif", np.array(values, dtype)[BANDS])
    assert np.array_equal(read_mask(tmp_path / "map.tif").layer.to_array(), np.array(ids)[BANDS])


def test_a_stack_of_label_maps_follows_the_pictures_page(tmp_path):
    for name, count in (("picture", 5), ("stack", 2), ("single", 1)):
        pages = np.uint8([BANDS + 10 * page for page in range(count)])
        tifffile.imwrite(tmp_path / f"{name}.tif", pages, photometric="minisblack")
    second, last = (read_picture(tmp_path / "picture.tif", Part(page)) for page in (1, 4))
    assert list(read_segments(tmp_path / "stack.tif", second).drawn) == [10, 11, 12]
    assert list(read_segments(tmp_path / "single.tif", second).drawn) == [0, 1, 2]
    with pytest.raises(InputError, match="no page 5"):
        read_segments(tmp_path / "stack.tif", last)


def test_16_bit_colours_that_differ_in_their_low_bits_stay_apart(tmp_path):
    cv2.imwrite(str(tmp_path / "map.png"), np.array([[0, 0, 0], [1, 0, 0], [0, 0, 2]], np.uint16)[BANDS])
    assert len(read_mask(tmp_path / "map.png").drawn) == 3


@pytest.mark.parametrize("name", ["out.png", "out.json"])
def test_exported_segments_come_back_with_their_pixels_names_and_locks(tmp_path, name):
    segments = SegmentMap(*[Runs.from_array(BANDS + 1)] * 2)
    for label, shape in {
        "cell": shapes.stroke(SIZE, [(15, 15)], 24),
        "noyau é": shapes.polygon(SIZE, [(10, 10), (21, 12), (14, 20)]),
        "speck": shapes.rectangle(SIZE, Box(38, 2, 39, 3)),
    }.items():
        segments = edits.describe(*edits.paint(segments, shape), name=label, locked=label == "cell").segments
    write_mask(tmp_path / name, segments)
    back = read_mask(tmp_path / name, SIZE).over(SegmentMap(segments.automatic, segments.automatic))
    for label in segments.names.values():
        assert back.ids.shape_of(back.find(label)).equals(segments.ids.shape_of(segments.find(label)))
    assert back.locked == back.find("CELL")


def test_labelme_groups_join_shapes_and_the_background_stays_open(tmp_path):
    def box(label, group, *points):
        return {"label": label, "points": points, "shape_type": "rectangle", "group_id": group}

    content = {
        "shapes": [box("a", 1, [0, 0], [4, 4]), box("a", 1, [14, 4], [10, 0]), box("a", None, [20, 20], [21, 21])]
    }
    mask = read_mask(saved(tmp_path, content), SIZE)
    assert (regions(mask), mask.layer.at(30, 5)) == ([("a", 4), ("a", 50)], NOTHING)


def test_a_regions_name_is_plain_text(tmp_path):
    shape = {"label": " \x1b[31mble\u0301\x1b[0m\n\ud83d", "points": [[0, 0], [1, 1]], "shape_type": "rectangle"}
    assert regions(read_mask(saved(tmp_path, {"shapes": [shape]}), SIZE)) == [("blé ?", 4)]


def test_coco_polygons_and_both_kinds_of_run_lengths_agree(tmp_path):
    # Columns 2 and 3, rows 5 to 24. The string holds 65, 20, 10, then 20 and 1085 as changes of 0 and 1075.
    forms = [
        [[2, 5, 4, 5, 4, 25, 2, 25]],
        *({"size": [30, 40], "counts": c} for c in ([65, 20, 10, 20, 1085], "Q2d0:0cQ1")),
    ]
    for form in forms:
        content = {
            "images": [{"id": n, "file_name": f"set\\{n}.JPG", "width": 40, "height": 30} for n in (1, 2)],
            "annotations": [{"image_id": 2, "category_id": 7, "segmentation": form}],
            "categories": [{"id": 7, "name": "rod"}],
        }
        mask = read_mask(saved(tmp_path, content), SIZE, "2.png")
        assert (regions(mask), mask.layer.shape_of([1]).bounds()) == ([("rod", 40)], (2, 5, 4, 25))
    with pytest.raises(InputError, match="no images named 3"):
        read_mask(saved(tmp_path, content), SIZE, "3.png")


def test_qupath_outlines_need_their_offset_and_keep_holes_and_inner_regions(tmp_path):
    def square(low, high):
        return [[1000 + x, 2000 + y] for x, y in ((low, low), (high, low), (high, high), (low, high))]

    features = [
        {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": rings}, "properties": properties}
        for rings, properties in (
            ([square(4, 8)], {"name": "cell"}),
            ([square(0, 40), square(20, 30)], {"classification": {"name": "Tumor"}}),
        )
    ]
    path = saved(tmp_path, features, "slide.geojson")
    assert regions(read_mask(path, SIZE, placement=Placement(1000, 2000, 2))) == [("Tumor", 371), ("cell", 4)]
    with pytest.raises(InputError, match="x 1000 to 1040 and y 2000 to 2040, outside"):
        read_mask(path, SIZE)


def test_a_wrong_mask_names_the_cause(tmp_path):
    Image.new("L", (8, 9)).save(tmp_path / "small.png")
    Image.fromarray(np.uint8([0, 128, 255])[BANDS]).save(tmp_path / "lossy.jpg")
    labelme = saved(tmp_path, {"shapes": [], "imageWidth": 8, "imageHeight": 9})
    for path, cause in {
        tmp_path / "small.png": "8×9 pixels, but the picture has 40×30",
        labelme: "8×9 pixels, but the picture has 40×30",
        tmp_path / "lossy.jpg": "JPEG",
        saved(tmp_path, {"a": 1}, "other.json"): "not a labelme, COCO or QuPath",
        saved(tmp_path, {"shapes": [{"label": "a", "points": "x"}]}, "odd.json"): r"shapes\[0\]\.points",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_mask(path, SIZE)


def test_real_masks(shared):
    folder = shared / "real-files" / "masks"
    drawn, indexed = read_mask(folder / "shelf/sample.json"), read_mask(folder / "shelf/label.png")
    assert drawn.layer.renumbered({NOTHING: 0, 1: 4, 2: 1, 4: 2}).equals(indexed.layer)
    assert drawn.drawn[1].name == "shelf"
    assert regions(read_mask(folder / "coco-tiny/instances_val.json")) == [("a", 2), ("b", 18)]
    assert list(read_mask(folder / "dog/dog_segmentation_mask.bmp").layer.areas.values()) == [7708, 6716, 1960]
    assert [name for name, _ in regions(read_mask(folder / "qupath/qupath05.geojson"))] == ["I", "I", "UT"]
    coco = folder / "coco-rle/panoptic_coco_detection_format.json"
    stated = [each["area"] for each in json.loads(coco.read_text())["annotations"] if each["image_id"] == 439180]
    assert sorted(area for _, area in regions(read_mask(coco, None, "000000439180.jpg"))) == sorted(stated)


def test_a_box_keeps_its_angle(shared):
    folder = shared / "cases" / "rotated-box"
    box, right = (
        read_mask(folder / "instances.json").layer.to_array() == 1,
        np.asarray(Image.open(folder / "right-mask.png")) > 0,
    )
    assert (box & right).sum() / (box | right).sum() > 0.9
    # The sample's mask is Pillow's, which takes in the outline, so the exact box is the measure of any bias.
    down, across = np.indices(box.shape) + 0.5 - 64
    turned = (across + 1j * down) * np.exp(-1j * np.radians(60))
    assert np.array_equal(box, (abs(turned.real) < 50) & (abs(turned.imag) < 8))


@pytest.mark.parametrize("axes", ["TZYX", "ZTYX", "ZTCYX", "TZCYX"])
def test_qupath_outlines_find_their_plane_in_any_order_of_pages(tmp_path, axes):
    sizes = {"T": 2, "Z": 3, "C": 3, "Y": 16, "X": 16}
    places = dict(zip(axes, np.indices([sizes[each] for each in axes]), strict=True))
    values = (10 * places["T"] + places["Z"]).astype(np.uint8)
    tifffile.imwrite(tmp_path / "s.ome.tif", values, photometric="minisblack", metadata={"axes": axes})
    ring = [[[2, 2], [9, 2], [9, 9], [2, 2]]]
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": ring, "plane": {"c": -1, "z": z, "t": t}},
            "properties": {"name": str(10 * t + z)},
        }
        for t in range(2)
        for z in range(3)
    ]
    (tmp_path / "s.geojson").write_text(json.dumps(features))
    for page in range(6):
        picture = read_picture(tmp_path / "s.ome.tif", Part(page))
        (about,) = read_segments(tmp_path / "s.geojson", picture).drawn.values()
        assert about.name == str(picture.pixels[0, 0, 0])
