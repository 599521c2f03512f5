"""The self-test passes on a sound copy, and only there."""

import subprocess
import sys

DAMAGE = """
import sys
from counterlens.core import self_checks
from counterlens.core.attributes.packs.pack import Pack
write_png = self_checks.write_png
self_checks.write_png = lambda path, pixels, **options: write_png(path, pixels * 0, **options)
sys.modules["imagecodecs._jpegls"] = None
Pack.recognise = None
"""


def self_test(before=""):
    script = f"{before}\nfrom counterlens.cli import main\nraise SystemExit(main(['--self-test']))"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_a_sound_copy_passes_and_leaves_no_files(data_folder):
    result = self_test()
    assert result.returncode == 0, result.stdout + result.stderr
    assert "ok      Segments" in result.stdout and "ok      Attributes" in result.stdout
    assert not data_folder.exists()


def test_carried_networks_are_checked_and_an_installer_must_carry_them(network_files, tmp_path):
    (tmp_path / "networks").symlink_to(network_files)
    only = "from counterlens.gui.shell.self_test import _Session as S\nchecks = S.checks\n"
    only += "S.checks = lambda self: [each for each in checks(self) if 'window' in each[0] or 'networks' in each[0]]\n"
    carried = f"from counterlens.core.networks import catalog as c\nc.RESOURCES = c.Path({str(tmp_path)!r})"
    assert "ok      The helper networks\nThe self-test passed" in self_test(only + carried).stdout
    assert "FAILED  The helper networks: they are missing" in self_test(only + "import sys\nsys.frozen = True").stdout


def test_an_untrue_result_an_error_and_a_missing_decoder_each_fail():
    result = self_test(DAMAGE)
    assert result.returncode == 1
    assert "FAILED  Segments, with blood-cells-flawed: the saved counterfactual gets another class" in result.stdout
    assert "FAILED  Attributes" in result.stdout and "FAILED  Picture formats" in result.stdout
