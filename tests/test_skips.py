import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
IN_A_TEST = "import pytest\ndef test_it():\n    pytest.skip('no hub')\n"
IN_A_MODULE = "import pytest\npytest.importorskip('a_missing_library')\n"


@pytest.mark.parametrize(
    ("source", "options", "passes"),
    [
        (IN_A_TEST, [], True),
        (IN_A_TEST, ["--no-skips", "--expect-skip=shared"], False),
        (IN_A_TEST, ["--no-skips", "--expect-skip=no hub"], True),
        (IN_A_MODULE, ["--no-skips"], False),
    ],
)
def test_a_skip_that_is_not_expected_fails_the_run(tmp_path, source, options, passes):
    for name in ("conftest.py", "toys.py", "toy_packs.py"):
        shutil.copy(TESTS / name, tmp_path)
    (tmp_path / "test_it.py").write_text(source)
    done = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode == 0, "expects no such skip" not in done.stdout) == (passes, passes)
