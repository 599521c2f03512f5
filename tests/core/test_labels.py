import pytest

from counterlens.core import InputError
from counterlens.core.tables.label_files import read_labels
from counterlens.core.tables.labels import Labels

NAMES = ("tench, Tinca tinca", "blé", "20 km/h")


def read(tmp_path, text, suffix=".txt", encoding="utf-8"):
    (path := tmp_path / f"names{suffix}").write_bytes(text.encode(encoding))
    return read_labels(path).names


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".txt", "tench, Tinca tinca\r\n\r\n blé \r\n20 km/h"),
        (".txt", "n01440764 tench, Tinca tinca\nn01443537 blé\nn01484850 20 km/h\n"),
        (".txt", "0 tench, Tinca tinca\n1 blé\n2 20 km/h"),
        (".txt", "Classes\n2: 20 km/h\n0: tench, Tinca tinca\n1: blé"),
        (".txt", "1. tench, Tinca tinca\n2. blé\n3. 20 km/h"),
        (".txt", '0,tench, Tinca tinca\n1,blé\n2,20 km/h"'),
        (".txt", "{0: 'tench, Tinca tinca',\n 2: '20 km/h', 1: 'blé',}"),
        (".txt", "\x1b[0m\x1b[01;34mtench, Tinca tinca\x1b[0m\n\x1b[01;34mblé\x1b[0m\n20 km/h\a\n\x1b[m"),
        (".txt", "\x1b[32m0\x1b[m\x1b[K:tench, Tinca tinca\n\x1b[32m1\x1b[m:blé\n\x1b[32m2\x1b[m:20 km/h"),
        (".json", r'["\u001b[31mtench, Tinca tinca\u001b[0m", "ble\u0301", "20\u0008km/h"]'),
        (".py", "names = ['tench, Tinca tinca', 'blé', '20 km/h']"),
        (".json", '["tench, Tinca tinca", "blé", "20 km/h"]'),
        (
            ".json",
            '{"1": ["n01443537", "blé"], "0": ["n01440764", "tench, Tinca tinca"], "2": ["n01484850", "20 km/h"]}',
        ),
        (".json", '{"blé": 1, "20 km/h": 2, "tench, Tinca tinca": 0}'),
        (".json", '{"label2id": {"x": 0}, "id2label": {"0": "tench, Tinca tinca", "1": "blé", "2": "20 km/h"}}'),
        (".json", '[{"id": 1, "name": "blé"}, {"id": 0, "name": "tench, Tinca tinca"}, {"id": 2, "name": "20 km/h"}]'),
        (".yaml", "nc: 3\nnames:\n  0: tench, Tinca tinca\n  1: blé\n  2: 20 km/h"),
        (".csv", 'ClassId,Name\n0,"tench, Tinca tinca"\n1,blé\n2,20 km/h'),
        (".csv", 'name,id\nblé,1\n"tench, Tinca tinca",0\n20 km/h,2'),
        (".csv", "tench, Tinca tinca,0\nblé,1\n20 km/h,2"),
        (".csv", "Our classes;;\n;;\ncount;id;label\n7;0;tench, Tinca tinca\n9;1;blé\n7;2;20 km/h\n;;"),
        (".tsv", "0\tn01440764\ttench, Tinca tinca\n1\tn01443537\tblé\n2\tn01484850\t20 km/h"),
        (".csv", 'name,id\n"tench,\r\nTinca tinca",0\nble\u0301,1\n20 km/h,2'),
        (".csv", 'name\n"tench, Tinca tinca"\nblé\n20 km/h'),
    ],
)
def test_every_form_gives_the_same_names(tmp_path, suffix, text):
    assert read(tmp_path, text, suffix) == NAMES


def test_utf_16_is_read_and_other_encodings_are_named(tmp_path):
    assert read(tmp_path, "\n".join(NAMES), encoding="utf-16") == NAMES
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, "\n".join(NAMES), encoding="cp1252")


@pytest.mark.parametrize(
    "names", [("0", "180"), ("1", "0"), ("0 degrees", "90 degrees"), ("1 euro", "2 euro"), ("label", "no label")]
)
def test_names_that_look_like_numbering_or_a_heading_stay(tmp_path, names):
    assert read(tmp_path, "\n".join(names)) == names


def test_numbers_sort_as_numbers_and_folder_names_may_be_numbers(tmp_path):
    assert read(tmp_path, str({str(n): f"c{n}" for n in sorted(range(12), key=str)}))[2] == "c2"
    assert read(tmp_path, '{"0": 0, "1": 1, "10": 2, "2": 3}') == ("0", "1", "10", "2")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 a\n1 b\n3 c", "no class 2"),
        ("0,a\n1,b\n1,c", "class 1 is listed twice"),
        ('{"0": "a", "0": "b"}', "listed twice"),
        ('{"2": "a", "1": "b"}', "no class 0"),
        ("0,a\n1,b\nc\n3,d", "“c” lacks a class number"),
        ('["a", null]', "not a name"),
        ('["a", "b"', "neither JSON nor"),
        ("\n\n", "0 names"),
    ],
)
def test_a_doubtful_list_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("text", ["ClassId,SignName", "id\n0\n1"])
def test_a_table_without_names_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="no names"):
        read(tmp_path, text, ".csv")


def test_only_imagenets_background_class_is_added_or_dropped():
    thousand = tuple(f"thing {n}" for n in range(1000))
    assert Labels(("background", *thousand)).fitted(1000, "m").names == thousand
    assert Labels(thousand).fitted(1001, "m").names == ("background", *thousand)
    for names, classes in ((("My classes", *thousand), 1000), (("background", "a", "b"), 2), (thousand, 999)):
        with pytest.raises(InputError, match="labels, but m has"):
            Labels(names).fitted(classes, "m")
