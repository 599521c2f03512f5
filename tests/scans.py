"""DICOM files, stacks and slides with known content."""

import io
import struct

import numpy as np
import tifffile
from PIL import Image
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


def item(**fields):
    data = Dataset()
    data.update(fields)
    return [data]


def voi_table(entries, first=0, bits=12):
    (table,) = item(LUTDescriptor=[len(entries) % 2**16, first, bits])
    table["LUTDescriptor"].VR = "SS" if first < 0 else "US"
    table.add_new("LUTData", "OW", np.asarray(entries, "<u2").tobytes())
    return table


def write_stack(path, values, axes="CYX", **about):
    """As ImageJ writes it or, under a name with .ome, as OME-TIFF."""
    kind = "ome" if ".ome" in path.name else "imagej"
    tifffile.imwrite(path, values, photometric="minisblack", metadata={"axes": axes, **about}, **{kind: True})
    return path


def encoded(pixels, kind, **options):
    Image.fromarray(pixels).save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def write_ndpi(path, pixels):
    """One JPEG with restart marks, in a TIFF with the tags and the long offsets of Hamamatsu."""
    content = encoded(pixels, "JPEG", quality=98, subsampling=0, restart_marker_blocks=8)
    height, width, _ = pixels.shape
    tags = {256: width, 257: height, 258: 8, 259: 7, 262: 6, 273: 12, 277: 3, 278: height, 279: len(content), 65420: 1}
    entries = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items()]
    entries += [struct.pack("<HHIf", 65421, 11, 1, 20), struct.pack("<HHIi", 65424, 9, 1, 0)]
    directory = struct.pack("<H", len(entries)) + b"".join(entries) + bytes(8 + 4 * len(entries))
    path.write_bytes(b"II*\0" + struct.pack("<Q", 12 + len(content)) + content + directory)
    return path


def write_mrxs(path, pixels, side=64):
    """The pixels are scanned one tile away from the corner of the glass, and lie in a folder beside the file."""
    (folder := path.with_suffix("")).mkdir()
    path.write_bytes(encoded(pixels[::8, ::8], "JPEG"))
    down, across = pixels.shape[0] // side + 1, pixels.shape[1] // side + 1
    data, entries = b"", []
    for row, column in np.ndindex(down - 1, across - 1):
        tile = encoded(pixels[row * side :, column * side :][:side, :side], "PNG")
        entries += [(row + 1) * across + column + 1, len(data), len(tile), 0]
        data += tile
    (folder / "Data0000.dat").write_bytes(data)
    start = b"01.02" + b"a" * 32
    numbers = [len(start) + 8, 0, len(start) + 12, 0, len(start) + 20, len(entries) // 4, 0, *entries]
    (folder / "Index.dat").write_bytes(start + struct.pack(f"<{len(numbers)}i", *numbers))
    settings = f"""[GENERAL] SLIDE_ID={"a" * 32} SLIDE_VERSION=1.9 IMAGENUMBER_X={across} IMAGENUMBER_Y={down}
        OBJECTIVE_MAGNIFICATION=20 [HIERARCHICAL] INDEXFILE=Index.dat HIER_COUNT=1 NONHIER_COUNT=1
        HIER_0_NAME=Slide~zoom~level HIER_0_COUNT=1 HIER_0_VAL_0_SECTION=LEVEL NONHIER_0_NAME=Other NONHIER_0_COUNT=1
        [DATAFILE] FILE_COUNT=1 FILE_0=Data0000.dat [LEVEL] OVERLAP_X=0 OVERLAP_Y=0 IMAGE_CONCAT_FACTOR=0
        MICROMETER_PER_PIXEL_X=1 MICROMETER_PER_PIXEL_Y=1 IMAGE_FORMAT=PNG IMAGE_FILL_COLOR_BGR=16777215
        DIGITIZER_WIDTH={side} DIGITIZER_HEIGHT={side}"""
    (folder / "Slidedat.ini").write_text("\n".join(settings.split()).replace("~", " "))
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
