"""Telling the kind of score by its values, the user's word on it, and outputs that are no classes."""

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from counterlens.core import InputError, run
from counterlens.core.models.catalog import open_model
from counterlens.core.models.profile_files import remember
from counterlens.core.models.rule import Rule
from counterlens.core.tables.labels import Labels
from toys import brightness, channel_means, load, save_model

MEANS = ("ReduceMean", "image", "means", {"axes": [2, 3], "keepdims": 0})
WHITE = np.full((1, 8, 8, 3), 255, np.uint8)


def ending_in(path, *nodes):
    numbers = {"zero": np.float32(0), "half": np.float32(0.5), "one": np.float32(1)}
    return save_model(path, [MEANS, *nodes], ["N", 3, 8, 8], **numbers)


def as_ort(path):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(path.with_suffix(".ort"))
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return path.with_suffix(".ort")


@pytest.mark.parametrize(("last", "kind"), [("Sigmoid", "multi-label"), ("Softmax", "probabilities")])
def test_probabilities_that_end_in_where_get_no_softmax(tmp_path, last, kind):
    nodes = [(last, "means", "p"), ("Less", "p half", "low"), ("Mul", "p one", "q"), ("Where", "low q p", "scores")]
    assert load(ending_in(tmp_path / "m.onnx", *nodes)).rule.scores == kind


@pytest.mark.parametrize(
    ("last", "kind"), [("Sigmoid", "multi-label"), ("Softmax", "probabilities"), ("Identity", "logits")]
)
def test_an_ort_file_is_judged_by_its_values(tmp_path, last, kind):
    assert load(as_ort(channel_means(tmp_path / "m.onnx", last=last))).rule.scores == kind


def test_bounded_numbers_of_no_known_origin_are_asked_about_once(tmp_path):
    path = ending_in(tmp_path / "m.onnx", ("Clip", "means zero one", "scores"))
    with pytest.raises(InputError, match=r"--scores logits\|"):
        load(path)
    for kind in ("logits", "multi-label"):
        remember(load(path, scores=kind).record)
        assert load(path).rule.scores == kind


def test_the_users_word_wins_but_an_old_guess_or_another_models_profile_does_not(tmp_path):
    path = channel_means(tmp_path / "m.onnx", last="Sigmoid")
    record = load(path, scores="logits").record
    remember(record)
    assert load(path).rule.scores == "logits"
    remember(replace(record, profile=replace(record.profile, rule=Rule("logits"))))
    assert run(open_model(str(path))).open == ("scores",)


def test_numbers_that_cannot_be_probabilities_are_not_shown_as_such(tmp_path):
    model = load(brightness(tmp_path / "m.onnx", [3, -2], [0, 0]), scores="multi-label")
    with pytest.raises(InputError, match="from -2 to 3, which are no probabilities"):
        model(WHITE)


@pytest.mark.parametrize(
    ("last", "scores", "first"),
    [
        ("Identity", None, "b"),
        ("Softmax", None, "b"),
        ("Sigmoid", None, "no label"),
        ("Identity", "multi-label-logits", "no label"),
    ],
)
def test_an_unused_output_never_wins_and_is_never_shown(tmp_path, last, scores, first):
    (names := tmp_path / "names.json").write_text('["a", "", "b"]')
    model = load(brightness(tmp_path / "m.onnx", [0, 0, 0], [-2, 5, -1], last=last), labels=names, scores=scores)
    logits = model(WHITE)[0]
    shown = [each.label for each in model.ranking(logits)]
    assert (shown[0], set(shown) - {"no label"}) == (first, {"a", "b"})
    assert model.find_class("runner-up", logits) != 1
    with pytest.raises(InputError, match="is unused"):
        model.find_class("1", logits)


def test_one_named_class_is_too_few(tmp_path):
    setup = run(open_model(str(channel_means(tmp_path / "m.onnx"))))
    with pytest.raises(InputError, match="Too few outputs"):
        setup.answered(setup.profile, Labels(("a", "", "")))
