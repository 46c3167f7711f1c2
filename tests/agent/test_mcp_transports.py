import gc
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import anyio
import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from fourdmem import Memory
from fourdmem.cli.main import main

pytestmark = pytest.mark.anyio

MODES = ["auto", "legacy"]
SERVER = [sys.executable, "-m", "fourdmem.agent.mcp"]
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "0"},
}


async def said(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


class Wire:
    """The server's pipes, with no client between that could forgive a stray line."""

    def __init__(self, process):
        self.process = process

    def send(self, method, params, **id_):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | id_
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())["result"]

    def greeted(self):
        self.send("initialize", HELLO, id=1)
        assert "recall with no query" in self.receive()["instructions"]
        self.send("notifications/initialized", {})
        return self

    def call(self, tool, **arguments):
        self.send("tools/call", {"name": tool, "arguments": arguments}, id=2)
        return self.receive()["content"][0]["text"]


@contextmanager
def wire(command=SERVER):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Wire(process).greeted()
        finally:
            process.kill()


def server_with(preparation):
    start = "import runpy; runpy.run_module('fourdmem.agent.mcp', run_name='__main__')"
    return [sys.executable, "-c", f"{preparation}\n{start}"]


@pytest.mark.parametrize("mode", MODES)
async def test_thirty_stores_sent_without_waiting_are_all_there(mode, memory):
    example = json.loads((Path(__file__).parents[2] / "examples/mcp.json").read_text())
    entry = example["mcpServers"]["fourdmem"]
    command = str(Path(sys.executable).with_name(entry["command"]))
    server = StdioServerParameters(command=command, args=entry["args"], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        assert len((await client.list_tools()).tools) == 21
        async with anyio.create_task_group() as calls:
            for number in range(30):
                calls.start_soon(client.call_tool, "store", {"text": f"Łódź finding {number}"})
        assert "Łódź finding" in await said(client, "recall", query="finding")
    assert memory.status().notes == 30


def test_what_was_acknowledged_survives_a_kill(memory):
    with wire() as server:
        oid = server.call("store", text="said and done").split()[0]
    assert memory.cas(oid) == b"said and done"


def test_stdout_holds_only_protocol_when_dependencies_print():
    noisy = (
        "import sys; sys.addaudithook(lambda event, details: event == 'import'"
        " and details[0] in ('mcp', 'onnxruntime', 'numpy') and print('hello', details[0]))"
    )
    with wire(server_with(noisy)) as server:
        assert " good " in server.call("store", text="x")
        server.process.stdin.close()
        assert server.process.stdout.read() == b""


def test_the_handshake_and_modelless_tools_do_not_wait_for_the_model():
    never_loads = (
        "import threading, fourdmem.language.model as model\n"
        "model._load = lambda name: threading.Event().wait()"
    )
    with wire(server_with(never_loads)) as server:
        assert server.call("goal", text="x").startswith("new plan")
        server.process.stdin.close()
        assert server.process.wait(20) == 0


def test_closing_stdin_ends_the_server_and_its_busy_workers(lean):
    with wire() as server:
        assert server.call("harness_math_verify", gold="x+1", answer="1+x") == "true"
        assert server.call("harness_lean", code="def f := 2").startswith("checked")
        endless = {"name": "harness_lean", "arguments": {"code": "#eval IO.sleep 600000"}}
        server.send("tools/call", endless, id=3)
        assert server.call("principle_list")
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert len(family) >= 2
        server.process.stdin.close()
        assert server.process.wait(20) == 0
    alive = psutil.wait_procs(family, timeout=2)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_server_while_stdin_is_open(stop):
    with wire() as server:
        server.process.send_signal(stop)
        assert server.process.wait(20) == 0


@pytest.fixture
def serve(monkeypatch):
    """Runs `fourdmem mcp` in this process, and beside it a client that gets its three pipes."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    monkeypatch.setattr(os, "_exit", sys.exit)

    def run(client, *options):
        with ExitStack() as stack, ThreadPoolExecutor() as threads, monkeypatch.context() as patch:
            pipes = SimpleNamespace()
            for name, ours, theirs in (("stdin", 1, 0), ("stdout", 0, 1), ("stderr", 0, 1)):
                ends = os.pipe()
                setattr(pipes, name, stack.enter_context(os.fdopen(ends[ours], "rw"[ours] + "b")))
                patch.setattr(
                    sys, name, stack.enter_context(os.fdopen(ends[theirs], "rw"[theirs], 1))
                )
            talk = threads.submit(client, pipes)
            talk.add_done_callback(lambda _: pipes.stdin.close())
            if "--http" in options:
                talk.add_done_callback(lambda _: serving and os.kill(os.getpid(), signal.SIGINT))
            serving = True
            try:
                with pytest.raises(SystemExit, match=r"^0$"):
                    main(["mcp", *map(str, options)])
            finally:
                serving = False
                sys.stdout.close()
                sys.stderr.close()
            assert gc.isenabled()
            return talk.result()

    yield run
    gc.unfreeze()
    gc.enable()
    for number, handler in handlers.items():
        signal.signal(number, handler)


def test_the_options_name_the_store_and_the_agent(serve, tmp_path):
    def client(pipes):
        return Wire(pipes).greeted().call("goal", text="x")

    assert serve(client, "--store", tmp_path / "named", "--agent", "ana").startswith("new plan")
    with Memory(tmp_path / "named", agent="ana") as memory:
        assert (memory.status().goal, memory.for_agent("default").status().goal) == ("x", "inbox")


def test_cwd_decides_which_store_is_found(serve, cli, tmp_path, monkeypatch):
    monkeypatch.delenv("FOURDMEM_STORE")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop/.git").mkdir(parents=True)
    serve(lambda pipes: Wire(pipes).greeted().call("goal", text="x"), "--cwd", "shop")
    assert (tmp_path / "shop/.fourdmem/fourdmem.db").exists()
    ran = cli("mcp", "--cwd", "none")
    assert (ran.code, ran.err) == (2, "fourdmem: --cwd none is not a folder\n")


def test_only_the_options_let_lean_run_free_and_name_its_project(serve, tmp_path, monkeypatch):
    def client(pipes):
        return Wire(pipes).greeted().call("harness_lean", code="def f := 2")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fourdmem_harness.lean.is_confined", lambda: False)
    assert serve(client).startswith("refused: ")
    assert str(tmp_path / "none") in serve(client, "--allow-exec", "--project", "none")


def test_the_model_is_loaded_before_any_call_needs_it(serve, monkeypatch):
    loaded = threading.Event()
    monkeypatch.setattr("fourdmem.engine.load_model", lambda _: loaded.set())
    assert serve(lambda _: loaded.wait(20))


def said_on_stderr(pipes, label):
    return pipes.stderr.readline().decode().removeprefix(label).strip()


def post(url, headers, **params):
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO | params}
    headers = {"Accept": "application/json, text/event-stream"} | headers
    # Plain HTTP, so loading certificates would be wasted.
    return httpx2.post(url, json=hello, headers=headers, trust_env=False, verify=False, timeout=60)


def test_http_wants_the_token_and_a_local_host_and_origin(serve, monkeypatch):
    def client(pipes):
        url, token = said_on_stderr(pipes, "serving"), said_on_stderr(pipes, "bearer token:")
        allowed = {"Authorization": f"Bearer {token}"}
        assert url.startswith("http://127.0.0.1:") and len(token) == 43
        assert post(url, allowed).json()["result"]["serverInfo"] == {
            "name": "fourdmem",
            "version": "0.2.0",
        }
        assert post(url, {}).status_code == 401
        assert post(url, {"Authorization": "Bearer wrong"}).status_code == 401
        assert post(url, allowed | {"Host": "example.test"}).status_code == 421
        assert post(url, allowed | {"Origin": "http://example.test"}).status_code == 403
        assert post(url, allowed, padding="x" * 5_000_000).status_code == 200

    monkeypatch.delenv("FOURDMEM_TOKEN", raising=False)
    serve(client, "--http", "--port", "0")


def test_a_port_that_cannot_be_had_is_one_line(serve, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in (taken.getsockname()[1], 70_000):
            ran = cli("mcp", "--http", "--port", port)
            assert ran.code == 3 and ran.err.startswith(f"fourdmem: cannot listen on port {port}: ")


@pytest.mark.parametrize(("mode", "second"), [("legacy", ""), ("auto", "?agent=bo")])
def test_http_connections_keep_their_own_goals(serve, monkeypatch, memory, mode, second):
    async def talk(url):
        headers = {"Authorization": "Bearer chosen"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=60) as web,
            Client(streamable_http_client(url, http_client=web), mode=mode) as ana,
            Client(streamable_http_client(url + second, http_client=web), mode=mode) as bo,
        ):
            await said(ana, "goal", text="ana's")
            await said(bo, "goal", text="bo's")
            return [(await said(each, "goal")).split()[-1] for each in (ana, bo)]

    monkeypatch.setenv("FOURDMEM_TOKEN", "chosen")
    goals = serve(
        lambda pipes: anyio.run(talk, said_on_stderr(pipes, "serving")), "--http", "--port", "0"
    )
    assert goals == ["ana's", "bo's"]
    assert memory.for_agent("bo" if second else "default").status().goal == "bo's"
