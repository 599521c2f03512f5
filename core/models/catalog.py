"""The built-in models, and loading any model by name or path."""

import json
from dataclasses import dataclass
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import data_folder, is_file
from counterlens.core.models.choice import ModelChoice
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.metadata import CHECKED, Metadata
from counterlens.core.models.network import Network
from counterlens.core.models.profile import FITS, PRESETS
from counterlens.core.models.setup import Setup, set_up
from counterlens.core.tables.labels import Labels
from counterlens.core.tasks import Progress, Task
from counterlens.resources import RESOURCES

__all__ = ["BUILT_IN", "ModelChoice", "load_model", "open_model"]

CELL_TYPES = Labels(("Basophil", "Eosinophil", "Lymphocyte", "Monocyte", "Neutrophil"))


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
        """The installers carry even the models that are otherwise downloaded."""
        carried = RESOURCES / "models" / f"{self.name}.onnx"
        return carried if carried.exists() else data_folder() / "models" / carried.name

    @property
    def needs_download(self) -> bool:
        return bool(self.download_megabytes) and not self.path.exists()

    def metadata(self, network: Network) -> Metadata:
        preset = PRESETS[self.preprocess]
        values = {"mean": preset.mean, "deviation": preset.deviation, "bgr": preset.bgr}
        labels = self.labels or Labels.from_synonyms(json.loads(network.metadata["synonyms"]))
        shape = {"crop": FITS[self.fit].crop, "resampling": self.resampling}
        return Metadata(values | shape | CHECKED, labels)


BUILT_IN = {
    model.name: model
    for model in (
        BuiltIn("blood-cells", "Five types of white blood cell", "-1..1", labels=CELL_TYPES),
        BuiltIn("blood-cells-flawed", "Five cell types, with a known flaw", "-1..1", labels=CELL_TYPES),
        BuiltIn("mobilenet-v2", "1,000 everyday things", "imagenet", "crop-margin", "bicubic", download_megabytes=14),
    )
}


def load_model(choice: ModelChoice | str) -> Task[Classifier]:
    """Load a model. Raises `InputError`, also for whatever neither `choice` nor a profile nor its files say."""
    return (yield from open_model(choice)).classifier()


def open_model(choice: ModelChoice | str) -> Task[Setup]:
    """All that is known of a model, and what is still to be asked. `mobilenet-v2` is downloaded on first use."""
    choice = ModelChoice(choice) if isinstance(choice, str) else choice
    built_in = BUILT_IN.get(choice.source)
    if built_in and built_in.needs_download:
        from counterlens.core.models import mobilenet  # Brings in `onnx`, which is slow to import.

        yield from mobilenet.install(built_in.path)
    yield Progress("Loading the model")
    path = built_in.path if built_in else Path(choice.source).absolute()
    if not is_file(path):
        raise InputError(f"There is no model file {choice.source}; the built-in models are {', '.join(BUILT_IN)}.")
    network = Network(path)
    return set_up(network, choice, built_in.metadata(network) if built_in else None)
