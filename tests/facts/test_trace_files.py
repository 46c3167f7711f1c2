import base64
import json

import numpy as np
import pytest

from fourdmem.holographic.portable import PortableTrace
from fourdmem.holographic.trace_file import to_json


@pytest.fixture
def trace_of(cli, tmp_path):
    def make(name, *triples, options=()):
        store = ["--store", tmp_path / f"{name}.store"]
        for triple in triples:
            cli("fact", "learn", *triple.split(), *store)
        (tmp_path / name).write_bytes(cli("fact", "trace", *options, *store).raw)
        return tmp_path / name

    return make


def vector(file):
    return np.frombuffer(base64.b64decode(json.loads(file.read_text())["vector"]), "<c8")


def test_a_file_answers_with_no_store(cli, trace_of, store_path):
    file = trace_of("a", "Ana in lisbon", "Ana in Porto --replace", "bo knows go", "bo knows zig")
    asked = cli("fact", "ask", "ana", "IN", "--trace", file, "--json").json
    assert (asked["answer"], asked["others"], asked["weight"]) == ("Porto", [], 1.0)
    assert cli("fact", "ask", "bo", "knows", "--trace", file).out == "go\nalso zig\n"
    assert cli("fact", "who", "in", "porto", "--trace", file).out == "Ana\n"
    assert cli("fact", "ask", "porto", "in", "--trace", file).code == 1
    assert cli("fact", "ask", "ana", "in", "--trace", file, "--at", "2026-05").code == 2
    assert not store_path.exists()


def test_two_files_merge_by_addition(cli, trace_of, tmp_path):
    wide = ["--dim", "2500"]
    a, b = (
        trace_of("a", "Ana in x", "bo in y", options=wide),
        trace_of("b", "ana in x", "Cy in z", options=wide),
    )
    merged = cli("fact", "merge", a, b, "--out", tmp_path / "sum", "--json")
    assert merged.json == {"path": str(tmp_path / "sum"), "dim": 2500}
    assert (vector(tmp_path / "sum") == vector(a) + vector(b)).all()
    for files in (["--trace", tmp_path / "sum"], ["--trace", a, "--trace", b]):
        assert cli("fact", "ask", "ana", "in", "--json", *files).json["weight"] == 2.0
        assert cli("fact", "who", "in", "z", *files).out == "Cy\n"
    refused = cli("fact", "merge", a, trace_of("c"))
    assert refused.err == (
        "fourdmem: traces of 2500 and 1024 dimensions cannot be added:"
        " make both with the same --dim\n"
    )


@pytest.mark.parametrize(("count", "dim"), [(0, 1024), (128, 1024), (129, 2048), (1000, 8192)])
def test_the_width_suits_the_load_and_leaves_room_to_merge(count, dim):
    facts = [(f"s{n}", "r", f"o{n}", 1.0) for n in range(2 * count)]
    ours, theirs = PortableTrace.of(facts[:count]), PortableTrace.of(facts[count:])
    both = ours.merged(theirs)
    assert (ours.dim, both.overloaded) == (dim, False)
    assert all([hit.name for hit in both.ask(s, r)] == [o] for s, r, o, _ in facts)


def test_too_narrow_a_width_is_said(cli, caplog):
    for number in range(5):
        cli("fact", "learn", f"s{number}", "r", "o")
    assert cli("fact", "trace", "--dim", "20").code == 0 and not caplog.text
    assert cli("fact", "trace", "--dim", "16").code == 0
    assert [(record.name, record.getMessage()) for record in caplog.records] == [
        ("fourdmem", "16 dimensions are too few for these facts, so the trace may be silent")
    ]


def test_a_width_is_doubled_only_past_an_eighth_of_a_fact_a_dimension():
    facts = [("s", "r", f"o{n}", 1.0) for n in range(129)]
    assert [len(PortableTrace.of(some).sections) for some in (facts[:128], facts)] == [1, 2]


def test_a_trace_holds_the_present_answers_at_their_present_weights(memory, clock):
    memory.facts.learn("ana", "owns", "a bike")
    clock.wait(90)
    memory.facts.learn("ana", "in", "lisbon")
    memory.facts.learn("ana", "in", "porto", replace=True)
    clock.wait(45)
    trace = memory.facts.trace()
    assert [(hit.name, round(hit.weight, 4)) for hit in trace.ask("ana", "in")] == [("porto", 0.5)]
    # What has faded still answers in the store, so the trace holds it at the floor.
    assert [(h.name, round(h.weight, 4)) for h in trace.ask("ana", "owns")] == [("a bike", 0.18)]
    assert trace.who("in", "lisbon") == []


