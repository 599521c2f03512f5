"""The settings of a study, as its report lists them."""

from collections.abc import Iterator
from dataclasses import astuple

from counterlens.core.reports import common
from counterlens.core.reports.blocks import Block, Heading, Table
from counterlens.core.results.phrases import count, duration
from counterlens.core.search.settings import SEARCHES
from counterlens.core.studies import wording
from counterlens.core.studies.findings import Findings


def section(findings: Findings) -> Iterator[Block]:
    manifest, plan = findings.manifest, findings.manifest.plan
    automatic, drawn = plan.segmentation, sum(bool(row.mask) for row in findings.rows)
    source = "From a table" if plan.truth else "From the names of the folders"
    parts = f"Searched {'whole' if plan.whole_parts else 'in pieces'}, SHA-256 {manifest.parts_sha256}"
    facts = [
        ("Question", wording.question(manifest)),
        ("True classes", source if findings.overall.judged else "Not known"),
        *common.model_facts(manifest.model),
        common.region_fact(plan.region),
        ("Automatic segments", f"{automatic.method}, detail {automatic.detail:g}, seed {automatic.seed}"),
        (
            "Drawn segments",
            "The same for all pictures" if plan.segments else f"For {count(drawn, 'picture')}" if drawn else "None",
        ),
        *([("Map's SHA-256", manifest.segments_sha256)] if manifest.segments_sha256 else []),
        *([("Offset on the slide", ", ".join(f"{each:g}" for each in astuple(plan.offset)))] if plan.offset else []),
        *([("Taught parts", parts)] if manifest.parts_sha256 else []),
        ("Locked by name", ", ".join(plan.locked) or "None"),
        *common.search_facts(plan.search, _search(findings), _background(findings)),
        *(
            common.attribute_facts(plan.attributes, manifest.pack_sha256, manifest.classes, manifest.model.profile.size)
            if plan.attributes
            else []
        ),
        *([("Time per search", f"{duration(seconds)}, the median")] if (seconds := findings.overall.seconds) else []),
        ("Counterlens", manifest.app_version),
    ]
    yield from (Heading("Settings and times"), Table((), facts))


def _search(findings: Findings) -> str:
    whole = sum(row.all_listed or row.exhausted for row in findings.rows)
    if whole and whole == findings.overall.searched:
        return common.EVERY_SET
    search = SEARCHES[findings.manifest.plan.search.search or "fast"]
    return f"{search}; {common.EVERY_SET.lower()} for {count(whole, 'picture')}" if whole else search


def _background(findings: Findings) -> str:
    if chosen := findings.manifest.plan.search.background:
        return f"{common.hex_colour(chosen)}, chosen"
    return "Found in each picture" if findings.blanks else ""
