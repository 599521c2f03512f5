"""Wraps the bundle as each system's downloads."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from string import Template

from bootstrap import QT_PACKAGES, ROOT

INSTALLER, WORK, DIST = ROOT / "installer", ROOT / "build", ROOT / "dist"
BUNDLE = WORK / "bundle" / ("Counterlens.app" if sys.platform == "darwin" else "counterlens")
COMMAND = BUNDLE / ("Contents/MacOS/counterlens" if sys.platform == "darwin" else "counterlens")
ICON = ROOT / "resources" / "icons" / "counterlens.svg"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
STEM = f"counterlens-{VERSION}-{platform.system().lower().replace('darwin', 'macos')}-{platform.machine().lower()}"
DEBIAN_FILES = {
    INSTALLER / "linux" / "counterlens.desktop": "usr/share/applications/counterlens.desktop",
    INSTALLER / "linux" / "counterlens.xml": "usr/share/mime/packages/counterlens.xml",
    ICON: "usr/share/icons/hicolor/scalable/apps/counterlens.svg",
    BUNDLE / "LICENCES.txt": "usr/share/doc/counterlens/copyright",
}


def debian_package() -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    path = DIST / f"counterlens_{VERSION}_{architecture}.deb"
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        root = Path(folder)
        shutil.copytree(BUNDLE, root / "opt" / "counterlens", symlinks=True, copy_function=os.link)
        for source, target in DEBIAN_FILES.items():
            shutil.copyfile(source, _with_folder(root / target))
        _with_folder(root / "usr" / "bin" / "counterlens").symlink_to("/opt/counterlens/counterlens")
        control = Template((INSTALLER / "linux" / "control").read_text(encoding="utf-8")).substitute(
            version=VERSION,
            architecture=architecture,
            kilobytes=sum(each.lstat().st_size for each in root.rglob("*")) // 1024,
            glibc=platform.libc_ver()[1],
            qt_packages=", ".join(name for name in QT_PACKAGES if name != "ca-certificates"),
        )
        _with_folder(root / "DEBIAN" / "control").write_text(control, encoding="utf-8")
        subprocess.check_call(["chmod", "-R", "u=rwX,go=rX", root])  # Whatever the builder's umask.
        subprocess.check_call(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, path])
    return path


def linux_archive() -> Path:
    path = DIST / f"{STEM}.tar.xz"
    options = ["--owner=0", "--group=0", "--mode=u=rwX,go=rX", "--use-compress-program=xz --threads=0"]
    subprocess.check_call(["tar", "--create", "--file", path, *options, "--directory", BUNDLE.parent, BUNDLE.name])
    return path


def windows_installer() -> Path:
    path = DIST / f"{STEM}-setup.exe"
    values = {"VERSION": VERSION, "BUNDLE": BUNDLE, "ICON": WORK / "counterlens.ico", "OUTPUT": path}
    compiler = shutil.which("makensis") or Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS", "makensis.exe")
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.check_call([compiler, "-V2", "-WX", *definitions, INSTALLER / "windows" / "counterlens.nsi"])
    return path


def windows_archive() -> Path:
    return Path(shutil.make_archive(str(DIST / STEM), "zip", BUNDLE.parent, BUNDLE.name))


def disk_image() -> Path:
    path = DIST / f"{STEM}.dmg"
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        subprocess.check_call(["ditto", BUNDLE, Path(folder, BUNDLE.name)])
        shutil.copy(WORK / "LICENCES.txt", folder)
        Path(folder, "Applications").symlink_to("/Applications")
        options = ["-volname", "Counterlens", "-format", "ULMO", "-ov"]
        subprocess.check_call(["hdiutil", "create", *options, "-srcfolder", folder, path])
    return path


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


DOWNLOADS: dict[str, Callable[[], Path]] = {
    "linux": {"deb": debian_package, "portable": linux_archive},
    "win32": {"setup": windows_installer, "portable": windows_archive},
    "darwin": {"dmg": disk_image},
}[sys.platform]
