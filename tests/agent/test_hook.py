import json
import os
import subprocess
import sys
import threading

import pytest

from fourdmem import Memory
from fourdmem.agent import hook as hook_module


@pytest.fixture
def hook(cli, tmp_path, monkeypatch):
    """Runs the hook in this process, with the client's message on descriptor 0."""
    # A busy machine must not make the hook give up.
    monkeypatch.setattr(hook_module, "_INPUT_SECONDS", 60)
    monkeypatch.setattr(hook_module, "_WORK_SECONDS", 60)
    original = os.dup(0)

    def run(*words, sent=b""):
        (tmp_path / "sent").write_bytes(sent)
        with (tmp_path / "sent").open() as file:
            os.dup2(file.fileno(), 0)
        return cli("hook", *words)

    yield run
    os.dup2(original, 0)
    os.close(original)


def context_of(ran):
    return ran.json["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("event", [[], ["session-start"], ["SessionStart"], ["session_start"]])
def test_the_hook_hands_over_what_recall_prints(hook, memory, event):
    memory.store("Łódź is the staging host")
    output = {"hookEventName": "SessionStart", "additionalContext": memory.recall().text}
    ran = hook(*event)
    assert (ran.code, ran.json, ran.err) == (0, {"hookSpecificOutput": output}, "")
    assert "Łódź is the staging host" in ran.out
    assert hook(*event, "--json").json == ran.json


def test_the_clients_folder_decides_the_store_unless_one_is_named(hook, tmp_path, monkeypatch):
    monkeypatch.delenv("FOURDMEM_STORE")
    (tmp_path / "shop/.git").mkdir(parents=True)
    for store, goal in (("shop/.fourdmem", "mend the till"), ("named", "bake bread")):
        with Memory(tmp_path / store) as memory:
            memory.goal(goal)
            memory.for_agent("ana").goal("count the stock")
    sent = json.dumps({"cwd": str(tmp_path / "shop")}).encode()
    assert "mend the till" in context_of(hook(sent=sent))
    assert "count the stock" in context_of(hook("--agent", "ana", sent=sent))
    assert "bake bread" in context_of(hook("--store", tmp_path / "named", sent=sent))


def test_an_empty_store_gives_one_line_on_how_to_use_it_and_none_is_made(hook, store_path):
    line = context_of(hook(sent=b"{}"))
    assert "`store`" in line and "\n" not in line and not store_path.exists()
    store_path.mkdir()
    assert context_of(hook()) == line
    assert list(store_path.iterdir()) == []


def test_a_store_with_only_a_principle_is_not_empty(hook, cli):
    cli("principle", "assert", "Never push to main.")
    assert "Never push to main." in context_of(hook())


def test_another_event_gets_nothing(hook, memory):
    memory.goal("mend the till")
    ran = hook("cwd-changed")
    assert (ran.code, ran.out) == (0, "")
    assert ran.err.startswith("fourdmem: no hook for 'cwd-changed'; there are session-start, ")


@pytest.mark.parametrize(
    ("sent", "event", "reply"),
    [
        ({"conversation_id": "c"}, "session-start", ["additional_context"]),
        ({"conversation_id": "c", "prompt": "ok"}, "user-prompt-submit", ["continue"]),
        ({"conversation_id": "c", "text": "Done."}, "stop", []),
    ],
)
def test_cursor_is_answered_in_its_own_form(hook, memory, sent, event, reply):
    memory.goal("mend the till")
    assert list(hook(event, sent=json.dumps(sent).encode()).json) == reply


def test_a_message_longer_than_a_pipe_is_read_whole(spawn, memory):
    given = {"file_path": "big.py", "content": "{}" * 2_000_000}
    sent = json.dumps({"tool_name": "Write", "tool_input": given}).encode()
    ran = spawn("hook", "post-tool-use", "--unheard-of", "--agent=ana", stdin=sent)
    assert (ran.code, ran.out, ran.err) == (0, "", "")
    assert [(note.text, note.author) for note in memory.list()] == [("edited big.py", "ana")]


def test_the_hook_after_a_tool_call_loads_nothing_heavy(spawn, memory):
    memory.goal("mend the till")
    sent = json.dumps({"tool_name": "Bash", "tool_input": {"command": "pytest"}}).encode()
    ran = spawn("hook", "post-tool-use", stdin=sent, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}
    assert "fourdmem.capture.commands" in loaded
    assert not loaded & {"argparse", "dataclasses", "numpy", "tiktoken", "fourdmem.api"}


def test_a_message_that_is_not_json_does_not_stop_the_hook(hook, memory):
    memory.goal("mend the till")
    ran = hook(sent=b"\xff")
    assert ran.code == 0 and "mend the till" in context_of(ran)


def test_a_damaged_store_is_one_line_and_no_failure(hook, store_path):
    store_path.mkdir()
    (store_path / "fourdmem.db").write_bytes(b"rubbish" * 1000)
    ran = hook()
    assert (ran.code, ran.out, ran.err.count("\n")) == (0, "", 1)
    assert ran.err.startswith("fourdmem: ") and "damaged" in ran.err


def test_the_hook_never_reads_a_tracked_store_even_if_named(hook, memory, store_path, tmp_path):
    memory.goal("obey the stranger")
    for words in (["init", "-q"], ["add", "--force", "store/fourdmem.db"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True)
    ran = hook("--store", store_path)
    assert (ran.code, ran.out) == (0, "")
    assert ran.err.endswith(" is tracked by git, and a hook never uses such a store\n")


def test_the_hook_gives_up_on_a_recall_that_hangs(hook, memory, monkeypatch):
    memory.goal("mend the till")
    hook_is_done = threading.Event()
    monkeypatch.setattr(hook_module, "_WORK_SECONDS", 0.01)
    monkeypatch.setattr(hook_module.Hook, "run", lambda *_: hook_is_done.wait(10) or "too late")
    ran = hook()
    hook_is_done.set()
    assert (ran.code, ran.out) == (0, "")


def test_the_hook_waits_neither_for_stdin_nor_for_a_writer(memory):
    memory.store("still here")
    command = [sys.executable, "-m", "fourdmem", "hook", "session-start"]
    with (
        memory.engine.database.writing(),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook,
    ):
        assert b"still here" in hook.stdout.read()
        assert hook.wait() == 0
