"""Loading the embedding model, and what it makes of a text."""

import hashlib
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from fourdmem.errors import UnavailableError
from fourdmem.language import model, model_files
from fourdmem.language.embedder import Embedder
from fourdmem.language.model import load_model
from fourdmem.language.model_files import DEFAULT_MODEL, NoModelError, find_model

REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


def test_a_vector_has_unit_length_whatever_is_embedded_beside_it():
    texts = ["cats", "kittens", "a much longer text about the tax code", "字"]
    embedder = load_model(None)
    together, few = embedder.embed(texts), embedder.embed(texts[:2])
    assert np.array_equal(together, [embedder.embed_one(text) for text in texts])
    assert np.array_equal(few, together[:2])
    assert together @ together[0] == pytest.approx([1, 0.78, 0.05, 0.2], abs=0.1)
    assert np.linalg.norm(together, axis=1) == pytest.approx([1] * 4)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_long_text_is_read_up_to_the_models_limit():
    assert load_model(None).embed_pieces("cat " * 300).shape == (256, 384)
    assert len(load_model(None).embed_pieces("cat" + " " * 4092 + "x y")) == 4


@pytest.mark.parametrize("part", ["tokenizer", "graph"])
def test_a_corrupt_file_is_named(tmp_path, part):
    path = tmp_path / "broken"
    path.write_text("not a model")
    with pytest.raises(UnavailableError) as refusal:
        Embedder(find_model(DEFAULT_MODEL)._replace(**{part: path}))
    assert str(refusal.value).startswith(f"the embedding model file {path} is corrupt; replace it")


def test_a_model_is_known_by_its_weights_wherever_they_lie(tmp_path):
    files = find_model(DEFAULT_MODEL)
    (tmp_path / "moved.onnx").write_bytes(files.graph.read_bytes())
    moved = Embedder(files._replace(graph=tmp_path / "moved.onnx"))
    assert moved.fingerprint == load_model(None).fingerprint == "22972370-b36c7ef60c504494"
    assert moved.embed_pieces("cat").shape == (3, 384)
    assert moved.embed_pieces("cat " * 300).shape == (256, 384)


def test_an_absent_model_is_looked_for_again_after_five_minutes(monkeypatch, caplog):
    asked = []

    def absent(name):
        asked.append((name, now))
        raise NoModelError("offline")

    monkeypatch.setattr(model_files, "find_model", absent)
    monkeypatch.setattr(model, "_failed_at", {})
    monkeypatch.setattr(model.time, "time", lambda: now)
    for now in (1000, 1300, 1301):  # noqa: B007
        assert load_model("some/model") is None
    assert asked == [("some/model", 1000), ("some/model", 1301)]
    assert caplog.messages[0] == "no embedding model, so matching by words only: offline"


def test_a_model_is_loaded_once(monkeypatch):
    found = []
    monkeypatch.setattr(model, "_loaded", {})
    monkeypatch.setattr(model_files, "find_model", lambda name: found.append(name) or "files")
    monkeypatch.setattr("fourdmem.language.embedder.Embedder", lambda files: f"from {files}")
    assert [load_model(None), load_model(None)] == ["from files"] * 2
    assert found == [DEFAULT_MODEL]


def test_a_batch_takes_a_thread_for_each_core_that_we_may_use(monkeypatch):
    embedder, threads = load_model(None), set()

    def embed_one(text):
        threads.add(threading.get_ident())
        time.sleep(0.01)

    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {5}, raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(embedder, "embed_one", embed_one)
    embedder.embed(["text"] * 8)
    assert len(threads) == 1


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """Adds a snapshot to an empty cache, with the real files unless others are given."""
    real = find_model(DEFAULT_MODEL)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(model_files, "_download", lambda name: "downloaded")

    def add(revision, name=DEFAULT_MODEL, file="model_quantized.onnx", **other):
        folder = tmp_path / f"models--{name.replace('/', '--')}" / "snapshots" / revision
        (folder / "onnx").mkdir(parents=True)
        files = real._make([folder / "onnx" / file, folder / "tokenizer.json"])
        for part, path in files._asdict().items():
            if part in other:
                path.write_text(other[part])
            else:
                path.symlink_to(getattr(real, part))
        return files

    return add


def test_only_the_pinned_files_are_the_default_model(snapshot):
    snapshot("0" * 40, graph="other weights")
    snapshot("1" * 40, tokenizer="{}")
    snapshot("2" * 40, file="model.onnx")
    assert find_model(DEFAULT_MODEL) == "downloaded"
    same_files = snapshot("3" * 40)
    assert find_model(DEFAULT_MODEL) == same_files
    pinned = snapshot(REVISION)
    assert find_model(DEFAULT_MODEL) == pinned


def test_another_model_is_taken_at_its_main_branch(snapshot):
    older, main = snapshot("a", "some/model"), snapshot("b", "some/model")
    assert find_model("some/model") == older
    refs = main.tokenizer.parents[2] / "refs"
    refs.mkdir()
    (refs / "main").write_text("b")
    assert find_model("some/model") == main


def test_the_download_asks_for_the_pinned_revision_and_draws_nothing(tmp_path):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.update([self.path] * (DEFAULT_MODEL in self.path))
            self.send_response(200)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
            self.send_header("Content-Length", "4")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"file")

    asked = set()
    program = f"""
from fourdmem.language.model_files import find_model
from huggingface_hub.utils import are_progress_bars_disabled
print(find_model("{DEFAULT_MODEL}").graph.read_text(), are_progress_bars_disabled())
"""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        # The hub draws only on a terminal, or with this variable.
        env["TQDM_POSITION"] = "-1"
        ran = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True)
        hub.shutdown()
    assert ran.stderr.decode() == f"downloading the embedding model {DEFAULT_MODEL}, once\n"
    assert ran.stdout.split() == [b"file", b"False"]
    files = ("onnx/model_quantized.onnx", "tokenizer.json")
    assert asked == {f"/{DEFAULT_MODEL}/resolve/{REVISION}/{file}" for file in files}
