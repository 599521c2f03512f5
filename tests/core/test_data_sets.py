"""Data sets as they are published: their tables, their folders and their masks."""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import folders
import toys
from counterlens.core import InputError, ModelChoice, SearchSettings, Segmentation, StudyPlan, run
from counterlens.core.presentation.own_files import drafting_own
from counterlens.core.studies import wording
from counterlens.core.studies.listing import list_pictures
from counterlens.core.studies.reopening import reopen
from counterlens.core.tables.class_names import ClassNames
from counterlens.core.tables.label_files import parse_labels
from counterlens.core.tables.labels import Labels
from counterlens.core.tables.truth import from_folders, from_table

LABELS = Labels(("cat", "red fox", "dog"))
FILES = ["a.png", "b.png", "c.png"]
RIGHT = dict(zip(FILES, (2, 0, 1), strict=True))


def read(folder, text, labels=LABELS, meanings=(), files=FILES, within="", multi_label=False):
    (folder / "truth.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
    names = ClassNames(labels, meanings, multi_label=multi_label)
    return from_table(folder / "truth.csv", files, names, folder / within)


@pytest.mark.parametrize(
    "text",
    [
        "image,cat,red fox,dog / a,0.0,0.0,1.0 / b,1.0,0.0,0.0 / c,0.0,1.0,0.0",
        "filename, Dog, Unlabeled, Cat, Red-Fox / a.png, 1, 0, 0, 0 / b.png, 0, 0, 1, 0 / c.png, 0, 0, 0, 1",
        "image;age;cat;red_fox;dog;UNK;score_weight / a;1;0,0;0,0;1,0;0;0,5 / b;2;1,0;0;0;0;1 / c;0;0;1;0;0;1",
        "Our pets / id,is_cat,is_red fox,is_dog / a,FALSE,FALSE,TRUE / b,TRUE,FALSE,FALSE / c,FALSE,TRUE,FALSE",
        "image,cat,red fox,dog / a,0E-01,0e+00,1E+00 / b,1.0e+00,0,0 / c,0,1,0",
        "image,cat,red fox,dog / a,,,x / b,x,, / c,,x,",
        "image,dog,red fox / gone,0,1 / a,1,0 / b,0,0 / c,0,1",
        "image,cat,red fox,dog,predicted / a,0,0,1,cat / b,1,0,0,cat / c,0,1,0,cat",
    ],
)
def test_a_column_per_class(tmp_path, text):
    assert read(tmp_path, text).classes == RIGHT


@given(st.permutations(range(5)), st.lists(st.integers(0, 2), min_size=3, max_size=3), st.sampled_from(",;\t"))
def test_a_column_per_class_in_any_order(tmp_path_factory, order, classes, separator):
    rows = [["id", *LABELS.names, "spare"]]
    rows += [[file, *(str(int(at == own)) for at in range(4))] for file, own in zip(FILES, classes, strict=True)]
    text = " / ".join(separator.join(row[at] for at in order) for row in rows)
    assert read(tmp_path_factory.mktemp("table"), text).classes == dict(zip(FILES, classes, strict=True))


def test_a_lone_column_named_after_a_class_is_no_index(tmp_path):
    labels = Labels(("melanoma", "benign"))
    assert read(tmp_path, "image,melanoma / a,1 / b,0", labels).classes == {"a.png": 0, "b.png": 1}
    assert read(tmp_path, "image,melanoma,biopsy / a,1,1 / b,0,1", labels).classes == {"a.png": 0, "b.png": 1}


def test_a_picture_of_a_spare_class_or_of_two_has_none(tmp_path):
    truth = read(
        tmp_path,
        "image,cat,dog,UNK / a,0,1,0 / b,0,0,1 / c,1,1,0 / d,1,0,0 / e,1,0,0",
        files=[*FILES, "d.png", "e.png"],
    )
    assert truth.classes == {"a.png": 2, "d.png": 0, "e.png": 0}
    assert truth.names[0] == ("UNK", 1, None, True)


def test_columns_under_other_names_are_asked_about(tmp_path):
    text = "image,C,F,D / a,0,0,1 / b,1,0,0 / c,0,1,0"
    with pytest.raises(InputError, match="“D”, which the model lacks"):
        assert read(tmp_path, text).classes
    assert read(tmp_path, text, meanings=(("c", "cat"), ("F", 1), ("D", "Dog"))).classes == RIGHT


@pytest.mark.parametrize(
    "text",
    [
        "Image Index,Finding Labels,Follow-up # / a.png,dog|cat,0 / b.png,No Finding,1 / c.png,red fox,2",
        "a.png,dog / a.png,cat / b.png,none / c.png,red fox",
        """file,tags / a,"['cat', 'dog']" / b,[] / c,['red fox']""",
        "id,tags / a,cat dog / b,normal / c,red_fox",
        "id,target / a,0 2 / b,no label / c,1",
        "file,label 1,label 2 / a,dog,cat / b,none, / c,red fox,",
        "file,No Finding,cat,red fox,dog / a,0,1,0,1 / b,1,,, / c,0,0,1,0",
        "file,cat,red fox,dog / a,1,0,1 / b,0,0,0 / c,0,1,0",
    ],
)
def test_several_findings(tmp_path, text):
    truth = read(tmp_path, text, multi_label=True)
    assert truth.pictures == {"a.png": ((0, 2), {1}), "b.png": ((), {0, 1, 2}), "c.png": ((1,), {0, 2})}
    assert not truth.doubt


def test_an_uncertain_finding_is_neither_present_nor_absent(tmp_path):
    assert read(tmp_path, "file,cat,dog / a,-1.0,1.0 / b,0.0, / c,,", multi_label=True).pictures == {
        "a.png": ((2,), set()),
        "b.png": ((), {0}),
    }


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        ("cat\nfox\ndog\nowl", (2, 0, 1)),
        ("1 cat\n2 fox\n3 dog\n4 owl", (3, 1, 2)),
        ("1 cat\n2 fox\n3 dog\n4 owl", (2, 0, 1)),
        ("cat\nfox\ndog", (3, 1, 2)),
        ("index,taxon id,name\n0,71,cat\n1,15,fox\n2,33,dog", (33, 71, 15)),
        ("n00000007 cat\nn00000003 fox\nn00000005 dog", ("n00000005", "N00000007", "n00000003-vulpes")),
        ("id,code,name\n0,FEL,cat\n1,VUL,fox\n2,CAN,dog", ("can", "FEL", "VUL")),
        (
            '{"0": ["n00000007", "cat"], "1": ["n00000003", "fox"], "2": ["n00000005", "dog"]}',
            ("n00000005", "cat", "fox"),
        ),
        ('[{"name": "cat", "code": "F"}, {"name": "fox", "code": "V"}, {"name": "dog", "code": "C"}]', "CFV"),
        ("cat\nfox\ndog", ("003.Dog", "001.Cat", "002.Fox")),
    ],
)
def test_classes_by_any_id_of_the_label_file(tmp_path, names, numbers):
    labels = parse_labels(names, "names.csv", ".csv" if "," in names else ".txt")
    lines = [f"{file},{number}" for file, number in zip(FILES, numbers, strict=True)]
    assert read(tmp_path, " / ".join(["file,label", *lines]), labels).classes == RIGHT
    if names != "cat\nfox\ndog" or numbers != (3, 1, 2):
        files = [f"train/{number}/images/{file}" for file, number in zip(FILES, numbers, strict=True)]
        assert list(from_folders(Path("all"), files, labels).classes.values()) == [2, 0, 1]


