import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def store_path(tmp_path, monkeypatch):
    """Every test gets a store of its own, so that none can touch the developer's."""
    path = tmp_path / "store"
    monkeypatch.setenv("FOURDMEM_STORE", str(path))
    for name in (
        "FOURDMEM_AGENT",
        "CLAUDE_PROJECT_DIR",
        "CLAUDE_CODE_SESSION_ID",
        "CODEX_THREAD_ID",
    ):
        monkeypatch.delenv(name, raising=False)
    return path


@pytest.fixture
def memory(store_path):
    from fourdmem import Memory

    with Memory(store_path) as opened:
        yield opened


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which are kept beside the project and never in it."""
    path = Path(__file__).parents[2] / "shared" / "data"
    if not path.is_dir():
        pytest.skip("../shared/data is not here")
    return path


class Ran:
    def __init__(self, code, raw, err):
        self.code, self.raw, self.err = code, raw, err.decode()

    @property
    def out(self):
        return self.raw.decode()

    @property
    def json(self):
        return json.loads(self.raw)


@pytest.fixture
def cli(capfdbinary, monkeypatch):
    """Run a command in this process: quick, and visible to the mutation run."""
    import io

    from fourdmem.cli.main import main

    def run(*words, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capfdbinary.readouterr()
        code = main([str(word) for word in words])
        return Ran(code, *capfdbinary.readouterr())

    return run


@pytest.fixture
def spawn():
    """Run a command in a process of its own, as a user does."""

    def run(*words, stdin=b"", env=(), cwd=None):
        done = subprocess.run(
            [sys.executable, "-m", "fourdmem", *words],
            input=stdin,
            capture_output=True,
            env=os.environ | dict(env),
            cwd=cwd,
            timeout=300,
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def installed_lean():
    """A toolchain. Without one CI fails, and any other run skips."""
    from fourdmem_harness.lean.build import choose_toolchain

    toolchain = choose_toolchain(None)
    if toolchain is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Lean is not installed: run `fourdmem harness setup`")
    return toolchain


@pytest.fixture(scope="session")
def lean(installed_lean):
    """The same, with our REPL built."""
    from fourdmem_harness.lean.build import repl_program

    repl_program(installed_lean)
    return installed_lean


@pytest.fixture
def model_server():
    """An OpenAI-compatible server on loopback, at `.url`, which keeps its `.requests`.

    Set `.answer` to a function from the messages to the reply: its text, or a whole message.
    """
    import threading
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(request)
            answer = server.answer(request["messages"])
            message = {"content": answer} if isinstance(answer, str) else answer
            choice = {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant"} | message,
            }
            usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
            reply = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted"}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply | {"choices": [choice], "usage": usage}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.answer = [], lambda _: ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Browser:
    """Headless Chromium, driven through its DevTools pipe, so that no port is opened."""

    def __init__(self, program, profile):
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
            "--remote-debugging-pipe",
            "--window-size=1300,800",
        ]
        flags += [f"--user-data-dir={profile}", "--host-resolver-rules=MAP * ~NOTFOUND"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.ids, self.events, self.session = count(), [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        data = bytearray()
        while (byte := self.process.stdout.read(1)) != b"\0":
            assert byte, "Chromium quit"
            data += byte
        self.events.append(json.loads(data))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": next(self.ids), "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != request["id"]:
            pass
        return reply["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def read(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return result["result"].get("value")

    def each(self, selector, attribute="textContent"):
        return self.read(f"[...document.querySelectorAll({selector!r})].map(e => e.{attribute})")

    def box(self, selector):
        return self.each(selector, "getBoundingClientRect().toJSON()")[0]

    def click(self, selector, drag=0):
        box = self.box(selector)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for type_, at in (
            ("mousePressed", x),
            ("mouseMoved", x + drag),
            ("mouseReleased", x + drag),
        ):
            self.call(
                "Input.dispatchMouseEvent", type=type_, x=at, y=y, button="left", clickCount=1
            )

    def choose(self, id_, value):
        self.read(
            f"byId({id_!r}).value = {json.dumps(value)};"
            f"byId({id_!r}).dispatchEvent(new Event('input', {{bubbles: true}}))"
        )


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.getenv("CI") else pytest.skip)("Chromium is not on PATH")
    opened = Browser(program, tmp_path_factory.mktemp("profile"))
    yield opened
    # Chromium quits when its pipe closes.
    opened.process.communicate(timeout=60)
