import json

import rivals

from counterlens.cli import main


def command(*arguments):
    return main([str(each) for each in arguments])


def set_up(model):
    return "--model", model.source, "--labels", model.labels, "--preprocess", "0..1"


def test_one_job_and_then_its_two_studies(tmp_path, capsys):
    plan, out, profile = rivals.one_job(tmp_path), tmp_path / "out", tmp_path / "v1.json"
    study = "study", plan.folder, *set_up(plan.model), "--target", "true", "--out", out, "--max-calls", 8
    study += "--segmentation", "squares", "--detail", 0.1, "--against", plan.against.source
    assert command(*study) == 2 and "--against-profile" in capsys.readouterr().err
    assert command("profile", *set_up(plan.against), "--out", profile) == 0
    command(*study, "--against-profile", profile)
    assert "is newly wrong about 3 and has fixed 1" in capsys.readouterr().out

    assert command("versus", out / "baseline", out, "--json", "--report", tmp_path / "report.html") == 0
    data = json.loads(capsys.readouterr().out)
    assert (data["newly_wrong"], data["fixed"]) == (rivals.NEWLY_WRONG, rivals.FIXED)
    assert (data["wrong_in_both"], round(data["p_value"], 9)) == (rivals.WRONG_IN_BOTH, 0.625)
    assert (tmp_path / "report.html").exists()
    assert command("versus", out, out / "baseline") == 0
    assert "Newly wrong:\n  green/teal.png\n" in capsys.readouterr().out
    assert command("versus", out / "baseline", out, "--number-pictures") == 0
    assert "teal" not in capsys.readouterr().out
    assert command("versus", plan.folder, out) == 2 and "holds no study" in capsys.readouterr().err
