"""A probe's file in a study's `probes/`. docs/formats.md describes the format."""

from msgspec import Struct

from counterlens.core.stored.formats import Format

NOT_TRIED = -1


class ModelAnswers(Struct):
    """`chosen` has a row per picture, with an index into `answers` as it is, after each step, and after the control.

    An answer lists the classes that the model gives. A picture that the probe does not apply to has `NOT_TRIED`.
    Classes that the first model has too go by its names. `set_up` is a digest of its profile and class names.
    """

    name: str
    sha256: str
    set_up: str
    classes: list[str]
    is_multi_label: bool
    answers: list[list[int]]
    chosen: list[list[int]]


class Example(Struct):
    """JPEGs of what the first model saw of the picture in row `picture`."""

    picture: int
    step: int
    before: bytes
    after: bytes
    control: bytes


class ProbeRecord(Struct):
    """`contents` stamp the `files`. `unreadable` gives the reason for each of the others.

    `mark` is a PNG, lifted from `source` as evidence for the class `suspected`. It alters about `altered` of the
    `seen` pixels of the first model's input.
    """

    kind: str
    subject: str
    steps: list[str]
    method: str
    seed: int
    made: float
    files: list[str]
    contents: list[str]
    unreadable: dict[str, str]
    models: list[ModelAnswers]
    examples: list[Example]
    mark: bytes = b""
    suspected: str = ""
    source: str = ""
    altered: int = 0
    seen: int = 1


PROBE_FORMAT = Format(ProbeRecord)
