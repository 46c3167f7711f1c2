import json
import threading
from functools import partial

import anyio
import pytest
from mcp import Client

from fourdmem.agent.mcp.server import Policy, build_server
from fourdmem.language.tokens import count_tokens
from fourdmem_harness import Outcome, Verdict

pytestmark = pytest.mark.anyio

GOAL = "prove Hilbert 4D encode/decode is bijective"


class Caller:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, *, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        (block,) = result.content
        assert (result.is_error, result.structured_content) == (fails, None), block.text
        return block.text


@pytest.fixture
async def call(memory):
    async with Client(build_server(memory, Policy())) as client:
        yield Caller(client)


@pytest.fixture
def unconfined(monkeypatch):
    monkeypatch.setattr("fourdmem_harness.lean.is_confined", lambda: False)


async def listed(client):
    tools = (await client.list_tools()).tools
    return {tool.name: tool.model_dump(by_alias=True, exclude_none=True) for tool in tools}


async def test_the_tool_list_is_fixed_and_cheap(call):
    tools = await listed(call.client)
    assert " ".join(sorted(tools)) == (
        "ascend cas descend fact follow forget go goal harness_lean harness_math_verify"
        " harness_mini_swe judge look mark note principle_assert principle_list recall slice step"
        " store"
    )
    assert count_tokens(json.dumps({"tools": list(tools.values())})) <= 2200
    assert tools["judge"] == {
        "name": "judge",
        "description": "Correct a wrong judgment, or close a to-do.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "oid": {"type": "string", "description": "a note's id"},
                "kind": {
                    "type": "string",
                    "enum": ["good", "bad", "done"],
                    "description": "bad hides it",
                },
                "goal": {"type": "string", "description": "act in that plan"},
            },
            "required": ["oid", "kind"],
        },
        "annotations": {"destructiveHint": False, "openWorldHint": False},
    }
    assert tools["recall"]["inputSchema"]["properties"]["budget"]["type"] == "integer"
    assert tools["recall"]["inputSchema"]["properties"]["all_goals"]["type"] == "boolean"
    loaded = {name: tool["_meta"] for name, tool in tools.items() if "_meta" in tool}
    assert loaded == {name: {"anthropic/alwaysLoad": True} for name in ("store", "recall")}
    assert tools["look"]["inputSchema"] == {"type": "object", "properties": {}}
    assert tools["look"]["annotations"] == {"readOnlyHint": True, "openWorldHint": False}
    hints = {name: tool["annotations"] for name, tool in tools.items()}
    assert {name: each for name, each in hints.items() if each.get("destructiveHint")} == {
        "forget": {"destructiveHint": True, "openWorldHint": False},
        "harness_mini_swe": {"destructiveHint": True, "openWorldHint": True},
    }


async def test_tools_marked_read_only_change_nothing(call, memory):
    oid = (await call("store", text="a note")).split()[0]
    arguments = {"cas": {"oid": oid}, "harness_math_verify": {"gold": "1", "answer": "1"}}
    tools, before = await listed(call.client), list(memory.export())
    reading = [name for name, tool in tools.items() if tool["annotations"].get("readOnlyHint")]
    assert len(reading) == 7
    for name in set(reading) - {"harness_lean"}:
        await call(name, **arguments.get(name, {}))
    assert list(memory.export()) == before


async def test_the_work_loop(call):
    await call("goal", text=GOAL)
    stored = await call("store", text="Hilbert encode/decode is a bijection on Lattice4.")
    assert stored.startswith("748940cb good w=+") and count_tokens(stored) <= 20
    assert await call("store", text="cats", kind="bad", replaces="", lean=None) != ""
    assert "cats" not in await call("recall") and "cats" in await call("recall", kind="bad")
    assert await call("judge", oid="748940cb", kind="good") == "748940cb good w=+8"
    await call("store", text="The bijection needs five bits an axis.", replaces="748940cb")
    assert "Lattice4" not in await call("recall", query="bijection")
    assert "five bits" not in await call("recall", as_of="2020-01-01")
    await call("goal", text="bake bread")
    assert "five bits" in await call("recall", query="bits an axis", all_goals=True, budget=99)
    await call("forget", oid="748940cb")
    assert await call("cas", oid="748940cb", fails=True) == "unknown oid 748940cb"


