"""What `profile --out` may replace."""

import pytest

from counterlens.cli import main
from counterlens.core.models.profile_files import read_profile, write_profile
from counterlens.core.presentation.seals import sealed
from toys import brightness, channel_means, load


@pytest.fixture
def out(tmp_path):
    return tmp_path / "p.json"


@pytest.fixture
def model(tmp_path):
    return channel_means(tmp_path / "m.onnx")


def export(model, out, preprocess="0..1"):
    return main(["profile", "--model", str(model), "--preprocess", str(preprocess), "--out", str(out)])


def test_its_own_unchanged_profile_is_replaced(model, out):
    assert [export(model, out, preset) for preset in ("0..1", "0..1", "imagenet")] == [0, 0, 0]
    assert read_profile(out).profile.preset == "imagenet"


def test_an_edited_profile_stays_and_is_still_read(model, out, capsys):
    export(model, out)
    out.write_text(edited := out.read_text().replace('"bgr": false', '"bgr": true'))
    assert export(model, out) == 2 and "your own work" in capsys.readouterr().err
    assert export(model, out, preprocess=out) == 0
    assert out.read_text() == edited and load(model, str(out)).profile.bgr


def test_another_models_profile_stays(model, out, tmp_path, capsys):
    export(brightness(tmp_path / "other.onnx", [1, 2], [0, 0]), out)
    assert export(model, out) == 2 and "another model (other.onnx)" in capsys.readouterr().err
    assert read_profile(out).name == "other.onnx"


def test_the_windows_profile_and_a_result_stay(model, out):
    write_profile(out, load(model, "caffe").record)
    for content in (out.read_bytes(), sealed(b'{"predicted": 1}')):
        out.write_bytes(content)
        assert (export(model, out), out.read_bytes()) == (2, content)
