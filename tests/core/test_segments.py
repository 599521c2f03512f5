import threading

import numpy as np
import pytest
import skimage
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import Picture, Scene, Segmentation, Size, find_segments, make_scene, read_picture
from counterlens.core.models.profile import Profile
from counterlens.core.segments.automatic import SEGMENTERS
from counterlens.core.segments.fills import FILLS, FillOptions, Removal
from counterlens.core.segments.quickshift import quickshift
from counterlens.core.tasks import Cancelled, Stop, as_task, check_cancelled, run
from toys import NEUTROPHIL

CAT = Picture(skimage.data.chelsea())


@pytest.mark.parametrize(
    ("pixels", "kernel"), [(CAT.pixels[40:264, 90:290], 4), (read_picture(NEUTROPHIL).pixels, 2.3)]
)
def test_quickshift_agrees_with_scikit_image(pixels, kernel):
    ours = np.unique(quickshift(pixels, kernel_size=kernel, ratio=0.2, seed=0), return_inverse=True)[1] + 1
    theirs = skimage.segmentation.quickshift(pixels, kernel_size=kernel, max_dist=200, ratio=0.2) + 1
    assert skimage.metrics.adapted_rand_error(theirs, ours)[0] < 0.005


@pytest.mark.parametrize("method", SEGMENTERS)
@pytest.mark.parametrize("side", [28, 224, 512])
def test_every_input_size_gets_a_useful_number_of_segments_and_detail_adds_more(method, side):
    profile = Profile(Size(side, side), crop=0.875)
    usual, finer = (len(make_scene(CAT, profile, Segmentation(method, detail)).segments) for detail in (1, 3))
    assert 20 <= usual <= 60
    assert finer > 1.5 * usual


@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from(list(SEGMENTERS)), st.sampled_from([None, 0.875]))
def test_segments_cover_any_picture_and_the_crop_holds_only_its_own(width, height, method, crop):
    picture = Picture(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))
    profile = Profile(Size(32, 24), crop=crop)
    box = profile.default_crop(picture)
    segments = find_segments(picture, profile, Segmentation(method))
    assert 1 <= min(segments.ids.areas) <= max(segments.ids.areas) < 200
    own = set(segments.ids.to_array(box.whole_pixels()).ravel())
    assert set(segments.ids.sample(box, profile.size).ravel()) <= own
    assert sum(segments.ids.areas[each] for each in own) == box.whole_pixels().area


def test_enlarged_segments_follow_the_pictures_edges():
    pixels = np.full((1500, 2000, 3), 230, np.uint8)
    disc = np.hypot(*(np.indices(pixels.shape[:2]) - np.array([700, 900])[:, None, None])) < 400
    pixels[disc] = (40, 20, 120)
    picture = Picture(pixels)
    ids = find_segments(picture, Profile(Size(224, 224)), Segmentation("quickshift")).ids.to_array()
    inside = np.bincount(ids.ravel(), disc.ravel()) > np.bincount(ids.ravel()) / 2
    assert (inside[ids] != disc).mean() < 0.005


@pytest.fixture
def bands():
    """Three bands of grey. The middle one is mostly 100, with one pixel of 160."""
    ids = np.tile(np.array([5, 5, 9, 9, 700, 700, 700], np.uint16), (3, 1))
    grey = np.select([ids == 5, ids == 9], [10, 100], 200).astype(np.uint8)
    grey[0, 2] = 160
    return Scene(np.dstack([grey] * 3), ids)


@pytest.mark.parametrize("fill", FILLS)
def test_a_replacement_changes_only_the_removed_segments(bands, fill):
    nothing, middle, everything = Removal(bands, fill)(np.array([[0, 0, 0], [0, 1, 0], [1, 1, 1]], bool))
    assert np.array_equal(nothing, bands.pixels)
    assert set(bands.ids[(middle != bands.pixels).any(axis=2)]) == {9}
    assert not np.array_equal(everything, bands.pixels)


@pytest.mark.parametrize(
    ("fill", "grey"),
    {"mean": 120, "mode": 200, "segment-mean": 110, "segment-mode": 100, "neighbour-mean": 124, "neighbour-mode": 200,
     "colour": 33}.items(),
)  # fmt: skip
def test_flat_replacements_have_the_right_colour(bands, fill, grey):
    picture = Removal(bands, fill, FillOptions((33, 33, 33)))(np.array([[False, True, False]]))[0]
    assert set(picture[bands.ids == 9].ravel()) == {grey}


def test_the_seed_governs_random_fills(bands):
    first, again, other = (
        Removal(bands, "random", FillOptions(seed=seed))(np.ones((1, 3), bool)) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_both_of_quickshifts_threads_heed_cancel(monkeypatch):
    stop, checks = Stop(), []

    def cancel_and_check():
        stop.request()
        checks.append(threading.get_ident())
        check_cancelled()

    monkeypatch.setattr("counterlens.core.segments.quickshift.check_cancelled", cancel_and_check)
    with pytest.raises(Cancelled):
        run(as_task("", lambda: quickshift(CAT.pixels[:32, :32], kernel_size=4, ratio=0.2, seed=0)), stop=stop)
    assert len(checks) == len(set(checks)) == 2
