"""The built-in models, and loading any model by name or path."""

import json
from dataclasses import dataclass
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import data_folder
from counterlens.core.images.geometry import Size
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.labels import Labels, read_labels
from counterlens.core.models.network import Network
from counterlens.core.models.ports import InputPort
from counterlens.core.models.profile import FITS, PRESETS, Profile
from counterlens.core.tasks import Progress, Task
from counterlens.resources import RESOURCES

CELL_TYPES = Labels(("Basophil", "Eosinophil", "Lymphocyte", "Monocyte", "Neutrophil"))
MAX_INPUT_SIDE = 4096


@dataclass(frozen=True)
class BuiltIn:
    name: str
    description: str
    preprocess: str
    fit: str = "stretch"
    resampling: str = "bilinear"
    labels: Labels | None = None
    download_megabytes: int = 0

    @property
    def path(self) -> Path:
        return (data_folder() if self.download_megabytes else RESOURCES) / "models" / f"{self.name}.onnx"

    @property
    def needs_download(self) -> bool:
        return bool(self.download_megabytes) and not self.path.exists()


BUILT_IN = {
    model.name: model
    for model in (
        BuiltIn("blood-cells", "Five types of white blood cell", "-1..1", labels=CELL_TYPES),
        BuiltIn("blood-cells-flawed", "Five cell types, with a known flaw", "-1..1", labels=CELL_TYPES),
        BuiltIn("mobilenet-v2", "1,000 everyday things", "imagenet", "crop-margin", "bicubic", download_megabytes=14),
    )
}


@dataclass(frozen=True)
class ModelChoice:
    """A built-in name or the path of an ONNX file, and how to feed it. A built-in model needs only `source`."""

    source: str
    preprocess: str | None = None
    labels: Path | None = None
    bgr: bool = False
    size: Size | None = None
    fit: str | None = None


def load_model(choice: ModelChoice | str) -> Task[Classifier]:
    """Load a model. `mobilenet-v2` is downloaded if this is its first use. Raises `InputError`."""
    choice = ModelChoice(choice) if isinstance(choice, str) else choice
    built_in = BUILT_IN.get(choice.source)
    labels = read_labels(choice.labels) if choice.labels else None
    if built_in and built_in.needs_download:
        from counterlens.core.models import mobilenet  # Brings in `onnx`, which is slow to import.

        yield from mobilenet.install(built_in.path)
    yield Progress("Loading the model")
    network = _open_network(choice.source)
    if built_in and not labels:
        labels = built_in.labels or Labels.from_synonyms(json.loads(network.metadata["synonyms"]))
    return Classifier(network, _profile(network, choice, built_in), labels, name=built_in.name if built_in else "")


def declared_size(source: str) -> Task[Size | None]:
    """The input size that a model file fixes, if any. Raises `InputError` if the file takes no pictures."""
    yield Progress("Reading the model")
    return InputPort.of(_open_network(source)).size


def _open_network(source: str) -> Network:
    path = BUILT_IN[source].path if source in BUILT_IN else Path(source).absolute()
    if not path.exists():
        raise InputError(f"There is no model file {source}; the built-in models are {', '.join(BUILT_IN)}.")
    return Network(path)


def _profile(network: Network, choice: ModelChoice, built_in: BuiltIn | None) -> Profile:
    name = network.path.name
    declared = InputPort.of(network).size
    preset = PRESETS.get(choice.preprocess or (built_in.preprocess if built_in else ""))
    fit = FITS.get(choice.fit or (built_in.fit if built_in else "stretch"))
    size = choice.size or declared
    if preset is None:
        raise InputError(f"{name} does not say what values it expects; give --preprocess {'|'.join(PRESETS)}.")
    if fit is None:
        raise InputError(f"“{choice.fit}” is no way to fit a picture; choose from {', '.join(FITS)}.")
    if size is None:
        raise InputError(f"{name} takes pictures of any size; give the size it was trained on with --size WxH.")
    if declared and size != declared:
        raise InputError(f"{name} takes only {declared.width}×{declared.height} pixels, not {size[0]}×{size[1]}.")
    if not 0 < min(size) <= max(size) <= MAX_INPUT_SIDE:
        raise InputError(f"A model's input has 1 to {MAX_INPUT_SIDE} pixels a side, not {size[0]}×{size[1]}.")
    resampling = built_in.resampling if built_in else "bilinear"
    return Profile(Size(*size), preset.mean, preset.deviation, preset.bgr or choice.bgr, fit.crop, resampling)
