"""Reading a shell command: does it test or build, how did that end, and which files does it write?

Nothing is run, and a command that cannot be read is simply not kept.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from fourdmem.text import RAN_TESTS

_LONGEST_READ = 200_000
_LONGEST_KEPT = 240
_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-?[ \t]*["']?([^\W\d]\w*+)["']?([^\n]*+)(?:.*?^[ \t]*\1[ \t\r]*$|.*)""", re.M | re.S
)
_PIECE = re.compile(
    r"""(?P<end>&&|\|\||[;|\n()]|&(?!>))|(?:^|(?<=\s))\#.*|\d?>&[\d-]|(?P<into>[\d&]?>>?)"""
    r"""|(?P<word>(?:'[^']*+'|"(?:[^"\\]|\\[\s\S])*+"|\\.|[^\s;|&()>'"\\])++)"""
)

_LAUNCHERS = re.compile(
    r"sudo|env|time|timeout|nice|nohup|command|exec|do|then|if|!|\{|xvfb-run|(?:ba|z)?sh|run|x"
    r"|(?:np|pnp|bun|uv|pip)x|uv|poetry|pdm|hatch|pipenv|pixi|conda|bundle|coverage"
    r"|(?:python|pypy)[\d.]*|py|node|tsx|ts-node|ruby|php|perl|\w+=.*|-.*|[\d.]+[smh]?"
)
_TAKES_A_VALUE = frozenset(["--with", "--extra", "--group", "--python", "--project", "-n", "-W"])
_HAS_TASKS = re.compile(
    r"npm|pnpm|yarn|bun|deno|cargo|go|mvnw?|gradlew?|dotnet|swift|mix|stack|cabal|sbt|bazel|lake"
    r"|just|task|rake|rails|composer|flutter|dart|zig|dune|meson|nx|turbo|ng|next|vite|forge|lein"
    r"|docker(?:-compose)?|playwright|cypress|biome|ruff|ty|manage|setup|artisan|django|xcodebuild"
)
_TESTS = re.compile(
    r"(?:^|[\W_])(?:(?:py|unit|run|nose|doc|vi|c|nex)?tests?|r?specs?|e2e|repro\w*|verify)(?:[\W_]|$)"
    r"|^(?:jest|mocha|ava|tox|nox|phpunit|pest|bats|karma)$"
)
_BUILDS = re.compile(
    r"(?:^|[\W_])(?:(?:ms)?build|compile|(?:type)?check|\w*lint|clippy|vet|ci)(?:[\W_]|$)"
    r"|^(?:c?make|ninja|(?:vue-)?tsc|mypy|pyright|flake8|rubocop|pre-commit|webpack|lean|coqc"
    r"|rustc|javac|gcc|g\+\+|clang(?:\+\+)?)$"
)
_SETS_THE_SCENE = frozenset(["cd", "source", ".", "export"])
_PRINTS = frozenset(["cat", "echo", "printf"])
_PAGERS = frozenset(["cat", "head", "tail", "nl", "sed", "less", "bat"])
_TAIL = 4000
_FAILED = re.compile(r"^FAIL(?:ED)?\b|BUILD FAIL", re.MULTILINE)
_PASSED = re.compile(r"^(?:OK|ok|PASS)\b|BUILD SUCCESS", re.MULTILINE)
_COUNT = re.compile(r"\b\d+ (?:passed|failed|passing|failing|errors?)\b")


