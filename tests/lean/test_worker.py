"""Which process is asked what, with a stand-in for Lean."""

import json
import time

import pytest

from fourdmem_harness import check_lean
from fourdmem_harness.lean import process, worker
from fourdmem_harness.lean.errors import LeanTimeoutError
from fourdmem_harness.lean.process import Process
from fourdmem_harness.pool import close_pools

CODE = "theorem t : 1 = 1 := rfl"
PROVED = {"verdict": "proved", "cause": "proved", "reason": ""}
REJECTED = {"verdict": "rejected", "cause": "kernel", "reason": "no"}
UNREADABLE = {"verdict": "error", "cause": "bad_input", "reason": "unknown name"}
TARGET = {"target": "T"}
TRIPPED = {"verdict": "error", "cause": "runs_code", "stated": "S"}
SLOW = "sleep 3"


class Echo:
    """The stand-in's process without the cost of one. `SLOW` is a proof that takes 3 s."""

    def __init__(self, *_, **__):
        self.open = True

    def write_all(self, line):
        _, self.kind, self.body = line.split(b" ", 2)

    def read_line(self, deadline):
        if self.kind == b"say":
            return self.prefix + self.body
        if deadline < time.monotonic() + 3:
            raise LeanTimeoutError
        return self.prefix + json.dumps(PROVED).encode()

    def memory(self):
        return 0

    def alive(self):
        return self.open

    def close(self):
        self.open = False


@pytest.fixture(autouse=True)
def no_processes(monkeypatch):
    monkeypatch.setattr(process, "Child", Echo)
    monkeypatch.setattr(process, "repl_program", lambda toolchain: toolchain.root)
    monkeypatch.setattr(process, "is_confined", lambda: False)


def test_the_judge_gets_the_request_and_gives_the_verdict(stand_in):
    stand_in.answers["judge"] = PROVED | {"reply": {"env": 0}, "theorems": ["t"]}
    verdict = check_lean(f"\ufeff{CODE}", statement="∀ x", allow_axioms=iter("ab"))
    details = {"reply": {"env": 0}, "theorems": ["t"], "lean": "4.33.0"}
    assert verdict == ("proved", "", details, False, "proved")
    assert stand_in.steps == ["0 load", "0 judge"]
    sent = {"code": CODE, "statement": "∀ x", "allowAxioms": ["a", "b"], "fixedIn": "4.34.1"}
    assert stand_in.requests("judge")[0].items() >= sent.items()


def test_one_axiom_may_be_given_as_text(stand_in):
    check_lean(CODE, allow_axioms="ab")
    assert stand_in.requests("judge")[0]["allowAxioms"] == ["ab"]


@pytest.mark.parametrize(
    ("reason", "shown"),
    [
        ("a\n  b ", "a b"),
        ("x" * 300, "x" * 300),
        ("x" * 301, "x" * 299 + "…"),
    ],
    ids=["lines", "longest", "cut"],
)
def test_a_reason_is_one_short_line(stand_in, reason, shown):
    stand_in.answers["judge"] = PROVED | {"verdict": "rejected", "reason": reason}
    assert check_lean(CODE)[:2] == ("rejected", shown)


def test_the_latest_headers_stay_loaded(stand_in):
    for module in "ABCDAEAB":
        check_lean(f"import {module}\n{CODE}")
    assert [step[0] for step in stand_in.steps if step.endswith(" judge")] == [*"01230405"]
    assert stand_in.alive == [True, False, False, True, True, True]
    close_pools()
    assert stand_in.alive == [False] * 6


def test_samples_whose_imports_the_problem_covers_share_its_judge(stand_in):
    stand_in.answers["load"] = {"loaded": ["Init", "All", "A", "B"]}
    for header in ("import All", "import B\nimport A", "import A", ""):
        assert check_lean(f"{header}\n{CODE}", problem="import All").passed
    assert stand_in.steps == ["0 load"] + ["0 judge"] * 4
    refused = check_lean(f"import A\nimport Answers\n{CODE}", problem="import All")
    assert refused.cause == "forbidden_import"
    assert refused.reason == "the problem does not import Answers, so a solution may not"


def test_a_projects_judges_last_until_a_source_changes(stand_in):
    for source in ("", None, "changed"):
        if source is not None:
            (stand_in.project / "Toy.lean").write_text(source)
        check_lean(f"import Toy\n{CODE}", project=stand_in.project)
    assert ", ".join(stand_in.steps) == "1 load, 1 judge, 1 judge, 3 load, 3 judge"
    assert (stand_in.alive, len(stand_in.built)) == ([False, False, False, True], 2)


def test_a_judge_that_died_while_idle_is_replaced(stand_in):
    check_lean(CODE)
    stand_in.processes[0].close()
    assert check_lean(CODE).verdict == "proved"
    assert stand_in.steps[2:] == ["1 load", "1 judge"]


def test_a_judge_whose_imports_fail_is_not_kept(stand_in):
    stand_in.answers["load"] = REJECTED | {"reason": "no module"}
    assert check_lean(CODE).reason == "no module"
    assert (stand_in.steps, stand_in.alive) == (["0 load"], [False])


def test_a_judge_is_kept_until_it_has_grown_by_512_mib(stand_in, monkeypatch):
    weights = iter([100, 100 + 2**29, 101 + 2**29])
    monkeypatch.setattr(Process, "memory", lambda _: next(weights))
    for _ in range(301):
        check_lean(CODE)
    assert stand_in.steps[-3:] == ["0 judge", "1 load", "1 judge"]


