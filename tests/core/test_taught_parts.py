"""Teaching parts from marks, finding them in other pictures, and the file that keeps them."""

import gzip
import json
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from eggs import NAMED, WHITE, YOLK, dice, egg, outlines, scribbled, scribbles
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import Cancelled, InputError, Picture, Stop, run
from counterlens.core.images.geometry import Box
from counterlens.core.networks.features import PatchFeatures
from counterlens.core.parts import teaching
from counterlens.core.parts.lessons import Lesson
from counterlens.core.parts.part import Part
from counterlens.core.parts.storage import parts_bytes, parts_from_bytes, read_parts, write_parts
from counterlens.core.parts.teaching import teach_parts
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import Drawn

VERSION_1 = Path(__file__).with_name("eggs-version-1.parts")
EGGS = [egg(seed) for seed in range(3)]


@pytest.fixture(autouse=True)
def brief_teaching(monkeypatch):
    """Drawn pictures need fewer variants than real ones."""
    for name, value in {"VARIANTS": 12, "LEAST_VARIANTS": 4, "STEPS": 250}.items():
        monkeypatch.setattr(teaching, name, value)


@pytest.fixture(scope="module")
def taught():
    return run(teach_parts([Lesson.of(picture, outlines(truth)) for picture, truth in EGGS], with_network=False))


def label_map(ids, names=None):
    layer = Runs.from_array(ids)
    return MaskFile(layer, {each: Drawn((names or {}).get(each, "")) for each in layer.areas})


def worst_dice(taught, picture, truth, names=(("Yolk", YOLK), ("white", WHITE))):
    ids, values = taught.apply(picture).mask.layer.to_array(), {each.name: each.value for each in taught.parts}
    return min(dice(ids == values[name], truth == value) for name, value in names)


