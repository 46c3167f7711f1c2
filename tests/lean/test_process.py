"""A Lean process's replies, environment and end, with a shell for Lean."""

import os
import sys

import pytest

from fourdmem_harness import check_lean
from fourdmem_harness.lean import is_confined, process
from fourdmem_harness.lean.environment import launcher_environment, tool_environment
from fourdmem_harness.lean.framing import paragraphs
from fourdmem_harness.lean.process import Process
from fourdmem_harness.lean.workspace import open_workspace

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /proc")
HARMLESS = ["LANG", "LC_ALL", "TZ", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "SDKROOT"]


def test_requests_are_split_at_blank_lines():
    lines = [b"\n", b"{a \r\n", b" b}\n", b" \r\n", b"\n", b"{c\n", b"}"]
    assert list(paragraphs(lines)) == [b"{a b}", b"{c}"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("exit", "Lean ended without a reply"),
        ("echo Bad X.; echo {}; echo; exit", "Lean ended without a reply. Bad X"),
        (r"printf '\351%0300d\n' 0; exit", "Lean ended without a reply. \ufffd" + "0" * 199),
        ("echo $tag{oops", "Lean failed: its reply was garbled"),
        ("echo ${tag}7", "Lean failed: its reply was garbled"),
    ],
    ids=["silent", "last words", "long last words", "no JSON", "no object"],
)
def test_a_failure_is_undecided_and_the_next_check_works(stand_in, script, reason):
    stand_in.answers["load"] = [script, {"loaded": []}]
    verdict = check_lean("def f := 2")
    assert (verdict.verdict, verdict.reason, verdict.exit_code) == ("error", reason, 3)
    assert check_lean("def f := 2").verdict == "proved"


def test_a_process_past_its_memory_is_undecided(stand_in, monkeypatch):
    monkeypatch.setattr(process, "MAX_MEMORY_BYTES", 1 << 20)
    stand_in.answers["judge"] = "x=$(printf %04000000d 0); read _"
    assert check_lean("def f := 2").reason == "Lean took more than 1 MiB of memory"


def test_a_reason_is_always_valid_text(stand_in):
    stand_in.answers["judge"] = r"""printf '%s{\042failure\042: \042\134ud800\042}\n' $tag"""
    assert check_lean("def f := 2").reason == "Lean failed: ?"


@pytest.fixture
def repl(stand_in):
    """Starts a process in a project or none, to run shell commands."""
    stand_in.answers["run"] = lambda script: script
    opened = []

    def start(project=None):
        opened.append(Process(open_workspace(project)))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


def says(running, words):
    """The shell's expansion of these words."""
    return running.ask("run", rf"printf '%s{{\042said\042:\042%s\042}}\n' $tag {words}")["said"]


def test_only_a_line_with_this_requests_tag_is_a_reply(repl):
    running = repl()
    first = says(running, "$tag; echo $tag{}; echo {}")
    second = says(running, "$tag")
    assert (len(first), len(second), first == second) == (32, 32, False)


def test_a_process_works_in_a_scratch_folder_that_ends_with_it(repl, machine, stand_in):
    running = repl()
    (scratch,) = (machine.home / "tmp").iterdir()
    assert says(running, "$PWD:$*") == f"{scratch}:{stand_in.root}/lib/lean"
    assert scratch.name.startswith("fourdmem-lean-")
    assert running.memory() > 0
    running.close()
    assert not scratch.exists()


def test_a_process_in_a_project_starts_there_and_finds_its_libraries(repl, stand_in):
    project = stand_in.project
    found = says(repl(project), "$PWD,$1,$2,$3").split(",")
    assert found == [f"{project}", f"{project}/.lake/lib", "/libs/a=b", f"{stand_in.root}/lib/lean"]


@pytest.mark.skipif(not is_confined(), reason="needs Landlock")
def test_a_process_reads_only_its_toolchain_and_project(repl, machine, stand_in, monkeypatch):
    files = [machine.write("secret", ""), stand_in.project / "lakefile.toml"]
    tries = [f"true < {file}" for file in (*files, stand_in.root / "bin/lake")]
    tries += [f"true >> {files[1]}", "true > $HOME/mine"]
    script = "".join(f"$( ({each}) 2> /dev/null && echo y || echo n)" for each in tries)
    assert (says(repl(), script), says(repl(stand_in.project), script)) == ("nnyny", "nyyny")
    monkeypatch.setattr(process, "is_confined", lambda: False)
    assert says(repl(), script) == "yyyyy"


def test_checked_code_gets_a_bare_environment(repl, machine, stand_in, monkeypatch):
    for name in (*HARMLESS, "SOME_API_KEY"):
        monkeypatch.setenv(name, "C")
    variables = says(repl(), "$(env -u PWD -u SHLVL -u _ | paste -sd,)")
    found = dict(each.split("=", 1) for each in variables.split(","))
    (scratch,) = (machine.home / "tmp").iterdir()
    assert found.pop("GLIBC_TUNABLES").startswith("glibc.malloc.")
    assert found == {
        **dict.fromkeys(HARMLESS, "C"),
        **dict.fromkeys(["HOME", "TMPDIR", "TEMP", "TMP"], str(scratch)),
        "PATH": f"{stand_in.root}/bin:/bin:/usr/bin",
        "OWN_PROCESS_GROUP": "1",
    }


def test_a_repl_of_the_users_own_finds_its_programs_but_no_secrets(monkeypatch):
    names = "PATH HOME USERPROFILE TMPDIR LD_LIBRARY_PATH DYLD_LIBRARY_PATH LEAN_PATH ELAN_HOME TZ"
    kept = dict.fromkeys(names.split(), "x")
    monkeypatch.setattr(os, "environ", kept | {"SOME_API_KEY": "hunter2"})
    assert launcher_environment() == kept


def test_lake_gets_the_default_path_if_the_user_has_none(monkeypatch, tmp_path):
    monkeypatch.delenv("PATH")
    assert tool_environment(tmp_path)["PATH"] == f"{tmp_path}:/bin:/usr/bin"
