"""What the bundle holds beyond the imports that PyInstaller sees, and what it can do without."""

import re
import sys
from fnmatch import fnmatch
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path, PurePath

import imagecodecs.imagecodecs
from PIL import Image
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata
from PySide6.QtGui import QImageReader

from counterlens.core import load_model, run
from counterlens.core.examples import EXAMPLES
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.networks import NETWORKS
from counterlens.resources import RESOURCES

Entry = tuple[str, str, str]
"""PyInstaller's record of a file: its place in the bundle, its source and its kind."""

PACKAGE, PARTS = RESOURCES.parent, ("cli", "core", "gui")
UNWANTED_MODULES = [
    "counterlens.training",  # Needs PyTorch.
    "huggingface_hub",  # Every built-in model and helper network is carried, so nothing is downloaded.
    "readline",  # Under the GPL.
]
# Our libraries name these, in code that we do not run.
DISPENSABLE_MODULES = [
    *("curses", "tkinter", "setuptools", "pygments", "imageio", "networkx", "onnx.reference"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "pyqtgraph.opengl", "pyqtgraph.examples"),
    *(f"scipy.{name}" for name in ("integrate", "interpolate", "io", "optimize", "signal", "stats")),
    *(f"skimage.{name}" for name in ("feature", "future", "graph", "io", "metrics", "registration", "restoration")),
]
UNUSED_FILES = [
    "*/translations/*",
    "*/plugins/egldeviceintegrations/*",
    "*/plugins/generic/*",
    "*/plugins/*virtualkeyboard*",  # Under the GPL.
    "*/plugins/imageformats/*pdf*",
    *(f"*/plugins/platforms/libq{name}*" for name in ("eglfs", "linuxfb", "minimal", "vkkhr", "vnc")),
    "*Qt6EglF[Ss]*",
    "*opengl32sw.dll",
    "cv2/data/*",
    "cv2/*videoio_ffmpeg*",
    "onnxruntime/capi/libonnxruntime.*",  # For C programs; the Python module has its own copy.
]
# Qt needs these, and many desktops lack them. A portable copy must start without an administrator's help.
X11_HELPERS = [f"libxcb-{name}.so*" for name in ("cursor", "icccm", "image", "keysyms", "render-util", "util")]


def modules() -> list[str]:
    ours = [each for name in PARTS for each in collect_submodules(f"counterlens.{name}")]
    return [*ours, *_codecs()]


def libraries() -> list[tuple[str, str]]:
    """OpenSlide is loaded by its file's name, from beside its package."""
    return collect_dynamic_libs("openslide_bin", search_patterns=["libopenslide*"])


def unused_modules() -> list[str]:
    imported = {name for text in _our_code() for name in re.findall(r"^ *(?:import|from) ([\w.]+)", text, re.M)}
    return UNWANTED_MODULES + [
        name for name in DISPENSABLE_MODULES if not any(each.startswith(name) for each in imported)
    ]


def data() -> list[tuple[str, str]]:
    """Pairs of a file and its folder in the bundle. A built-in model that is not in the wheel is fetched now."""
    for name in BUILT_IN:
        run(load_model(name))
    models = [(str(model.path), "counterlens/resources/models") for model in BUILT_IN.values()]
    models += [
        (str(path), "counterlens/resources/networks") for each in NETWORKS if each.is_ready for path in each.paths
    ]
    pictures = [(str(each.picture), str(each.picture.parent.relative_to(PACKAGE.parent))) for each in EXAMPLES]
    fonts = collect_data_files("noto_cjk_sans_otc")
    return [*collect_data_files("counterlens"), *fonts, *models, *pictures, *copy_metadata("counterlens")]


def trim(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    unused = {place for place, *_ in binaries + datas if _matches(PurePath(place).as_posix(), UNUSED_FILES)}
    examples = {each.picture for each in EXAMPLES}
    unused |= {place for place, source, _ in datas if _is_sample(Path(source)) and Path(source) not in examples}
    if sys.platform == "linux":
        unused |= _left_to_the_system(binaries)
    unused |= {place for place, target, kind in binaries + datas if kind == "SYMLINK" and target in unused}
    return [each for each in binaries if each[0] not in unused], [each for each in datas if each[0] not in unused]


def draw_icon(path: Path) -> str:
    reader = QImageReader(str(RESOURCES / "icons" / "counterlens.svg"))
    reader.setScaledSize(reader.size() * 4)
    Image.fromqimage(reader.read()).save(path)
    return str(path)


def _our_code() -> list[str]:
    return [path.read_text(encoding="utf-8") for name in PARTS for path in (PACKAGE / name).rglob("*.py")]


def _codecs() -> set[str]:
    """imagecodecs loads each of its codecs on first use. These are the ones that tifffile or we name."""
    code = [*_our_code(), files("tifffile").joinpath("tifffile.py").read_text(encoding="utf-8")]
    names = {name for text in code for name in re.findall(r"imagecodecs\.(\w+)", text)}
    used = {imagecodecs.imagecodecs._ATTRIBUTES.get(name) for name in names}
    behind_the_others = {"_shared", "_shared_cython", "_ljpeg"}
    return set(filter(find_spec, (f"imagecodecs.{name}" for name in used | behind_the_others if name)))


def _left_to_the_system(binaries: list[Entry]) -> set[str]:
    """The desktop's libraries must match its drivers, fonts and themes. Those of Python itself may be missing there."""
    python = [source for place, source, _ in binaries if "lib-dynload" in place or place.startswith("libpython")]
    carried = [name for source in python for name, _ in get_imports(source)] + X11_HELPERS
    of_the_system = (place for place, source, _ in binaries if source.startswith(("/lib", "/usr/lib")))
    return {place for place in of_the_system if "python" not in place and not _matches(place, carried)}


def _is_sample(path: Path) -> bool:
    return path.parent.match("skimage/data") and path.suffix != ".pyi"


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)
