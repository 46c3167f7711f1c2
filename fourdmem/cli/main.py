"""Find the command, run it, print its reply and turn failures into one line and an exit code."""

import io
import json
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fourdmem import __version__
from fourdmem.caller import Caller
from fourdmem.cli.parser import Parser
from fourdmem.errors import BadInputError, FourdmemError
from fourdmem.render.secrets import masked
from fourdmem.verbs import Reply, every_verb, find_command


def main(argv: Sequence[str] | None = None) -> int:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # Closed by the shell, as in `>&-`. This also keeps its descriptor from a store's file.
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        exit_code = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return exit_code
    except FourdmemError as error:
        return _fail(str(error), error.exit_code)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(str(error), 3)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)


def _fail(message: str, exit_code: int) -> int:
    print("fourdmem:", *masked(message).splitlines(), file=sys.stderr)
    return exit_code


def _run(words: list[str]) -> int:
    shared_options = _take_shared_options(words)
    verb = find_command(words)
    if verb is None:
        return _explain(words)
    shared, arguments = Parser(verb).read(shared_options + words[len(verb.name.split()) :])
    caller = Caller("cli", shared.json, shared.store, shared.agent)
    run = partial(verb.run, caller, arguments=arguments)
    if verb.takes("memory"):
        from fourdmem.agent.callers import Callers, shell_meta
        from fourdmem.api import Memory

        with Memory(shared.store, agent=shared.agent) as memory:
            reply = Callers(memory).serve(verb.name, shell_meta(), run)
    else:
        reply = run(None)
    return reply if isinstance(reply, int) else _print(reply, as_json=shared.json)


def _take_shared_options(words: list[str]) -> list[str]:
    """Remove the options that stand before the command's name, and return them."""
    taken: list[str] = []
    while words and words[0].partition("=")[0] in ("--json", "--store", "--agent"):
        width = 2 if words[0] in ("--store", "--agent") else 1
        taken += words[:width]
        del words[:width]
    return taken


def _explain(words: list[str]) -> int:
    """Answer a call that names no command: with help, the version or an error."""
    if words == ["--version"]:
        print("fourdmem", __version__)
        return 0
    asked = [word for word in words if word not in ("-h", "--help", "help")]
    commands = {verb.name: verb for verb in every_verb() if verb.on_command_line}
    listed = [name for name in commands if name.split()[: len(asked)] == asked]
    if not listed:
        raise BadInputError(f"unknown command {' '.join(asked[:2])!r} (see `fourdmem --help`)")
    if asked and asked == words:
        raise BadInputError(f"choose one of: {', '.join(listed)}")
    print("usage: fourdmem COMMAND [--json] [--store DIR] [--agent NAME] [--help]\n")
    print(*(f"  {name:<21}{commands[name].summary}" for name in listed), sep="\n")
    return 0


def _print(reply: Reply, *, as_json: bool) -> int:
    if reply.complaint:
        _fail(reply.complaint, reply.exit_code)
    if as_json:
        print(json.dumps(reply.data, ensure_ascii=False))
    elif isinstance(reply.text, bytes):
        sys.stdout.buffer.write(reply.text)
    elif reply.text:
        print(reply.text)
    return reply.exit_code
