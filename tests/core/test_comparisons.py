import numpy as np
import pytest
from peers import Counted, lime_weights, shap_weights

from counterlens.core import Explainer, ModelChoice, Scene, SearchSettings, load_model, make_scene, read_picture, run
from counterlens.core.comparisons.attribution import fit_lime, kernel_shap, lime, occlusion
from counterlens.core.comparisons.methods import compare_methods, stability
from counterlens.core.comparisons.sheets import comparison_summary, grid_sheet, methods_sheet, targets_sheet
from counterlens.core.project.subject import OpenRequest, Subject, prepare
from counterlens.core.segments.edits import describe
from counterlens.core.segments.fills import Removal
from counterlens.core.shapley.values import shapley_values
from toys import DOT, DOTTED, EOSINOPHIL, NEUTROPHIL, Stripes, brightness, load, save_model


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
    assert (stability([[], []]), stability([[1], []])) == (None, 0)


def test_all_methods_point_at_the_dot():
    flawed = run(load_model("blood-cells-flawed"))
    explainer = Explainer(flawed, scene := make_scene(read_picture(DOTTED), flawed.profile))
    comparison = run(compare_methods(explainer, SearchSettings(), samples=200, repeats=2))
    assert [method.name for method in comparison.methods] == ["SEDC", "Occlusion", "LIME", "Kernel SHAP"]
    for method in comparison.methods:
        assert (method.top, method.changes_class, method.stability) == ((scene.ids[DOT[::-1]],), True, 1)
        assert (method.firm, method.share_firm, method.resaved_stability) == (True, 1, 1)
        assert method.weights[method.top[0]] > 0.5


def compared(explainer, **settings):
    return run(compare_methods(explainer, SearchSettings(**settings), samples=50, repeats=2))


@pytest.mark.parametrize(("threshold", "verdict"), [(60.5, "changes weakly ⚠"), (100, "changes firmly")])
def test_all_methods_are_judged_by_the_rule_of_the_search(tmp_path, threshold, verdict):
    explainer, settings, firm = speckled(tmp_path / "m.onnx", threshold), SearchSettings(fill="colour"), threshold > 99
    comparison, sheet = compared(explainer, fill="colour"), run(methods_sheet(explainer, settings))
    assert comparison.explanation.firm is firm
    assert {(each.top, each.changes_class, each.firm) for each in comparison.methods} == {((0,), True, firm)}
    assert {sheet.cells[1, column].captions[1] for column in range(4)} == {f"Without it, the class {verdict}"}
    assert ("Weak answer" in sheet.summary) is not firm
    evidence, after = run(targets_sheet(explainer, settings, [1])).cells.values()
    assert (evidence.captions[1].startswith("Weak"), after.captions[0].startswith("Weak")) == (not firm,) * 2


def test_scores_that_never_move_earn_no_method_any_stability():
    toy = Stripes(12, lambda _: [0.5, -0.2])
    for method in compared(toy.explainer).methods:
        assert (method.top, method.stability, method.resaved_stability, method.changes_class) == ((), None, None, False)
    sheet = run(methods_sheet(toy.explainer, SearchSettings()))
    assert sheet.cells[0, 2].captions[2:] == ("Stability over seeds –", "Stability when re-saved –")
    assert [sheet.cells[1, column].captions[-1] for column in (0, 2)] == [
        "The scores never moved",
        "No segment supports the class",
    ]


def test_a_class_that_an_empty_field_has_too_is_captioned_as_that():
    toy = Stripes(4, lambda removed: [9 - len(removed), 0])
    sheet = run(methods_sheet(toy.explainer, SearchSettings(background=(0, 0, 0))))
    assert sheet.cells[1, 0].captions == ("No answer", f"An empty field is also {toy.classifier.labels.names[0]}")
    assert sheet.cells[1, 1].captions == ("Its top segment", "Without it, the class stays", "It changed in 0 of 3 runs")
    assert "An empty field is also" in sheet.summary
    assert "the others take one top segment" in sheet.summary


def speckled(path, threshold):
    """The model looks at the reddest pixel: a speck (150) on the left, which a JPEG dims, or a patch (60)."""
    pixels = np.full((16, 32, 3), 100, np.uint8)
    pixels[4, 4, 0], pixels[4:12, 20:28, 0] = 250, 160
    nodes = [
        ("Conv", "image kernel", "red"),
        ("ReduceMax", "red", "reddest", {"axes": [2, 3], "keepdims": 0}),
        ("Sub", "reddest threshold", "scores"),
    ]
    kernel = np.float32([[255, -255, 0], [0, 0, 0]]).reshape(2, 3, 1, 1)
    model = load(save_model(path, nodes, ["N", 3, 16, 32], kernel=kernel, threshold=np.float32([threshold, 0])))
    return Explainer(model, Scene(pixels, np.uint16(np.indices((16, 32))[1] >= 16)))


def test_where_re_saving_alone_changes_the_class_that_is_said_and_nothing_is_measured(tmp_path):
    comparison = compared(speckled(tmp_path / "m.onnx", 100))
    assert {(each.top, each.stability, each.resaved_stability) for each in comparison.methods} == {((0,), 1, None)}
    assert "Re-saving alone changes" in comparison_summary(comparison)


def test_evidence_that_a_jpeg_loses_is_stable_over_seeds_but_not_when_re_saved(tmp_path):
    sedc, occluded, *_ = compared(speckled(tmp_path / "m.onnx", 50)).methods
    assert (set(sedc.top), sedc.stability, sedc.resaved_stability) == ({0, 1}, 1, 0.5)
    assert (occluded.top, occluded.stability, occluded.resaved_stability) == ((0,), 1, 0)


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


def test_the_grid_marks_weak_answers_and_says_what_an_empty_field_gets(tmp_path):
    """Only a dark fill changes this model's class, and the slide is bright."""
    path = brightness(tmp_path / "m.onnx", [100, 0], [-66, 0], side=32)
    subject, segments = run(prepare(Subject(), OpenRequest(NEUTROPHIL, ModelChoice(str(path), "0..1"))))
    sheet = run(grid_sheet(subject, segments, SearchSettings(max_calls=60)))
    sizes = [cell.captions[1] for cell in sheet.cells.values() if not cell.captions[1].startswith("No answer")]
    assert all(size.startswith("Weak: ") for size in sizes)
    assert f"{len(sizes)} answers are weak. ⚠ An empty field is also" in sheet.summary
