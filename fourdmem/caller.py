"""Who is calling: through which interface, and with what that interface's user allowed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Literal, NamedTuple

from fourdmem.errors import UnavailableError

Interface = Literal["python", "cli", "mcp"]


class Caller(NamedTuple):
    interface: Interface = "python"
    as_json: bool = False
    store: str | None = None
    """With `agent`, what a verb needs that opens the store itself."""
    agent: str | None = None
    allow_exec: bool = True
    """Whether code may be run as the user. Over MCP, only if the user started the server so."""
    project: str | None = None
    """The Lake project that the user gave the server."""
    cancelled: Event | None = None
    """Set when the caller no longer waits for the answer."""

    def require_exec(self, why: str) -> None:
        if not self.allow_exec:
            raise UnavailableError(f"refused: {why}. The user must start me with --allow-exec")

    def require_safe_lean(self) -> None:
        from fourdmem_harness.lean import is_confined

        if not self.allow_exec and not is_confined():
            self.require_exec("Lean code can run programs, and cannot be confined on this system")


_current = ContextVar("caller", default=Caller())  # noqa: B039  (a tuple cannot change)


def current_caller() -> Caller:
    return _current.get()


@contextmanager
def called_by(caller: Caller) -> Iterator[None]:
    token = _current.set(caller)
    try:
        yield
    finally:
        _current.reset(token)


def option(name: str) -> str:
    """An option, given by its keyword, as the caller spells it: `--all-goals` or `all_goals`."""
    return f"--{name.replace('_', '-')}" if current_caller().interface == "cli" else name


def command(name: str) -> str:
    """A verb as the caller spells it: `principle list` or `principle_list`."""
    if current_caller().interface == "mcp":
        return name.replace(" ", "_").replace("-", "_")
    return name
