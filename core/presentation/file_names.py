"""What exports call a picture. A file's name may be that of a patient, and its folder is never given."""

from pathlib import PurePath

from counterlens.core.images.formats import SUFFIXES


class FileNames:
    """With `numbered`, files go by "picture-0001.png" and so on, in the order in which they are first named."""

    def __init__(self, *, numbered: bool = False) -> None:
        self.numbered = numbered
        self._numbers: dict[PurePath, int] = {}

    def __call__(self, file: str | PurePath) -> str:
        path = PurePath(file)
        if not self.numbered:
            return path.name
        number = self._numbers.setdefault(path, len(self._numbers) + 1)
        # DICOM files are often named by an identifier with dots in it, whose end is no suffix.
        return f"picture-{number:04}{path.suffix if path.suffix.lower() in SUFFIXES else ''}"

    def for_export(self, file: str | PurePath, ending: str) -> str:
        """What to offer as the name of a file about this picture, such as "cell-report.pdf"."""
        name = PurePath(self(file))
        return f"{name.stem if name.suffix.lower() in SUFFIXES else name}-{ending}"

    def conceal(self, file: str, mask: str | None, message: str) -> tuple[str, str]:
        """A path within a study's folder, and a message that may name that file or its mask."""
        if not self.numbered:
            return file, message
        message = message.replace(mask, "Its mask") if mask else message
        return self(file), message.replace(PurePath(file).name, self(file))
