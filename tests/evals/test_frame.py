import json

import pytest

from fourdmem_evals import floors
from fourdmem_evals.datasets import read_data
from fourdmem_evals.report.page import page
from fourdmem_evals.results import US, Curve, Measured, Plot, Result, Score
from fourdmem_evals.stats import mean, share

EPISODE = {
    "goal": "fix the slow database query",
    "notes": [
        {"text": "The query scans the whole table; it needs an index.", "kind": "good"},
        {"text": "I love puppies, they are so cute!", "kind": "bad", "source": "chatter"},
    ],
}
LINE = json.dumps(EPISODE)


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(floors, "FOLDER", tmp_path)
    (tmp_path / "sets").mkdir()
    path = tmp_path / "sets" / "mine.jsonl"
    path.write_text(LINE + "\n")
    return path


def test_a_file_finds_its_task_and_the_store_is_left_alone(cli, data, store_path):
    ran = cli("eval", "--data", data, "--json")
    (result,) = ran.json["results"]
    assert (ran.code, ran.json["format"], result["task"]) == (0, "fourdmem-eval-1", "cats")
    junk = {s["system"]: s["value"] for s in result["scores"] if s["metric"] == "junk kept out"}
    assert (junk[US], junk["keep everything"], result["floors"]) == (1, 0, {})
    assert not store_path.exists()


def test_two_runs_write_the_same_bytes(cli, data, tmp_path):
    for out in "ab":
        assert cli("eval", "--data", data.parent, "--out", tmp_path / out).code == 0
    for name in ("eval.json", "eval.html"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_floor_only_rises_and_falling_below_it_exits_1(cli, data):
    wrong = [{"text": f"I love puppies, I have {n}!", "kind": "good"} for n in range(4)]
    data.write_text(json.dumps(EPISODE | {"notes": wrong}))
    report = cli("eval", "--data", data, "--json").json
    better = json.loads(json.dumps(report))
    better["results"][0]["scores"][0]["value"] = 0.75
    assert list(floors.raise_floors(better)) == [
        "cats on mine.jsonl: good notes kept None -> 0.75",
        "cats on mine.jsonl: good notes sure None -> 0.0",
    ]
    assert list(floors.raise_floors(report)) == []
    ran = cli("eval", "--data", data)
    assert ran.code == 1
    assert "FAILED: good notes kept is 0, worse than its floor of 0.75" in ran.out


@pytest.mark.parametrize(
    ("value", "better", "noisy", "failed"),
    [
        (0.8, "higher", False, 0),
        (0.799, "higher", False, 1),
        (0.796, "higher", True, 0),
        (0.794, "higher", True, 1),
        (0.7, "lower", False, 0),
        (0.801, "lower", False, 1),
    ],
)
def test_only_cpu_noise_is_allowed_for(value, better, noisy, failed):
    scores = [Score("m", US, value, 1000, None, better)]
    assert len(list(floors.failures(scores, {"m": 0.8}, noisy))) == failed


def test_a_floor_cannot_be_dodged_by_dropping_its_metric():
    assert list(floors.failures([], {"m": 0.8}, False)) == ["m has a floor, and was not measured"]


@pytest.mark.parametrize(
    "saved", [f"\ufeff{LINE}\r\n\r\n", f"\n\n{LINE}", json.dumps([EPISODE], indent=2)]
)
def test_how_a_file_was_saved_changes_nothing(data, saved):
    clean = read_data(data).digest()
    data.write_bytes(saved.encode())
    assert read_data(data).digest() == clean


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"\n", "holds no records"),
        (b'{"goal": "x", "notes": []}', "nothing to score"),
        (LINE.encode() + b"\n{oops", "line 2 is not JSON"),
        (b"7", "line 1 is not a JSON object"),
        (LINE.encode("utf-16"), "is not UTF-8 text"),
        (b'{"notes": []}', 'line 1 has no "goal"'),
        (b'{"goal": "x", "notes": [{"text": "y", "kind": "ok"}]}', '"notes" item 1 needs "good"'),
    ],
)
def test_bad_data_is_named(cli, data, content, problem):
    data.write_bytes(content)
    ran = cli("eval", "cats", "--data", data)
    assert (ran.code, ran.out) == (2, "")
    assert problem in ran.err.splitlines()[-1]


def test_intervals_match_the_textbook():
    assert share("m", US, [1] * 81 + [0] * 182).interval == pytest.approx(
        (0.2553, 0.3662), abs=1e-4
    )
    assert mean("m", US, [1, 2, 3, 4, 5]).interval == pytest.approx((1.037, 4.963), abs=0.01)


def test_items_that_share_a_source_count_for_less():
    values = [1] * 50 + [0] * 50
    assert share("m", US, values).interval[0] == pytest.approx(0.404, abs=1e-3)
    assert share("m", US, values, [n // 10 for n in range(100)]).interval[0] < 0.22


def test_text_stays_text_in_the_page():
    name = '"><b>R&D</b>'
    plot = Plot(name, name, name, [Curve(name, [(1, 1), (2, 1)]), Curve(name, [(1, 1)])])
    measured = Measured([Score(name, name, 1, 1)], [plot], [name])
    html = page([Result("cats", name, "", measured, {}, [name])], name)
    assert "<b>" not in html
    assert html.count("&quot;&gt;&lt;b&gt;R&amp;D&lt;/b&gt;") >= 13
