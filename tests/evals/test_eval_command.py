"""What `fourdmem eval` runs, prints and writes. Stand-ins take the place of the slow tasks."""

import json
import sys
from types import SimpleNamespace

import pytest

from fourdmem.verbs.mini_swe import ask_to_run
from fourdmem_evals.results import US, Measured, Score

CATS = {"goal": "g", "notes": [{"text": "t", "kind": "good"}]}
SUM = {"problem": "1 + 1", "gold": "2"}
PROOF = {"code": "example : True := trivial", "expected": "true"}


@pytest.fixture
def asked(monkeypatch):
    """The task, the name of the data and the model, each time that a model is asked."""
    calls = []

    def ask(task, data, model):
        calls.append((task, data.name, model))
        return Measured([Score("accuracy", US, 0.5, 2)], remarks=["Łódź \ud83d"])

    for module in ("lm.runs", "tasks.agent"):
        monkeypatch.setitem(sys.modules, f"fourdmem_evals.{module}", SimpleNamespace(ask=ask))
    return calls


@pytest.fixture
def folder(tmp_path):
    def holding(**records):
        for name, record in records.items():
            (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))
        return tmp_path

    return holding


def test_a_model_gets_the_tasks_with_questions_and_no_shell(cli, asked):
    ran = cli("eval", "--model", "m")
    assert (ran.code, [task for task, _, _ in asked]) == (0, ["cats", "recall", "recall", "math"])
    assert ran.out.count("accuracy") == 4
    assert ran.err.splitlines() == [
        "running cats on built-in plans (model-written)",
        "running recall on built-in messages (model-written)",
        "running recall on built-in work (model-written)",
        "running math on built-in problems (model-written)",
    ]


def test_a_model_gets_the_users_own_data_and_no_other(cli, asked, folder):
    cli("eval", "--model", "m", "--data", folder(cats=CATS, proofs=PROOF, sums=SUM))
    assert [call[:2] for call in asked] == [("cats", "cats.jsonl"), ("math", "sums.jsonl")]


def test_data_may_be_repeated(cli, asked, folder):
    sets = folder(a=CATS, b=CATS, c=CATS)
    cli("eval", "--model", "m", "--data", sets / "c.jsonl", "--data", sets / "a.jsonl")
    assert [name for _, name, _ in asked] == ["c.jsonl", "a.jsonl"]


@pytest.mark.parametrize(
    ("words", "model"),
    [
        ("", ("m", "", None, ask_to_run)),
        ("--model-args a=1,b=2 --limit 1", ("m", "a=1,b=2", 1, ask_to_run)),
        ("--yolo", ("m", "", None, None)),
    ],
)
def test_an_agent_asks_before_each_command_unless_told_not_to(cli, asked, words, model):
    cli("eval", "agent", "--model", "m", *words.split())
    assert asked == [("agent", "built-in tasks (model-written)", model)]


def test_the_reports_name_the_model_and_keep_any_text(cli, asked, tmp_path):
    out = tmp_path / "new" / "reports"
    for _ in range(2):
        ran = cli("eval", "cats", "--model", "tiny-model", "--out", out, "--json")
    assert ran.err.splitlines()[-1] == f"wrote eval.json and eval.html in {out}"
    saved = (out / "eval.json").read_text("utf-8")
    assert json.loads(saved) == ran.json
    assert ran.json["model"] == "tiny-model"
    assert saved.startswith('{\n  "format": ') and saved.endswith("\n}\n")
    assert '"Łódź \\ud83d"' in saved
    assert "tiny-model" in (out / "eval.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cats --model m --limit 0", "--limit must be at least 1"),
        ("cats --limit 3", "--model-args and --limit need --model"),
        ("cats --model-args a=1", "--model-args and --limit need --model"),
        ("cats lattice facts --model m", "the task lattice asks no model, and takes no --model"),
        ("--model m --data proofs.jsonl", "--data holds nothing to ask a model"),
        ("cats --model m --out proofs.jsonl", "cannot make the folder proofs.jsonl: File exists"),
    ],
)
def test_bad_usage_gets_one_line_before_any_work(cli, asked, folder, monkeypatch, words, message):
    monkeypatch.chdir(folder(proofs=PROOF))
    ran = cli("eval", *words.split())
    assert (ran.code, ran.err, asked) == (2, f"fourdmem: {message}\n", [])


def test_help_explains_each_argument(cli, capfdbinary, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    with pytest.raises(SystemExit):
        cli("eval", "--help")
    shown = " ".join(capfdbinary.readouterr().out.decode().split())
    assert " TASK all, if none. math: right verdicts on maths answers; lean: " in shown
    assert shown.partition(" --json print")[0].endswith(
        " --data PATH a data file or a folder of them, in place of the built-in sets;"
        " may be repeated"
        " --out DIR write eval.json and eval.html"
        " --model MODEL ask this lm-eval model, such as local-chat-completions"
        " --model-args K=V,... as lm-eval's --model_args"
        " --limit N ask the model N questions a set"
        " --yolo agent: run commands without asking"
    )
