"""Workers: each has its own copy of the project, and runs pytest on it in a fenced fork.

A worker loads only libraries, so every fork imports the project afresh, mutated or not.
"""

import compileall
import gc
import multiprocessing
import os
import py_compile
import shutil
import signal
import sys
import sysconfig
import tempfile
import time
import venv
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import hypothesis
import psutil
import pytest

from mutation.confinement import SHARED_MEMORY, can_confine, confine, isolate_worker
from mutation.project import MutationError, read, read_settings

_MAX_MEMORY_BYTES = 3 << 30
_CACHES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
_BORROWED = ("huggingface", "fourdmem/lean/toolchains", "fourdmem/lean/repl/*/repl")
"""What the scratch cache links to in the real one, which a mutant can read but not write."""
_PYTEST = "-s -qq --assert=plain -p no:cacheprovider -p anyio.pytest_plugin"

_play = Path()
"""In a worker, the folder in which a mutant may write."""


class Ran(NamedTuple):
    """How a run of tests ended, and at which test if it did not pass."""

    outcome: str
    """`passed`, `skipped`, `failed`, `error` (outside a test's own body) or `hung`."""
    test: str = ""
    detail: str = ""


@contextmanager
def start_workers(root: Path, copy: Path, count: int) -> Iterator[ProcessPoolExecutor]:
    """A pool whose tasks may call `run_tests`."""
    if not can_confine():
        raise MutationError("mutants are run only under Landlock, which needs Linux 6.2 or later")
    # Checked by hash: a mutant often has the size of its original, and the same second.
    by_hash = py_compile.PycInvalidationMode.CHECKED_HASH
    compileall.compile_dir(copy, quiet=2, invalidation_mode=by_hash)
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(count, fork, _become_worker, (root, copy)) as pool:
        try:
            yield pool
        finally:
            for worker in multiprocessing.active_children():
                worker.terminate()


def _become_worker(root: Path, copy: Path) -> None:
    global _play
    home = Path(tempfile.mkdtemp(dir=copy.parent))
    _play = SHARED_MEMORY if isolate_worker() else home / "play"
    signal.signal(signal.SIGTERM, _leave)
    # A shell's background job ignores Ctrl-C, and the tests' children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    tree, settings = shutil.copytree(copy, home / "project"), read_settings(copy)
    (home / "shared").symlink_to(root.parent / "shared")
    os.chdir(tree)

    # Our libraries with the copy in place of the editable install, for child processes too.
    venv.create(home / "venv", symlinks=True)
    python = home / "venv/bin/python"
    paths = [str(tree / folder) for folder in settings.import_roots]
    libraries = [entry for entry in sys.path if entry.endswith("site-packages")]
    (next(home.glob("venv/lib/*/site-packages")) / "copy.pth").write_text(
        "\n".join(paths + libraries)
    )
    for script in Path(sysconfig.get_path("scripts")).iterdir():
        if (tree / script.name).is_dir():
            body = read(script).partition("\n")[2]
            Path(shutil.copy(script, python.parent)).write_text(f"#!{python}\n{body}")
    sys.path[:0], sys.executable, sys.dont_write_bytecode = paths, str(python), True

    # A built REPL is known by its toolchain's path, so Lean must be found under its real one.
    lean = sorted(_CACHES.glob("fourdmem/lean/toolchains/*/bin"), reverse=True)
    os.environ.setdefault("ELAN_HOME", str(Path.home() / ".elan"))
    for name in os.environ.keys() - {"CI", "LANG", "PATH", "ELAN_HOME", "HF_HOME", "HF_HUB_CACHE"}:
        del os.environ[name]
    os.environ.update(
        PATH=os.pathsep.join(map(str, [python.parent, os.environ["PATH"], *lean])),
        HOME=str(_play / "home"),
        TMPDIR=str(_play / "tmp"),
        TERM="xterm",
        HYPOTHESIS_STORAGE_DIRECTORY=str(_play / "hypothesis"),
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        PYTHONDONTWRITEBYTECODE="1",
        OMP_NUM_THREADS="1",
    )
    tempfile.tempdir = None
    _clear_play()
    phases = (hypothesis.Phase.explicit, hypothesis.Phase.generate)
    hypothesis.settings.register_profile("no shrinking", phases=phases, database=None)
    hypothesis.settings.load_profile("no shrinking")
    exec(settings.warm_up, {})
    gc.freeze()


