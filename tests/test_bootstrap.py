import importlib.util
import os
from pathlib import Path

import pytest


@pytest.mark.skipif(os.name == "nt", reason="the stand-in tools are shell scripts")
@pytest.mark.parametrize(("ending", "status"), [("exit 0", 0), ("exit 2", 1), ("kill -9 $$", 1)])
def test_the_check_fails_unless_every_tool_passes(tmp_path, ending, status):
    script = importlib.util.spec_from_file_location("bootstrap", Path(__file__).parents[1] / "installer/bootstrap.py")
    bootstrap = importlib.util.module_from_spec(script)
    script.loader.exec_module(bootstrap)
    bootstrap.PROGRAMS = tmp_path
    for tool, command in {"ruff": "exit 0", "mypy": ending, "lint-imports": "exit 0"}.items():
        (tmp_path / tool).write_text(f"#!/bin/sh\n{command}\n")
        (tmp_path / tool).chmod(0o755)
    assert bootstrap.check() == status
