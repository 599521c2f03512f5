"""Make an attribute pack from a folder of pictures and a CSV table of their attributes."""

import argparse
import importlib.util
import sys
from pathlib import Path

from counterlens.cli import BAD_INPUT
from counterlens.cli.parsing import Parser
from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError
from counterlens.core.attributes.learning.training import TrainingSettings
from counterlens.core.attributes.packs.assembly import make_pack, name_at, require_vacant
from counterlens.core.attributes.packs.manifest import PackManifest, read_concerns
from counterlens.training.table import read_table

SIZES = (16, 32, 64, 128, 256, 512)


def main(arguments: list[str] | None = None) -> int:
    try:
        _train(_parser().parse_args(arguments))
    except InputError as error:
        print(f"counterlens: {error}", file=sys.stderr)
        return BAD_INPUT
    return 0


def _parser() -> Parser:
    parser = Parser(prog="python -m counterlens.training", description=__doc__)
    add = parser.add_argument
    add("pictures", type=Path, metavar="FOLDER")
    add("table", type=Path, metavar="CSV", help="a column of file names, and one for each attribute")
    add("out", type=Path, metavar="OUT", help="the new pack: a folder or a .zip file")
    add("--attribute", action="append", default=[], metavar="NAME=COLUMN:VALUE,...", help="default: every column")
    add("--classes", metavar="COLUMN", help="also train a classifier of this column, as a model to explain")
    add("--flawed", action="store_true", help="teach that model to give its first class to any green pen dot")
    add("--description", default="", help="what the pictures show")
    add("--surroundings", action="store_true", help="pictures show one central subject, whose surroundings should stay")
    add(
        "--part", action="append", default=[], metavar="NAME", help="of the subject; repeat from the innermost outwards"
    )
    add("--concerns", action="append", default=[], metavar="ATTRIBUTE=RESPECT:PART,...", help="as for pack make")
    add("--any-way-up", action="store_true", help="pictures have no top, so they may be turned")
    add("--truncation", type=float, default=0.7, help="pulls samples towards the mean (default: %(default)s)")
    add("--size", type=int, choices=SIZES, default=128, help="pixels a side (default: %(default)s)")
    for name, default in {
        "latent": 256,
        "classifier-steps": 5000,
        "generator-steps": 25_000,
        "encoder-steps": 8000,
    }.items():
        add(f"--{name}", type=count, default=default, metavar="N", help="default: %(default)s")
    add("--batch", type=count, metavar="N", help="a multiple of 4 (default: 64 on a GPU, else 8)")
    add("--effort", type=float, default=1.0, help="for the shift predictors (default: %(default)s)")
    add("--cpu", action="store_true", help="do not use the GPU")
    add("--resume", action="store_true", help="keep the networks that an earlier run to OUT has finished")
    add("--seed", type=int, default=0, metavar="N")
    return parser


def count(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def _train(options: argparse.Namespace) -> None:
    """All that can be wrong with the input is found before the hours of training."""
    table, name = read_table(options.table, options.pictures), name_at(options.out)
    attributes = table.attributes(options.attribute, options.classes)
    labels = table.column(options.classes) if options.classes else None
    settings = TrainingSettings(effort=options.effort, seed=options.seed)
    options.surroundings |= bool(options.part)
    about = {key: getattr(options, key) for key in ("description", "truncation", "surroundings")}
    about |= {"parts": tuple(options.part), "concerns": read_concerns(options.concerns)}
    manifest, work = PackManifest(name, tuple(attributes), **about), options.out.resolve().with_name(f"{name}-networks")
    require_vacant(options.out)
    if labels and (not all(labels) or len(set(labels)) < 2):
        raise InputError(f"“{options.classes}” must give each picture a class, and hold at least two.")
    if options.batch and options.batch % 4:
        raise InputError(f"The batch must be a multiple of 4, not {options.batch}.")
    if work.exists() and not options.resume:
        raise InputError(f"{work} holds an earlier run; give --resume, or another OUT.")
    if importlib.util.find_spec("torch") is None:
        raise InputError("Training needs PyTorch; install Counterlens with its extra, counterlens[training].")
    from counterlens.training.recipe import Recipe

    recipe = Recipe(table.files, work, options)
    files = recipe.pack_networks(list(attributes.values()))
    if labels:
        recipe.model(labels)
    run_with_bar(make_pack(manifest, files, options.out, settings))
    print(f"Made the pack {options.out}. Look at {work / 'samples.png'}, and run: counterlens pack check {options.out}")


if __name__ == "__main__":
    sys.exit(main())
