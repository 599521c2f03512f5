"""The window and the command line read a mask alike."""

import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from counterlens.cli import main
from counterlens.core import read_picture
from counterlens.gui.editor.exchange import PlacementDialog
from toys import DOTTED

INSIDE = np.pad(np.ones((30, 40), bool), ((10, 88), (10, 78)))
CORNERS = [[10, 10], [50, 10], [50, 40], [10, 40]]


def write_jpeg(folder):
    Image.fromarray(INSIDE).convert("RGB").save(folder / "mask.jpg")
    return folder / "mask.jpg"


def write_coco(folder):
    box = {"image_id": 1, "segmentation": [[]], "bbox": [15, 5, 30, 40], "attributes": {"rotation": 90}}
    content = {"images": [{"id": 1, "width": 128, "height": 128}], "annotations": [box]}
    (folder / "coco.json").write_text(json.dumps(content))
    return folder / "coco.json"


def write_qupath(folder):
    outline = {"type": "Polygon", "coordinates": [CORNERS]}
    deeper = {"type": "Polygon", "coordinates": [[[0, 0], [99, 0], [99, 99]]], "plane": {"c": -1, "z": 1, "t": 0}}
    content = [{"type": "Feature", "geometry": each, "properties": {"isLocked": True}} for each in (outline, deeper)]
    (folder / "stack.geojson").write_text(json.dumps(content))
    return folder / "stack.geojson"


@pytest.mark.parametrize(("write", "count", "locks"), [(write_jpeg, 2, 0), (write_coco, 1, 0), (write_qupath, 1, 1)])
def test_both_get_the_same_region_and_lock(app, tmp_path, capsys, write, count, locks):
    picture, mask = tmp_path / "stack.tif", write(tmp_path)
    tifffile.imwrite(picture, np.stack([read_picture(DOTTED).pixels] * 2), photometric="rgb")
    app.open(picture, "blood-cells-flawed")
    app.menu_with_file("Import", mask)
    if dialog := app.window.findChild(PlacementDialog):
        dialog.accept()
        app.settle()
    segments = app.document.segments
    region = segments.ids.at(20, 20)
    assert np.array_equal(segments.ids.to_array() == region, INSIDE)
    assert (len(segments.drawn), segments.locked) == (count, set([region] * locks))

    options = ["--model", "blood-cells-flawed", "--json", "--segments", mask, "--out", tmp_path / "out"]
    main(["explain", *map(str, [picture, *options])])
    assert json.loads(capsys.readouterr().out)["locked"] == [region] * locks
    assert np.array_equal(np.asarray(Image.open(tmp_path / "out" / "segments.png")) == region, INSIDE)
