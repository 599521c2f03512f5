"""Install the networks that outline objects and recognise taught parts."""

import argparse
from pathlib import Path

from counterlens.cli import parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core.networks import NETWORKS, install_all


def add_arguments(parser: parsing.Parser) -> None:
    megabytes = sum(network.download_megabytes for network in NETWORKS)
    usual = f"download {megabytes} MB from huggingface.co"
    parser.add_argument("--from", dest="folder", type=Path, help=f"a folder with their weights (default: {usual})")


def execute(options: argparse.Namespace) -> int:
    for network in NETWORKS:
        run_with_bar(install_all([network], options.folder))
        print(f"{network.title}, which {network.purpose}, is ready in {network.paths[0].parent}")
    return 0
