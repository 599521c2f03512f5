"""Builds this system's downloads into dist/, from the wheel. Run it as `python3 installer/bootstrap.py build`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from bootstrap import CONSTRAINTS, PROGRAMS, ROOT
from downloads import BUNDLE, COMMAND, DIST, DOWNLOADS, WORK
from systems import OLDEST_VISUAL_CPP, dotted, visual_cpp_version

VARIABLES = os.environ | {"PYTHONPATH": "", "COUNTERLENS_DATA": str(WORK / "data")}
NETWORK_CHECK = "FAILED  The helper networks: they are missing"


def main() -> None:
    parser = argparse.ArgumentParser(prog="bootstrap.py build", description=__doc__)
    parser.add_argument("--only", choices=["bundle", *DOWNLOADS], help="one download, or just the uncompressed bundle")
    parser.add_argument("--without-networks", action="store_true", help="for a bundle where the model hub lacks them")
    options = parser.parse_args()
    only, has_networks = options.only, not options.without_networks
    if not has_networks and only != "bundle":
        parser.error("a download must carry the networks, so --without-networks needs --only bundle")
    python = install_wheel()
    if has_networks:
        subprocess.check_call([python, ROOT / "main.py", "networks"], cwd=WORK, env=VARIABLES)
    freeze(python)
    if sys.platform == "win32":
        carry_visual_cpp(python.parents[1] / "Lib" / "site-packages" / "PySide6", BUNDLE / "_internal")
    self_test(has_networks)
    print(f"Built and tested {BUNDLE}")
    DIST.mkdir(exist_ok=True)
    for name, make in DOWNLOADS.items():
        if only in (None, name):
            download = make()
            print(f"Built {download} ({download.stat().st_size / 1e6:.1f} MB)")


def install_wheel() -> Path:
    """The Python of a new environment. PyInstaller would bundle any optional library that it found in a used one."""
    environment = WORK / "environment"
    venv.create(environment, clear=True, symlinks=os.name != "nt")
    python = environment / PROGRAMS.name / "python"
    with tempfile.TemporaryDirectory() as folder:
        # By way of the source archive, so that nothing left from an earlier build gets into the wheel.
        subprocess.check_call([sys.executable, "-m", "build", "--quiet", "--no-isolation", "--outdir", folder, ROOT])
        wheel = next(Path(folder).glob("*.whl"))
        install = ["install", "--quiet", "--no-compile", "--constraint", str(CONSTRAINTS), str(wheel), "pyinstaller"]
        subprocess.check_call([sys.executable, "-m", "pip", "--python", environment, *install])
    return python


def freeze(python: Path) -> None:
    shutil.rmtree(BUNDLE.parent, ignore_errors=True)
    options = ["--clean", "--log-level=WARN", f"--workpath={WORK / 'freezing'}", f"--distpath={BUNDLE.parent}"]
    specification = ROOT / "installer" / "counterlens.spec"
    subprocess.check_call([python, "-m", "PyInstaller", *options, specification], cwd=WORK, env=VARIABLES)


def self_test(has_networks: bool) -> None:
    done = subprocess.run([COMMAND, "--self-test"], stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="")
    lacks_only_networks = [line for line in done.stdout.splitlines() if "FAILED" in line][:-1] == [NETWORK_CHECK]
    if has_networks or not lacks_only_networks:
        done.check_returncode()


def carry_visual_cpp(qt: Path, libraries: Path) -> None:
    """Qt's copy of the runtime, for all libraries. PyInstaller takes whichever the builder has, however old.

    The self-test cannot tell that it is missing, since a builder has one installed.
    """
    for pattern in ("concrt140*.dll", "msvcp140*.dll", "vcruntime140*.dll"):
        for library in qt.glob(pattern):
            shutil.copy(library, libraries)
    if visual_cpp_version([libraries]) < OLDEST_VISUAL_CPP:
        sys.exit(f"The bundle lacks the Visual C++ runtime {dotted(OLDEST_VISUAL_CPP)}, which {qt} should hold.")


if __name__ == "__main__":
    main()
