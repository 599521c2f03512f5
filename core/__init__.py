"""All of Counterlens's computation, and its Python API. See docs/python.md."""

import os

# These must be set before the libraries load. Every entry point and worker process imports this module first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from counterlens.core.documents.export import summary, write_folder
from counterlens.core.documents.project import read_project, read_segments
from counterlens.core.errors import InputError
from counterlens.core.images.deep import DeepMapping
from counterlens.core.images.formats import read_picture
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import Part, Region
from counterlens.core.images.picture import Picture
from counterlens.core.models.catalog import ModelChoice, load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.automatic import Segmentation
from counterlens.core.segments.scene import Scene, make_scene
from counterlens.core.tasks import Cancelled, Progress, Stop, run

__all__ = [
    "Cancelled",
    "Classifier",
    "DeepMapping",
    "Explainer",
    "Explanation",
    "InputError",
    "ModelChoice",
    "Part",
    "Picture",
    "Progress",
    "Region",
    "Scene",
    "SearchSettings",
    "Segmentation",
    "Size",
    "Stop",
    "load_model",
    "make_scene",
    "read_picture",
    "read_project",
    "read_segments",
    "run",
    "summary",
    "write_folder",
]
