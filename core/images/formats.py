"""Picture files."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from counterlens.core.arrays import Ids, Pixels
from counterlens.core.errors import InputError, first_line
from counterlens.core.files import reading, writing
from counterlens.core.images.picture import Picture

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF")
SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".avif")
MAX_PIXELS = 200_000_000
MODEL_INPUT_KEY, MODEL_INPUT_VALUE = "counterlens", "model-input"

# Our own limit is checked from the header instead, with a clearer message.
Image.MAX_IMAGE_PIXELS = None


def read_picture(path: str | Path) -> Picture:
    """The first page of a picture file: upright, in RGB, with clear parts on white. Raises `InputError`."""
    path = Path(path)
    image = read_image(path)
    if image.mode in ("I", "F"):
        raise InputError(f"{path.name} has 32-bit or signed pixels; export it with 8 or 16 unsigned bits per channel.")
    return Picture(_rgb(image), path.name, image.info.get(MODEL_INPUT_KEY) == MODEL_INPUT_VALUE)


def read_image(path: Path) -> Image.Image:
    """A file's pixels as they are stored, but upright."""
    with reading(path) as file:
        try:
            image = Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise InputError(
                    f"{path.name} has {image.width}×{image.height} pixels; the limit is {MAX_PIXELS // 10**6} million."
                )
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
        except UnidentifiedImageError as error:
            raise InputError(f"{path.name} is not a picture in a known format ({', '.join(FORMATS)}).") from error
        except (OSError, ValueError, SyntaxError, EOFError) as error:
            raise InputError(f"{path.name} is damaged and cannot be read: {first_line(error)}.") from error
    return image


def _rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def write_png(path: Path, pixels: Pixels | Ids, *, is_model_input: bool = False) -> None:
    """Save a picture, or a map of ids in 16 bits. A model input is marked, so that it is not cropped a second time."""
    info = PngImagePlugin.PngInfo()
    if is_model_input:
        info.add_text(MODEL_INPUT_KEY, MODEL_INPUT_VALUE)
    with writing(path) as file:
        Image.fromarray(pixels).save(file, "PNG", pnginfo=info)
