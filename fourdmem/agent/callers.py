"""Letting a call over MCP, or from an agent's shell, act in the goal of its own conversation."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fourdmem.api import Memory
from fourdmem.capture.conversation import Conversation, plan_id
from fourdmem.capture.intake import goal_of
from fourdmem.capture.journal import Journal, has_journal, open_journal
from fourdmem.errors import UnavailableError
from fourdmem.storage import plans
from fourdmem.storage.location import PENDING_NAME, locate
from fourdmem.times import to_ticks
from fourdmem.verbs import Reply

_ID = re.compile(r"\b[0-9a-f]{8}\b")


class Callers:
    """Those who share one handle: the conversations of a connection, or one shell command.

    Claude Code and Codex say whose call it is. Of another client's server, the window is guessed
    if it `has_window`; and from the moment that it sets a goal, it follows only that goal's window.
    With no hooks there are no conversations, and the handle keeps a goal of its own.
    """

    def __init__(self, memory: Memory, *, has_window: bool = False) -> None:
        self._memory, self._has_window = memory, has_window
        self._started = memory.engine.now()
        self._window = ""
        self._has_own_goal = False
        self._handles: dict[str, Memory] = {}

    def serve(
        self, verb: str, meta: Mapping[str, Any], run: Callable[[Memory], Reply | int]
    ) -> Reply | int:
        """Run a verb for the conversation that `meta`, the client's own data on a call, names."""
        # These need no goal: a store may be too damaged to give one, and checkers run side by side.
        if verb in ("fsck", "export") or verb.startswith("harness_"):
            return run(self._memory)
        began = self._memory.engine.now()
        conversation, is_sure, waiting = self._caller(meta)
        self._memory.catch_up()
        memory = self._handle(conversation)
        if conversation and conversation.plan:
            with memory.engine.database.reading() as db:
                memory.agent.goal = goal_of(db, conversation.plan) or waiting or plans.INBOX
        reply = run(memory)
        plan = (
            memory.status().plan if verb == "goal" and (conversation or self._has_window) else None
        )
        chosen = plan.name if plan and to_ticks(plan.used) >= began else None
        if not is_sure and (chosen or (verb == "store" and not conversation)):
            self._has_own_goal, self._window = True, ""
        if conversation:
            with suppress(UnavailableError), open_journal(self._journal_folder()) as journal:
                if chosen and is_sure and (current := journal.get(conversation.id)):
                    current.active = max(current.active + 1, memory.engine.now())
                    journal.add(current.take_up(chosen, current.active))
                    journal.save(current)
                if isinstance(reply, Reply) and isinstance(reply.text, str):
                    journal.show(conversation, _ID.findall(reply.text))
        return reply

    def _caller(self, meta: Mapping[str, Any]) -> tuple[Conversation | None, bool, str | None]:
        """The conversation, whether that is more than a guess, and its goal if that still waits.

        A store that is busy, or read-only in a sandbox, cannot take a new goal in.
        """
        folder = self._journal_folder()
        if has_journal(folder):
            with suppress(UnavailableError), open_journal(folder) as journal:
                named = self._named(journal, meta)
                if found := named or (self._guessed(journal) if self._has_window else None):
                    session = journal.get(os.getenv("CLAUDE_CODE_SESSION_ID", ""))
                    is_sure = bool(named or (session and session.window == found.window))
                    return found, is_sure, journal.waiting_goal(found.plan)
        return None, False, None

    def _journal_folder(self) -> Path:
        folder = self._memory.engine.database.folder
        is_a_copy = folder.name == PENDING_NAME
        return locate(folder.parent, Path.home().resolve()).shared if is_a_copy else folder

    def _named(self, journal: Journal, meta: Mapping[str, Any]) -> Conversation | None:
        ids = (meta.get(name) for name in ("claudecode/toolUseId", "threadId"))
        found = next(filter(None, (journal.find(id_) for id_ in ids if isinstance(id_, str))), None)
        name = self._memory.agent.name
        return found if found and f"{found.agent}/".startswith(f"{name}/") else None

    def _guessed(self, journal: Journal) -> Conversation | None:
        recent = journal.recent(self._memory.agent.name)
        if not self._window:
            session, plan = os.getenv("CLAUDE_CODE_SESSION_ID"), plan_id(self._memory.agent.goal)
            if self._has_own_goal:
                likely = [each for each in recent if each.chosen and each.plan == plan]
            else:
                likely = [each for each in recent if each.id == session or self._may_serve(each)]
            likely.sort(
                key=lambda each: (
                    each.id != session,
                    each.process != os.getppid(),
                    abs(each.started - self._started),
                )
            )
            self._window = likely[0].window if likely else ""
        return next((each for each in recent if each.window == self._window), None)

    def _may_serve(self, conversation: Conversation) -> bool:
        is_from_our_client = conversation.process == os.getppid() or conversation.window == "cursor"
        return is_from_our_client and conversation.active >= self._started

    def _handle(self, conversation: Conversation | None) -> Memory:
        """A subagent has a name of its own, so that its goal is never the one resumed."""
        if conversation is None or not conversation.parent:
            return self._memory
        if conversation.id not in self._handles:
            self._handles[conversation.id] = self._memory.for_agent(conversation.agent)
        handle = self._handles[conversation.id]
        if not conversation.plan:
            handle.agent.goal = self._memory.agent.goal
        return handle


def shell_meta() -> dict[str, Any]:
    """What a client's shell tells its commands, in the form of a call's own data."""
    return {"threadId": os.getenv("CODEX_THREAD_ID") or os.getenv("CLAUDE_CODE_SESSION_ID")}
