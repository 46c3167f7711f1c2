"""Reading a shell command: does it test or build, how did that end, and which files does it write?

Nothing is run, and a command that cannot be read is simply not kept.
"""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

_LONGEST_READ = 200_000
_LONGEST_KEPT = 240
_HERE_DOCUMENT = re.compile(
    r"""<<-?\s*["']?(\w+)["']?([^\n]*)\n(?:.*?\n)??\s*\1\s*?$""", re.M | re.S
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
_COUNT = re.compile(r"\b\d+ (?:passed|failed|passing|failing|errors?)\b")


class Command:
    """A command line, split into its simple commands."""

    def __init__(self, line: str) -> None:
        self._line = line.strip()
        self._parts = list(_parts(_HERE_DOCUMENT.sub(r"\2", self._line[:_LONGEST_READ])))

    @property
    def tests(self) -> bool:
        """Whether it runs tests, and does not only build or lint."""
        return any(part.does(_TESTS) for part in self._parts)

    def report(self, code: int | None, output: str) -> str | None:
        """One line on a test or a build, and None for any other command."""
        runs = [at for at, part in enumerate(self._parts) if part.does(_TESTS, _BUILDS)]
        if not runs:
            return None
        counts = _counts(output)
        # After a pipe or a semicolon, the exit code is another command's.
        if any(part.end not in ("&&", "") for part in self._parts[runs[-1] : -1]):
            code = None
        if code is None:
            failed = re.search(r"\b[1-9]\d* (?:fail|error)", counts)
            ending = "failed" if failed else "passed" if "pass" in counts else "result unknown"
        else:
            ending = "passed" if code == 0 else f"failed, exit {code}" if code > 0 else "failed"
        return f"ran `{self._shown(runs)}`: {ending}" + (f" ({counts})" if counts else "")

    def files_written(self) -> Iterator[str]:
        """As named, so perhaps relative. What a script writes cannot be seen."""
        folder = ""
        for part in self._parts:
            name, *rest = part.words
            plain = [word for word in rest if word and not word.startswith("-")]
            written = []
            if name == "cd" and plain:
                folder = plain[0] + "/" if plain[0].startswith("/") else f"{folder}{plain[0]}/"
            elif name in _PRINTS:
                written = part.targets
            elif name == "tee" and self._parts[self._parts.index(part) - 1].words[0] in _PRINTS:
                written = plain
            elif name in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", w) for w in rest):
                scripts = {rest[at + 1] for at, word in enumerate(rest[:-1]) if word == "-e"}
                written = [word for word in plain if word not in scripts][not scripts :]
            for path in written:
                if not re.search(r"[$*`~\n]", folder + path):
                    yield path if path.startswith("/") else folder + path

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
    lines = re.sub(r"\x1b\[[\d;]*m", "", output[-4000:]).splitlines()
    found = next(filter(None, map(_COUNT.findall, reversed(lines))), [])
    return ", ".join(found[:4])
