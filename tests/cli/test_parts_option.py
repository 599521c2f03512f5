import json

import parted
import pytest

import folders
from counterlens.cli import main


@pytest.fixture
def plan(tmp_path):
    return parted.plan(tmp_path, parted.nucleus_model(tmp_path), 4)


@pytest.fixture
def call(plan, capsys):
    def call(command, *more):
        model = ["--model", plan.model.source, "--labels", plan.model.labels, "--scores", "logits"]
        status = main([*map(str, [command, plan.folder / "Large" / "0.png", *model, *folders.OPTIONS[:2], *more])])
        out, error = capsys.readouterr()
        return status, json.loads(out) if "--json" in more else out + error

    return call


def test_explain_searches_pieces_or_whole_parts_and_weighs_every_part(call, plan):
    _, pieces = call("explain", "--parts", plan.parts, "--json")
    _, whole = call("explain", "--parts", plan.parts, "--whole-parts", "--lock", "Background", "--json")
    assert set(pieces["names"]) == {"nucleus"} and len(pieces["reliance"]["parts"][0]["segments"]) > 1
    assert whole["names"] == ["nucleus"] and len(whole["locked"]) == 1
    for result in (pieces, whole):
        shares = {each["name"]: each["share"] for each in result["reliance"]["parts"]}
        assert shares == pytest.approx({"background": 0, "cytoplasm": 0, "nucleus": 1}, abs=0.05)


def test_the_table_is_printed_with_no_answer_too_and_by_compare(call, plan):
    status, text = call("explain", "--parts", plan.parts, "--whole-parts", "--lock", "nucleus")
    assert status == 1 and "relies almost wholly on the nucleus" in text and "Part        Area  Share" in text
    assert "almost wholly" in call("compare", "--parts", plan.parts, "--samples", 20, "--repeats", 2)[1]


def test_photo_edits_stay_within_the_parts(call, plan):
    def change(*only):
        edit = "--attributes", "edits", "--change", "brightness=up:1"
        return call("shapley", *edit, "--parts", plan.parts, *only, "--json")[1]["contributions"][0]["value"]

    assert change() < -0.5 and change("--only", "background") == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--whole-parts"], "needs --parts"),
        (["--parts", "a.parts", "--segments", "a.png"], "not allowed with"),
        (["--parts", __file__], "is not a file of taught parts"),
    ],
)
def test_mistakes_are_named(call, options, reason):
    status, text = call("explain", *options)
    assert status == 2 and reason in text


def test_a_study_prints_its_table_and_resumes_without_the_file(plan, tmp_path, capsys):
    arguments = folders.arguments(plan, tmp_path / "out", "--scores", "logits", "--parts", plan.parts)
    for _ in range(2):
        assert main(arguments) == 0
        assert "The model relies most on the nucleus for Large. Small cannot be judged" in capsys.readouterr().out
        plan.parts.unlink(missing_ok=True)
