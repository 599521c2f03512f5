import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toys
from counterlens.core import Explainer, ModelChoice, Picture, SearchSettings, SegmentMap, load_model, make_scene, run
from counterlens.core.project.palette import Palette
from counterlens.core.search import wording
from counterlens.core.search.result import SegmentResult
from counterlens.core.segments import edits
from counterlens.core.segments.named import by_part, divide_named, join_named
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.scene import Scene

SQUARES = Runs.from_array(np.arange(1, 17).reshape(4, 4).repeat(8, axis=0).repeat(8, axis=1))


def with_boxes(*boxes):
    segments = SegmentMap(SQUARES, SQUARES)
    for name, (top, left, bottom, right) in boxes:
        shape = np.zeros((32, 32), np.uint8)
        shape[top:bottom, left:right] = 1
        edit = edits.paint(segments, Runs.from_array(shape))
        segments = edits.describe(edit.segments, edit.selection, name=name).segments
    return segments


def names_by_pixel(segments):
    names = {each: name.casefold() for each, name in segments.names.items()}
    return [names.get(each) for each in segments.ids.to_array().ravel().tolist()]


@given(st.lists(st.tuples(st.sampled_from(["a", "A", "b", ""]), st.tuples(*[st.integers(0, 32)] * 4)), max_size=4))
def test_dividing_and_joining_move_no_pixel_to_another_part(boxes):
    segments = with_boxes(*boxes)
    divided = divide_named(segments).segments
    joined = join_named(divided).segments
    assert names_by_pixel(segments) == names_by_pixel(divided) == names_by_pixel(joined)
    assert all(len(ids) == 1 for ids in by_part(joined.names).values())


def test_a_sliver_is_no_piece_of_its_own():
    divided = divide_named(with_boxes(("rim", (0, 0, 9, 16)))).segments
    assert sorted(divided.ids.areas[each] for each in divided.drawn) == [72, 72]


@pytest.mark.parametrize(
    ("pieces", "words"), [(8, "all"), (6, "most"), (4, "about half"), (2, "some"), (1, "a little")]
)
def test_an_answer_says_how_much_of_a_part(pieces, words):
    segments = divide_named(with_boxes(("cytoplasm", (0, 0, 16, 32)), ("nucleus", (16, 0, 24, 8)))).segments
    scene, parts = (
        Scene(np.zeros((32, 32, 3), np.uint8), segments.ids.to_array(), segments.names),
        by_part(segments.names),
    )
    removed = [
        *parts["cytoplasm"][:pieces],
        *parts["nucleus"],
        max(scene.segments, key=lambda each: each not in scene.names),
    ]
    assert "".join(wording.segment_names(scene, removed)) == f"{words} of the cytoplasm, nucleus and 1 other segment"


def test_the_table_adds_up_the_pieces_of_a_part(tmp_path):
    model = toys.brightness(tmp_path / "m.onnx", [0, 40], [0, -19], side=32)
    classifier = run(load_model(ModelChoice(str(model), "0..1")))
    pixels = np.full((32, 32, 3), 80, np.uint8)
    pixels[8:24, 8:24] = 255
    segments = divide_named(with_boxes(("lamp", (8, 8, 24, 24)))).segments
    explainer = Explainer(classifier, make_scene(Picture(pixels, "p"), classifier.profile, segments))
    explanation = run(explainer.search(SearchSettings()))
    result = SegmentResult(explanation, shares := run(explainer.contributions(explanation)))
    (row,) = result.table.rows
    assert row.cells[0] == f"lamp ({len(explanation.segments)} pieces)" and "of the lamp" in "".join(result.sentence)
    assert float(row.cells[2].replace("−", "-")) == pytest.approx(100 * (shares.after - shares.before), abs=0.1)


def test_a_palette_keeps_colours_apart_and_follows_a_change():
    segments = with_boxes(*((f"part {n}", (0, 4 * n, 8, 4 * n + 4)) for n in range(7)), ("PART 0", (9, 0, 12, 4)))
    palette = Palette().following(None, segments)
    coloured = palette.applied(segments)
    assert len({about.colour for about in coloured.drawn.values()}) == 7
    one, other = coloured.find("part 0")
    changed = edits.describe(coloured, [one], colour="#123456").segments
    assert palette.following(coloured, changed).applied(changed).drawn[other].colour == "#123456"


def test_names_that_count_objects_are_not_offered_again():
    assert Palette().following(None, with_boxes(*((f"cell {n}", (0, n, 8, n + 1)) for n in range(12)))) == Palette()
