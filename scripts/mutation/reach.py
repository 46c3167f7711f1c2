"""Which tests reach a line. As a pytest plugin, `-p mutation.reach`, it records that."""

import ast
import hashlib
import json
import re
import subprocess
import sys
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from mutation.project import LISTS, REPORTS, files, is_under, read, read_settings

_RECORDS = REPORTS / "reach"
_recorded: dict[str, Any] = {}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(
    item: pytest.Item, nextitem: pytest.Item | None
) -> Generator[None, object, object]:
    """Keeps a record for each test file, with the digests of the files that it holds for."""
    # Not at the top: it loads SQLite, which would keep the TMPDIR from before a worker's own.
    import coverage

    root = item.config.rootpath
    include = [f"{root / source}/*" for source in read_settings(root).sources]
    tracer = coverage.Coverage(data_file=None, config_file=False, include=include)
    tracer.set_option("run:disable_warnings", ["no-data-collected"])
    started = time.monotonic()
    with tracer.collect():
        result = yield
    data = tracer.get_data()
    lines = {str(Path(f).relative_to(root)): data.lines(f) for f in data.measured_files()}
    _recorded[item.nodeid] = time.monotonic() - started, lines
    if nextitem is None or nextitem.path != item.path:
        file = item.path.relative_to(root)
        used = {path for _, lines in _recorded.values() for path in lines}
        used |= {str(file), *(str(folder / "conftest.py") for folder in file.parents)}
        record = {"digests": {path: _digest(root / path) for path in used}, "tests": _recorded}
        (root / _RECORDS / file).parent.mkdir(parents=True, exist_ok=True)
        (root / _RECORDS / f"{file}.json").write_text(json.dumps(record))
        _recorded.clear()
    return result


def _digest(file: Path) -> str:
    return hashlib.sha256(read(file).encode()).hexdigest()


class _Statement(NamedTuple):
    path: str
    lines: range
    """Without the block under it."""
    names: set[str]
    owner: str
    """If it runs once, on import or under a cache: the name by which its result is used."""
    owned: range


class Reach:
    """The records of the tests under `places`. Those that are missing or stale are made first."""

    def __init__(self, root: Path, copy: Path, places: list[str], jobs: int) -> None:
        def current(file: str) -> dict[str, Any] | None:
            record = json.loads(read(root / _RECORDS / f"{file}.json") or "null")
            holds = record and all(_digest(copy / p) == d for p, d in record["digests"].items())
            return record["tests"] if holds else None

        tests = [file for file in files(copy, places, "test_*.py") if not is_under(file, [LISTS])]
        if stale := [file for file in tests if not current(file)]:
            print(f"recording what {len(stale)} test files reach", flush=True)
            options = ["-q", "--tb=line", "-p", __name__, f"-n{jobs}", "--dist=loadfile"]
            subprocess.run([sys.executable, "-m", "pytest", *options, *stale], cwd=root)
        records = {file: current(file) for file in tests}
        self.unrecorded = [file for file, record in records.items() if not record]
        self._tests = {test: r for record in records.values() for test, r in (record or {}).items()}
        self._words = {file: set(re.findall(r"\w+", read(copy / file))) for file in tests}
        self._statements = [
            statement
            for path in files(copy, read_settings(copy).sources)
            for statement in _statements(path, ast.parse(read(copy / path)), "", range(0), True)
        ]

    def tests(self, path: str, line: int) -> dict[str, float]:
        """The tests that reach the line and their seconds, those likeliest to kill soon first."""
        todo = [s for s in self._statements if s.path == path and line in s.lines][-1:]
        lines: dict[str, set[int]] = {path: {line}}
        names: set[str] = set()
        while todo:
            found = todo.pop()
            lines.setdefault(found.path, set()).update(found.lines, found.owned)
            if (name := found.owner) and name not in names:
                names.add(name)
                users = (s for s in self._statements if name in s.names)
                todo += [s for s in users if s.path == found.path or not name.startswith("_")]
        ranked = []
        for test, (seconds, ran) in self._tests.items():
            named = names & self._words[test.partition("::")[0]]
            if named or any(not lines[p].isdisjoint(ran.get(p, ())) for p in lines):
                focus = (len(ran.get(path, ())) + 1) / (sum(map(len, ran.values())) + 1)
                ranked.append(((seconds + 0.05) / focus, test, seconds))
        return {test: seconds for _, test, seconds in sorted(ranked)}


def _statements(
    path: str, parent: ast.AST, owner: str, owned: range, on_import: bool
) -> Iterator[_Statement]:
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, ast.stmt | ast.excepthandler):
            if isinstance(node, ast.match_case):
                yield from _statements(path, node, owner, owned, on_import)
            continue
        decorators = getattr(node, "decorator_list", [])
        whole = range(min(n.lineno for n in [node, *decorators]), (node.end_lineno or 0) + 1)
        body = getattr(node, "body", None)
        lines = range(whole.start, max(body[0].lineno, node.lineno + 1)) if body else whole
        inside = [n for n in ast.walk(node) if getattr(n, "lineno", 0) in lines]
        names = [getattr(n, "id", "") or getattr(n, "attr", "") for n in inside]
        name, span = owner, owned
        if on_import and (hasattr(node, "name") or not owner):
            name, span = getattr(node, "name", None) or next(filter(None, names), ""), whole
        yield _Statement(path, lines, set(names), name, span)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            cached = {"cache", "lru_cache"} & set(names)
            yield from _statements(path, node, name if cached else "", range(0), False)
        else:
            yield from _statements(path, node, name, span, on_import)
