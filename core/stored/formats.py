"""A stored format: its struct, its version, and the way from every earlier version to that one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from counterlens.core.errors import InputError

T = TypeVar("T")
Fields = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """`migrations[n]` changes the fields of version n + 1, in place, into those of the next version."""

    struct: type[msgspec.Struct]
    migrations: tuple[Callable[[Fields], None], ...] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def migrate(self, fields: Fields, name: str) -> Fields:
        """Raises `InputError`, which calls the file `name`, for a version that is not known."""
        version = msgspec.convert(fields["version"], int, strict=False)
        if not 1 <= version <= self.version:
            raise InputError(f"{name} has format {version}, which needs a newer Counterlens; update to open it.")
        for migration in self.migrations[version - 1 :]:
            migration(fields)
        return fields

    def load(self, fields: Fields, name: str, **options: Any) -> Any:
        """The struct for the `fields` of any version."""
        return msgspec.convert(self.migrate(fields, name), self.struct, **options)

    def dump(self, value: object, **options: Any) -> Fields:
        return {"version": self.version, **as_fields(value, self.struct, **options)}


def as_fields(value: object, struct: type[msgspec.Struct], **options: Any) -> Fields:
    """`value` as plain data, under the keys of `struct`."""
    return msgspec.to_builtins(converted(value, struct), **options)


def converted(value: object, kind: type[T]) -> T:
    """From memory to a struct, or back."""
    return msgspec.convert(value, kind, from_attributes=True, dec_hook=_converted_leaf)


def _converted_leaf(wanted: type, value: Any) -> object:
    return Path(value) if wanted is Path else value
