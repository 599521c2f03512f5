"""Gathers the licence of everything in a bundle into one text."""

import os
import re
import subprocess
import sys
import sysconfig
import textwrap
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from bootstrap import ROOT

TEXTS = ROOT / "installer" / "licences"
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
CODE = (".py", ".pyc", ".pyi")
Section = tuple[str, str]


def gather(sources: Iterable[Path]) -> str:
    """`sources` are the files that go into the bundle. Stops the build if a library has no licence to show."""
    bundled = {os.path.normpath(path) for path in sources}
    credits = sorted(path for name in ("CREDITS.md", "*LICENSE") for path in (ROOT / "resources").rglob(name))
    sections = [
        ("Counterlens", _read(ROOT / "LICENSE")),
        ("Notes on the parts", _read(TEXTS / "NOTES.md")),
        *((f"Models, pictures and fonts: {path.relative_to(ROOT).as_posix()}", _read(path)) for path in credits),
        (f"Python {sys.version.split()[0]}", _python_licence()),
        *_libraries(bundled),
        *_debian_packages(bundled),
        *((path.stem, _read(path)) for path in sorted(TEXTS.glob("*.txt"))),
    ]
    index = "".join(f"  {title}\n" for title, _ in sections)
    return f"Licences\n\n{index}" + "".join(
        f"\n\n{'=' * 79}\n{title}\n{'=' * 79}\n\n{text}" for title, text in sections
    )


def _libraries(bundled: set[str]) -> Iterator[Section]:
    for library in sorted(distributions(), key=lambda each: each.name.lower()):
        paths = [os.path.normpath(str(file.locate())) for file in library.files or ()]
        if library.name != "counterlens" and not bundled.isdisjoint(paths):
            yield f"{library.name} {library.version}", _licence_of(library)


def _licence_of(library: Distribution) -> str:
    found = [file for file in library.files or () if LICENCE_FILE.search(str(file)) and file.suffix not in CODE]
    texts = {_read(Path(file.locate())): file for file in found}
    if texts:
        return "\n".join(f"--- {file} ---\n\n{text}" for text, file in texts.items())
    stated = " ".join(library.metadata.get_all("License-Expression") or library.metadata.get_all("License") or ())
    for path in TEXTS.glob("*.txt"):
        if stated.startswith(path.stem):
            return f"{stated}. The text of {path.stem} is at the end of this file.\n"
    sys.exit(f"{library.name} comes with no licence text; add that of “{stated}” to {TEXTS}.")


def _python_licence() -> str:
    places = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return _read(next(path for path in places if path.exists()))


def _debian_packages(bundled: set[str]) -> Iterator[Section]:
    # dpkg knows a library under /lib or under /usr/lib, whichever its package names.
    libraries = [
        f"*/{Path(path).parent.name}/{Path(path).name}" for path in bundled if re.match("(/usr)?/lib/.*\\.so", path)
    ]
    if sys.platform == "linux" and libraries:
        owners = subprocess.check_output(["dpkg-query", "--search", *libraries], text=True).splitlines()
        for package in sorted({line.partition(":")[0] for line in owners}):
            yield package, _read(Path("/usr/share/doc", package, "copyright"))


def _read(path: Path) -> str:
    text = path.read_text(encoding="utf-8", errors="replace")
    return _as_plain_text(text) if path.name in ("CREDITS.md", "NOTES.md") else text


def _as_plain_text(markdown: str) -> str:
    """Our own notes, without their marks and as wide as the licences around them."""
    paragraphs = re.split(r"\n\n|\n(?=- )", re.sub(r"\*\*|`|^# ", "", markdown))
    return (
        "\n\n".join(
            textwrap.fill(" ".join(each.split()), 79, break_long_words=False, break_on_hyphens=False)
            for each in paragraphs
        )
        + "\n"
    )
