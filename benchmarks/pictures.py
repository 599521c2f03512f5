"""Time and memory from a picture file to its explanation as it grows, and the refusal of files past a limit.

Each run is a fresh `counterlens` process. Linux only. Usage: python benchmarks/pictures.py [FORMAT...]
"""

import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import onnx
import tifffile
from PIL import Image
from pydicom import Dataset, uid

from counterlens.core import read_picture
from counterlens.core.examples import EXAMPLES

MAIN = Path(__file__).resolve().parents[1] / "main.py"
MEGAPIXELS = (2, 20, 200)
FORMATS = ("jpg", "png", "tif", "dcm")
CAP = 2 * 10**9
HUGE = 16_000


def measure(*arguments: object, capped: bool = False) -> tuple[float, float, int, str]:
    """Seconds, peak megabytes, exit status and standard error."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))

    started = time.perf_counter()
    command = [sys.executable, str(MAIN), *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=cap if capped else None
    ) as process:
        assert process.stderr
        message = process.stderr.read().strip()
        _, status, usage = os.wait4(process.pid, 0)
    return time.perf_counter() - started, usage.ru_maxrss / 1000, os.waitstatus_to_exitcode(status), message


def write_dicom(path: Path, samples: np.typing.NDArray[np.uint16], side: int = 0) -> None:
    data = Dataset()
    data.SOPClassUID = uid.SecondaryCaptureImageStorage
    data.set_pixel_data(samples, "MONOCHROME2", 16)
    if side:
        data.Rows = data.Columns = side
    data.save_as(path, enforce_file_format=True)


def write_enlarged_cell(path: Path, megapixels: int) -> None:
    """In 8-bit colour, or for TIFF and DICOM in 16-bit grey."""
    side = int((megapixels * 10**6) ** 0.5)
    cell = Image.fromarray(read_picture(EXAMPLES[0].picture).pixels)
    if path.suffix in (".jpg", ".png"):
        cell.resize((side, side), Image.Resampling.BILINEAR).save(path, compress_level=1)
        return
    samples = np.asarray(cell.convert("L").resize((side, side), Image.Resampling.BILINEAR)) * np.uint16(257)
    if path.suffix == ".tif":
        tifffile.imwrite(path, samples)
    else:
        write_dicom(path, samples)


def write_past_the_limits(folder: Path) -> None:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = zlib.compress(bytes(HUGE * (HUGE + 1)), 1)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", HUGE, HUGE, 8, 0, 0, 0, 0))
    (folder / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b""))
    for name in ("huge.jpg", "huge.tif", "huge.bmp", "huge.gif"):
        Image.new("L", (HUGE, HUGE)).save(folder / name)
    Image.new("RGB", (HUGE, HUGE)).save(folder / "huge.webp", lossless=True, method=0, quality=0)
    write_dicom(folder / "huge.dcm", np.zeros((2, 2), np.uint16), HUGE)
    shapes = [{"label": "a", "points": [[n % 100, n // 100]], "shape_type": "point"} for n in range(10_001)]
    (folder / "many.json").write_text(json.dumps({"shapes": shapes, "imageWidth": 100, "imageHeight": 100}))
    (folder / "wide.json").write_text(json.dumps({"shapes": shapes[:1], "imageWidth": HUGE, "imageHeight": HUGE}))
    (folder / "many.txt").write_text("".join(f"name {n}\n" for n in range(100_001)))
    for name in ("long.txt", "long.json"):
        with (folder / name).open("wb") as file:
            file.truncate(3 * 10**9)
    image = onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 3, HUGE, HUGE])
    graph = onnx.helper.make_graph([], "wide", [image], [image])
    onnx.save(
        onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)]),
        folder / "wide.onnx",
    )


def main() -> None:
    # Files are made in another process, since a child's peak memory starts at its parent's.
    with tempfile.TemporaryDirectory() as name, get_context("spawn").Pool(1) as maker:
        folder = Path(name)
        maker.apply(write_past_the_limits, (folder,))
        for path in sorted(folder.iterdir()):
            seconds, megabytes, status, message = measure("inspect", path, capped=True)
            print(f"{seconds:5.2f} s {megabytes:5.0f} MB  status {status}  {message[-110:]}")
        for suffix in sys.argv[1:] or FORMATS:
            for megapixels in MEGAPIXELS:
                maker.apply(write_enlarged_cell, (path := folder / f"cell.{suffix}", megapixels))
                seconds, megabytes, status, message = measure("explain", path, "--model", "blood-cells")
                print(f"{suffix} {megapixels:4} MP {seconds:5.2f} s {megabytes:5.0f} MB  status {status} {message}")


if __name__ == "__main__":
    main()
