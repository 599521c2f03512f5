"""The first download, from a stand-in hub on loopback."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from counterlens.core import Cancelled, InputError, Stop, load_model, run
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.models.hub import HubFile, download

CONTENT = bytes(range(250)) * 4000
FILE = HubFile("some/model", "a" * 40, "weights.bin", 1000, hashlib.sha256(CONTENT).hexdigest())


def point_hub_at(monkeypatch, port):
    monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{port}")
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", constants.ENDPOINT + "/{repo_id}/{revision}/{filename}"
    )


@pytest.fixture
def hub(monkeypatch):
    """Sends half of the file, and the rest once `hub.go_on` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.headers.append(self.headers)
            self.send_response(200)
            for header in {"ETag": '"1"', "X-Repo-Commit": FILE.revision, "Content-Length": len(CONTENT)}.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT[:600_000])
            server.go_on.wait(20)
            self.wfile.write(CONTENT[600_000:])

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.go_on, server.headers = threading.Event(), []
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    point_hub_at(monkeypatch, server.server_port)
    yield server
    server.go_on.set()
    server.shutdown()
    server.server_close()


def test_a_download_reports_progress_and_sends_no_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "the-users-own")
    halfway = lambda progress: 0 < progress.done < progress.total and hub.go_on.set()  # noqa: E731
    assert run(download(FILE, "toy"), on_progress=halfway) == CONTENT
    assert hub.go_on.is_set()
    assert [headers["Authorization"] for headers in hub.headers] == [None, None]


def test_a_stuck_download_can_be_cancelled(hub):
    stop = Stop()
    with pytest.raises(Cancelled):
        run(download(FILE, "toy"), stop=stop, on_progress=lambda progress: progress.done and stop.request())


def test_other_weights_are_discarded(hub, data_folder):
    hub.go_on.set()
    with pytest.raises(InputError, match="checksum"):
        run(load_model("mobilenet-v2"))
    assert not list(data_folder.rglob("*.onnx"))


def test_no_network_is_named_as_the_cause(monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        point_hub_at(monkeypatch, unanswered.getsockname()[1])
        with pytest.raises(InputError, match=r"must be downloaded once.*network connection"):
            run(load_model("mobilenet-v2"))


def test_a_present_model_never_calls_the_hub(mobilenet, hub):
    assert run(load_model("mobilenet-v2")).labels.names[245] == "French bulldog"
    assert hub.headers == []


def test_a_carried_model_is_not_downloaded(tmp_path, monkeypatch):
    monkeypatch.setattr("counterlens.core.models.catalog.RESOURCES", tmp_path)
    model, carried = BUILT_IN["mobilenet-v2"], tmp_path / "models" / "mobilenet-v2.onnx"
    assert model.needs_download
    carried.parent.mkdir()
    carried.touch()
    assert model.path == carried and not model.needs_download
