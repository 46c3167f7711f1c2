"""What the `fact` verbs print and return, on a clock that stands still."""

import pytest

from fourdmem.caller import Caller
from fourdmem.verbs import facts


def test_a_lesson_is_returned_whole(memory):
    facts.learn(memory, "api", "port", "80", time="2026-05-15T09:30:00+02:00")
    assert facts.learn(memory, "API", "port", "81", time="2026-06-01", replace=True).data == {
        "subject": "API",
        "relation": "port",
        "object": "81",
        "weight": 1.0,
        "state": "held",
        "since": "2026-06-01T00:00:00Z",
        "until": None,
        "confirmed": "2026-09-04T00:00:00.000001Z",
        "replaced": ["80"],
    }
    old, _ = facts.list_facts(memory, Caller()).data
    assert (old["since"], old["until"]) == ("2026-05-15T07:30:00Z", "2026-06-01T00:00:00Z")


def test_a_lesson_replaces_nothing_unless_told_to(memory):
    facts.learn(memory, "ana", "knows", "go")
    assert facts.learn(memory, "ana", "knows", "zig").text == "learned ana knows zig (weight 1.00)"
    assert sorted(fact.state for fact in memory.facts.every()) == ["held", "held"]


def test_a_contradiction_lists_what_it_damped(memory, clock):
    for language in ("zig", "go", "Rust"):
        memory.facts.learn("ana", "knows", language)
    clock.wait(1)
    reply = facts.contradict(memory, "ana", "knows", keep="RUST")
    assert reply.text == "contradicted go (weight 0.34), zig (weight 0.34)"
    assert [(f["object"], f["weight"], f["state"]) for f in reply.data["contradicted"]] == [
        ("go", 0.3447, "replaced"),
        ("zig", 0.3447, "replaced"),
    ]
    again = facts.contradict(memory, "ana", "knows", keep="rust")
    assert (again.text, again.data) == ("nothing else to contradict", {"contradicted": []})


def test_the_list_tells_each_fact_s_story(memory, clock, monkeypatch):
    memory.facts.learn("bo", "owns", "a bike")
    memory.facts.learn("ana", "in", "lisbon")
    clock.wait(135)
    memory.facts.learn("ana", "in", "porto", replace=True)
    memory.facts.learn("ana", "likes", "tea")
    memory.facts.contradict("ana", "likes")
    lines = [
        "0.04  ana in lisbon  (2026-09-04 to 2027-01-17, replaced)",
        "1.00  ana in porto  (since 2027-01-17)",
        "0.35  ana likes tea  (2027-01-17 to 2027-01-17, contradicted)",
        "0.12  bo owns a bike  (since 2026-09-04, last confirmed 2026-09-04)",
    ]
    assert facts.list_facts(memory, Caller()).text.splitlines()[:3] == lines[:3]
    assert facts.list_facts(memory, Caller(), "BO").text == lines[3]
    assert facts.list_facts(memory, Caller(), "ana", "likes").text == lines[2]
    assert facts.list_facts(memory, Caller(), None, "in").text.splitlines() == lines[:2]
    monkeypatch.setattr(facts, "_LISTED_FOR_A_MODEL", 1)
    cut = facts.list_facts(memory, Caller("mcp"))
    assert cut.text == f"{lines[0]}\nand 3 more: name a subject or a relation"
    assert len(cut.data) == 1


def test_an_answer_says_when_it_is_not_simply_true_now(memory, clock):
    memory.facts.learn("ana", "in", "lisbon")
    clock.wait(1)
    assert facts.ask(memory, "ana", "in").data["weight"] == 0.9847
    assert facts.ask(memory, "ana", "in", at="2026-09").text == "lisbon (since 2026-09-04)"
    assert facts.who(memory, "in", "lisbon", at="2026-09").text == "ana (since 2026-09-04)"
    assert facts.who(memory, "in", "lisbon", at="2026-08").text == "no answer"
    memory.facts.contradict("ana", "in")
    doubted = facts.ask(memory, "ana", "in")
    assert doubted.text == "lisbon (2026-09-04 to 2026-09-05, contradicted)"
    assert doubted.exit_code == 0
    clock.wait(45)
    gone = facts.ask(memory, "ana", "in")
    assert gone.text == "no answer\nit used to be lisbon (2026-09-04 to 2026-09-05, contradicted)"
    assert gone.data == {
        "answer": None,
        "others": [],
        "weight": 0,
        "state": None,
        "confirmed": None,
        "more": False,
        "former": ["lisbon"],
    }


def test_the_three_latest_former_values_are_given_once_each(memory, clock):
    for port in ("1", "2", "3", "4", "3", "5", "4"):
        memory.facts.learn("api", "port", port, replace=True)
        clock.wait(1)
    asked = facts.ask(memory, "api", "port").data
    assert (asked["answer"], asked["former"]) == ("4", ["5", "3", "2"])
    assert memory.facts.ask("api", "port", at="2026-09").others == ["5", "3", "2", "1"]


@pytest.mark.parametrize("at", [None, "2026-09"])
@pytest.mark.parametrize(
    ("count", "ending"),
    [(21, ""), (22, " and 1 more"), (100, " and 79 more"), (101, " and 79 more")],
)
def test_many_answers_are_cut_and_say_so(memory, count, ending, at):
    with memory.engine.database.writing():
        for number in range(count):
            memory.facts.learn(f"p{number}", "in", "lisbon")
    reply = facts.who(memory, "in", "lisbon", at=at)
    _, also, *remarks = reply.text.splitlines()
    assert (also.count(", p"), also.endswith(" more")) == (19, bool(ending))
    assert also.endswith(ending)
    assert remarks == ["more: see `fact list`"] * (count > 100)
    assert (len(reply.data["others"]), reply.data["more"]) == (min(count - 1, 99), count > 100)


def test_a_name_cannot_break_the_line_or_steer_the_terminal(memory):
    odd, shown = "two\nlines\x1b[2J", "two lines\ufffd[2J"
    assert facts.learn(memory, "a", "b", odd).text == f"learned a b {shown} (weight 1.00)"
    assert facts.ask(memory, "a", "b")[:1] == (shown,)
    assert facts.ask(memory, "a", "b").data["answer"] == odd
    assert facts.learn(memory, "a", "b", "c", replace=True).text.endswith(f"in place of {shown}")


@pytest.mark.parametrize(
    ("verb", "explained"),
    [
        ("learn", "--replace contradict the other objects --time ISO since when it has held"),
        ("contradict", "--keep OBJECT the one that holds"),
        (
            "ask",
            "--at MONTH what held then, as 2026-05"
            " --trace FILE ask this trace file; several are added",
        ),
        ("trace", "file where to write it; stdout if none"),
        ("trace", "--dim DIM the width; sized for the facts if none"),
        ("merge", "FILE of the same width"),
        ("merge", "--out FILE stdout if none"),
    ],
)
def test_help_explains_each_argument(cli, capfdbinary, verb, explained):
    with pytest.raises(SystemExit):
        cli("fact", verb, "--help")
    said = " ".join(capfdbinary.readouterr().out.decode().split())
    assert f" {explained} " in f"{said} "


def test_a_name_may_come_from_stdin(cli):
    cli("fact", "learn", "a", "b", "-", stdin=b"\xef\xbb\xbfc\r\n")
    kept = cli("fact", "contradict", "a", "b", "--keep", "-", stdin=b"c")
    assert kept.out == "nothing else to contradict\n"
    assert cli("fact", "ask", "a", "b").out == "c\n"
