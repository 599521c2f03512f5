"""The probes that a study keeps, each in a file of its own."""

import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from PIL import Image

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import reading, write_bytes
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.probes.kinds import KINDS
from counterlens.core.probes.results import ProbeResult
from counterlens.core.stored import profile
from counterlens.core.stored.formats import as_fields
from counterlens.core.stored.probe import NOT_TRIED, PROBE_FORMAT, ProbeRecord
from counterlens.core.studies.findings import Findings

PROBES = "probes"


@dataclass(frozen=True)
class StudyProbes:
    """A study's probes, oldest first. `damaged` gives the reason for each file that would not open, by its name."""

    results: list[ProbeResult]
    damaged: dict[str, str]


def keep_probe(findings: Findings, record: ProbeRecord) -> ProbeResult:
    """It takes the place of an earlier run of the same probe. Raises `InputError`."""
    identity = record.kind, record.steps, record.subject * (not record.mark), record.mark, record.source, record.seed
    name = f"{record.kind}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.json"
    write_bytes(_folder(findings) / name, msgspec.json.encode(PROBE_FORMAT.dump(record)))
    return _as_counted(findings, record, name)


def read_probes(findings: Findings) -> StudyProbes:
    """The probes that a study keeps, with the figures for the pictures that it counts now."""
    results, damaged = [], {}
    for path in sorted(_folder(findings).glob("[!.]*.json")):
        try:
            results.append(_as_counted(findings, _read(path), path.name))
        except InputError as error:
            damaged[path.name] = str(error)
    return StudyProbes(sorted(results, key=lambda each: each.record.made), damaged)


def remove_probe(findings: Findings, name: str) -> None:
    """Delete the probe with this `name` from the study. Raises `InputError`."""
    try:
        with suppress(FileNotFoundError):
            (_folder(findings) / Path(name).name).unlink()
    except OSError as error:
        raise InputError(f"Cannot remove the probe: {first_line(error)}.") from error


def set_up_of(model: ModelRecord) -> str:
    """One file at two thresholds is two models."""
    fields = as_fields(replace(model.profile, confirmed=False), profile.Profile), model.labels.names
    return hashlib.sha256(msgspec.json.encode(fields)).hexdigest()[:16]


def _folder(findings: Findings) -> Path:
    return findings.store.folder / PROBES


def _read(path: Path) -> ProbeRecord:
    with reading(path) as file:
        content = file.read()
    try:
        record: ProbeRecord = PROBE_FORMAT.load(msgspec.json.decode(content), f"The probe {path.name}")
        if not _is_consistent(record):
            raise ValueError("its parts do not fit together")
        shown = (picture for each in record.examples for picture in (each.before, each.after, each.control))
        for picture in (*shown, *[record.mark] * bool(record.mark)):
            Image.open(io.BytesIO(picture), formats=["JPEG", "PNG"]).load()
    except (ValueError, LookupError, TypeError, OSError, SyntaxError, msgspec.DecodeError) as error:
        raise InputError(f"The probe {path.name} is damaged ({first_line(error)}); run it again.") from error
    return record


def _is_consistent(record: ProbeRecord) -> bool:
    pictures, steps = len(record.files), len(record.steps)
    return (
        bool(steps and pictures and record.models and record.seen > 0)
        and record.kind in KINDS
        and len(record.contents) == pictures
        and all(0 <= each.picture < pictures and 0 <= each.step < steps for each in record.examples)
        and all(
            len(model.chosen) == pictures
            and set(map(len, model.chosen)) == {steps + 2}
            and NOT_TRIED <= min(map(min, model.chosen)) <= max(map(max, model.chosen)) < len(model.answers)
            and all(0 <= index < len(model.classes) for answer in model.answers for index in answer)
            for model in record.models
        )
    )


def _as_counted(findings: Findings, record: ProbeRecord, name: str) -> ProbeResult:
    """Without the pictures that have been excluded or changed since, and a model that is no longer compared."""
    contents = {row.file: row.content for row in findings.counted}
    rows = [at for at, file in enumerate(record.files) if contents.get(file) == record.contents[at]]
    other = findings.baseline and findings.baseline.manifest.model
    compared = [
        each for each in record.models[1:] if other and (each.sha256, each.set_up) == (other.sha256, set_up_of(other))
    ]
    record = msgspec.structs.replace(record, models=[record.models[0], *compared])
    unreadable = {file: reason for file, reason in record.unreadable.items() if file in contents}
    return ProbeResult(record, rows, len(contents), unreadable, name, other.name if other and not compared else "")
