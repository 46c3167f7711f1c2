"""What a client's hooks run. It never fails and never holds up the client.

The hook after a tool call runs hundreds of times an hour, so this module imports little, and
loads the rest only for the events that bring notes to the conversation.
"""

import json
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from fourdmem.capture.conversation import Conversation, note_id, plan_id
from fourdmem.capture.journal import Journal, has_journal, open_journal
from fourdmem.capture.messages import Message
from fourdmem.capture.tools import ToolCall
from fourdmem.capture.windows import conversation_of, plan_to_resume
from fourdmem.engine import Agent, Engine, agent_name
from fourdmem.errors import BadInputError
from fourdmem.storage import citations, objects, plans
from fourdmem.storage.database import Database
from fourdmem.storage.location import find_store, is_tracked, project_root
from fourdmem.storage.schema import TICKS_PER_SECOND

if TYPE_CHECKING:
    from fourdmem.api import Memory
    from fourdmem.results import Slice

T = TypeVar("T")

HOW_TO_START = (
    "fourdmem (project memory) is empty. `store` each finding, decision and dead end as you work;"
    " `recall` brings them back after your context is lost."
)
NOTHING_TO_RESUME = (
    "fourdmem (project memory): another window has the latest goal, so this one starts afresh."
    " `recall` with a question searches all earlier work."
)
_TOOL_EVENTS = ("pre-tool-use", "post-tool-use", "post-tool-use-failure")
_ENDS = ("stop", "subagent-stop", "task-completed", "post-compact", "session-end")
EVENTS = ("session-start", "user-prompt-submit", *_TOOL_EVENTS, *_ENDS)

ROOM_BUDGET = 128

_MOST_LOOKED_AT = 32
_INPUT_SECONDS = 0.5
_WORK_SECONDS = 3.0
_SET_BY_HAND_FOR = 3600 * TICKS_PER_SECOND


def answer(
    event: str, store: str | None, agent: str | None, *, capture: bool
) -> dict[str, Any] | None:
    """Read the client's message from stdin, and give the reply for it, if there is one.

    A failure is one line on stderr and no more.
    """
    if (known := event_named(event)) is None:
        print(f"fourdmem: no hook for {event!r}; there are {', '.join(EVENTS)}", file=sys.stderr)
        return None
    fields = _within(_INPUT_SECONDS, _read_input) or {}
    message = Message(known, fields, round(time.time() * TICKS_PER_SECOND))
    context = _within(_WORK_SECONDS, lambda: Hook(message, store, agent, capture=capture).run())
    if message.is_from_cursor:
        goes_on = {"continue": True} if known == "user-prompt-submit" else {}
        return goes_on | ({"additional_context": context} if context else {})
    name = message.text("hook_event_name") or known.title().replace("-", "")
    output = {"hookEventName": name, "additionalContext": context}
    return {"hookSpecificOutput": output} if context else None


