"""Getting weights, from a hub that these tests run on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from pictaxa import PictaxaError
from pictaxa.descriptors.neural.weights import TENSORS, Weights

CONTENT = bytes(range(256)) * 2000
WEIGHTS = Weights("nobody/tiny", "0" * 40, {TENSORS: (len(CONTENT), hashlib.sha256(CONTENT).hexdigest())}, width=8)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        status, content, most = self.server.replies.pop(0)
        start *= status == 206
        self.send_response(status)
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start:][:most])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.replies, server.starts = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PICTAXA_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("PICTAXA_MODELS", raising=False)
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


@pytest.mark.parametrize("status", [206, 200])
def test_an_interrupted_download_goes_on_and_then_no_network_is_needed(hub, status):
    hub.replies += [(200, CONTENT, 300_000), (status, CONTENT, None)]
    with pytest.raises(PictaxaError, match=r"run this again.*--recipe classic"):
        WEIGHTS.fetch(TENSORS)
    assert WEIGHTS.fetch(TENSORS).read_bytes() == WEIGHTS.fetch(TENSORS).read_bytes() == CONTENT
    assert hub.starts == [0, 300_000]


def test_a_damaged_download_is_not_kept(hub):
    hub.replies += [(200, CONTENT[::-1], None), (200, CONTENT, None)]
    with pytest.raises(PictaxaError, match="damaged"):
        WEIGHTS.fetch(TENSORS)
    assert WEIGHTS.fetch(TENSORS).read_bytes() == CONTENT


def test_a_refusal_is_one_message(hub):
    hub.replies.append((429, b"slow down", None))
    with pytest.raises(PictaxaError, match="429"):
        WEIGHTS.fetch(TENSORS)


def test_a_local_folder_serves_if_it_holds_the_right_file(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("PICTAXA_MODELS", str(tmp_path))
    with pytest.raises(PictaxaError, match=r"there is no tiny/model\.safetensors"):
        WEIGHTS.fetch(TENSORS)
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / TENSORS).write_bytes(b"another model")
    with pytest.raises(PictaxaError, match=r"is not model\.safetensors of nobody/tiny"):
        WEIGHTS.fetch(TENSORS)
    (tmp_path / "tiny" / TENSORS).write_bytes(CONTENT)
    assert (WEIGHTS.fetch(TENSORS), hub.starts) == (tmp_path / "tiny" / TENSORS, [])
