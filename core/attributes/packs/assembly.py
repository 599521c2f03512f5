"""Making a pack from ONNX files, and training one again. Nothing is written to `out` until all is done."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from counterlens.core.attributes.learning.training import TrainingSettings, train_predictors
from counterlens.core.attributes.packs.manifest import (
    GENERATOR,
    MANIFEST,
    MAPPING,
    PLAIN_SHIFT,
    SHIFT,
    SURVEY,
    SYNTHESIS,
    PackManifest,
    read_manifest,
    write_manifest,
)
from counterlens.core.attributes.packs.networks import Networks
from counterlens.core.attributes.packs.predictor import ShiftPredictor
from counterlens.core.attributes.packs.storage import BUNDLED, copy_file, locate, opened, own_files, publish
from counterlens.core.attributes.packs.survey import take_survey, write_survey
from counterlens.core.errors import InputError
from counterlens.core.files import make_folder, sha256_of, temporary_folder
from counterlens.core.tasks import Progress, Task


def make_pack(
    manifest: PackManifest, files: Mapping[str, Path], out: Path, settings: TrainingSettings | None = None
) -> Task[PackManifest]:
    """`files` maps names within the pack to files. Shift predictors are trained unless `files` has one."""
    if GENERATOR in files and {MAPPING, SYNTHESIS} & set(files):
        raise InputError("Give the generator as one network or as mapping and synthesis, not both.")
    require_vacant(out)
    return (yield from _build(manifest, files, out, settings or TrainingSettings()))


def train_pack(
    source: str | Path, out: Path | None = None, settings: TrainingSettings | None = None
) -> Task[PackManifest]:
    """Give a pack new shift predictors, in place or as a copy at `out`."""
    path = locate(source)
    out = out or path
    in_place = out.resolve() == path.resolve()
    if not in_place:
        require_vacant(out)
    elif path.resolve().is_relative_to(BUNDLED.resolve()):
        raise InputError(f"{path.name} comes with Counterlens and stays as it is; say where its copy should go.")
    with opened(path) as folder:
        files = {own.name: own for own in own_files(folder) if own.name not in (SHIFT, PLAIN_SHIFT, SURVEY, MANIFEST)}
        manifest = read_manifest(folder)
        if in_place and manifest.report is None and any((folder / name).exists() for name in (SHIFT, PLAIN_SHIFT)):
            raise InputError(f"{path.name} has a shift predictor of your own, which stays; say where a copy should go.")
        manifest = manifest if in_place else replace(manifest, name=name_at(out))
        return (yield from _build(manifest, files, out, settings or TrainingSettings()))


def name_at(out: Path) -> str:
    out = out.resolve()
    return out.stem if out.suffix.lower() == ".zip" else out.name


def require_vacant(out: Path) -> None:
    if out.is_file() or own_files(out):
        raise InputError(f"{out} already holds files that a new pack would replace; choose another place.")


def _build(
    manifest: PackManifest, files: Mapping[str, Path], out: Path, settings: TrainingSettings
) -> Task[PackManifest]:
    yield Progress("Checking the networks")
    before = _checksums(out)
    with temporary_folder() as folder:
        for name, path in files.items():
            copy_file(path, folder / name)
        networks = Networks(folder, manifest)
        make_folder(out.parent)  # A place that cannot be made should fail before the training, not after.
        if SHIFT in files:
            ShiftPredictor(folder / SHIFT, networks)
        else:
            manifest = replace(manifest, report=(yield from train_predictors(networks, folder, settings)))
        write_survey((yield from take_survey(networks)), networks, folder / SURVEY)
        write_manifest(manifest, folder)
        if _checksums(out) != before:
            raise InputError(f"{out} was changed during the training, so it stays; choose another place.")
        publish(folder, out)
    return manifest


def _checksums(out: Path) -> dict[Path, str]:
    return {path: sha256_of(path) for path in ([out] if out.is_file() else own_files(out))}