def test_numbers_that_could_count_from_either_end_are_asked_about(tmp_path):
    text = "file,label / a.png,1 / b.png,2"
    with pytest.raises(InputError, match="which class is “1”"):
        assert read(tmp_path, text).classes
    assert read(tmp_path, text, meanings=(("1", "cat"),)).classes == {"a.png": 0, "b.png": 1}
    assert read(tmp_path, text, meanings=(("1", "red fox"),)).classes == {"a.png": 1, "b.png": 2}
    assert read(tmp_path, f"{text} / elsewhere.png,3").classes == {"a.png": 0, "b.png": 1}
    names = ClassNames(LABELS, (("1", "cat"),))
    assert from_folders(Path("all"), ["1/a.png", "3/a.png"], names).classes == {"1/a.png": 0, "3/a.png": 2}


def test_the_users_word_on_a_name_wins(tmp_path):
    meanings = ("Hound", "dog"), ("cat", "red fox"), ("*", None)
    assert read(tmp_path, "a.png,hound / b.png,cat / c.png,wolf", meanings=meanings).classes == {"a.png": 2, "b.png": 1}
    with pytest.raises(InputError, match="no class “owl”"):
        read(tmp_path, "a.png,hound", meanings=(("hound", "owl"),))


@pytest.mark.parametrize(
    ("text", "within", "file"),
    [
        ("train/1.png,cat / test/1.png,dog / train/2.png,cat", "test", "1.png"),
        ("D:\\x\\train\\images\\2.png,cat / D:\\x\\test\\images\\1.png,dog", "test/images", "1.png"),
        ("north/1.png,cat / north/2.png,cat / south/1.png,dog", "south", "1.png"),
        ("train/1.png,cat / train/2.png,cat / test/1.png,dog", "Testing_Images", "1.png"),
        ("file,split,label / 1.png,train,cat / 2.png,train,cat / 1.png,test,dog", "test", "1.png"),
        ("file,split,label / 1.png,training,cat / 2.png,training,cat / 1.png,test,dog", "", "test/1.png"),
    ],
)
def test_one_table_for_train_and_test(tmp_path, text, within, file):
    files = [file, file.replace("1", "2")]
    assert read(tmp_path, text, files=files, within=within).classes == {file: 2}


