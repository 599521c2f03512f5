"""With --number-pictures no result names a picture, and each picture keeps its number."""

import json

import numpy as np
import pytest
from PIL import Image

from counterlens.cli import main
from marked import MARKER, leaks, marked, text_of
from toys import DOTTED, EOSINOPHIL, NEUTROPHIL

EDITS = ["--model", "blood-cells", "--attributes", "edits", "--change", "zoom=up"]
COMMANDS = {"explain": ["--model", "blood-cells-flawed"], "shapley": EDITS}


@pytest.mark.parametrize(("command", "report"), [("explain", "r.pdf"), ("shapley", "r.html")])
def test_no_export_of_one_picture_holds_a_name(command, report, tmp_path, capsys):
    picture, out = marked(DOTTED, tmp_path), tmp_path / "out"
    labels = np.zeros(Image.open(picture).size[::-1], np.uint8)
    labels[10:50, 90:125] = 255
    Image.fromarray(labels).save(mask := picture.with_name(f"{MARKER} mask.png"))
    arguments = [command, picture, *COMMANDS[command], "--segments", mask, "--out", out, "--report", out / report]
    assert main([*map(str, arguments), "--json"]) == 0
    assert report in leaks(out), "the search must be able to find a name"
    capsys.readouterr()
    assert main([*map(str, arguments), "--json", "--number-pictures"]) == 0
    assert leaks(out) == [] and MARKER not in capsys.readouterr().out
    assert "picture-0001.png" in text_of(out / report)


def test_a_comparison_holds_no_name(tmp_path, capsys):
    options = ["--samples", "100", "--repeats", "2", "--detail", "0.3", "--json", "--number-pictures"]
    main(["compare", str(marked(DOTTED, tmp_path)), *COMMANDS["explain"], *options])
    printed = capsys.readouterr().out
    assert json.loads(printed)["methods"] and MARKER not in printed


def test_namesakes_are_told_apart_and_numbers_stay_when_a_picture_is_added(tmp_path, capsys):
    def names(*arguments):
        assert main(["shapley", *map(str, arguments), *EDITS, "--json"]) == 0
        return [each["picture"] for each in json.loads(capsys.readouterr().out)["results"]]

    a, b, c = (marked(source, tmp_path, source.stem) for source in (DOTTED, EOSINOPHIL, NEUTROPHIL))
    assert names(a, b) == [a.name, f"{a.name} (2)"]
    assert names(a, b, "--number-pictures", "--out", tmp_path / "out") == ["picture-0001.png", "picture-0002.png"]
    assert leaks(tmp_path / "out") == []
    renamed = b.rename(tmp_path / "other.png")
    assert names(c, renamed, a, "--number-pictures") == [f"picture-000{number}.png" for number in (3, 2, 1)]
