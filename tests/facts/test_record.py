import io
import json
from datetime import datetime
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourdmem import HolographicMemory, Memory
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.facts import tables
from fourdmem.holographic.beliefs import Standing
from fourdmem.storage import events
from fourdmem.verbs import facts


def facts_in(got):
    return [line.removeprefix("fact: ") for line in got.text.splitlines() if line[:5] == "fact:"]


def test_the_example_at_the_command_line(cli):
    assert cli("fact", "learn", "ana", "works_on", "compiler").out == (
        "learned ana works_on compiler (weight 1.00)\n"
    )
    cli("fact", "learn", "ana", "lives_in", "Lisbon", "--time", "2026-05-15")
    assert cli("fact", "contradict", "ana", "lives_in", "--keep", "porto").out == (
        "contradicted Lisbon (weight 0.35)\n"
    )
    doubted = cli("fact", "ask", "ana", "lives_in", "--json").json
    assert (doubted["answer"], doubted["weight"], doubted["state"]) == (
        "Lisbon",
        0.35,
        "contradicted",
    )
    cli("fact", "learn", "ana", "lives_in", "porto")
    asked = cli("fact", "ask", "ANA", "lives_in", "--json").json
    assert asked.pop("confirmed") > "2026"
    assert asked == {
        "answer": "porto",
        "others": [],
        "weight": 1.0,
        "state": "held",
        "more": False,
        "former": ["Lisbon"],
    }
    assert cli("fact", "ask", "ana", "lives_in").out.startswith(
        "porto\nit used to be Lisbon (2026-05-15 to 20"
    )
    then = cli("fact", "ask", "ana", "lives_in", "--at", "epoch:2026-06", "--json")
    assert then.json["answer"] == "Lisbon"
    assert cli("fact", "who", "works_on", "compiler").out == "ana\n"
    assert cli("fact", "who", "lives_in", "lisbon", "--at", "2026-05").out.startswith(
        "ana (2026-05-15"
    )
    assert [f["object"] for f in cli("fact", "list", "--json").json] == [
        "Lisbon",
        "porto",
        "compiler",
    ]
    assert cli("fact", "list", "ana", "works_on").out.startswith(
        "1.00  ana works_on compiler  (since"
    )
    assert cli("fsck").code == 0


def test_silence_and_bad_input(cli, store_path):
    silent = cli("fact", "ask", "a", "b", "--json")
    assert (silent.code, silent.json["answer"], silent.json["weight"]) == (1, None, 0)
    assert cli("fact", "who", "a", "b").out == "no answer\n"
    assert cli("fact", "list").out == "no facts\n"
    assert cli("fact", "contradict", "a", "b").code == 1
    for words, cause in (
        (["learn", "a", "", "c"], "the relation is empty"),
        (["learn", "a", "b", "c", "--time", "soon"], "cannot be read"),
        (["ask", "a", "b", "--at", "May"], "cannot read the month"),
    ):
        ran = cli("fact", *words)
        assert ran.code == 2 and cause in ran.err
    assert not store_path.exists()


def test_replace_contradicts_and_learns_at_once(cli):
    for port in ("80", "80", "80", "81"):
        cli("fact", "learn", "api", "port", port)
    assert cli("fact", "ask", "api", "port").out == "80\nalso 81\n"
    assert cli("fact", "learn", "api", "port", "82", "--replace").out == (
        "learned api port 82 (weight 1.00), in place of 80, 81\n"
    )
    asked = cli("fact", "ask", "api", "port", "--json").json
    assert (asked["answer"], asked["others"]) == ("82", [])
    assert cli("fact", "who", "port", "80").code == 1


