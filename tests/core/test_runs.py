"""Runs and shapes, against plain arrays."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from skimage.measure import points_in_poly

from counterlens.core.images.geometry import Box, Size
from counterlens.core.segments import shapes
from counterlens.core.segments.runs import Runs

SIZE = Size(23, 17)
CENTRES = np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5
maps = arrays(np.uint16, SIZE[::-1], elements=st.sampled_from([0, 1, 300]))
points = st.tuples(st.integers(-50, 280), st.integers(-50, 220)).map(lambda p: (p[0] / 10 + 0.013, p[1] / 10 + 0.027))
boxes = st.builds(Box, st.integers(0, 10), st.integers(0, 7), st.integers(11, 23), st.integers(8, 17))


@given(maps, maps, boxes, st.integers(1, 40), st.integers(1, 40))
def test_runs_agree_with_arrays(a, b, box, width, height):
    runs = Runs.from_array(a)
    assert np.array_equal(runs.combine(Runs.from_array(b), np.maximum).to_array(), np.maximum(a, b))
    assert np.array_equal(runs.to_array(box), a[box.top : box.bottom, box.left : box.right])
    assert np.array_equal(runs.sample(box, Size(width, height)), a[np.ix_(*box.grid(Size(width, height)))])
    assert runs.areas == dict(zip(*np.unique(a, return_counts=True), strict=True))
    if a.any():
        rows, columns = np.nonzero(a)
        assert runs.bounds() == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


@given(
    arrays(np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=4), elements=st.integers(0, 3)), st.integers(1, 4)
)
def test_stretching_repeats_pixels(small, times):
    large = small.repeat(times, 0).repeat(times, 1)
    expected = np.pad(large, ((1, 16 - large.shape[0]), (7, 16 - large.shape[1])), constant_values=9)
    box = Box(7, 1, 7 + large.shape[1], 1 + large.shape[0])
    assert np.array_equal(Runs.stretched(small, box, SIZE, outside=9).to_array(), expected)


@given(st.lists(points, min_size=3, max_size=3, unique=True))
def test_a_triangle_holds_the_pixels_whose_centres_it_holds(corners):
    assert np.array_equal(shapes.polygon(SIZE, corners).to_array().ravel(), points_in_poly(CENTRES, corners))


@given(st.lists(points, min_size=1, max_size=5), st.integers(2, 12))
def test_a_stroke_holds_the_pixels_within_its_radius(path, width):
    along = np.concatenate([np.linspace(a, b, 400) for a, b in zip([path[0], *path], path, strict=False)])
    distance = np.linalg.norm(CENTRES[:, None] - along, axis=2).min(axis=1)
    painted = shapes.stroke(SIZE, path, width).to_array().ravel() > 0
    assert painted[distance < width / 2 - 0.1].all()
    assert not painted[distance > width / 2 + 0.1].any()
