"""Finds the label file that lies beside a model."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import is_file
from counterlens.core.tables.label_files import LABEL_SUFFIXES, read_labels
from counterlens.core.tables.labels import Labels

MODEL_SUFFIXES = (".onnx", ".ort")
LABEL_WORDS = {"label", "labels", "labelmap", "class", "classes", "classnames", "names", "categories", "synset"}
FILLER_WORDS = {"list", "map", "index", "indices", "words", "imagenet"}


def labels_beside(model: Path, fits: Callable[[Labels], bool]) -> tuple[Labels, str] | None:
    """Labels that fit, and their file's name, unless another file or another model leaves room for doubt."""
    found: dict[Labels, str] = {}
    for path in _candidates(model):
        with suppress(InputError):
            if fits(labels := read_labels(path)):
                found.setdefault(labels, path.name)
    return found.popitem() if len(found) == 1 else None


def _candidates(model: Path) -> list[Path]:
    """Files named after the model, as "cells_labels.txt". Plain "labels.txt" counts only beside a single model."""
    files, own_words = sorted(model.parent.glob("[!.]*")), _words(model.stem)
    lists = [path for path in files if _is_label_file(path, own_words)]
    is_alone = sum(path.suffix.lower() in MODEL_SUFFIXES for path in files) <= 1
    return [path for path in lists if own_words <= _words(path.stem)] or (lists if is_alone else [])


def _is_label_file(path: Path, model_words: set[str]) -> bool:
    """A name with any other word, such as "test_labels.csv", is about something else."""
    return (
        path.suffix.lower() in (*LABEL_SUFFIXES, ".json")
        and bool(_words(path.name) & LABEL_WORDS)
        and _words(path.stem) <= model_words | LABEL_WORDS | FILLER_WORDS
        and is_file(path)
    )


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
