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
    numbers |= {"hundred": np.float32(100), "hundredth": np.float32(0.01), "byte": np.float32(255)}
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


def shown(model):
    return model.probabilities(model(np.full((1, 8, 8, 3), (255, 102, 0), np.uint8)))[0]


SCALINGS = {
    "percent": [("Mul", "p hundred", "scores")],
    "factor first": [("Mul", "hundred p", "scores")],
    "divided": [("Div", "p hundredth", "scores")],
    "to 255": [("Mul", "p byte", "scores")],
    "whole percent": [("Mul", "p hundred", "q"), ("Round", "q", "scores")],
    "percent in a byte": [("Mul", "p hundred", "q"), ("Cast", "q", "scores", {"to": 2})],
    "byte": [("Mul", "p byte", "q"), ("Cast", "q", "scores", {"to": 2})],
}


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize(("last", "kind"), [("Sigmoid", "multi-label"), ("Softmax", "probabilities")])
def test_probabilities_on_another_scale_keep_their_values(tmp_path, last, kind, scaling):
    right = shown(load(channel_means(tmp_path / "plain.onnx", last=last)))
    path = ending_in(tmp_path / "m.onnx", (last, "means", "p"), *SCALINGS[scaling])
    for model in (load(path), load(as_ort(path)), load(path, scores=kind)):
        assert (model.rule, shown(model)) == (Rule(kind), pytest.approx(right, abs=0.011))


def test_percentages_that_stay_low_are_told_by_the_graph_or_asked_about(tmp_path):
    nodes = [("Sigmoid", "means", "a"), ("Sub", "a half", "b"), ("Sigmoid", "b", "p"), *SCALINGS["percent"]]
    path = ending_in(tmp_path / "m.onnx", *nodes)
    assert "scores" in run(open_model(str(as_ort(path)))).open
    for model in (load(path), load(as_ort(path), scores="multi-label")):
        assert shown(model)[:3] == pytest.approx([0.5575, 0.5247, 0.5], abs=1e-3)


def test_one_percentage_is_a_probability_and_logits_times_100_are_logits(tmp_path):
    def scaled(last, gains):
        nodes = [MEANS, ("MatMul", "means gains", "l"), (last, "l", "p"), *SCALINGS["percent"]]
        return save_model(tmp_path / "m.onnx", nodes, [1, 3, 8, 8], gains=np.float32(gains), hundred=np.float32(100))

    assert shown(load(scaled("Sigmoid", [[-6], [0], [0]]), positive="ill"))[1] == pytest.approx(0.002473, rel=1e-3)
    assert load(scaled("Identity", np.eye(3) / 4)).rule.scores == "logits"


def test_quantised_probabilities_of_many_classes_need_not_add_up(tmp_path):
    nodes = [MEANS, ("MatMul", "means gains", "l"), ("Softmax", "l", "p"), ("QuantizeLinear", "p step", "scores")]
    gains = np.random.default_rng(0).normal(0, 2, (3, 1000)).astype(np.float32)
    path = save_model(tmp_path / "m.onnx", nodes, [1, 3, 8, 8], gains=gains, step=np.float32(1 / 256))
    assert load(as_ort(path)).rule.scores == "probabilities"
