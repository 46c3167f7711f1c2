"""What a client says to a hook, and the entries that are worth keeping of it."""

from typing import Any, NamedTuple

NO_SESSION = "unnamed"


class Message(NamedTuple):
    """One event of a conversation. Its fields are Claude Code's, or another client's for them."""

    event: str
    """Claude Code's name in kebab case, such as `post-tool-use`."""
    fields: dict[str, Any]
    time: int | None = None
    """None in a log that gives no times."""

    def text(self, *names: str) -> str:
        """The first of these fields that holds text, or nothing."""
        return text_in(self.fields, *names)

    @property
    def session(self) -> str:
        """The conversation of a window, which its subagents report too."""
        return self.text("conversation_id", "session_id") or NO_SESSION

    @property
    def subagent(self) -> str:
        """Empty unless the event is a subagent's."""
        return self.text("agent_id")

    @property
    def is_from_cursor(self) -> bool:
        """Cursor reads other replies than the rest."""
        return "conversation_id" in self.fields or "workspace_roots" in self.fields

    @property
    def folder(self) -> str:
        """Where the client works, if it says."""
        roots = self.fields.get("workspace_roots")
        return self.text("cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")


class Entry(NamedTuple):
    """A change to a plan, masked and ready to be stored."""

    source: str
    """`request`, `conclusion`, `summary`, `edit`, `run` or `todo`: a note of that source.

    `goal`: the text is a new goal. `todo-list`: the ids, spaced, of the to-dos that are left.
    """
    text: str = ""
    note: str = ""
    """Instead of the text, the id of a note that an earlier entry made."""
    done: bool = False
    plan: str = ""
    """Its id. Empty for the plan that the agent was last working on."""
    agent: str = ""
    time: int | None = None


def text_in(fields: object, *names: str) -> str:
    """The first of these fields that holds text. Whatever is no object has none."""
    values = (fields.get(name) for name in names) if isinstance(fields, dict) else ()
    return next((value for value in values if value and isinstance(value, str)), "")


def command_in(run: str) -> str:
    """The command that the text of a `run` is about."""
    return run.partition("`")[2].rpartition("`: ")[0]
