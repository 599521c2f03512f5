"""The searches beside the paper's and beside the peers, on any folder. One run, one model, the same threads.

    python benchmarks/search.py PHOTOS [CASE ...]

Each finished picture is appended to the log, so a run that was stopped goes on where it was. Cases with a peer need
that package. Times run from the decoded picture to the answer: scaling, segmentation and search.
"""

import argparse
import json
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import peers
import skimage
from clock import RuntimeClock

import counterlens.core as counterlens
from counterlens.core.comparisons.methods import RESAVED_QUALITY, stability
from counterlens.core.images.formats import after_jpeg
from material import pictures

Row = dict[str, Any]
FURTHER_KEYS = ("with checks", "stability", "re-saved", "players", "megabytes")


@dataclass
class Bench:
    """`truth` is the picture's true class, where the folder has a `labels.csv`."""

    model: counterlens.Classifier
    picture: counterlens.Picture
    truth: int | None
    settings: counterlens.SearchSettings

    def papers_scene(self, kernel_size: float = 4) -> counterlens.Scene:
        pixels = self.model.profile.model_input(self.picture)
        kernel = kernel_size * min(pixels.shape[0], 224) / 224
        ids = skimage.segmentation.quickshift(pixels, kernel_size=max(kernel, 1), max_dist=200, ratio=0.2)
        return counterlens.Scene(pixels, ids.astype(np.uint16))

    def our_scene(self) -> counterlens.Scene:
        return counterlens.make_scene(self.picture, self.model.profile, counterlens.Segmentation("quickshift"))

    def search(self, scene: Callable[[], counterlens.Scene], **settings: Any) -> Row:
        started = time.perf_counter()
        explainer = counterlens.Explainer(self.model, replace(scene(), seconds=0))
        prepared, task = time.perf_counter() - started, explainer.search(replace(self.settings, **settings))
        with RuntimeClock() as inside:
            readings = [0.0]  # The checks that follow the search's last report are no part of its time.
            result = counterlens.run(task, on_progress=lambda _: readings.append(inside.seconds))
        return {
            "found": result.found,
            "seconds": prepared + result.seconds,
            "with checks": time.perf_counter() - started,
            "calls": result.model_calls,
            "segments": len(result.segments),
            "top": result.segments,
            "search seconds": result.seconds,
            "runtime seconds": readings[-1],
        }

    def pair(self, **settings: Any) -> Row:
        paper = self.search(self.papers_scene, search="paper", **settings)
        return {"paper": paper, "fast": self.search(self.our_scene, search="fast", **settings)}


def true_class(bench: Bench) -> Row | None:
    """The paper's Table 2."""
    logits = bench.model(bench.model.profile.model_input(bench.picture)[None])[0]
    if bench.truth in (None, bench.model.prediction(logits).index):
        return None
    return bench.pair(target=bench.truth, time_limit=15, max_calls=10**6)


def thorough(bench: Bench) -> Row:
    paper = bench.search(bench.papers_scene, search="paper")
    return {"paper": paper, "thorough": bench.search(bench.our_scene, search="thorough", max_calls=paper["calls"])}


def beside_cfnow(bench: Bench) -> Row:
    """Each limit leaves room for the segmentation, within 2 s."""
    ours = partial(bench.search, search="thorough", max_calls=10**6)
    return {
        "CFNOW": peers.cfnow(bench.model, bench.picture, seconds=10),
        "thorough, on CFNOW's segments": ours(bench.papers_scene, time_limit=1.6),
        "thorough": ours(bench.our_scene, time_limit=1.85),
    }


def many_segments(bench: Bench) -> Row:
    scene = counterlens.make_scene(bench.picture, bench.model.profile, counterlens.Segmentation("quickshift", 15))
    rows = {search: bench.search(lambda: scene, search=search, max_calls=20_000) for search in ("paper", "fast")}
    return {name: row | {"players": len(scene.segments)} for name, row in rows.items()}


def memory(bench: Bench) -> Row:
    """The peak of Python's and NumPy's memory, on the way to the least likely class."""
    scene, rows = bench.our_scene(), {}
    target = int(bench.model(scene.pixels[None])[0].argmin())
    for budget in (1500, 15_000):
        tracemalloc.start()
        row = bench.search(lambda: scene, search="fast", target=target, max_calls=budget)
        rows[f"fast, budget {budget:,}"] = row | {"megabytes": tracemalloc.get_traced_memory()[1] / 1e6}
        tracemalloc.stop()
    return rows


