"""What hooks keep, and what they bring back."""

import json
import threading
from contextlib import chdir
from random import Random

import pytest

from fourdmem import Memory
from fourdmem.agent.hook import EVENTS
from fourdmem.capture import intake
from fourdmem.capture.conversation import MAX_CAPTURED, Conversation
from fourdmem.capture.journal import FILE_NAME
from fourdmem.capture.messages import Message
from fourdmem.errors import UnavailableError
from fourdmem.language.tokens import count_tokens

TASK = "Fix the rounding of the cart total"


def files_of(store):
    return b"".join(path.read_bytes() for path in store.rglob("*") if path.is_file())


def test_a_turn_leaves_its_request_edits_runs_and_conclusion(window, captured, memory):
    agent = window()
    assert agent.ask(TASK) is None
    for name in ("cart.py", "tests/test_cart.py", "cart.py"):
        agent.use("Edit", file_path=str(agent.root / name), new_string="the new code")
    agent.use("Read", {"file": {"content": "raw"}}, file_path=str(agent.root / "other.py"))
    agent.use("Bash", {"stdout": "raw"}, command="git status")
    failure = {
        "tool_input": {"command": "pytest -q"},
        "error": "Exit code 1\nE raw\n1 failed in 2s",
    }
    agent.send("post-tool-use-failure", tool_name="Bash", **failure)
    agent.conclude("Each line was rounded, and then the sum.")
    agent.send(
        "post-compact", compact_summary="<analysis>hm</analysis>\n<summary>So far.</summary>"
    )
    assert captured() == [
        ("request", TASK),
        ("edit", "edited tests/test_cart.py"),
        ("edit", "edited cart.py"),
        ("run", "ran tests `pytest -q`: failed, exit 1 (1 failed)"),
        ("conclusion", "Each line was rounded, and then the sum."),
        ("summary", "So far."),
    ]
    assert [plan.goal for plan in memory.goals()] == [TASK]
    assert memory.fsck().problems == []


def test_a_newer_result_retires_the_older_and_an_edit_is_renewed(window, captured):
    agent = window()
    agent.ask(TASK)
    for code in (1, 0, 1):
        agent.use("Write", file_path="cart.py")
        agent.use("Bash", {"exit_code": code}, command="make test")
        result = "failed, exit 1" if code else "passed"
        assert captured()[1:] == [
            ("edit", "edited cart.py"),
            ("run", f"ran tests `make test`: {result}"),
        ]
    agent.use("Write", file_path="cart.py")
    assert captured()[-1] == ("edit", "edited cart.py")


@pytest.mark.parametrize(
    ("tool", "field", "name"),
    [
        ("TodoWrite", "todos", "content"),
        ("update_plan", "plan", "step"),
        ("write_todos", "todos", "description"),
    ],
)
def test_the_to_do_list_is_kept_as_it_stands(window, memory, tool, field, name):
    def todos(**states):
        agent.use(tool, **{field: [{name: text, "status": s} for text, s in states.items()]})
        return {note.text: note.done for note in memory.list(type="todo")}

    agent = window()
    memory.store("mine", type="todo")
    assert todos(a="pending", b="pending") == {"mine": False, "a": False, "b": False}
    assert todos(a="completed", c="in_progress") == {"mine": False, "a": True, "c": False}
    assert todos(b="pending") == {"mine": False, "a": True, "b": False}


def test_tasks_are_followed_one_change_at_a_time(window, memory):
    agent = window()
    for number, subject in enumerate(["read", "mend", "ship"], 7):
        agent.use("TaskCreate", {"task": {"id": str(number)}}, subject=subject)
    agent.use("TaskUpdate", taskId="7", status="completed")
    agent.use("TaskUpdate", taskId="8", subject="mend it")
    agent.use("TaskUpdate", taskId="9", status="deleted")
    assert {note.text: note.done for note in memory.list()} == {"read": True, "mend it": False}
    agent.send("task-completed", task_subject="mend it")
    assert [note.done for note in memory.list()] == [True, True]


