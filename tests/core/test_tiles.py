import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from counterlens.core import Picture, run
from counterlens.core.models.tiles import score_tiles, tile_count


@given(width=st.integers(60, 500), height=st.integers(60, 500), scale=st.sampled_from([1, 2, 4]))
@example(width=500, height=70, scale=1)
def test_tiles_of_the_models_shape_share_out_the_whole_picture_however_thin(cells, width, height, scale):
    picture = Picture(np.zeros((height, width, 3), np.uint8))
    tiles = run(score_tiles(picture, cells, scale))
    assert len(tiles) == tile_count(picture.size, cells.profile.size, scale)
    assert sum(tile.own.area for tile in tiles) == pytest.approx(width * height)
    assert all(tile.box.width == pytest.approx(tile.box.height) for tile in tiles)
