import json

from counterlens.cli import main
from toys import DOTTED, brightness

QUICK = ["--samples", "50", "--repeats", "2"]


def test_both_stabilities_and_both_verdicts_are_printed(capsys):
    arguments = ["compare", str(DOTTED), "--model", "blood-cells-flawed", *QUICK]
    assert main([*arguments, "--json"]) == 0
    sedc = json.loads(capsys.readouterr().out)["methods"][0]
    assert [sedc[key] for key in ("stability", "resaved_stability", "share_changing_class", "share_firm")] == [1] * 4
    main(arguments)
    heading, row, *_ = capsys.readouterr().out.splitlines()
    assert "Stability: seeds  re-saved" in heading
    assert row.split()[2:6] == ["100%"] * 4


def test_a_method_that_found_nothing_has_no_stability(capsys, tmp_path):
    model = brightness(tmp_path / "m.onnx", [0, 0], [3, -2], side=32)
    arguments = ["compare", str(DOTTED), "--model", str(model), "--preprocess", "0..1", *QUICK]
    assert main([*arguments, "--json"]) == 1
    methods = json.loads(capsys.readouterr().out)["methods"]
    assert [(each["top"], each["stability"], each["resaved_stability"]) for each in methods] == [([], None, None)] * 4
    main(arguments)
    assert capsys.readouterr().out.splitlines()[1].split()[2:] == ["–", "–", "0%", "0%", "No", "answer"]
