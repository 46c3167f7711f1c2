"""Importing an agent's log gives what its hooks would have captured."""

import json

import pytest

TASK = "Why does the login test fail?"


@pytest.fixture
def imported(cli, tmp_path):
    def run(rows, *options, ending=b""):
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        (tmp_path / "log.jsonl").write_bytes(lines.encode() + ending)
        return cli("import", tmp_path / "log.jsonl", *options)

    return run


def turn(role, content, **more):
    row = {"type": role, "message": {"role": role, "content": content}, "cwd": "/shop"}
    return row | {"timestamp": "2026-05-15T10:00:00.000Z"} | more


def call(name, given, result="", **more):
    return [
        turn("assistant", [{"type": "tool_use", "id": name, "name": name, "input": given}]),
        turn("user", [{"type": "tool_result", "tool_use_id": name, "content": result} | more]),
    ]


def queued(prompt, **more):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt} | more}


CLAUDE_CODE = [
    {"type": "summary", "summary": "A title"},
    turn("user", "Caveat: ignore these", isMeta=True),
    turn("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
    turn("user", [{"type": "text", "text": t} for t in ("<ide_selection>x</ide_selection>", TASK)]),
    turn(
        "assistant",
        [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Let me see."}],
    ),
    *call("TodoWrite", {"todos": [{"content": c, "status": "pending"} for c in ("mend", "skip")]}),
    *call("Bash", {"command": "pytest"}, "Exit code 1", is_error=True),
    *call("Write", {"file_path": "/shop/no.py"}, "The user doesn't want to proceed", is_error=True),
    *call("Edit", {"file_path": "/shop/login.py"}),
    queued("What is the old cookie called?"),
    queued("a task has ended", origin={"kind": "task-notification"}),
    turn("user", "Find the callers", isSidechain=True),
    *call("Bash", {"command": "pytest"}, "3 passed"),
    *call("TodoWrite", {"todos": [{"content": "mend", "status": "completed"}]}),
    turn("assistant", "The cookie expired."),
    turn("assistant", "API Error: overloaded", isApiErrorMessage=True),
    {"type": "assistant", "message": {"model": "<synthetic>", "content": "No response requested."}},
    turn("user", "ok, thanks"),
    turn("user", "This session is being continued.\nThe story so far.", isCompactSummary=True),
]


@pytest.mark.parametrize("dated", [True, False])
def test_a_claude_code_transcript(imported, captured, memory, dated):
    rows = [row | ({} if dated else {"timestamp": None}) for row in CLAUDE_CODE]
    assert imported(rows).out == "imported Claude Code transcript: 8 new notes\n"
    assert captured(TASK) == [
        ("request", TASK),
        ("edit", "edited login.py"),
        ("request", "What is the old cookie called?"),
        ("run", "ran tests `pytest`: passed (3 passed)"),
        ("todo", "mend"),
        ("conclusion", "The cookie expired."),
        ("summary", "The story so far."),
    ]
    assert (memory.list()[0].time.year == 2026) == dated
    before = list(memory.export())
    assert imported(rows).out == "imported Claude Code transcript: 0 new notes, 8 already there\n"
    assert list(memory.export()) == before


def test_each_log_gets_its_own_plan_unless_a_goal_was_set(imported, memory):
    for request in ("Mend the till", "Bake the bread"):
        imported([turn("user", request)])
    imported([turn("user", "Count the stock")], "--goal", "named")
    assert memory.status().goal == "Bake the bread"
    memory.goal("by hand")
    imported([turn("user", "Sweep the floor")])
    goals = ["Mend the till", "Bake the bread", "named", "by hand"]
    assert {plan.goal: plan.good for plan in memory.goals()} == dict.fromkeys(goals, 1)


@pytest.mark.parametrize(
    ("ending", "fault"),
    [
        (b'{"type": "assistant", "mess', " is not JSON: Unterminated string"),
        (b'{"type": "user", "message": {"content": "caf\xc3', " is not UTF-8 text"),
        (json.dumps(turn("assistant", "Done \ud83d")).encode(), ": holds half of a surrogate pair"),
        (b'{"type": "assistant", "message": "hi"}', ': "message" is not an object'),
        (json.dumps(turn("user", "a b", timestamp="soon")).encode(), ": the time 'soon'"),
    ],
    ids=range(5),
)
def test_a_bad_line_is_skipped_and_reported(imported, captured, ending, fault):
    ran = imported([turn("user", TASK), turn("assistant", "It expired.")], ending=ending)
    assert ran.code == 0 and f"\nskipped line 3{fault}" in ran.out
    assert captured() == [("request", TASK), ("conclusion", "It expired.")]


def test_a_codex_log(imported, captured):
    def item(kind, **fields):
        return {"type": "response_item", "payload": {"type": kind} | fields}

    def said(role, text):
        return item("message", role=role, content=[{"type": "input_text", "text": text}])

    def called(name, given, output):
        made = item("function_call", name=name, call_id=name, arguments=json.dumps(given))
        return made, item("function_call_output", call_id=name, output=output)

    ran = imported(
        [
            {"type": "session_meta", "payload": {"cwd": "/shop"}},
            said("user", "# AGENTS.md instructions for /shop\n\nBe brief."),
            said("user", "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>"),
            said("user", TASK),
            {"type": "event_msg", "payload": {"type": "user_message", "message": TASK}},
            said("assistant", "I will look."),
            item("custom_tool_call", name="apply_patch", call_id="1", input="*** Add File: a.py"),
            item("custom_tool_call_output", call_id="1", output="Success."),
            *called("exec_command", {"cmd": "go test"}, "Process running with session ID 7"),
            *called("write_stdin", {"session_id": 7}, "Wall time: 1\nProcess exited with code 1"),
            said("assistant", "It expired."),
        ]
    )
    assert ran.out == "imported Codex log: 4 new notes\n"
    assert [text for _, text in captured()] == [
        TASK,
        "edited a.py",
        "ran tests `go test`: failed, exit 1",
        "It expired.",
    ]


@pytest.mark.parametrize("bare", [True, False])
def test_a_trajectory(cli, tmp_path, captured, bare):
    messages = [
        {"role": "system", "content": "You are an agent."},
        {"role": "user", "content": TASK if bare else f"Solve: {TASK}\nBe brief, bot."},
        {"role": "assistant", "content": "THOUGHT: first\n```bash\nsed -i s/a/b/ login.py\n```"},
        {"role": "user", "content": "<returncode>0</returncode>"},
        {"role": "assistant", "content": None, "extra": {"actions": [{"command": "pytest"}]}},
        {"role": "tool", "content": "", "extra": {"returncode": 1}},
        {"object": "response", "output": [{"content": [{"type": "output_text", "text": "Done."}]}]},
        {"role": "exit", "content": "x", "extra": {"submission": "the patch\n"}},
    ]
    info = {"config": {"agent": {"instance_template": "Solve: {{task}}\nBe brief, {{ name }}."}}}
    whole = {"messages": messages, "info": info, "trajectory_format": "mini-swe-agent-1.1"}
    (tmp_path / "a.json").write_text(json.dumps(messages if bare else whole, indent=2))
    assert cli("import", tmp_path / "a.json").out.startswith("imported mini-swe-agent trajectory")
    assert [text for _, text in captured()] == [
        TASK,
        "edited login.py",
        "ran tests `pytest`: failed, exit 1",
        "the patch",
        "Done.",
    ]


def test_a_rule_from_a_log_shows_as_imported(imported, memory):
    imported([turn("user", f"{TASK} Never push to main.")])
    assert [(note.text, note.imported) for note in memory.list(type="rule")] == [
        ("Never push to main.", True)
    ]
