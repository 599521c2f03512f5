"""Pictures to try on the first start."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from counterlens.resources import RESOURCES


@dataclass(frozen=True)
class Example:
    title: str
    picture: Path
    model: str


_CELLS = RESOURCES / "examples"
_PHOTOS = Path(str(files("skimage"))) / "data"

EXAMPLES = (
    Example("Eosinophil", _CELLS / "eosinophil.png", "blood-cells"),
    Example("Neutrophil", _CELLS / "neutrophil.png", "blood-cells"),
    Example("Monocyte", _CELLS / "monocyte.png", "blood-cells"),
    Example("A model's mistake", _CELLS / "dotted-neutrophil.png", "blood-cells-flawed"),
    Example("Cat", _PHOTOS / "chelsea.png", "mobilenet-v2"),
    Example("Coffee", _PHOTOS / "coffee.png", "mobilenet-v2"),
    Example("Rocket", _PHOTOS / "rocket.jpg", "mobilenet-v2"),
)
