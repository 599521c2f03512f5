"""What a killed process leaves is cleared, and nothing else is."""

import subprocess
import sys
import tempfile
import uuid

import pytest

from counterlens.cli import main
from counterlens.core.files import clear_leftovers, write_bytes
from toys import DOTTED

WRITER = """
import sys
from pathlib import Path
from counterlens.core.files import temporary_folder, writing
with temporary_folder() as folder, writing(Path(sys.argv[1])) as file:
    (folder / "unpacked").write_text("large")
    file.write(b"whole")
    print(flush=True)
    input()
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def writer(path):
    return subprocess.Popen([sys.executable, "-c", WRITER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_the_next_start_clears_up_after_a_killed_process_alone(tmp_path, temporary):
    (out := tmp_path / "out").mkdir()
    others = [
        out / "film.partial",
        out / f".{uuid.uuid4().hex}.partial",
        temporary / "counterlens-a.temporary" / "files",
    ]
    for path in others:
        path.parent.mkdir(exist_ok=True)
        path.write_text("not ours")
    with writer(out / "killed") as killed, writer(out / "live") as live:
        assert killed.stdout.readline() and live.stdout.readline()
        killed.kill()
        killed.wait()
        assert (len(list(out.iterdir())), len(list(temporary.iterdir()))) == (4, 5)
        assert main(["inspect", str(DOTTED)]) == 0
        assert (len(list(out.iterdir())), len(list(temporary.iterdir()))) == (3, 3)
        live.communicate(b"\n")
    clear_leftovers()
    assert (out / "live").read_bytes() == b"whole"
    assert {*out.iterdir(), *temporary.glob("*/*")} == {*others, out / "live"}


def test_a_file_is_written_even_where_no_temporary_folder_can_be_made(tmp_path, temporary):
    temporary.rmdir()
    write_bytes(tmp_path / "work", b"whole")
    assert (tmp_path / "work").read_bytes() == b"whole"
