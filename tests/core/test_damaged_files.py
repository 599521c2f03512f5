"""Whatever happens to a file, reading it gives a result or the app's own error."""

import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from counterlens.core import InputError, ModelChoice, SearchSettings, read_picture, run, summary
from counterlens.core.images.geometry import Size
from counterlens.core.inspection import inspect
from counterlens.core.models.profile_files import write_profile
from counterlens.core.project.document import Document
from counterlens.core.project.storage import open_project, save_project
from counterlens.core.project.subject import OpenRequest, Subject, prepare
from counterlens.core.segments.masks import read_mask, write_mask
from scans import write_dicom
from toys import EOSINOPHIL, brightness, load

SQUARE = [[1, 1], [6, 1], [6, 6], [1, 6]]
TEXTS = {
    "lines.txt": "n01440764 tench, Tinca tinca\nn01443537 blé\n",
    "numbered.txt": "0 thumb\n1 index\n2 ring\n",
    "table.csv": 'id;name;count\n0;"a; b";5\n1;c;6\n2;d;7\n',
    "dict.txt": "{0: 'a', 1: \"b\"}",
    "names.yaml": "names:\n  0: a\n  1: 'b'\n",
}
DOCUMENTS = {
    "keras.json": {"0": ["n01440764", "a"], "1": ["n01443537", "b"]},
    "config.json": {"id2label": {"0": "a", "1": "b"}, "labels": [{"id": 0, "name": "a"}]},
    "labelme.json": {
        "shapes": [
            {"label": "a", "points": SQUARE, "shape_type": "polygon", "group_id": 1, "flags": {"locked": True}},
            *({"label": "b", "points": SQUARE[::2], "shape_type": kind} for kind in ("circle", "rectangle", "line")),
        ],
        "imageWidth": 8,
        "imageHeight": 8,
    },
    "coco.json": {
        "images": [{"id": 1, "width": 8, "height": 8, "file_name": "p.png"}],
        "categories": [{"id": 1, "name": "a"}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "segmentation": [[1, 1, 6, 1, 6, 6]]},
            {"image_id": 1, "segmentation": {"size": [8, 8], "counts": [8, 16, 40]}},
            {"image_id": 1, "segmentation": {"size": [8, 8], "counts": "8`0X1"}},
            {"image_id": 1, "bbox": [1, 1, 3, 3]},
        ],
    },
    "qupath.geojson": {
        "type": "FeatureCollection",
        "features": [
            {
                "type": "Feature",
                "geometry": {"type": "Polygon", "coordinates": [SQUARE]},
                "properties": {"classification": {"name": "a"}},
            }
        ],
    },
}
STRANGERS = [
    None,
    True,
    0,
    -1,
    1,
    3,
    0.5,
    70_000,
    10**30,
    -1e308,
    float("nan"),
    "",
    "x",
    "\ud800",
    "\0",
    [],
    [[]],
    [0],
    {},
]
PIECES = st.binary(max_size=3) | st.sampled_from([b"\n", b",", b'"', b"-", b"9" * 30, b"{", b"[", b"\0"])
CUTS = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 5, 10**9]), PIECES), min_size=1, max_size=3)
MANY = settings(max_examples=120)


def cut(content, cuts):
    """Each cut replaces a few bytes, or all that follow."""
    for share, length, piece in cuts:
        start = int(share * len(content))
        content = content[:start] + piece + content[start + length :]
    return content


def places(node):
    for key in list(node) if isinstance(node, dict) else range(min(len(node), 4)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def altered(text, data):
    """Valid JSON still, with one value gone or of another kind."""
    document = json.loads(text)
    spots = list(places(document))
    node, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    node[key] = data.draw(st.sampled_from([*STRANGERS, ...]))
    if node[key] is ...:
        del node[key]
    return json.dumps(document).encode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    for name, text in (TEXTS | {name: json.dumps(each) for name, each in DOCUMENTS.items()}).items():
        (folder / name).write_text(text, encoding="utf-8")
    model = brightness(folder / "m.onnx", [8, 0], [-7, 0])
    write_profile(folder / "profile.json", load(model, thresholds=(("1", 0.4),)).record)
    scan = write_dicom(folder / "scan.dcm", np.linspace(55_000, 65_000, 576, dtype=np.uint16).reshape(24, 24))
    document = Document()
    document.set_subject(run(prepare(Subject(), OpenRequest(scan, ModelChoice(str(model), "0..1")))))
    settings = SearchSettings(fill="colour")
    explanation = run(document.explainer.search(settings))
    document.set_explanation(explanation, run(document.explainer.contributions(explanation)))
    run(save_project(document.to_project(), folder / "work.counterlens"))
    write_mask(folder / "map.png", document.segments)
    return folder


def use(path):
    """Read the file, and do with it what the app does next. Returns whether it was accepted."""
    with suppress(InputError):
        if path.suffix == ".counterlens":
            (document := Document()).load(run(open_project(path)), path)
            if document.explanation:
                summary(document.explanation, document.contributions)
        elif "profile" in path.name:
            model = load(path.with_name("m.onnx"), str(path))
            model.ranking(model(model.profile.model_input(read_picture(EOSINOPHIL))[None])[0])
        else:
            facts = run(inspect(path, "mask" if path.suffix == ".png" else None))
            json.dumps(facts, ensure_ascii=False).encode()
            if facts["kind"] == "mask":
                read_mask(path, Size(24, 24) if path.suffix == ".png" else Size(8, 8), "p.png")
        return True
    return False


@pytest.mark.parametrize("name", [*TEXTS, *DOCUMENTS, "profile.json", "map.png", "work.counterlens"])
def test_the_whole_files_are_accepted(folder, name):
    assert use(folder / name)


@pytest.mark.parametrize("name", [*TEXTS, *DOCUMENTS, "profile.json", "map.png", "work.counterlens"])
def test_cut_and_garbled_files(folder, name):
    accepted = set()

    @given(cuts=CUTS)
    @example(cuts=[(0.5, 0, b"")])
    @example(cuts=[(0, 10**9, b"\0")])
    def garble(cuts):
        (path := folder / f"cut-{name}").write_bytes(cut((folder / name).read_bytes(), cuts))
        accepted.add(use(path))

    garble()
    assert accepted == {True, False}


@pytest.mark.parametrize("name", [*DOCUMENTS, "profile.json"])
def test_altered_values(folder, name):
    accepted = set()

    @MANY
    @given(data=st.data())
    def alter(data):
        (path := folder / f"altered-{name}").write_bytes(altered((folder / name).read_bytes(), data))
        accepted.add(use(path))

    alter()
    assert accepted == {True, False}


def test_projects_with_altered_parts(folder):
    accepted = set()

    @MANY
    @given(data=st.data())
    def alter(data):
        path = folder / "altered.counterlens"
        with zipfile.ZipFile(folder / "work.counterlens") as whole, zipfile.ZipFile(path, "w") as changed:
            victim = data.draw(st.just("content.json") | st.sampled_from(whole.namelist()))
            for name in whole.namelist():
                content = whole.read(name)
                if name == victim:
                    content = altered(content, data) if name == "content.json" else cut(content, data.draw(CUTS))
                changed.writestr(name, content)
        accepted.add(use(path))

    alter()
    assert accepted == {True, False}
