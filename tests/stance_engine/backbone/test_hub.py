"""Downloads, from a stand-in for the hub that each test serves on the loopback interface."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from unittest.mock import Mock

import numpy as np
import pytest
from huggingface_hub import close_session, constants
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter
from safetensors.numpy import save_file

from stance_engine.backbone import fingerprints, hub
from stance_engine.errors import EngineError

COMMIT = "c" * 40
FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"{ }",
    "model.safetensors": bytes(5000),
    "weights.bin": b"x",
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        server, headers = self.server, {}
        server.requests.append(self.path)
        if server.status is None:
            return
        if server.status == 404:
            headers["X-Error-Code"] = "RepoNotFound"
        if self.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in server.files]
            body = json.dumps({"id": "lab/model", "sha": COMMIT, "siblings": siblings}).encode()
        else:
            body = server.files[self.path.rpartition("/")[2]]
            headers |= {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(body).hexdigest()}
        self.send_response(server.status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:1000])
            if len(body) > 1000 and server.stalls:
                server.stalls.pop().wait()
            with suppress(ConnectionError):
                self.wfile.write(body[1000:])

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as served:
        served.status, served.files, served.requests, served.stalls = 200, dict(FILES), [], []
        address = f"http://127.0.0.1:{served.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


class Socks(StreamRequestHandler):
    """A SOCKS 5 proxy with no password (RFC 1928), which connects everyone to the stand-in."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(self.server.greeting)
        if self.server.greeting != b"\5\0":
            return
        self.rfile.read(10)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        self.server.connections += 1
        self.server.hub.finish_request(self.request, self.client_address)


@pytest.fixture
def proxy(server, monkeypatch):
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as served:
        served.hub, served.greeting, served.connections = server, b"\5\0", 0
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        served.address = f"127.0.0.1:{served.server_address[1]}"
        monkeypatch.setenv("ALL_PROXY", f"socks5://{served.address}")
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        close_session()  # the client reads the variables when it is made
        yield served
        close_session()
        served.shutdown()


def download(name="lab/model", revision=None):
    return hub.download(name, lambda done, total: None, revision)


def test_a_download_reports_its_size_and_happens_once(server):
    seen = []
    assert hub.locate("lab/model") is None
    backbone = hub.download("lab/model", lambda done, total: seen.append((done, total)))
    assert (seen[0], seen[-1]) == ((0, 5005), (5005, 5005))
    assert backbone.revision == COMMIT
    assert {file.name for file in backbone.path.iterdir()} == set(FILES) - {"weights.bin"}
    server.requests.clear()
    assert download() == download(revision=COMMIT) == backbone
    assert not server.requests


def test_progress_with_xets_two_bars_never_goes_back(server, monkeypatch):
    def in_xets_way(url, file, *, expected_size, tqdm_class, **_):
        options = {"reconstruction_desc": "", "total": expected_size, "log_level": 0}
        with XetDownloadProgressReporter(tqdm_class=tqdm_class, **options) as bars:
            for received, written in ((0.5, 0), (0.6, 0.2), (1.1, 0.4), (1.1, 1)):
                report = Mock(total_bytes=expected_size, total_bytes_completed=int(written * expected_size))
                report.total_transfer_bytes_completed = int(received * expected_size)
                report.total_bytes_completion_rate = report.total_transfer_bytes_completion_rate = None
                bars.update_progress(report)
        file.write(FILES[url.rpartition("/")[2]])

    monkeypatch.setattr("huggingface_hub.file_download.http_get", in_xets_way)
    seen = []
    hub.download("lab/model", lambda done, total: seen.append(done))
    assert seen == sorted(seen) and {2505, 3005} <= set(seen) and seen[-1] == 5005