class TestAStatement:
    def test_is_read_without_the_codes_imports(self, stand_in):
        stand_in.answers["target"] = TARGET
        for _ in range(2):
            check_lean(f"import Std\n{CODE}", statement="S")
        assert stand_in.steps == ["0 load", "0 target", "1 load", "1 judge", "1 judge"]
        (asked,) = stand_in.requests("target")
        assert (asked["code"], asked["modules"]) == ("", ["Init"])
        assert stand_in.requests("judge")[1]["target"] == "T"

    def test_may_take_names_from_leans_own_libraries_only(self, stand_in):
        stand_in.answers["target"] = [UNREADABLE, TARGET]
        code = f"import Std.A\nimport Mine\nimport Std.B\n{CODE}"
        assert check_lean(code, statement="S").verdict == "proved"
        modules = [request["modules"] for request in stand_in.requests("target")]
        assert modules == [["Init"], ["Init", "Std.A", "Std.B"]]

    def test_that_cannot_be_read_is_bad_input(self, stand_in):
        stand_in.answers["target"] = UNREADABLE
        verdict = check_lean(f"import Mine\n{CODE}", statement="S")
        assert (verdict.reason, verdict.exit_code) == ("unknown name", 2)

    def test_is_never_read_by_a_process_that_has_seen_the_code_unguarded(self, stand_in):
        stand_in.answers["target"] = [TRIPPED, TRIPPED, TARGET]
        stand_in.answers["judge"] = [TRIPPED, PROVED]
        stand_in.answers["elaborate"] = [TRIPPED, {"submission": "D"}]
        assert check_lean(CODE, statement="S", preamble="P").passed
        assert ", ".join(step for step in stand_in.steps if "load" not in step) == (
            "0 judge, 0 target, 1 target, 2 target, 1 elaborate, 3 elaborate, 0 judge"
        )
        assert stand_in.alive == [True, True, False, False]


class TestCodeThatRuns:
    def test_is_elaborated_apart_and_only_the_judge_decides(self, stand_in):
        stand_in.answers["judge"] = [TRIPPED, REJECTED]
        lie = PROVED | {"submission": "D", "reply": 1, "theorems": ["t"]}
        stand_in.answers["elaborate"] = [TRIPPED, lie]
        details = {"reply": 1, "theorems": [], "lean": "4.33.0"}
        assert check_lean(CODE) == ("rejected", "no", details, False, "kernel")
        roles = [request["role"] for request in stand_in.requests("elaborate")]
        assert roles == ["reader", "throwaway"]
        first, second = stand_in.requests("judge")
        assert second == first | {"stated": "S", "submission": "D"}
        assert stand_in.alive == [True, True, False]

    def test_cannot_give_itself_a_verdict(self, stand_in):
        stand_in.answers["elaborate"] = [TRIPPED, PROVED | {"reason": 7, "submission": 1}]
        verdict = check_lean(f"#eval 1\n{CODE}")
        assert (*verdict[:2], verdict.cause) == ("rejected", "7", "lean_error")

    def test_gets_its_processes_early_and_an_unused_throwaway_ends(self, stand_in):
        stand_in.answers["elaborate"] = {"submission": "D"}
        check_lean(f"{CODE}\n#eval 1")
        assert stand_in.steps == ["1 load", "0 load", "2 load", "1 elaborate", "0 judge"]
        assert stand_in.alive == [True, True, False]

    def test_shares_one_time_limit_among_its_steps(self, stand_in, monkeypatch):
        stand_in.answers |= {"judge": [TRIPPED, SLOW], "elaborate": {"submission": "D"}}
        clock = iter(range(100, 200, 6))
        monkeypatch.setattr(worker, "time", type("Clock", (), {"monotonic": clock.__next__}))
        assert check_lean(CODE, timeout=12.05)[:2] == ("timeout", "Lean gave no answer in 12.05 s")
        assert stand_in.steps[-2:] == ["1 elaborate", "0 judge"]
        assert stand_in.alive == [False, False]


@pytest.mark.parametrize(("size", "timeout"), [(2**24, 86_400), (1, 0.001)])
def test_input_at_the_limits_is_not_refused(machine, size, timeout):
    verdict = check_lean("x" * size, timeout=timeout)
    assert verdict.reason == "Lean is not installed: run `fourdmem harness setup`"


def test_a_time_out_is_not_bad_input(stand_in):
    stand_in.answers["judge"] = SLOW
    assert check_lean(CODE, timeout=0.001).exit_code == 3


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"code": " \n"}, "the code is empty"),
        ({"code": b"def f := 1"}, "the code must be text, not bytes"),
        ({"code": "-- \ud800"}, "the code is not UTF-8 text"),
        ({"code": "-" * (2**24 + 1)}, "the code is over the limit of 16 MiB"),
        ({"statement": ""}, "the statement is empty"),
        ({"preamble": 1}, "the preamble must be text, not int"),
        ({"timeout": 0}, "the time limit must be above 0 and at most 86,400 seconds"),
        ({"timeout": 86_401}, "the time limit must be above 0 and at most 86,400 seconds"),
        ({"project": "/"}, "/ is not a Lake project: it has no lakefile.toml or .lean"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_bad_input_is_refused_before_lean_is_looked_for(machine, given, reason):
    verdict = check_lean(**{"code": CODE} | given)
    assert verdict == ("error", reason, {"reply": None, "theorems": []}, True, "bad_input")
