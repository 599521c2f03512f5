import json

import cv2
import numpy as np
import pytest
import skimage
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from counterlens.core import InputError, Size
from counterlens.core.segments.masks import MaskFile, combined, is_mask_file, read_mask
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import Drawn


def disc(x=50, y=40, radius=25, scale=1):
    return cv2.circle(np.zeros((90 * scale, 120 * scale), np.uint8), (x * scale, y * scale), radius * scale, 255, -1)


def saved(path, pixels, **options):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path, **options)
    return path


@pytest.mark.parametrize("quality", [50, 75, 95, 100])
@pytest.mark.parametrize("colour", [(1, 1, 1), (1, 0, 0), (0, 0.5, 0)])
def test_a_jpeg_mask_has_two_regions_also_when_saved_again(tmp_path, quality, colour):
    first = saved(tmp_path / "mask.jpg", disc()[..., None] * colour, quality=quality)
    for path in (first, saved(tmp_path / "mask.png", Image.open(first))):
        mask = read_mask(path)
        assert list(mask.drawn) == [0, 255]
        assert np.count_nonzero(mask.layer.to_array() != disc()) <= (0 if colour[0] == colour[1] else 40)
        assert is_mask_file(path)


@pytest.mark.parametrize("as_alpha", [False, True])
def test_an_anti_aliased_mask_has_two_regions(tmp_path, as_alpha):
    soft = np.asarray(Image.fromarray(disc(scale=4)).resize((120, 90), Image.Resampling.LANCZOS))
    path = saved(tmp_path / "mask.png", np.dstack([np.full((90, 120, 3), 200), soft]) if as_alpha else soft)
    assert np.array_equal(read_mask(path).layer.to_array(), (soft > 127) * 255)
    assert is_mask_file(path)


@given(st.lists(st.integers(0, 255) | st.sampled_from([0, 1, 2, 128, 253, 254, 255]), min_size=2, max_size=12))
def test_true_labels_are_never_merged(tmp_path_factory, values):
    labels = np.zeros((90, 120), np.uint8)
    for place, value in enumerate(values):
        labels[disc(15 + place % 4 * 30, 15 + place // 4 * 30, 4 + place) > 0] = value
    path = saved(tmp_path_factory.mktemp("labels") / "mask.png", labels)
    assert np.array_equal(read_mask(path).layer.to_array(), labels)
    assert is_mask_file(path)


@pytest.mark.parametrize("values", [(1, 2, 255), (128, 255), (1, 254, 255), (50, 100, 150, 200, 250), range(1, 256)])
def test_thin_labels_are_not_taken_for_smear(tmp_path, values):
    labels = np.zeros((90, 120), np.uint8)
    if values == (1, 254, 255):  # A lesion with a thin rim, beside another.
        labels = np.where(disc(radius=24), 255, np.where(disc(), 254, disc(100, 70, 6) > 0))
    elif len(values) > 9:
        labels[2:90:6, 2:104:6] = np.reshape(values, (15, 17))
    else:
        labels[10 : 10 + 12 * len(values) : 12] = np.array(values)[:, None]
    assert np.array_equal(read_mask(saved(tmp_path / "mask.png", labels)).layer.to_array(), labels)


@pytest.mark.parametrize("third", [(40, 40, 40), (128, 128, 128), (0, 255, 0)])
def test_a_jpeg_of_three_labels_is_refused(tmp_path, third):
    path = saved(tmp_path / "mask.jpg", disc(30, scale=3)[..., None] + (disc(90, scale=3) > 0)[..., None] * third)
    with pytest.raises(InputError, match="converting this file will not"):
        read_mask(path)
    assert is_mask_file(path)


def test_the_published_jpeg_mask(shared, tmp_path):
    folder = shared / "cases" / "jpeg-mask"
    for path in (folder / "mask.jpg", saved(tmp_path / "again.png", Image.open(folder / "mask.jpg"))):
        assert read_mask(path).layer.equals(read_mask(folder / "mask-clean.png").layer)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_photograph_is_no_mask(tmp_path, suffix):
    face = skimage.data.astronaut()[30:190, 140:310]
    on_white = np.pad(face, ((200, 200), (200, 200), (0, 0)), constant_values=255)
    for pixels in (face, face[..., 1], on_white, 255 - on_white):
        assert not is_mask_file(saved(tmp_path / f"anna_mask{suffix}", pixels))


@pytest.mark.parametrize(
    ("name", "content", "is_mask"),
    [
        ("cell.json", {"patient": 7, "type": "Blood", "shapes": [[224, 224]]}, False),
        ("cell.json", {"images": ["cell.png"], "annotations": ["checked"]}, False),
        ("cell.json", [1, 2], False),
        ("cell.json", b"", False),
        ("cell.json", b'{"patient": 7, "ag', False),
        ("cell.json", b"\xff\xff\xff", False),
        ("cell.json", b"[" * 10**5, False),
        ("cell.txt", {"shapes": []}, False),
        ("cell.json", {"shapes": []}, True),
        ("cell.json", {"images": [], "annotations": []}, True),
        ("cell.json", {"type": "FeatureCollection", "features": []}, True),
        ("cell.json", b'{"version": "5.4.1", "shapes": [{"label": "a", "poi', True),
        ("cell.json", b'{"images": [{"id": 1, "wid', True),
        ("cell_mask.json", b"", True),
        ("cell.geojson", b"", True),
        ("cell_mask.png", b"\x89PNG\r\n", True),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_mask_is_told_by_its_content(tmp_path, name, content, is_mask):
    assert not is_mask_file(tmp_path / name)
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    assert is_mask_file(tmp_path / name) == is_mask


@pytest.mark.parametrize("inverted", [False, True])
def test_two_masks_of_one_value_stay_two_lesions(tmp_path, inverted):
    lesions = disc(), disc(55, 45, 5)
    masks = [read_mask(saved(tmp_path / "mask.png", ~each if inverted else each)) for each in lesions]
    assert combined(masks[:1]) is masks[0]
    for both in (combined(masks), combined(masks[::-1])):
        large, small = (both.layer.at(x, 45) for x in (35, 55))
        assert both.drawn.keys() == {0, large, small} and len(both.drawn) == 3
        assert np.array_equal(both.layer.to_array(), np.where(lesions[1], small, np.where(lesions[0], large, 0)))
        assert both.drawn[large].name == both.drawn[small].name == ("0" if inverted else "255")


def test_combined_outlines_keep_names_locks_and_the_open_background():
    def outline(pixels, about):
        return MaskFile(Runs.from_array(np.where(pixels > 0, 1, np.int64(NOTHING))), {1: about})

    cell, dot = Drawn("cell", locked=True), Drawn("dot")
    both = combined([outline(disc(), Drawn()), outline(disc(), cell), outline(disc(100, 70, 5), dot)])
    assert [both.drawn.get(both.layer.at(*point)) for point in ((50, 40), (100, 70), (0, 0))] == [cell, dot, None]
    assert len(both.drawn) == 2
    with pytest.raises(InputError, match="5×6"):
        combined([both, MaskFile(Runs.filled(Size(5, 6), 1), {1: dot})])
