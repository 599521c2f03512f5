# PyInstaller's recipe. release.py runs it, in an environment that holds the installed wheel.
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

sys.path.append(SPECPATH)
import contents
from systems import OLDEST_MACOS, dotted
import notices
from downloads import WORK

licences = WORK / "LICENCES.txt"
icon = contents.draw_icon(WORK / "counterlens.ico") if sys.platform != "linux" else None
found = Analysis(
    [Path(SPECPATH).parent / "main.py"],
    hiddenimports=contents.modules(),
    binaries=contents.libraries(),
    datas=contents.data(),
    excludes=contents.unused_modules(),
    # Under the LGPL, so they stay files that a user can replace.
    module_collection_mode={"openslide": "py", "openslide_bin": "py"},
)
found.binaries, found.datas = contents.trim(found.binaries, found.datas)
sources = [Path(source) for _, source, _ in found.pure + found.binaries + found.datas if source]
licences.write_text(notices.gather(sources), encoding="utf-8")
found.datas.append((f"counterlens/docs/{licences.name}", str(licences), "DATA"))

# A Windows program has a console always or never, so the window and the command line are one each.
consoles = {"counterlens": sys.platform != "darwin"} | ({"counterlens-window": False} if sys.platform == "win32" else {})
code = PYZ(found.pure)
programs = [
    EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, found.binaries, found.datas, name="counterlens", upx=False)
shutil.copy(licences, folder.name)
if sys.platform == "darwin":
    about = {"version": version("counterlens"), "info_plist": {"LSMinimumSystemVersion": dotted(OLDEST_MACOS)}}
    BUNDLE(folder, name="Counterlens.app", icon=icon, bundle_identifier="counterlens", **about)