def test_outlined_parts_are_found_in_other_pictures_of_any_size(taught):
    assert taught.parts == (Part("white", "", 1), Part("Yolk", "#ffaa00", 2), Part("background", "", 0))
    assert (taught.pictures, taught.uses_network) == (3, False)
    for picture, truth in (egg(10), egg(11, (1500, 1000)), egg(12, (64, 64))):
        proposal = taught.apply(picture)
        assert proposal.mask.drawn == {1: Drawn("white"), 2: NAMED[YOLK], 0: Drawn("background")}
        assert worst_dice(taught, picture, truth) > 0.9
        assert not proposal.is_doubtful
        assert not proposal.mask.layer.to_array()[: len(truth) // 7, : len(truth) // 7].any(), "a crumb is no yolk"


def test_edges_are_smooth_on_a_large_picture(taught):
    yolk = (taught.apply(egg(11, (1500, 1000))[0]).mask.layer.to_array() == 2).astype(np.uint8)
    (contour,) = cv2.findContours(yolk, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    assert cv2.arcLength(contour, True) < 1.1 * np.sqrt(4 * np.pi * yolk.sum())


@pytest.mark.parametrize(
    "marks",
    [
        [scribbles] * 3,
        [lambda truth: scribbles(truth, (YOLK, WHITE))] * 3,
        [outlines, lambda truth: outlines(truth, {YOLK: Drawn("YOLK")}), lambda truth: scribbles(truth, (WHITE,))],
    ],
    ids=["scribbles", "no background", "mixed and partial"],
)
def test_unmarked_pixels_are_not_taken_for_background(marks):
    taught = run(teach_parts([Lesson.of(each, mark(truth)) for (each, truth), mark in zip(EGGS, marks, strict=True)]))
    assert len(taught.parts) == 3
    assert worst_dice(taught, *egg(10)) > 0.88


def test_outlines_and_scribbles_are_told_apart():
    picture, truth = EGGS[0]
    assert Lesson.of(picture, outlines(truth)).outlined == (True, True)
    assert Lesson.of(picture, scribbles(truth)).outlined == (False, False, False)
    stored_with_zeros = np.where((ids := scribbled(truth, (YOLK, WHITE))) == NOTHING, 0, ids)
    assert Lesson.of(picture, label_map(stored_with_zeros)).outlined == (False, False)
    crack = cv2.line(np.zeros((300, 300), np.uint8), (40, 60), (250, 200), 1, 3)
    cracked = Picture(np.dstack([200 - 120 * crack] * 3))
    assert Lesson.of(cracked, label_map(crack)).outlined == (True,)
    assert Lesson.of(cracked, label_map(crack * (np.arange(300) < 150))).outlined == (False,)


def test_a_lesson_is_small_and_keeps_a_hairline():
    picture = Picture(np.zeros((3000, 4000, 3), np.uint8))
    ids = np.full((3000, 4000), NOTHING, np.uint16)
    ids[1000:1003, 500:2500] = 7
    lesson, alive = Lesson.of(picture, MaskFile(Runs.from_array(ids), {7: Drawn("hair")})), weakref.ref(picture.pixels)
    del picture
    assert alive() is None
    assert len(pickle.dumps(lesson)) < 2e6
    assert lesson.sheet([*lesson.parts, Part("background", "", 0)], 112).known[0].any()


def test_names_and_values_of_marks():
    picture, truth = EGGS[0]

    def parts(marks):
        return [(each.name, each.value) for each in Lesson.of(picture, marks).parts]

    assert parts(label_map(truth)) == [("128", 128), ("255", 255)]
    assert parts(label_map(truth, {255: "yolk"})) == [("128", 128), ("yolk", 255)]
    assert parts(outlines(truth, {WHITE: Drawn("Egg"), YOLK: Drawn(" egg")})) == [("Egg", 128)]
    assert parts(outlines(truth, {WHITE: Drawn(), YOLK: Drawn("yolk")})) == [("yolk", 255)]
    assert parts(label_map(np.where(truth, 0, 255))) == [("0", 0)], "black on white"
    assert parts(label_map(np.where(truth == WHITE, 0, np.where(truth, YOLK, WHITE)))) == [("128", 128), ("255", 255)]
    automatic = np.where(truth == YOLK, YOLK, 1 + np.arange(150) // 10)
    assert parts(label_map(automatic, {YOLK: "yolk"})) == [("yolk", 255)]
    with pytest.raises(InputError, match="more than 32 parts"):
        parts(label_map(truth * 0 + np.arange(150)))
    with pytest.raises(InputError, match="is for 150×119 pixels"):
        parts(label_map(truth[1:]))


def test_label_maps_keep_their_values_beside_outlines():
    (first, truth), (second, other) = EGGS[:2]
    lessons = [
        Lesson.of(first, outlines(truth, {YOLK: Drawn("yolk")})),
        Lesson.of(second, label_map(np.where(other == WHITE, 1, 0), {1: "white"})),
    ]
    assert [(each.name, each.value) for each in run(teach_parts(lessons)).parts] == [
        ("yolk", 2),
        ("white", 1),
        ("background", 0),
    ]


def test_parts_that_look_alike_are_told_apart_by_their_place():
    def pair(seed):
        truth, (x, y) = np.zeros((100, 100), np.uint8), np.random.default_rng(seed).integers(-4, 5, 2).tolist()
        for value, across in ((1, 28), (2, 72)):
            cv2.ellipse(truth, (across + x, 50 + y), (14, 30), 0, 0, 360, value, cv2.FILLED)
        return Picture(np.dstack([np.where(truth, 60, 180).astype(np.uint8)] * 3)), truth

    taught = run(teach_parts([Lesson.of(picture, label_map(truth)) for picture, truth in map(pair, range(3))]))
    assert worst_dice(taught, *pair(5), (("1", 1), ("2", 2))) > 0.85


def test_many_small_objects_get_a_finer_grid():
    def field(seed):
        truth = np.zeros((400, 400), np.uint8)
        for centre in np.random.default_rng(seed).integers(10, 390, (30, 2)).tolist():
            cv2.circle(truth, centre, 7, 1, cv2.FILLED)
        return Picture(np.where(truth[..., None], (90, 40, 20), (70, 160, 60)).astype(np.uint8)), truth

    picture, truth = field(0)
    taught = run(teach_parts([Lesson.of(picture, label_map(truth))]))
    assert taught.side > 200
    assert worst_dice(taught, *field(1), (("1", 1),)) > 0.9


def test_a_region_is_treated_as_the_picture(taught):
    picture, truth = egg(10)
    large, box = Picture(np.pad(picture.pixels, ((200, 50), (30, 300), (0, 0)))), Box(30, 200, 180, 320)
    layer = taught.apply(large, box).mask.layer
    assert np.array_equal(layer.to_array(box), taught.apply(picture).mask.layer.to_array())
    assert layer.areas[NOTHING] == large.box.area - box.area
    lesson = Lesson.of(large, outlines(np.pad(truth, ((200, 50), (30, 300)))), box)
    assert np.array_equal(lesson.labels, Lesson.of(picture, outlines(truth)).labels)
    with pytest.raises(InputError, match="outside"):
        taught.apply(picture, Box(500, 0, 600, 50))


def test_strange_pictures_and_missing_parts_are_doubtful(taught):
    picture = egg(10)[0]
    noise = np.random.default_rng(0).integers(0, 255, picture.pixels.shape, np.uint8)
    for strange in (Picture(picture.pixels[..., ::-1].copy()), Picture(noise), egg(10, yolk=False)[0]):
        assert taught.apply(strange).is_doubtful


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 255))
def test_any_picture_gets_a_part_at_every_pixel(taught, width, height, grey):
    proposal = taught.apply(Picture(np.full((height, width, 3), grey, np.uint8)))
    assert proposal.mask.layer.size == (width, height)
    assert proposal.mask.layer.areas.keys() == proposal.mask.drawn.keys() <= {0, 1, 2}
    assert 1 <= proposal.doubt < 100


def test_too_little_to_learn_from_gets_advice():
    picture, truth = EGGS[0]
    for lessons in (
        [],
        [Lesson.of(picture, outlines(truth, {YOLK: Drawn()}))],
        [Lesson.of(picture, scribbles(truth, (0,)))],
    ):
        with pytest.raises(InputError, match="outline a part or scribble on it"):
            run(teach_parts(lessons))
    with pytest.raises(InputError, match="mark the background or another part"):
        run(teach_parts([Lesson.of(Picture(picture.pixels * 0), scribbles(truth, (YOLK,)))]))
    with pytest.raises(InputError, match="background in only some label maps"):
        run(teach_parts([Lesson.of(picture, label_map(np.where(truth, *each))) for each in ((0, 255), (255, 0))]))
    with pytest.raises(InputError, match="limit of 200"):
        run(teach_parts([Lesson.of(picture, outlines(truth))] * 201))


def test_teaching_can_be_cancelled_and_repeated():
    lessons, stop = [Lesson.of(EGGS[0][0], outlines(EGGS[0][1]))], Stop()
    with pytest.raises(Cancelled):
        run(teach_parts(lessons), on_progress=lambda progress: progress.done > 2 and stop.request(), stop=stop)
    assert parts_bytes(run(teach_parts(lessons))) == parts_bytes(run(teach_parts(lessons)))


def test_the_network_looks_once_and_is_needed_afterwards(networks, monkeypatch, tmp_path):
    lessons = [Lesson.of(EGGS[0][0], outlines(EGGS[0][1]))]
    taught = parts_from_bytes(parts_bytes(run(teach_parts(lessons))), "eggs.parts")
    assert taught.uses_network
    assert worst_dice(taught, *egg(10)) > 0.85
    with monkeypatch.context() as patch:
        patch.delattr(PatchFeatures, "__call__")
        assert parts_bytes(run(teach_parts(lessons))) == parts_bytes(taught)
    monkeypatch.setenv("COUNTERLENS_DATA", str(tmp_path / "another machine"))
    with pytest.raises(InputError, match="taught with the network DINOv2"):
        taught.apply(egg(10)[0])


def test_copies_and_threads_agree(taught, tmp_path):
    write_parts(taught, tmp_path / "eggs.parts")
    picture, copies = (
        egg(10)[0],
        [read_parts(tmp_path / "eggs.parts"), pickle.loads(pickle.dumps(taught)), taught, taught],
    )
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda each: each.apply(picture), copies)
    assert all(each.mask.layer.equals(first.mask.layer) and each.doubt == first.doubt for each in others)
    assert b"egg-" not in gzip.decompress((tmp_path / "eggs.parts").read_bytes())


