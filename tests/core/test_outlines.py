import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from counterlens.core.images.geometry import Box, Size
from counterlens.core.presentation.marking import highlighted
from counterlens.core.presentation.outlines import Band, Outlines, Style, clear_layer
from counterlens.core.presentation.viewport import Marks, Overlay
from counterlens.core.segments.runs import Runs

OUTER = Style((Band(0, 2, "#ff0000"),))
ROWS, COLUMNS = np.mgrid[:128, :128]
FROM_MIDDLE = np.hypot(ROWS - 63.5, COLUMNS - 63.5)


def overlaid(ids, view, scale, density=1, style=OUTER):
    runs = Runs.from_array(ids)
    overlay = Overlay(Box.around(runs.size), view, view.scaled_size(scale * density), density)
    return overlay, overlay.drawn([Marks(runs, (([1], style),))])[..., 3]


@given(arrays(np.uint16, st.tuples(st.integers(1, 6), st.integers(1, 6)), elements=st.integers(0, 2)))
def test_smoothing_leaves_every_pixels_centre_in_its_own_region(labels):
    size = Size(labels.shape[1] * 301, labels.shape[0] * 301)
    layer = clear_layer(size)
    Outlines(labels, size).draw(layer, [Style((), "#640000"), Style((), "#c80000")], tint=1)
    assert np.array_equal(layer[150::301, 150::301, 0], 100 * labels)


@pytest.mark.parametrize("density", [1, 2])
@pytest.mark.parametrize("is_hole", [False, True])
def test_an_enlarged_disc_has_a_round_line_of_the_same_width_on_its_outer_side(density, is_hole):
    _, opacity = overlaid((FROM_MIDDLE < 30) ^ is_hole, Box(0, 0, 128, 128), 6, density)
    radii = np.hypot(*(np.argwhere(opacity > 128) + 0.5 - 384 * density).T) / density
    radii = radii[radii < 300]
    assert radii.mean() == pytest.approx(179 if is_hole else 181, abs=0.6)
    assert radii.std() < 1.1  # The pixels' own edges stray by 1.7.
    assert len(radii) / density**2 / (2 * np.pi * 180) == pytest.approx(2.2, abs=0.6)


def test_far_zoomed_in_the_line_follows_the_pixels_edges_and_not_the_views():
    stairs = ROWS > COLUMNS
    overlay, opacity = overlaid(stairs, Box(60, 60, 68, 68), 40, style=Style((Band(-0.5, 0.5, "#ff0000"),)))
    assert overlay.box == (59, 59, 69, 69)
    inside = stairs[59:69, 59:69].repeat(40, 0).repeat(40, 1).astype(np.uint8)
    near, on = (cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((n, n)))[40:-40, 40:-40] > 0 for n in (7, 3))
    seen = opacity[40:-40, 40:-40]
    assert not seen[~near].any() and (seen[on] > 0).mean() > 0.95


@pytest.mark.parametrize("region", [FROM_MIDDLE < 5, FROM_MIDDLE > 23], ids=["a dot", "most"])
@pytest.mark.parametrize("colour", [(255, 228, 200), (10, 10, 10), (120, 40, 160)])
def test_evidence_keeps_its_colours_and_the_rest_keeps_its_hue(region, colour):
    shown = highlighted(np.full((128, 128, 3), colour, np.uint8), region).astype(int)
    inner, outer = (cv2.erode(each.astype(np.uint8), np.ones((7, 7)), borderValue=0) > 0 for each in (region, ~region))
    assert inner.any() and (shown[inner] == colour).all()
    (veiled,) = np.unique(shown[outer], axis=0)
    assert np.abs(veiled - colour).max() > 15
    assert np.diff(veiled) == pytest.approx(0.62 * np.diff(colour), abs=1)
    assert (shown[..., 1] - shown[..., 0] > 120).sum() > 25


@pytest.mark.parametrize(("side", "scale"), [(800, 1), (200, 4)])
def test_a_crowd_of_regions_has_thin_lines_and_clear_insides(side, scale):
    cell = 16 // scale
    rows, columns = np.mgrid[:side, :side] // cell
    _, opacity = overlaid((rows + columns) % 2, Box(0, 0, side, side), scale, style=Style((Band(-2, 0, "#ff0000"),)))
    middles = opacity[8::16].reshape(50, 50, 16)
    assert not middles[..., 4:12].any() and (middles[:, :, [0, 1, 14, 15]].max(axis=2)[::2, 1::2] > 128).all()
