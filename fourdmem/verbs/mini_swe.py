"""Running mini-swe-agent with the memory attached."""

import logging
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout, suppress
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import BadInputError, UnavailableError
from fourdmem.program import own_command
from fourdmem.verbs import RUNS, Arg, Reply, Tool, verb
from fourdmem_harness.mini_swe import NO_COST_LIMIT, Job, Limits, Outcome

if TYPE_CHECKING:
    from fourdmem.capture.messages import Message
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
_USUAL = Limits()
_POLL_SECONDS = 0.1

_running: set["subprocess.Popen[str]"] = set()


def require_agent_extra() -> None:
    if find_spec("minisweagent") is None:
        raise UnavailableError("mini-swe-agent is not installed: install fourdmem's extra `agent`")


def new_trajectory() -> Path:
    """Outside the store, which is to hold no copy of a note that `forget` cannot reach."""
    from platformdirs import user_state_path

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
    recorder = _Recorder(worker, job.folder)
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
            observe=recorder.observe,
        )
        try:
            return run_agent(job, model)
        finally:
            recorder.end()


class _Recorder:
    """Captures a run step by step, as hooks do a client's."""

    def __init__(self, worker: Memory, folder: Path) -> None:
        from fourdmem.capture.conversation import Conversation, plan_id
        from fourdmem.capture.logs import TrajectoryLog

        self._engine, self._root, self._log = worker.engine, str(folder), TrajectoryLog()
        self._conversation = Conversation("", worker.agent.name)
        self._conversation.take_up(plan_id(worker.agent.goal), None)

    def observe(self, row: dict[str, Any]) -> None:
        with suppress(BadInputError):
            # The task is the goal already, and its message holds the briefing too.
            self._keep(each for each in self._log.read(row) if each.event != "user-prompt-submit")

    def end(self) -> None:
        self._keep(self._log.end())

    def _keep(self, messages: "Iterable[Message]") -> None:
        from fourdmem.capture.intake import Intake

        for message in messages:
            dated = message._replace(time=self._engine.now())
            if entries := self._conversation.hear(dated, self._root):
                Intake(self._engine).store(entries)


@verb("harness mini-swe", Tool(RUNS, "Hand a task to a coding agent."))
def mini_swe(
    memory: Memory,
    caller: Caller,
    *,
    task: Annotated[str, Arg("it becomes the goal", source="text", for_model="what to do")],
    model: Annotated[
        str | None, Arg("a litellm model name (MSWEA_MODEL_NAME)", for_model="litellm name")
    ] = None,
    api_base: Annotated[
        str | None, Arg("the server, for a model of your own", "URL", only="cli")
    ] = None,
    yolo: Annotated[bool, Arg("run commands without asking", only="cli")] = False,
    step_limit: Annotated[int, Arg("ends the run", "N", only="cli")] = _USUAL.steps,
    cost_limit: Annotated[float, Arg("ends the run", "DOLLARS", only="cli")] = _USUAL.dollars,
    time_limit: Annotated[int, Arg("ends the run", "SECONDS", only="cli")] = _USUAL.seconds,
    command_limit: Annotated[
        int, Arg("ends one command", "SECONDS", only="cli")
    ] = _USUAL.command_seconds,
    trajectory: Annotated[Path | None, Arg("where to save the run", "FILE", only="cli")] = None,
) -> Reply:
    """Run mini-swe-agent on a task, with the memory."""
    caller.require_exec("the agent runs shell commands as the user")
    if caller.interface == "mcp":
        return _run_apart(memory, caller, task, model)
    limits = Limits(step_limit, cost_limit, time_limit, command_limit)
    if not all(limit > 0 for limit in limits):
        raise BadInputError("every limit must be above 0")
    model = model or os.getenv("MSWEA_MODEL_NAME")
    if not model:
        raise BadInputError("name a model with --model, such as openai/gpt-5-mini")
    approve = None if yolo else ask_to_run
    job = Job(task, Path.cwd(), trajectory or new_trajectory(), limits, approve=approve)
    # So that being terminated also stops the command that is running.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _run_here(memory, job, model, api_base)
    finally:
        signal.signal(signal.SIGTERM, before)


def _run_here(memory: Memory, job: Job, model_name: str, api_base: str | None) -> Reply:
    require_agent_extra()
    logging.getLogger("litellm_model").setLevel(logging.ERROR)
    # Both libraries print advice to stdout, which is for results.
    with redirect_stdout(sys.stderr):
        from fourdmem_harness.mini_swe.library import named_model

        model = named_model(model_name, api_base, job.limits.seconds)
        outcome = run_with_memory(memory, job, model, own_command())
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


def _run_apart(memory: Memory, caller: Caller, task: str, model: str | None) -> Reply:
    """In a process of its own, since the agent's libraries print and change the environment."""
    store = str(memory.engine.database.folder)
    options = ["--store", store, "--agent", "mini-swe", *(["--model", model] if model else [])]
    with subprocess.Popen(
        [*own_command(), "harness", "mini-swe", "--yolo", "--task", "-", *options],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as agent:
        _running.add(agent)
        ended = threading.Event()
        threading.Thread(target=_end_if_cancelled, args=(agent, caller, ended), daemon=True).start()
        result, errors = agent.communicate(task)
        ended.set()
        _running.discard(agent)
    said = [result.strip() or errors.strip().rpartition("\n")[2]]
    said += [line for line in errors.splitlines() if NO_COST_LIMIT in line and line not in said]
    return Reply("\n".join(said), None, agent.returncode)


def _end_if_cancelled(
    agent: "subprocess.Popen[str]", caller: Caller, ended: threading.Event
) -> None:
    while caller.cancelled and not ended.is_set():
        if caller.cancelled.wait(_POLL_SECONDS):
            agent.terminate()
            return


def stop_agents() -> None:
    for agent in _running.copy():
        agent.terminate()


def ask_to_run(command: str) -> bool:
    # Escaped, so that a command cannot redraw the terminal to hide part of itself.
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in command)
    print(f"\n{shown}\nRun this? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        raise EOFError
    return answer.strip().casefold() in ("y", "yes")
