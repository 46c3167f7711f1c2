"""One run of the agent, and a trajectory of it that holds no keys."""

import json
import os
import re
from pathlib import Path
from typing import Any

from fourdmem_harness.mini_swe import Job, Outcome
from fourdmem_harness.mini_swe.library import DefaultAgent, Model
from fourdmem_harness.mini_swe.shell import Shell

SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
_SYSTEM = f"""You solve a task by running bash commands. In each reply, say briefly what you think
and call the bash tool. Every command starts in a new shell in the project's folder.
When the task is done and checked, run `{SUBMIT}` alone.
{{{{ instructions }}}}"""
_FIRST_MESSAGE = "{{ task }}{% if briefing %}\n\n{{ briefing }}{% endif %}"

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8


class _Agent(DefaultAgent):
    def __init__(self, job: Job, model: Model) -> None:
        super().__init__(
            model,
            Shell(job),
            system_template=_SYSTEM,
            instance_template=_FIRST_MESSAGE,
            step_limit=job.limits.steps,
            cost_limit=job.limits.dollars,
            wall_time_limit_seconds=job.limits.seconds,
        )
        self._job = job
        self._observed = 0
        self._secrets = [
            value
            for name, value in os.environ.items()
            if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
        ]

    def save(self, path: Path | None, *extra_dicts: Any) -> dict[str, Any]:
        """The library calls this after every step."""
        data: dict[str, Any] = self.masked(self.serialize(*extra_dicts))
        self._job.trajectory.parent.mkdir(parents=True, exist_ok=True)
        self._job.trajectory.touch(mode=0o600)
        self._job.trajectory.write_text(json.dumps(data, indent=2))
        if self._job.observe:
            for message in data["messages"][self._observed :]:
                self._job.observe(message)
        self._observed = len(data["messages"])
        return data

    def masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.masked(item) for key, item in value.items() if key != "api_key"}
        if isinstance(value, list):
            return [self.masked(item) for item in value]
        if isinstance(value, str):
            for secret in self._secrets:
                value = value.replace(secret, "[masked]")
            return self._job.mask(value)
        return value


def run_agent(job: Job, model: Model) -> Outcome:
    agent = _Agent(job, model)
    reason = ""
    try:
        ended = agent.run(job.task, instructions=job.instructions, briefing=job.briefing)
    except EOFError:
        ended, reason = {"exit_status": "Unapproved"}, "nobody approved a command; see --yolo"
    # Whatever the model's provider raised is the run's outcome, not a fault of ours.
    except Exception as error:
        ended, reason = {"exit_status": type(error).__name__}, agent.masked(str(error))
    return Outcome(
        ended["exit_status"],
        ended.get("submission", ""),
        reason,
        agent.n_calls,
        agent.cost,
        sum(map(_prompt_tokens, agent.messages)),
    )


def _prompt_tokens(message: dict[str, Any]) -> int:
    response = message.get("extra", {}).get("response")
    usage = response.get("usage") if isinstance(response, dict) else None
    return int((usage or {}).get("prompt_tokens") or 0)