class Hook:
    """The handling of one message."""

    def __init__(
        self, message: Message, store: str | None, agent: str | None, *, capture: bool = True
    ) -> None:
        self._message, self._agent, self._capture = message, agent_name(agent), capture
        here = _existing(message.folder)
        # The agent may have left the project, but the server's store is the one where it began.
        project = _existing(os.getenv("CLAUDE_PROJECT_DIR")) or here or Path.cwd()
        named, home = store or os.getenv("FOURDMEM_STORE"), Path.home().resolve()
        self._store = Path(named).expanduser().absolute() if named else find_store(project, home)
        if message.event == "session-start" and not named:
            from fourdmem.api import store_folder

            # Slower, since it also brings in what lies elsewhere, such as a sandbox's notes.
            self._store = store_folder(None, project)
        self._here = here or project
        self._root = str(project_root(here, home)) if here else message.folder or str(project)

    def run(self) -> str | None:
        """Take note of the message, and give what the conversation is to be told."""
        # Notes cite code, and are compared with it, in the working folder's checkout.
        with chdir(self._here):
            return self._run()

    def _run(self) -> str | None:
        event, store = self._message.event, self._store
        is_known = event in _TOOL_EVENTS and has_journal(store)
        if not is_known and store.exists() and is_tracked(store):
            raise BadInputError(f"{store} is tracked by git, and a hook never uses such a store")
        if event == "session-start":
            return self._resume() if store.exists() else HOW_TO_START
        if event == "user-prompt-submit":
            return self._prompt()
        if not store.exists() and (event == "session-end" or not self._capture):
            return None
        if event in _TOOL_EVENTS:
            return self._tool_call()
        # A subagent of no type is the client's own, such as the one that compacts.
        if self._message.fields.get("agent_type") != "":
            with self._conversation() as (journal, conversation):
                self._hear(journal, conversation)
            if self._capture and event == "stop":
                self._settle()
        return None

    def _resume(self) -> str:
        with self._memory() as memory:
            if not memory.goals() and not memory.palace.principles():
                return HOW_TO_START
            # A store that cannot be written can still be resumed from.
            if os.access(self._store, os.W_OK):
                last_plan = plan_id(memory.agent.goal)
                with self._conversation() as (journal, conversation):
                    journal.begin_context(conversation)
                    if not (conversation.chosen or conversation.at_work):
                        others = journal.recent(self._agent)
                        resumed = plan_to_resume(others, last_plan, conversation.active)
                        conversation.plan = resumed or plan_id(plans.INBOX)
                        if not resumed:
                            return NOTHING_TO_RESUME
                self._enter(memory.agent, conversation)
            return self._shown(memory.recall())

    def _prompt(self) -> str | None:
        from fourdmem.capture.prompts import is_request, typed_part
        from fourdmem.recall.questions import PROMPT_BUDGET, reminders

        typed = typed_part(self._message.text("prompt"))
        if not self._store.exists() and not (self._capture and is_request(typed)):
            return None
        with self._memory() as memory:
            with memory.engine.database.reading() as db:
                last = plans.find(db, memory.agent.goal)
                has_notes = plans.totals(db)[1] > 0
            with self._conversation() as (journal, conversation):
                if last and not conversation.chosen and not conversation.parent:
                    self._take_up_if_set_by_hand(journal, conversation, last)
                self._hear(journal, conversation)
                seen = journal.shown(conversation)
            if not has_notes or not is_request(typed):
                return None
            self._enter(memory.agent, conversation)
            return self._shown(reminders(memory.agent, typed, PROMPT_BUDGET, seen))

    def _take_up_if_set_by_hand(
        self, journal: Journal, conversation: Conversation, last: plans.PlanRow
    ) -> None:
        """A goal that was just set outside any conversation is meant for the next one."""
        others = journal.recent(self._agent)
        is_fresh = last.goal != plans.INBOX and conversation.active - last.used < _SET_BY_HAND_FOR
        holders = (each for each in others if each.chosen and each.plan == last.name)
        if is_fresh and not any(each.active >= last.used for each in holders):
            conversation.take_up(last.name, None)

    def _tool_call(self) -> str | None:
        message = self._message
        with self._conversation() as (journal, conversation):
            if message.event == "pre-tool-use":
                # A shell's command knows only the session's id, and a server only the call's.
                is_shell = message.text("tool_name") == "Bash"
                call_id = message.session if is_shell else message.text("tool_use_id")
                journal.announce(call_id, conversation)
                return None
            journal.add(conversation.notice_goal(message))
            self._hear(journal, conversation)
            seen = journal.shown(conversation)
        call = ToolCall(message, self._root)
        paths = [path for path in call.files_read() + call.files_edited() if path not in seen]
        if path := self._first_with_news(paths, seen):
            from fourdmem.palace.sight import handed_over

            agent = Agent(Engine(self._store), self._agent)
            with closing(agent.engine.database):
                self._enter(agent, conversation)
                return self._shown(handed_over(agent, path, ROOM_BUDGET, seen), path)
        return None

    def _first_with_news(self, paths: list[str], seen: set[str]) -> str | None:
        """A quick look, which spares most calls the loading of the palace and of the tokenizer."""
        if paths:
            with closing(Database(self._store)) as database, database.reading() as db:
                for path in paths:
                    notes = citations.notes_about(db, path, _MOST_LOOKED_AT)
                    if any(
                        objects.oid_at(db, each)[: objects.SHORT_OID] not in seen for each in notes
                    ):
                        return path
        return None

    def _settle(self) -> None:
        """Store the turn's entries, with their vectors, while the user reads the answer."""
        from fourdmem.language.model import local_model

        with self._memory() as memory:
            memory.catch_up()
            if model := local_model(memory.engine.model_name):
                memory.engine.index.catch_up(model, 32)

    def _hear(self, journal: Journal, conversation: Conversation) -> None:
        if self._capture:
            entries = conversation.hear(
                self._message._replace(time=conversation.active), self._root
            )
            journal.add(entries)
            # A subagent's words reach its parent too, so both have seen them.
            parent = journal.get(conversation.parent) or conversation
            for hearer in (conversation, parent):
                journal.show(hearer, (note_id(entry.text) for entry in entries))

    @contextmanager
    def _conversation(self) -> Iterator[tuple[Journal, Conversation]]:
        if not has_journal(self._store):
            with closing(Database(self._store)) as database, database.connected(create=True):
                pass
        with open_journal(self._store) as journal:
            conversation = conversation_of(journal, self._message, self._agent)
            yield journal, conversation
            journal.save(conversation)

    def _memory(self) -> "Memory":
        from fourdmem.api import Memory

        return Memory(self._store, agent=self._agent)

    def _enter(self, agent: Agent, conversation: Conversation) -> None:
        from fourdmem.capture.intake import goal_of

        if conversation.plan:
            with agent.engine.database.reading() as db:
                agent.goal = goal_of(db, conversation.plan) or plans.INBOX

    def _shown(self, slice_: "Slice", *paths: str) -> str:
        if (slice_.notes or paths) and os.access(self._store, os.W_OK):
            with self._conversation() as (journal, conversation):
                journal.show(conversation, [*paths, *(note.short_oid for note in slice_.notes)])
        return slice_.text


def event_named(name: str) -> str | None:
    """The event, however it is spelled: `PostToolUse` is `post-tool-use`."""
    letters = re.sub(r"[-_]", "", name).casefold()
    return next((event for event in EVENTS if event.replace("-", "") == letters), None)


def _existing(folder: str | None) -> Path | None:
    return Path(folder).resolve() if folder and Path(folder).is_dir() else None


def _read_input() -> dict[str, Any]:
    sent = bytearray()
    # Unbuffered, since Python aborts at exit if a thread still waits inside sys.stdin.
    while not os.isatty(0) and (more := os.read(0, 1 << 20)):
        sent += more
        # A client need not close the pipe after its message.
        if more.rstrip().endswith(b"}"):
            with suppress(ValueError):
                return _fields(sent)
    return _fields(sent) if sent.strip() else {}


def _fields(sent: bytearray) -> dict[str, Any]:
    fields = json.loads(sent.decode("utf-8-sig", "replace"))
    return fields if isinstance(fields, dict) else {}


def _within(seconds: float, work: Callable[[], T]) -> T | None:
    results: list[T] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            print("fourdmem:", *str(error).splitlines(), file=sys.stderr)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    return results[0] if results else None