def test_assent_and_the_clients_own_prompts_set_no_goal(window, captured, store_path):
    agent = window()
    agent.ask("hi there")
    assert not store_path.exists()
    agent.ask("<task-notification>\nthe build is done\n</task-notification>")
    agent.ask("Look at the queue again", source="loop_wakeup")
    agent.ask(TASK)
    agent.ask("Great, thanks!")
    agent.conclude("You are welcome.")
    agent.send("subagent-stop", agent_id="1", agent_type="", last_assistant_message="A title")
    assert captured(TASK) == [("request", TASK)]


def test_credentials_reach_no_file(window, store_path, memory):
    key = "ghp_" + "a1B2c3" * 6
    agent = window()
    agent.ask(f"Deploy with the token {key} please")
    agent.use("Bash", {"stdout": ""}, command=f"GITHUB_TOKEN={key} npm test")
    agent.use("TodoWrite", todos=[{"content": f"rotate {key}", "status": "pending"}])
    agent.send("post-compact", compact_summary="x " * (MAX_CAPTURED // 4 - 9) + key + " y" * 20_000)
    assert key[:12].encode() not in files_of(store_path)
    exported = json.dumps(list(memory.export()))
    assert key[:12] not in exported and exported.count("[masked]") == 5


def test_a_long_request_gives_a_short_goal_of_its_own(window, memory):
    for ending in ("cart", "till"):
        window().ask("Follow the house style. " * 40 + f"Now fix the {ending}.")
    assert [len(plan.goal) < 320 for plan in memory.goals()] == [True, True]


def test_no_capture_keeps_nothing_but_still_resumes(window, memory, store_path):
    memory.goal("mend the till")
    agent = window(capture=False)
    agent.ask(TASK)
    agent.use("Write", file_path="cart.py")
    agent.conclude("Done with the cart.")
    assert "mend the till" in agent.clear()
    assert memory.status().notes == 0 and b"cart" not in files_of(store_path)


def test_forget_reaches_a_note_that_was_still_waiting(window, memory, store_path, captured):
    agent = window()
    agent.ask(TASK)
    oid = memory.store("The zanzibar account is the one").oid
    agent.ask("The zanzibar account is the one")
    assert b"zanzibar" in (store_path / FILE_NAME).read_bytes()
    memory.forget(oid)
    assert b"zanzibar" not in files_of(store_path)
    assert captured() == [("request", TASK)]


def test_a_busy_store_holds_up_no_hook_and_loses_nothing(window, memory, captured, monkeypatch):
    monkeypatch.setattr(intake, "_BRIEF_SECONDS", 0.01)
    agent = window()
    with Memory() as other, other.engine.database.writing():
        agent.ask(TASK)
        agent.conclude("Found it.")
        assert memory.status().notes == 0
    assert captured() == [("request", TASK), ("conclusion", "Found it.")]


def test_hooks_that_run_at_once_lose_nothing(window, captured):
    agent = window()
    agent.ask(TASK)
    threads = [
        threading.Thread(target=agent.use, args=["Write"], kwargs={"file_path": f"{n}.py"})
        for n in range(8)
    ]
    for thread in threads:
        thread.start()
    captured()
    for thread in threads:
        thread.join()
    assert sorted(text for _, text in captured()[1:]) == [f"edited {n}.py" for n in range(8)]


def test_a_damaged_journal_is_begun_afresh(window, store_path, captured):
    agent = window()
    agent.ask(TASK)
    captured()
    (store_path / FILE_NAME).write_bytes(b"rubbish" * 1000)
    with pytest.raises(UnavailableError, match="not a database"):
        agent.use("Write", file_path="a.py")
    agent.use("Write", file_path="b.py")
    assert captured() == [("request", TASK), ("edit", "edited b.py")]


def test_a_prompt_brings_a_strong_match_once_per_context(window, memory):
    finding = "The staging database listens on port 6543, behind pgbouncer."
    memory.store(finding, type="finding", goal="move the staging database")
    memory.store("The logo is drawn in Inkscape.", type="finding", goal="redo the logo")
    question = "Which port does the staging database listen on?"
    agent = window()
    assert not agent.ask("Rename the helper that formats dates")
    brought = agent.ask(question)
    assert finding in brought and "Inkscape" not in brought
    assert not agent.ask(question)
    agent.start("compact")
    assert finding in agent.ask(question)


def test_a_conversation_is_not_reminded_of_its_own_words(window):
    agent, other = window(), window()
    agent.ask(TASK)
    agent.conclude("The staging database listens on port 6543, behind pgbouncer.")
    assert not agent.ask("Which port does the staging database listen on?")
    assert "6543" in other.ask("Which port does the staging database listen on?")


NAMES = ["command", "file_path", "todos", "content", "status", "taskId", "subject", "stdout"]
TEXTS = ["pytest", "\ud83d x y", "cat <<E > a\n'", "sed -i -e", "cd; > x", "*** Add File: \0", ""]


def anything(dice, depth=2):
    if depth and dice.random() < 0.5:
        values = {name: anything(dice, depth - 1) for name in dice.sample(NAMES, 4)}
        return values if dice.random() < 0.8 else list(values.values())
    return dice.choice([None, 7, *TEXTS])


def test_any_message_gives_entries_that_can_be_stored():
    dice, conversation, sources = Random(1), Conversation("1", "default"), set()
    for _ in range(5000):
        fields = {
            name: anything(dice, 3) for name in ("prompt", "tool_input", "tool_response", "cwd")
        }
        fields["tool_name"] = dice.choice(
            ["Bash", "Edit", "TodoWrite", "TaskUpdate", "apply_patch"]
        )
        for entry in conversation.hear(Message(dice.choice(EVENTS), fields), "/shop"):
            assert entry.text.encode().decode() == entry.text
            sources.add(entry.source)
    assert sources >= {"request", "edit", "run", "todo"}


@pytest.mark.parametrize(
    "prompt", ["Never push to main.", f"{TASK}. Never push to main. Is it slow?"]
)
def test_a_rule_in_a_prompt_reaches_the_resume_of_later_plans(window, memory, prompt):
    agent = window()
    agent.ask("Speed up the checkout")
    agent.ask(prompt)
    agent.ask("Why does this fail?\n```\nNever call it twice.\n```")
    assert [note.text for note in memory.list(type="rule")] == ["Never push to main."]
    agent.clear()
    agent.ask("Write the guide to installing")
    resume = agent.start("compact")
    assert "Never push to main." in resume and "checkout" not in resume


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Read", {"file_path": "cart.py"}),
        ("Edit", {"file_path": "cart.py"}),
        ("Bash", {"command": "sed -n '1,20p' cart.py | head -5"}),
    ],
)
def test_opening_a_file_hands_over_what_is_known_of_it_once(window, memory, tool, given):
    agent = window()
    (agent.root / "cart.py").write_text("total = round(a) + round(b)\n")
    with chdir(agent.root):
        for word in "one two three four five six seven eight nine".split():  # noqa: SIM905
            text = f"cart.py:1 rounds each part, which is the {word} cause of the lost cents."
            memory.store(text, type="finding", goal="an earlier task")
    (agent.root / "cart.py").write_text("total = round(a + b)\n")
    agent.ask("Write the guide to installing")
    assert agent.use("Read", file_path="other.py") is None
    known = agent.use(tool, **given)
    assert "rounds each part" in known and "[changed" in known and count_tokens(known) <= 128
    assert agent.use(tool, **given) is None
    agent.start("compact")
    assert "rounds each part" in agent.use(tool, **given)


def test_the_resume_has_the_last_tests_the_next_step_and_a_fuller_conclusion(window):
    agent = window()
    agent.ask("Here is the log. " + "It goes on and on. " * 16 + "Now find the leak.")
    agent.use("TodoWrite", todos=[{"content": step} for step in ("measure it", "mend it")])
    for command in ("pytest -x", "mypy", "ruff check", "make", "tsc", "cargo build"):
        agent.use("Bash", {"stdout": ""}, command=command)
    agent.conclude("The pool was never closed. " * 16 + "So close it on exit.")
    resume = agent.clear()
    assert "ran tests `pytest -x`: passed" in resume and "mypy" not in resume
    assert resume.index("measure it") < resume.index("mend it")
    assert resume.count("Here is the log") == 1 and "Now find the leak." in resume
    assert "So close it on exit." in resume


def test_forget_says_when_a_request_lives_on_as_a_goal(window, cli, memory):
    agent = window()
    agent.ask(TASK)
    agent.ask("Also round the tax")
    first, second = (cli("forget", note.oid).out for note in memory.list())
    assert f"the goal of plan {memory.status().plan.name} has its words" in first
    assert "goal" not in second
