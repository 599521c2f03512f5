"""DICOM files and slides with known content."""

import numpy as np
import tifffile
from pydicom import Dataset, uid

PATIENT = "Doe^Secret"


def write_dicom(path, samples, photometric="MONOCHROME2", bits=None, encode=None, **fields):
    """`encode` is a transfer syntax and the function that compresses a frame for it."""
    data = Dataset()
    data.SOPClassUID, data.PatientName = uid.SecondaryCaptureImageStorage, PATIENT
    data.set_pixel_data(samples, photometric, bits or 8 * samples.itemsize)
    data.update(fields)
    if encode:
        from pydicom.encaps import encapsulate

        data.file_meta.TransferSyntaxUID = encode[0]
        data.PixelData = encapsulate([bytes(encode[1](samples))])
        data["PixelData"].VR = "OB"
    data.save_as(path, enforce_file_format=True)
    return path


def write_slide(path, *, subifds=False, compression="zlib"):
    """A pyramid of 700×500 pixels, in which each pixel's colour gives its place. Returns its base."""
    rows, columns = np.mgrid[:500, :700]
    base = np.dstack([rows // 2, columns // 3, rows * 0 + 90]).astype(np.uint8)
    options = {"tile": (128, 128), "compression": compression, "photometric": "rgb", "metadata": None}
    with tifffile.TiffWriter(path) as file:
        if not subifds:
            file.write(base[::10, ::10], metadata=None)
        file.write(base, subifds=1 if subifds else None, **options)
        file.write(base[::4, ::4], subfiletype=int(subifds), **options)
    return base
