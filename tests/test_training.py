from argparse import Namespace

import numpy as np
import pytest
from PIL import Image

from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    InputError,
    ModelChoice,
    Sample,
    explain_attributes,
    load_model,
    run,
)
from counterlens.core.attributes.packs.pack import load_pack
from counterlens.training.__main__ import main
from counterlens.training.table import read_table


@pytest.fixture
def folder(tmp_path):
    """Pictures 0 to 7: odd ones are red, and those from 4 on are blue."""
    (tmp_path / "pictures" / "more").mkdir(parents=True)
    for number in range(8):
        colour = (220 if number % 2 else 30, 120, 220 if number >= 4 else 30)
        Image.new("RGB", (30, 20), colour).save(tmp_path / "pictures" / "more" / f"p{number}.png")
    return tmp_path / "pictures"


def saved(folder, text):
    path = folder.with_name("table.csv")
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        "file,Red,size\np0.png,0,big\np1.png,1,small\np2.png,,big\n",
        "\ufeffMy cells\r\n\r\nRed;size;File\r\nNo;Big;more\\P0.PNG\r\n;;\r\nYES;small ;p1\r\n;big;more/p2.png\r\n",
        "file\tRed\tsize\np0\tfalse\tbig\np1\ttrue\tsmall\np2\t\tbig",
        "|Red|size\nC:/cells/more/p0.png|0|big\np1.png|1|small\np2.png||big\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(folder, text):
    table = read_table(saved(folder, text), folder)
    assert [path.name for path in table.files] == ["p0.png", "p1.png", "p2.png"]
    np.testing.assert_equal(table.attributes([]), {"Red": [0, 1, np.nan], "size: big": [1, 0, 1]})
    np.testing.assert_equal(table.attributes(["Tiny=SIZE:small,minute"]), {"Tiny": [0, 1, 0]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,Red\nq0.png,0\n", "none of the pictures"),
        ("p0.png,0\np1.png,1\n", "row of column titles"),
        ("file,Red\nq.png,0\np1.png,1\n", "no picture “q.png”"),
        ("file,Red\nq,yes\np1,no\n", "no picture “q”"),
        ('file,Red\np0.png,"0\np1.png,1\n', "quotation mark"),
        ("file,Red\np0.png,1\np1.png,1\n", "with the attribute and without it"),
    ],
)
def test_a_faulty_table_names_its_fault(folder, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(folder, text), folder).attributes([])


def test_flags_are_not_taken_for_pictures_that_go_by_number(folder):
    for path in list(folder.rglob("*.png")):
        path.rename(path.with_name(path.name.removeprefix("p")))
    table = read_table(saved(folder, "Red,file\n1,3.png\n0,2.png\n1,5.png"), folder)
    assert [path.stem for path in table.files] == ["3", "2", "5"]


@pytest.mark.parametrize("clip", [0, 1])
def test_the_loop_finds_the_least_of_a_parabola(clip):
    torch = pytest.importorskip("torch")
    from counterlens.training.loop import Loop

    point = torch.nn.ParameterList([torch.zeros(1)])
    Loop(torch.zeros(1), 1, False).minimise(
        point, lambda: (point[0] - 3).square().sum(), 300, peak=0.1, decay=0, clip=clip
    )
    assert point[0].item() == pytest.approx(3, abs=0.01)


def test_resuming_keeps_only_a_classifier_that_was_taught_the_same(folder, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from counterlens.training import recipe

    taught = []
    monkeypatch.setattr(recipe, "train_classifier", lambda *_: taught.append(True))
    counts = []
    for labels, flawed in (("ab", False), ("ab", False), ("ba", False), ("ab", True)):
        options = Namespace(cpu=True, seed=0, batch=4, size=16, any_way_up=False, classifier_steps=1, flawed=flawed)
        recipe.Recipe(sorted(folder.rglob("*.png"))[:2], tmp_path / "work", options).model(list(labels))
        counts.append(len(taught))
    assert counts == [1, 1, 2, 3]


def test_a_tiny_run_makes_a_pack_and_a_model_that_work_together(folder, tmp_path, capsys):
    pytest.importorskip("torch")
    rows = [f"p{n}.png,{n % 2},{int(n >= 4)},{'warm' if n % 2 else 'cold'}" for n in range(8)]
    table, out = saved(folder, "\n".join(["file,Red,Blue,kind", *rows])), tmp_path / "tints"
    sizes = "--size 16 --latent 16 --classifier-steps 60 --generator-steps 20 --encoder-steps 10 --effort 0.01"
    arguments = [str(folder), str(table), str(out), "--classes", "kind", *sizes.split()]
    assert main(arguments) == 0

    networks = run(load_pack(out)).networks
    corners = np.uint8([(220, 120, 30), (30, 120, 220)])[:, None, None].repeat(16, 1).repeat(16, 2)
    assert (networks.read(corners) > 0).tolist() == [[True, False], [False, True]]
    assert networks.render(networks.encode(corners)).shape == corners.shape
    work = tmp_path / "tints-networks"
    model = run(load_model(ModelChoice(str(work / "model.onnx"), "-1..1", work / "labels.txt")))
    assert [model.prediction(row).label for row in model(corners)] == ["warm", "cold"]
    result = run(explain_attributes(model, Sample(0), AttributeSettings(str(out), (AttributeChange("Red", "up"),))))
    assert result.contributions[0].value == pytest.approx(result.after - result.before)
    assert main(arguments) == 2 and "already holds" in capsys.readouterr().err
