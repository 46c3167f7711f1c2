"""Editing a client's configuration file, keeping everything in it that is not ours."""

import json
import re
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from fourdmem.errors import BadInputError
from fourdmem_harness.files import write_file

Settings = MutableMapping[str, Any]


class Change(NamedTuple):
    """A file's text as it is, and as it is to be."""

    path: Path
    before: str
    after: str
    """Empty when nothing is left in the file."""

    def write(self) -> None:
        """Whole or not at all."""
        if self.after == self.before:
            return
        if self.after:
            write_file(self.path, self.after)
        else:
            self.path.resolve().unlink()


def plan_change(path: Path, *edits: Callable[[Settings], None]) -> Change:
    """What the edits would make of the file, in its own indentation and line ends."""
    is_toml = path.suffix == ".toml"
    load: Callable[[str], Any] = tomlkit.parse if is_toml else lambda text: json.loads(text or "{}")
    try:
        before = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        text = before.replace("\r\n", "\n") if before.strip() else ""
        original, settings = load(text), load(text)
        if not isinstance(settings, MutableMapping):
            raise ValueError("it does not hold an object")
        for edit in edits:
            edit(settings)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{path} was left as it is, since it cannot be read: {error}") from None
    if settings == original:
        return Change(path, before, before)
    after = tomlkit.dumps(settings) if is_toml else _as_json(settings, like=text)
    after = after.rstrip("\n") + "\n" if after.strip() else ""
    return Change(path, before, after.replace("\n", "\r\n") if "\r\n" in before else after)


def _as_json(settings: Settings, like: str) -> str:
    indent = re.search(r"^[ \t]+", like, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    return text if settings else ""


@contextmanager
def section(settings: Settings, name: str, empty: Any) -> Iterator[Any]:
    """A part of the settings, made if it is missing, and dropped if the edit leaves it empty."""
    was_there_empty = name in settings and not settings[name]
    if not isinstance(settings.setdefault(name, empty), dict if isinstance(empty, dict) else list):
        raise ValueError(f'"{name}" has the wrong type')
    yield settings[name]
    if not settings[name] and not was_there_empty:
        del settings[name]
