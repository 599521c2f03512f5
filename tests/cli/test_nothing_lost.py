"""Commands never replace the user's files, and end quietly when nobody reads them."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from counterlens.cli import main
from counterlens.core.tables.writing import write_rows
from toys import DOTTED, channel_means

COMMANDS = {
    "explain": ["--model", "blood-cells-flawed"],
    "shapley": ["--model", "blood-cells", "--attributes", "edits", "--change", "zoom=up"],
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_picture_named_like_an_output_stays(command, tmp_path, capsys):
    (folder := tmp_path / "work").mkdir()
    picture = shutil.copy(DOTTED, folder / "input.png")
    assert main([command, str(picture), *COMMANDS[command], "--out", str(folder)]) == 2
    assert "input.png may be your own work" in capsys.readouterr().err
    assert contents(folder) == {"input.png": DOTTED.read_bytes()}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["letter.pdf", "out/result.json"])
def test_the_refusal_comes_before_the_work(command, name, tmp_path, capsys):
    """The work itself would fail, on a class that there is not."""
    (tmp_path / "out").mkdir()
    (tmp_path / name).write_text("mine")
    question = ["--target" if command == "explain" else "--towards", "nothing"]
    outputs = ["--out", str(tmp_path / "out"), "--report", str(tmp_path / "letter.pdf")]
    assert main([command, str(DOTTED), *COMMANDS[command], *question, *outputs]) == 2
    assert "may be your own work" in capsys.readouterr().err and (tmp_path / name).read_text() == "mine"


def test_an_earlier_run_is_replaced_until_the_user_changes_one_of_its_files(tmp_path):
    arguments = ["shapley", str(DOTTED), *COMMANDS["shapley"], "--out", str(folder := tmp_path / "out")]
    assert (main(arguments), main(arguments)) == (0, 0)
    with (folder / "table.csv").open("a") as table:
        table.write("my remark\n")
    before = contents(folder)
    assert (main(arguments), contents(folder)) == (2, before)


def test_a_profile_replaces_a_profile_but_never_the_model(tmp_path):
    model = channel_means(tmp_path / "m.onnx")
    arguments, before = ["profile", "--model", str(model), "--preprocess", "0..1", "--out"], model.read_bytes()
    assert [main([*arguments, str(path)]) for path in (tmp_path / "p.json", tmp_path / "p.json", model)] == [0, 0, 2]
    assert model.read_bytes() == before


@pytest.mark.parametrize("name", ["a\r=1+1", "a\n=1+1", "a\r\n=1+1"])
def test_a_line_break_in_a_name_starts_no_row(name, tmp_path):
    write_rows([[name, 1], ["b", 2]], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [[name, "1"], ["b", "2"]]


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe in another way")
def test_a_closed_pipe_prints_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, Path(__file__).parents[2] / "main.py", "inspect", DOTTED]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")