def test_a_table_for_another_split_is_not_applied(tmp_path):
    with pytest.raises(InputError, match="none of the pictures"):
        read(tmp_path, "train/a.png,cat", within="test")
    with pytest.raises(InputError, match="may both mean a"):
        read(tmp_path, "train/a.png,cat / test/a.png,dog", within="copy", multi_label=True)
    both = read(tmp_path, "1.png,train,cat / 1.png,test,dog", files=["test/1.png", "train/1.png"])
    assert both.classes == {"train/1.png": 0, "test/1.png": 2}


def lay_out(folder, pictures, masks):
    random = np.random.default_rng(0)
    for name in (*pictures, *masks):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        outline = np.zeros((64, 64), np.uint8)
        outline[16:40, 16:40] = 255
        Image.fromarray(outline if name in masks else random.integers(0, 255, (64, 64, 3), np.uint8)).save(path)


@pytest.mark.parametrize(
    ("studied", "pairs"),
    [
        ("", {"images/1.jpg": ["masks/1.png"], "images/2.jpg": []}),
        ("images", {"images/1.jpg": ["masks/1.jpg"]}),
        ("", {"images/train/1.jpg": ["annotations/train/1.png"], "images/val/1.jpg": ["annotations/val/1.png"]}),
        ("", {"train/1.jpg": ["train_masks/1_mask.png"], "test/1.jpg": []}),
        ("", {"ISIC_Training_Input/1.jpg": ["ISIC_Training_GroundTruth/1_segmentation.png"]}),
        ("", {"test/crack/0.png": ["ground_truth/crack/0_mask.png"], "train/good/0.png": [], "test/good/0.png": []}),
        ("", {"cat/1.jpg": ["cat/masks/1.png"]}),
        ("", {"1.jpg": ["1.png"]}),
        ("", {"images/a.png": ["masks/a_1.png", "masks/a_2.png"]}),
        ("", {"images/a.png": [], "images/a_1.png": ["masks/a_1.png"]}),
        ("", {"images/image_01.png": ["masks/mask_01.png"]}),
        ("", {"images/cat/a.png": ["masks/a.png"], "images/dog/b.png": ["masks/b.png"]}),
        ("", {"images/a.jpg": ["annotations/trimaps/a.png"]}),
        ("", {"b (1).png": ["b (1)_mask.png", "b (1)_mask_1.png"], "b (11).png": ["b (11)_mask.png"]}),
        ("", {"anna.png": [], "anna_mask.png": []}),
        ("", {"mask/1.png": [], "no_mask/1.png": []}),
    ],
)
def test_masks_as_data_sets_keep_them(tmp_path, studied, pairs):
    lay_out(tmp_path, pairs, [each for masks in pairs.values() for each in masks])
    root = tmp_path / studied
    found = {
        root / file: [Path(os.path.normpath((root / file).parent / each)) for each in masks]
        for file, masks in list_pictures(root).masks.items()
    }
    assert found == {tmp_path / file: [tmp_path / each for each in masks] for file, masks in pairs.items()}


def test_what_could_be_anothers_mask_or_is_metadata_is_not_used(tmp_path):
    lay_out(tmp_path, ["cat/1.png", "dog/1.png", "dog/2.png"], ["masks/1.png", "masks/2.png"])
    (tmp_path / "cat" / "1.json").write_text(json.dumps({"age": 61, "annotations": "none", "shapes": "round"}))
    contents = list_pictures(tmp_path)
    assert contents.masks == {"cat/1.png": (), "dog/1.png": (), "dog/2.png": ("../masks/2.png",)}
    assert (contents.stray_masks, contents.other_files) == (1, {".json": 1})


