"""Where packs are, as folders and as zip archives."""

import filecmp
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from counterlens.core.attributes.packs.manifest import FILES, MANIFEST
from counterlens.core.errors import InputError, first_line
from counterlens.core.files import data_folder, reading, temporary_folder, writing
from counterlens.resources import RESOURCES

BUNDLED = RESOURCES / "packs"
MOST_BYTES = 4 * 2**30
_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


def users_packs() -> Path:
    """Where the window keeps the packs that it trains."""
    return data_folder() / "packs"


def known_packs() -> dict[str, Path]:
    """The packs that go by a name: the bundled ones, then the user's."""
    found: dict[str, Path] = {}
    for parent in (BUNDLED, users_packs()):
        for manifest in sorted(parent.glob(f"*/{MANIFEST}")):
            found.setdefault(manifest.parent.name, manifest.parent)
    return found


def locate(source: str | Path) -> Path:
    """The folder or archive that a name or a path means. A manifest stands for its folder."""
    known = known_packs()
    path = known.get(source, Path(source)) if isinstance(source, str) else source
    if not path.exists():
        raise InputError(f"There is no attribute pack {source}; give a folder, a zip archive or {', '.join(known)}.")
    return path.parent if path.name == MANIFEST else path


@contextmanager
def opened(source: str | Path) -> Iterator[Path]:
    """The pack's files in a folder, which for an archive lasts only while inside."""
    path = locate(source)
    if path.is_dir():
        if not (path / MANIFEST).exists():
            raise InputError(f"The folder {path} is no attribute pack: it has no {MANIFEST}.")
        yield path
        return
    with temporary_folder() as folder:
        with reading(path) as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    _unpack(archive, path.name, folder)
            except _BROKEN_ARCHIVE as error:
                raise InputError(f"{path.name} cannot be read as an attribute pack: {first_line(error)}.") from error
        yield folder


def _unpack(archive: zipfile.ZipFile, name: str, folder: Path) -> None:
    """Only a pack's own files are written, and under our names for them, wherever the archive keeps its manifest."""
    for entry in archive.namelist():
        path = PureWindowsPath(entry)  # Splits at both kinds of slash, and knows drives.
        if path.anchor or ".." in path.parts:
            raise InputError(f"{name} is refused: its entry “{entry}” leads outside the archive.")
    members = {PurePosixPath(member.filename): member for member in archive.infolist()}
    roots = [path.parent for path in members if path.name == MANIFEST]
    if len(roots) != 1:
        raise InputError(f"{name} is no attribute pack: it holds {len(roots) or 'no'} files named {MANIFEST}.")
    wanted = {file: members[roots[0] / file] for file in FILES if roots[0] / file in members}
    if sum(member.file_size for member in wanted.values()) > MOST_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MOST_BYTES >> 30} GB.")
    for file, member in wanted.items():
        with archive.open(member) as packed, (folder / file).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)


def own_files(folder: Path) -> list[Path]:
    """Those that make up the pack. Its folder may hold others, which are the user's."""
    return [folder / name for name in FILES if (folder / name).exists()]


def copy_file(source: Path, target: Path) -> None:
    with reading(source) as original, writing(target) as copy:
        shutil.copyfileobj(original, copy)


def publish(folder: Path, out: Path) -> None:
    """Copy a finished pack to `out`: an archive if that is one or ends in .zip, and otherwise a folder."""
    files = own_files(folder)
    if out.is_file():
        _update_archive(out, files)
    elif out.suffix.lower() == ".zip":
        with writing(out) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in files:
                archive.write(path, path.name)
    else:
        for path in files:
            if not ((out / path.name).exists() and filecmp.cmp(path, out / path.name, shallow=False)):
                copy_file(path, out / path.name)


def _update_archive(path: Path, files: list[Path]) -> None:
    """Whatever else the archive holds, such as a licence, stays where it is."""
    with writing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new, zipfile.ZipFile(path) as old:
        root = next(entry.parent for entry in map(PurePosixPath, old.namelist()) if entry.name == MANIFEST)
        own = {root / each.name: each for each in files}
        for member in old.infolist():
            if PurePosixPath(member.filename) not in own:
                new.writestr(member, old.read(member))
        for entry, source in own.items():
            new.write(source, str(entry))
