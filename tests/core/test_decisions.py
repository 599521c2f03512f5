"""The search, the sentence and the files all follow the user's decision rule."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import (
    Explainer,
    InputError,
    ModelChoice,
    Scene,
    SearchSettings,
    load_model,
    make_scene,
    read_picture,
    run,
    summary,
    write_folder,
)
from counterlens.core.models.classifier import Prediction
from counterlens.core.models.rule import Rule
from counterlens.core.results.goals import goal_for
from toys import NEUTROPHIL, brightness, load

BANDS = Scene(np.full((8, 8, 3), 255, np.uint8), np.tile(np.arange(8, dtype=np.uint16), (8, 1)))


def explain(model, target=None, search="paper"):
    """Each removed band darkens the picture by an eighth."""
    explainer = Explainer(model, BANDS)
    explanation = run(explainer.search(SearchSettings(target, search=search, fill="colour")))
    return explanation, summary(explanation, run(explainer.contributions(explanation)))


@pytest.fixture
def line(tmp_path):
    """The log-odds of a defect rise from −4 by 1 with each band."""
    (names := tmp_path / "names.txt").write_text("good\ndefect")
    return lambda **options: load(brightness(tmp_path / "m.onnx", [0, -8], [0.1, 4.1]), labels=names, **options)


@pytest.mark.parametrize("search", ["paper", "fast", "thorough", None])
@pytest.mark.parametrize("target", [None, "defect"])
def test_a_line_that_rejects_at_ten_percent_needs_fewer_segments(line, tmp_path, target, search):
    assert len(explain(line(thresholds=(("defect", 0.6),)), target, search)[0].segments) == 5
    model = line(thresholds=(("defect", 0.1),))
    explanation, result = explain(model, target, search)
    assert result["sentence"].endswith("changes good (98%) to defect (12%), where defect counts from 10%.")
    assert (len(explanation.segments), result["counterfactual"]["threshold"]) == (2, 0.1)
    run(write_folder(explanation, None, tmp_path))
    logits = model(read_picture(tmp_path / "counterfactual.png").pixels[None])[0]
    assert [each.label for each in model.ranking(logits)] == ["defect", "good"]


def test_a_multi_label_model_is_explained_one_label_at_a_time(tmp_path):
    (names := tmp_path / "names.txt").write_text("rust\ndent\nscratch")
    model = load(brightness(tmp_path / "m.onnx", [8, 0, -8], [-5.5, 2, 6.5], last="Sigmoid"), labels=names)
    assert explain(model)[1]["sentence"].endswith("takes rust from 92% to 38%, below its threshold of 50%.")
    result = explain(model, "scratch")[1]
    assert result["sentence"].endswith("takes scratch from 18% to 62%, past its threshold of 50%.")
    assert result["counterfactual"]["label"] == "scratch"
    with pytest.raises(InputError, match="already says “dent”"):
        explain(model, "dent")


def test_an_anomaly_score_is_never_a_percentage(tmp_path):
    model = load(brightness(tmp_path / "m.onnx", [40], [2]), positive="faulty", thresholds=(("", 30),))
    explanation, result = explain(model)
    assert result["sentence"].endswith("faulty (score 42) to not faulty (score 27), where faulty counts from 30.")
    assert result["predicted"] == {"index": 1, "label": "faulty", "probability": None, "score": 42, "threshold": 30}
    assert [row["value"] for row in result["contributions"]] == pytest.approx([-5] * 3)
    run(write_folder(explanation, None, tmp_path))
    assert json.loads((tmp_path / "result.json").read_text())["steps"][0]["scores"] == [42, 37, 32, 27]


@pytest.mark.parametrize("last", ["Softmax", "LogSoftmax"])
def test_a_probability_that_rounds_to_one_still_guides_the_search(last):
    rule = Rule("probabilities" if last == "Softmax" else "log-probabilities")
    scores = np.float32([[0, -60], [0, -30]])
    logits = rule.logits(np.exp(scores) if last == "Softmax" else scores)
    assert goal_for(rule, logits[0], None).promise(logits) == pytest.approx([-60, -30])


def test_results_say_when_the_set_up_is_unconfirmed(line, cells):
    assert "unconfirmed" in explain(line())[1]["notes"][0]
    assert cells.profile.confirmed


def test_rounding_never_hides_the_side_of_a_threshold():
    assert Prediction(0, "a", 0.0996, 0.1).text == "9.96%"
    assert Prediction(0, "a", 29.9996, 30, is_raw=True).text == "29.9996"


@given(st.integers(0, 999), st.sampled_from(["logits", "multi-label-logits"]), st.sampled_from([None, 0, 1, 2]))
def test_the_margin_is_positive_exactly_where_the_goal_is_met(seed, scores, target):
    rule = Rule(scores, ((1, 0.1), (2, 0.7)))
    logits = rule.logits(np.random.default_rng(seed).normal(0, 3, (50, 4)))
    goal = goal_for(rule, logits[0], target)
    assert np.array_equal(goal.met(logits), goal.margin(logits) > 0)
    if scores == "logits":
        assert np.array_equal(rule.standing(logits)[:, 1] > 0, rule.probabilities(logits)[:, 1] >= 0.1)


def test_a_label_that_is_switched_on_is_the_runner_up_and_is_what_the_table_shares_out(tmp_path):
    path = brightness(tmp_path / "m.onnx", [20, 10, -20], [-10, -3, 10], last="Sigmoid", side=32)
    model = run(load_model(ModelChoice(str(path), "0..1")))
    explainer = Explainer(model, make_scene(read_picture(NEUTROPHIL), model.profile))
    result = run(explainer.search(SearchSettings(target="runner-up", fill="colour")))
    shares = run(explainer.contributions(result))
    assert (result.target.index, shares.after) == (2, pytest.approx(result.target.probability))
    assert shares.before < 0.5 <= shares.after
