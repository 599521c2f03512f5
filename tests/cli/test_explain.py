import json

import numpy as np
import pytest
import skimage
from PIL import Image, ImageSequence

from counterlens.cli import main
from counterlens.resources import RESOURCES
from toys import DOT, DOTTED, EOSINOPHIL, NEUTROPHIL


@pytest.fixture
def explain(capsys):
    def call(picture, *options, model="blood-cells"):
        status = main(["explain", str(picture), "--model", str(model), "--json", *map(str, options)])
        return status, json.loads(capsys.readouterr().out)

    return call


def test_the_files_and_json_agree_with_each_other(explain, tmp_path):
    status, result = explain(DOTTED, "--out", tmp_path / "out", model="blood-cells-flawed")
    assert (status, result["status"], result["replacement"]) == (0, "found", "background")
    assert (result["predicted"]["label"], result["counterfactual"]["label"]) == ("Basophil", "Neutrophil")
    assert json.loads((tmp_path / "out" / "result.json").read_text()) == result
    assert str(DOTTED.parent) not in json.dumps(result)

    ids, before, after = (
        np.asarray(Image.open(tmp_path / "out" / f"{name}.png")) for name in ("segments", "input", "counterfactual")
    )
    removed = np.isin(ids, result["segments"])
    assert (ids.dtype, removed[DOT[::-1]], removed.mean()) == (np.uint16, True, pytest.approx(result["area"]))
    assert np.array_equal(before[~removed], after[~removed])
    change = sum(row["value"] for row in result["contributions"])
    assert change == pytest.approx(result["score_after"] - result["predicted"]["probability"])
    frames = [np.asarray(f.convert("RGB")) for f in ImageSequence.Iterator(Image.open(tmp_path / "out/animation.gif"))]
    assert len(frames) > 2
    assert not np.array_equal(frames[0], frames[-1])


def test_a_saved_counterfactual_of_a_cropped_photo_gets_the_class_claimed(explain, mobilenet, tmp_path):
    Image.fromarray(skimage.data.coffee()).save(tmp_path / "coffee.png")
    _, result = explain(tmp_path / "coffee.png", "--out", tmp_path, model="mobilenet-v2")
    _, reopened = explain(tmp_path / "counterfactual.png", "--max-calls", 1, model="mobilenet-v2")
    assert reopened["predicted"] == pytest.approx(result["counterfactual"], abs=1e-5)


def test_a_target_is_a_label_in_any_case_or_an_index(explain):
    by_name, by_index = (explain(EOSINOPHIL, "--target", target)[1] for target in ("nEUTROPHIL", 4))
    assert by_name["counterfactual"]["label"] == "Neutrophil"
    assert by_name["segments"] == by_index["segments"]


def test_without_an_answer_the_closest_picture_stands_in(explain, tmp_path):
    explain(EOSINOPHIL, "--out", tmp_path)
    status, result = explain(NEUTROPHIL, "--replacement", "blur", "--max-calls", 40, "--out", tmp_path)
    assert (status, result["status"], result["counterfactual"], result["contributions"]) == (1, "not_found", None, [])
    assert result["closest"]["label"] == "Neutrophil"
    assert (tmp_path / "closest.png").exists()
    assert not (tmp_path / "counterfactual.png").exists()
    assert explain(NEUTROPHIL, "--time-limit", 1e-9, "--out", tmp_path)[1]["status"] == "out_of_time"


def test_a_plain_onnx_file_works_like_the_built_in_model(explain, tmp_path):
    (tmp_path / "names.txt").write_text("a\nb\nc\nd\ne\n")
    options = ("--preprocess", "-1..1", "--labels", tmp_path / "names.txt")
    _, plain = explain(EOSINOPHIL, *options, model=RESOURCES / "models" / "blood-cells.onnx")
    assert (plain["predicted"]["label"], plain["segments"]) == ("b", explain(EOSINOPHIL)[1]["segments"])


def test_plain_output_leads_with_the_sentence(capsys):
    main(["explain", str(DOTTED), "--model", "blood-cells-flawed"])
    assert capsys.readouterr().out.startswith("Replacing this segment (")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([__file__, "--model", "blood-cells"], "not a picture"),
        ([DOTTED, "--model", DOTTED, "--preprocess", "0..1"], "not an ONNX model"),
        ([DOTTED, "--model", "blood"], "built-in models are"),
        ([DOTTED, "--model", RESOURCES / "models" / "blood-cells.onnx"], "--preprocess"),
        ([DOTTED, "--model", "blood-cells", "--target", "Platelet"], "no class “Platelet”"),
        ([DOTTED, "--model", "blood-cells", "--target", "neutrophil"], "already says"),
        ([DOTTED, "--model", "blood-cells", "--time-limit", "-1"], "time limit"),
        ([DOTTED, "--model", "blood-cells", "--seed", "-1"], "seed"),
        ([DOTTED, "--model", "blood-cells", "--size", "big"], "invalid size"),
        ([DOTTED, "--model", "blood-cells", "--out", DOTTED], "Cannot make the folder"),
        ([DOTTED], "--model"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(capsys, arguments, cause):
    assert main(["explain", *map(str, arguments)]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error


def test_own_segments_keep_their_names_and_locks(explain, tmp_path, capsys):
    shapes = [
        {"label": label, "points": points, "shape_type": "rectangle"}
        for label, points in {"pen mark": [[101, 23], [115, 37]], "cell": [[30, 30], [95, 95]]}.items()
    ]
    (mask := tmp_path / "mask.json").write_text(json.dumps({"shapes": shapes, "imageWidth": 128, "imageHeight": 128}))
    options = ("--segments", mask, "--max-calls", 60)
    _, result = explain(DOTTED, *options, model="blood-cells-flawed")
    assert [row["name"] for row in result["contributions"]] == result["names"] == ["pen mark"]
    assert "pen mark" not in explain(DOTTED, *options, "--lock", "Pen Mark", model="blood-cells-flawed")[1]["names"]
    _, cropped = explain(DOTTED, *options, "--region", "10,20,85,85", model="blood-cells-flawed")
    assert (cropped["predicted"]["label"] != "Basophil", cropped["unseen"]) == (True, [1])
    assert "does not see pen mark" in " ".join(cropped["notes"])


def test_a_saved_map_of_segments_gives_the_same_answer_again(explain, tmp_path):
    _, first = explain(EOSINOPHIL, "--segmentation", "slic", "--out", tmp_path)
    _, again = explain(tmp_path / "input.png", "--segments", tmp_path / "segments.png")
    assert (again["segments"], again["area"]) == (first["segments"], first["area"])


def test_compare_gives_each_method_its_time_stability_and_verdict(capsys):
    arguments = ["compare", str(DOTTED), "--model", "blood-cells-flawed", "--samples", "100", "--repeats", "2"]
    assert main([*arguments, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [each["name"] for each in result["methods"]] == ["SEDC", "Occlusion", "LIME", "Kernel SHAP"]
    assert all(each["top"] == result["sedc"]["segments"] and each["seconds"] > 0 for each in result["methods"])
    main(arguments)
    assert "Kernel SHAP" in capsys.readouterr().out
