"""A verb's arguments, read from the command line's words, from stdin and from files."""

import argparse
import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args, get_origin

from fourdmem.errors import BadInputError
from fourdmem.text import MAX_NOTE_BYTES
from fourdmem.verbs import Parameter, Verb


class Parser(argparse.ArgumentParser):
    """Its values may start with a minus, and its errors are one line."""

    def __init__(self, verb: Verb) -> None:
        self._takes_value: dict[str, bool] = {}
        self._parameters = verb.parameters("cli")
        description = inspect.getdoc(verb.function)
        super().__init__(f"fourdmem {verb.name}", description=description, allow_abbrev=False)
        for each in self._parameters:
            self.add_argument(spelled(each), **_settings(each))
        self.add_argument("--json", action="store_true", help="print one JSON value")
        self.add_argument("--store", metavar="DIR", help="the store's folder (FOURDMEM_STORE)")
        self.add_argument("--agent", metavar="NAME", help="whose goal and place (FOURDMEM_AGENT)")

    def add_argument(self, *names: Any, **settings: Any) -> argparse.Action:
        action = super().add_argument(*names, **settings)
        self._takes_value |= dict.fromkeys(action.option_strings, action.nargs != 0)
        return action

    def error(self, message: str) -> NoReturn:
        # argparse reports a converter's ValueError as "invalid value", which hides the cause.
        cause = getattr(sys.exception(), "__context__", None)
        if isinstance(cause, BadInputError):
            raise cause
        raise BadInputError(f"{message} (see `{self.prog} --help`)")

    def read(self, words: Sequence[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
        """The shared options, and the arguments that were given for the verb."""
        parsed = self._parse(words)
        given = [
            (p, v) for p in self._parameters if (v := getattr(parsed, p.name)) not in (None, [])
        ]
        piped = [spelled(each) for each, value in given if value in ("-", ["-"])]
        if len(piped) > 1:
            raise BadInputError(f"only one of {' and '.join(piped)} can read stdin")
        return parsed, {each.name: _value(each, value) for each, value in given}

    def _parse(self, words: Sequence[str]) -> argparse.Namespace:
        """Takes `-1/2` and `- a list item` as values, where argparse sees options."""
        options: list[str] = []
        values: list[str] = []
        rest = iter(words)
        for word in rest:
            name = word.partition("=")[0]
            if word == "--":
                values += rest
            elif self._takes_value.get(word):
                value = next(rest, None)
                options.append(word if value is None else f"{word}={value}")
            elif name in self._takes_value:
                options.append(word)
            elif name.startswith("--") and name[2:].replace("-", "_").isidentifier():
                self.error(f"unknown option {name}; put -- before a value that looks like one")
            else:
                values.append(word)
        return self.parse_args([*options, "--", *values] if values else options)


def spelled(parameter: Parameter) -> str:
    return parameter.name if parameter.positional else f"--{parameter.name.replace('_', '-')}"


def _settings(parameter: Parameter) -> dict[str, Any]:
    arg, type_ = parameter.arg, parameter.type
    settings: dict[str, Any] = {"help": arg.help.replace("%", "%%")}
    if type_ is bool:
        return settings | {"action": "store_true"}
    several = get_origin(type_) is Sequence
    type_ = get_args(type_)[0] if several else type_
    if get_origin(type_) is Literal:
        settings["choices"] = get_args(type_)
    else:
        settings |= {"type": arg.parse or type_, "metavar": arg.metavar}
    if not parameter.positional:
        return settings | {"required": parameter.required, "action": "append" if several else None}
    if several or arg.source == "words":
        return settings | {"nargs": "+" if parameter.required else "*"}
    return settings | {"nargs": None if parameter.required else "?"}


def _value(parameter: Parameter, given: Any) -> Any:
    source = parameter.arg.source
    if source is None:
        return given
    read: Callable[[str], str] = text_file if source == "file" else text_argument
    if isinstance(given, str):
        return read(given)
    return " ".join(map(read, given)) if source == "words" else list(map(read, given))


def text_argument(value: str) -> str:
    """The argument itself, or all of stdin, byte for byte, for `-`."""
    if value == "-":
        return _decode(sys.stdin.buffer.read(MAX_NOTE_BYTES + 1), "stdin", "utf-8")
    return _decode(value.encode("utf-8", "surrogateescape"), "the argument", "utf-8")


def text_file(name: str) -> str:
    """A file's text without its byte-order mark; `-` is stdin."""
    if name == "-":
        return text_argument(name).removeprefix("\ufeff")
    try:
        with Path(name).open("rb") as file:
            return _decode(file.read(MAX_NOTE_BYTES + 1), name, "utf-8-sig")
    except OSError as error:
        raise BadInputError(f"cannot read {name}: {error.strerror}") from None


def _decode(data: bytes, source: str, encoding: str) -> str:
    if len(data) > MAX_NOTE_BYTES:
        raise BadInputError(f"{source} is over the limit of 16 MiB")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise BadInputError(f"{source} is not UTF-8 text (byte {error.start})") from None
