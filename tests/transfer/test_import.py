import io
import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tqdm import tqdm

from fourdmem.errors import BadInputError
from fourdmem.transfer import importer
from fourdmem.transfer.paragraphs import paragraphs


def lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


@pytest.fixture
def imported(cli, tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("import", tmp_path / name, *options)

    return run


@pytest.fixture
def stored(memory):
    return lambda: [line["text"] for line in memory.export() if line.get("type") == "blob"]


AT_ONCE = {"delay": 0, "mininterval": 0}
NOTES = lines(
    {"text": "The TTL is 30 s\u2028on CI", "goal": "fix the login test", "time": "2026-05-15"},
    {"text": "I saw cats on screen.", "goal": "prove Hilbert 4D encode/decode is bijective"},
    {"text": "Łódź", "kind": "bad", "goal": None, "id": 7},
)


@pytest.mark.parametrize(
    "saved",
    [
        NOTES,
        "\ufeff" + NOTES.replace("\n", "\r\n"),
        "\n" + NOTES.replace("\n", "\n  \n").rstrip(),
        NOTES.replace("2026-05-15", "15 May 2026").replace('"bad"', '" Bad"'),
        NOTES.replace('"2026-05-15"', "1778803200").replace('"text"', '"Text"'),
        json.dumps([json.loads(line) for line in NOTES.strip().split("\n")], indent=2),
    ],
)
def test_notes_as_people_save_them(imported, memory, saved):
    assert imported("notes.jsonl", saved).out == "imported notes: 3 new notes (2 bad)\n"
    assert [(note.text, note.w) for note in memory.recall(kind="bad").notes] == [("Łódź", -8)]
    memory.goal("fix the login test")
    (note,) = memory.recall().notes
    assert (note.text, str(note.time)) == (
        "The TTL is 30 s\u2028on CI",
        "2026-05-15 00:00:00+00:00",
    )


def test_a_second_import_changes_nothing_and_revives_nothing(imported, memory):
    imported("notes.txt", "old\n\nother")
    memory.store("new", replaces=memory.store("old").oid)
    before = list(memory.export())
    assert (
        imported("notes.txt", "old\n\nother").out == "imported text: 0 new notes, 2 already there\n"
    )
    assert list(memory.export()) == before


def test_a_repeat_brings_its_later_time_and_keeps_its_kind(imported, memory):
    first, last = {"time": "2026-01-01", "kind": "good"}, {"time": "2026-02-01"}
    imported("a.jsonl", lines({"text": "x"} | first, {"text": "x"} | last, {"text": "x"}))
    assert [(note.time.month, note.w) for note in memory.recall().notes] == [(2, 8)]


def test_goal_names_the_plan_and_leaves_the_current_one(imported, memory):
    imported("a.txt", "Knead for ten minutes.", "--goal", "bake bread")
    assert [(plan.goal, plan.good) for plan in memory.goals()] == [("bake bread", 1)]
    assert memory.status().goal == "inbox"


def test_goal_may_be_the_id_of_a_plan(imported, memory):
    name = memory.goal("bake bread").plan.name
    memory.goal("other")
    imported("a.jsonl", lines({"text": "Knead.", "kind": "good"}), "--goal", name)
    assert {plan.goal: plan.good for plan in memory.goals()} == {"bake bread": 1, "other": 0}


def test_a_note_of_another_plan_is_new_to_this_one(imported, memory):
    memory.goal("bake bread")
    memory.goal("inbox")
    memory.store("Knead.")
    notes = [{"text": "Knead.", "kind": "good", "goal": goal} for goal in ("bake bread", "new")]
    assert imported("a.jsonl", lines(*notes)).out == "imported notes: 2 new notes\n"


@pytest.mark.parametrize("content", ["", "\ufeff \r\n"])
@pytest.mark.parametrize("name", ["a.jsonl", "a.md"])
def test_an_empty_file_is_no_successful_import(imported, name, content):
    ran = imported(name, content)
    assert ran.code == 2 and ran.err.endswith(f"{name}: empty, so there is nothing to import\n")


def test_an_empty_list_holds_no_notes(imported, store_path):
    counts = dict.fromkeys(["notes", "bad", "facts", "events", "known"], 0)
    assert (
        imported("a.json", "[]", "--json").json
        == {"format": "notes", "skipped": [], "principles": []} | counts
    )
    assert not store_path.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\0", "line 1 is not UTF-8 text, nor of another known format; save the file as UTF-8"),
        (b"\xef\xbb\xbf\na\n\xe9\n", "line 3 is not UTF-8 text"),
        (
            b'\n [{"text": "a"},\n{"text" 1}]',
            "line 3, item 2 is not JSON: Expecting ':' delimiter",
        ),
        (b'[{"text": "a"}, 1]', "line 1, item 2 is not a JSON object"),
        (b'{\n"text": ' + b"1" * 5000 + b"}", "line 1 is nested too deeply, or holds a number"),
        (b'{"text": true}', 'line 1: "text" is not text'),
        (
            b'{"type": "Entity"}\n{"type": "relation"}',
            'line 1: "type" is neither entity nor relation',
        ),
        (
            b'{"type": "relation", "from": "a", "relationType": " ", "to": "b"}',
            "line 1: the relation is empty",
        ),
        (b'{"type": "entity", "name": " ", "entityType": "a"}', "line 1: the subject is empty"),
        (
            b'{"type": "entity", "name": "a", "observations": [1]}',
            'line 1: "observations" is not a list of texts',
        ),
        (
            b'{"type": "entity", "name": "a", "observations": ["\\ud800"]}',
            "line 1: the note is not UTF-8 text (character 3)",
        ),
        (b'{"name": "shop", "version": "1.0"}', "not of a known format: import reads an export"),
        (b'[{"question": "a", "answer": "b"}]', "not of a known format"),
        (b'{"sessionId": "1", "messages": [{"type": "user"}]}', "not of a known format"),
        (b'{"messages": [{"role": "user"}]}\n' * 2, "not of a known format"),
        (b'{"trajectory_format": 1, "messages": 1}', 'line 1: "messages" is not a list of objects'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_in_any_format_names_its_place(memory, content, message):
    with pytest.raises(BadInputError) as refusal:
        memory.import_file(io.BytesIO(content))
    assert f"{refusal.value}".startswith(f"the input: {message}")


def test_a_stream_may_reach_the_limit_but_not_pass_it(memory, monkeypatch, tmp_path):
    monkeypatch.setattr(importer, "MAX_FILE_BYTES", 20_000)
    (tmp_path / "full").write_bytes(b"a" + b"\n" * 19_998 + b"b")
    assert memory.import_file(str(tmp_path / "full")).notes == 2
    with pytest.raises(BadInputError, match=r"^the input: over the limit of 1 GiB$"):
        memory.import_file(io.BytesIO(b"\n" * 20_001))


@pytest.mark.parametrize("name", ["a.json", "a.JSONL", "a.ndjson"])
def test_a_file_named_as_json_is_never_taken_for_text(imported, name):
    assert "line 1 is not JSON" in imported(name, "plain words").err


def test_files_joined_with_their_byte_order_marks_are_read(imported, stored):
    imported("a.jsonl", "".join("\ufeff" + lines({"text": text}) for text in "ab"))
    imported("a.txt", "X\n\ufeff\n  indented  \n\n last ")
    assert stored() == ["a", "b", "X", "  indented", " last"]


def test_a_long_import_shows_its_progress_only_if_asked(imported, memory, monkeypatch, capfdbinary):
    monkeypatch.setattr(importer, "tqdm", lambda *given, **how: tqdm(*given, **how | AT_ONCE))
    assert re.search(r"import: 100%.* 2/2 .* notes", imported("a.txt", "a\n\nb").err)
    assert memory.import_file(io.BytesIO(b"c\n\nd")).notes == 2
    assert capfdbinary.readouterr().err == b""


def test_an_import_that_was_stopped_goes_on(memory, monkeypatch, stored):
    text, keep = "\n\n".join(f"note {number}" for number in range(5)).encode(), importer.keep
    monkeypatch.setattr(importer, "_BATCH", 2)
    monkeypatch.setattr(importer, "keep", lambda *given: 1 / 0 if stored() else keep(*given))
    with pytest.raises(ZeroDivisionError):
        memory.import_file(io.BytesIO(text))
    monkeypatch.setattr(importer, "keep", keep)
    done = memory.import_file(io.BytesIO(text))
    assert (done.notes, done.known) == (3, 2)
    assert stored() == ["note 0", "note 1", "note 2", "note 3", "note 4"]


@pytest.mark.parametrize(
    ("third_line", "cause"),
    [
        (b'{"text": "cut', "not JSON: Unterminated string"),
        (b'"text"', "not a JSON object"),
        (b'{"note": "x"}', '"text" is missing'),
        (b'{"text": ["x"]}', '"text" is not text'),
        (b'{"text": " "}', "the note is empty"),
        (b'{"text": "\\ud800"}', "the note is not UTF-8"),
        (b'{"text": "x", "kind": "fine"}', "a kind is good or bad"),
        (b'{"text": "x", "time": "01/02/2026"}', "the time '01/02/2026' is ambiguous"),
        (b'{"text": "caf\xe9"}', "not UTF-8 text"),
        (b'{\0"\0', "not JSON"),
        (b'{"text":' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_nothing_is_stored(imported, store_path, third_line, cause):
    ran = imported("a.jsonl", b'{"text": "fine"}\n\n' + third_line)
    assert ran.code == 2 and re.search(f"a.jsonl: line 3(:| is) {re.escape(cause)}", ran.err)
    assert not store_path.exists()


def test_a_missing_or_huge_file_is_refused(cli, tmp_path):
    assert cli("import", tmp_path / "none").err.endswith("none: No such file or directory\n")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(1024**3 + 1)
    ran = cli("import", tmp_path / "huge")
    assert ran.code == 2 and "huge is over the limit of 1 GiB" in ran.err


BLOCKS = [
    "Two\nlines",
    "Run:\n```sh\nmake\n\n    ```\n\nmake test\n```\nthen wait",
    "````\n```\n\ninner\n```\n````",
    "- item\n- ~~~\n  a\n\n  b\n  ~~~",
    "```\na\n\nb\n   ```",
    "```inline``` is no fence",
    "```\nnever closed\n\nto the end",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_splits_at_blank_lines_outside_fences(imported, stored, newline):
    imported("a.md", ("\ufeff" + "\n \n\n".join(BLOCKS) + "\n").replace("\n", newline))
    assert stored() == BLOCKS


def test_blocks_know_their_lines():
    assert list(paragraphs("\na\nb\n\n\nc")) == [(2, "a\nb"), (6, "c")]


def test_content_decides_the_format_unless_the_name_says_markdown(imported, stored):
    imported("a.txt", '{"text": "one"}')
    imported("a.md", '{"text": "two"}')
    imported("a.Markdown", '{"text": "three"}')
    imported("a.jsonl", '{"text": "four", "type": "user"}')
    assert stored() == ["one", '{"text": "two"}', '{"text": "three"}', "four"]


@pytest.mark.parametrize(
    ("markdown", "notes"),
    [
        (
            "---\nname: cart\n---\n\n## Never\n\n- drop it\n\n## Always:\n- back it up\n",
            ["Never: - drop it", "Always: - back it up"],
        ),
        ("# A\nx\n## B\ny\n\nz\n# C\nw", ["A: x", "A > B: y", "A > B: z", "C: w"]),
        ("Title\n=====\ntext\n\n---\n\nmore\nlines", ["Title: text", "Title:\nmore\nlines"]),
        ("#\xa0Mac\ntext", ["Mac: text"]),
        ("# Alone\n# Next\n## Last", ["Alone", "Next > Last"]),
        (
            "Never:\n\n- a\n\n- b\n\n  more on b\n\nBut c",
            ["Never:\n- a", "Never:\n- b\n\n  more on b", "But c"],
        ),
        ("```sh\n# a comment\n\nmake\n```", ["```sh\n# a comment\n\nmake\n```"]),
        ("---\nJust words.\n\n---\nMore.", ["Just words.", "More."]),
        ("[docs]: https://example.org", ["[docs]: https://example.org"]),
    ],
)
def test_a_note_keeps_its_headings_and_its_lead_in(markdown, notes):
    assert [note for _, note in paragraphs(markdown)] == notes


def test_markdown_keeps_its_order(imported, memory):
    steps = [f"Step {word} of the release" for word in ("one", "two", "three", "four")]
    imported("a.md", "\n\n".join(steps))
    assert [note.text for note in memory.list()] == steps


@given(st.lists(st.sampled_from(["```", "~~~~", "", " ", "a", "- ```", "b c"])))
def test_splitting_loses_and_reorders_nothing(source):
    blocks = [block for _, block in paragraphs("\n".join(source))]
    assert " ".join(blocks).split() == " ".join(source).split()


GRAPH = lines(
    {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Likes tea", " "]},
    {"type": "relation", "from": "Ana", "to": "compiler", "relationType": "works_on"},
)


def test_the_memory_servers_graph_gives_notes_and_facts(imported, stored, cli, memory):
    assert (
        imported("memory.json", GRAPH).out == "imported memory server graph: 1 new notes, 2 facts\n"
    )
    assert stored() == ["Ana: Likes tea"]
    assert cli("fact", "ask", "ana", "works_on", "--json").json["answer"] == "compiler"
    assert cli("fact", "who", "is_a", "person", "--json").json["answer"] == "Ana"
    before = list(memory.export())
    assert imported("memory.json", GRAPH, "--json").json["known"] == 3
    assert list(memory.export()) == before


def test_a_bad_relation_stores_nothing(imported, store_path):
    ran = imported("memory.json", GRAPH.replace("compiler", " "))
    assert ran.code == 2 and "line 2" in ran.err
    assert not store_path.exists()


KEYS = "text goal kind time type message content messages role extra name observations from to"
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["user", "assistant", "entity", "relation", "text", "exit", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS.split(), "trajectory_format"]), inner, max_size=5)
    ),
)


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.binary(max_size=40) | st.lists(VALUES, max_size=3).map(lambda v: lines(*v).encode()))
def test_any_file_is_imported_or_refused_whole(memory, content):
    before = memory.status().notes
    try:
        added = memory.import_file(io.BytesIO(content)).notes
    except BadInputError:
        added = 0
    assert memory.status().notes == before + added
