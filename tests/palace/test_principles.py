from datetime import UTC, datetime
from itertools import count

import pytest

from fourdmem import Memory
from fourdmem.errors import BadInputError
from fourdmem.language.tokens import count_tokens
from fourdmem.recall.resume import add_principles
from fourdmem.render.page import Page
from fourdmem.storage import events


def test_a_principle_outlives_goals_until_it_is_retracted(cli, no_model):
    assert cli("principle", "list").out == "no principles yet\n"
    cli("goal", "first")
    assert cli("principle", "assert", "Never use sorry").out == "cc4bc60e asserted\n"
    other = cli("principle", "assert", "-", "--json", stdin=b"Test\nfirst\n").json["oid"]
    cli("principle", "assert", " Never use sorry ")
    cli("goal", "second")
    assert cli("principle", "list").out == f"cc4bc60e Never use sorry\n{other[:8]} Test first\n"
    assert cli("principle", "retract", "cc4b").out == "cc4bc60e retracted\n"
    assert cli("principle", "list", "--json").json == [
        {"oid": other, "text": "Test\nfirst", "imported": False}
    ]
    again = cli("principle", "retract", "cc4b")
    assert (again.code, again.err) == (1, "fourdmem: principle cc4bc60e is retracted already\n")
    cli("principle", "assert", "Never use sorry")
    assert cli("principle", "list").out.endswith("cc4bc60e Never use sorry\n")


def test_bad_principles_are_refused(cli, memory, no_model):
    long = cli("principle", "assert", "x" * 513)
    assert (long.code, long.err) == (2, "fourdmem: the principle is over the limit of 512 bytes\n")
    assert cli("principle", "retract", memory.store("only a note").oid).code == 1
    with (
        pytest.raises(BadInputError, match="not a principle"),
        memory.engine.database.writing() as db,
    ):
        (note,) = db.execute("SELECT object FROM ties").fetchone()
        events.record(db, events.Event(0, "principle", None, note, {"standing": True}))


def test_a_credential_in_a_principle_is_masked(cli):
    cli("principle", "assert", "log in with password=hunter22")
    assert cli("principle", "list", "--json").json[0]["text"] == "log in with password=[masked]"


def test_principles_lead_a_resumed_slice_and_no_answer(cli, no_model):
    cli("principle", "assert", "Never use sorry")
    cli("goal", "prove it"), cli("store", "the lemma holds")
    lines = cli("recall").out.splitlines()
    assert lines[:2] == ["goal: prove it", "principle: Never use sorry"]
    assert lines[2].endswith("the lemma holds")
    assert "sorry" not in cli("recall", "lemma").out + cli("recall", "--kind", "bad").out


def test_many_principles_leave_room_for_the_work_and_are_counted(memory, no_model):
    for number in range(60):
        memory.palace.assert_principle(f"Rule {number} says to check every result twice")
    memory.store("the lemma holds")
    got = memory.recall()
    shown = got.text.count("principle: Rule")
    assert count_tokens(got.text) <= 512
    assert [note.text for note in got.notes] == ["the lemma holds"]
    assert shown > 10
    assert f"principle: {60 - shown} more" in got.text


def test_the_past_has_the_principles_of_its_day(store_path, no_model):
    with Memory(store_path, now_fn=count(100).__next__) as memory:
        rule = memory.palace.assert_principle("old rule")
        memory.palace.retract_principle(rule.oid)
        memory.palace.assert_principle("new rule")
        then = [memory.recall(as_of=datetime.fromtimestamp(at, UTC)).text for at in range(99, 103)]
    assert [("old rule" in text, "new rule" in text) for text in then] == [
        (False, False),
        (True, False),
        (False, False),
        (False, True),
    ]


def test_a_rule_read_from_a_file_is_the_same_rule(cli):
    saved = cli("principle", "assert", "-", stdin=b"\xef\xbb\xbfNever use sorry\r\n")
    assert saved.out == "cc4bc60e asserted\n"
    assert cli("principle", "retract", "cc4b", "--json").json["oid"].startswith("cc4bc60e")


@pytest.mark.parametrize(
    ("budget", "shown"),
    [
        (32, ["3 more in `principle list`"]),
        (33, ["a", "2 more in `principle list`"]),
        (43, ["a", "c", "1 more in `principle list`"]),
    ],
)
def test_principles_take_half_of_a_page_and_are_never_cut(memory, budget, shown):
    for rule in ("a", "very " * 90 + "long", "c"):
        memory.palace.assert_principle(rule)
    page = Page(budget)
    with memory.engine.database.reading() as db:
        add_principles(db, page, None)
    assert [line.text for line in page.lines] == [f"principle: {rule}" for rule in shown]


def test_the_last_principle_needs_no_room_for_a_count(memory):
    memory.palace.assert_principle("a")
    page = Page(2 * count_tokens("principle: a\n") - 1)
    with memory.engine.database.reading() as db:
        add_principles(db, page, None)
    assert page.finish().text == "principle: a"
