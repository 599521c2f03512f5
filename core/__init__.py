"""All of Counterlens's computation, and its Python API. See docs/python.md."""

import os

# These must be set before the libraries load. Every entry point and worker process imports this module first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from counterlens.core.api import attribute_summary, summary, write_attribute_folder, write_folder, write_mask
from counterlens.core.attributes.explainer import explain_attributes
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.glance import take_glance
from counterlens.core.attributes.packs.pack import Sample
from counterlens.core.attributes.settings import AttributeChange, AttributeSettings
from counterlens.core.comparisons.methods import compare_methods
from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_picture
from counterlens.core.images.geometry import Box, Size
from counterlens.core.images.header import Part, Region
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.images.picture import Picture
from counterlens.core.models.catalog import ModelChoice, load_model
from counterlens.core.models.classifier import Classifier
from counterlens.core.models.tiles import score_tiles
from counterlens.core.parts.lessons import Lesson
from counterlens.core.parts.storage import read_parts, write_parts
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.parts.teaching import teach_parts
from counterlens.core.probes.cutouts import read_mark
from counterlens.core.probes.kinds import PhotoEdits, RemovePart, Stamp, StandardSet
from counterlens.core.probes.lifting import lift_mark
from counterlens.core.probes.running import run_probe
from counterlens.core.probes.storage import read_probes, remove_probe
from counterlens.core.probes.wording import probe_summary
from counterlens.core.project.storage import Project, StoredModel, read_project, read_segments, save_project
from counterlens.core.reports.picture import write_picture_report
from counterlens.core.reports.study_files import export_study, finish_study
from counterlens.core.search.explainer import Explainer
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.settings import SearchSettings
from counterlens.core.search.taught_scenes import make_taught_scene
from counterlens.core.segments import cutting, edits, shapes, tracing
from counterlens.core.segments.automatic import Segmentation
from counterlens.core.segments.scene import Scene, find_segments, make_scene
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.studies.findings import read_findings
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.review import Review
from counterlens.core.studies.running import prepare_study, run_study
from counterlens.core.studies.sources import open_attributes
from counterlens.core.studies.teaching_files import lessons_in
from counterlens.core.studies.workers import Workers
from counterlens.core.tasks import Cancelled, Progress, Stop, run
from counterlens.core.versus.comparison import Versus, compare_studies
