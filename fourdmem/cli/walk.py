"""`fourdmem walk`: a prompt for the palace, with a map of the floor."""

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import BadInputError, FourdmemError
from fourdmem.lattice import DIRECTIONS, X_SIZE, Y_SIZE
from fourdmem.palace.moves import SPELLED_OUT
from fourdmem.palace.results import spell
from fourdmem.render.secrets import masked
from fourdmem.verbs import Reply, goals, notes, palace, verb

_MAP_ROWS = 7
_LEGEND = "@ you   # landmark   1-9, + notes in sight   . none   north is up"
_LEAVING = ("quit", "exit", "q")


class Command(NamedTuple):
    usage: str
    run: Callable[[Memory, str], Reply]
    """Takes the rest of the line."""


@verb("walk")
def walk(memory: Memory, caller: Caller) -> Reply | int:
    """Walk the palace at a prompt, with a map.

    With --json there is no prompt: the lines of stdin give one list of replies.
    """
    if caller.as_json:
        lines = iter(lambda: _read(""), None)
        return Reply("", [_answer(memory, line).data for line in lines if line])
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives the prompt editing and history)
    print(floor_map(memory), _LEGEND, palace.look(memory).text, "Type help or quit.", sep="\n")
    while True:
        before = memory.palace.cell
        line = _read(f"{spell(before.room)} w={before.w:+}> ")
        if line is None:
            return 0
        reply = _answer(memory, line or "look")
        if memory.palace.cell != before:
            print(floor_map(memory))
        print(masked(str(reply.text)), file=sys.stderr if reply.exit_code else sys.stdout)


def floor_map(memory: Memory) -> str:
    """The rows of this floor that lie around the agent."""
    here = memory.palace.cell
    signs = {
        room: str(count) if count < 10 else "+" for room, count in memory.palace.floor().items()
    }
    signs |= {landmark.room: "#" for landmark in memory.palace.landmarks()} | {here.room: "@"}
    south = min(max(here.y - _MAP_ROWS // 2, 0), Y_SIZE - _MAP_ROWS)
    rows = [
        f"{y:>3} " + "".join(f"{signs.get((x, y, here.z), '.'):>3}" for x in range(X_SIZE))
        for y in reversed(range(south, south + _MAP_ROWS))
    ]
    return "\n".join([f"z={here.z} " + "".join(f"{x:>3}" for x in range(X_SIZE)), *rows])


def _read(text: str) -> str | None:
    """The next line, or None when the walk is over. Ctrl-C drops only the line in hand."""
    while True:
        try:
            line = input(text).removeprefix("\ufeff").strip()
        except EOFError:
            return None
        except UnicodeDecodeError:
            raise BadInputError("the input is not UTF-8 text") from None
        except KeyboardInterrupt:
            print()
        else:
            return None if line.lower() in _LEAVING else line


def _answer(memory: Memory, line: str) -> Reply:
    word, rest = [*line.split(maxsplit=1), ""][:2]
    word = word.lower()
    if word in DIRECTIONS or word in SPELLED_OUT:
        word, rest = "step", line
    try:
        if word not in COMMANDS:
            raise BadInputError(f"unknown command {word[:40]!r}: type help")
        return COMMANDS[word].run(memory, rest)
    except FourdmemError as error:
        return Reply(str(error), {"error": str(error)}, error.exit_code)


def _path(memory: Memory, rest: str) -> Reply:
    try:
        words = shlex.split(rest)
    except ValueError as error:
        raise BadInputError(f"cannot read the line: {error}") from None
    match words:
        case [] | ["list"]:
            return palace.path_list(memory)
        case ["save", name, *stops]:
            return palace.path_save(memory, name, stops)
    raise BadInputError(f"write it as: {COMMANDS['path'].usage}")


def _plain(text: str) -> Reply:
    return Reply(text, {"text": text})


COMMANDS: dict[str, Command] = {
    "step": Command("n, s, e, w, up, down", palace.step),
    "ascend": Command("ascend", lambda memory, _: palace.ascend(memory)),
    "descend": Command("descend", lambda memory, _: palace.descend(memory)),
    "go": Command("go LANDMARK | X,Y,Z | OID", palace.go),
    "look": Command("look (or an empty line)", lambda memory, _: palace.look(memory)),
    "map": Command("map", lambda memory, _: _plain(f"{floor_map(memory)}\n{_LEGEND}")),
    "note": Command("note TEXT", palace.note),
    "mark": Command("mark [NAME]", lambda memory, name: palace.mark(memory, name or None)),
    "slice": Command(
        "slice [W]", lambda memory, w: palace.slice_(memory, palace.valence(w) if w else None)
    ),
    "path": Command("path list | path save NAME [STOP...]", _path),
    "follow": Command("follow NAME", palace.follow),
    "goal": Command("goal [TEXT]", lambda memory, text: goals.goal(memory, text or None)),
    "recall": Command("recall [QUERY]", lambda memory, text: notes.recall(memory, text or None)),
    "help": Command(
        "help, quit", lambda *_: _plain("\n".join(each.usage for each in COMMANDS.values()))
    ),
}
