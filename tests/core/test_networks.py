"""Installing the helper networks, and what they give."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import onnx
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from onnx import TensorProto, helper

from counterlens.cli import main
from counterlens.core import Box, InputError, Picture, run, tracing
from counterlens.core.models.hub import HubFile
from counterlens.core.networks import FEATURES, NETWORKS, catalog
from counterlens.core.networks.features import PatchFeatures
from counterlens.core.segments.fields import tidied
from counterlens.core.segments.objects import Outliner
from counterlens.core.segments.shapes import Point, box_between
from drawn_cells import CELL, CYTOPLASM, LOBE, NEIGHBOUR, NUCLEUS, RED_CELL, cell_pixels, dice

WEIGHT = np.random.default_rng(0).normal(size=(40, 30)).astype(np.float32)
PUBLISHED = safetensors.numpy.save({"layer": WEIGHT})


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """One linear layer, stored as the real graphs are."""
    node = helper.make_node("DynamicQuantizeMatMul", ["x", "layer", "layer.scale"], ["y"], domain="com.microsoft")
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    empty = [TensorProto(name="layer", data_type=TensorProto.INT8), TensorProto(name="layer.scale", data_type=1)]
    sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(helper.make_graph([node], "toy", [x], [y], empty), opset_imports=sets, ir_version=9)
    onnx.save(model, tmp_path / "toy.onnx")
    monkeypatch.setattr(catalog, "GRAPHS", tmp_path)
    file = HubFile("some/toy", "a" * 40, "weights", round(len(PUBLISHED) / 1000), hashlib.sha256(PUBLISHED).hexdigest())
    return replace(FEATURES, title="Toy", weights=file, graphs=("toy",))


def test_weights_are_found_by_content_and_give_the_published_layer(toy, tmp_path):
    (tmp_path / "stick" / "toy").mkdir(parents=True)
    (tmp_path / "stick" / "model.safetensors").write_bytes(PUBLISHED[:-1] + b"?")
    with pytest.raises(InputError, match=r"no whole copy.*https://huggingface.co/some/toy"):
        run(toy.install(tmp_path / "stick"))
    assert not toy.is_ready
    (tmp_path / "stick" / "toy" / "model (1).safetensors").write_bytes(PUBLISHED)
    run(toy.install(tmp_path / "stick"))
    assert np.allclose(toy.load()[0](np.eye(30, dtype=np.float32))[0], WEIGHT.T, atol=0.04)


def test_a_missing_or_damaged_network_says_what_to_do(toy, tmp_path, capsys):
    for use in (PatchFeatures, lambda: tracing.outline_at(Picture(cell_pixels()), LOBE)):
        with pytest.raises(InputError, match="counterlens networks"):
            use()
    assert main(["networks", "--from", str(tmp_path / "nowhere")]) == 2
    assert "There is no folder" in capsys.readouterr().err
    toy.paths[0].parent.mkdir(parents=True)
    toy.paths[0].write_bytes(b"cut off")
    with pytest.raises(InputError, match=r"Delete .*toy\.onnx"):
        toy.load()


def test_the_graphs_hold_no_weights():
    graphs = [onnx.load(catalog.GRAPHS / f"{name}.onnx").graph for each in NETWORKS for name in each.graphs]
    assert [bool(graph.initializer) and not any(each.raw_data for each in graph.initializer) for graph in graphs] == [
        True
    ] * 3


def test_features_follow_the_picture_in_any_shape_and_thread(networks, capsys):
    pixels, inside = cell_pixels()[:196], NUCLEUS[7:196:14, 7::14]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda each: PatchFeatures()(each), [pixels, pixels])
    assert first.shape == (14, 20, 384) and np.array_equal(first, second)
    left = np.arange(20) < 8
    likeness = first @ (first[inside & left].mean(0) - first.mean((0, 1)))
    assert likeness[inside & ~left].mean() > np.quantile(likeness[~CELL[7:196:14, 7::14]], 0.95)
    assert main(["networks"]) == 0 and capsys.readouterr().out.count("is ready") == len(NETWORKS)


def test_a_small_object_in_a_large_picture_is_outlined_within_a_region(networks):
    pixels = np.pad(cell_pixels(), ((1500, 300), (2000, 720), (0, 0)), "edge")
    lobe, beside, neighbour = (np.add(each, (2000, 1500)) for each in (LOBE, CYTOPLASM, NEIGHBOUR))
    region = Box(2000, 1500, 2280, 1700)
    shape = tracing.outline_at(Picture(pixels), lobe, add=[beside, neighbour], region=region)
    assert dice(shape.to_array(region) > 0, CELL | RED_CELL) > 0.93 and shape.bounds().lies_in(region)
    with pytest.raises(InputError, match="5, 5 lies outside"):
        tracing.outline_at(Picture(pixels), (5, 5), region=region)


@given(arrays(np.float32, (12, 12), elements=st.sampled_from([-9, 9])))
def test_tidying_never_loses_the_whole_object_nor_invents_one(field):
    assert (tidied(field) > 0).any() == (field > 0).any()


def test_any_click_or_box_has_an_answer_even_on_a_tiny_blank_picture(networks):
    outliner, random = Outliner(Picture(np.zeros((3, 40, 3), np.uint8))), np.random.default_rng(0)
    for a, b in [((0, 0), (40, 3)), ((40, 3), (40, 3)), *random.uniform(0, (40, 3), (3, 2, 2))]:
        first = outliner.at(Point(*a))
        more, less = (outliner.amended(first, Point(*b), adding=adding) for adding in (True, False))
        assert less.shape.area <= first.shape.area + 3 and first.shape.area <= more.shape.area + 3
        assert outliner.in_box(box_between(Point(*a), Point(*b))).shape.size == (40, 3)
