"""A headline names only what caused the change."""

from dataclasses import replace

import pytest

import toys
from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    attribute_summary,
    explain_attributes,
    load_model,
    open_attributes,
    read_picture,
    run,
)
from counterlens.core.attributes.wording import firmness
from counterlens.core.examples import EXAMPLES


def test_pushing_the_pen_dot_out_of_the_frame_is_not_taken_for_an_effect_of_zoom():
    model, picture = run(load_model("blood-cells-flawed")), read_picture(toys.DOTTED)
    zoomed = run(explain_attributes(model, picture, AttributeSettings(changes=(AttributeChange("Zoom", "up", 0.6),))))
    assert zoomed.class_changed and "out of the frame" in attribute_summary(zoomed)["sentence"]
    assert firmness(zoomed).word == "Weak"
    proposed = run(explain_attributes(model, picture, AttributeSettings(towards="Neutrophil")))
    assert not proposed.outcome.by_cutting_off


@pytest.fixture(scope="module")
def ask():
    model = run(load_model("blood-cells"))
    census, picture = run(open_attributes(model, "blood-cells")), read_picture(EXAMPLES[1].picture)
    return lambda **question: attribute_summary(
        run(explain_attributes(model, picture, AttributeSettings("blood-cells", **question), census=census))
    )


def test_a_new_colour_of_the_cytoplasm_is_not_said_to_move_the_nucleus(ask):
    assert not {"Segmented nucleus", "Loose chromatin"} & set(
        ask(changes=(AttributeChange("Blue cytoplasm", "up"),))["side_effects"]
    )


def test_changes_that_did_not_help_are_not_named(ask):
    table = ask(towards="Basophil")
    idle = [row["name"] for row in table["contributions"] if row["value"] < 0.01]
    assert table["class_changed"] and idle and not any(name in table["sentence"] for name in idle)


def test_a_third_class_is_no_answer(ask):
    assert ask(towards="Lymphocyte")["sentence"].startswith("Lymphocyte is not reached")


def test_only_a_clear_change_to_the_class_asked_for_is_firm():
    model, picture = run(load_model("blood-cells")), read_picture(toys.NEUTROPHIL)
    result = run(explain_attributes(model, picture, AttributeSettings("blood-cells", towards="Eosinophil")))

    def word(*ends, threshold=None):
        traces = [
            replace(trace, probabilities=(trace.probabilities[0], end), threshold=threshold)
            for trace, end in zip(result.traces, ends, strict=False)
        ]
        return firmness(replace(result, traces=tuple(traces))).word

    assert [firmness(result).word, word(0.2, 0.7), word(0.4, 0.5)] == ["Firm", "Firm", "Weak"]
    assert [word(end, threshold=0.5) for end in (0.1, 0.45)] == ["Firm", "Weak"]
    assert firmness(replace(result, target_reached=False)).word == "No answer"