def test_a_subfolder_that_will_not_open_is_a_note(plan, out, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("faulty"):  # The tests may run as root, whom permissions do not stop.
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    findings = folders.study(plan, out)
    assert (len(findings.rows), findings.manifest.notes) == (8, ("Subfolders that could not be opened: 1.",))


def test_missed_and_spurious_findings_are_mistakes(tmp_path, out):
    """Each label is on where its colour is bright somewhere."""
    nodes = [
        ("ReduceMax", "image", "peaks", {"axes": [2, 3], "keepdims": 0}),
        ("Gemm", "peaks gains offsets", "scores"),
    ]
    constants = {"gains": np.diag(np.float32([20, 22, 20])), "offsets": np.float32([-15] * 3)}
    model = toys.save_model(tmp_path / "colours.onnx", nodes, ["N", 3, 32, 32], **constants)
    (tmp_path / "names.txt").write_text("red\ngreen\nblue")
    cases = {"right": ([0, 1], "red|green"), "clear": ([], "none"), "missed": ([0], "red|blue")}
    cases |= {"spurious": ([0, 1], "red"), "lesser": ([0, 1], "green"), "alarm": ([2], "No Finding")}
    (tmp_path / "pictures").mkdir()
    for name, (colours, _) in cases.items():
        pixels = np.full((32, 32, 3), 100, np.uint8)
        for colour in colours:
            pixels[2:6, 2 + 8 * colour : 6 + 8 * colour, colour] = 255
        Image.fromarray(pixels).save(tmp_path / "pictures" / f"{name}.png")
    (tmp_path / "truth.csv").write_text("\n".join(f"{name}.png,{said}" for name, (_, said) in cases.items()))
    choice = ModelChoice(str(model), "0..1", tmp_path / "names.txt", scores="multi-label-logits")
    plan = StudyPlan(tmp_path / "pictures", choice, SearchSettings(target="true"), Segmentation("squares", 0.4))
    findings = folders.study(replace(plan, truth=tmp_path / "truth.csv"), out)
    assert {row.file: (wording.caption(row, findings.manifest)[1].text, row.found) for row in findings.rows} == {
        "right.png": ("and is right", False),
        "clear.png": ("and is right", False),
        "missed.png": ("but misses blue", False),
        "spurious.png": ("but has no green", True),
        "lesser.png": ("but has no red", False),
        "alarm.png": ("but has no blue", True),
    }


@pytest.mark.parametrize(
    ("case", "table", "pictures"),
    [
        ("one-hot", "truth.csv", 6),
        ("one-based", "labels.csv", 6),
        ("several-findings", "entries.csv", 6),
        ("several-findings", "entries-one-per-line.csv", 5),
        ("second-mask", None, 4),
    ],
)
def test_the_shared_cases(shared, out, case, table, pictures):
    folder = shared / "cases" / case
    choice = ModelChoice(str(folder / "m.onnx"), "0..1", folder / "names.txt")
    plan = StudyPlan(
        folder / ("pics" if table else "set"), choice, SearchSettings("true"), truth=table and folder / table
    )
    findings = folders.study(plan, out)
    assert (findings.overall.judged, findings.overall.mistakes) == (pictures, 0)
    if not table:
        opened = run(reopen(findings.manifest, findings.rows[0]))
        assert (len(findings.rows), len(opened.project.segments.drawn)) == (4, 3)  # The background and both lesions.


@pytest.mark.parametrize("odd", ["#DIV/0!", "0.93"])
def test_an_odd_cell_under_a_class_is_named(tmp_path, odd):
    with pytest.raises(InputError, match=f"Line 3 .* “{odd}” under “dog”"):
        assert read(tmp_path, f"image,cat,red fox,dog / b,1,0,0 / a,0,0,{odd} / c,0,1,0").classes


@pytest.mark.parametrize("one", ["1.000000000000000000e+00", "\N{FULLWIDTH DIGIT ONE}", "'1"])
def test_numbers_count_from_one_however_they_are_written(tmp_path, one):
    assert read(tmp_path, f"a.png,3 / b.png,{one} / c.png,2").classes == RIGHT


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (("melanoma", "nevus"), "image,diagnosis,target / a,unknown,0 / b,melanoma,1 / c,unknown,0"),
        (("melanoma", "not melanoma"), "image,label / a,0 / b,1 / c,0"),
        (("malignant", "benign"), "image,target / a,0 / b,1 / c,0"),
        (("1", "2", "3"), "image,label / a,0 / b,1 / c,2"),
    ],
)
def test_numbers_that_may_not_be_the_models_indices_are_asked_about(tmp_path, names, text):
    assert read(tmp_path, text, Labels(names)).doubt
    told = read(tmp_path, text, Labels(names), (("0", 1), ("1", 0), ("2", 1)))
    assert told.classes == {"a.png": 1, "b.png": 0, "c.png": 1}


