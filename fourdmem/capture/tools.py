"""What a tool call of any client amounts to: files read or edited, a command run, a to-do list."""

import json
import os
import posixpath
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fourdmem.capture.messages import Message, text_in

if TYPE_CHECKING:
    from fourdmem.capture.commands import Command

SHELLS = (
    "Bash",
    "PowerShell",
    "Shell",
    "shell",
    "shell_command",
    "exec_command",
    "run_shell_command",
)
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "StrReplace", "write_file", "replace")
READERS = ("Read", "read_file")
LISTS = ("TodoWrite", "update_plan", "write_todos")

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
_HEADER_CODE = re.compile(
    r"(?:(?:Chunk ID|Wall time): .*\n)*"
    r"(?:(?:Error: )?Exit code:? |Process exited with code |<returncode>)(-?\d{1,9})"
)
_LOG_TAIL_BYTES = 256 * 1024


class ToolCall:
    """A call that has ended. Paths are relative to `root` if they lie within it."""

    def __init__(self, message: Message, root: str) -> None:
        self._message, self._root = message, _slashed(root)
        fields = message.fields
        self.name = message.text("tool_name")
        self.input = _decoded(fields.get("tool_input", fields))
        self.response = _decoded(fields.get("tool_response", fields.get("tool_output")))
        if not self.name:
            # Cursor has events of their own for these.
            self.name = "Edit" if "edits" in fields else "Shell"
            self.response = fields.get("output")
        refused = isinstance(self.response, dict) and self.response.get("error")
        self.failed = message.event.endswith("failure") or bool(refused)

    @property
    def command(self) -> str:
        """Empty unless the tool is a shell."""
        if self.name not in SHELLS or not isinstance(self.input, dict):
            return ""
        if isinstance(words := self.input.get("command"), list) and words:
            is_script = len(words) == 3 and words[1] in ("-c", "-lc", "-Command")
            return str(words[2]) if is_script else " ".join(map(str, words))
        return text_in(self.input, "command", "cmd")

    @cached_property
    def shell(self) -> "Command | None":
        """The command, parsed. Other tools are spared the parser's patterns."""
        if not self.command:
            return None
        from fourdmem.capture.commands import Command

        return Command(self.command)

    @property
    def output(self) -> str:
        """What the tool printed."""
        response = self.response if isinstance(self.response, dict) else {"output": self.response}
        printed = [text_in(response, name) for name in ("stderr", "stdout", "output", "llmContent")]
        return "\n".join([self._message.text("error", "error_message"), *printed]).strip()

    @property
    def exit_code(self) -> int | None:
        """None if it is not known, and -1 for a failure that gave none."""
        response = self.response if isinstance(self.response, dict) else {}
        for holder in (response, response.get("metadata")):
            for name in ("exit_code", "exitCode"):
                if isinstance(holder, dict) and isinstance(code := holder.get(name), int):
                    return code
        if response.get("interrupted") or self._message.fields.get("is_interrupt"):
            return None
        if response.get("backgroundTaskId") or self._is_in_background():
            return None
        if "llmContent" in response:
            codes = re.findall(r"^Exit Code: (\d{1,9})", self.output, re.MULTILINE)
            return int(codes[-1]) if codes else -self.failed
        if "stdout" in response and not self.failed:
            return 0
        if found := _HEADER_CODE.match(self.output):
            return int(found[1])
        return -1 if self.failed else self._code_in_the_log()

    def files_edited(self) -> list[str]:
        """By an editing tool, a patch or a plain shell command."""
        if self.name in EDITORS:
            return [] if self.failed else self._file()
        command = self.command
        patch = (
            self.input if isinstance(self.input, str) else text_in(self.input, "command", "input")
        )
        if self.name == "apply_patch" or command.startswith("apply_patch"):
            applied = not self.exit_code and not self.output.startswith("apply_patch")
            return [*map(self._placed, _PATCHED.findall(command or patch))] if applied else []
        written = map(self._placed, self.shell.files_written() if self.shell else ())
        return [path for path in written if not _is_absolute(path)]

    def files_read(self) -> list[str]:
        """By a reading tool, or by a command such as `cat`."""
        if self.shell:
            return [*map(self._placed, self.shell.files_read())]
        return self._file() if self.name in READERS and not self.failed else []

    def todo_list(self) -> list[tuple[str, bool]] | None:
        """Each item and whether it is done, if the call set the whole list."""
        if self.name not in LISTS or self.failed or not isinstance(self.input, dict):
            return None
        items = self.input.get("todos", self.input.get("plan"))
        if not isinstance(items, list):
            return None
        named = ((text_in(item, "content", "step", "description"), item) for item in items)
        return [
            (text, item.get("status") == "completed")
            for text, item in named
            if text.strip() and item.get("status") != "cancelled"
        ]

    def _file(self) -> list[str]:
        path = text_in(self.input, "file_path", "notebook_path", "path", "absolute_path")
        return [self._placed(path)] if path else []

    def _placed(self, path: str) -> str:
        path, here = _slashed(path), _slashed(self._message.folder) or self._root
        for folder in (_slashed(text_in(self.input, "workdir", "dir_path")), here):
            path = path if _is_absolute(path) else posixpath.join(folder, path)
        path = posixpath.normpath(path)
        root = self._root.rstrip("/") + "/"
        if self._root and not path.startswith(root) and os.path.lexists(path):
            # The client may reach the project through a link.
            path = _slashed(os.path.realpath(path))
        return path.removeprefix(root) if self._root else path

    def _is_in_background(self) -> bool:
        names = ("run_in_background", "is_background")
        return isinstance(self.input, dict) and any(map(self.input.get, names))

    def _code_in_the_log(self) -> int | None:
        """Codex tells a hook only what a command printed, but its log has the exit code."""
        call = self._message.text("tool_use_id")
        with (
            suppress(OSError, ValueError),
            Path(self._message.text("transcript_path")).open("rb") as log,
        ):
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
            for line in reversed(log.read().splitlines()):
                found = re.search(rb'(?<!\\)"exit_code":\s*(-?\d{1,9})', line)
                if found and call and json.dumps(call).encode() in line:
                    return int(found[1])
        return None


def _decoded(value: Any) -> Any:
    """Some clients send an object as text."""
    if isinstance(value, str) and re.match(r'\{\s*"', value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _slashed(path: str) -> str:
    is_windows = os.name == "nt" or re.match(r"[A-Za-z]:[\\/]", path)
    path = path.replace("\\", "/") if is_windows else path
    return path[0].upper() + path[1:] if path[1:3] == ":/" else path


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"
