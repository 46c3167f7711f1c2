"""One conversation's goal, and what is kept of its messages. Nothing here touches a store."""

import re
from collections.abc import Iterator

from fourdmem.capture.messages import Entry, Message, text_in
from fourdmem.capture.tools import ToolCall
from fourdmem.storage.objects import NOTE, SHORT_OID, oid_of
from fourdmem.storage.plans import GOAL, INBOX

MAX_CAPTURED = 20_000
"""Characters. Of a longer text, which is mostly pasted output, the start and the end are kept."""
_MAX_GOAL = 300
_SMALL_TALK = 160
_OUR_GOAL_TOOL = re.compile(r"(?:fourdmem\W*_*|^MCP:)goal$")
_OUR_GOAL_COMMAND = re.compile(r"fourdmem goal (?!.*--(?:store|agent))")
_GOAL_SET = re.compile(r"\b(?:new|resumed) plan ([0-9a-f]{8})\b")


class Conversation:
    """A window's conversation, or a subagent's. It holds ids, and never a note's text."""

    def __init__(self, id_: str, agent: str) -> None:
        self.id = id_
        self.agent = agent
        self.parent = ""
        """For a subagent, the conversation that started it."""
        self.window = id_
        """Shared by the conversations that follow one another in a window."""
        self.process = 0
        """The client's, as far as it can be told."""
        self.started = self.active = 0
        self.ended = ""
        """The client's reason, such as `clear`."""
        self.plan = ""
        """Its id. Until `chosen`, it is only the work that was there to resume."""
        self.chosen = False
        self.at_work = False
        """It has added to that plan, or its window had before a /clear."""
        self.request = ""
        """The id of the latest."""
        self.chatting = False
        """Nothing was asked or done since a prompt such as "thanks"."""
        self.tasks: dict[str, str] = {}
        """The id of the note for each task, where the client changes one task at a time."""

    def hear(self, message: Message, root: str) -> list[Entry]:
        """What to store. `root` is the repository's folder, for the names of files."""
        entries: list[Entry] = []
        if message.event == "user-prompt-submit":
            entries += self._prompt(message)
        elif message.event in ("post-tool-use", "post-tool-use-failure"):
            entries += self._tool_call(ToolCall(message, root))
        elif message.event in ("stop", "subagent-stop"):
            said = message.text("last_assistant_message", "prompt_response", "text").strip()
            if len(said) >= (_SMALL_TALK if self.chatting else 1):
                entries.append(Entry("conclusion", captured(said)))
        elif message.event == "task-completed" and (task := message.text("task_subject").strip()):
            entries.append(Entry("todo", captured(task), done=True))
        elif message.event == "post-compact" and not self.parent:
            from fourdmem.capture.prompts import bare_summary

            if summary := bare_summary(message.text("compact_summary")):
                entries.append(Entry("summary", captured(summary)))
        self.at_work = self.at_work or bool(entries and self.plan)
        return self._signed(entries, message.time)

    def take_up(self, plan: str, time: int | None) -> list[Entry]:
        """Follow a goal that the agent set. The request that led to it comes along."""
        moved = self.request and plan != self.plan
        self.plan, self.chosen = plan, True
        return self._signed([Entry("request", note=self.request)] if moved else [], time)

    def notice_goal(self, message: Message) -> list[Entry]:
        """Follow a call of our `goal`, whose server or command may not know whose call it was."""
        call = ToolCall(message, "")
        if _OUR_GOAL_COMMAND.search(call.command) and (said := _GOAL_SET.search(call.output)):
            return self.take_up(said[1], message.time)
        text = text_in(call.input, "text").strip()
        if text and _OUR_GOAL_TOOL.search(call.name) and not call.failed:
            is_id = re.fullmatch(r"[0-9a-f]{8,64}", text)
            return self.take_up(text[:SHORT_OID] if is_id else plan_id(text), message.time)
        return []

    def _signed(self, entries: list[Entry], time: int | None) -> list[Entry]:
        return [each._replace(plan=self.plan, agent=self.agent, time=time) for each in entries]

    def _prompt(self, message: Message) -> Iterator[Entry]:
        from fourdmem.capture.prompts import continues, is_request, typed_part

        typed = typed_part(message.text("prompt"))
        if self.parent or not typed or message.text("source") not in ("", "user", "sdk"):
            return
        has_work = self.plan not in ("", plan_id(INBOX))
        self.chosen = self.chosen or (has_work and continues(typed))
        self.chatting = not (is_request(typed) or continues(typed))
        if is_request(typed):
            request = captured(typed)
            self.request = note_id(request)
            if not self.chosen:
                self.plan, self.chosen = plan_id(goal_for(request)), True
                yield Entry("goal", goal_for(request))
            yield Entry("request", request)

    def _tool_call(self, call: ToolCall) -> Iterator[Entry]:
        self.chatting = False
        yield from (Entry("edit", captured(f"edited {path}")) for path in call.files_edited())
        if call.shell:
            if report := call.shell.report(call.exit_code, call.output):
                yield Entry("run", captured(report))
        # A subagent's list ends with it, and would stay open for ever.
        elif not self.parent and (items := call.todo_list()) is not None:
            todos = [Entry("todo", captured(text), done=done) for text, done in items]
            yield from todos
            yield Entry("todo-list", " ".join(note_id(todo.text) for todo in todos))
        elif call.name in ("TaskCreate", "TaskUpdate") and not call.failed and not self.parent:
            yield from self._task(call)

    def _task(self, call: ToolCall) -> Iterator[Entry]:
        made = call.response.get("task") if isinstance(call.response, dict) else None
        numbered = re.match(r"Task #(\w+)", call.output)
        task = text_in(call.input, "taskId") or text_in(made, "id") or (numbered and numbered[1])
        task = task or str(len(self.tasks) + 1)
        subject, status = text_in(call.input, "subject").strip(), text_in(call.input, "status")
        if status == "deleted":
            self.tasks.pop(task, None)
        elif subject:
            self.tasks[task] = note_id(captured(subject))
            yield Entry("todo", captured(subject), done=status == "completed")
        elif status and task in self.tasks:
            yield Entry("todo", note=self.tasks[task], done=status == "completed")
        if status == "deleted" or (subject and call.name == "TaskUpdate"):
            yield Entry("todo-list", " ".join(self.tasks.values()))


def captured(text: str) -> str:
    """The text as it may be stored: with credentials masked, and of bounded length."""
    from fourdmem.render.secrets import masked

    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if len(text) <= MAX_CAPTURED:
        return masked(text)
    part = MAX_CAPTURED // 2
    return f"{masked(text, 0, part)}\n[…]\n{masked(text, len(text) - part)}"


def goal_for(request: str) -> str:
    """The request itself or, if it is long, its start and the id of the note that holds it all."""
    if len(request) <= _MAX_GOAL:
        return request
    return f"{' '.join(request[:_MAX_GOAL].split())}… ({note_id(request)})"


def is_named_after(goal: str, note: str) -> bool:
    """Whether the goal is the one for the request with that short id."""
    return note_id(goal) == note or goal.endswith(f"… ({note})")


def note_id(text: str) -> str:
    """The short id that a note with this text has."""
    return oid_of(NOTE, text.encode())[:SHORT_OID]


def plan_id(goal: str) -> str:
    """The short id that the plan for this goal has."""
    from fourdmem.memory.goals import spelled

    return oid_of(GOAL, spelled(goal).encode())[:SHORT_OID]
