"""What exports call a picture. A file's name may be that of a patient, and its folder is never given."""

from pathlib import PurePath

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import data_folder, is_file, make_folder, read_text, write_bytes
from counterlens.core.images.formats import SUFFIXES
from counterlens.core.images.picture import Picture
from counterlens.core.results.identity import digest_of

NUMBERS = "picture-numbers.txt"
"""In the data folder. Line N has the digest of picture N, and no name."""


class FileNames:
    """With `numbered`, pictures go by "picture-0001.png" and so on. Each keeps its number for good, by its content."""

    def __init__(self, *, numbered: bool = False) -> None:
        self.numbered = numbered
        self.from_studies: dict[str, int] = {}
        """By digest: a picture that was opened from a study goes by its number there."""

    def of(self, picture: Picture) -> str:
        return self.of_digest(picture.name, digest_of(picture)) if self.numbered else picture.name

    def of_digest(self, name: str, digest: str) -> str:
        return numbered_name(name, self.from_studies.get(digest) or _number_of(digest)) if self.numbered else name


def export_name(picture: str, ending: str) -> str:
    """What to offer as the name of a file about the picture that is called so, such as "cell-report.pdf"."""
    return f"{picture.removesuffix(_suffix(picture))}-{ending}"


def numbered_name(name: str, number: int) -> str:
    return f"picture-{number:04}{_suffix(name)}"


def _suffix(name: str) -> str:
    """DICOM files are often named by an identifier with dots in it, whose end is no suffix."""
    suffix = PurePath(name).suffix
    return suffix if suffix.lower() in SUFFIXES else ""


def _number_of(digest: str) -> int:
    import filelock

    path = data_folder() / NUMBERS
    make_folder(path.parent)
    try:
        with filelock.FileLock(f"{path}.lock", timeout=10):  # Two windows must not give out one number.
            digests = read_text(path).split() if is_file(path) else []
            if digest not in digests:
                digests.append(digest)
                write_bytes(path, "".join(f"{each}\n" for each in digests).encode())
    except OSError as error:
        raise InputError(f"Cannot keep the pictures' numbers in {path.parent}: {first_line(error)}.") from error
    return digests.index(digest) + 1