def test_a_column_that_asks_whether_is_that_classs_own(tmp_path):
    assert read(tmp_path, "id,is_defect / a,1 / b,0", Labels(("defect", "ok"))).classes == {"a.png": 0, "b.png": 1}
    assert "“flaw”" in read(tmp_path, "id,has_flaw / a,1 / b,0", Labels(("defect", "ok"))).doubt


def test_the_column_can_be_chosen(tmp_path):
    (table := tmp_path / "t.txt").write_text("#Image CLASS SPECIES\n#ID: 1:3\na 3 1\nb 1 2\nc 2 2")
    assert from_table(table, FILES, LABELS).columns == ("2", "3")
    assert from_table(table, FILES, LABELS, column="2").classes == RIGHT
    table.write_text("f,camera_type,y\na,0,2\nb,1,0\nc,0,1")
    assert "“camera_type” and “y”" in from_table(table, FILES, LABELS).doubt
    assert from_table(table, FILES, LABELS, column="Y").classes == RIGHT


@pytest.mark.parametrize(
    ("table", "text", "own", "other"),
    [
        ("train.csv", "id,label\n1,cat", "train", "test"),
        ("t.csv", "north/1.png,cat", "north", "south"),
        ("t.csv", "file,split,label\n1.png,train,cat", "train", "test"),
    ],
)
def test_a_line_is_not_applied_to_its_pictures_namesake(tmp_path, table, text, own, other):
    lay_out(tmp_path, [f"{own}/1.png", f"{other}/1.png"], [])
    (path := tmp_path / table).write_text(text)
    assert from_table(path, [f"{own}/1.png", f"{other}/1.png"], LABELS).classes == {f"{own}/1.png": 0}
    with pytest.raises(InputError, match="in another folder"):
        from_table(path, ["1.png"], LABELS, tmp_path / other)


def test_a_training_table_serves_the_pictures_set_aside_from_it(tmp_path):
    lay_out(tmp_path, ["train/1.png", "val/0002.png", "val/c.png"], [])
    (path := tmp_path / "train.csv").write_text("id,label\n1,cat\n2,dog\nc.jpg,cat")
    assert from_table(path, ["0002.png", "c.png"], LABELS, tmp_path / "val").classes == {"0002.png": 2, "c.png": 0}


def test_a_finding_that_is_left_out_does_not_mean_that_there_is_none(tmp_path):
    truth = read(
        tmp_path, "a.png,unreadable / b.png,cat|unreadable", meanings=(("unreadable", None),), multi_label=True
    )
    assert truth.pictures.keys() == {"b.png"}


def test_an_unknown_folder_beside_classes_does_not_take_the_class_above_it():
    files = ["dog/a.png", "wolf/may/b.png"]
    truth = from_folders(Path("cat"), files, LABELS)
    assert (truth.classes, truth.names[0]) == ({files[0]: 2}, ("wolf", 1, None, True))
    assert from_folders(Path("cat"), files, ClassNames(LABELS, (("*", "red fox"),))).classes[files[1]] == 1
    assert from_folders(Path("all"), ["Train/0/a.png", "Train/2/a.png", "Meta/a.png"], LABELS).classes == {
        "Train/0/a.png": 0,
        "Train/2/a.png": 2,
    }


def test_masks_without_a_picture_and_our_own_results_are_no_pictures(tmp_path):
    lay_out(tmp_path, ["cat/a.png", "cat/a_superpixels.png"], ["cat/b_mask.png", "masks/x.png", "label/a.png"])
    with drafting_own(tmp_path / "cat" / "why", ["input.png"]) as drafts:
        lay_out(drafts, ["input.png"], [])
    contents = list_pictures(tmp_path, is_class={"label"}.__contains__)
    assert (contents.masks, contents.stray_masks) == ({"cat/a.png": (), "label/a.png": ()}, 3)


def test_results_stay_while_their_folder_of_masks_is_away(plan, out, tmp_path):
    (masks := plan.folder / "clean" / "masks").mkdir()
    Image.fromarray(np.tile(np.uint8([0, 255]).repeat(16), (32, 1))).save(masks / "001.png")
    assert folders.study(plan, out).rows[0].mask == "masks/001.png"
    masks.rename(tmp_path / "disk")
    assert folders.study(plan, out).rows[0].mask == "masks/001.png"


def test_unrelated_folders_nearby_are_not_read(tmp_path, monkeypatch):
    lay_out(tmp_path, ["job/set/cat/a.png", "job/set/dog/b.png"], [])
    for number in range(50):
        for name in (f"masks {number}", f"other {number}"):
            (tmp_path / name).mkdir()
    opened, real = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: opened.append(str(path)) or real(path))
    assert len(list_pictures(tmp_path / "job" / "set").masks) == 2
    assert not [path for path in opened if "other" in path]
