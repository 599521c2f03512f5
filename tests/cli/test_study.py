import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pypdf
import pytest
from PIL import Image

import folders
import toys
from counterlens.cli import main

COMMAND = [sys.executable, "-c", "import sys; from counterlens.cli import main; sys.exit(main())"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_a_study_from_a_table(tmp_path, capsys):
    plan = folders.spotted(tmp_path, 6)
    (tmp_path / "truth.csv").write_text("Picture;True class\n000.png;Clean\n001.png;faulty\n")
    more = ["--target", "true", "--truth", tmp_path / "truth.csv", "--report", tmp_path / "study.pdf", "--json"]
    assert main(folders.arguments(plan, tmp_path / "out", *more)) == 0
    data = json.loads(capsys.readouterr().out)
    assert [each["file"] for each in data["results"] if each["status"] == "found"] == ["faulty/000.png"]
    assert "the table gives none: 4" in data["notes"][0]
    assert (tmp_path / "study.pdf").read_bytes().startswith(b"%PDF")
    assert {"results.jsonl", "results.csv", "report.html"} < {path.name for path in (tmp_path / "out").iterdir()}


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--workers", "0"], "number of workers"),
        (["--workers", "2", "--scheduler", "x"], "not allowed"),
        (["--scheduler", " "], "address is empty"),
        (["--target", "wolf"], "no class “wolf”"),
        (["--report", "study.docx"], ".html or .pdf"),
        (["--attributes", "edits"], "needs changes"),
        (["--lock", "handle"], "No picture could be studied"),
    ],
)
def test_bad_input_is_one_line(tmp_path, capsys, more, cause):
    assert main(folders.arguments(folders.spotted(tmp_path, 3), tmp_path / "out", *more)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_explain_writes_a_report(tmp_path):
    assert main(["explain", str(toys.DOTTED), "--model", "blood-cells-flawed", "--report", f"{tmp_path}/r.html"]) == 0
    assert "changes <b>Basophil</b>" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def left_alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    plan, more = folders.spotted(folder, 240), ["--target", "true", "--contributions"]
    (plan.folder / "broken.png").write_bytes(b"?")
    shape = {"label": "part", "shape_type": "rectangle", "points": [[0, 0], [31, 30]]}
    (plan.folder / "clean" / "001.json").write_text(json.dumps({"shapes": [shape]}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COUNTERLENS_DATA", str(folder / "data"))
        assert main(folders.arguments(plan, folder / "alone", *more)) == 0
    return lambda out, *rest: folders.arguments(plan, out, *more, *rest), folders.results(folder / "alone")


def test_killed_at_random_moments_it_ends_the_same(left_alone, tmp_path):
    (arguments, expected), out = left_alone, tmp_path / "out"
    for lines in [0, *sorted(random.Random(0).sample(range(1, 150), 4))]:
        with subprocess.Popen([*COMMAND, *arguments(out)], stdout=subprocess.DEVNULL) as process:
            wait_for(lambda lines=lines: (out / "results.jsonl").exists() and folders.lines_in(out) >= lines)
            process.kill()
        assert lines <= folders.lines_in(out) < len(expected)
    assert main(arguments(out)) == 0
    assert folders.results(out) == expected


def test_a_cluster_that_loses_a_worker_ends_the_same(left_alone, tmp_path):
    distributed = pytest.importorskip("distributed")
    (arguments, expected), out, address = left_alone, tmp_path / "out", tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", address]
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        dask = sys.executable, "-m"
        start(*dask, "distributed.cli.dask_scheduler", "--port", "0", *local)
        worker = ["distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path, *local]
        workers = [start(*dask, *worker) for _ in range(2)]
        wait_for(lambda: address.exists() and address.read_text().endswith("}"))
        scheduler = json.loads(address.read_text())["address"]
        with distributed.Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            study = start(*COMMAND, *arguments(out, "--scheduler", scheduler))
            wait_for(lambda: folders.lines_in(out) >= 60 or study.poll() is not None)
            assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
            workers[0].kill()
            assert folders.lines_in(out) < len(expected)
            assert study.wait(120) == 0
            assert not list(tmp_path.rglob("spots.onnx"))[1:]  # Only the killed worker could not tidy up.
    assert folders.results(out) == expected


def test_a_dry_run_says_what_was_understood_and_unknown_names_can_be_mapped(tmp_path, capsys):
    plan, out = folders.spotted(tmp_path, 6), tmp_path / "out"
    (plan.folder / "notes.txt").write_text("seen")
    (tmp_path / "truth.csv").write_text("000.png,NG\n001.png,clean\n002.png,blurred\n003.png,ng")
    arguments = folders.arguments(plan, out, "--truth", tmp_path / "truth.csv", "--dry-run")
    assert main(arguments) == 2
    said = capsys.readouterr()
    assert "“NG” 2" in said.out and "--class NAME=CLASS" in said.err
    assert main([*arguments, "--class", "NG=faulty", "--class", "blurred="]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == ["6 pictures: 3 with a true class, none with a mask.", "- True classes: clean 1, faulty 2."]
    assert lines[-1].endswith("1 file (.txt).") and not out.exists()


def test_a_report_never_replaces_the_users_file(tmp_path, capsys):
    arguments = folders.arguments(folders.spotted(tmp_path, 3), tmp_path / "out", "--report", tmp_path / "r.html")
    assert [main(arguments), main(arguments)] == [0, 0]
    (tmp_path / "r.html").write_text("<p>Mine</p>")
    assert (main(arguments), (tmp_path / "r.html").read_text()) == (2, "<p>Mine</p>")


def test_with_numbering_no_export_has_any_name_and_numbers_stay(tmp_path, capsys):
    plan, out = folders.spotted(tmp_path / "zqx home", 9), tmp_path / "zqx out"
    plan = replace(plan, folder=plan.folder.rename(plan.folder.with_name("zqx pictures")))
    for path in list(plan.folder.rglob("*.png")):
        (path.parent / "zqx ward").mkdir(exist_ok=True)
        path.rename(path.parent / "zqx ward" / f"zqx{path.name}")
    ward = plan.folder / "clean" / "zqx ward"
    (plan.folder / "zqx unsorted").mkdir()
    for name in ("zqx broken.png", "zqx\r=1+1.png", "1.2.840.zqx.ndpi"):
        (plan.folder / "zqx unsorted" / name.replace("\r", "\r" * (os.name != "nt"))).write_bytes(b"?")
    others = [{"id": n, "file_name": f"zqx other {n}.png", "width": 32, "height": 32} for n in range(2)]
    (ward / "zqx001.json").write_text(json.dumps({"images": others, "annotations": [], "categories": []}))
    for name, side in (("zqx004_mask.png", 32), ("zqx004_mask_1.png", 32), ("zqx007_mask.png", 16)):
        Image.fromarray(np.tile(np.uint8([0, 255]).repeat(side // 2), (side, 1))).save(ward / name)

    def exported():
        more = ["--number-pictures", "--json", "--attributes", "edits", "--change", "Brightness=down"]
        assert main(folders.arguments(plan, out, *more, "--report", tmp_path / "r.pdf")) == 0
        return capsys.readouterr().out

    text = exported()
    results = json.loads(text)["results"]
    assert sum("error" in each for each in results) == 5
    pdf = pypdf.PdfReader(tmp_path / "r.pdf")
    text += repr(pdf.metadata) + "".join(page.extract_text() for page in pdf.pages)
    for name in ("results.csv", "attributes.csv", "report.html"):
        text += re.sub('base64,[^"]*', "", (out / name).read_text(encoding="utf-8"))
    assert "picture-0012" in text and "zqx" not in text.lower()
    shutil.copy(ward / "zqx002.png", ward / "zqx000a.png")
    (ward / "zqx005.png").unlink()
    later = json.loads(exported())["results"]
    assert later[0]["file"] == "picture-0013.png"
    assert later[1:] == results[:3] + results[4:]