def test_the_file_is_json_whose_sections_are_the_same_on_every_machine(cli):
    for name in ("Ana", "bo", "张三", "dee"):
        cli("fact", "learn", name, "In", "x")
    written = cli("fact", "trace", "--dim", 2049)
    data = cli("fact", "trace", "--dim", 2049, "--json").json
    assert "张三" in written.out and written.json.keys() == data.keys()
    assert len(base64.b64decode(data.pop("vector"))) == 2049 * 8
    assert data == {
        "format": "fourdmem-trace-1",
        "dim": 2049,
        "sections": [
            {"keys": [["ana", "in"]], "names": ["x"]},
            {"keys": [["bo", "in"], ["dee", "in"], ["张三", "in"]], "names": ["x"]},
        ],
        "spellings": {"ana": "Ana"},
    }
    assert [len(part.vector) for part in PortableTrace.of([], 2049).sections] == [1024, 1025]


def test_a_trace_answers_with_its_confidence_or_not_at_all(cli, trace_of):
    file = trace_of("a", "a b c")
    assert cli("fact", "ask", "a", "b", "--trace", file, "--json").json["z"] > 1000
    silent = cli("fact", "who", "b", "a", "--trace", file, "--json").json
    assert silent == {"answer": None, "others": [], "weight": 0, "z": None}
    assert cli("fact", "who", "b", "c", "--trace", file, "--at", "2026-05").err == (
        "fourdmem: a trace file holds the present only, so --at cannot go with it\n"
    )


def test_a_written_trace_is_private_and_replaces_only_a_trace(cli, tmp_path):
    file = tmp_path / "new" / "er" / "team.trace"
    for dim in (16, 32):
        assert (
            cli("fact", "trace", file, "--dim", dim).out == f"wrote {file}, of {dim} dimensions\n"
        )
    assert (file.stat().st_mode & 0o777, list(file.parent.iterdir())) == (0o600, [file])
    file.write_text("")
    assert cli("fact", "trace", file).code == 0
    file.write_text("my notes")
    for mine in (file, file.parent):
        assert cli("fact", "trace", mine).err == (
            f"fourdmem: {mine} exists and is not a trace file, so it is left as it is\n"
        )
    assert file.read_text() == "my notes"
    assert (
        cli("fact", "trace", file / "x").err
        == f"fourdmem: cannot write {file}/x: Not a directory\n"
    )


def vector_of(value):
    return base64.b64encode(np.full(1024, value, "<c8")).decode()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "its format is not fourdmem-trace-1"),
        ({"dim": 2048}, "its vector is damaged"),
        ({"dim": 1e3}, "a trace has 16 to 8388608 dimensions, not 1000.0"),
        ({"vector": "AAA"}, ""),
        ({"vector": vector_of(np.nan)}, "its vector is damaged"),
        ({"vector": vector_of(-1e9j)}, "its vector is damaged"),
        ({"sections": []}, ""),
        ({"sections": [{"keys": [["a"]], "names": []}]}, ""),
        ({"sections": [{"keys": [["", "b"]], "names": []}]}, "the subject is empty"),
        ({"sections": [{"keys": [["a", ""]], "names": []}]}, "the relation is empty"),
        ({"sections": [{"keys": [], "names": [1]}]}, "the object must be text, not int"),
        ({"spellings": {"a": ""}}, "the name is empty"),
        ({"spellings": []}, ""),
    ],
)
def test_a_damaged_file_is_refused(cli, tmp_path, change, cause):
    file = tmp_path / "trace"
    file.write_text(json.dumps(to_json(PortableTrace.of([("a", "b", "c", 1)])) | change))
    ran = cli("fact", "ask", "a", "b", "--trace", file)
    assert ran.code == 2 and ran.err.startswith(f"fourdmem: {file} is not a trace file: {cause}")


def test_a_missing_or_huge_file_is_refused(cli, tmp_path):
    file = tmp_path / "trace"
    asking = "fact", "ask", "a", "b", "--trace", file
    assert cli(*asking).err == f"fourdmem: cannot read {file}: No such file or directory\n"
    with file.open("wb") as sparse:
        sparse.truncate(256 * 1024 * 1024 + 1)
    assert cli(*asking).err.endswith("is not a trace file: it is over the limit of 256 MiB\n")
