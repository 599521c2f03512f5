import pytest

import folders


@pytest.fixture
def plan(tmp_path):
    return folders.spotted(tmp_path, 12)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
