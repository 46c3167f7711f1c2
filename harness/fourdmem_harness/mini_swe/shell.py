"""Where the agent's commands run."""

import os
import shutil
import tempfile
import time
from typing import Any

from fourdmem_harness.child import run_once
from fourdmem_harness.mini_swe import Job
from fourdmem_harness.mini_swe.library import LocalEnvironment

_MAX_OUTPUT_BYTES = 1024 * 1024
_QUIET = {"PAGER": "cat", "MANPAGER": "cat", "PIP_PROGRESS_BAR": "off", "TQDM_DISABLE": "1"}


class Shell(LocalEnvironment):
    """Unlike the library's own, a command gets no stdin and no model keys, and a process that it
    leaves in the background cannot hold up the run."""

    def __init__(self, job: Job) -> None:
        super().__init__(cwd=str(job.folder), timeout=job.limits.command_seconds)
        self._job = job
        self._deadline = time.monotonic() + job.limits.seconds
        inherited = {k: v for k, v in os.environ.items() if not k.endswith("_API_KEY")}
        self._variables = inherited | _QUIET | dict(job.variables)
        if job.tools:
            self._variables["PATH"] = os.pathsep.join([str(job.tools), *os.get_exec_path()])

    def execute(
        self, action: dict[str, Any], cwd: str = "", *, timeout: int | None = None
    ) -> dict[str, Any]:
        command = str(action.get("command", ""))
        if self._job.approve and not self._job.approve(command):
            return _result("", -1, "The user refused this command.")
        try:
            result = self._run(command)
        except (OSError, ValueError) as error:
            return _result("", -1, f"The command could not be started: {error}")
        self._check_finished(result)
        return result

    def _run(self, command: str) -> dict[str, Any]:
        seconds = min(self.config.timeout, max(0.0, self._deadline - time.monotonic()))
        with tempfile.TemporaryFile() as output:
            code = run_once(
                [shutil.which("bash") or "sh", "-c", command],
                self._job.folder,
                output,
                seconds,
                environment=self._variables,
                keep_background=True,
            )
            output.seek(0)
            text = output.read(_MAX_OUTPUT_BYTES).decode(errors="replace")
        if code is None:
            return _result(text, -1, f"The command was stopped after {seconds:.0f} s.")
        return _result(text, code, "")


def _result(output: str, code: int, problem: str) -> dict[str, Any]:
    return {"output": output, "returncode": code, "exception_info": problem}
