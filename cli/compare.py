"""Compare SEDC with LIME, Kernel SHAP and occlusion on one picture."""

import argparse
from dataclasses import asdict

from counterlens.cli import explain, parsing
from counterlens.cli.progress import run_with_bar
from counterlens.core.api import summary
from counterlens.core.comparisons.methods import REPEATS, SAMPLES, MethodComparison, compare_methods
from counterlens.core.comparisons.sheets import comparison_summary, nothing_found, stability_text
from counterlens.core.files import to_json
from counterlens.core.models.scales import percent


def add_arguments(parser: parsing.Parser) -> None:
    parser.add_argument("--samples", type=int, default=SAMPLES, help="for LIME and Kernel SHAP (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=REPEATS, help="runs of each method (default: %(default)s)")
    explain.add_question_options(parser)


def execute(options: argparse.Namespace) -> int:
    settings = parsing.search_settings(options)
    explainer, _ = explain.make_explainer(options)
    task = compare_methods(explainer, settings, samples=options.samples, repeats=options.repeats)
    comparison = run_with_bar(task)
    if options.json:
        methods = [asdict(method) for method in comparison.methods]
        print(to_json({"methods": methods, "repeats": comparison.repeats, "sedc": summary(comparison.explanation)}))
    else:
        print(_table(comparison))
    return 0 if comparison.explanation.found else 1


def _table(comparison: MethodComparison) -> str:
    line, explanation = "{:12} {:>8} {:>17} {:>9} {:>18} {:>7}  {}".format, comparison.explanation
    rows = [line("Method", "Seconds", "Stability: seeds", "re-saved", "Changes the class", "firmly", "Top segments")]
    for each in comparison.methods:
        stabilities = map(stability_text, (each.stability, each.resaved_stability))
        shares = map(percent, (each.share_changing_class, each.share_firm))
        top = ", ".join(map(explanation.scene.name, each.top)) or nothing_found(each, explanation)[0]
        rows.append(line(each.name, f"{each.seconds:.2f}", *stabilities, *shares, top))
    rows += ["", comparison_summary(comparison)]
    if reliance := explanation.reliance:
        rows += ["", explain.reliance_text(reliance)]
    return "\n".join(rows)
