"""Installed outside the checkout, the app does the same."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGED = ("cli", "core", "docs", "gui", "resources", "training")


def files_in(folder):
    found = (path for name in PACKAGED for path in (folder / name).rglob("*"))
    return {path.relative_to(folder) for path in found if path.is_file() and "__pycache__" not in path.parts}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_works(tmp_path, source):
    copy, site = tmp_path / "copy", tmp_path / "site"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__"))
    if source == "wheel":
        subprocess.check_call([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, copy])
        requirement = next(tmp_path.glob("*.whl"))
    else:
        git = ["git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Copy"]):
            subprocess.check_call([*git, *step])
        requirement = f"git+{copy.as_uri()}"
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.check_call([sys.executable, "-m", "pip", "install", *offline, "--target", site, requirement])
    assert files_in(site / "counterlens") == files_in(ROOT)

    # Without the site module (-S), the libraries are found but the link to the checkout is not.
    path = os.pathsep.join([str(site), sysconfig.get_path("platlib")])
    command = [sys.executable, "-S", ROOT / "tests" / "use_the_app.py", "blood-cells", "blood-cells-flawed"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}, cwd=tmp_path, text=True)
    assert output.count("The window explained") == 2