def test_a_file_of_version_1_still_finds_the_same():
    taught, (picture, truth) = read_parts(VERSION_1), egg(10)
    assert taught.parts == (Part("white", "", 128), Part("yolk", "", 255), Part("background", "", 0))
    proposal = taught.apply(picture)
    assert dice(proposal.mask.layer.to_array() == YOLK, truth == YOLK) > 0.95
    assert dict(proposal.mask.layer.areas) == pytest.approx({0: 14093, 128: 3366, 255: 541}, abs=5)
    assert proposal.doubt == pytest.approx(0.230, abs=0.01)


def test_only_taught_parts_are_replaced(taught, tmp_path):
    path = tmp_path / "eggs.parts"
    write_parts(read_parts(VERSION_1), path)
    write_parts(taught, path)
    assert read_parts(path).parts == taught.parts
    path.write_text("my list of spare parts")
    with pytest.raises(InputError, match="left as it is"):
        write_parts(taught, path)
    assert path.read_text() == "my list of spare parts"


@given(st.data())
def test_a_damaged_file_is_refused(data):
    content = VERSION_1.read_bytes()
    at = data.draw(st.integers(10, len(content) - 1))
    for damaged in (content[:at], content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :]):
        with pytest.raises(InputError, match=r"x\.parts is damaged"):
            parts_from_bytes(damaged, "x.parts")


def test_files_that_cannot_be_used_say_why(taught):
    fields = json.loads(gzip.decompress(parts_bytes(taught)))
    cases = [
        (gzip.compress(json.dumps(fields | {"version": 2}).encode()), "newer Counterlens"),
        (gzip.compress(b" " * 9_000_000, 1), "limit of 8 MB"),
        (bytes(9_000_000), "limit of 8 MB"),
        (gzip.compress(b"[]"), "not a file of taught parts"),
        (pickle.dumps(taught), "not a file of taught parts"),
        (parts_bytes(replace(taught, hints=taught.hints * np.nan)), "not finite"),
    ]
    misfits = [{"side": 10**6}, {"uses_network": True}, {"parts": taught.parts[1:]}, {"stages": taught.stages[::-1]}]
    for content, cause in cases + [(parts_bytes(replace(taught, **each)), "do not fit") for each in misfits]:
        with pytest.raises(InputError, match=cause):
            parts_from_bytes(content, "x.parts")
