"""Whose goal is whose: windows, subagents, their server and their shell."""

import os
import subprocess
import sys

import anyio
import pytest
from mcp import Client

from fourdmem import Memory
from fourdmem.agent.callers import Callers
from fourdmem.agent.mcp.server import Policy, build_server
from fourdmem.caller import Caller
from fourdmem.verbs import find_command

CART, DOCS = "Fix the rounding of the cart total", "Write the guide to installing"


@pytest.fixture
def server(store_path):
    """Starts a connection. Call it with a verb, the call's own data, and arguments."""
    opened = []

    def start():
        opened.append(memory := Memory(store_path))
        memory.catch_up()
        memory.agent.settle()
        callers = Callers(memory, has_window=True)

        def call(name, meta=None, **given):
            verb = find_command([name])
            return callers.serve(name, meta or {}, lambda m: verb.run(Caller("mcp"), m, given)).text

        return call

    yield start
    for memory in opened:
        memory.close()


def announced(window, call, **fields):
    window.send("pre-tool-use", tool_name="mcp__fourdmem__store", tool_use_id=call, **fields)
    return {"claudecode/toolUseId": call}


def texts(notes):
    return [text for _, text in notes]


def test_two_windows_keep_their_own_goals(window, captured):
    one, two = window(os.getpid()), window()
    one.ask(CART)
    assert "rounding" not in two.start()
    two.ask(DOCS)
    one.use("Write", file_path="cart.py")
    two.use("Write", file_path="guide.md")
    one.ask("Also round the tax")
    assert texts(captured(CART)) == [CART, "edited cart.py", "Also round the tax"]
    assert texts(captured(DOCS)) == [DOCS, "edited guide.md"]
    for resume in (two.start("compact"), two.clear(), two.start("resume")):
        assert DOCS in resume and CART not in resume
    assert CART in one.clear()


def test_a_restart_resumes_the_work_of_a_window_that_died(window):
    with subprocess.Popen([sys.executable, "-c", ""]) as client:
        window(client.pid).ask(CART)
    assert CART in window().start()


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [("ok, continue", []), ("Carry on with the tax", ["Carry on with the tax"])],
)
def test_after_a_clear_the_work_goes_on_if_asked(window, captured, memory, prompt, kept):
    agent = window()
    agent.ask(CART)
    agent.clear()
    agent.ask(prompt)
    agent.ask("Also round the tip")
    assert texts(captured()) == [CART, *kept, "Also round the tip"]
    agent.clear()
    agent.ask(DOCS)
    assert texts(captured()) == [DOCS] and len(memory.goals()) == 2


def test_a_goal_just_set_by_hand_goes_to_the_next_conversation_alone(window, captured, memory):
    memory.goal("mend the till")
    window().ask(CART)
    window().ask(DOCS)
    assert texts(captured("mend the till")) == [CART]
    assert texts(captured(DOCS)) == [DOCS]


def test_an_old_goal_is_not_taken_up(window, captured):
    with Memory(now_fn=lambda: 1_700_000_000) as long_ago:
        long_ago.goal("mend the till")
    window().ask(CART)
    assert texts(captured(CART)) == [CART]


def test_a_windows_server_and_its_hooks_agree(window, server, captured):
    one, two = window(), window()
    first, second = server(), server()
    one.ask(CART)
    two.ask(DOCS)
    first("store", announced(one, "1"), text="sum first", kind="good")
    second("goal", announced(two, "2"), text="a better guide")
    two.use("Write", file_path="guide.md")
    one.use("Write", file_path="cart.py")
    assert texts(captured(CART)) == [CART, "sum first", "edited cart.py"]
    assert texts(captured("a better guide")) == [DOCS, "edited guide.md"]


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_subagent_starts_in_its_parents_plan_and_never_moves_it(window, server, captured, client):
    agent, call = window(), server()
    child = {"agent_id": "child", "agent_type": "Explore"}

    def meta(**fields):
        if client == "codex":
            return {"threadId": fields.get("agent_id", agent.session)}
        return announced(agent, f"call {fields}", **fields)

    agent.ask(CART)
    agent.ask("Find the callers of round", **child)
    call("store", meta(**child), text="three callers", kind="good")
    call("goal", meta(**child), text="a side task")
    call("store", meta(), text="the parent's", kind="good")
    agent.send("subagent-stop", last_assistant_message="Side task done.", **child)
    assert texts(captured()) == [CART, "three callers", "the parent's"]
    assert texts(captured("a side task")) == ["Side task done."]


