import numpy as np
import pytest
from peers import Counted, lime_weights, shap_weights

from counterlens.core import Explainer, ModelChoice, SearchSettings, load_model, make_scene, read_picture, run
from counterlens.core.comparisons.attribution import fit_lime, kernel_shap, lime, occlusion
from counterlens.core.comparisons.methods import compare_methods, stability
from counterlens.core.comparisons.sheets import grid_sheet
from counterlens.core.project.subject import OpenRequest, Subject, prepare
from counterlens.core.segments.edits import describe
from counterlens.core.segments.fills import Removal
from counterlens.core.shapley.values import shapley_values
from toys import DOT, DOTTED, EOSINOPHIL, brightness


@pytest.fixture(scope="module")
def scene(cells):
    return make_scene(read_picture(EOSINOPHIL), cells.profile)


@pytest.fixture(scope="module")
def value(cells, scene):
    game = Explainer(cells, scene).game(SearchSettings(), "blur")
    return lambda removed: cells.probabilities(game(removed))[:, 1]


@pytest.mark.parametrize(("method", "tolerance"), [(occlusion, 1e-9), (kernel_shap, 1e-9), (lime, 0.05)])
def test_every_method_recovers_an_additive_score(method, tolerance):
    weights = np.random.default_rng(0).normal(size=15)
    assert run(method(lambda removed: 3 - removed @ weights, 15, 1000, 0)) == pytest.approx(weights, abs=tolerance)


def test_kernel_shap_approaches_the_exact_values():
    weights = np.random.default_rng(0).uniform(0, 1, 12)
    game = lambda removed: np.tanh(2 - removed @ weights) + 0.5 * removed[:, :3].all(axis=1)  # noqa: E731
    exact = -np.array(run(shapley_values(game, 12, budget=4096)).values)
    estimates = np.array([run(kernel_shap(game, 12, 1000, seed)) for seed in range(30)])
    assert estimates.sum(axis=1) == pytest.approx(exact.sum())
    assert estimates.mean(axis=0) == pytest.approx(exact, abs=0.004)


def test_lime_equals_the_lime_package_on_the_same_samples(cells, scene):
    seen, everything = [], Removal(scene, "blur")(np.ones((1, len(scene.segments)), bool))[0]

    def predict(pictures):
        seen.extend(pictures)
        return Counted(cells)(pictures)

    theirs = lime_weights(predict, scene, 1, seed=0)
    kept = [np.bincount(scene.column_map.ravel(), (picture != everything).any(axis=2).ravel()) > 0 for picture in seen]
    assert fit_lime(~np.array(kept), Counted(cells)(seen)[:, 1]) == pytest.approx(theirs, abs=1e-6)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_kernel_shap_agrees_with_the_shap_package(cells, scene, value):
    """Both are estimates, so each is held against a much longer run."""
    theirs = shap_weights(Counted(cells), scene, 1, seed=0)
    ours, settled = (run(kernel_shap(value, len(scene.segments), samples, samples)) for samples in (1000, 8000))
    assert ours.sum() == pytest.approx(theirs.sum(), abs=1e-5)
    assert np.corrcoef(theirs, settled)[0, 1] > 0.95
    assert np.linalg.norm(ours - settled) < 1.5 * np.linalg.norm(theirs - settled)


def test_stability_is_the_share_of_segments_that_always_come_back():
    assert (stability([[1, 2], [2, 1]]), stability([[1, 2], [2, 3], [2, 4]])) == (1, 0.25)


def test_all_methods_point_at_the_dot():
    flawed = run(load_model("blood-cells-flawed"))
    explainer = Explainer(flawed, scene := make_scene(read_picture(DOTTED), flawed.profile))
    comparison = run(compare_methods(explainer, SearchSettings(), samples=200, repeats=2))
    assert [method.name for method in comparison.methods] == ["SEDC", "Occlusion", "LIME", "Kernel SHAP"]
    for method in comparison.methods:
        assert (method.top, method.changes_class, method.stability) == ((scene.ids[DOT[::-1]],), True, 1)
        assert method.weights[method.top[0]] > 0.5


@pytest.mark.parametrize(("threshold", "colour"), [(60, (0, 0, 0)), (90, (255, 255, 255))])
def test_a_raw_score_is_ranked_towards_its_threshold_from_either_side(tmp_path, threshold, colour):
    path = brightness(tmp_path / "m.onnx", [100], [0], side=32)
    model = run(load_model(ModelChoice(str(path), "0..1", positive="flaw", thresholds=(("", threshold),))))
    explainer = Explainer(model, make_scene(read_picture(EOSINOPHIL), model.profile))
    settings = SearchSettings(target="runner-up", fill="colour", colour=colour)
    for method in run(compare_methods(explainer, settings, samples=200, repeats=2)).methods:
        assert method.changes_class
        assert min(method.weights[each] for each in method.top) > 0


def test_the_grid_cuts_afresh_whatever_is_named_but_keeps_locks():
    subject, plain = run(prepare(Subject(), OpenRequest(DOTTED, ModelChoice("blood-cells-flawed"))))
    dot = int(plain.ids.to_array()[DOT[::-1]])
    maps = (plain, describe(plain, [dot], name="pen mark").segments, describe(plain, [dot], locked=True).segments)
    first, named, locked = (run(grid_sheet(subject, each, SearchSettings(max_calls=40))) for each in maps)
    assert [cell.captions for cell in named.cells.values()] == [cell.captions for cell in first.cells.values()]
    assert named.summary == f"{first.summary} Your own segments are not used here."
    assert locked.summary.endswith("were left alone.")
    assert all((cell.picture == subject.view.pixels)[DOT[::-1]].all() for cell in locked.cells.values())