def test_the_record_is_weighted_by_age_and_keeps_what_faded(memory, clock):
    memory.facts.learn("a", "b", "old")
    clock.wait(45)
    memory.facts.learn("a", "b", "new")
    assert [(f.object, f.weight) for f in memory.facts.ask("a", "b").facts] == [
        ("new", 1),
        ("old", 0.5),
    ]
    clock.wait(3650)
    found = memory.facts.ask("a", "b")
    assert (found.answer, [f.state for f in found.facts]) == ("new", ["faded", "faded"])
    assert memory.facts.ask("a", "b", at="2026-09").answer == "old"
    assert memory.facts.ask("a", "b", at="2026-09-03").answer is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda facts: facts.learn("", "b", "c"), "the subject is empty"),
        (lambda facts: facts.learn("a", "b", "\ufeff "), "the object is empty"),
        (lambda facts: facts.contradict("a", "b", keep=""), "the object to keep is empty"),
        (lambda facts: facts.ask("", "b"), "the subject is empty"),
        (lambda facts: facts.ask("a", ""), "the relation is empty"),
        (lambda facts: facts.who("", "c"), "the relation is empty"),
        (lambda facts: facts.who("b", ""), "the object is empty"),
        (lambda facts: facts.every(""), "the subject is empty"),
        (lambda facts: facts.every("a", ""), "the relation is empty"),
        (lambda facts: facts.trace().ask("", "b"), "the subject is empty"),
        (lambda facts: facts.trace().ask("a", ""), "the relation is empty"),
        (lambda facts: facts.trace().who("", "c"), "the relation is empty"),
        (lambda facts: facts.trace().who("b", ""), "the object is empty"),
        (lambda facts: facts.contradict("A", "b"), "no fact is known for A b"),
    ],
)
def test_a_refusal_names_the_part_at_fault(memory, call, message):
    with pytest.raises((BadInputError, NotFoundError)) as refusal:
        call(memory.facts)
    assert str(refusal.value) == message


def test_a_date_that_could_not_be_listed_is_not_learned(cli):
    assert cli("fact", "learn", "a", "b", "c", "--time", "9999-12-31T23:59:59.999999").code == 2
    assert cli("fact", "list").out == "no facts\n"


NO_ACT = "a fact needs an act (learn, replace or contradict) and a time `since`"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"act": "guess"}, NO_ACT),
        ({"since": 1.5}, NO_ACT),
        (
            {"since": 10**400},
            f"cannot read the time '1{'0' * 59}': give seconds since 1970,"
            " within the years 1 to 9999",
        ),
        ({"relation": None}, "the relation must be text, not NoneType"),
        ({"object": ""}, "the object is empty"),
    ],
)
def test_a_damaged_event_is_refused(memory, change, message):
    data = {"act": "learn", "subject": "a", "relation": "b", "object": "c", "since": 0} | change
    with pytest.raises(BadInputError) as refusal, memory.engine.database.writing() as db:
        events.record(db, events.Event(0, "fact", None, None, data))
    assert str(refusal.value) == message


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("times", [(1, 2, 3), (1, 1, 1)])
def test_a_late_event_takes_its_place_among_the_others(memory, times, order):
    acts = [("contradict", ""), ("learn", "x"), ("replace", "y")]
    with memory.engine.database.writing() as db:
        for at in (*order, order[0]):
            act, name = acts[at]
            data = {"act": act, "subject": "a", "relation": "b", "object": name, "since": 0}
            events.record(db, events.Event(times[at], "fact", None, None, data))
        beliefs = tables.of_key(db, None, None)
    assert [(b.object, b.strength, b.standing) for b in beliefs] == [
        ("x", 0.35, Standing.REPLACED),
        ("y", 1, Standing.HELD),
    ]


def test_a_lesson_strengthens_its_fact_and_succeeds_a_doubted_one(memory, clock):
    memory.facts.learn("a", "b", "x")
    clock.wait(1)
    assert memory.facts.learn("a", "b", "X").fact.weight == 1.25
    memory.facts.contradict("a", "b")
    clock.wait(1)
    memory.facts.learn("a", "b", "y")
    assert [fact.state for fact in memory.facts.every()] == ["replaced", "held"]


def test_the_command_keeps_one_object_and_lists_one_subject(cli):
    for triple in ("a b x", "a b y", "c b z"):
        cli("fact", "learn", *triple.split())
    assert (
        cli("fact", "contradict", "a", "b", "--keep", "y").out == "contradicted x (weight 0.35)\n"
    )
    assert [fact["object"] for fact in cli("fact", "list", "c", "--json").json] == ["z"]
    assert "required: subject, relation (" in cli("fact", "ask").err
    assert "required: relation, object (" in cli("fact", "who").err