def test_a_server_that_is_told_nothing_follows_its_own_window(window, server, captured):
    mine, other = window(), window(os.getpid())
    call = server()
    mine.ask(CART)
    other.ask(DOCS)
    call("store", text="one", kind="good")
    call("goal", text="round once")
    other.ask("Add a picture of the installer")
    mine.use("mcp_fourdmem_goal", text="round once")
    mine.use("Write", file_path="cart.py")
    mine.clear()
    mine.ask("Speed up the checkout")
    call("store", text="two", kind="good")
    assert texts(captured(CART)) == [CART, "one"]
    assert texts(captured("round once")) == [CART, "edited cart.py"]
    assert texts(captured("Speed up the checkout")) == ["Speed up the checkout", "two"]


def test_a_server_with_a_goal_of_its_own_is_moved_by_no_prompt(window, server, captured):
    agent, call = window(), server()
    agent.ask(CART)
    call("goal", text="mine")
    agent.ask("Also round the tax")
    call("store", text="one", kind="good")
    assert texts(captured("mine")) == ["one"]


def test_a_command_in_an_agents_shell_acts_in_its_goal(window, cli, captured, monkeypatch):
    one, two = window(), window()
    one.ask(CART)
    two.ask(DOCS)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", one.session)
    one.send("pre-tool-use", tool_name="Bash", agent_id="child", agent_type="Plan")
    cli("goal", "a side task")
    one.send("pre-tool-use", tool_name="Bash")
    cli("store", "sum first", "--kind", "good")
    cli("store", "ana's", "--agent", "ana", "--kind", "good")
    assert texts(captured(CART)) == [CART, "sum first"]


def test_what_a_call_showed_is_not_brought_again(window, server):
    agent, call = window(), server()
    agent.ask(CART)
    call("store", announced(agent, "1"), text="The staging database is on port 6543.", kind="good")
    assert not agent.ask("Which port is the staging database on?")
    assert "6543" in window().ask("Which port is the staging database on?")


@pytest.mark.parametrize("knows_the_session", [True, False])
def test_the_hook_of_the_first_release_resumes_the_servers_goal(
    window, server, memory, monkeypatch, knows_the_session
):
    memory.goal("last week's")
    agent = window()
    agent.start()
    if knows_the_session:
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", agent.session)
    server()("goal", text=CART)
    if knows_the_session:
        memory.goal("another window's")
    assert CART in agent.start("compact") and CART in agent.clear()


@pytest.mark.parametrize("by_hand", [True, False])
def test_an_earlier_plan_can_be_chosen_again(window, server, captured, memory, by_hand):
    agent = window()
    agent.ask(CART)
    agent.clear()
    memory.goal(CART) if by_hand else server()("goal", announced(agent, "1"), text=CART)
    agent.ask("Also round the tax")
    assert texts(captured()) == [CART, "Also round the tax"]


def test_a_goal_that_is_not_in_the_store_yet_is_followed(window, server, monkeypatch):
    agent, call = window(), server()
    agent.ask(CART)
    monkeypatch.setattr(Memory, "catch_up", lambda _: None)
    assert CART in call("recall", announced(agent, "1"))


def test_the_server_reads_whose_call_it_is_from_the_wire(window, memory, captured):
    async def store(meta):
        async with Client(build_server(memory, Policy())) as client:
            await client.call_tool("store", {"text": "sum first", "kind": "good"}, meta=meta)

    one, two = window(), window()
    one.ask(CART)
    two.ask(DOCS)
    anyio.run(store, {"threadId": one.session})
    assert texts(captured(CART)) == [CART, "sum first"]


@pytest.mark.parametrize("resumed", [True, False])
def test_a_goal_set_in_a_shell_that_is_told_nothing_is_followed(window, cli, captured, resumed):
    agent = window()
    agent.ask(CART)
    for _ in range(1 + resumed):
        said = cli("goal", "round once").out
    agent.use("run_shell_command", {"llmContent": said}, command="fourdmem goal 'round once'")
    agent.use("Write", file_path="cart.py")
    assert texts(captured("round once")) == [CART, "edited cart.py"]
