import json


def test_the_eval_counts_what_a_resume_names_and_says_what_it_missed(cli, tmp_path):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "cart.py"}}
    events = [
        {"hook_event_name": "UserPromptSubmit", "prompt": "Fix the\ncart"},
        {"hook_event_name": "PostToolUse"} | edit,
    ]
    needs = {"first_request": "Fix the cart", "files": ["cart.py", "till.py"]}
    (tmp_path / "a.jsonl").write_text(json.dumps({"events": events, "needs": needs}))
    (result,) = cli("eval", "--data", tmp_path / "a.jsonl", "--json").json["results"]
    ours = {
        each["metric"]: each["value"] for each in result["scores"] if each["system"] == "fourdmem"
    }
    assert (ours["first request named"], ours["edited files named"]) == (1, 0.5)
    assert result["remarks"][0].endswith("misses 'till.py'")
