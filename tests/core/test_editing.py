"""Random edit sequences on a real document."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import InputError, ModelChoice, SearchSettings, Segmentation, run
from counterlens.core.images.geometry import Box
from counterlens.core.project.document import Document
from counterlens.core.project.storage import open_project, save_project
from counterlens.core.project.subject import OpenRequest, Subject, prepare
from counterlens.core.segments import cutting, edits, shapes, tracing
from counterlens.core.segments.runs import NOTHING
from counterlens.core.segments.shapes import Point
from toys import EOSINOPHIL


@pytest.fixture(scope="module")
def opened():
    return run(prepare(Subject(), OpenRequest(EOSINOPHIL, ModelChoice("blood-cells"))))


def new_document(opened):
    document = Document()
    document.set_subject(opened)
    return document


def snapshot(document):
    segments, subject = document.segments, document.subject
    maps = (segments.ids.to_array().tobytes(), segments.automatic.to_array().tobytes())
    return *maps, dict(segments.drawn), subject.segmentation, subject.view.crop, subject.view.pixels.tobytes()


def act(document, kind, points, number):
    segments, picture = document.segments, document.subject.picture
    picked = {segments.ids.at(*np.clip(point, 0, 127)) for point in points}
    if kind in ("detail", "region"):
        region = Box(number, number / 2, 128, 120)
        request = (
            OpenRequest(region=region)
            if kind == "region"
            else OpenRequest(segmentation=Segmentation("slic", number / 9))
        )
        document.set_subject(run(prepare(document.subject, request)))
        return
    with suppress(InputError):
        document.edit(kind, EDITS[kind](segments, picture, points, picked, number))


EDITS = {
    "brush": lambda s, _, points, picked, n: edits.paint(
        s, shapes.stroke(s.size, points, n), min(picked) if n % 2 else None
    ),
    "erase": lambda s, _, points, __, n: edits.erase(s, shapes.stroke(s.size, points, n)),
    "lasso": lambda s, _, points, *__: edits.outline(s, shapes.polygon(s.size, points)),
    "wand": lambda s, picture, points, _, n: edits.outline(s, tracing.wand(picture, points[0], n)),
    "merge": lambda s, _, __, picked, ___: edits.merge(s, picked),
    "dissolve": lambda s, _, __, picked, ___: edits.dissolve(s, picked),
    "split": lambda s, _, points, *__: cutting.split(s, points),
    "divide": lambda s, picture, _, picked, __: cutting.subdivide(s, picture, picked, Segmentation()),
    "lock": lambda s, _, __, picked, n: edits.describe(s, picked, locked=n > 4),
    "name": lambda s, _, __, picked, n: edits.describe(s, picked, name=f"<é{n}>"),
}
point = st.builds(Point, st.floats(-10, 138), st.floats(-10, 138))
action = st.tuples(
    st.sampled_from([*EDITS, "detail", "region"]), st.lists(point, min_size=1, max_size=5), st.integers(1, 40)
)


@given(actions=st.lists(action, min_size=3, max_size=14))
def test_any_edits_keep_a_partition_and_undo_redo_save_and_locks_are_exact(opened, tmp_path_factory, actions):
    document = new_document(opened)
    states = [snapshot(document)]
    for each in actions:
        act(document, *each)
        segments = document.segments
        ids, automatic = segments.ids.to_array(), segments.automatic.to_array()
        undrawn = ~np.isin(ids, list(segments.drawn))
        assert NOTHING not in ids
        assert np.array_equal(ids[undrawn], automatic[undrawn])
        assert segments.drawn.keys() <= set(ids.ravel()) - set(automatic.ravel())
        states[len(document.history.undos) :] = [snapshot(document)]

    for state in states[-2::-1]:
        document.undo()
        assert snapshot(document) == state
    for state in states[1:]:
        document.redo()
        assert snapshot(document) == state

    with suppress(InputError):  # Everything may have been locked or merged.
        document.set_explanation(run(document.explainer.search(SearchSettings(fill="mean", max_calls=120))))
        assert document.segments.locked.isdisjoint(document.explanation.segments)
    path, reopened = tmp_path_factory.mktemp("projects") / "p.counterlens", Document()
    run(save_project(document.to_project(), path))
    reopened.load(run(open_project(path)), path)
    assert snapshot(reopened) == snapshot(document)
    assert reopened.is_current == (document.explanation is not None)


def test_a_step_stores_only_what_it_changed(opened):
    document = new_document(opened)
    act(document, "brush", [Point(20, 20)], 4)
    step = document.history.undos[-1]
    assert 128 * 128 - step.ids.areas[NOTHING] == document.segments.ids.shape_of(document.selection).area == 12
    assert len(step.ids.starts) + len(step.automatic.starts) == 10


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_nested_outlines_come_out_the_same_in_either_order(opened, order):
    segments = opened.automatic
    for index in order:
        segments = edits.outline(
            segments, shapes.rectangle(segments.size, [Box(10, 10, 90, 90), Box(40, 40, 60, 60)][index])
        )[0]
    assert sorted(segments.ids.areas[each] for each in segments.drawn) == [400, 6000]


def test_a_segment_that_the_model_cannot_see_is_flagged_and_never_evidence(opened):
    document = new_document(opened)
    act(document, "brush", [Point(5, 125)], 4)
    (outside,) = document.selection
    act(document, "region", [], 30)
    assert document.explainer.scene.unseen == (outside,)
    with pytest.raises(InputError, match="no unlocked segment that the model sees"):
        run(document.explainer.search(SearchSettings(only=(outside,))))