def test_what_a_killed_download_left_is_cleared_but_not_what_a_living_one_writes(server, eventually):
    def parts():
        return list(Path(constants.HF_HUB_CACHE).glob(f"*/blobs/{weights}*.incomplete"))

    weights = hashlib.sha256(FILES["model.safetensors"]).hexdigest()
    server.stalls.append(resume := threading.Event())
    script = f"from {hub.__name__} import download; download('lab/model', print)"
    settings = {"HF_ENDPOINT": constants.ENDPOINT, "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    settings |= {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    with subprocess.Popen([sys.executable, "-c", script], env=os.environ | settings) as other:
        try:
            eventually(lambda: not server.stalls)
            with pytest.raises(KeyboardInterrupt):
                hub.download("lab/model", Mock(side_effect=KeyboardInterrupt))
            assert len(parts()) == 1
        finally:
            other.kill()
            resume.set()
    assert len(parts()) == 1
    download()
    assert parts() == []


def test_a_download_goes_through_a_socks_proxy(proxy):
    assert (download().path / "model.safetensors").read_bytes() == FILES["model.safetensors"]
    assert proxy.connections


@pytest.mark.parametrize("greeting", [b"\5\xff", b"HTTP/1.1 400 Bad Request\r\n\r\n", b""])
def test_a_proxy_that_refuses_is_named_as_the_cause(proxy, greeting):
    proxy.greeting = greeting
    with pytest.raises(EngineError, match="the proxy does not connect"):
        download()


@pytest.mark.parametrize("address", ["socks4://ana:secret@{}", "socks://{}", "socks5://ana:secret@{}x"])
def test_a_proxy_of_an_unknown_kind_is_refused_without_showing_its_password(proxy, address, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", address.format(proxy.address))
    with pytest.raises(EngineError, match="must start with") as raised:
        download()
    assert "secret" not in "".join(traceback.format_exception(raised.value))


def test_the_cache_gives_the_named_revision_or_else_the_newest_whole_one(server):
    old = download().path
    new, partial = (shutil.copytree(old, old.with_name(letter * 40)) for letter in "de")
    (partial / "tokenizer.json").unlink()
    for age, folder in enumerate((partial, new, old)):
        os.utime(folder, (0, 1000 - age))
    server.requests.clear()
    assert hub.locate("lab/model").path == new
    (old.parents[1] / "refs").mkdir(exist_ok=True)
    (old.parents[1] / "refs" / "main").write_text(COMMIT)
    assert (
        hub.locate("lab/model") == hub.locate("lab/model", "main") == hub.Backbone("lab/model", old, COMMIT)
    )
    assert hub.locate("lab/model", new.name).path == new
    assert hub.locate("lab/model", partial.name) is hub.locate("lab/model", "v2") is None
    assert hub.locate("lab/other") is hub.locate("lab--model") is None
    assert not server.requests


def test_the_hubs_client_is_not_imported_for_a_folder():
    check = f"from {hub.__name__} import locate; locate('.'); import sys; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert hub.__name__ in imported and "huggingface_hub" not in imported


@pytest.mark.parametrize(
    ("status", "complaint"), [(404, "no public model"), (403, "HTTP 403"), (None, "cannot be reached")]
)
def test_a_failure_says_why(server, status, complaint):
    server.status = status
    with pytest.raises(EngineError, match=complaint):
        download()


def test_offline_says_what_is_missing(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(EngineError, match="lab/model is not on this machine"):
        download()
    assert not server.requests


def test_a_model_with_only_pickled_weights_is_refused(server):
    del server.files["model.safetensors"]
    with pytest.raises(EngineError, match=r"model\.safetensors"):
        download()


def test_a_path_that_is_no_model_is_refused_without_asking_the_hub(server, tmp_path):
    with pytest.raises(EngineError, match="is not a model"):
        download(str(tmp_path))
    with pytest.raises(EngineError, match="neither a folder"):
        download(str(tmp_path / "absent"))
    assert not server.requests


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json"])
def test_a_change_anywhere_in_a_folders_model_is_a_new_revision(file, tiny_backbone, tmp_path):
    folder = shutil.copytree(tiny_backbone().path, tmp_path / "copy")
    save_file({"weight": np.zeros(5000)}, folder / "model.safetensors")
    before = hub.locate(str(folder)).revision
    (folder / "draft").write_bytes((folder / file).read_bytes()[:-1] + b"1")
    (folder / "draft").replace(folder / file)
    assert hub.locate(str(folder)).revision != before


def test_a_folders_revision_follows_its_contents(tiny_backbone, tmp_path):
    original = tiny_backbone()
    folder = shutil.copytree(original.path, tmp_path / "copy")
    assert hub.locate(str(folder)).revision == original.revision
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"1234")
    with pytest.raises(EngineError, match="has changed"):
        download(str(folder), original.revision)


def test_the_older_form_of_a_folders_revision_is_still_found(tmp_path):
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).write_bytes(FILES[name])
    header = json.dumps({"weight": {"dtype": "U8", "shape": [5000], "data_offsets": [0, 5000]}}).encode()
    (tmp_path / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + bytes(5000))
    older = hashlib.sha1(FILES["config.json"] + header + bytes(4096)).hexdigest()
    assert download(str(tmp_path), older).revision == older != download(str(tmp_path)).revision


def test_a_model_is_recognised_in_any_precision_until_it_is_trained_further(tmp_path):
    weights, found = np.random.default_rng(0).normal(size=(96, 96)), []
    for saved in (weights.astype("f4"), weights.astype("f2"), weights.astype("f4") + 0.01):
        save_file({"bert.pooler.dense.weight": saved}, tmp_path / "model.safetensors")
        found.append(fingerprints.of_signs(tmp_path / "model.safetensors"))
    assert found[0] == found[1] != found[2]
