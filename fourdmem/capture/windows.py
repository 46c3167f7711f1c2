"""Whose conversation a message belongs to, and which plan a new conversation starts from."""

import os
import sys

from fourdmem.capture.conversation import Conversation
from fourdmem.capture.journal import Journal
from fourdmem.capture.messages import NO_SESSION, Message
from fourdmem.storage.schema import TICKS_PER_SECOND

_ATTENDED_FOR = 12 * 3600 * TICKS_PER_SECOND
"""A window that is silent for longer holds its plan no more: its process id may be another's."""


def client_process() -> int:
    """The id of the client that started this hook or server, or else of a shell in between."""
    named = os.getenv("CLAUDE_PID", "")
    return int(named) if named.isdecimal() and "CLAUDE_PROJECT_DIR" in os.environ else os.getppid()


def conversation_of(journal: Journal, message: Message, agent: str) -> Conversation:
    """The conversation, begun if it is new, and marked as active. The caller saves it."""
    now = message.time or 0
    found = journal.get(message.session)
    is_anonymous = message.event == "session-start" and message.session == NO_SESSION
    if found is None or found.agent != agent or is_anonymous:
        found = _begun(journal, message, agent)
    if message.subagent:
        parent, name = found, f"{agent}/{message.text('agent_type')[:64] or 'subagent'}"
        found = journal.get(message.subagent) or Conversation(message.subagent, name)
        found.parent = parent.id
        if not found.chosen:
            found.plan = parent.plan
    # Even if the clock was set back, what comes later is dated later.
    found.active = max(now, found.active + 1)
    found.started = found.started or now
    found.process = client_process()
    found.ended = (message.text("reason") or "other") if message.event == "session-end" else ""
    return found


def _begun(journal: Journal, message: Message, agent: str) -> Conversation:
    begun = Conversation(message.session, agent)
    if message.is_from_cursor:
        # All chats of a workspace share one server.
        begun.window = "cursor"
    elif message.text("source") in ("clear", "compact", "fork") and message.session != NO_SESSION:
        process = client_process()
        recent = journal.recent(agent)
        same_window = [each for each in recent if each.process == process]
        just_cleared = [each for each in recent[:3] if each.ended == "clear"]
        if before := next(iter(same_window + just_cleared), None):
            begun.window, begun.plan = before.window, before.plan
            begun.at_work = before.chosen or before.at_work
            begun.chosen = before.chosen and message.text("source") != "clear"
            before.ended = "replaced"
            journal.save(before)
    return begun


def plan_to_resume(others: list[Conversation], last_plan: str, now: int) -> str | None:
    """The agent's last plan; or, if another open window is on that, the latest that none is on."""
    taken = {each.plan for each in others if each.chosen and _is_open_elsewhere(each, now)}
    latest = (last_plan, *(each.plan for each in others if each.chosen))
    return next((plan for plan in latest if plan not in taken), None)


def _is_open_elsewhere(conversation: Conversation, now: int) -> bool:
    if conversation.ended or now - conversation.active > _ATTENDED_FOR:
        return False
    # On Windows the signal would be a Ctrl-C, so there a window counts as closed.
    if sys.platform == "win32" or conversation.process == client_process():
        return False
    try:
        os.kill(conversation.process, 0)
    except OSError:
        return False
    return True
