"""Make, train and check attribute packs."""

import argparse
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core import InputError
from counterlens.core.attributes import wording
from counterlens.core.attributes.learning.training import TrainingSettings
from counterlens.core.attributes.packs import manifest as names
from counterlens.core.attributes.packs.assembly import make_pack, name_at, train_pack
from counterlens.core.attributes.packs.manifest import PIXEL_RANGES, PackManifest, read_concerns
from counterlens.core.attributes.packs.pack import Pack, load_pack
from counterlens.core.files import to_json
from counterlens.core.stored.pack import PACK_FORMAT
from counterlens.core.tables.label_files import read_labels
from counterlens.core.tables.writing import aligned

FILES = {
    "generator": (names.GENERATOR, "one network from z to a picture"),
    "mapping": (names.MAPPING, "from z to w, with --synthesis"),
    "synthesis": (names.SYNTHESIS, "from w or styles to a picture"),
    "classifier": (names.JUDGE, "from a picture to one score per attribute"),
    "encoder": (names.ENCODER, "from a picture to its latent; needed for real pictures"),
    "shift": (names.SHIFT, "a shift predictor of your own; then none is trained"),
    "credits": (names.CREDITS, "a text that travels with the pack"),
}
CONCERNS = f"with --part, once for each attribute; the respect is one of {', '.join(names.RESPECTS)}"


def add_arguments(parser: parsing.Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="make|train|check")
    make = actions.add_parser("make", help="assemble a pack from ONNX files, and train its shift predictors")
    add = make.add_argument
    add("out", type=Path, metavar="OUT", help="a new folder, or a .zip file")
    add("--names", type=Path, required=True, metavar="FILE", help="the attributes, one per line")
    for option, (_, description) in FILES.items():
        add(f"--{option}", type=Path, metavar="FILE", required=option == "classifier", help=description)
    add("--description", default="", help="what the pictures show")
    add("--pixels", choices=PIXEL_RANGES, default=PIXEL_RANGES[0], help="the networks' values (default: %(default)s)")
    add("--truncation", type=float, default=1.0, help="below 1, samples are pulled towards the mean")
    add("--surroundings", action="store_true", help="pictures show one central subject, whose surroundings should stay")
    add("--cause", action="append", default=[], metavar="CAUSE=EFFECT", help="EFFECT may follow; may be repeated")
    add(
        "--part", action="append", default=[], metavar="NAME", help="of the subject; repeat from the innermost outwards"
    )
    add("--concerns", action="append", default=[], metavar="ATTRIBUTE=RESPECT:PART,...", help=CONCERNS)
    train = actions.add_parser("train", help="train a pack's shift predictors again")
    check = actions.add_parser("check", help="load a pack, and show what it holds and how well it works")
    for action in (train, check):
        action.add_argument("pack", metavar="PACK", help="a name, a folder or a zip archive")
    train.add_argument("--out", type=Path, help="a new folder or .zip file (default: in place)")
    defaults = TrainingSettings()
    for add in (make.add_argument, train.add_argument):
        add("--gamma", type=float, default=defaults.gamma, help="weight of a shift's length (default: %(default)s)")
        add("--effort", type=float, default=defaults.effort, help="scales the training time (default: %(default)s)")
        add("--seed", type=int, default=defaults.seed, metavar="N")
    for action in (make, train, check):
        action.add_argument("--json", action="store_true", help="print the report as JSON")


def execute(options: argparse.Namespace) -> int:
    if options.action != "check":
        settings = TrainingSettings(options.gamma, options.effort, options.seed)
        if options.action == "make":
            files = {name: path for option, (name, _) in FILES.items() if (path := getattr(options, option))}
            run_with_bar(make_pack(_manifest(options), files, options.out, settings))
        else:
            run_with_bar(train_pack(options.pack, options.out, settings))
    pack = run_with_bar(load_pack(getattr(options, "out", None) or options.pack))
    networks = pack.networks
    facts = {**networks.size._asdict(), "latent": networks.latent_shape, "encoder": bool(networks.encoder)}
    print(to_json(PACK_FORMAT.dump(pack.manifest) | facts) if options.json else _report(pack))
    return 0


def _manifest(options: argparse.Namespace) -> PackManifest:
    causes: dict[str, tuple[str, ...]] = {}
    for text in options.cause:
        cause, _, effect = map(str.strip, text.partition("="))
        if not effect:
            raise InputError(f"“{text}” is no cause and effect; write CAUSE=EFFECT.")
        causes[cause] = (*causes.get(cause, ()), effect)
    return PackManifest(
        name=name_at(options.out),
        attributes=read_labels(options.names).names,
        description=options.description,
        pixels=options.pixels,
        truncation=options.truncation,
        surroundings=options.surroundings or bool(options.part),
        causes=causes,
        parts=tuple(options.part),
        concerns=read_concerns(options.concerns),
    )


def _report(pack: Pack) -> str:
    manifest, networks = pack.manifest, pack.networks
    pictures = "its own samples and real pictures" if networks.encoder else "its own samples only (it has no encoder)"
    lines = [f"The pack {manifest.name} works on {pictures}, at {networks.size.width}×{networks.size.height} pixels."]
    if manifest.surroundings and not pack.survey.subject:
        lines.append("No subject stands out from its surroundings, so they may change too.")
    rows = [["Attribute", "Share of samples"], *wording.prevalence(manifest.attributes, pack.survey.logits)]
    if pack.anatomy:
        lines.append(f"It finds its parts by their colours, so they are model-labelled: {', '.join(manifest.parts)}.")
        rows = [[*row, cell] for row, cell in zip(rows, ["Changes", *wording.concerns(manifest)], strict=True)]
    elif networks.encoder:
        lines.append("It knows no parts, so on a real picture a change may reach beyond its attribute.")
    lines += ["", aligned(rows)]
    if report := manifest.report:
        lines += ["", f"Trained in {report.seconds:.0f} s with gamma {report.gamma:g}. On new samples:"]
        lines.append(aligned([wording.QUALITY_HEADER, *map(wording.quality, report.quality)]))
    return "\n".join(lines)