def run_tests(limits: Mapping[str, float], path: str = "", source: str = "") -> Ran:
    """In a worker: run tests, each for at most its seconds, up to the first that fails.

    Meanwhile the file at `path`, if one is given, holds `source`.
    """
    original = read(Path(path))
    if path:
        Path(path).write_text(source, "utf-8")
    _clear_play()
    ours, theirs = multiprocessing.Pipe(duplex=False)
    if os.fork() == 0:
        try:
            _Session(limits, theirs).run()
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        ran = _listen(ours, max(limits.values()))
    _end_descendants()
    if path:
        Path(path).write_text(original, "utf-8")
    return ran


class _Session:
    """A pytest plugin that tells the worker of each test's start, and then of the end."""

    def __init__(self, limits: Mapping[str, float], pipe: Connection) -> None:
        self._limits, self._pipe, self._end = dict(limits), pipe, Ran("passed")

    def run(self) -> None:
        tree = Path.cwd()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        os.chdir(_play / "work")
        confine(_play)
        files = {str(tree / test.partition("::")[0]) for test in self._limits}
        options = [*_PYTEST.split(), "-p_hypothesis_pytestplugin", f"--rootdir={tree}"]
        pytest.main([*options, f"--basetemp={_play / 'pytest'}", *sorted(files)], [self])

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        cases: dict[pytest.Item, float] = {}
        for test, limit in list(self._limits.items()):
            found = [item for item in items if test in (item.nodeid, item.nodeid.split("[")[0])]
            cases |= dict.fromkeys(found, limit)
            if not found:
                self._end = Ran("skipped", test, "there is no such test")
        items[:] = cases
        self._limits = {item.nodeid: limit for item, limit in cases.items()}

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._pipe.send((nodeid, self._limits[nodeid]))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._finish(Ran("error", report.nodeid, report.longreprtext.split("\n")[-1]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.excinfo:
            cause = call.excinfo.exconly()[:200].partition("\n")[0]
            if not call.excinfo.errisinstance(pytest.skip.Exception):
                self._finish(Ran("failed" if call.when == "call" else "error", item.nodeid, cause))
            self._end = Ran("skipped", item.nodeid, cause)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        self._finish(self._end if ended else Ran("error", detail=f"pytest exited {exitstatus}"))

    def _finish(self, ran: Ran) -> None:
        """Neither a traceback nor a teardown is worth its time."""
        self._pipe.send(ran)
        os._exit(0)


def _listen(pipe: Connection, seconds: float) -> Ran:
    """Memory is watched, not limited: Lean and browsers reserve far more than they use."""
    test, deadline = "", time.monotonic() + seconds
    while time.monotonic() < deadline:
        if pipe.poll(0.25):
            try:
                heard = pipe.recv()
            except EOFError:
                return Ran("error", test, "the process ended")
            if isinstance(heard, Ran):
                return heard
            test, deadline = heard[0], time.monotonic() + heard[1]
            continue
        with suppress(psutil.Error):
            sizes = [each.memory_info() for each in psutil.Process().children(recursive=True)]
            if sum(size.rss - size.shared for size in sizes) > _MAX_MEMORY_BYTES:
                break
    return Ran("hung", test)


def _clear_play() -> None:
    shutil.rmtree(_play, ignore_errors=True)
    for name in ("home", "tmp", "work"):
        (_play / name).mkdir(parents=True, exist_ok=True)
    for target in (found for pattern in _BORROWED for found in _CACHES.glob(pattern)):
        link = _play / "home/.cache" / target.relative_to(_CACHES)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)


def _end_descendants() -> None:
    """Orphans fall to the worker, so none escapes by starting a session of its own."""
    with suppress(ChildProcessError):
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            os.wait()


def _leave(*_: object) -> None:
    _end_descendants()
    os._exit(0)
