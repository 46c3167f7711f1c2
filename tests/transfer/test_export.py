import io
import json
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourdmem import Imported, Memory, notes
from fourdmem.errors import BadInputError
from fourdmem.memory.evidence import MathClaim
from fourdmem.storage import objects


@pytest.fixture
def other(tmp_path):
    with Memory(tmp_path / "other") as opened:
        yield opened


def as_file(values):
    return io.BytesIO("\n".join(map(json.dumps, values)).encode())


def fill(cli):
    cli("goal", "bake bread")
    cli("store", "The oven runs 10 degrees hot.\r\n\u2028")
    cli("goal", "fix the flaky login test")
    old = cli("store", "The session TTL is 30 s", "--time", "2026-01-05", "--json").json["oid"]
    cli("store", "The session TTL is 300 s", "--time", "2026-03-05", "--replaces", old)
    cli("store", "I saw cats on screen.")
    cli("judge", cli("store", "Lunch was good.", "--json").json["oid"], "good")
    cli("fact", "learn", "login", "uses", "redis")
    cli("principle", "assert", "Never retry a flaky test.")
    cli("step", "up")
    cli("mark", "attic")
    cli("note", "The login fixture lives in conftest.py")


QUESTIONS = [
    ["goals"],
    ["recall"],
    ["recall", "how long is the session TTL?"],
    ["recall", "session TTL", "--as-of", "2026-02-01"],
    ["recall", "--kind", "bad"],
    ["recall", "oven", "--all-goals"],
    ["fact", "ask", "login", "uses"],
    ["principle", "list"],
    ["look"],
    ["export"],
]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_an_empty_store_gives_the_same_answers_and_twice_changes_nothing(cli, tmp_path, options):
    fill(cli)
    exported, copy = cli("export", *options).raw, ["--store", tmp_path / "copy"]
    assert cli("import", "-", *copy, stdin=exported).out.startswith("imported export: 6 new notes")
    assert cli("import", "-", *copy, stdin=exported).out == "imported export: 0 new notes\n"
    for question in QUESTIONS:
        # A principle is marked as imported, in a slice and in its event.
        copied = (
            cli(*question, *copy).out.replace("[imported] ", "").replace('"imported": true, ', "")
        )
        assert copied == cli(*question).out != ""
    assert cli("fsck", *copy).code == 0


def test_a_merge_keeps_both_sides_and_the_current_goal(memory, other):
    memory.goal("ours")
    memory.store("our note", kind="good")
    other.goal("ours")
    other.store("their note", kind="good")
    other.goal("theirs")
    assert memory.import_file(as_file(other.export())).notes == 1
    with Memory(memory.engine.database.folder) as reopened:
        assert {note.text for note in reopened.recall().notes} == {"our note", "their note"}
    before = list(memory.export())
    memory.import_file(as_file(other.export()))
    assert list(memory.export()) == before


def test_a_merge_moves_no_agent_landmark_or_path(cli, tmp_path):
    theirs = ["--store", tmp_path / "theirs"]
    for store, room in (([], "1,1,1"), (theirs, "2,2,2")):
        cli("go", room, *store)
        cli("mark", "desk", *store)
        cli("path", "save", "rounds", room, *store)
    cli("mark", "their desk", *theirs)
    before = cli("look").out, cli("path", "list").out
    assert cli("import", "-", stdin=cli("export", *theirs).raw).code == 0
    assert (cli("look").out, cli("path", "list").out) == before
    assert cli("go", "their desk", "--json").json["cell"] == [2, 2, 2, 1]
    assert cli("go", "desk", "--json").json["cell"] == [1, 1, 1, 1]


@pytest.mark.parametrize("changed", [{"reason": 1}, {"claim": {"gold": 1, "answer": "1"}}])
def test_evidence_that_is_not_text_is_refused(memory, changed):
    fields = {"checker": "math", "claim": {"gold": "1", "answer": "1"}}
    text = json.dumps(fields | {"verdict": "true", "reason": "", "checked": ""} | changed)
    line = {"oid": objects.oid_of("evidence", text.encode()), "type": "evidence", "text": text}
    with pytest.raises(BadInputError, match="'evidence holds only text'"):
        memory.import_file(as_file([{"fourdmem_export": 1}, line, {"end": 1}]))


@pytest.mark.parametrize(("our_year", "w"), [(2025, -8), (2027, 8)])
def test_the_later_judgment_wins_a_merge(memory, other, our_year, w):
    memory.store("x", kind="good", time=datetime(our_year, 1, 1))
    other.store("x", kind="bad", time=datetime(2026, 1, 1))
    memory.import_file(as_file(other.export()))
    assert memory.store("x").w == w