def other_methods(bench: Bench, repeats: int = 5) -> Row:
    """The paper's Table 4, all on the same segments. Here `found` is the share of runs that change the class."""
    scene = bench.papers_scene()
    resaved = replace(scene, pixels=after_jpeg(scene.pixels, RESAVED_QUALITY))
    logits = bench.model(np.stack([scene.pixels, resaved.pixels]))
    keeps_class = len({bench.model.prediction(row).index for row in logits}) == 1
    size = max(bench.search(lambda: scene, search="paper")["segments"], 1)

    def run(name: str, scene: counterlens.Scene, seed: int) -> Row:
        if name in peers.RANKERS:
            return peers.top_segments(peers.RANKERS[name], bench.model, scene, size, seed)
        row = bench.search(lambda: scene, search=name, seed=seed)
        return row if row["found"] else row | {"top": ()}

    def measure(name: str) -> Row:
        runs = [run(name, scene, seed) for seed in range(repeats)]
        means = {key: float(np.mean([each[key] for each in runs])) for key in ("found", "seconds", "calls", "segments")}
        return means | {
            "stability": stability(each["top"] for each in runs),
            "re-saved": stability([runs[0]["top"], run(name, resaved, 0)["top"]]) if keeps_class else None,
        }

    return {name: measure(name) for name in ("paper", "fast", *peers.RANKERS)}


CASES: dict[str, tuple[Callable[[Bench], Row | None], int]] = {
    "sedc": (Bench.pair, 100),
    "runner-up": (lambda bench: bench.pair(target="runner-up"), 100),
    "true-class": (true_class, 100),
    "thorough": (thorough, 100),
    "many-segments": (many_segments, 20),
    "memory": (memory, 2),
    "cfnow": (beside_cfnow, 30),
    "table-4": (other_methods, 30),
}


def report(case: str, rows: list[Row]) -> None:
    print(f"\n{case}, {len(rows)} pictures")
    solved_by_all = [row for row in rows if all(each["found"] for each in row.values())] if case != "table-4" else rows
    for name in rows[0] if rows else ():
        own = {key: np.array([row[name][key] for row in rows], float) for key in rows[0][name] if key != "top"}
        parts = [f"found {own['found'].sum():.4g}"]
        parts += [f"{key} median {np.median(own[key]):.4g} mean {own[key].mean():.4g}" for key in ("seconds", "calls")]
        if solved_by_all:
            shared = {key: np.mean([row[name][key] for row in solved_by_all]) for key in ("segments", "calls")}
            parts.append(f"where all found, segments {shared['segments']:.3g} and calls {shared['calls']:.4g}")
        parts += [f"{key} mean {np.nanmean(own[key]):.3g}" for key in FURTHER_KEYS if key in own]
        if "runtime seconds" in own:
            parts.append(f"inside the runtime {own['runtime seconds'].sum() / own['search seconds'].sum():.0%}")
        print(f"  {name}: {'; '.join(parts)}")


def use_one_thread() -> None:
    usual = onnxruntime.SessionOptions

    def single() -> onnxruntime.SessionOptions:
        options = usual()
        options.intra_op_num_threads = 1
        return options

    onnxruntime.SessionOptions = single
    time.perf_counter = time.process_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="a folder or zip archive of pictures")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)} (default: all)")
    parser.add_argument("--model", default="mobilenet-v2")
    parser.add_argument("--preprocess")
    parser.add_argument("--fit")
    parser.add_argument("--replacement", default="blur")
    parser.add_argument("--count", type=int, help="fewer pictures than the case's usual number")
    parser.add_argument("--half", choices=["reported", "tuned"], default="reported", help="every second of 200")
    parser.add_argument("--log", type=Path, default=Path("build/search.jsonl"))
    parser.add_argument("--one-thread", action="store_true", help="and count processor time, for a busy machine")
    options = parser.parse_args()
    if options.one_thread:
        use_one_thread()
    model = counterlens.run(
        counterlens.load_model(counterlens.ModelChoice(options.model, options.preprocess, fit=options.fit))
    )
    settings = counterlens.SearchSettings(fill=options.replacement)
    half = list(pictures(options.source, 200))[options.half == "reported" :: 2]
    options.log.parent.mkdir(parents=True, exist_ok=True)
    options.log.touch()
    done = {tuple(key): row for key, row in map(json.loads, options.log.read_text().splitlines())}
    for case in options.cases or CASES:
        measure, usual = CASES[case]
        count = min(options.count or usual, len(half))
        rows = []
        for picture, truth in (half[index * len(half) // count] for index in range(count)):
            key = (case, options.model, options.replacement, picture.name)
            if key not in done:
                done[key] = measure(Bench(model, picture, model.labels.find(truth) if truth else None, settings))
                with options.log.open("a") as log:
                    print(json.dumps([key, done[key]]), file=log)
            rows += [done[key]] if done[key] else []
        report(case, rows)


if __name__ == "__main__":
    main()
