"""Whether the photo edits proposed towards a picture's second class all raise its score, and how often they reach it.

python benchmarks/edit_proposals.py PICTURES --model blood-cells --count 60
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np

from counterlens.core import AttributeSettings, Classifier, InputError, load_model, run
from counterlens.core.attributes.explainer import AttributeExplainer
from material import pictures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--model", default="blood-cells")
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--half", choices=["tuned", "reported"], default="reported")
    parser.add_argument("--strengthen", action="store_true")
    options = parser.parse_args()
    classifier = run(load_model(options.model))
    results, refused, calls = [], 0, []
    for picture, _ in pictures(options.source, options.count, half=options.half):
        explainer = AttributeExplainer(classifier, picture, None, AttributeSettings())
        second = classifier.ranking(explainer.logits, 2)[1].index
        with patch.object(Classifier, "__call__", autospec=True, side_effect=Classifier.__call__) as spy:
            try:
                results.append(run(explainer.explain(AttributeSettings(towards=second, strengthen=options.strengthen))))
            except InputError:
                refused += 1
        calls.append(sum(len(call.args[1]) for call in spy.call_args_list))
    lowering = [sum(row.value < 0 for row in each.contributions) for each in results]
    print(f"{len(calls)} pictures, {refused} without a proposal; {np.mean(calls):.0f} model calls each, with the table")
    print(f"{sum(lowering)} of {sum(len(each.contributions) for each in results)} edits lower the score, ", end="")
    print(f"in {np.count_nonzero(lowering)} tables; {sum(each.target_reached for each in results)} reach the class")
    print(f"Mean gain: {100 * sum(each.after - each.before for each in results) / len(calls):.1f} points")


if __name__ == "__main__":
    main()
