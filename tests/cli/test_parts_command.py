"""`parts teach`, `parts apply`, and `inspect` on their file."""

import json
from pathlib import Path

import numpy as np
import pytest
from eggs import WHITE, YOLK, dice, egg, write_eggs
from PIL import Image

from counterlens.cli import main
from counterlens.core import run
from counterlens.core.segments.masks import read_mask
from counterlens.core.studies.teaching_files import lessons_in

TAUGHT = Path(__file__).parents[1] / "core" / "eggs-version-1.parts"


@pytest.fixture
def command(capsys):
    def command(*arguments, status=0):
        assert main([str(each) for each in arguments]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in arguments else printed.out

    return command


def test_parts_are_taught_from_a_pattern_and_applied_to_a_folder(command, tmp_path):
    lessons, out = write_eggs(tmp_path / "lessons", range(3)), tmp_path / "eggs.parts"
    (lessons / "notes.csv").write_text("a,b")
    write_eggs(lessons, [4], masks=False)
    assert "Taught on 3 pictures" in command("parts", "teach", *lessons.iterdir(), "--name", "255=yolk", "--out", out)
    facts = {"kind": "parts", "names": ["128", "yolk", "background"], "values": [128, 255, 0], "pictures": 3}
    assert command("inspect", out, "--json").items() >= facts.items()
    others = write_eggs(tmp_path / "others", [10])
    Image.new("RGB", (40, 30), "green").save(others / "lawn.jpg")
    printed = command("parts", "apply", out, others, "--out", tmp_path / "maps")
    assert printed.endswith(f"Doubtful on 1 picture, the least sure first:\n  {others / 'lawn.jpg'}\n")
    assert sorted(each.name for each in (tmp_path / "maps").glob("*.png")) == ["egg-10.png", "lawn.png"]
    ids = np.asarray(Image.open(tmp_path / "maps" / "egg-10.png"))
    assert min(dice(ids == value, egg(10)[1] == value) for value in (YOLK, WHITE)) > 0.9
    assert read_mask(tmp_path / "maps" / "egg-10.png").drawn[YOLK].name == "yolk"


def test_a_colour_means_one_part_though_some_maps_lack_others(tmp_path):
    palette = np.zeros((256, 3), np.uint8)
    palette[[WHITE, YOLK]] = (0, 0, 255), (255, 0, 0)
    write_eggs(tmp_path, range(2), masks=False)
    Image.fromarray(palette[egg(0)[1]]).save(tmp_path / "egg-0_mask.png")
    Image.fromarray(palette[np.where(egg(1)[1] == YOLK, YOLK, 0)]).save(tmp_path / "egg-1_mask.png")
    lessons = run(lessons_in([tmp_path], {"#ff0000": "yolk"}))
    assert [[each.name for each in lesson.parts] for lesson in lessons] == [["#0000ff", "yolk"], ["yolk"]]


def test_outlines_from_labelme_teach(tmp_path):
    shapes = [{"label": "yolk", "points": [[60, 45], [90, 75]], "shape_type": "rectangle"}]
    (write_eggs(tmp_path, [0], masks=False) / "egg-0.json").write_text(json.dumps({"shapes": shapes}))
    (lesson,) = run(lessons_in(sorted(tmp_path.glob("egg*"))))
    assert [each.name for each in lesson.parts] == ["yolk"]


def test_pictures_with_one_stem_get_a_map_each(command, tmp_path):
    for folder in ("a", "b"):
        write_eggs(tmp_path / "eggs" / folder, [0], masks=False)
    Image.fromarray(egg(1)[0].pixels).save(tmp_path / "eggs" / "a" / "EGG-0.jpg")
    for _ in range(2):  # The second run finds the first one's maps inside the folder.
        outcomes = command("parts", "apply", TAUGHT, tmp_path / "eggs", "--out", tmp_path / "eggs" / "maps", "--json")
        assert [Path(each["label_map"]).name for each in outcomes] == ["a-EGG-0.png", "a-egg-0-2.png", "b-egg-0.png"]


def test_only_a_region_is_given_parts(command, tmp_path):
    picture, truth = egg(10)
    Image.fromarray(np.hstack([picture.pixels] * 2)).save(tmp_path / "two.png")
    command("parts", "apply", TAUGHT, tmp_path / "two.png", "--region", "150,0,150,120", "--out", tmp_path / "maps")
    left, right = np.hsplit(np.asarray(Image.open(tmp_path / "maps" / "two.png")), 2)
    assert not left.any()
    assert dice(right == YOLK, truth == YOLK) > 0.9


def test_no_file_of_the_users_is_replaced(command, tmp_path):
    write_eggs(tmp_path, [0])
    (tmp_path / "spare.parts").write_text("bolts")
    before = {each: each.read_bytes() for each in tmp_path.glob("*.*")}
    command("parts", "apply", TAUGHT, tmp_path / "egg-0.png", "--out", tmp_path, status=2)
    assert "left as it is" in command("parts", "teach", tmp_path, "--out", tmp_path / "spare.parts", status=2)
    assert "must end in .parts" in command("parts", "teach", tmp_path, "--out", tmp_path / "egg-0.png", status=2)
    assert {each: each.read_bytes() for each in tmp_path.glob("*.*")} == before


def test_a_bad_picture_costs_no_other_its_map(command, tmp_path):
    (write_eggs(tmp_path / "eggs", [0], masks=False) / "broken.png").write_bytes(b"no picture")
    assert "broken.png" in command("parts", "apply", TAUGHT, tmp_path / "eggs", "--out", tmp_path / "maps", status=2)
    assert [each.name for each in (tmp_path / "maps").glob("*.png")] == ["egg-0.png"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["egg-1.png"], "None of the pictures has outlines"),
        (["egg-0.png", "missing.png"], "no file or folder"),
        (["egg-0.png", "--name", "yolk"], "write VALUE=NAME"),
        (["egg-0.png", "--name", "255= "], "write VALUE=NAME"),
        (["egg-0.png", "--name", "1=yolk"], "theirs are 0, 128, 255"),
        (["egg-0.png", "--name", "255=yolk", "--name", "255=white"], "give it one name"),
    ],
)
def test_bad_input_names_its_cause(command, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(write_eggs(write_eggs(tmp_path, [0]), [1], masks=False))
    assert cause in command("parts", "teach", *arguments, "--out", "eggs.parts", status=2)
