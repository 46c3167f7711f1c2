"""The logs of Claude Code, Codex and mini-swe-agent, as the messages that hooks would have got."""

import re
from collections.abc import Iterator
from typing import Any

from fourdmem.capture.messages import Message, text_in
from fourdmem.capture.prompts import typed_part
from fourdmem.errors import BadInputError
from fourdmem.times import read_moment, to_ticks

Fields = dict[str, Any]

_NEVER_RAN = ("The user doesn't want to", "<tool_use_error>", "Permission to use")
_FEEDBACK = "the user said:\n"
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_FENCED_COMMAND = re.compile(r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```", re.DOTALL)


class Log:
    """Reads a log row by row. A bad row raises BadInputError, and may be skipped."""

    def __init__(self) -> None:
        self.root = ""
        """The folder in which the conversation began, if the log says."""
        self._here = ""
        self._agent = ""
        self._time: int | None = None
        self._calls: dict[str, Fields] = {}
        self._last_words: dict[str, Message] = {}

    def read(self, row: Fields) -> Iterator[Message]:
        """The messages that this row completes."""
        raise NotImplementedError

    def end(self) -> Iterator[Message]:
        """The conclusions of the turns that were still open."""
        yield from self._last_words.values()

    def _locate(self, time: object, folder: str) -> None:
        if time is not None:
            self._time = to_ticks(read_moment(str(time)))
        self._here = folder or self._here
        self.root = self.root or folder

    def _message(self, event: str, **fields: Any) -> Message:
        fields |= {"cwd": self._here} | ({"agent_id": self._agent} if self._agent else {})
        return Message(event, fields, self._time)

    def _prompt(self, text: str) -> Iterator[Message]:
        if typed_part(_whole(text)):
            if self._agent in self._last_words:
                yield self._last_words.pop(self._agent)
            yield self._message("user-prompt-submit", prompt=text)

    def _say(self, text: str) -> None:
        """It is the turn's conclusion, unless more follows."""
        if _whole(text).strip():
            event = "subagent-stop" if self._agent else "stop"
            self._last_words[self._agent] = self._message(event, last_assistant_message=text)

    def _call(self, id_: str, name: str, given: object) -> None:
        self._last_words.pop(self._agent, None)
        self._calls[id_] = {"tool_name": name, "tool_input": given}

    def _result(self, id_: str, event: str = "post-tool-use", **fields: Any) -> Iterator[Message]:
        if id_ in self._calls:
            yield self._message(event, **self._calls.pop(id_), **fields)


class ClaudeCodeLog(Log):
    """A transcript, as under `~/.claude/projects`."""

    def read(self, row: Fields) -> Iterator[Message]:
        kind, message, attached = row.get("type"), row.get("message"), row.get("attachment")
        is_queued = text_in(attached, "type") == "queued_command"
        if kind not in ("user", "assistant") and not is_queued:
            return
        self._locate(row.get("timestamp"), text_in(row, "cwd"))
        self._agent = (text_in(row, "agentId") or "subagent") if row.get("isSidechain") else ""
        if isinstance(attached, dict) and is_queued:
            if "notification" not in f"{attached.get('origin')} {attached.get('commandMode')}":
                prompt = _whole(_text_of(attached.get("prompt")))
                yield self._message("user-prompt-submit", prompt=prompt)
        elif not isinstance(message, dict):
            raise BadInputError('"message" is not an object')
        elif row.get("isCompactSummary"):
            summary = _whole(_text_of(message.get("content")))
            yield self._message("post-compact", compact_summary=summary)
        elif row.get("isMeta") or row.get("isApiErrorMessage"):
            return
        elif kind == "user":
            yield from self._user(message.get("content"), row.get("toolUseResult"))
        elif message.get("model") != "<synthetic>":
            self._say(_text_of(message.get("content")))
            for block in _blocks(message.get("content"), "tool_use"):
                self._call(text_in(block, "id"), text_in(block, "name"), block.get("input"))

    def _user(self, content: object, details: object) -> Iterator[Message]:
        for block in _blocks(content, "tool_result"):
            id_, output = text_in(block, "tool_use_id"), _text_of(block.get("content"))
            if not block.get("is_error"):
                response = details if isinstance(details, dict) else {"stdout": output}
                yield from self._result(id_, tool_response=response)
            elif not output.startswith(_NEVER_RAN):
                yield from self._result(id_, "post-tool-use-failure", error=output)
            elif _FEEDBACK in output:
                yield from self._prompt(output.partition(_FEEDBACK)[2])
        yield from self._prompt("\n".join(text for text in _texts(content) if typed_part(text)))


class CodexLog(Log):
    """A rollout, as under `~/.codex/sessions`."""

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, Fields] = {}

    def read(self, row: Fields) -> Iterator[Message]:
        item = row.get("payload", row)
        if not isinstance(item, dict):
            raise BadInputError('"payload" is not an object')
        self._locate(row.get("timestamp"), text_in(item, "cwd"))
        kind, id_ = text_in(item, "type"), text_in(item, "call_id")
        if row.get("type") == "compacted":
            yield self._message("post-compact", compact_summary=_whole(text_in(item, "message")))
        # Each is in the log twice, as an item and as an event, in most versions.
        elif kind == "user_message" or (kind == "message" and item.get("role") == "user"):
            text = text_in(item, "message") or _text_of(item.get("content"))
            if not re.fullmatch(r"\s*<(\w+)>.*</\1>\s*", text, re.DOTALL) or "message" in item:
                yield from self._prompt(re.sub(r"</?image\b[^>]*>\n?", "", text))
        elif kind == "agent_message" or (kind == "message" and item.get("role") == "assistant"):
            if item.get("phase") != "commentary":
                self._say(text_in(item, "message") or _text_of(item.get("content")))
        elif kind in ("function_call", "custom_tool_call"):
            self._call(id_, text_in(item, "name"), text_in(item, "arguments", "input"))
        elif kind.endswith("_call_output") and id_ in self._calls:
            output = _text_of(item.get("output"))
            if self._calls[id_]["tool_name"] == "write_stdin":
                session = re.search(r'"session_id":\s*"?(\d+)', self._calls[id_]["tool_input"])
                self._calls[id_] = self._running.pop(
                    session[1] if session else "", self._calls[id_]
                )
            if running := _STILL_RUNNING.search(output[:300]):
                self._running[running[1]] = self._calls[id_]
            yield from self._result(id_, tool_response=output)


class TrajectoryLog(Log):
    """The messages of a run of mini-swe-agent. `info` is the trajectory's, if it has one."""

    def __init__(self, info: object = None) -> None:
        super().__init__()
        config = info.get("config") if isinstance(info, dict) else None
        config = config if isinstance(config, dict) else {}
        self._locate(None, text_in(config.get("environment"), "cwd"))
        self._template = text_in(config.get("agent"), "instance_template")
        self._commands: list[str] = []
        self._has_task = False

    def read(self, row: Fields) -> Iterator[Message]:
        extra = row["extra"] if isinstance(row.get("extra"), dict) else {}
        self._locate(extra.get("timestamp"), "")
        role, text = row.get("role"), _text_of(row.get("content", row.get("output")))
        if role == "user" and not self._has_task:
            self._has_task = True
            yield from self._prompt(self._task_in(text))
        elif role == "assistant" or row.get("object") == "response":
            parts = [_text_of(part.get("content")) for part in _blocks(row.get("output"))]
            text = "\n".join([text, *parts])
            actions = [text_in(action, "command") for action in _blocks(extra.get("actions"))]
            self._commands = actions or _FENCED_COMMAND.findall(text)[-1:]
            # Every reply has a command, so the last thought is all the conclusion that there is.
            thought = _FENCED_COMMAND.sub("", text).strip().removeprefix("THOUGHT:")
            self._say("" if thought in self._commands else thought)
        elif role == "exit":
            if submission := _whole(text_in(extra, "submission")):
                yield self._message("stop", last_assistant_message=submission)
        elif self._commands:
            ran = {"output": extra.get("raw_output", text), "exit_code": extra.get("returncode")}
            given = {"command": self._commands.pop(0)}
            yield self._message(
                "post-tool-use", tool_name="Bash", tool_input=given, tool_response=ran
            )

    def _task_in(self, prompt: str) -> str:
        """The prompt, without the template's words before and after the task."""
        before, *after = re.split(r"\{\{\s*task\s*\}\}", self._template, maxsplit=1)
        if after and prompt.startswith(before):
            following = re.split(r"\{[{%]", after[0])[0].strip()
            task = prompt.removeprefix(before)
            return (task.rpartition(following)[0] if following else "") or task
        return prompt


def _blocks(content: object, *types: str) -> list[Fields]:
    blocks = (
        (each for each in content if isinstance(each, dict)) if isinstance(content, list) else ()
    )
    return [block for block in blocks if not types or block.get("type") in types]


def _texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [text_in(each, "text") for each in _blocks(content, "text", "input_text", "output_text")]


def _text_of(content: object) -> str:
    return "\n".join(_texts(content))


def _whole(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise BadInputError("holds half of a surrogate pair, so it is not UTF-8 text")
    return text