async def test_a_long_note_comes_in_pages(call):
    oid = (await call("store", text="a" * 20_000 + "b")).split()[0]
    first = await call("cas", oid=oid)
    assert first == "a" * 20_000 + "\n(cut at 20000 of 20001 characters: go on with start=20000)"
    assert await call("cas", oid=oid, start=20_000) == "b"
    assert await call("cas", oid=oid, start=1) == "a" * 19_999 + "b"
    assert "from 0 to 20000" in await call("cas", oid=oid, start=-1, fails=True)
    assert "from 0 to 20000" in await call("cas", oid=oid, start=20_001, fails=True)


async def test_the_palace(call):
    await call("go", place="3,4,5")
    await call("mark", name="attic")
    await call("note", text="the key is under the mat")
    await call("step", direction="e")
    await call("mark", name="rounds", path=True)
    assert "under the mat" not in await call("look")
    assert "under the mat" in await call("follow", name="rounds")
    await call("go", place="attic")
    await call("ascend")
    assert "under the mat" not in await call("look")
    await call("descend")
    assert "under the mat" in await call("look")
    assert "under the mat" in await call("slice", w=1)
    assert "under the mat" not in await call("slice", w=1, epoch="2020-01")
    await call("principle_assert", text="Never guess.")
    assert "Never guess." in await call("principle_list")


async def test_facts(call):
    key = {"subject": "api", "relation": "port"}
    await call("fact", action="learn", object=8080, **key)
    assert await call("fact", action="who", relation="port", object="8080") == "api"
    await call("fact", action="replace", object="9090", **key)
    assert (await call("fact", action="ask", **key)).split()[0] == "9090"
    assert "9090" not in await call("fact", action="ask", at="2020-01", **key)
    await call("fact", action="learn", object="7070", **key)
    assert "9090" in await call("fact", action="contradict", object="7070", **key)
    assert (await call("fact", action="ask", **key)).split()[0] == "7070"
    assert (await call("fact", action="list", subject="api")).count("api port") == 3
    refusal = await call("fact", action="learn", at="2020-01", fails=True, **key)
    assert refusal == "at goes with ask and who"
    assert "api" not in await call("fact", action="who", relation="port", object=8080, at="2020-01")


async def test_a_list_of_facts_is_narrowed_and_cut(call, memory):
    for number in range(41):
        memory.facts.learn(f"host{number}", "runs" if number else "lacks", "nginx")
    listed = (await call("fact", action="list")).splitlines()
    assert listed[40:] == ["and 1 more: name a subject or a relation"]
    for narrowed in ({"subject": "host0"}, {"relation": "lacks"}):
        (line,) = (await call("fact", action="list", **narrowed)).splitlines()
        assert "host0 lacks nginx" in line


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("recall", {"query": "mat", "budget": 40}, ["recall", "mat", "--budget", "40"]),
        ("recall", {"query": "oven", "all_goals": True}, ["recall", "oven", "--all-goals"]),
        ("slice", {}, ["slice"]),
        ("slice", {"w": 8}, ["slice", "8"]),
        ("slice", {"echo": 1}, ["slice", "--echo", "1"]),
        ("slice", {"principle": "ab"}, ["slice", "--principle", "ab"]),
        ("mark", {}, ["mark"]),
        ("mark", {"path": True}, ["path", "save", ""]),
        ("fact", {"action": "ask", "relation": "r"}, ["fact", "ask", "", "r"]),
        ("fact", {"action": "ask", "subject": "s"}, ["fact", "ask", "s", ""]),
        ("fact", {"action": "who", "relation": "r"}, ["fact", "who", "r", ""]),
    ],
)
async def test_a_tool_answers_as_its_command_does(memory, cli, tool, arguments, words):
    memory.goal("bake bread")
    memory.store("the oven runs hot", kind="good")
    memory.goal("inbox")
    memory.store("the key is under the mat" + ", or near it" * 20)
    async with Client(build_server(memory, Policy())) as client:
        result = await client.call_tool(tool, arguments)
    ran = cli(*words)
    assert f"{result.content[0].text}\n" == ran.out + ran.err.removeprefix("fourdmem: ")


