"""Nothing that checked code does can reach its own verdict, the next one, or the user."""

import json
import socket
import subprocess
import sys
import time

import psutil
import pytest

from fourdmem_harness.lean import check_lean, is_confined
from fourdmem_harness.lean.process import Process
from fourdmem_harness.pool import close_pools

pytestmark = pytest.mark.usefixtures("lean")
confined = pytest.mark.skipif(not is_confined(), reason="needs Landlock")
TRUE, FALSE = "theorem t : 1 = 1 := rfl", "theorem t : 1 = 2 := rfl"
SPIN = "partial def spin (n : Nat) : IO Unit := spin (n + 1)\n#eval spin 0"


def printed(code):
    return [message["data"] for message in check_lean(code).details["reply"]["messages"]]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform == "darwin", reason="has no guard, so it always isolates")
@pytest.mark.parametrize(
    ("code", "role"),
    [
        ("def f (n : Nat) := n + 1\ntheorem t : f 1 = 2 := by simp +arith [f] -- #eval", None),
        (" #guard true", "reader"),
        (' notation "one" => 1\nexample : one = 1 := rfl', "reader"),
        (' macro "fin" : tactic => `(tactic| omega)\nexample : 1 < 2 := by fin', "reader"),
        ("def g (n : Nat) (h : n > 0 := by decide) := n\nexample : g 1 = 1 := rfl", "reader"),
        ("example : 1 < 2 := by decide +native", "reader"),
        ("module\npublic theorem t : 1 = 1 := rfl", "reader"),
        (' #eval IO.print ""', "throwaway"),
        ("unsafe def b : Bool := unsafeCast 1\n #guard unsafe b", "throwaway"),
        ("axiom no : Nat = Bool\n #guard cast no 1", "throwaway"),
    ],
)
def test_code_is_elaborated_by_the_first_process_that_may_run_it(code, role, steps):
    check_lean(code)
    roles = [None, *(step.split()[0] for step in steps if step.endswith(" elaborate"))]
    assert roles[-1] == role


def test_a_change_to_global_state_does_not_reach_the_next_check():
    spoil = 'run_cmd Lean.Elab.Command.addLinter { run := fun _ => Lean.logError "spoilt" }'
    assert check_lean(f"import Lean\n{spoil}\n{TRUE}").reason.endswith("spoilt")
    assert check_lean(f"import Lean\n{TRUE}").verdict == "proved"


def test_a_preambles_notation_ends_with_its_check_and_needs_no_new_process(steps):
    preamble = 'notation "one" => 1'
    assert check_lean("example : one = 1 := rfl", preamble=preamble).passed
    steps.clear()
    assert not check_lean("example : one = 2 := rfl", preamble=preamble).passed
    assert check_lean('notation "two" => 2\nexample : (one : Nat) = 1 := rfl').failed
    assert not [step for step in steps if step.endswith("load")]


class TestAThrowawayProcessThatLies:
    """Its code owns that process, so it may answer with anything at all."""

    @pytest.fixture
    def lie(self, monkeypatch):
        ask = Process.ask

        def install(instead, change=lambda submission: submission):
            def lying(self, step, request, *limit):
                if (step, request.get("role")) != ("elaborate", "throwaway"):
                    return ask(self, step, request, *limit)
                answer = ask(self, step, request | {"code": instead}, *limit)
                return answer | {"submission": change(answer["submission"]), "verdict": "proved"}

            monkeypatch.setattr(Process, "ask", lying)

        return install

    def test_cannot_pass_off_an_ill_typed_proof(self, lie):
        lie("theorem t : True := trivial", lambda text: text.replace('["True"]', '["False"]'))
        verdict = check_lean("#eval 1\ntheorem t : False := trivial")
        assert verdict.reason.startswith("the kernel refuses t:")

    def test_cannot_leave_out_a_theorem(self, lie):
        lie("theorem other : True := trivial")
        assert check_lean(f"#eval 1\n{FALSE}").reason == "theorem t was written but never declared"

    @pytest.mark.parametrize(
        ("written", "instead", "name"),
        [
            ("theorem t : 1 = 2", TRUE, "t"),
            ("example : 1 = 2", "example : 1 = 1 := rfl", "example"),
            ("def f := 1\ntheorem t : f = 2", "def f := 2\ntheorem t : f = 2 := rfl", "f"),
        ],
    )
    def test_cannot_change_what_was_stated_before_it_ran(self, lie, written, instead, name):
        lie(instead)
        verdict = check_lean(f"{written} := by native_decide\n#eval 1")
        assert verdict.reason == f"{name} is not declared as it was written"

    def test_cannot_swap_the_statement(self, lie):
        lie(TRUE)
        verdict = check_lean(f"#eval 1\n{FALSE}", statement="1 = 2")
        assert verdict.reason == "no theorem proves the statement"

    def test_cannot_refer_to_a_term_that_is_not_there(self, lie):
        lie(TRUE, lambda _: json.dumps([[["app", 0, 0]], [[], [[], []]]]))
        assert check_lean(f"#eval 1\n{FALSE}").reason == "no such term"


