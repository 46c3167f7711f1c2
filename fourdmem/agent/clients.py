"""What attaches the memory to each client, in a project's own configuration."""

import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from fourdmem.agent.client_files import Change, Settings, plan_change, section

SERVER_NAME = "fourdmem"
VARIABLES = (
    *("FOURDMEM_STORE", "FOURDMEM_AGENT", "FOURDMEM_MODEL", "ELAN_HOME"),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT"),
    *("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
)
"""What the server reads. Codex passes on only the variables that it is told to."""

_HOOK_SECONDS = 10
_NO_CAPTURE = "--no-capture"
_OUR_HOOK = re.compile(r"""fourdmem(?:\.exe)?['"]? hook [a-z-]+(?P<options>.*)""")


class Hook(NamedTuple):
    """One of a client's events, and ours that it runs."""

    theirs: str
    ours: str
    matcher: str = ""
    captures: bool = False
    """It has no other use, so `--no-capture` leaves it out."""
    condition: str = ""


class Client(NamedTuple):
    """Where a client keeps its settings, and how far its hooks go."""

    servers_file: str
    hooks_file: str
    left_to_do: str
    keeps: str
    hooks: Sequence[Hook]


_KEPT = "your requests, the agent's conclusions, {}files edited, and how tests and builds ended"
CLIENTS = {
    "claude-code": Client(
        ".mcp.json",
        ".claude/settings.json",
        "Claude Code asks once whether to trust the project's server",
        _KEPT.format("compaction summaries, to-dos, "),
        [
            Hook("SessionStart", "session-start"),
            Hook("UserPromptSubmit", "user-prompt-submit"),
            Hook("PreToolUse", "pre-tool-use", "mcp__fourdmem__.*"),
            Hook("PreToolUse", "pre-tool-use", "Bash", condition="Bash(*fourdmem *)"),
            Hook(
                "PostToolUse",
                "post-tool-use",
                "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit"
                "|TodoWrite|TaskCreate|TaskUpdate",
            ),
            Hook("PostToolUseFailure", "post-tool-use-failure", "Bash|PowerShell", captures=True),
            Hook("Stop", "stop", captures=True),
            Hook("SubagentStop", "subagent-stop", captures=True),
            Hook("PostCompact", "post-compact", captures=True),
            Hook("SessionEnd", "session-end"),
        ],
    ),
    "codex": Client(
        ".codex/config.toml",
        ".codex/hooks.json",
        "Codex reads these files once you trust the project, and asks you to review the hooks",
        _KEPT.format("to-dos, "),
        [
            Hook("SessionStart", "session-start"),
            Hook("UserPromptSubmit", "user-prompt-submit"),
            Hook("PostToolUse", "post-tool-use", "Bash|apply_patch|update_plan"),
            Hook("Stop", "stop", captures=True),
            Hook("SubagentStop", "subagent-stop", captures=True),
            Hook("SessionEnd", "session-end"),
        ],
    ),
    "cursor": Client(
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        "switch the server on in Cursor's MCP settings",
        _KEPT.format(""),
        [
            Hook("sessionStart", "session-start"),
            Hook("beforeSubmitPrompt", "user-prompt-submit"),
            Hook("postToolUse", "post-tool-use"),
            Hook("postToolUseFailure", "post-tool-use-failure", captures=True),
            Hook("afterFileEdit", "post-tool-use", captures=True),
            Hook("afterAgentResponse", "stop", captures=True),
            Hook("sessionEnd", "session-end"),
        ],
    ),
    "gemini": Client(
        ".gemini/settings.json",
        ".gemini/settings.json",
        "Gemini CLI reads this file once you trust the folder",
        _KEPT.format("to-dos, "),
        [
            Hook("SessionStart", "session-start"),
            Hook("BeforeAgent", "user-prompt-submit"),
            Hook(
                "AfterTool",
                "post-tool-use",
                "run_shell_command|read_file|write_file|replace|write_todos|.*fourdmem_+goal",
            ),
            Hook("AfterAgent", "stop", captures=True),
            Hook("SessionEnd", "session-end"),
        ],
    ),
}


class Setup:
    """The changes to a project's files for one client.

    `program` starts fourdmem, and `options` follow the command that it is given.
    """

    def __init__(
        self, client: str, project: Path, program: Sequence[str], options: Sequence[str]
    ) -> None:
        self._name, self._client, self._project = client, CLIENTS[client], project
        self._program, self._options = program, list(options)

    def changes(self, *, remove: bool = False, capture: bool = True) -> list[Change]:
        """One for each file. Nothing is written yet."""
        edits = {self._client.servers_file: [partial(self._set_server, remove)]}
        set_hooks = partial(self._set_hooks, remove, capture)
        edits.setdefault(self._client.hooks_file, []).append(set_hooks)
        return [plan_change(self._project / name, *each) for name, each in edits.items()]

    def _set_server(self, remove: bool, settings: Settings) -> None:
        arguments = [*self._program[1:], "mcp", *self._options]
        if self._name == "cursor":
            # Cursor does not promise to start a server in the project, where the store is found.
            arguments += ["--cwd", str(self._project)]
        server: dict[str, Any] = {"command": self._program[0], "args": arguments}
        if self._name in ("claude-code", "cursor"):
            server = {"type": "stdio"} | server
        is_codex = self._name == "codex"
        empty = tomlkit.table(is_super_table=True) if is_codex else {}
        with section(settings, "mcp_servers" if is_codex else "mcpServers", empty) as servers:
            present = servers.get(SERVER_NAME)
            if remove:
                servers.pop(SERVER_NAME, None)
            elif not isinstance(present, dict):
                servers[SERVER_NAME] = server
            elif not _starts_with(present, server):
                present.update(server)
            if is_codex and not remove:
                # Or the agent must search for `store`. Codex cannot keep single tools loaded.
                servers[SERVER_NAME].setdefault("omit_tools_from", ["deferred"])
                with section(servers[SERVER_NAME], "env_vars", []) as names:
                    names.extend(name for name in VARIABLES if name not in list(names))

    def _set_hooks(self, remove: bool, capture: bool, settings: Settings) -> None:
        with section(settings, "hooks", {}) as events:
            found = [hook for groups in events.values() for hook in _our_hooks(groups)]
            # Options that were given before stay, as they do for the server: both use one store.
            earlier = _options_of(found[0]) if found else []
            options = earlier if earlier[: len(self._options)] == self._options else self._options
            options = [*options, *[_NO_CAPTURE] * (not capture)]
            for event in dict.fromkeys(hook.theirs for hook in self._client.hooks):
                wanted = [
                    self._entry(hook, options)
                    for hook in self._client.hooks
                    if hook.theirs == event and not remove and (capture or not hook.captures)
                ]
                with section(events, event, []) as groups:
                    if [group for group in groups if _our_hooks([group])] != wanted:
                        groups[:] = [*_without_ours(groups), *wanted]
        if self._name == "cursor" and not remove:
            settings.setdefault("version", 1)
        elif self._name == "cursor" and found and list(settings) == ["version"]:
            del settings["version"]

    def _entry(self, hook: Hook, options: Sequence[str]) -> dict[str, Any]:
        words = [*self._program, "hook", hook.ours, *options]
        handler: dict[str, Any] = {"command": _command_line(words), "timeout": _HOOK_SECONDS}
        if self._name == "cursor":
            return handler
        if self._name == "claude-code":
            # With `args`, no shell is needed.
            handler = {"command": words[0], "args": words[1:], "timeout": _HOOK_SECONDS}
            handler |= {"if": hook.condition} if hook.condition else {}
        elif self._name == "gemini":
            handler["timeout"] *= 1000
        if self._name == "codex" and hook.ours == "session-end":
            del handler["timeout"]  # Codex has a shorter limit of its own
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        return matcher | {"hooks": [{"type": "command"} | handler]}


def _command_line(words: Sequence[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    # Plain words suit both cmd and PowerShell. Quoted ones need PowerShell, the clients' default.
    words = [word.replace("\\", "/") for word in words]
    quoted = [
        w if re.fullmatch(r"[\w./:-]+", w) else "'" + w.replace("'", "''") + "'" for w in words
    ]
    return "& " * (quoted[0] != words[0]) + " ".join(quoted)


def _starts_with(present: Settings, server: Mapping[str, Any]) -> bool:
    """Options that the user added after ours, such as --allow-exec, are theirs to keep."""
    arguments = present.get("args")
    return (
        present.get("command") == server["command"]
        and isinstance(arguments, list)
        and arguments[: len(server["args"])] == server["args"]
    )


def _our_hooks(groups: Any) -> list[Any]:
    """Cursor lists its hooks bare, and the other clients in groups."""
    listed = groups if isinstance(groups, list) else []
    return [hook for group in listed for hook in (group, *_grouped(group)) if _match(hook)]


def _grouped(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _without_ours(groups: list[Any]) -> Iterator[Any]:
    for group in groups:
        if not _our_hooks([group]):
            yield group
        elif theirs := [hook for hook in _grouped(group) if not _match(hook)]:
            yield group | {"hooks": theirs}


def _match(hook: Any) -> re.Match[str] | None:
    if not isinstance(hook, dict):
        return None
    arguments = hook["args"] if isinstance(hook.get("args"), list) else []
    return _OUR_HOOK.search(f"{hook.get('command')} {shlex.join(map(str, arguments))}")


def _options_of(hook: Any) -> list[str]:
    found = _match(hook)
    words = shlex.split(found["options"]) if found else []
    pairs = (words[at : at + 2] for at, word in enumerate(words) if word in ("--store", "--agent"))
    return [word for pair in pairs for word in pair]