def test_what_is_told_last_wins_even_if_the_clock_went_back(memory, clock):
    memory.facts.learn("api", "port", "81")
    clock.wait(-1)
    learned = memory.facts.learn("api", "port", "80", replace=True)
    fact, (old,) = learned.fact, learned.replaced
    assert (fact.object, old.object, old.state) == ("80", "81", "replaced")
    found = memory.facts.ask("api", "port")
    assert (found.answer, found.others, found.weight) == ("80", [], 1)
    assert memory.facts.ask("api", "host").weight == 0


def test_sharp_and_pertinent_facts_join_a_slice(memory, clock):
    memory.facts.learn("Ana Silva", "owns", "a faded bicycle")
    clock.wait(112)
    memory.facts.learn("Ana Silva", "works_on", "C++")
    memory.facts.learn("Ana Silva", "lives_in", "lisbon")
    clock.wait(1)
    memory.facts.learn("Ana Silva", "lives_in", "porto", replace=True)
    memory.facts.learn("数据库", "port", "5432")
    memory.facts.learn("bo", "password", "hunter2hunter2")
    memory.facts.learn("it", "is", "noise")
    got = memory.recall("What does ana silva's team work on?")
    assert facts_in(got) == [
        "Ana Silva works_on C++",
        "Ana Silva lives_in porto",
        "Ana Silva owns a faded bicycle (last confirmed 2026-09-04)",
    ]
    assert got.answered and "nothing matches" not in got.text
    assert facts_in(memory.recall("who works on (C++)?")) == ["Ana Silva works_on C++"]
    assert facts_in(memory.recall("is it hot in porto?")) == []
    assert facts_in(memory.recall("更换数据库密码")) == ["数据库 port 5432"]
    assert facts_in(memory.recall("Bo")) == ["bo password [masked]"]
    assert facts_in(memory.recall("Ana Silva", kind="bad")) == []
    then = memory.recall("where does Ana Silva live", as_of=datetime(2026, 12, 25, 12))
    assert facts_in(then)[0] == "Ana Silva lives_in lisbon" and "porto" not in then.text
    assert facts_in(memory.recall("who lives in porto", as_of=datetime(2026, 12, 25, 12))) == []
    memory.goal("迁移数据库")
    assert facts_in(memory.recall()) == ["数据库 port 5432"]


def test_facts_leave_room_for_the_notes(memory):
    for number in range(30):
        memory.facts.learn("api", f"setting{number}", f"a value of some length, number {number}")
    memory.store("The api is down since noon.")
    got = memory.recall("is the api down", budget=200)
    assert got.tokens <= 200 and len(facts_in(got)) == 3 and len(got.notes) == 1


ACTS = st.lists(
    st.tuples(
        st.sampled_from(["learn", "replace", "doubt"]), st.sampled_from("xyz"), st.integers(1, 60)
    ),
    max_size=10,
)


def tell(facts, act, name):
    if act != "doubt":
        facts.learn("s", "r", name, replace=act == "replace")
    elif facts.every():
        facts.contradict("s", "r", keep=name)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(acts=ACTS)
def test_the_record_and_the_algebra_agree(tmp_path_factory, clock, acts):
    clock.set("2026-09-04")
    algebra = HolographicMemory(256, clock)
    with Memory(tmp_path_factory.mktemp("store"), now_fn=clock) as memory:
        for act, name, days in acts:
            tell(memory.facts, act, name)
            if act != "learn":
                algebra.contradict("s", "r", o=name)
            if act != "doubt":
                algebra.learn("s", "r", name)
            clock.wait(days)
            exact, heard = memory.facts.ask("s", "r"), algebra.query("s", "r")
            sharp = {fact.object for fact in exact.facts if fact.state != "faded"}
            assert (sharp or {None}) == {heard.answer, *heard.others}
        for month in ("2026-09", "2026-11", "2027-02"):
            exact, heard = memory.facts.ask("s", "r", at=month), algebra.query_at(month, "s", "r")
            assert {exact.answer, *exact.others} == {heard.answer, *heard.others}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(acts=ACTS, rng=st.randoms())
