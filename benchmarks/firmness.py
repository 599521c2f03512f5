"""How often the default search answers, and how firm its answers are. docs/figures.md defines the measures.

    python benchmarks/firmness.py PICTURES --model MODEL [--sheet FILE.png]

The search was tuned on every second picture, by name, and this measures the others.
"""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import counterlens.core as counterlens
from counterlens.cli import parsing
from counterlens.cli.model_options import add_model_options, model_choice
from counterlens.core import Classifier, Explanation, Picture, SearchSettings
from counterlens.core.arrays import Pixels
from counterlens.core.images.formats import after_jpeg, write_png
from counterlens.core.presentation.marking import picture_of
from counterlens.core.results.phrases import score_caption
from counterlens.core.search.result import SegmentResult
from counterlens.core.segments.fills import Removal
from material import pictures, with_dot

TILE, ACROSS, SHEET_PICTURES = 120, 4, 40
PALE, DARK = 150, 110


def explain(model: Classifier, picture: Picture, settings: SearchSettings, method: str) -> Explanation:
    scene = counterlens.make_scene(picture, model.profile, counterlens.Segmentation(method, seed=settings.seed))
    return counterlens.run(counterlens.Explainer(model, scene).search(settings))


def classes_of(model: Classifier, batch: list[Pixels]) -> list[int]:
    return [model.prediction(row).index for row in model(np.stack(batch))]


def disturbed(pixels: Pixels) -> list[Pixels]:
    """With other strengths than the search's own tests, and noise that it never saw."""
    noisy = np.clip(pixels + np.random.default_rng(2024).normal(0, 2, pixels.shape), 0, 255).round().astype(np.uint8)
    return [after_jpeg(pixels, 90), noisy, np.pad(pixels, ((0, 0), (1, 0), (0, 0)), "edge")[:, :-1]]


def otherwise_disturbed(pixels: Pixels) -> list[Pixels]:
    """In ways that the search has no test for: brighter, turned, and a little out of focus."""
    image = Image.fromarray(pixels)
    padded = Image.fromarray(np.pad(pixels, ((4, 4), (4, 4), (0, 0)), "edge"))
    turned = ImageOps.crop(padded.rotate(1, Image.Resampling.BICUBIC), 4)
    return [
        *map(
            np.asarray,
            (image.point(lambda level: round(1.03 * level)), turned, image.filter(ImageFilter.GaussianBlur(0.5))),
        )
    ]


def survives(model: Classifier, answer: Explanation, disturb: Callable[[Pixels], list[Pixels]]) -> bool:
    """A disturbance that changes the original's class is left out."""
    before, after = (classes_of(model, disturb(answer.pictures[at])) for at in (0, -1))
    return not any(old == new == answer.predicted.index for old, new in zip(before, after, strict=True))


def overlap(a: Explanation, b: Explanation) -> float:
    """0 if only one of the two has an answer."""
    first, second = (each.scene.mask(each.segments) & each.found for each in (a, b))
    return float((first & second).sum() / (first | second).sum())


def measure_answer(model: Classifier, answer: Explanation) -> dict[str, float]:
    original, changed, own = answer.pictures[0], answer.pictures[-1], answer.predicted.index
    with tempfile.TemporaryDirectory() as folder:
        write_png(path := Path(folder, "counterfactual.png"), changed, is_model_input=True)
        reopened = classes_of(model, [model.profile.model_input(counterlens.read_picture(path))])[0]
    painted = Removal(answer.scene, "inpaint")(np.isin(answer.scene.segments, answer.segments)[None])[0]
    return {
        "firm": bool(answer.firm),
        "survives": survives(model, answer, disturbed),
        "survives other changes": survives(model, answer, otherwise_disturbed),
        "holds with inpainting": classes_of(model, [painted])[0] != own,
        "adds": ((original[..., 1] > PALE) & (changed[..., 1] < DARK)).mean() > 0.01,
        "reopens as claimed": reopened == answer.outcome.index,
        "area": answer.area,
        "segments": len(answer.segments),
    }


def draw_sheet(answers: list[Explanation], path: Path) -> None:
    shown = [answers[at] for at in np.unique(np.linspace(0, len(answers) - 1, SHEET_PICTURES).astype(int))]
    sheet = Image.new("RGB", (ACROSS * (3 * TILE + 8), -(-len(shown) // ACROSS) * (TILE + 16)), "white")
    for number, answer in enumerate(shown):
        left, top = number % ACROSS * (3 * TILE + 8), number // ACROSS * (TILE + 16)
        stills = SegmentResult(answer).stills[-3:]
        for column, still in enumerate(stills):
            sheet.paste(
                ImageOps.pad(Image.fromarray(picture_of(still)), (TILE, TILE)), (left + column * TILE, top + 14)
            )
        ImageDraw.Draw(sheet).text(
            (left, top), f"{score_caption(answer.predicted)} > {', '.join(stills[-1].captions)}", "black"
        )
    sheet.save(path)


def main() -> None:
    parser = parsing.Parser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder or zip archive of pictures")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--half", choices=["reported", "tuned"], default="reported")
    parser.add_argument("--dotted", action="store_true", help="put the pen dot on cells that are no basophils")
    parser.add_argument("--sheet", type=Path, help="draw 40 of the answers")
    parser.add_argument("--seeds", action="store_true", help="also search with another seed")
    add_model_options(parser)
    parsing.add_search_options(parser)
    options = parser.parse_args()
    model = counterlens.run(counterlens.load_model(model_choice(options)))
    settings, method = parsing.search_settings(options), parsing.segmentation(options).method
    figures: dict[str, list[float]] = defaultdict(list)
    answers, random = [], np.random.default_rng(0)
    for picture, _ in pictures(options.source, options.count, half=options.half, skipped="Basophil" * options.dotted):
        picture, dot = with_dot(picture, random) if options.dotted else (picture, None)
        started = time.perf_counter()
        answers.append(answer := explain(model, picture, settings, method))
        row = {"seconds": time.perf_counter() - started, "model calls": answer.model_calls}
        row["found, of lymphocytes" if answer.predicted.label == "Lymphocyte" else "found"] = answer.found
        row |= measure_answer(model, answer) if answer.found else {f"none: {answer.finding}": 1}
        others = {"overlap": explain(model, Picture(after_jpeg(picture.pixels, 95)), settings, method)}
        if options.seeds:
            others["overlap between seeds"] = explain(model, picture, replace(settings, seed=settings.seed + 1), method)
        row |= {name: overlap(answer, other) for name, other in others.items() if answer.found or other.found}
        if dot is not None:
            covered = answer.found * answer.scene.mask(answer.segments)[dot].mean()
            row |= {f"covers {least:.0%} of the dot": covered >= least for least in (0.5, 0.9)}
        for name, value in row.items():
            figures[name].append(value)
    for name, values in sorted(figures.items()):
        print(f"{name}: mean {np.mean(values):.3g} of {len(values)}")
    if options.sheet:
        draw_sheet(answers, options.sheet)


if __name__ == "__main__":
    main()
