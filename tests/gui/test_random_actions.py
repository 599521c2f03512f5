import pytest
from soak import Soak


@pytest.mark.parametrize("seed", [1, 2])
def test_random_actions_end_with_no_error_and_no_stale_result(qtbot, tmp_path, caplog, seed):
    soak = Soak(seed, tmp_path)
    for _ in range(150):
        soak.act()
    soak.settle()
    soak.check()
    soak.close()
    soak.answerer.stop()
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
