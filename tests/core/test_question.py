from dataclasses import replace

import pytest

from counterlens.core import AttributeChange, AttributeSettings, ModelChoice, SearchSettings, run
from counterlens.core.project.document import Document
from counterlens.core.project.subject import OpenRequest, prepare
from toys import DOTTED, EOSINOPHIL


def open_in(document, **request):
    document.set_subject(run(prepare(document.subject, OpenRequest(**request))))
    return document


@pytest.fixture
def document():
    return open_in(Document(), picture=DOTTED, model=ModelChoice("blood-cells"))


def test_lent_settings_leave_with_the_picture_and_changed_ones_stay(document):
    document.ask(document.question.searching(max_calls=77, check_subsets=True))
    document.ask(document.question.with_search(SearchSettings(target=1, fill="mean", max_calls=5), lent=True))
    document.ask(document.question.searching(time_limit=3))
    assert document.search_settings == SearchSettings(target=1, fill="mean", max_calls=5, time_limit=3)
    open_in(document, picture=EOSINOPHIL)
    assert document.search_settings == SearchSettings(max_calls=77, check_subsets=True, time_limit=3)


def test_the_class_sought_goes_by_its_name_to_another_model(document, tmp_path):
    (labels := tmp_path / "labels.txt").write_text("Monocyte\nb\nc\nd\ne")
    document.ask(document.question.searching(target=3))
    assert open_in(document, model=ModelChoice("blood-cells", labels=labels)).search_settings.target == 0
    document.ask(document.question.searching(target=1))
    assert open_in(document, model=ModelChoice("blood-cells")).search_settings.target == document.ranking()[1].index


def test_a_proposal_ends_with_its_picture_and_the_users_own_changes_stay(document):
    changes = (AttributeChange("Zoom", "up"),)
    document.ask(replace(document.question.changing(changes=changes, towards=1), proposed=changes))
    assert open_in(document, picture=EOSINOPHIL).question.attributes == AttributeSettings()
    document.ask(document.question.changing(changes=changes))
    assert open_in(document, picture=DOTTED).question.attributes.changes == changes


def test_a_picked_background_is_saved_with_its_picture_and_leaves_with_it(document):
    document.ask(replace(document.question, background=(1, 2, 3)))
    document.ask(document.question.with_search(document.to_project().settings))
    assert (document.search_settings.background, document.question.own.background) == ((1, 2, 3), None)
    assert open_in(document, picture=EOSINOPHIL).search_settings.background is None