def test_a_merge_loses_no_explicit_judgment_and_no_check_run_here(memory, other):
    memory.store("junk", kind="bad")
    memory.store("a half", claim=MathClaim("1/2", "0.5"))
    other.store("junk")
    other.store("a half", claim=MathClaim("1/2", "1/3"))
    memory.import_file(as_file(other.export()))
    assert [(n.text, n.standing, n.w) for n in memory.recall().notes] == [("a half", "verified", 8)]
    assert memory.store("junk").w == -8


def test_a_merge_keeps_a_failed_check_of_ours_and_the_later_time(memory, other):
    memory.store("a half", claim=MathClaim("1/2", "1/3"), time=datetime(2025, 1, 1))
    other.store("a half", claim=MathClaim("1/2", "0.5"), time=datetime(2026, 1, 1))
    memory.import_file(as_file(other.export()))
    (note,) = memory.recall().notes
    assert (note.standing, note.evidence.verdict, note.w) == ("failed", "false", 1)
    assert note.time.year == 2026


def test_a_later_judgment_of_theirs_outranks_our_pass_but_keeps_its_mark(memory, other):
    memory.store("a half", claim=MathClaim("1/2", "0.5"), time=datetime(2025, 1, 1))
    other.store("a half", kind="bad", time=datetime(2026, 1, 1))
    memory.import_file(as_file(other.export()))
    assert [(note.standing, note.w) for note in memory.recall(kind="bad").notes] == [
        ("verified", -8)
    ]


def test_a_later_change_of_ours_takes_their_evidence_and_their_judgment(memory, other):
    other.store("a half", kind="good", claim=MathClaim("1/2", "0.5"), time=datetime(2025, 1, 1))
    memory.store("a half", time=datetime(2026, 1, 1))
    assert memory.import_file(as_file(other.export())).notes == 0
    (note,) = memory.recall().notes
    assert (note.standing, note.evidence.verdict, note.w) == ("unchecked", "true", 8)
    assert note.time.year == 2026 and list(memory.export())[-2]["data"]["overruled"] is True


def test_a_mark_with_no_evidence_behind_it_is_dropped(memory, other):
    other.store("x")
    lines = list(other.export())
    lines[4]["data"].update(standing="verified", w=8)
    memory.import_file(as_file(lines))
    assert [(note.standing, note.w) for note in memory.recall().notes] == [(None, 7)]


def test_an_agent_with_no_goal_takes_up_the_exported_one(memory, other, cli):
    assert memory.status().goal == "inbox"
    other.goal("theirs")
    exported = as_file(other.export())
    assert memory.import_file(exported) == Imported("export", events=1)
    assert memory.status().goal == "theirs"
    ran = cli(
        "import", "-", "--store", other.engine.database.folder / "x", stdin=exported.getvalue()
    )
    assert ran.out == "imported export: 0 new notes, 1 events\n"


def test_an_open_memory_keeps_its_goal_through_a_merge(memory, other):
    memory.goal("ours")
    memory.for_agent("default").goal("set in another window")
    other.goal("theirs")
    memory.import_file(as_file(other.export()))
    assert memory.status().goal == "ours"


def test_the_same_event_twice_is_carried_twice_and_no_more(tmp_path, other):
    with Memory(tmp_path / "frozen", now_fn=lambda: 0) as frozen:
        frozen.goal("again")
        assert other.import_file(as_file(frozen.export())).events == 1
        frozen.goal("again")
        frozen.goal("again")
        assert other.import_file(as_file(frozen.export())).events == 2
        assert other.import_file(as_file(frozen.export())).events == 0


def test_a_merge_that_disturbs_nothing_records_nothing_of_its_own(cli, memory, other):
    for words in (
        ["goal", "ours"],
        ["go", "1,1,1"],
        ["mark", "desk"],
        ["path", "save", "p", "desk"],
    ):
        cli(*words)
    before = list(memory.export())
    memory.import_file(as_file(other.export()))
    assert list(memory.export()) == before


def test_the_format_is_one_value_a_line_or_one_list(cli, memory):
    oid = memory.goal("Łódź").plan.oid
    lines = cli("export").out.splitlines()
    assert lines[:2] == [
        '{"fourdmem_export": 2}',
        f'{{"oid": "{oid}", "type": "goal", "text": "Łódź"}}',
    ]
    assert lines[3:] == ['{"end": 2, "damaged": []}']
    assert cli("export", "--json").out == "[" + ",\n".join(lines) + "]\n"
    assert cli("export").out.endswith("}\n") and cli("export").code == 0


