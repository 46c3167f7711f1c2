"""Coding and proof tasks that are cut off midway and begun again, with and without memory."""

import json
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from fourdmem.errors import UnavailableError
from fourdmem.language.tokens import count_tokens
from fourdmem.program import own_command
from fourdmem.verbs.mini_swe import require_agent_extra, run_with_memory
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.results import US, Measured
from fourdmem_evals.runs import Model
from fourdmem_evals.scratch import scratch_memory
from fourdmem_evals.stats import mean, share
from fourdmem_harness import Outcome, check_lean
from fourdmem_harness.mini_swe import Job, Limits

if TYPE_CHECKING:
    from fourdmem_harness.mini_swe import library

NO_MEMORY = "no memory"
_STEPS_BEFORE_THE_CUT = 2
_STEPS_AFTER = 15
_ENDINGS = ("Submitted", "LimitsExceeded", "TimeExceeded", "RepeatedFormatError")

Case = dict[str, Any]


class Leg(NamedTuple):
    """One of a task's two runs."""

    case: Case
    with_memory: bool
    resumed: bool


class Attempt(NamedTuple):
    solved: bool
    briefed: bool
    prompt_tokens: int


def run(data: DataSet) -> Measured:
    remark = "The model is scripted, so this checks the plumbing only and says nothing of agents."
    return _compare(data, _scripted, None)._replace(remarks=[remark])


def ask(_task: str, data: DataSet, model: Model) -> Measured:
    """`--model` is a litellm name here, and `--model-args api_base=URL` names its server."""
    settings = dict(pair.partition("=")[::2] for pair in model.arguments.split(","))

    def named(_: Leg) -> "library.Model":
        from fourdmem_harness.mini_swe.library import named_model

        return named_model(model.name, settings.get("api_base"), Limits().seconds)

    return _compare(data._replace(records=data.records[: model.limit]), named, model.approve)


def _scripted(leg: Leg) -> "library.Model":
    from fourdmem_harness.mini_swe.agent import SUBMIT
    from fourdmem_harness.mini_swe.library import scripted_model

    case = leg.case
    if not leg.resumed:
        remember = f"fourdmem store {shlex.quote(case['finding'])}" if leg.with_memory else "true"
        return scripted_model([*case["explore"], remember])
    return scripted_model([*([] if leg.with_memory else case["explore"]), *case["finish"], SUBMIT])


def _compare(
    data: DataSet,
    model_for: Callable[[Leg], "library.Model"],
    approve: Callable[[str], bool] | None,
) -> Measured:
    require_agent_extra()
    scores = []
    for system in (US, NO_MEMORY):
        with redirect_stdout(sys.stderr):
            attempts = [_attempt(r.fields, system == US, model_for, approve) for r in data.records]
        scores += [
            share("solved", system, [each.solved for each in attempts]),
            share("resumed from notes", system, [each.briefed for each in attempts]),
            mean("prompt tokens", system, [each.prompt_tokens for each in attempts]),
        ]
    return Measured(scores)


def _attempt(
    case: Case,
    with_memory: bool,
    model_for: Callable[[Leg], "library.Model"],
    approve: Callable[[str], bool] | None,
) -> Attempt:
    from fourdmem_harness.mini_swe.agent import run_agent

    with TemporaryDirectory() as scratch, scratch_memory() as memory:
        folder, trajectory, tokens = Path(scratch, "work"), Path(scratch, "trajectory.json"), 0
        for name, text in case["files"].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        # Even an agent that was not told of the memory must not reach the user's store.
        variables = {"FOURDMEM_STORE": str(Path(scratch, "unused"))}
        for resumed, steps in ((False, _STEPS_BEFORE_THE_CUT), (True, _STEPS_AFTER)):
            job = Job(case["task"], folder, trajectory, Limits(steps), "", "", variables, approve)
            model = model_for(Leg(case, with_memory, resumed))
            if with_memory:
                outcome = run_with_memory(memory, job, model, own_command())
            else:
                outcome = run_agent(job, model)
            if outcome.status not in _ENDINGS:
                raise UnavailableError(f"the agent could not run: {outcome.reason}")
            messages = json.loads(trajectory.read_bytes())["messages"]
            tokens += outcome.prompt_tokens or _counted_prompts(messages)
        briefed = str(messages[1]["content"]).strip() != case["task"]
        return Attempt(_is_solved(case, folder), briefed, tokens)


def _counted_prompts(messages: list[dict[str, Any]]) -> int:
    """For a model that reports no usage: each reply was asked for with all that came before it."""
    sizes = [count_tokens(str(message.get("content") or "")) for message in messages]
    return sum(sum(sizes[:at]) for at, each in enumerate(messages) if each["role"] == "assistant")


def _is_solved(case: Case, folder: Path) -> bool:
    if "statement" in case:
        proof = folder / "Proof.lean"
        code = proof.read_text(encoding="utf-8", errors="replace") if proof.exists() else ""
        verdict = check_lean(code, statement=case["statement"])
        if verdict.verdict == Outcome.ERROR and not verdict.bad_input:
            raise UnavailableError(verdict.reason)
        return verdict.passed
    try:
        test = [sys.executable, "-B", "-c", case["test"]]
        return subprocess.run(test, cwd=folder, capture_output=True, timeout=30).returncode == 0
    except subprocess.TimeoutExpired:
        return False