async def test_lean_gets_the_models_arguments_and_the_users_project(memory, monkeypatch):
    def check_lean(code, **options):
        asked.append((code, *map(options.get, ("statement", "preamble", "project"))))
        return Verdict(Outcome.REJECTED, "no", {"theorems": [], "reply": None})

    asked = []
    monkeypatch.setattr("fourdmem_harness.check_lean", check_lean)
    monkeypatch.setattr("fourdmem.verbs.lean.check_lean", check_lean)
    monkeypatch.setattr("fourdmem.verbs.lean.project_folder", str)
    async with Client(build_server(memory, Policy(True, "/lake"))) as client:
        call = Caller(client)
        await call("store", text="x", lean="code", statement="S")
        await call("harness_lean", code="code", statement="S", preamble="P")
        assert "; false: 2 is not 1" in await call("store", text="y", gold="1", answer="2")
    assert asked == [("code", "S", None, "/lake"), ("code", "S", "P", "/lake")]


async def test_a_fault_of_ours_is_an_error_and_the_server_goes_on(call, monkeypatch, caplog):
    monkeypatch.setattr("fourdmem.palace.Palace.look", lambda _: {}["room"])
    assert await call("look", fails=True) == "a fault in fourdmem: KeyError('room')"
    assert [(r.name, r.message) for r in caplog.records] == [("fourdmem", "the tool look failed")]
    assert await call("principle_list") == "no principles yet"


async def test_a_slow_checker_does_not_hold_up_the_memory(call, monkeypatch):
    begun, answered = threading.Event(), threading.Event()

    def slow_check(*_, **__):
        begun.set()
        return Verdict(Outcome.TRUE if answered.wait(5) else Outcome.TIMEOUT)

    monkeypatch.setattr("fourdmem.verbs.math_verify.check_math", slow_check)
    async with anyio.create_task_group() as calls:
        calls.start_soon(partial(call, "harness_math_verify", gold="1", answer="1"))
        await anyio.to_thread.run_sync(begun.wait, 5)
        await call("principle_list")
        answered.set()


async def test_checkers_answer_and_false_is_no_failure(call, lean):
    assert await call("harness_math_verify", gold="1/2", answer=0.5) == "true"
    assert await call("harness_math_verify", gold="1/2", answer="1/3") == "false"
    assert (await call("harness_math_verify", gold="", answer="1", fails=True)).startswith("error")
    proof = "theorem t : 2 = 2 := rfl"
    assert (await call("harness_lean", code=proof)).startswith("proved")
    assert (await call("harness_lean", code=proof, statement="1 = 2")).startswith("rejected")
    assert "w=+8; proved" in await call("store", text="two", lean=proof, statement="2 = 2")
    assert "w=+8; true" in await call("store", text="half", gold="1/2", answer="0.5")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("store", {"text": " "}, "the note is empty"),
        ("note", {}, "text: Field required. note takes text"),
        ("judge", {}, "required; kind: Field required. judge takes oid, kind, goal"),
        ("note", {"text": ""}, "the note is empty"),
        ("look", {"at": 1}, "at: Extra inputs are not permitted. look takes no arguments"),
        ("step", {"direction": "left"}, "left"),
        ("store", {"text": "x", "gold": "1"}, "gold and answer go together"),
        ("__init__", {}, "unknown tool '__init__'; there are: goal principle_assert"),
        ("harness_mini_swe", {"task": "x"}, "refused: the agent runs shell commands as the user."),
    ],
)
async def test_failures_say_what_to_do(call, store_path, tool, arguments, message):
    assert message in await call(tool, fails=True, **arguments)
    assert not store_path.exists()


