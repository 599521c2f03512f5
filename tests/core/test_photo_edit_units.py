import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toys
from counterlens.cli.parsing import read_change
from counterlens.core import AttributeSettings, InputError, explain_attributes, load_model, read_picture, run
from counterlens.core.attributes.photo_edits import PHOTO_EDITS, Edited, unit_of
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.attributes.variations import request_for
from counterlens.core.images.geometry import Size

SIZE = Size(200, 200)
ROWS, COLUMNS = np.indices(SIZE) - 99.5


def edited(text, grey):
    edits = Edited(np.repeat(grey.astype(np.uint8)[..., None], 3, axis=2))
    return edits.render(request_for([read_change(text, lambda: SIZE)], edits)).astype(float)


def test_an_edit_does_what_its_unit_says():
    flat, disc = np.full(SIZE, 100), 255 * (np.hypot(ROWS, COLUMNS) < 40)
    assert edited("brightness=down:25 grey levels", flat).mean() == 75
    assert edited("warmth=up:10levels", flat)[0, 0].tolist() == [110, 100, 90]
    assert edited("noise=up:12levels", flat).std() == pytest.approx(12, rel=0.02)
    assert np.ptp(edited("contrast=up:50%", flat + 40 * (ROWS > 0))) == 60
    for text, factor in (("zoom=up:50%", 1.5), ("zoom=down:25%", 0.75)):
        assert np.sqrt(edited(text, disc)[..., 0].sum() / disc.sum()) == pytest.approx(factor, rel=0.01)
    spot = edited("Rotation = up : 30°", 255 * (np.hypot(ROWS, COLUMNS - 60) < 5))[..., 0]
    assert np.degrees(np.arctan2((spot * ROWS).sum(), (spot * COLUMNS).sum())) == pytest.approx(30, abs=0.1)
    edge = np.diff(edited("sharpness=down:3px", 255 * (COLUMNS > 0))[0, :, 0])
    assert np.sqrt(np.average((np.arange(199) - 99) ** 2, weights=edge)) == pytest.approx(3, rel=0.03)


@given(st.sampled_from(list(PHOTO_EDITS)), st.sampled_from(["up", "down"]), st.floats(0.01, 1))
def test_an_amount_can_be_typed_as_it_is_shown(name, direction, strength):
    shown = unit_of(name, direction, SIZE).brief(strength)
    assert read_change(f"{name}={direction}:{shown}", lambda: SIZE).strength == pytest.approx(strength, rel=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rotation=up:15%", "is in degrees.*15deg"),
        ("rotation=up:120deg", "at most 90°"),
        ("zoom=down:0%", "above 0"),
        ("rotation=up:15", "at most 1"),
        ("Vacuoles=up:15%", "no attribute"),
    ],
)
def test_a_wrong_amount_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_change(text, lambda: SIZE)


@pytest.mark.parametrize(
    ("picture", "target", "options"),
    [
        (toys.EOSINOPHIL, "Basophil", {}),
        (toys.NEUTROPHIL, "Lymphocyte", {"score": "log-odds"}),
        (toys.NEUTROPHIL, "Basophil", {"strengthen": True}),
    ],
)
def test_no_proposed_edit_lowers_the_score_and_each_is_stated_in_its_unit(picture, target, options):
    model, settings = run(load_model("blood-cells")), AttributeSettings(towards=target, **options)
    result = AttributeResult(run(explain_attributes(model, read_picture(picture), settings)))
    rows = result.summary()["contributions"]
    assert len(rows) > 1 and all(row["value"] > 0 for row in rows)
    assert all(f"{row['amount']:.3g}" in shown.cells[2] for row, shown in zip(rows, result.table.rows, strict=False))
    assert f" by {result.table.rows[0].cells[2]}" in "".join(result.sentence)
