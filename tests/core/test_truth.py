import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import InputError
from counterlens.core.tables.labels import Labels
from counterlens.core.tables.truth import from_folders, from_table

LABELS = Labels(("cat", "Red fox", "Dög"))
FILES = ["a/1.png", "a/IMG 2.jpg", "b/x, y.png"]
RIGHT = dict(zip(FILES, (2, 0, 1), strict=True))


def read(folder, text, files=FILES, encoding="utf-8"):
    (folder / "truth.csv").write_bytes(text.encode(encoding))
    return from_table(folder / "truth.csv", files, LABELS)


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(
        [[], [["File", "Label", "Note"]], [["Cells of May", "", ""], ["", "", ""], ["image", "Diagnosis", ""]]]
    ),
    st.sampled_from(
        [str, str.upper, lambda f: f"C:\\data\\{f}".replace("/", "\\"), lambda f: f[2:], lambda f: f[2:-4]]
    ),
    st.sampled_from([str, str.lower, " {} ".format, lambda name: name.replace(" ", "_")]),
    st.permutations(range(3)),
)
def test_tables_as_people_save_them(tmp_path_factory, separator, newline, encoding, head, file, label, order):
    rows = [*head, *([file(each), label(LABELS.names[index]), "seen; twice"] for each, index in RIGHT.items())]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows([row[at] for at in order] for row in rows)
    truth = read(tmp_path_factory.mktemp("table"), text.getvalue(), encoding=encoding)
    assert (truth.classes, truth.notes) == (RIGHT, ())


@pytest.mark.parametrize(
    "text",
    [
        "file;class\n1.png;2.0\nIMG 2.jpg;0\nx, y.png;1",
        "n;file;predicted;label\n0;1.png;cat;Dög\n1;IMG 2.jpg;cat;cat\n2;x, y.png;cat;red fox",
        "file;label;true class\n1.png;cat;Dög\nIMG 2.jpg;cat;cat\nx, y.png;cat;red fox",
        "file.name;predicted;label\n1.png;cat;Dög\nIMG 2.jpg;cat;cat\nx, y.png;cat;red fox",
        ";predicted;label\n1.png;cat;Dög\nIMG 2.jpg;cat;cat\nx, y.png;cat;red fox",
        "1.png;2\nIMG 2.jpg;0\n1.png;2\nx, y.png;1",
    ],
)
def test_the_right_column_is_taken(tmp_path, text):
    assert read(tmp_path, text).classes == RIGHT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\n1.png,cat\nIMG 2.jpg,wolf", "Line 3 .* “wolf”"),
        ("1.png,cat\n1.png,Dög", "Line 2 .* second class"),
        ("file,Ann,Bo\n1.png,cat,Dög", "“Ann” and “Bo”"),
        ("file,predicted\n1.png,cat", "no column"),
        ("file,label\nother.png,cat", "none of the pictures"),
        ('1.png,"cat\nIMG 2.jpg,cat', "quotation mark"),
        ("", "none of the pictures"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        assert read(tmp_path, text).classes


NUMBERED = [f"{number}.png" for number in range(6)]


@pytest.mark.parametrize(
    "text",
    [
        "n,file,label\n0,5.png,cat\n1,3.png,Dög\n2,4.png,cat\n3,gone.png,cat",
        "label,id\n0,5\n2,3\n0,4",
        "id,label\n5,0\n3,2\n4,0\n99,0",
    ],
)
def test_row_numbers_and_classes_are_not_taken_for_pictures_that_go_by_number(tmp_path, text):
    assert read(tmp_path, text, NUMBERED).classes == {"5.png": 0, "3.png": 2, "4.png": 0}


def test_two_columns_of_numbers_that_both_name_pictures_are_not_chosen_between(tmp_path):
    with pytest.raises(InputError, match=r"columns 1 and 2 .* suffix"):
        read(tmp_path, "n,id,label\n0,5,cat\n1,3,Dög\n2,4,cat\n3,99,cat", NUMBERED)


def test_a_name_in_two_folders_needs_its_path(tmp_path):
    with pytest.raises(InputError, match=r"a/1\.png or b/1\.png"):
        read(tmp_path, "1.png,cat", ["a/1.png", "b/1.png"])


def test_what_does_not_match_is_counted(tmp_path):
    truth = read(tmp_path, "file,label\n1.png,cat\nIMG 2.jpg,\ngone.png,cat")
    assert truth.classes == {"a/1.png": 0}
    assert [note[-2] for note in truth.notes] == ["2", "1"]


def test_the_nearest_folder_with_a_class_name_counts():
    files = ["red_fox/may/a.png", "cat/DÖG/b.png", "unsorted/c.png"]
    assert from_folders(Path("all"), files, LABELS).classes == {files[0]: 1, files[1]: 2}
    assert from_folders(Path("Cat"), ["a.png"], LABELS).classes == {"a.png": 0}
    assert from_folders(Path("all"), ["1/a.png", "2/a.png"], LABELS).classes == {}
    assert from_folders(Path("all"), ["0/a.png", "2/a.png"], LABELS).classes == {"0/a.png": 0, "2/a.png": 2}
