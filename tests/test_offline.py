"""Nothing leaves the machine. The app runs with `CI` unset, under strace, in a network namespace with no route."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

UNSHARE = ["unshare", "--map-root-user", "--net"]
USE_THE_NETWORKS = """
from counterlens.cli import main
from counterlens.core import examples, read_picture, tracing
assert main(["networks"]) == 0 and tracing.outline_at(read_picture(examples.EXAMPLES[0].picture), (64, 64)).area
"""
CONTROL = """
import socket
with socket.create_server(("127.0.0.1", 0)) as own:
    socket.create_connection(own.getsockname()).close()
"""


@pytest.fixture
def watch(tmp_path, data_folder):
    """Runs Python, and gives its output, its attempts to use the network, and the files that it left."""
    if not all(map(shutil.which, ["unshare", "strace", "ip"])) or subprocess.call([*UNSHARE, "true"]):
        pytest.skip("needs Linux with strace, iproute2 and the right to make a network namespace")

    def watch(*arguments):
        home, log = tmp_path / "home", tmp_path / "strace.log"
        home.mkdir()
        # Nothing is inherited: neither CI, nor the switches that importing the app has set in this process.
        environment = {"PATH": os.environ["PATH"], "QT_QPA_PLATFORM": "offscreen", "COUNTERLENS_DATA": data_folder}
        environment |= {"HOME": home, "TMPDIR": home}
        isolate = [*UNSHARE, "sh", "-c", 'ip link set lo up && [ -z "$(ip route)" ] && exec "$@"', "-"]
        strace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=%network", "--output", log]
        command = [*isolate, *strace, sys.executable, *arguments]
        output = subprocess.check_output(command, env=environment, cwd=home, text=True, timeout=300)
        attempts = re.findall(r".*(?:connect|send\w*)\(.*(?:AF_INET|resolve).*", log.read_text())
        return output, attempts, [path for path in home.rglob("*") if path.is_file() and "fontconfig" not in path.parts]

    return watch


@pytest.mark.parametrize("model", ["blood-cells", "mobilenet-v2"])
def test_the_app_attempts_no_connection_and_leaves_no_telemetry(watch, data_folder, request, model):
    if model == "mobilenet-v2":
        request.getfixturevalue("mobilenet")
    output, attempts, files = watch(Path(__file__).with_name("use_the_app.py"), model)
    assert f"The window explained {model}" in output
    assert (attempts, files) == ([], [])
    written = {path.name for path in data_folder.rglob("*.*") if not path.match("work/results/*.kept")}
    assert written <= {"window.ini", "mobilenet-v2.onnx", "errors.log"}
    assert (data_folder / "errors.log").read_text() == ""


def test_the_installed_networks_attempt_no_connection(watch, networks):
    assert watch("-c", USE_THE_NETWORKS)[1:] == ([], [])


def test_the_watch_sees_a_connection_and_a_stray_file(watch):
    _, attempts, files = watch("-c", CONTROL + "open('stray', 'w')")
    assert "127.0.0.1" in attempts[0]
    assert [path.name for path in files] == ["stray"]
