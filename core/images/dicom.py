"""DICOM files, through pydicom. Only the pixels and how to show them are read, never a field about the patient."""

import warnings
from typing import Any, BinaryIO

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.multival import MultiValue
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi, pixel_array

from counterlens.core.arrays import Pixels, sigmoid
from counterlens.core.errors import InputError
from counterlens.core.images import dicom_codecs
from counterlens.core.images.deep import DeepPixels, Span, type_range
from counterlens.core.images.geometry import Size
from counterlens.core.images.header import EXPORT_A_REGION, Header, Region, check_page

AIR_TO_BONE = Span(-1000, 1000)
"""In Hounsfield units, for a CT that gives no window. It is the same for every picture."""

# Its warnings quote the file's fields.
warnings.filterwarnings("ignore", module=r"pydicom\.")
dicom_codecs.register()


class DicomReader:
    def __init__(self, file: BinaryIO, name: str, page: int) -> None:
        self._file, self._name, self._page = file, name, page
        data = self._dataset(stop_before_pixels=True)
        if "TotalPixelMatrixColumns" in data:
            raise InputError(f"{name} is a part of a whole slide; {EXPORT_A_REGION}.")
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
            return deep.rgb(deep.declared if deep.extent.high > 255 else Span(0, 255))
        is_grey = stored.ndim == 2
        deep = self._grey(data, stored) if is_grey else DeepPixels.of(stored, bits=data.get("BitsStored", 0))
        return deep.rgb(deep.declared) if data.BitsAllocated <= 8 else deep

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
        centre, width = _first(view.get("WindowCenter")), _first(view.get("WindowWidth"))
        if centre is not None and width and width > 0:
            function = view.get("VOILUTFunction")
            if function == "SIGMOID":
                bent = sigmoid(4 * (values - centre) / width)
                values = (centre + (bent - 0.5) * width).astype(np.float32)
            shortened = 0 if function in ("SIGMOID", "LINEAR_EXACT") or width <= 1 else 1
            return DeepPixels(values, Span(centre - width / 2, centre + width / 2 - shortened), True, inverted)
        if view.get("VOILUTSequence"):
            values = apply_voi(np.rint(values).astype(np.int64), view)
            return DeepPixels(values, type_range(values.dtype, view.VOILUTSequence[0].LUTDescriptor[2]), True, inverted)
        is_ct = data.get("Modality") == "CT" and data.BitsAllocated > 8
        return DeepPixels(values, AIR_TO_BONE if is_ct else whole, is_ct, inverted)

    def _group(self, data: Dataset, name: str) -> Dataset:
        """Enhanced files keep these fields per frame, or once for all frames."""
        own = list(data.get("PerFrameFunctionalGroupsSequence") or ())[self._page : self._page + 1]
        groups = [*own, *(data.get("SharedFunctionalGroupsSequence") or ())]
        return next((group.get(name)[0] for group in groups if group.get(name)), data)


def _first(value: Any) -> float | None:
    value = value[0] if isinstance(value, MultiValue) else value
    return None if value in (None, "") else float(value)
