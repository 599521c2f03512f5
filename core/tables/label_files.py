"""Label lists, in the forms that training tools write and people type."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import read_text
from counterlens.core.names import TERMINAL_CODE, plain_name
from counterlens.core.tables.label_tables import SYNSET, entries_in_lines, in_index_order, with_ids
from counterlens.core.tables.labels import Entry, Labels

LABEL_SUFFIXES = (".txt", ".csv", ".tsv", ".names", ".labels", ".yaml", ".yml", ".py")
"""Besides .json, which other kinds of file have too."""
MAX_MEGABYTES = 16
MAX_CLASSES = 100_000
LIST_KEYS = ("id2label", "label_names", "names", "labels", "classes", "class_names", "class_indices", "label2id")
NAME_KEYS = ("name", "label", "class_name", "display_name")
INDEX_KEYS = ("id", "index", "class_id")
STRUCTURED = re.compile(r"""(?:\w+\s*=\s*)?(\{.*|\[\s*["'\[{\d\]].*|\[\s*)""", re.DOTALL)


def read_labels(path: Path) -> Labels:
    """Raises `InputError` for a list that could be read in two ways, or whose numbers have a gap."""
    text = read_text(path, most_megabytes=MAX_MEGABYTES)
    return parse_labels(text, path.name, path.suffix.lower())


def parse_labels(text: str, source: str, suffix: str = "") -> Labels:
    text = TERMINAL_CODE.sub("", text)  # They would hide the numbers and the structure too.
    try:
        if "\0" in text:
            raise InputError("it is not text")
        if suffix in (".yaml", ".yml"):
            entries = _entries(_yaml(text))
        elif structured := STRUCTURED.fullmatch(text.strip()):
            entries = _entries(_literal(structured[1]))
        elif suffix == ".json":
            entries = _entries(_literal(text))
        else:
            entries = entries_in_lines(text, is_table=suffix in (".csv", ".tsv"))
        if not 0 < len(entries) <= MAX_CLASSES:
            raise InputError(f"it holds {len(entries):,} names, and a model may have 1 to {MAX_CLASSES:,}")
        if not any(name for name, *_ in entries):
            raise InputError("it holds no names")
    except InputError as error:
        raise InputError(f"{source} cannot be read as class names: {error}.") from error
    return Labels.of(entries)


def labels_in_data(data: object) -> Labels:
    """The names in a list, in a map from numbers to names or back, or under one of a config's usual keys."""
    return Labels.of(_entries(data))


def _entries(data: object) -> list[Entry]:
    if isinstance(data, dict):
        by_key = {str(key).casefold(): value for key, value in data.items()}
        data = next((by_key[key] for key in LIST_KEYS if isinstance(by_key.get(key), list | dict)), data)
    if isinstance(data, list | tuple):
        indices = [_field(each, INDEX_KEYS) for each in data]
        if data and all(map(_is_index, indices)):
            return _in_order(indices, data)
        return _described(data)
    if isinstance(data, dict):
        # Keras maps folder names to numbers, and those names may be numbers too.
        if all(type(value) is int for value in data.values()) and not all(type(key) is int for key in data):
            return _in_order(list(data.values()), list(data))
        if all(map(_is_index, data)):
            return _in_order(list(data), list(data.values()))
        if all(SYNSET.fullmatch(str(key)) for key in data):
            return [(_name(data[key]), key) for key in sorted(data)]
    raise InputError("it holds neither a list of names nor a map between names and class numbers")


def _in_order(indices: Sequence[Any], classes: Sequence[Any]) -> list[Entry]:
    return in_index_order(list(zip(map(int, indices), _described(classes, indices), strict=True)))


def _described(classes: Sequence[Any], indices: Sequence[Any] = ()) -> list[Entry]:
    """A class may be a name, a synset with a name, or a map that holds further ids."""
    names = [_name(each) for each in classes]
    if all(isinstance(each, list | tuple) for each in classes):
        return with_ids(names, [("", [synset for synset, _ in classes])])
    keys = classes[0] if classes and isinstance(classes[0], dict) else ()
    columns = [(str(key), [_field(each, (key,)) for each in classes]) for key in keys]
    plain = [(key, cells) for key, cells in columns if all(type(cell) in (str, int) for cell in cells)]
    return with_ids(names, [(key, cells) for key, cells in plain if cells not in (names, list(indices))])


def _name(entry: Any) -> str:
    if isinstance(entry, list | tuple) and len(entry) == 2 and SYNSET.fullmatch(str(entry[0])):
        entry = entry[1]
    name = _field(entry, NAME_KEYS) if isinstance(entry, dict) else entry
    if type(name) not in (str, int):
        raise InputError(f"“{str(entry)[:40]}” is not a name")
    return plain_name(str(name))


def _field(entry: object, keys: tuple[str, ...]) -> Any:
    return next((entry[key] for key in keys if key in entry), None) if isinstance(entry, dict) else None


def _is_index(value: object) -> bool:
    return bool(re.fullmatch(r"\s*[0-9]{1,9}\s*", str(value)))


def _literal(text: str) -> object:
    """JSON, or else a Python list or dict."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as not_json:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InputError(f"it is neither JSON nor a Python list or dict ({first_line(not_json)})") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(unique := dict(pairs)) < len(pairs):
        raise InputError(f"“{Counter(key for key, _ in pairs).most_common(1)[0][0]}” is listed twice")
    return unique


def _yaml(text: str) -> object:
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)  # Reads only text, so that a class called "no" stays a name.
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"it is not YAML ({first_line(error)})") from error
