import json
import shutil
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from counterlens.core import Cancelled, InputError, Stop, run
from counterlens.core.attributes.learning.training import TrainingSettings
from counterlens.core.attributes.packs.assembly import make_pack, train_pack
from counterlens.core.attributes.packs.manifest import PackManifest, read_concerns
from counterlens.core.attributes.packs.pack import load_pack
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.attributes.packs.storage import BUNDLED
from counterlens.core.attributes.packs.survey import read_survey
from counterlens.core.parts.mlp import Mlp
from toy_packs import NAMES, make_toy_pack, toy_networks
from toys import save_model

BLOOD = BUNDLED / "blood-cells"
TOKEN = TrainingSettings(effort=0.01)


@pytest.fixture
def copy(toy_pack, tmp_path):
    return shutil.copytree(toy_pack, tmp_path / "copy")


def edit_manifest(folder, **fields):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def declare(folder, **concerns):
    read = read_concerns([f"{name}={text}" for name, text in concerns.items()])
    edit_manifest(folder, surroundings=True, parts=["Stripe"], concerns={name: asdict(read[name]) for name in read})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def green_follows_red(folder, keep_rest):
    """The shares of samples in which red flips when asked to, and in which green flips with it."""
    pack = run(load_pack(folder))
    networks = pack.networks
    latents = networks.draw(np.random.default_rng(5), 200)
    present = signs(networks.read(networks.render(latents)))
    shifted = pack.predictor(keep_rest)(latents, -present * np.float32([1, 0, 0]), present)
    return (signs(networks.read(networks.render(shifted))) != present).mean(axis=0)[:2]


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(0)
    net, inputs = Mlp([3, 8, 8, 2], random), random.normal(size=(5, 3))
    slope = net.input_gradient(net.forward(inputs)[1], np.ones((5, 2)))
    steps = [(net(inputs + step) - net(inputs - step)).sum(axis=1) / 2e-6 for step in 1e-6 * np.eye(3)]
    assert slope == pytest.approx(np.transpose(steps), abs=1e-5)


def test_keeping_the_rest_fixed_holds_what_the_papers_loss_drags_along(toy_pack):
    (kept_red, kept_green), (plain_red, plain_green) = (green_follows_red(toy_pack, keep) for keep in (True, False))
    assert min(kept_red, plain_red) > 0.9
    assert kept_green < 0.1 and plain_green > 0.4


def test_a_declared_effect_is_free_to_follow(tmp_path):
    red, green = green_follows_red(make_toy_pack(tmp_path, causes={"red": ("GREEN",)}), True)
    assert red > 0.9 and green > 0.4


def test_what_attributes_concern_is_part_of_a_packs_identity_and_survives_training(copy, tmp_path):
    digests = {run(load_pack(copy)).sha256}
    for respect in ("look", "size"):
        declare(copy, Red=f"{respect}: stripe", Green="texture:Stripe", Blue="shape:Stripe")
        digests.add(run(load_pack(copy)).sha256)
    assert len(digests) == 3
    run(train_pack(copy, tmp_path / "again", TOKEN))
    assert run(load_pack(tmp_path / "again")).manifest.concerned()["size"].tolist() == [[True], [False], [False]]


def test_effects_pass_along_a_chain_of_causes():
    effects = PackManifest("chain", NAMES, causes={"Red": ("Green",), "Green": ("Blue",)}).effects()
    assert effects.tolist() == [[False, True, True], [False, False, True], [False, False, False]]


def test_a_large_gamma_keeps_shifts_short(tmp_path):
    assert green_follows_red(make_toy_pack(tmp_path, TrainingSettings(gamma=20, effort=0.02)), False)[0] < 0.2


def test_asking_for_nothing_leaves_the_latent_exactly_as_it_is(blood):
    pack, nothing = blood.pack, np.zeros((3, 9), np.float32)
    latents = pack.networks.draw(np.random.default_rng(0), 3)
    assert np.array_equal(pack.shift.network(latents, nothing, nothing + 1)[0], latents)
    assert np.array_equal(pack.plain_shift.network(latents, nothing)[0], latents)


def test_the_bundled_pack_is_whole_and_was_trained_with_the_defaults(blood):
    report = blood.pack.manifest.report
    assert TrainingSettings(report.gamma, report.effort, report.seed) == TrainingSettings()
    assert read_survey(blood.pack.networks, BLOOD / "survey.npz").subject


def test_training_is_repeatable_and_an_archive_works_like_a_folder(toy_pack, tmp_path):
    for out in ("again", "again.zip"):
        run(train_pack(toy_pack, tmp_path / out, TOKEN))
    folder, archive = (run(load_pack(tmp_path / out)) for out in ("again", "again.zip"))
    assert folder.sha256 == archive.sha256 != run(load_pack(toy_pack)).sha256
    nested = shutil.make_archive(tmp_path / "nested", "zip", tmp_path, "again")
    assert run(load_pack(nested)).sha256 == folder.sha256


