import ast
import importlib
import os
import re
import struct
import subprocess
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
INSTALLER = ROOT / "installer"
WINDOWS_10 = (10, 0, 19045)


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(INSTALLER)
    return importlib.import_module


@pytest.mark.skipif(os.name == "nt", reason="the stand-in tools are shell scripts")
@pytest.mark.parametrize(("ending", "status"), [("exit 0", 0), ("exit 2", 1), ("kill -9 $$", 1)])
def test_the_check_fails_unless_every_tool_passes(tmp_path, monkeypatch, script, ending, status):
    monkeypatch.setattr(script("bootstrap"), "PROGRAMS", tmp_path)
    for tool, command in {"ruff": "exit 0", "mypy": ending, "lint-imports": "exit 0"}.items():
        (tmp_path / tool).write_text(f"#!/bin/sh\n{command}\n")
        (tmp_path / tool).chmod(0o755)
    assert script("bootstrap").check() == status


@pytest.mark.parametrize("name", ["bootstrap.py", "systems.py"])
def test_python_3_6_can_load_the_start_up_scripts(name):
    nodes = list(ast.walk(ast.parse((INSTALLER / name).read_text(encoding="utf-8"), feature_version=(3, 6))))
    annotations = [getattr(node, field, None) for node in nodes for field in ("annotation", "returns")]
    assert all(isinstance(each, ast.Name | ast.Constant | None) for each in annotations)  # `list[str]` would be run.
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert imported.isdisjoint({"__future__", "dataclasses", "importlib.metadata", "tomllib"})


def test_an_old_python_is_told_what_is_needed():
    start = "import sys, bootstrap; sys.version_info = (3, 9, 6); bootstrap.main(['--version'])"
    ended = subprocess.run([sys.executable, "-c", start], cwd=INSTALLER, capture_output=True, text=True)
    assert ended.returncode == 1
    assert ended.stderr.startswith("Counterlens needs Python 3.11 to 3.14; this is 3.9.")


@pytest.mark.parametrize(
    ("machine", "need"),
    [
        (((3, 11), "Linux", "x86_64", (2, 34)), "^$"),
        (((3, 14), "Linux", "aarch64", (2, 39)), "^$"),
        (((3, 12), "Darwin", "arm64", (15,)), "^$"),
        (((3, 12), "Darwin", "arm64", (26, 1)), "^$"),
        (((3, 13), "Windows", "win-amd64", WINDOWS_10, True, (14, 50)), "^$"),
        (((3, 15), "Linux", "x86_64", (2, 41)), "3.11 to 3.14; this is 3.15"),
        (((3, 13), "Linux", "x86_64", (2, 41), False), "free-threaded"),
        (((3, 11), "Linux", "x86_64", (2, 31)), "glibc 2.34 or later; this machine has 2.31"),
        (((3, 11), "Linux", "x86_64", ()), "glibc 2.34 or later; this machine has none"),
        (((3, 11), "Linux", "aarch64", (2, 36)), "glibc 2.39"),
        (((3, 11), "Linux", "32 bits", (2, 36)), "64-bit"),
        (((3, 9), "Darwin", "x86_64", (15, 1)), "Apple silicon"),
        (((3, 12), "Darwin", "arm64", (14, 7, 1)), "macOS 15.0 or later; this machine has 14.7"),
        (((3, 12), "Windows", "win-arm64", WINDOWS_10), r"64-bit \(x64\)"),
        (((3, 12), "Windows", "win-amd64", (10, 0, 14393)), "1809"),
        (((3, 12), "Windows", "win-amd64", WINDOWS_10), r"Visual C\+\+ .* has none.*vc_redist"),
        (((3, 12), "Windows", "win-amd64", WINDOWS_10, True, (14, 29)), "14.44 or later; this machine has 14.29"),
        (((3, 12), "FreeBSD", "amd64", ()), "this is FreeBSD"),
    ],
)
def test_a_machine_without_wheels_is_told_why(script, machine, need):
    systems = script("systems")
    assert re.search(need, systems.unmet_need(systems.Machine(*machine)))


def test_the_installed_libraries_ask_no_more_than_is_stated(script):
    systems = script("systems")
    machine = systems.this_machine()
    assert systems.unmet_need(machine) == ""
    oldest = systems.OLDEST_MACOS if machine.system == "Darwin" else systems.OLDEST_GLIBC.get(machine.processor)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for requirement in project["dependencies"]:
        library = distribution(Requirement(requirement).name)
        pythons = SpecifierSet(library.metadata.get("Requires-Python", ""))
        assert all(systems.dotted(each) in pythons for each in (systems.OLDEST_PYTHON, systems.NEWEST_PYTHON))
        if tags := re.findall(r"(?:manylinux|macosx)_(\d+)_(\d+)", library.read_text("WHEEL")):
            assert min(tuple(map(int, tag)) for tag in tags) <= oldest, requirement


def write_runtime(folder, minor, names=("msvcp140", "msvcp140_1")):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / f"{name}.dll").write_bytes(b"MZ.." + struct.pack("<IIHHHH", 0xFEEF04BD, 0x10000, minor, 14, 0, 35211))
    return folder


def test_the_windows_bundle_gets_a_whole_and_recent_runtime(tmp_path, script):
    version, carry = script("systems").visual_cpp_version, script("release").carry_visual_cpp
    bundle = write_runtime(tmp_path / "bundle", 29, ["msvcp140"])
    assert version([bundle]) == ()
    with pytest.raises(SystemExit, match="lacks the Visual C"):
        carry(tmp_path / "nowhere", bundle)
    qt = write_runtime(tmp_path / "qt", 44)
    assert version([bundle, qt]) == (14, 29)
    carry(qt, bundle)
    assert version([bundle]) == (14, 44)
