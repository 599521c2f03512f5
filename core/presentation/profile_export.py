"""Writes a profile where nobody can be asked whether a file may be replaced."""

from contextlib import suppress
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import is_file, write_bytes
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.models.profile_files import profile_bytes, read_profile
from counterlens.core.presentation.seals import check_replaceable, sealed


def export_profile(path: Path, record: ModelRecord) -> None:
    """It replaces only this model's profile, as it was written here. A file that says the same already just stays."""
    earlier = None
    with suppress(InputError):
        earlier = read_profile(path) if is_file(path) else None
    if earlier == record:
        return
    if earlier and earlier.sha256 != record.sha256:
        raise InputError(f"{path} is the profile of another model ({earlier.name}), so it stays; choose another name.")
    check_replaceable(path)
    if not earlier and is_file(path) and path.stat().st_size:
        raise InputError(f"{path} exists and is no profile, so it stays; choose another name.")
    write_bytes(path, sealed(profile_bytes(record)))
