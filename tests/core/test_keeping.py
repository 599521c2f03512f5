"""A pack keeps the specimen, and a table credits only what happened within an attribute's parts."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    ModelChoice,
    Picture,
    Sample,
    explain_attributes,
    load_model,
    read_picture,
    run,
)
from counterlens.core.attributes import wording
from counterlens.core.attributes.game import AttributeGame
from counterlens.core.attributes.generated import Generated
from counterlens.core.attributes.keeping.looks import restyled, retextured
from counterlens.core.attributes.keeping.shapes import Shaper
from counterlens.core.attributes.keeping.specimen import Specimen
from counterlens.core.attributes.packs.anatomy import Layout
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.attributes.variations import Inspection
from counterlens.core.shapley.values import shapley_values
from toy_packs import tint_model
from toys import NEUTROPHIL

CELL = read_picture(NEUTROPHIL)
PEN = (38, 166, 77)


def nucleus(pixels):
    return cv2.GaussianBlur(pixels[..., 1], (0, 0), 1.2) < 70


def flipped(variations, name):
    signs = -np.sign(variations.present)
    return tuple(float(sign * (each == name)) for sign, each in zip(signs, variations.names, strict=True))


def table(model, source, census, *changes):
    question = AttributeSettings("blood-cells", tuple(AttributeChange(*each) for each in changes))
    return run(explain_attributes(model, source, question, census=census))


@pytest.mark.parametrize("name", ["Vacuoles", "Blue cytoplasm", "Red granules"])
def test_a_look_of_the_cytoplasm_leaves_the_nucleus_and_the_surroundings(cells, blood, name):
    result = table(cells, CELL, blood, (name, "up"))
    before, after = result.pictures
    core = cv2.erode(nucleus(before).view(np.uint8), np.ones((3, 3))).view(bool)
    far = np.hypot(*(np.indices(core.shape) - 64)) > 55
    assert np.array_equal(before[core | far], after[core | far])
    assert result.contributions[0].reached and result.outcome.outside < 0.01
    assert (cv2.absdiff(before, after).max(axis=2) > 20).sum() > 200  # Plain to see.


def test_a_cell_that_grows_leaves_marks_where_they_are_and_gets_no_credit_for_them(cells, blood):
    small = table(cells, CELL, blood, ("Large cell", "down")).outcome.picture.copy()
    edge = 22 + int((small[64, 22:, 1] < 200).argmax())
    for place in ((edge - 4, 64), (64, 64)):
        cv2.circle(small, place, 5, PEN, cv2.FILLED)
    result = table(run(load_model(ModelChoice("blood-cells-flawed"))), Picture(small), None, ("Large cell", "up"))
    grown = result.outcome.picture
    assert nucleus(grown).sum() > 1.15 * nucleus(small).sum()
    assert np.array_equal((grown == PEN).all(axis=2), (small == PEN).all(axis=2))
    assert abs(result.contributions[0].value) < 0.1


def test_a_combination_does_not_depend_on_what_was_asked_before(cells, blood):
    first, second = (Generated(blood.pack, CELL, cells.profile) for _ in range(2))
    singles = [flipped(first, name) for name in ("Vacuoles", "Large cell", "Blue cytoplasm")]
    for request in singles:
        first.render(request)
    together = tuple(np.sum(singles, axis=0).tolist())
    assert np.array_equal(first.render(together), second.render(together))


def test_a_headline_names_only_what_was_reached(cells, blood):
    missed = ("High nucleus-to-cytoplasm ratio", "up")
    alone, both = table(cells, CELL, blood, missed), table(cells, CELL, blood, missed, ("Red granules", "up"))
    assert alone.outcome.missed == both.outcome.missed == missed[:1]
    alone, both = ("".join(wording.sentence(each)) for each in (alone, both))
    assert "no request was reached" in alone and "Red granules up, with 1 attempt that failed" in both
    assert missed[0] not in alone + both


class Spilling:
    """The first change reddens its own half. The second hardly touches its own, and reddens the other."""

    names, present = ("Left", "Right"), None
    original = np.full((40, 40, 3), (100, 102, 0), np.uint8)

    def render(self, request):
        picture = self.original.copy()
        picture[:, :20, 0] += np.uint8(2 * request[0] + 30 * request[1])
        picture[:, 20:, 2] += np.uint8(10 * request[1])
        return picture

    def inspect(self, request):
        return Inspection(np.ones(2, bool), np.zeros(2, bool))

    def extent(self, request):
        return np.tile(np.repeat(np.array(request) != 0, 20), (40, 1))


def test_what_spills_out_of_its_part_is_measured_and_not_credited(tmp_path):
    model, source = tint_model(tmp_path), Spilling()
    game = AttributeGame(model, source, (0.0, 1.0), model(source.original[None])[0], 0, "probability")
    shares = run(shapley_values(game.value, 1))
    right, rest = rows = game.contributions(shares)
    assert (right.outside, right.value) == (0.75, pytest.approx(0, abs=1e-4))
    whole = model.probabilities(model(source.render((0, 1))[None]))[0, 0] - shares.before
    assert not rest.credited and rest.value == pytest.approx(whole, abs=1e-4) and whole > 0.02
    assert np.array_equal(game.steps(rows)[0][-1], source.render((0, 1)))


def test_a_sample_that_becomes_another_cell_says_so_and_adds_up(cells, blood):
    results = (table(cells, Sample(seed), blood, ("Vacuoles", "up")) for seed in range(12))
    result = next(each for each in results if each.uncredited)
    shown = AttributeResult(result)
    assert sum(row.value for row in result.contributions) == pytest.approx(result.after - result.before)
    assert result.after == pytest.approx(result.scored[1].probability)
    assert shown.table.text[2][::2] == ("Outside their parts", "not credited")
    assert len(shown.film.captions) == len(result.pictures) == 3
    assert any("lies outside these attributes' parts" in note.text for note in shown.notes)


discs = st.tuples(st.integers(0, 47), st.integers(0, 39), st.integers(0, 60))


def specimen(inner, outer):
    down, across = np.indices((40, 48))
    inner, outer = (np.hypot(across - x, down - y) < radius for x, y, radius in (inner, outer))
    pixels = np.dstack([230 - 70 * outer - 90 * (inner & outer) + (across * down) % 9] * 3).astype(np.uint8)
    return Specimen(pixels, Layout((inner & outer, outer), np.zeros_like(outer)), np.full(3, 234, np.float32))


@settings(max_examples=40)
@given(discs, discs, discs, discs, st.sampled_from([(True, False), (False, True), (True, True)]))
def test_any_parts_give_a_picture_even_if_they_are_missing_or_fill_the_frame(a, b, c, d, parts):
    own, model = specimen(a, b), specimen(c, d)
    shaper, parts = Shaper(own), np.array(parts)
    edits = [shaper.warp(each) for way in (shaper.reshaping, shaper.resizing) for each in way(model, parts)]
    edits += [each for way in (restyled, retextured) for part in (0, 1) for each in way(own, model, part, [0, 1])]
    assert all(np.isfinite(edit(own.pixels)).all() for edit in edits)