@pytest.mark.parametrize("name", ["tints.zip", "tints.pack"])
def test_training_an_archive_in_place_keeps_its_other_files(copy, tmp_path, name):
    (copy / "LICENCE").write_text("Free")
    path = Path(shutil.make_archive(tmp_path / "packed", "zip", tmp_path, copy.name)).rename(tmp_path / name)
    run(train_pack(path, settings=TOKEN))
    assert run(load_pack(path)).manifest.report.effort == TOKEN.effort
    with zipfile.ZipFile(path) as archive:
        assert archive.read("copy/LICENCE") == b"Free"


def test_cancelled_training_leaves_the_pack_as_it_was(copy):
    before, stop = contents(copy), Stop()
    with pytest.raises(Cancelled):
        run(
            train_pack(copy, settings=TOKEN), on_progress=lambda p: "Measuring" in p.stage and stop.request(), stop=stop
        )
    assert contents(copy) == before


def test_nothing_is_written_over(toy_pack, copy):
    with pytest.raises(InputError, match="already holds"):
        run(train_pack(toy_pack, copy))
    with pytest.raises(InputError, match="comes with Counterlens"):
        run(train_pack("blood-cells"))


def test_a_pack_of_onnx_files_alone_is_surveyed_on_loading(toy_pack, copy):
    (copy / "survey.npz").write_bytes(b"damaged")
    assert run(load_pack(copy)).survey.sheet == run(load_pack(toy_pack)).survey.sheet


def test_an_attribute_classifier_may_end_in_a_sigmoid(toy_pack, tmp_path):
    files = toy_networks(tmp_path)
    means = ("ReduceMean", "image", "means", {"axes": (2, 3), "keepdims": 0})
    nodes = [means, ("Mul", "means gain", "logits"), ("Sigmoid", "logits", "scores")]
    save_model(files["attributes.onnx"], nodes, ["N", 3, 8, 8], gain=np.float32(20))
    run(make_pack(PackManifest("soft", NAMES), files, tmp_path / "soft", TOKEN))
    soft, plain = (run(load_pack(each)).survey.logits.clip(-5, 5) for each in (tmp_path / "soft", toy_pack))
    assert soft == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda pack: (pack / "generator.onnx").unlink(), "has no generator"),
        (lambda pack: (pack / "generator.onnx").rename(pack / "synthesis.onnx"), "has no mapping.onnx"),
        (lambda pack: (pack / "attributes.onnx").unlink(), "has no attributes.onnx"),
        (lambda pack: (pack / "shift.onnx").unlink(), "no shift predictor"),
        (lambda pack: (pack / "manifest.json").unlink(), "has no manifest.json"),
        (lambda pack: (pack / "encoder.onnx").write_text("no"), "encoder.onnx is not an ONNX model"),
        (lambda pack: (pack / "encoder.onnx").unlink(), "trained for other networks"),
        (lambda pack: shutil.copy(BLOOD / "encoder.onnx", pack), r"encoder.onnx gives latents of shape \[11, 256\]"),
        (lambda pack: shutil.copy(BLOOD / "attributes.onnx", pack), "names 3 attributes, but .* gives 9"),
        (lambda pack: shutil.copy(BLOOD / "shift.onnx", pack), "do not match: shift.onnx"),
        (lambda pack: shutil.copy(BLOOD / "mapping.onnx", pack / "generator.onnx"), "gives no pictures"),
        (lambda pack: (pack / "manifest.json").write_text("{"), "manifest.json cannot be read"),
        (lambda pack: edit_manifest(pack, version=3, attributes=7), "newer Counterlens"),
        (lambda pack: edit_manifest(pack, attributes=["Red", "red", "Blue"]), "a different name for each"),
        (lambda pack: edit_manifest(pack, parts=["Stripe"]), "must declare surroundings"),
        (lambda pack: declare(pack, Red="look:Stripe"), "Say once for each attribute .* Green, Blue"),
        (lambda pack: declare(pack, Red="look:Dot"), "no part “Dot”; the parts are Stripe"),
        (lambda pack: declare(pack, Red="smell:Stripe"), "cannot change “smell”; choose from look, texture"),
        (lambda pack: edit_manifest(pack, causes={"Red": ["Pink"]}), "no attribute “Pink”.* Red, Green, Blue"),
    ],
)
def test_a_faulty_pack_gets_a_clear_error(copy, spoil, message):
    spoil(copy)
    with pytest.raises(InputError, match=message):
        run(load_pack(copy))


@pytest.mark.parametrize("entry", ["../left.txt", "a/../../left.txt", "..\\left.txt", "{}/left.txt", "C:/left.txt"])
def test_an_archive_with_a_path_that_leaves_it_is_refused(toy_pack, tmp_path, entry):
    path = shutil.make_archive(tmp_path / "pack", "zip", toy_pack)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(entry.format(tmp_path), "text")
    with pytest.raises(InputError, match="leads outside the archive"):
        run(load_pack(path))
    assert not (tmp_path / "left.txt").exists()