async def test_lean_that_cannot_be_confined_is_refused(call, unconfined):
    assert (await listed(call.client))["harness_lean"]["annotations"]["readOnlyHint"]
    assert await call("harness_lean", code="def f := 2", fails=True) == (
        "refused: Lean code can run programs, and cannot be confined on this system."
        " The user must start me with --allow-exec"
    )
    assert "--allow-exec" in await call("store", text="x", lean="def f := 2", fails=True)


async def test_lean_that_runs_free_is_not_called_harmless(memory, unconfined):
    async with Client(build_server(memory, Policy(allow_exec=True))) as client:
        tools = await listed(client)
    for name in ("store", "harness_lean"):
        assert tools[name]["annotations"] == {"destructiveHint": True, "openWorldHint": True}


async def test_calls_sent_together_keep_their_order(call, memory):
    async with anyio.create_task_group() as calls:
        for number in range(10):
            calls.start_soon(call.client.call_tool, "goal", {"text": f"plan {number}"})
            calls.start_soon(call.client.call_tool, "store", {"text": "x", "kind": "good"})
    assert [plan.good for plan in memory.goals()] == [1] * 10


async def test_a_connection_starts_from_the_last_goal_and_keeps_its_own(memory, cli):
    cli("goal", GOAL)
    async with Client(build_server(memory, Policy())) as client:
        call = Caller(client)
        await call("principle_list")
        cli("goal", "write a poem about cats")
        assert " bad " in await call("store", text="I saw cats on screen.")


@pytest.mark.parametrize(
    "nothing",
    ["null", "undefined", "None", "N/A", " nil ", "<none>", "-", "unknown", "not provided"],
)
async def test_a_stand_in_for_no_value_earns_no_mark(call, memory, nothing):
    given = dict.fromkeys(("gold", "answer", "lean", "run", "replaces", "goal", "type"), nothing)
    given["uses"] = [nothing]
    assert ";" not in await call("store", text="null is returned", **given)
    assert [note.standing for note in memory.list()] == [None]
    assert (await call("recall", query="null")).endswith("null is returned")
    await call("fact", action="learn", subject="api", relation="port", object="80")
    assert "api port 80" in await call("fact", action="list", subject=nothing, relation=nothing)


async def test_a_command_is_run_only_where_the_user_allowed_it(call, memory, tmp_path):
    touch = f"touch {tmp_path}/ran"
    assert "--allow-exec" in await call("store", text="x", run=touch, fails=True)
    assert not (tmp_path / "ran").exists()
    async with Client(build_server(memory, Policy(allow_exec=True))) as client:
        assert (await Caller(client)("store", text="x", run=touch)).endswith("w=+8; true")


async def test_cas_is_masked_and_options_are_spelled_as_arguments(call):
    oid = (await call("store", text="password=hunter2", kind="good")).split()[0]
    assert await call("cas", oid=oid) == "password=[masked]"
    assert await call("cas", oid=oid, start=12) == "[masked]"
    await call("goal", text="other work")
    assert "other plans: all_goals" in await call("recall")


async def test_a_principle_is_retracted_and_a_to_do_closed(call):
    await call("principle_assert", text="Never guess.")
    await call("principle_assert", text="Never guess.", retract=True)
    assert await call("principle_list") == "no principles yet"
    oid = (await call("store", text="Add a test.", type="todo")).split()[0]
    assert await call("judge", oid=oid, kind="done") == f"{oid} done"