def test_damaged_objects_are_named_and_the_rest_can_be_imported(cli, memory, other, store_path):
    lost = memory.store("lost").oid
    kept = memory.store("a half", claim=MathClaim("1/2", "0.5"))
    proof = notes.evidence_oid(kept.evidence)
    with closing(sqlite3.connect(store_path / "fourdmem.db")) as db, db:
        for oid in (lost, proof):
            db.execute("UPDATE loose SET data = x'00' WHERE oid = ?", (bytes.fromhex(oid),))
    ran = cli("export")
    assert ran.code == 3
    assert ran.err == f"fourdmem: exported all but 2 damaged objects: {lost[:8]}, {proof[:8]}\n"
    assert '"standing"' not in ran.out
    other.import_file(io.BytesIO(ran.raw))
    assert [(note.text, note.standing) for note in other.recall().notes] == [("a half", None)]


def test_a_damaged_event_is_counted_and_the_rest_is_exported(memory, other, store_path):
    memory.store("lost")
    memory.store("kept")
    with closing(sqlite3.connect(store_path / "fourdmem.db")) as db, db:
        db.execute("UPDATE events SET data = 'rubbish', time = 5 WHERE seq = 2")
    values = list(memory.export())
    assert values[-1] == {"end": len(values) - 2, "damaged": [], "lost_events": 1}
    other.import_file(as_file(values))
    assert "kept" in [note.text for note in other.recall().notes]


def test_events_differ_by_their_data_but_not_by_its_order(tmp_path, other):
    with Memory(tmp_path / "frozen", now_fn=lambda: 0) as frozen:
        frozen.store("x")
        other.import_file(as_file(frozen.export()))
        lines = list(frozen.export())
    lines[4]["data"] = dict(reversed(lines[4]["data"].items()))
    assert other.import_file(as_file(lines)).events == 0
    lines[4]["data"]["w"] = 2
    assert other.import_file(as_file(lines)).events == 1


def test_a_store_may_import_its_own_export(memory):
    memory.store("a half", claim=MathClaim("1/2", "0.5"))
    assert memory.import_file(as_file(memory.export())).events == 0
    assert memory.recall().notes[0].standing == "verified"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines.pop(), "line 5: the export is cut short"),
        (lambda lines: lines.pop(2), "line 5: the export is cut short"),
        (lambda lines: lines[0].update(fourdmem_export=3), "the export has format 3"),
        (
            lambda lines: lines[2].update(text="y"),
            "line 3: the text was changed: it does not match its oid$",
        ),
        (lambda lines: lines[2].update(text=""), "line 3: the text is empty"),
        (lambda lines: lines[4].update(data=[]), 'line 5: "data" is not an object$'),
        (lambda lines: lines[4].update(plan=lines[4]["object"]), "line 5: no goal"),
        (lambda lines: lines[3].update(object="ab"), "line 4: no object ab"),
        (lambda lines: lines[4]["data"].update(x=float("nan")), "line 5: not a line of an export"),
        (lambda lines: lines[4]["data"].update(time=2**62), "line 5: not a line of an export"),
        (lambda lines: lines[4]["data"].update(evidence=lines[4]["object"]), "line 5: no evidence"),
        (lambda lines: lines[4].update(event="boom"), "line 5: not a line of an export"),
        (lambda lines: lines[4].update(object="ab"), "line 5: no blob ab stands earlier"),
        (lambda lines: lines[4].update(object=lines[4]["plan"]), "line 5: no blob"),
        (lambda lines: lines[4]["data"].update(w=0), "line 5: not a line of an export"),
        (lambda lines: lines[4]["data"].update(x=1.5), "line 5: not a line of an export"),
        (lambda lines: lines[4]["data"].update(evidence="ab"), "line 5: no evidence ab"),
    ],
)
def test_a_spoiled_export_imports_nothing(memory, other, spoil, cause):
    other.store("x")
    lines = list(other.export())
    spoil(lines)
    with pytest.raises(BadInputError, match=cause):
        memory.import_file(as_file(lines))
    assert list(memory.export()) == [{"fourdmem_export": 2}, {"end": 0, "damaged": []}]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=4,
)


def test_an_export_with_any_value_changed_is_refused_or_leaves_a_working_store(
    cli, memory, tmp_path_factory
):
    fill(cli)
    exported = json.dumps(list(memory.export()))

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.data())
    def attempt(data):
        lines = json.loads(exported)
        line = data.draw(st.sampled_from([line for line in lines if "event" in line]))
        target = data.draw(st.sampled_from([line, line["data"] or line, line["data"] or line]))
        target[data.draw(st.sampled_from(sorted(target)))] = data.draw(JSON)
        store = ["--store", tmp_path_factory.mktemp("fuzzed")]
        imported = cli("import", "-", *store, stdin=as_file(lines).read())
        assert imported.code in (0, 2), imported.err
        for question in (["recall"], ["look"], ["fact", "list"], ["goals"], ["export"]):
            assert cli(*question, *store).code in (0, 1), question

    attempt()
