import json
import os
import sys
import tempfile

import pytest

from fourdmem_harness.lean import trial
from fourdmem_harness.lean.process import Process
from fourdmem_harness.pool import close_pools


@pytest.fixture
def project(lean, tmp_path):
    """A small Lake project that has never been built."""
    folder = tmp_path / "my project"
    (folder / "Toy").mkdir(parents=True)
    (folder / "lakefile.toml").write_text('name = "toy"\n[[lean_lib]]\nname = "Toy"\n')
    (folder / "lean-toolchain").write_text(f"leanprover/lean4:v{lean.version}\n")
    (folder / "Toy.lean").write_text("def answer := 42\n")
    (folder / "Toy" / "Odd.lean").write_text("instance : Add Nat := ⟨fun _ _ => 5⟩\n")
    return folder


@pytest.fixture
def steps(monkeypatch):
    """The name of every step that is sent to a Lean process, after that process's role."""
    sent, send = [], Process.send

    def record(self, step, request):
        sent.append(f"{request['role']} {step}" if "role" in request else step)
        send(self, step, request)

    monkeypatch.setattr(Process, "send", record)
    return sent


@pytest.fixture
def served(cli):
    """The replies of `--serve` to these requests, each a JSON value or raw text."""

    def run(*requests, options=()):
        texts = [each if isinstance(each, str) else json.dumps(each) for each in requests]
        ran = cli("harness", "lean", "--serve", *options, stdin="\n\n".join(texts).encode())
        assert (ran.code, ran.out[-2:]) == (0, "\n\n")
        return [json.loads(reply) for reply in ran.out.split("\n\n")[:-1]]

    return run


class Machine:
    """Folders and shell scripts in place of a user's tools."""

    BUILDS = "/bin/mkdir -p .lake/build/bin; echo built >> ../count; echo > .lake/build/bin/repl"

    def __init__(self, home):
        self.home = home
        self.cached = home / "cache/fourdmem/lean/toolchains"

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def tool(self, name, text):
        """It fails if it is handed the user's input, which belongs to `--serve` or `--batch`."""
        return self.write(name, f"if read -r _; then exit 97; fi\n{text}")

    def toolchain(self, folder, version, lake=BUILDS):
        root = self.home / folder
        self.tool(root / "bin/lake", lake)
        self.tool(root / "bin/lean", "")
        self.write(root / "lib/lean/Init.olean", "")
        self.write(root / "include/lean/version.h", f'#define LEAN_VERSION_STRING "{version}"')
        return root


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine that has no Lean."""
    if sys.platform != "linux":
        pytest.skip("moves the cache by XDG_CACHE_HOME")
    for name, folder in (("PATH", "bin"), ("ELAN_HOME", "elan"), ("XDG_CACHE_HOME", "cache")):
        monkeypatch.setenv(name, str(tmp_path / folder))
    # Its REPLs are scripts, which can check nothing.
    monkeypatch.setattr(trial, "CASES", {})
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    (tmp_path / "typed").write_text("typed\n" * 99)
    stdin = os.dup(0)
    with (tmp_path / "typed").open() as typed:
        os.dup2(typed.fileno(), 0)
    close_pools()
    yield Machine(tmp_path)
    close_pools()
    os.dup2(stdin, 0)
    os.close(stdin)


class StandIn:
    """A toolchain whose REPL processes are real and confined, but say what the test tells them.

    An answer is a JSON value, a function of the request, a list to give in turn, or a shell
    command, in which `$tag` starts a reply.
    """

    REPL = """while read -r tag kind body; do
        if [ "$kind" = run ]; then eval "eval $body"; else printf '%s%s\\n' "$tag" "$body"; fi
    done"""
    LAKE = """case "$*" in
        build) /bin/mkdir -p .lake/build/bin; /bin/cp "${0%/*}/repl" .lake/build/bin;;
        env) echo "LEAN_PATH=.lake/lib::/libs/a=b"; echo OTHER=1;;
        *) echo "$@" >> .asked; . ./.outcome;;
    esac"""

    def __init__(self, machine):
        self.root = machine.toolchain(machine.cached / "4.33.0", "4.33.0", self.LAKE)
        machine.write(self.root / "bin/repl", self.REPL)
        (self.root / "lib/lean/Std").mkdir()
        (self.root / "lib/lean/Init").mkdir()
        self.project = machine.write("toy/lakefile.toml", "").parent
        for source in ("toy/Toy.lean", "toy/Toy/Odd.lean"):
            machine.write(source, "")
        machine.write("toy/.outcome", "")
        self.processes, self.sent = [], []
        proved = {"verdict": "proved", "cause": "proved", "reason": ""}
        loaded = {"loaded": []}
        self.answers = {"headers": self._headers, "load": loaded, "judge": proved}

    @staticmethod
    def _headers(request):
        def modules(*texts):
            lines = "\n".join(texts).splitlines()
            return [*dict.fromkeys(["Init", *(x[7:] for x in lines if x.startswith("import "))])]

        every = modules(*request["trusted"], *request["others"], request["code"])
        return {"trusted": modules(*request["trusted"]), "all": every, "module": ""}

    def outgoing(self, process, step, request):
        if process not in self.processes:
            self.processes.append(process)
        self.sent.append((self.processes.index(process), step, json.loads(json.dumps(request))))
        answer = self.answers.get(step, {})
        answer = answer.pop(0) if isinstance(answer, list) else answer
        answer = answer(request) if callable(answer) else answer
        return ("run", answer) if isinstance(answer, str) else ("say", answer)

    @property
    def steps(self):
        """Each step but the reading of headers, after the number of the process that took it."""
        return [f"{number} {step}" for number, step, _ in self.sent if step != "headers"]

    def requests(self, step):
        return [request for _, name, request in self.sent if name == step]

    @property
    def alive(self):
        return [process.alive() for process in self.processes]

    @property
    def built(self):
        asked = self.project / ".asked"
        return asked.read_text().splitlines() if asked.exists() else []


@pytest.fixture
def stand_in(machine, monkeypatch):
    lean, send = StandIn(machine), Process.send
    monkeypatch.setattr(
        Process, "send", lambda self, *asked: send(self, *lean.outgoing(self, *asked))
    )
    return lean