class Command:
    """A command line, split into its simple commands."""

    def __init__(self, line: str) -> None:
        self._line = line.strip()
        self._parts = list(_parts(_HERE_DOCUMENT.sub(r"\2", self._line[:_LONGEST_READ])))

    def report(self, code: int | None, output: str) -> str | None:
        """One line on a test or a build, and None for any other command."""
        runs = [at for at, part in enumerate(self._parts) if part.does(_TESTS, _BUILDS)]
        if not runs:
            return None
        counts = _counts(output)
        # After a pipe or a semicolon, the exit code is another command's.
        if any(part.end not in ("&&", "") for part in self._parts[runs[-1] : -1]):
            code = None
        elif code == 0 and re.search(r"\b[1-9]\d* fail", counts):
            code = -1  # a script that runs the tests may swallow their exit code
        if code is None:
            ending = _ending_told(counts, output)
        else:
            ending = "passed" if code == 0 else f"failed, exit {code}" if code > 0 else "failed"
        ran = RAN_TESTS if any(self._parts[at].does(_TESTS) for at in runs) else "ran"
        return f"{ran} `{self._shown(runs)}`: {ending}" + (f" ({counts})" if counts else "")

    def files_read(self) -> Iterator[str]:
        """Those that it pages through. As named, so perhaps relative."""
        for folder, part in self._in_folders():
            name, *rest = part.words
            if name in _PAGERS and not part.targets and not _in_place(rest):
                yield from _paths(folder, _plain(rest)[name == "sed" :])

    def files_written(self) -> Iterator[str]:
        """As named, so perhaps relative. What a script writes cannot be seen."""
        before = ""
        for folder, part in self._in_folders():
            name, *rest = part.words
            if name in _PRINTS:
                yield from _paths(folder, part.targets)
            elif name == "tee" and before in ("", *_PRINTS):
                yield from _paths(folder, _plain(rest))
            elif name in ("sed", "perl") and _in_place(rest):
                scripts = {rest[at + 1] for at, word in enumerate(rest[:-1]) if word == "-e"}
                files = [word for word in _plain(rest) if word not in scripts]
                yield from _paths(folder, files if scripts else files[1:])
            before = name if part.end == "|" else ""

    def _in_folders(self) -> Iterator[tuple[str, "_Part"]]:
        folder = ""
        for part in self._parts:
            if part.words[0] == "cd":
                folder = posixpath.join(folder, *_plain(part.words[1:])[:1])
            yield folder, part

    def _shown(self, runs: list[int]) -> str:
        if "\n" not in self._line and len(self._line) <= _LONGEST_KEPT:
            return self._line
        needed = (
            " ".join(part.spelling)
            for at, part in enumerate(self._parts[: runs[-1] + 1])
            if at in runs or part.words[0] in _SETS_THE_SCENE
        )
        return " ".join(" && ".join(needed).split())


class _Part:
    def __init__(self) -> None:
        self.spelling: list[str] = []
        self.words: list[str] = []
        self.targets: list[str] = []
        self.end = ""

    def does(self, *kinds: re.Pattern[str]) -> bool:
        if self.words[0] in ("test", "[") or {"--help", "--version"} & set(self.words):
            return False
        words = iter(self.words)
        for word in words:
            name = re.sub(r"\.\w+$", "", word.rpartition("/")[2])
            if word in _TAKES_A_VALUE:
                next(words, None)
            elif word in ("-c", "-lc", "-e"):
                script = next(words, "")
                is_shell = self.words[0].endswith("sh")
                return is_shell and any(part.does(*kinds) for part in _parts(script))
            elif not (_LAUNCHERS.fullmatch(word) or _LAUNCHERS.fullmatch(name)):
                names = [name]
                if name == "make" or _HAS_TASKS.fullmatch(name):
                    tasks = [each for each in words if not each.startswith("-")][:4]
                    names += [] if {"add", "install", "i", "get"} & set(tasks[:1]) else tasks
                return any(kind.search(each) for kind in kinds for each in names)
        return False


def _parts(line: str) -> Iterator[_Part]:
    part, into = _Part(), ""
    for piece in _PIECE.finditer(line.replace("\\\n", " ") + "\n"):
        if piece["word"]:
            word = piece["word"]
            with suppress(ValueError, IndexError):
                word = shlex.split(word)[0] if len(word) < 1000 else word
            if not into:
                part.words.append(word)
                part.spelling.append(piece["word"])
            elif not into.startswith("2"):
                part.targets.append(word)
        elif piece["end"] and part.words:
            part.end = piece["end"].strip("()")
            yield part
            part = _Part()
        into = piece["into"]


def _counts(output: str) -> str:
    """The tally near the end, such as `2 failed, 10 passed`. No other output is kept."""
    lines = re.sub(r"\x1b\[[\d;]*m", "", output[-_TAIL:]).splitlines()
    found = next(filter(None, map(_COUNT.findall, reversed(lines))), [])
    return ", ".join(found[:4])


def _ending_told(counts: str, output: str) -> str:
    """By the tally, or by the verdict with which unittest, Go, Gradle and Maven end."""
    if re.search(r"\b[1-9]\d* (?:fail|error)", counts) or _FAILED.search(output[-_TAIL:]):
        return "failed"
    return "passed" if "pass" in counts or _PASSED.search(output[-_TAIL:]) else "result unknown"


def _plain(words: list[str]) -> list[str]:
    return [word for word in words if word and not word.startswith("-")]


def _in_place(words: list[str]) -> bool:
    return any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in words)


def _paths(folder: str, words: list[str]) -> Iterator[str]:
    """Without those that the shell would expand."""
    paths = (posixpath.join(folder, word) for word in words if not word.isdigit())
    return (path for path in paths if not re.search(r"[$*`<\n]|(?:^|/)~", path))
