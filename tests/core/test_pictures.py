import numpy as np
import pytest
from PIL import Image

from counterlens.core import InputError, Size, read_picture
from counterlens.core.images import formats, header
from counterlens.core.models.profile import Profile

NOISE = np.random.default_rng(0).integers(0, 256, (32, 48, 3), np.uint8)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_orientation_is_applied_once(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(NOISE).save(path := tmp_path / f"turned ö{suffix}", exif=exif, lossless=True)
    assert np.array_equal(read_picture(path).pixels, np.rot90(NOISE, -1))


def test_clear_parts_go_on_white_and_deep_grey_is_scaled(tmp_path):
    Image.new("RGBA", (2, 2), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    Image.fromarray(np.array([[0, 32896, 65535]], np.uint16)).save(tmp_path / "deep.png")
    assert read_picture(tmp_path / "clear.png").pixels.min() == 255
    assert read_picture(tmp_path / "deep.png").pixels[0, :, 0].tolist() == [0, 128, 255]


def test_only_a_marked_picture_of_the_models_size_escapes_the_crop(tmp_path):
    profile = Profile(Size(48, 32), crop=0.5)
    for marked in (True, False):
        formats.write_png(tmp_path / "p.png", NOISE, is_model_input=marked)
        assert np.array_equal(profile.model_input(read_picture(tmp_path / "p.png")), NOISE) == marked
    formats.write_png(tmp_path / "p.png", NOISE, is_model_input=True)
    assert Profile(Size(24, 16), crop=0.5).default_crop(read_picture(tmp_path / "p.png")) == (12, 8, 36, 24)


def test_unreadable_pictures_name_the_cause(tmp_path, monkeypatch):
    Image.fromarray(NOISE).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:2000])
    (tmp_path / "text.png").write_text("hello")
    for name, cause in {"cut.png": "damaged", "text.png": "not a picture", "gone.png": "Cannot open"}.items():
        with pytest.raises(InputError, match=cause):
            read_picture(tmp_path / name)
    monkeypatch.setattr(header, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="48×32 pixels; the limit"):
        read_picture(tmp_path / "whole.png")
