import json
import os
import sys
from itertools import islice
from pathlib import Path

import pytest

from fourdmem import Memory
from fourdmem.agent.mcp.tools import tools as every_tool
from fourdmem.verbs import every_verb
from fourdmem_evals.bench import contenders, hooks
from fourdmem_evals.bench.calls import Turn, one_round, upkeep
from fourdmem_evals.bench.filler import filler, sentences_in
from fourdmem_evals.bench.footprint import peak_megabytes
from fourdmem_evals.bench.haystack import grown, haystack
from fourdmem_evals.bench.measure import BrokenError, Row, Setup, SkippedError
from fourdmem_evals.bench.report import Result, table
from fourdmem_evals.bench.server import serving

QUICK = ["--size", "repeat=1", "--size", "rounds=1", "--json"]
FAKE_PEER = f"""#!{sys.executable}
import json, os, pathlib, sys
notes = pathlib.Path(os.environ["MEMPALACE_PALACE_PATH"], "notes")
notes.parent.mkdir(exist_ok=True)
notes.touch()
assert "A_SECRET" not in os.environ and os.environ["ANONYMIZED_TELEMETRY"] == "False"
assert notes.is_relative_to(os.environ["HOME"])
if sys.argv[1:]:
    sys.exit(print(notes.read_text()))
for request in map(json.loads, sys.stdin):
    given = request.get("params", {{}})
    with notes.open("a") as file:
        file.write(given.get("arguments", {{}}).get("content", ""))
    result = {{
        "protocolVersion": given.get("protocolVersion"),
        "capabilities": {{}},
        "serverInfo": {{"name": "fake", "version": "1"}},
        "tools": [],
        "content": [{{"type": "text", "text": notes.read_text()}}],
    }}
    if "id" in request:
        print(json.dumps({{"jsonrpc": "2.0", "id": request["id"], "result": result}}), flush=True)
"""


@pytest.fixture
def data(tmp_path):
    texts = ["The kiln is fired on Fridays.", "Ida mixes the blue glaze.", "Clay is in the shed."]
    episode = {
        "goal": "run the pottery",
        "notes": [{"id": n, "text": text} for n, text in enumerate(texts)],
        "questions": [
            {"text": "When is the kiln fired?", "evidence": [0]},
            {"text": "Who mixes the glaze, and where is the clay?", "evidence": [1, 2]},
        ],
    }
    (tmp_path / "recall").mkdir()
    (tmp_path / "recall" / "locomo.jsonl").write_text(json.dumps(episode))
    return tmp_path


