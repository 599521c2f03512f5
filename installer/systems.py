"""The machines that every library in constraints.txt has a wheel for.

Python 3.6 must be able to run this file and bootstrap.py, to say what is needed: so no `:=`, and quoted generics.
"""

import os
import platform
import re
import struct
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_MACOS = (15, 0)
OLDEST_WINDOWS = (10, 0, 17763)
OLDEST_GLIBC = {"x86_64": (2, 34), "aarch64": (2, 39)}
# Python brings only vcruntime140. ONNX Runtime, imagecodecs and scikit-image need these too, and carry no copy.
VISUAL_CPP_FILES = ("msvcp140.dll", "msvcp140_1.dll")
OLDEST_VISUAL_CPP = (14, 44)
VERSION_RECORD = struct.pack("<II", 0xFEEF04BD, 0x10000)


class Machine(NamedTuple):
    """`processor` is the one that this Python was built for. `release` is that of macOS, Windows or glibc."""

    python: "tuple[int, ...]"
    system: str
    processor: str
    release: "tuple[int, ...]"
    is_standard_python: bool = True
    visual_cpp: "tuple[int, ...]" = ()


def this_machine() -> Machine:
    system, processor = platform.system(), platform.machine()
    standard = platform.python_implementation() == "CPython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    if system == "Windows":
        folders = [Path(sys.base_prefix), Path(os.environ.get("SYSTEMROOT", ""), "System32")]
        runtime, processor = visual_cpp_version(folders), sysconfig.get_platform()
        return Machine(sys.version_info[:2], system, processor, _numbers(platform.version()), standard, runtime)
    library, version = platform.libc_ver()
    release = platform.mac_ver()[0] if system == "Darwin" else version if library == "glibc" else ""
    return Machine(
        sys.version_info[:2], system, processor if sys.maxsize > 2**32 else "32 bits", _numbers(release), standard
    )


def unmet_need(machine: Machine) -> str:
    """What Counterlens needs and the machine lacks, or nothing."""
    pythons = f"Python {dotted(OLDEST_PYTHON)} to {dotted(NEWEST_PYTHON)}"
    if machine.system == "Darwin" and machine.processor != "arm64":
        return f"a Mac with Apple silicon, and {pythons} built for it; this Python is built for Intel processors"
    if not OLDEST_PYTHON <= machine.python <= NEWEST_PYTHON:
        return f"{pythons}; this is {dotted(machine.python)}. Install one of those, and run this with it"
    if not machine.is_standard_python:
        return f"the standard {pythons}, not PyPy or a free-threaded build"
    if machine.system == "Darwin":
        return _at_least("macOS", OLDEST_MACOS, (*machine.release, 0)[:2])
    if machine.system == "Windows":
        return _unmet_on_windows(machine)
    if machine.system != "Linux":
        return f"Linux, Windows or macOS; this is {machine.system}"
    if machine.processor not in OLDEST_GLIBC:
        return f"a 64-bit Python on an x86-64 or Arm processor; this one is for {machine.processor}"
    return _at_least("Linux with glibc", OLDEST_GLIBC[machine.processor], machine.release)


def _unmet_on_windows(machine: Machine) -> str:
    if machine.processor != "win-amd64":
        return "the Python that python.org calls 64-bit (x64), also on an Arm processor; this one is 32-bit or ARM64"
    if machine.release < OLDEST_WINDOWS:
        return "Windows 10, version 1809, or later"
    need = _at_least("Microsoft's Visual C++ runtime", OLDEST_VISUAL_CPP, machine.visual_cpp)
    return need and f"{need}. Install it from https://aka.ms/vs/17/release/vc_redist.x64.exe"


def _at_least(name: str, oldest: "tuple[int, ...]", own: "tuple[int, ...]") -> str:
    return "" if own >= oldest else f"{name} {dotted(oldest)} or later; this machine has {dotted(own) or 'none'}"


def visual_cpp_version(folders: "list[Path]") -> "tuple[int, ...]":
    """That of the runtime's oldest file, each from the first folder that has it. Empty if one is missing."""
    found = [[folder / name for folder in folders if (folder / name).is_file()] for name in VISUAL_CPP_FILES]
    return min(_file_version(paths[0]) if paths else () for paths in found)


def _file_version(library: Path) -> "tuple[int, ...]":
    """The major and minor number in a Windows file's VS_FIXEDFILEINFO."""
    record = library.read_bytes().rpartition(VERSION_RECORD)
    return struct.unpack_from("<HH", record[2])[::-1] if record[1] else ()


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(map(int, re.findall(r"\d+", version)))


def dotted(version: "tuple[int, ...]") -> str:
    return ".".join(map(str, version))
