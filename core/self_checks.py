"""Checks that an installed copy is whole and that its results are true. Each raises `CheckFailed` otherwise."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from counterlens.core import AttributeExplanation, Classifier, Explanation, Segmentation, make_scene, read_picture, run
from counterlens.core.arrays import Mask, Pixels
from counterlens.core.examples import EXAMPLES
from counterlens.core.images.formats import write_png
from counterlens.core.images.header import Part, Region
from counterlens.core.models.profile import Profile
from counterlens.core.networks.features import PATCH, PatchFeatures
from counterlens.core.reports.picture import write_picture_report
from counterlens.core.segments.automatic import SEGMENTERS
from counterlens.core.segments.scene import find_segments
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.shapley.values import ShapleyValues

TIFF_COMPRESSIONS = ("lzw", "deflate", "packbits", "zstd", "lzma", "jpeg", "jpeg2000", "jpegxl", "jpegxr", "webp")
LOSSY_ERROR = 6
DISC_CENTRE = (140, 70)
SCRIPTS = {"NotoSansCJK": "细胞", "NotoSansArabic": "خلية", "NotoSansThai": "เซลล์"}


class CheckFailed(Exception):
    pass


def require(holds: object, problem: str) -> None:
    if not holds:
        raise CheckFailed(problem)


def check_evidence(result: Explanation, shares: ShapleyValues, classifier: Classifier, folder: Path) -> None:
    require(result.found and result.outcome.index != result.predicted.index, "no counterfactual was found")
    _check_class(result.pictures[-1], result.outcome.index, classifier, folder)
    scores = result.traces[0].probabilities
    _check_sum(shares.values, scores[-1] - scores[0])


def check_attributes(result: AttributeExplanation, classifier: Classifier, folder: Path) -> None:
    require(result.class_changed, "the attributes did not change the class")
    _check_class(result.outcome.picture, result.outcome.prediction.index, classifier, folder)
    _check_sum((each.value for each in result.contributions), result.after - result.before)


def check_reports(result: Explanation, folder: Path) -> None:
    for name, mark in (("report.pdf", b"%%EOF"), ("report.html", result.outcome.label.encode())):
        run(write_picture_report(folder / name, " ".join(["Example", *SCRIPTS.values()]), result))
        require(mark in (folder / name).read_bytes(), f"{name} is not whole")
    for font in SCRIPTS:
        require(font.encode() in (folder / "report.pdf").read_bytes(), f"the PDF lacks the font {font}")


def check_segmentations() -> None:
    picture = read_picture(EXAMPLES[0].picture)
    for method in SEGMENTERS:
        segments = find_segments(picture, Profile(picture.size), Segmentation(method))
        require(len(np.unique(segments.ids.to_array())) > 1, f"{method} found no segments")


def write_disc(folder: Path) -> tuple[Path, tuple[int, int]]:
    """A picture of one plain object, and a point on it."""
    write_png(path := folder / "disc.png", _disc()[0])
    return path, DISC_CENTRE


def check_networks(segments: SegmentMap) -> None:
    """`segments` are those after a click on the disc."""
    pixels, disc = _disc()
    outlined = segments.ids.shape_of(segments.drawn).to_array() > 0
    require((outlined != disc).sum() < disc.sum() / 10, "a click did not outline the object")
    patches, inside = PatchFeatures()(pixels), disc[PATCH // 2 :: PATCH, PATCH // 2 :: PATCH]
    direction = patches[DISC_CENTRE[1] // PATCH, DISC_CENTRE[0] // PATCH] - patches[-2, 1]
    is_like = patches @ direction > np.quantile(patches @ direction, 1 - inside.mean())
    require(is_like[inside].mean() > 0.8, "the features do not tell the object from its background")


def _disc() -> tuple[Pixels, Mask]:
    rows, columns = np.indices((12 * PATCH, 16 * PATCH))
    disc = np.hypot(columns - DISC_CENTRE[0], rows - DISC_CENTRE[1]) < 45
    return np.array([(225, 220, 200), (40, 70, 160)], np.uint8)[disc.astype(int)], disc


def check_decoders(folder: Path) -> None:
    """Decoders are loaded on first use, so a missing one would show only on a user's own file."""
    import pi_heif

    require(pi_heif.libheif_info()["decoders"], "there is no decoder for HEIC")
    pixels = read_picture(EXAMPLES[0].picture).pixels
    files = [folder / f"picture.{suffix}" for suffix in ("jpg", "webp", "avif", "bmp", "jp2", "tga")]
    for path in files:
        Image.fromarray(pixels).save(path)
    for compression in TIFF_COMPRESSIONS:
        files.append(folder / f"{compression}.tif")
        tifffile.imwrite(files[-1], pixels, compression=compression)
    for path in (*files, _write_dicom(folder / "jpeg-ls.dcm", pixels)):
        error = np.abs(read_picture(path).pixels.astype(int) - pixels).mean()
        require(error < LOSSY_ERROR, f"{path.name} was read wrongly")
    tifffile.imwrite(path := folder / "slide.svs", pixels, tile=(64, 64), description="Aperio Image", metadata=None)
    slide = read_picture(path, Part(region=Region(0, 0, 64, 64)))
    is_right = slide.header and slide.header.format == "Aperio" and np.array_equal(slide.pixels, pixels[:64, :64])
    require(is_right, "OpenSlide read a slide wrongly")


def _write_dicom(path: Path, pixels: Pixels) -> Path:
    import imagecodecs

    data = Dataset()
    data.SOPClassUID = uid.SecondaryCaptureImageStorage
    data.set_pixel_data(pixels, "RGB", 8)
    data.file_meta.TransferSyntaxUID = uid.JPEGLSLossless
    data.PixelData = encapsulate([bytes(imagecodecs.jpegls_encode(pixels))])
    data.save_as(path, enforce_file_format=True)
    return path


def _check_class(pixels: Pixels, claimed: int, classifier: Classifier, folder: Path) -> None:
    write_png(path := folder / "counterfactual.png", pixels, is_model_input=True)
    reopened = make_scene(read_picture(path), classifier.profile, Segmentation("squares")).pixels
    given = classifier.prediction(classifier(reopened[None])[0])
    require(given.index == claimed, f"the saved counterfactual gets another class, {given.label}")


def _check_sum(values: Iterable[float], change: float) -> None:
    require(math.isclose(sum(values), change, abs_tol=1e-4), "the contributions do not add up")
