import os
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import counterlens.core as counterlens
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.networks import NETWORKS, install_all
from toy_packs import make_toy_pack

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
INSTALLED_NETWORKS = all(each.is_ready for each in NETWORKS) and NETWORKS[0].paths[0].parent.resolve()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips, unless the reason is expected")
    parser.addoption("--expect-skip", action="append", default=[], metavar="TEXT", help="part of such a reason")


def fail_unexpected_skip(report, config):
    if report.skipped and config.getoption("no_skips"):
        reason = report.longrepr[2]
        if not any(text in reason for text in config.getoption("expect_skip")):
            report.outcome, report.longrepr = "failed", f"This run expects no such skip. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return fail_unexpected_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return fail_unexpected_skip((yield), collector.config)


@pytest.fixture
def qtbot(qtbot):
    """The usual five seconds are too few on a busy machine."""
    qtbot.waitUntil = partial(qtbot.waitUntil, timeout=60_000)
    return qtbot


@contextmanager
def cached_downloads(config):
    """The data folder is one in pytest's cache, which one worker at a time fills."""
    folder = config.cache.mkdir("counterlens")
    with FileLock(folder / "lock"), pytest.MonkeyPatch.context() as patch:
        patch.setenv("COUNTERLENS_DATA", str(folder))
        yield


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """No test sees or changes the user's own settings and models."""
    monkeypatch.setenv("COUNTERLENS_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real test files in ../shared")
    return folder


@pytest.fixture(scope="session")
def cells():
    return counterlens.run(counterlens.load_model("blood-cells"))


@pytest.fixture(scope="session")
def blood(cells):
    """The bundled pack, ready for `cells`."""
    return counterlens.run(counterlens.open_attributes(cells, "blood-cells"))


@pytest.fixture(scope="session")
def toy_pack(tmp_path_factory):
    """A trained pack of tinted stripes. Copy it before changing it."""
    return make_toy_pack(tmp_path_factory.mktemp("packs"))


@pytest.fixture(scope="session")
def mobilenet_file(request):
    """The real download, kept in pytest's cache."""
    with cached_downloads(request.config):
        try:
            counterlens.run(counterlens.load_model("mobilenet-v2"))
        except counterlens.InputError as error:
            if "could not be reached" not in str(error):
                raise
            pytest.skip(str(error))
        return BUILT_IN["mobilenet-v2"].path


@pytest.fixture
def mobilenet(mobilenet_file):
    """`mobilenet-v2`, present as after its first use."""
    path = BUILT_IN["mobilenet-v2"].path
    path.parent.mkdir(parents=True)
    shutil.copy(mobilenet_file, path)
    return counterlens.run(counterlens.load_model("mobilenet-v2"))


@pytest.fixture(scope="session")
def network_files(request):
    """The folder of the real helper networks: the installed ones, or else a download that pytest's cache keeps."""
    if INSTALLED_NETWORKS:
        return INSTALLED_NETWORKS
    with cached_downloads(request.config):
        try:
            counterlens.run(install_all(NETWORKS))
        except counterlens.InputError as error:
            if "could not be reached" not in str(error):
                raise
            pytest.skip(f"needs the helper networks from the model hub. {error}")
        return NETWORKS[0].paths[0].parent


@pytest.fixture
def networks(network_files, data_folder):
    """The helper networks, present as after `counterlens networks`. As links, they are loaded once for all tests."""
    data_folder.mkdir(exist_ok=True)
    (data_folder / "networks").symlink_to(network_files)
