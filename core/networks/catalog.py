"""Which helper networks there are, where they lie, and how they get there."""

import hashlib
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import data_folder, is_file, reading, write_bytes
from counterlens.core.models.hub import HubFile, download
from counterlens.core.models.network import Network
from counterlens.core.tasks import Progress, Task
from counterlens.resources import RESOURCES

GRAPHS = RESOURCES / "graphs"
_loading = threading.Lock()


@dataclass(frozen=True)
class HelperNetwork:
    """The project holds its `graphs` without weights. A graph that changes needs a new name, to be filled anew."""

    title: str
    purpose: str
    weights: HubFile
    graphs: tuple[str, ...]

    @property
    def download_megabytes(self) -> int:
        return round(self.weights.kilobytes / 1000)

    @property
    def address(self) -> str:
        """Where to get the weights with a browser."""
        return f"https://huggingface.co/{self.weights.repository}/resolve/{self.weights.revision}/{self.weights.name}"

    @property
    def paths(self) -> list[Path]:
        """The finished files. The installers carry them."""
        carried = [RESOURCES / "networks" / f"{name}.onnx" for name in self.graphs]
        return [each if is_file(each) else data_folder() / "networks" / each.name for each in carried]

    @property
    def is_ready(self) -> bool:
        return all(map(is_file, self.paths))

    def install(self, folder: Path | None = None) -> Task[None]:
        """Make it from the published weights, which are downloaded unless they lie in `folder`. Ask the user first."""
        from counterlens.core.networks.filling import filled  # Brings in `onnx`, which is slow to import.

        weights = yield from (self._find(folder) if folder else download(self.weights, self.title))
        for name in self.graphs:
            yield Progress(f"Preparing {self.title}")
            write_bytes(data_folder() / "networks" / f"{name}.onnx", filled(GRAPHS / f"{name}.onnx", weights))

    def load(self) -> list[Network]:
        """One for each graph, shared by all threads. Raises `InputError` if it is not installed."""
        if not self.is_ready:
            raise InputError(
                f"{self.title}, the network that {self.purpose}, is not installed; run “counterlens networks” once."
            )
        with _loading:
            return [_loaded(path.resolve()) for path in self.paths]

    def _find(self, folder: Path) -> Task[bytes]:
        """By content, since both networks' files are published under one name, and browsers rename the second."""
        if not os.path.isdir(folder):  # noqa: PTH112 (never raises)
            raise InputError(f"There is no folder {folder}.")
        for path in folder.rglob("*"):
            yield Progress(f"Looking for {self.title}")
            if is_file(path) and abs(path.stat().st_size - 1000 * self.weights.kilobytes) < 1000:
                with reading(path) as file:
                    content = file.read()
                if hashlib.sha256(content).hexdigest() == self.weights.sha256:
                    return content
        raise InputError(f"{folder} holds no whole copy of the weights of {self.title}; get them from {self.address}")


@cache
def _loaded(path: Path) -> Network:
    try:
        return Network(path)
    except InputError as error:
        raise InputError(f"{error} Delete {path}, and it can be installed again.") from error


OUTLINER = HelperNetwork(
    "SAM 2.1 tiny",
    "outlines an object at a click",
    HubFile(
        "facebook/sam2.1-hiera-tiny",
        "de431c4043854a71d8101e17995dfe596bf101a5",
        "model.safetensors",
        155908,
        "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    ),
    ("sam2.1-tiny-encoder", "sam2.1-tiny-decoder"),
)
FEATURES = HelperNetwork(
    "DINOv2 small",
    "recognises taught parts",
    HubFile(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        "model.safetensors",
        88250,
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    ),
    ("dinov2-small",),
)
NETWORKS = (OUTLINER, FEATURES)


def install_all(networks: Iterable[HelperNetwork], folder: Path | None = None) -> Task[None]:
    """Install those of `networks` that are missing."""
    for network in networks:
        if not network.is_ready:
            yield from network.install(folder)
