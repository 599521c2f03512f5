"""The parts that every report has, and writing one."""

from collections.abc import Iterable, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from counterlens.core.attributes.photo_edits import unit_of
from counterlens.core.attributes.settings import BORROWED, EDITS, AttributeSettings
from counterlens.core.errors import InputError
from counterlens.core.files import write_bytes
from counterlens.core.images.geometry import Box, Size
from counterlens.core.models import describing
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.models.rule import SCORES
from counterlens.core.reports import as_html
from counterlens.core.reports.blocks import Block, Heading, Paragraph, Report
from counterlens.core.results.phrases import Note
from counterlens.core.search.settings import SearchSettings
from counterlens.core.segments.background import Colour
from counterlens.core.segments.fills import FILLS

FORMATS = (".html", ".htm", ".pdf")
SEGMENTS_SHOW = (
    "The picture is divided into segments, and some are replaced by a fill until the model decides otherwise. "
    "Those segments are the evidence: without them, the model would not have said what it said.",
    "An answer is one change that is enough. Other segments may matter too, and other sets may work as well.",
    "An answer is firm if it holds by a clear margin with two flat fills, the empty background and the mean colour, "
    "and still holds with the colour around it, with faint noise and as a JPEG. The default search gives only firm "
    "answers. The paper's criterion asks only that the class changes, so its answer may be weak: a near tie, or the "
    "work of a fill that itself looks like a class to the model.",
    "Taking things away seldom explains a class that the model also gives to an empty field. And where nothing was "
    "found, an answer may still exist, unless every set was tried.",
)
ATTRIBUTES_SHOW = (
    "An attribute table changes chosen properties of the picture, and shares out the change in the score among them. "
    "The changed pictures are artificial, and other properties may have moved as well.",
)
NEVER_SHOWS = (
    "All of this is about the model, not the specimen. It does not show that the model is right, or safe to use."
)
EVERY_SET = "Every set was tried"

Fact = tuple[str, str]
T = TypeVar("T")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"A report's name ends in .html or .pdf, and {path.name} does not.")


def write_report(report: Report, path: Path) -> None:
    """As HTML or PDF, by the suffix."""
    check_format(path)
    if path.suffix.lower() == ".pdf":
        from counterlens.core.reports import as_pdf  # Its libraries are large, and most runs write no PDF.

        content = as_pdf.render(report)
    else:
        content = as_html.render(report)
    write_bytes(path, content)


def byline() -> str:
    return f"Counterlens {version('counterlens')} · {date.today().isoformat()}"


def note_blocks(notes: Iterable[Note], *, introduces: bool = False) -> list[Block]:
    return [Paragraph([note.text], "warning" if note.warning else "faint", introduces) for note in notes]


def scope(*, segments: bool, attributes: bool) -> list[Block]:
    paragraphs = SEGMENTS_SHOW * segments + ATTRIBUTES_SHOW * attributes
    return [Heading("What this shows, and what it does not"), *(Paragraph([p]) for p in (*paragraphs, NEVER_SHOWS))]


def model_facts(model: ModelRecord) -> list[Fact]:
    profile, rule, deep = model.profile, model.profile.rule, model.profile.deep
    limits = [f"{model.labels.names[index]} from {rule.scale.threshold(value)}" for index, value in rule.thresholds]
    return [
        ("Model", model.name),
        ("Model's SHA-256", model.sha256),
        ("Input", f"{profile.size.width}×{profile.size.height}, {describing.preparation(profile)}"),
        ("Deep pixels and channels", str(deep)),
        ("Scores", SCORES[rule.scores] + (f", from the output {profile.output}" if profile.output else "")),
        ("Thresholds", "; ".join(limits) or ("50% for each label" if rule.is_multi_label else "None")),
    ]


def search_facts(settings: SearchSettings, search: str, background: str) -> list[Fact]:
    """`search` says what was tried, and `background` which colour was taken for empty, if any was."""
    fill = FILLS[settings.shown_fill]
    return [
        ("Criterion", "Firm" if settings.seeks_firm else "The paper's: any change of class counts"),
        ("Fill", fill.title + (f" {hex_colour(settings.colour)}" if fill.uses_colour else "")),
        *([("Empty background", background)] if background else []),
        ("Search", search + (", with all subsets checked" if settings.check_subsets else "")),
        ("Most sets to try", f"{settings.max_calls:,} per picture"),
        ("Time limit", f"{settings.time_limit:g} s per picture" if settings.time_limit else "None"),
        ("Seed", str(settings.seed)),
    ]


def hex_colour(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def attribute_facts(
    settings: AttributeSettings, pack_sha256: str | None, classes: Sequence[str], size: Size
) -> list[Fact]:
    towards, scored = (classes[each] if isinstance(each, int) else each for each in (settings.towards, settings.scored))
    changes = [
        f"{c.name} {c.direction}"
        + (f" by {unit_of(c.name, c.direction, size).text(c.strength)}" if settings.attributes == EDITS else "")
        for c in settings.changes
    ]
    source = f"{Path(settings.attributes).name}, SHA-256 {pack_sha256}" if pack_sha256 else "Photo edits"
    if settings.attributes == BORROWED:
        changes = [each.name for each in settings.changes]
        source = "Borrowed from " + (f"examples, SHA-256 {pack_sha256}" if pack_sha256 else "the study's own pictures")
    options = {
        f"towards {towards}": towards,
        f"score of {scored}": scored,
        settings.score: True,
        "other attributes may follow": not settings.keep_rest,
        "strengthened": settings.strengthen,
        f"at most {settings.budget:,} combinations, seed {settings.seed}": True,
    }
    return [
        ("Attributes", source),
        ("Changes", "; ".join(changes) or "Proposed for the picture"),
        ("Table", ", ".join(text for text, applies in options.items() if applies)),
    ]


def region_fact(box: Box | None) -> Fact:
    return "Region", f"{box.width:g}×{box.height:g} at {box.left:g}, {box.top:g}" if box else "The model's usual crop"


def sample_of(items: Sequence[T], most: int) -> list[T]:
    """Evenly from one end to the other, so that it does not flatter."""
    number = min(most, len(items))
    return [items[(2 * at + 1) * len(items) // (2 * number)] for at in range(number)]
