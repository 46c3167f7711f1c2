import json


def test_the_eval_runs_math_verify_and_leaves_out_what_needs_more(cli, tmp_path):
    cases = [
        {"id": "a", "gold": "2", "answer": "2.0", "expected": True, "naive": False},
        {"id": "b", "gold": "9", "answer": "9 million", "expected": "not-true"},
        {"id": "c", "gold": 3, "answer": "3", "expected": False},
        {"id": "d", "gold": "Yes", "answer": "Yes, it is.", "expected": True},
        {"id": "e", "gold": "B", "answer": "12", "expected": True, "needs": "choices"},
    ]
    data = tmp_path / "mine.jsonl"
    data.write_text("\n".join(map(json.dumps, cases)))
    (result,) = cli("eval", "math", "--data", data, "--json").json["results"]
    assert [(s["metric"], s["system"], s["value"]) for s in result["scores"]] == [
        ("right verdicts", "fourdmem", 0.75),
        ("wrongly true", "fourdmem", 0.5),
        ("right answers lost", "fourdmem", 0),
        ("wrongly false", "fourdmem", 0),
        ("right verdicts", "Math-Verify", 0.25),
        ("wrongly true", "Math-Verify", 1),
        ("right answers lost", "Math-Verify", 0.5),
        ("wrongly false", "Math-Verify", 0.5),
    ]
    assert result["remarks"] == ["c: true, labelled false"]


def test_the_eval_refuses_an_unknown_label(cli, tmp_path):
    data = tmp_path / "mine.jsonl"
    data.write_text('{"gold": "1", "answer": "1", "expected": "yes"}')
    ran = cli("eval", "math", "--data", data)
    assert ran.code == 2
    assert 'needs true, false, "error" or "not-true" as "expected"' in ran.err
