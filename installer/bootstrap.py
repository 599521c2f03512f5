"""Sets Counterlens up in this checkout, then opens the window. systems.py says which machines it runs on.

python3 installer/bootstrap.py [ARGUMENTS]    the window, or any command of `counterlens`
python3 installer/bootstrap.py test [...]     the tests; further arguments go to pytest. --no-skips adds PyTorch
python3 installer/bootstrap.py check          ruff, mypy and import-linter
python3 installer/bootstrap.py build [...]    this system's installers, into dist/
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from systems import this_machine, unmet_need

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
CONSTRAINTS = ROOT / "installer" / "constraints.txt"
QT_PACKAGES = (ROOT / "installer" / "debian-packages.txt").read_text(encoding="utf-8").split()
TEST_PACKAGES = ["iproute2", "strace"]
PACKAGE_FOLDERS = ("cli", "core", "gui", "resources", "training")


def main(arguments: "list[str]") -> int:
    need = unmet_need(this_machine())
    if need:
        sys.exit(f"Counterlens needs {need}.")
    command = arguments[0] if arguments else ""
    developing = command in ("test", "check", "build")
    install_system_packages(QT_PACKAGES + (TEST_PACKAGES if developing else []))
    install_project(["dev"] * developing + ["training"] * ("--no-skips" in arguments))
    if command == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    if command == "check":
        return check()
    if command == "build":
        return subprocess.call([PYTHON, ROOT / "installer" / "release.py", *arguments[1:]])
    return subprocess.call([PYTHON, ROOT / "main.py", *arguments])


def install_system_packages(packages: "list[str]") -> None:
    """On Debian and its relatives. Windows, macOS and other Linux desktops have what Qt needs."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    query = ["dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.check_output(query, text=True).replace(",", " ").splitlines()
    present = {word for line in lines if line.startswith("installed ") for word in line.split()}
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        packages = [*packages, f"python3.{sys.version_info.minor}-venv"]
    missing = shlex.join(name for name in packages if name not in present)
    if missing:
        print(f"Installing system packages, which needs administrator rights: {missing}", file=sys.stderr)
        apt = "DEBIAN_FRONTEND=noninteractive apt-get --yes --no-install-recommends"
        install = f"{apt} update && {apt} install {missing}"
        shell = ["sh"] if os.geteuid() == 0 else ["sudo", "sh"] if shutil.which("sudo") else ["su", "-"]
        set_up([*shell, "-c", install])


def install_project(extras: "list[str]") -> None:
    """Only when the requirements have changed, so that later starts need no network."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ENVIRONMENT / "installed.txt"
    if stamp.exists() and {wanted, *extras} <= set(stamp.read_text().split()):
        return
    print("Installing Counterlens and its libraries into .venv; this takes a minute or two.", file=sys.stderr)
    set_up([sys.executable, "-m", "venv", ENVIRONMENT])
    project = f".[{','.join(extras)}]" if extras else "."
    set_up([PYTHON, "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS, "--editable", project])
    stamp.write_text(" ".join([wanted, *extras]))


def set_up(command: "list[str | Path]") -> None:
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"The set-up stopped because this command failed: {shlex.join(map(str, command))}")


def check() -> int:
    with tempfile.TemporaryDirectory() as folder:
        # mypy does not follow the renaming of folders in pyproject.toml, so it gets a copy under the real name.
        for name in PACKAGE_FOLDERS:
            shutil.copytree(ROOT / name, Path(folder, "counterlens", name), ignore=shutil.ignore_patterns("*.onnx"))
        Path(folder, "counterlens", "__init__.py").touch()
        scripts = [ROOT / "main.py", *ROOT.glob("installer/*.py"), *ROOT.glob("benchmarks/*.py")]
        mypy = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache", "counterlens", *scripts]
        statuses = (
            subprocess.call([PROGRAMS / "ruff", "check"], cwd=ROOT),
            subprocess.call([PROGRAMS / "ruff", "format", "--check"], cwd=ROOT),
            subprocess.call([PROGRAMS / "mypy", *map(str, mypy)], cwd=folder),
            subprocess.call([PROGRAMS / "lint-imports", "--no-cache", "--no-logo"], cwd=ROOT),
        )
    return int(any(statuses))  # That of a killed tool is below zero.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