def test_events_give_the_same_beliefs_in_any_order(tmp_path_factory, clock, acts, rng):
    with (
        Memory(tmp_path_factory.mktemp("store"), now_fn=clock) as memory,
        Memory(tmp_path_factory.mktemp("copy"), now_fn=clock) as copy,
    ):
        for act, name, days in acts:
            tell(memory.facts, act, name)
            clock.wait(days)
        first, *events, last = memory.export()
        shuffled = [first, *rng.sample(events, len(events)), last]
        copy.import_file(io.BytesIO("\n".join(map(json.dumps, shuffled)).encode()))
        assert copy.facts.every() == memory.facts.every()


def story(memory):
    return [
        (f.object, f.since.year, f.until and f.until.year, f.state) for f in memory.facts.every()
    ]


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_facts_told_in_any_order_give_one_history(memory, clock, order):
    moves = [("rome", "2021"), ("oslo", "2023-04"), ("rome", "2025-01-01"), ("lima", "2030")]
    for at in order:
        memory.facts.learn("ana", "in", moves[at][0], time=moves[at][1], replace=True)
        clock.wait(1)
    assert story(memory) == [
        ("rome", 2021, 2023, "replaced"),
        ("oslo", 2023, 2025, "replaced"),
        ("rome", 2025, 2030, "held"),
        ("lima", 2030, None, "upcoming"),
    ]
    found = memory.facts.ask("ana", "in")
    assert (found.answer, found.others, [old.object for old in found.former]) == (
        "rome",
        [],
        ["oslo"],
    )
    assert [memory.facts.who("in", city).answer for city in ("rome", "lima")] == ["ana", None]
    assert memory.facts.ask("ana", "in", at=datetime(2024, 2, 2)).answer == "oslo"
    assert facts_in(memory.recall("where is ana")) == ["ana in rome"]
    assert [hit.name for hit in memory.facts.trace().ask("ana", "in")] == ["rome"]
    clock.set("2030-01-02")
    assert memory.facts.ask("ana", "in").answer == "lima"


def test_an_old_fact_told_late_displaces_nothing(cli):
    cli("fact", "learn", "api", "port", "9090", "--time", "2025-03-01")
    told = cli("fact", "learn", "api", "port", "8080", "--time", "2023", "--replace")
    assert "in place of" not in told.out
    assert cli("fact", "ask", "api", "port").out.splitlines()[0] == "9090"


def test_a_fact_that_nothing_contradicted_answers_at_any_age(memory, clock):
    memory.facts.learn("shop", "test_command", "pytest -q")
    clock.wait(400)
    reply = facts.ask(memory, "shop", "test_command")
    assert (reply.text, reply.exit_code) == ("pytest -q\nlast confirmed 2026-09-04", 0)


def test_a_near_miss_is_suggested(cli):
    cli("fact", "learn", "my-shop", "test_command", "pytest")
    for subject, relation in (("my-shop", "test command"), ("my shop", "test_comand")):
        asked = cli("fact", "ask", subject, relation)
        assert (asked.code, asked.out) == (1, "no answer\ndid you mean my-shop test_command?\n")
    assert cli("fact", "who", "testCommand", "pytest").out.endswith(" test_command pytest?\n")
    assert cli("fact", "contradict", "my-shop", "test command").err.endswith(" test_command?\n")
    assert cli("fact", "ask", "my-shop", "owner").out == "no answer\n"


def test_a_forgotten_fact_leaves_no_byte_and_revives_nothing(cli, store_path):
    def on_disk(word):
        return any(word in file.read_bytes() for file in store_path.rglob("*") if file.is_file())

    for name in ("aardvark", "zanzibar"):
        cli("fact", "learn", "quokka", "host", name, "--replace")
    cli("fact", "learn", "api", "port", "80")
    assert on_disk(b"zanzibar") and cli("fact", "forget", "quokka", "host", "lima").code == 1
    assert cli("fact", "forget", "Quokka", "host", "ZANZIBAR").out == "forgot 1 fact\n"
    assert not on_disk(b"zanzibar")
    assert cli("fact", "ask", "quokka", "host", "--json").json["state"] == "contradicted"
    assert cli("fact", "forget", "quokka", "host").out == "forgot 1 fact\n"
    assert not on_disk(b"quokka") and not on_disk(b"aardvark")
    assert (cli("fact", "ask", "api", "port").out, cli("fsck").code) == ("80\n", 0)
    assert cli("fact", "forget", "quokka", "host").code == 1