@pytest.fixture
def peer(tmp_path, monkeypatch):
    """A stand-in for mempalace, whose search gives back all that it was told."""
    monkeypatch.setenv("A_SECRET", "the user's")
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    model = tmp_path / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx/model.onnx"
    for file in (model, tmp_path / "venv/bin/mempalace-mcp", tmp_path / "venv/bin/mempalace"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(FAKE_PEER)
        file.chmod(0o700)
    return tmp_path / "venv"


def test_filler_is_seeded_and_never_repeats():
    notes = list(islice(filler(), 20_000))
    assert len(set(notes)) == 20_000
    assert list(islice(filler(), 50)) == notes[:50] != list(islice(filler(1), 50))
    assert 100 < sum(map(len, notes)) / 20_000 < 200


def test_only_whole_sentences_of_prose_are_taken():
    source = '''"""Too short. Return the sum of
    two numbers."""
# This one goes on
# over two lines. x = a + b is not prose.
text = "A string is not a docstring or a comment."
'''
    assert sentences_in(source) == [
        "Return the sum of two numbers.",
        "This one goes on over two lines.",
    ]


def test_only_questions_whose_whole_evidence_is_buried_are_asked(data):
    setup = Setup(data, data)
    assert [len(haystack(setup, size).questions) for size in (2, 5, 6)] == [1, 1, 2]
    with pytest.raises(SkippedError, match="needs more than 1 notes"):
        haystack(setup, 1)
    assert haystack(setup, 6).found_by(lambda _: "Ida mixes the blue glaze. The kiln is") == 25


def test_the_shipped_recall_set_is_buried_by_default(tmp_path):
    assert len(haystack(Setup(tmp_path), 1000).questions) > 20


def test_stores_grow_from_each_other_and_are_filled_once(data, capsys):
    setup = Setup(data / "unused", data, keep=data)
    hay = haystack(setup, 6)
    stores = list(grown(setup, hay, [6, 9]))
    assert list(grown(setup, hay, [6, 9])) == stores
    assert capsys.readouterr().err.count("filling") == 2
    for store, size in zip(stores, (6, 9), strict=True):
        with Memory(store) as memory:
            assert (memory.status().plans, memory.status().notes) == (1, size)


def test_a_fill_that_fails_is_not_kept(tmp_path):
    with pytest.raises(ZeroDivisionError):
        Setup(tmp_path).kept("half", lambda _: 1 / 0)
    assert list(tmp_path.iterdir()) == []


def test_every_verb_of_the_memory_is_timed(tmp_path):
    calls = one_round(Turn(0, tmp_path, "goal", 1, "abc", "de")) + upkeep(tmp_path, tmp_path, "fg")
    commands = {" ".join(call.words[:length]) for call in calls for length in (1, 2)}
    declared = {verb.name for verb in every_verb() if verb.on_command_line}
    untimed = {name for name in declared - commands if not name.startswith("harness")}
    # `grade` has a suite of its own.
    assert untimed == {"bench", "eval", "grade", "mcp", "setup"}
    tools = {call.tool[0] for call in calls if call.tool}
    assert set(every_tool()) - tools == {"harness_lean", "harness_math_verify", "harness_mini_swe"}


def test_growth_gets_its_own_columns():
    rows = [
        Row("flat", 2, by_size={10: 1, 100: 2, 1000: 2}),
        Row("square", 100, by_size={100: 1, 1000: 100}),
        Row("disk", 5, "B", by_size={100: 9, 1000: 5}),
    ]
    lines = [
        line.replace(" ", "").split("|")[-5:-1] for line in table([Result("toy", rows)]).split("\n")
    ]
    assert lines[:1] + lines[2:] == [
        ["10notes", "100notes", "1,000notes", "exponent"],
        ["1s", "2s", "2s", "0.00"],
        ["", "1s", "100s", "2.00"],
        ["", "9B", "5B", ""],
    ]


def test_the_peak_is_the_childs_own():
    ours = b"x" * 200_000_000
    script = "import time; held = b'x' * 60_000_000; time.sleep(0.3)"
    assert 60 < peak_megabytes([sys.executable, "-c", script]) < 100 < len(ours) / 1e6


def test_a_server_that_dies_is_reported_with_its_last_words(tmp_path):
    with (
        pytest.raises(BrokenError, match=r"^the server did not start: no luck$"),
        serving([sys.executable, "-c", "exit('no luck')"], {}, tmp_path),
    ):
        pass


def test_the_memory_suite_runs(cli, data):
    (suite,) = cli("bench", "memory", "--sizes", "8", "--data", data, *QUICK).json["suites"]
    assert (suite["failed"], suite["skipped"]) == (None, None)
    rows = {row["name"]: row for row in suite["rows"]}
    bars = {
        name: row["bar"]
        for name, row in rows.items()
        if name.split(",")[0] in ("recall", "look", "gc")
    }
    assert list(bars.items()) == [
        ("recall, Python", 0.012),
        ("recall, MCP", 0.012),
        ("recall, CLI", 0.5),
        ("look, Python", None),
        ("look, MCP", None),
        ("look, CLI", 0.27),
        ("gc, Python", None),
        ("gc, CLI", None),
    ]
    assert rows["notes judged good"]["by_size"].keys() == {"8"}
    assert rows["buried evidence recalled, 2 questions"]["value"] == 100
    assert [name for name, row in rows.items() if row["unit"] in ("MB", "B")] == [
        "disk a note, before gc",
        "disk a note, after gc",
        "resident, warm MCP server",
        "resident, warm Python",
        "resident, one-shot recall",
    ]


def test_a_synthetic_store_is_sound_and_searchable(cli, data):
    words = ["--size", "million=40", "--keep", data / "kept", "--data", data, *QUICK]
    (suite,) = cli("bench", "million", *words).json["suites"]
    assert [row["bar"] for row in suite["rows"] if row["name"] == "recall, 40 notes"] == [0.15]
    with Memory(*(data / "kept").iterdir()) as memory:
        last = list(islice(filler(), 37))[-1]
        assert memory.status().notes == 40
        reply = memory.recall(last).text
        assert last in reply and "not embedded" not in reply


def test_a_peer_runs_in_a_home_of_its_own_and_a_missing_one_is_named(cli, data, peer):
    words = ["--sizes", "12", "--peer", peer, "--data", data, *QUICK]
    (suite,) = cli("bench", "peers", *words).json["suites"]
    assert [(row["name"], row["peer"], row["bar"]) for row in suite["rows"]] == [
        ("store, 12 notes", "mempalace", 2),
        ("store, 12 notes in 2 plans", "mempalace", 2),
        ("recall, 12 notes", "mempalace", 2),
        ("recall, 12 notes in 2 plans", "mempalace", 2),
        ("spawn to first answer, 12 notes", "mempalace", 1),
        ("one-shot CLI search, 12 notes", "mempalace", 2),
        ("tool list, 12 notes", "mempalace", 2),
        ("disk a note, 12 notes", "mempalace", 2),
    ]
    assert suite["skipped"] == (
        "did not run mcp-memory-service"
        " (mcp-memory-server is neither on PATH nor in a --peer folder)"
    )


def test_a_peer_without_its_model_is_not_run(peer, tmp_path):
    next(tmp_path.rglob("model.onnx")).unlink()
    with pytest.raises(BrokenError, match="its model is not in"):
        contenders.mempalace([peer])


@pytest.mark.parametrize("sizes", ["0", "1k", "10,,20"])
def test_bad_sizes_get_one_line(cli, sizes):
    ran = cli("bench", "memory", "--sizes", sizes)
    assert (ran.code, ran.err) == (
        2,
        f"fourdmem: --sizes takes numbers of notes, such as 1000,10000, not {sizes!r}\n",
    )


def test_each_hook_is_timed_beside_its_yardstick(data):
    rows = {row.name: row for row in hooks.run(Setup(data, data, {"rounds": 1}, [6]))}
    assert rows["hook on a prompt, 6 notes"].peer == "one-shot recall"
    edit = rows["hook after an edit, 6 notes"]
    assert len(rows) == 8 and edit.bar == 1 / 4 and edit.peer_value > 0
