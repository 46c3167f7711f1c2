"""Declaring a verb, once, for the command line, the MCP server and the command reference.

A verb is a function under `@verb`. Its docstring is its help. Its parameters are its arguments:
those before the `*` stand by position on the command line, and the rest are options. A parameter
named `memory` or `caller` is supplied instead. Its module leaves heavy imports until it is called.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from fourdmem.caller import Caller, called_by
from fourdmem.errors import FourdmemError
from fourdmem.render.secrets import masked, masked_json

if TYPE_CHECKING:
    from fourdmem.api import Memory

HOMES = (
    "fourdmem.verbs.goals",
    "fourdmem.verbs.notes",
    "fourdmem.verbs.palace",
    "fourdmem.verbs.facts",
    "fourdmem.verbs.transfer",
    "fourdmem.verbs.upkeep",
    "fourdmem.verbs.view",
    "fourdmem.cli.walk",
    "fourdmem.verbs.lean",
    "fourdmem.verbs.math_verify",
    "fourdmem.verbs.grade",
    "fourdmem.verbs.mini_swe",
    "fourdmem.agent.mcp.command",
    "fourdmem.agent.commands",
    "fourdmem_evals.commands",
)
"""The modules that declare verbs, in the order of `--help`."""

READS = {"readOnlyHint": True, "openWorldHint": False}
ADDS = {"destructiveHint": False, "openWorldHint": False}
ERASES = {"destructiveHint": True, "openWorldHint": False}
RUNS = {"destructiveHint": True, "openWorldHint": True}


class Reply(NamedTuple):
    text: str | bytes
    """For a person or a model."""
    data: object
    """The same as a JSON value."""
    exit_code: int = 0
    exact: bool = False
    """It is the user's own data, asked for as such, so it is not masked."""
    complaint: str = ""
    """For the command line's stderr."""


class Arg(NamedTuple):
    """Annotates a parameter."""

    help: str
    metavar: str | None = None
    source: Literal["text", "words", "file"] | None = None
    """On the command line: text, which `-` reads from stdin; text in any number of words; or the
    name of a file that holds the text."""
    only: Literal["cli", "mcp"] | None = None
    for_model: str | None = None
    """What a model reads in place of `help`. Each word costs it tokens every turn."""
    literal: bool = False
    """Over MCP, "null" and the like are values here, and do not mean that none is given."""
    needed: bool = False
    """A model must give it, though the command line has other ways."""
    parse: Callable[[str], Any] | None = None
    """Reads the command line's word, where calling the type would not."""


class Tool(NamedTuple):
    """Offers a verb over MCP."""

    hints: Mapping[str, bool]
    description: str
    """When to call it."""
    always_loaded: bool = False
    """Keep it in the prompt of a client that defers tools."""


class Parameter(NamedTuple):
    name: str
    type: Any
    """Without `Annotated` and `| None`."""
    arg: Arg
    default: Any
    positional: bool

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


class Verb(NamedTuple):
    name: str
    function: Callable[..., Reply | int]
    """One that streams its own output returns just the exit code."""
    tool: Tool | None
    on_command_line: bool

    @property
    def summary(self) -> str:
        line = (self.function.__doc__ or "").partition("\n")[0].removesuffix(".")
        return line[:1].lower() + line[1:]

    def takes(self, name: str) -> bool:
        return name in inspect.signature(self.function).parameters

    def parameters(self, interface: str) -> list[Parameter]:
        declared = inspect.signature(self.function).parameters.values()
        found = (_parameter(each) for each in declared if each.name not in ("memory", "caller"))
        return [each for each in found if each.arg.only in (None, interface)]

    def run(
        self, caller: Caller, memory: "Memory | None", arguments: Mapping[str, Any]
    ) -> Reply | int:
        """The one way out: each reply, and each error's message, is masked here."""
        supplied = {"memory": memory, "caller": caller}
        supplied = {name: value for name, value in supplied.items() if self.takes(name)}
        try:
            with called_by(caller):
                reply = self.function(**supplied, **arguments)
        except FourdmemError as error:
            error.args = (masked(str(error)),)
            raise
        if isinstance(reply, int) or reply.exact:
            return reply
        data = masked_json(reply.data) if caller.as_json else None
        return reply._replace(
            text=masked(str(reply.text)), data=data, complaint=masked(reply.complaint)
        )


Function = TypeVar("Function", bound=Callable[..., Reply | int])
_declared: dict[str, dict[str, Verb]] = {}


def verb(
    name: str, tool: Tool | None = None, *, on_command_line: bool = True
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        declared = Verb(name, function, tool, on_command_line)
        _declared.setdefault(function.__module__, {})[name] = declared
        return function

    return declare


def every_verb(homes: Sequence[str] = HOMES) -> Iterator[Verb]:
    for home in homes:
        import_module(home)
        yield from _declared[home].values()


def find_command(words: Sequence[str]) -> Verb | None:
    """The command that the words start with. Modules are imported only until it is found."""
    hints = [word.replace("-", "_") for word in words[:2]]
    homes = sorted(HOMES, key=lambda home: not any(f".{hint}" in home for hint in hints))
    names = (" ".join(words[:2]), *words[:1])
    return next((v for v in every_verb(homes) if v.on_command_line and v.name in names), None)


def _parameter(declared: inspect.Parameter) -> Parameter:
    type_, arg = get_args(declared.annotation)
    if get_origin(type_) in (Union, UnionType):
        type_ = get_args(type_)[0]
    positional = declared.kind is not declared.KEYWORD_ONLY
    return Parameter(declared.name, type_, arg, declared.default, positional)
