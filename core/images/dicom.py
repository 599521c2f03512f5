"""DICOM files, through pydicom. Only the pixels and how to show them are read, never a field about the patient."""

import warnings
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.multival import MultiValue
from pydicom.pixels import apply_color_lut, apply_modality_lut, pixel_array

from counterlens.core.arrays import Pixels
from counterlens.core.errors import InputError
from counterlens.core.images import dicom_codecs
from counterlens.core.images.deep import AS_STATED, DeepPixels, type_range
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import Header, Region, check_page
from counterlens.core.images.mapping import Span
from counterlens.core.images.views import View

AIR_TO_BONE = Span(-1000, 1000)
"""In Hounsfield units, for a CT that gives no window. It is the same for every picture."""
THRESHOLD_WIDTH = 1e-4
"""A linear window of width 1 is a threshold, with nothing between black and white."""

# Its warnings quote the file's fields.
warnings.filterwarnings("ignore", module=r"pydicom\.")
dicom_codecs.register()


class DicomReader:
    def __init__(self, file: BinaryIO, name: str, page: int) -> None:
        self._file, self._name, self._page = file, name, page
        data = self._dataset(stop_before_pixels=True)
        self.is_makers_slide = "TotalPixelMatrixColumns" in data
        if not data.get("Rows") or not data.get("Columns"):
            raise InputError(f"{name} is a DICOM file without a picture, such as a report or an index.")
        frames = int(data.get("NumberOfFrames") or 1)
        check_page(name, page, frames)
        mode = f"{data.PhotometricInterpretation}, {data.get('BitsStored') or data.BitsAllocated} bits"
        self.header = Header("DICOM", Size(data.Columns, data.Rows), mode, frames)

    def read(self, region: Region | None) -> Pixels | DeepPixels:
        data = self._dataset(stop_before_pixels=False)
        syntax = data.file_meta.TransferSyntaxUID
        if syntax not in (*uid.UncompressedTransferSyntaxes, *dicom_codecs.SYNTAXES, uid.RLELossless):
            raise InputError(f"{self._name} is compressed as {syntax.name}, which cannot be read; export it plain.")
        plugin = dicom_codecs.NAME if syntax in dicom_codecs.OURS else ""
        stored = pixel_array(data, index=self._page, decoding_plugin=plugin)
        if data.PhotometricInterpretation == "PALETTE COLOR":
            deep = DeepPixels.of(apply_color_lut(stored, data)[..., :3])
            return deep.rgb(AS_STATED, None if deep.extent.high > 255 else Span(0, 255))
        is_grey = stored.ndim == 2
        deep = self._grey(data, stored) if is_grey else DeepPixels.of(stored, bits=data.get("BitsStored", 0))
        return deep.rgb(AS_STATED) if data.BitsAllocated <= 8 and not deep.views else deep

    def _dataset(self, *, stop_before_pixels: bool) -> Dataset:
        self._file.seek(0)
        data = pydicom.dcmread(self._file, stop_before_pixels=stop_before_pixels, force=True)
        if not data.file_meta.get("TransferSyntaxUID"):
            is_implicit, is_little = data.original_encoding
            explicit = uid.ExplicitVRLittleEndian if is_little else uid.ExplicitVRBigEndian
            data.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if is_implicit else explicit
        return data

    def _grey(self, data: Dataset, stored: NDArray[Any]) -> DeepPixels:
        """The standard's steps in its order (PS3.3, C.11): rescale, then window or table, then polarity."""
        rescale = self._group(data, "PixelValueTransformationSequence")
        view = self._group(data, "FrameVOILUTSequence")
        inverted = data.PhotometricInterpretation == "MONOCHROME1" or data.get("PresentationLUTShape") == "INVERSE"
        values, whole = stored, type_range(stored.dtype, data.get("BitsStored", 0))
        if rescale.get("ModalityLUTSequence"):
            values = apply_modality_lut(stored, rescale)
            whole = type_range(values.dtype, rescale.ModalityLUTSequence[0].LUTDescriptor[2])
        else:
            slope, intercept = _first(rescale.get("RescaleSlope")) or 1, _first(rescale.get("RescaleIntercept")) or 0
            if (slope, intercept) != (1, 0):
                values = stored.astype(np.float32) * slope + intercept
                whole = Span(*sorted(end * slope + intercept for end in whole))
        views = (*_windows(view), *_tables(view, data.file_meta.TransferSyntaxUID.is_little_endian))
        is_8_bit = data.BitsAllocated <= 8
        is_ct = data.get("Modality") == "CT" and not is_8_bit
        return DeepPixels(values, AIR_TO_BONE if is_ct else whole, is_ct, inverted, views=views, is_8_bit=is_8_bit)

    def _group(self, data: Dataset, name: str) -> Dataset:
        """Enhanced files keep these fields per frame, or once for all frames."""
        own = list(data.get("PerFrameFunctionalGroupsSequence") or ())[self._page : self._page + 1]
        groups = [*own, *(data.get("SharedFunctionalGroupsSequence") or ())]
        return next((group.get(name)[0] for group in groups if group.get(name)), data)


def _windows(data: Dataset) -> Iterator[View]:
    function = str(data.get("VOILUTFunction")).upper()
    for centre, width in zip(_numbers(data.get("WindowCenter")), _numbers(data.get("WindowWidth")), strict=False):
        if width > 0:
            is_exact = function in ("SIGMOID", "LINEAR_EXACT") or width < 1
            low = centre - width / 2
            yield View(low, low + (width if is_exact else max(width - 1, THRESHOLD_WIDTH)), function == "SIGMOID")


def _tables(data: Dataset, is_little_endian: bool) -> Iterator[View]:
    """pydicom's own look-up wraps around in a long table of 8-bit entries."""
    for item in data.get("VOILUTSequence") or ():
        if item.get("LUTDescriptor") and (entries := item.get("LUTData")):
            count, first, bits = item.LUTDescriptor
            count = count % 2**16 or 2**16
            if isinstance(entries, bytes):
                word = "u1" if len(entries) <= count + 1 and bits == 8 else "<u2" if is_little_endian else ">u2"
                entries = np.frombuffer(entries, word)
            table = np.array(entries, ndmin=1)[:count].astype(np.uint16)
            yield View(0, 2 ** max(bits, int(table.max()).bit_length()) - 1, table=table, first=first)


def _numbers(value: Any) -> list[float]:
    return [float(each) for each in (value if isinstance(value, MultiValue) else [value]) if each not in (None, "")]


def _first(value: Any) -> float | None:
    return next(iter(_numbers(value)), None)
