import pytest
from soak import Soak


@pytest.mark.parametrize("seed", [1, 2])
def test_random_actions_end_with_no_error_and_no_stale_result(qtbot, tmp_path, caplog, seed):
    soak = Soak(seed, tmp_path)
    for _ in range(150):
        soak.act()
    soak.settle()
    soak.check()
    actions = {name: number for name, number in soak.tally.items() if not name.startswith("(")}
    assert sum(actions.values()) == 150 and len(actions) >= 20
    # Whether any result was on show meanwhile depends on the machine's pace, but the window must still give one.
    checked = soak.tally["(current results checked)"]
    soak.explain_an_example()
    assert soak.tally["(current results checked)"] == checked + 1
    soak.close()
    soak.answerer.stop()
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
