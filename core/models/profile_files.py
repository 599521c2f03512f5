"""A model's set-up as a file: remembered by the model's hash, or sent to a colleague."""

from pathlib import Path

import msgspec

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import data_folder, read_text, write_bytes
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.stored.formats import converted
from counterlens.core.stored.profile import PROFILE_FORMAT
from counterlens.core.tables.label_files import MAX_MEGABYTES

FORMAT = "counterlens-profile"
SUFFIX = ".profile.json"


def profile_bytes(record: ModelRecord) -> bytes:
    content = msgspec.json.encode({"format": FORMAT, **PROFILE_FORMAT.dump({"model": record})})
    return msgspec.json.format(content) + b"\n"


def write_profile(path: Path, record: ModelRecord) -> None:
    """It replaces whatever is at `path`."""
    write_bytes(path, profile_bytes(record))


def read_profile(path: Path) -> ModelRecord:
    text = read_text(path, most_megabytes=MAX_MEGABYTES)
    try:
        data = msgspec.json.decode(text)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"it lacks the entry “format”: “{FORMAT}”")
        stored = PROFILE_FORMAT.load({"version": None} | data, "it", strict=False).model
        _check_keys(data["model"], msgspec.to_builtins(stored))
        return converted(stored, ModelRecord)
    except (msgspec.MsgspecError, InputError, RecursionError, UnicodeError) as error:
        raise InputError(f"{path.name} cannot be read as a profile: {first_line(error)}.") from error


def remember(record: ModelRecord) -> None:
    write_profile(_remembered_path(record.sha256), record)


def remembered(sha256: str) -> ModelRecord | None:
    """A damaged file counts as none, so that the user is asked again."""
    try:
        return read_profile(_remembered_path(sha256))
    except InputError:
        return None


def _remembered_path(sha256: str) -> Path:
    return data_folder() / "profiles" / f"{sha256}{SUFFIX}"


def _check_keys(given: object, expected: object) -> None:
    """A lost or misspelt key must not fall back on a default, which would feed the model wrongly."""
    if isinstance(given, dict) and isinstance(expected, dict):
        for key, value in expected.items():
            if key not in given:
                raise InputError(f"the entry “{key}” is missing")
            _check_keys(given[key], value)
