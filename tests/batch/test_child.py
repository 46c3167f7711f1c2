"""A child's pipes, limits and end, with a shell for the child."""

import os
import sys
import threading
import time
from contextlib import closing, suppress

import psutil
import pytest

from fourdmem_harness import child
from fourdmem_harness.child import Child, ChildEndedError, ChildMemoryError, run_once

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /proc")


def shell(script):
    return closing(Child(["/bin/sh", "-c", script], 8 << 30, env={}))


def soon():
    return time.monotonic() + 5


def wait_for_end(pid):
    deadline = soon()
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline


def started(running):
    """The one process that the child has started."""
    return psutil.Process(int(running.read_line(soon())))


def test_a_long_line_goes_there_and_back():
    line = b"x" * 300_000 + b"\n"
    with shell("exec /bin/cat") as running:
        running.write_all(line)
        assert running.read_line(soon()) == line


def test_a_line_past_the_limit_ends_the_child(monkeypatch):
    monkeypatch.setattr(child, "MAX_LINE_BYTES", 5)
    with shell("echo fits; printf unending; read _") as running:
        assert running.read_line(soon()) == b"fits\n"
        with pytest.raises(ChildEndedError):
            running.read_line(soon())
        assert not running.alive()


def test_a_time_out_ends_the_child_and_what_it_started():
    with shell("/bin/sleep 9 & echo $!; wait") as running:
        sleeper = started(running)
        assert running.alive()
        with pytest.raises(TimeoutError):
            running.read_line(time.monotonic() + 0.01)
        assert (running.alive(), running.process.returncode) == (False, -9)
        running.write_all(b"too late\n")
    wait_for_end(sleeper.pid)


@pytest.mark.parametrize(("script", "words"), [("exit", ""), ("echo Bad; echo {}; echo", "Bad")])
def test_a_child_that_dies_is_reported_with_its_last_words(script, words):
    with shell(f"read _; {script}") as running:
        running.prefix = b"tag"
        running.write_all(b"\n")
        with pytest.raises(ChildEndedError, match=f"^{words}$"):
            running.read_line(soon())


def test_a_child_is_confined_and_gets_only_the_given_environment(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    command = ["/bin/sh", "-c", "echo $SOME_API_KEY $GIVEN $PWD"]
    with closing(
        Child(command, 1 << 30, env={"GIVEN": "x"}, preexec_fn=lambda: os.chdir("/"))
    ) as running:
        assert running.read_line(soon()) == b"x /\n"


def test_a_child_that_has_ended_can_be_written_to_and_closed():
    with shell("exit") as running:
        running.process.wait()
        assert (running.alive(), running.memory()) == (False, 0)
        running.write_all(b"anyone?\n")


def test_memory_counts_what_descendants_hold_but_not_mapped_files(tmp_path):
    hold = tmp_path / "hold"
    hold.write_text("x=$(printf %04000000d 0); echo $$; read _")
    with shell(f"/bin/sh -c '/bin/sh {hold}; :'; :") as running:
        holder = started(running)
        usages = [each.memory_info() for each in (holder, *holder.parents()[:2])]
        assert running.memory() == sum(usage.rss - usage.shared for usage in usages) > 4_000_000


@pytest.mark.parametrize(("installed", "limit"), [(64 << 30, 8192), (4 << 30, 1024)])
def test_memory_is_limited_to_8_gib_or_a_quarter_of_all(monkeypatch, installed, limit):
    weights = [(limit << 20) + 1, limit << 20]
    monkeypatch.setattr(child, "_FASTEST_GROWTH", 1 << 43)
    monkeypatch.setattr(Child, "memory", lambda _: weights.pop())
    memory = psutil.virtual_memory()._replace(total=installed)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    with shell("read _") as running, pytest.raises(ChildMemoryError) as refusal:
        running.read_line(soon())
    assert (str(refusal.value), weights) == (f"{limit:,} MiB", [])


@pytest.mark.parametrize("keep", [False, True])
def test_what_a_command_leaves_behind_is_killed_unless_it_is_wanted(tmp_path, keep):
    with (tmp_path / "out").open("wb") as output:
        code = run_once("sleep 9 & echo $! >&2; exit 4", tmp_path, output, 5, keep_background=keep)
    sleeper = int((tmp_path / "out").read_text())
    assert code == 4
    if keep:
        assert psutil.Process(sleeper).status() != psutil.STATUS_ZOMBIE
        os.kill(sleeper, 9)
    wait_for_end(sleeper)


def test_a_command_that_is_late_or_cancelled_has_no_exit_code(tmp_path):
    cancelled = threading.Event()
    cancelled.set()
    with (tmp_path / "out").open("wb") as output:
        assert run_once(["sleep", "9"], tmp_path, output, 0.01) is None
        assert run_once(["sleep", "9"], tmp_path, output, 60, cancelled=cancelled) is None
