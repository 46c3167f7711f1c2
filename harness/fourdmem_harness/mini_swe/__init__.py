"""Runs mini-swe-agent, from the extra `agent`. Importing this package needs no extra."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

NO_COST_LIMIT = "no cost limit holds"
"""In the warning for a model with no known price."""


class Limits(NamedTuple):
    steps: int = 50
    dollars: float = 3.0
    seconds: int = 1800
    command_seconds: int = 120


class Job(NamedTuple):
    task: str
    folder: Path
    trajectory: Path
    limits: Limits = Limits()
    instructions: str = ""
    """Added to the system prompt."""
    briefing: str = ""
    """Added to the first message. The conversation is never rewritten after that."""
    variables: Mapping[str, str] = {}
    """Added to the environment of each command."""
    approve: Callable[[str], bool] | None = None
    """Asked before each command. Raising EOFError ends the run."""
    tools: Path | None = None
    """A folder that goes first on each command's PATH."""
    mask: Callable[[str], str] = str
    """Applied to every string of the saved trajectory."""
    observe: Callable[[dict[str, Any]], None] | None = None
    """Given each message once, as it is saved."""


class Outcome(NamedTuple):
    status: str
    """mini-swe-agent's exit status, such as Submitted or LimitsExceeded, or an error's name."""
    submission: str
    reason: str
    steps: int
    dollars: float
    prompt_tokens: int
    """As the model's server reported them."""

    @property
    def submitted(self) -> bool:
        return self.status == "Submitted"
