"""The command reference, made from the declarations: `python -m fourdmem.cli.reference`."""

from typing import Literal, get_args, get_origin

from fourdmem.agent.mcp.tools import tools
from fourdmem.cli.parser import spelled
from fourdmem.verbs import Parameter, Verb, every_verb

_HEAD = """# Commands

<!-- Made by `python -m fourdmem.cli.reference > docs/COMMANDS.md`. -->

Every command also takes `--json` (print one JSON value), `--store DIR` and `--agent NAME`.
Results go to stdout, and diagnostics to stderr. A value may start with a minus, and `-` reads
stdin; put `--` before a value that looks like an option.

| Exit | Meaning |
| --- | --- |
| 0 | done, true, proved or checked |
| 1 | false, rejected, not found, no answer, or an eval below its floor |
| 2 | bad usage or input; nothing was changed |
| 3 | undecided: a time-out, a missing tool, a store that cannot be written |
"""


def reference() -> str:
    commands = [_command(verb) for verb in every_verb() if verb.on_command_line]
    listed = [
        "## MCP tools\n",
        "| Tool | Arguments (required in bold) | Description |",
        "| --- " * 3 + "|",
    ]
    listed += [_tool(name, verb) for name, verb in tools().items()]
    return "\n".join([_HEAD, *commands, *listed])


def _command(verb: Verb) -> str:
    lines = [f"## {verb.name}\n", f"{verb.summary[0].upper()}{verb.summary[1:]}.\n"]
    if parameters := verb.parameters("cli"):
        lines += ["| Argument | Meaning |", "| --- | --- |"]
        lines += [f"| `{_usage(each)}` | {each.arg.help} |" for each in parameters] + [""]
    return "\n".join(lines)


def _usage(parameter: Parameter) -> str:
    value = parameter.arg.metavar or parameter.name.upper()
    if get_origin(parameter.type) is Literal:
        value = "\\|".join(get_args(parameter.type))
    if parameter.positional:
        return value if parameter.required else f"[{value}]"
    return spelled(parameter) if parameter.type is bool else f"{spelled(parameter)} {value}"


def _tool(name: str, verb: Verb) -> str:
    assert verb.tool is not None
    arguments = (
        f"**{each.name}**" if each.required or each.arg.needed else each.name
        for each in verb.parameters("mcp")
    )
    return f"| `{name}` | {', '.join(arguments)} | {verb.tool.description} |"


if __name__ == "__main__":
    print(reference())
