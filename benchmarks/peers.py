"""Other people's packages, run on our model and segments. Each is imported only when its case runs."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

import counterlens.core as counterlens
from counterlens.core.arrays import Floats
from counterlens.core.game import BATCH
from counterlens.core.segments.fills import Removal

SAMPLES = 1000
Predict = Callable[[Any], Floats]
Ranker = Callable[[Predict, counterlens.Scene, int, int], Floats]


class Counted:
    """The model as the peers want it: pictures in, probabilities out."""

    def __init__(self, model: counterlens.Classifier) -> None:
        self.model = model
        self.calls = 0

    def __call__(self, pictures: Any) -> Floats:
        self.calls += len(pictures)
        return self.model.probabilities(self.model(np.asarray(pictures, np.uint8)))


def lime_weights(predict: Predict, scene: counterlens.Scene, label: int, seed: int) -> Floats:
    from lime import lime_image

    lime_image.tqdm = lambda rows, **_: rows
    blurred = Removal(scene, "blur")(np.ones((1, len(scene.segments)), bool))[0]
    explanation = lime_image.LimeImageExplainer(random_state=seed).explain_instance(
        scene.pixels,
        predict,
        labels=[label],
        top_labels=None,
        hide_color=blurred,
        num_samples=SAMPLES,
        segmentation_fn=lambda _: scene.column_map,
    )
    return np.array([weight for _, weight in sorted(explanation.local_exp[label])])


def shap_weights(predict: Predict, scene: counterlens.Scene, label: int, seed: int) -> Floats:
    import shap

    remove, players = Removal(scene, "blur"), len(scene.segments)

    def value(kept: Floats) -> Floats:
        return np.concatenate([predict(remove(kept[i : i + BATCH] == 0))[:, label] for i in range(0, len(kept), BATCH)])

    np.random.seed(seed)  # noqa: NPY002 (the package draws from NumPy's global generator)
    explainer = shap.KernelExplainer(value, np.zeros((1, players)))
    return explainer.shap_values(np.ones(players), nsamples=SAMPLES, l1_reg=0, silent=True)


def occlusion_weights(predict: Predict, scene: counterlens.Scene, label: int, _seed: int) -> Floats:
    return -predict(Removal(scene, "blur")(np.eye(len(scene.segments), dtype=bool)))[:, label]


RANKERS: dict[str, Ranker] = {"lime": lime_weights, "shap": shap_weights, "occlusion": occlusion_weights}


def top_segments(
    ranker: Ranker, model: counterlens.Classifier, scene: counterlens.Scene, size: int, seed: int
) -> dict[str, Any]:
    label, predict = model.prediction(model(scene.pixels[None])[0]).index, Counted(model)
    started = time.perf_counter()
    top = np.argsort(-ranker(predict, scene, label, seed))[:size]
    seconds = time.perf_counter() - started
    without = Removal(scene, "blur")(np.isin(range(len(scene.segments)), top)[None])
    changed = model.prediction(model(without)[0]).index != label
    return {"found": changed, "seconds": seconds, "calls": predict.calls, "segments": size, "top": top.tolist()}


def cfnow(model: counterlens.Classifier, picture: counterlens.Picture, seconds: int) -> dict[str, Any]:
    """Its greedy strategy, with its own blur and scikit-image's quickshift at the paper's settings."""
    import nltk

    nltk.download = lambda *_, **__: True  # Importing cfnow would otherwise reach for the network.
    from cfnow import find_image

    predict, started = Counted(model), time.perf_counter()
    segmentation = {"kernel_size": 4, "max_dist": 200, "ratio": 0.2}
    pixels = model.profile.model_input(picture).copy()
    result = find_image(pixels, predict, params_segmentation=segmentation, cf_strategy="greedy", limit_seconds=seconds)
    sizes = [len(each) for each in result.cfs_segments]
    spent = {"seconds": time.perf_counter() - started, "calls": predict.calls}
    return {"found": bool(sizes), "segments": min(sizes, default=0), **spent}
