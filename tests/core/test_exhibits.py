import numpy as np
import pytest
from PIL import Image

from counterlens.core.images.geometry import Box
from counterlens.core.presentation.exhibit import Exhibit
from counterlens.core.results.result import Still


def exhibit(before, after):
    return Exhibit(Still(before, ("Original",)), Still(after, ("Counterfactual", "Dog 60%")), Box(0, 0, 400, 400))


@pytest.mark.parametrize("seed", range(20))
def test_the_original_shows_only_where_the_model_got_it(seed):
    random = np.random.default_rng(seed)
    before = random.integers(0, 255, (40, 40, 3), np.uint8)
    after, (top, left) = before.copy(), random.integers(0, 30, 2)
    after[top : top + random.integers(1, 10), left : left + random.integers(1, 10), seed % 3] += 1
    patch = (shown := exhibit(before, after)).patch(0)
    assert np.array_equal(np.where(patch[..., 3:], patch[..., :3], before), after)
    assert not shown.is_whole and (patch[..., 3] > 0).mean() < 0.2


def test_a_picture_that_changed_all_over_says_that_it_is_at_the_models_size():
    before = np.zeros((40, 40, 3), np.uint8)
    after = before + 1
    after[::3, ::3] = 0
    shown = exhibit(before, after)
    assert shown.is_whole and shown.caption(0, as_seen=False) == ("Changed", "Dog 60%", "At the model's size, 40×40")


def test_enlarging_leaves_no_ghost_of_what_was_removed():
    large = np.full((400, 400, 3), 200, np.uint8)
    large[103:257, 95:281] = 20
    before = np.asarray(Image.fromarray(large).resize((40, 40), Image.Resampling.BILINEAR))
    patch = exhibit(before, np.full_like(before, 200)).patch(0)
    laid = Image.fromarray(patch).resize((400, 400), Image.Resampling.BILINEAR)
    assert np.asarray(Image.alpha_composite(Image.fromarray(large).convert("RGBA"), laid)).min() >= 199