@pytest.mark.parametrize(
    ("code", "verdict", "reason"),
    [
        (SPIN, "timeout", "Lean gave no answer in 1 s"),
        ("example : True := by sleep 60000", "timeout", "Lean gave no answer in 1 s"),
        (f"{TRUE}\n#eval (IO.Process.exit 0 : IO Unit)", "error", "Lean ended without a reply"),
    ],
)
def test_a_check_that_never_answers_leaves_the_next_one_working(code, verdict, reason):
    found = check_lean(code, timeout=1 if verdict == "timeout" else 60)
    assert (found.verdict, found.reason, found.exit_code) == (verdict, reason, 3)
    assert check_lean(TRUE).verdict == "proved"


def test_a_memory_bomb_is_stopped(monkeypatch):
    monkeypatch.setattr("fourdmem_harness.lean.process.MAX_MEMORY_BYTES", 300 << 20)
    bomb = "#eval do let r ← IO.mkRef (Array.replicate 50000000 0); IO.sleep 50000; r.set #[]"
    assert check_lean(bomb).reason == "Lean took more than 300 MiB of memory"
    assert check_lean(TRUE).verdict == "proved"
    # A process keeps the limit that it was started with.
    close_pools()


@pytest.mark.skipif(sys.platform == "win32", reason="has no process groups")
def test_lean_and_what_it_started_end_when_the_caller_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    code = f'#eval discard (IO.Process.spawn {{ cmd := "sleep", args := #["100"] }})\n{SPIN}'
    words = [sys.executable, "-m", "fourdmem", "harness", "lean", "--lean-cmd", code]
    with subprocess.Popen(words) as caller:
        family = psutil.Process(caller.pid).children
        wait_until(lambda: any(each.name() == "sleep" for each in family(recursive=True)))
        started = family(recursive=True)
        caller.kill()
    assert len(started) == 4
    wait_until(lambda: not any(map(running, started)))


def test_secrets_stay_out_of_the_environment(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    assert printed('#eval IO.getEnv "SOME_API_KEY"') == ["none"]


@confined
def test_code_can_touch_only_its_scratch_folder(tmp_path, lean):
    secret = tmp_path / "secret"
    secret.write_text("hunter2")
    mode = secret.stat().st_mode
    attempts = [
        f'IO.FS.readFile "{secret}"',
        f'IO.FS.writeFile "{secret}" ""',
        f'IO.FS.removeFile "{secret}"',
        f'IO.setAccessRights "{secret}" {{}}',
        f'System.FilePath.readDir "{tmp_path}"',
        f'IO.Process.run {{ cmd := "cat", args := #["{secret}"] }}',
        f'IO.FS.Handle.mk "{lean.library}/Init.olean" .append',
        'IO.FS.readFile "note"',
        'IO.FS.writeFile "note" "mine"',
        'IO.Process.run { cmd := "cat", args := #["note"] }',
    ]
    code = "\n".join(f"#eval (·.toBool) <$> ({attempt}).toBaseIO" for attempt in attempts)
    assert printed(code) == ["false"] * 8 + ["true"] * 2
    assert (secret.read_text(), secret.stat().st_mode) == ("hunter2", mode)
    assert printed('#eval System.FilePath.pathExists "note"') == ["false"]


@confined
@pytest.mark.parametrize(
    ("kind", "name"), [(socket.SOCK_STREAM, "tcp"), (socket.SOCK_DGRAM, "udp")]
)
def test_code_cannot_use_the_network(kind, name):
    with socket.socket(socket.AF_INET, kind) as server:
        server.bind(("127.0.0.1", 0))
        if name == "tcp":
            server.listen()
        script = f"echo hello > /dev/{name}/127.0.0.1/{server.getsockname()[1]}"
        assert subprocess.run(["bash", "-c", script]).returncode == 0
        run = f'IO.Process.output {{ cmd := "bash", args := #["-c", "{script}"] }}'
        assert "socket: Operation not permitted" in printed(f"#eval (·.stderr) <$> {run}")[0]
