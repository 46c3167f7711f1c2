"""Running mini-swe-agent with the memory attached."""

import logging
import shlex
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from platformdirs import user_state_path

from fourdmem.api import Memory
from fourdmem.errors import UnavailableError
from fourdmem.verbs.reply import Reply
from fourdmem_harness.mini_swe import Job, Outcome

if TYPE_CHECKING:
    from fourdmem_harness.mini_swe.library import Model

INSTRUCTIONS = """
You may be stopped at any step and started again with only your notes, so keep them as you go:
  fourdmem store "one finding, decision or next step" [--replaces ID]
  fourdmem recall "a question"
Check proofs and answers rather than trusting them; a pass marks the note as verified:
  fourdmem store "what is proved" --lean FILE [--statement S]
  fourdmem harness lean --file FILE
  fourdmem harness math-verify --gold G --answer A
The task is already your goal."""

_STOPPED_BY_THE_AGENT = ("RepeatedFormatError", "LimitsExceeded")


def require_agent_extra() -> None:
    if find_spec("minisweagent") is None:
        raise UnavailableError("mini-swe-agent is not installed: install fourdmem's extra `agent`")


def new_trajectory() -> Path:
    """Outside the store, which is to hold no copy of a note that `forget` cannot reach."""
    name = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.traj.json"
    return user_state_path("fourdmem") / "trajectories" / name


def run_with_memory(memory: Memory, job: Job, model: "Model", program: Sequence[str]) -> Outcome:
    """The task becomes the goal. A task that was begun before starts from its slice."""
    from fourdmem.render.secrets import masked
    from fourdmem_harness.mini_swe.agent import run_agent

    plan = memory.goal(job.task).plan
    # A name of its own, so that nobody who sets a goal meanwhile moves the running agent.
    worker = memory.for_agent(f"mini-swe-{plan.name}")
    worker.goal(plan.oid)
    resumed = worker.recall()
    briefing = f"You began this task before. Your notes:\n{resumed.text}" if resumed.notes else ""
    with TemporaryDirectory() as tools:
        # A folder with only fourdmem in it, so that our Python does not shadow the project's.
        launcher = Path(tools, "fourdmem")
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(program)} "$@"\n')
        launcher.chmod(0o700)
        variables = {
            "FOURDMEM_STORE": str(memory.engine.database.folder),
            "FOURDMEM_AGENT": worker.agent.name,
        }
        job = job._replace(
            instructions=INSTRUCTIONS,
            briefing=briefing,
            variables=variables,
            tools=Path(tools),
            mask=masked,
        )
        return run_agent(job, model)


def mini_swe(
    memory: Memory,
    job: Job,
    model_name: str,
    api_base: str | None,
    program: Sequence[str],
) -> Reply:
    require_agent_extra()
    logging.getLogger("litellm_model").setLevel(logging.ERROR)
    # Both libraries print advice to stdout, which is for results.
    with redirect_stdout(sys.stderr):
        from fourdmem_harness.mini_swe.library import named_model

        model = named_model(model_name, api_base, job.limits.seconds)
        outcome = run_with_memory(memory, job, model, program)
    lines = [
        f"{outcome.status} after {outcome.steps} steps, ${outcome.dollars:.2f}",
        outcome.reason.partition("\n")[0],
        outcome.submission.rstrip(),
        "" if outcome.submitted else "give the same task again to resume it from its notes",
        f"trajectory: {job.trajectory}",
    ]
    exit_code = 0 if outcome.submitted else 1 if outcome.status in _STOPPED_BY_THE_AGENT else 3
    data = outcome._asdict() | {"trajectory": str(job.trajectory)}
    return Reply("\n".join(filter(None, lines)), data, exit_code)
