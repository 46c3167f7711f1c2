"""The command line of scripts/mutate."""

import argparse
import os
import random
import signal
import sys
import tempfile
from concurrent.futures import as_completed
from contextlib import suppress
from pathlib import Path

from mutation import project
from mutation.mutants import generate
from mutation.project import REPORTS, MutationError, is_under, read
from mutation.reach import Reach
from mutation.trials import Named, try_generated, try_named
from mutation.workers import start_workers

_NAMED_A_TASK = 10


def main(root: Path) -> bool:
    """Whether the run met its bar."""
    parser = argparse.ArgumentParser("scripts/mutate", description="See docs/MUTATION.md.")
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="mutate only these")
    add("--changed", nargs="?", const="HEAD", metavar="REF", help="only files changed since REF")
    add("--curated", action="store_true", help="run the named mutants, not a sample")
    add("--sample", type=int, default=200, help="mutants to draw (default: %(default)s)")
    add("--seed", type=int, default=1, help="of the draw (default: %(default)s)")
    add("--minutes", type=float, help="stop trying mutants after so long, and report")
    add("--tests", nargs="+", default=["tests"], metavar="PATH", help="use only these tests")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: one a core")
    options = parser.parse_args()
    if options.jobs < 1 or options.sample < 1:
        raise MutationError("--jobs and --sample must be above 0")
    with tempfile.TemporaryDirectory(prefix="mutate-") as scratch:
        copy = Path(scratch).resolve() / "snapshot"
        project.take_snapshot(root, copy)
        for paths in (options.paths, options.tests):
            paths[:] = [os.path.relpath(path) for path in paths]
            if missing := [p for p in paths if p.startswith("..") or not (copy / p).exists()]:
                raise MutationError(f"{missing[0]} is not in the project")
        if options.changed:
            changed = project.changed_files(root, options.changed)
            options.paths = [path for path in changed if is_under(path, options.paths)]
        return (_run_named if options.curated else _run_sample)(root, copy, options)


def _run_named(root: Path, copy: Path, options: argparse.Namespace) -> bool:
    listed = project.read_list(copy, "curated/*.toml", Named)
    mutants = [named for named in listed if is_under(named.path, options.paths)]
    if not mutants:
        raise MutationError("there is no named mutant to run")
    # Those that make Lean build again take longest, so they start first.
    mutants.sort(key=lambda named: named.path.endswith(".py"))
    size = min(_NAMED_A_TASK, -(-len(mutants) // options.jobs))
    tasks = [mutants[start : start + size] for start in range(0, len(mutants), size)]
    with start_workers(root, copy, options.jobs) as pool:
        faults = [fault for found in pool.map(try_named, tasks) for fault in found]
    # It imports the project, which the workers must not inherit.
    from mutation.report import report_named

    return report_named(root / REPORTS, list(zip(mutants, faults, strict=True)))


def _run_sample(root: Path, copy: Path, options: argparse.Namespace) -> bool:
    sources = project.files(copy, project.read_settings(copy).sources)
    paths = [path for path in sources if is_under(path, options.paths)]
    every = sorted({mutant for path in paths for mutant in generate(path, read(copy / path))})
    if not every:
        raise MutationError("there is no source to mutate there")
    # Shuffled whole, so that a larger sample begins with the smaller one.
    random.Random(options.seed).shuffle(every)
    sample = every[: options.sample]
    reach = Reach(root, copy, options.tests, options.jobs)
    results = {}
    with suppress(KeyboardInterrupt, TimeoutError), start_workers(root, copy, options.jobs) as pool:
        tasks = {pool.submit(try_generated, m, reach.tests(m.path, m.line)): m for m in sample}
        print(f"trying {len(sample)} of {len(every):,} mutants", flush=True)
        for task in as_completed(tasks, options.minutes and options.minutes * 60):
            mutant = tasks[task]
            results[mutant] = task.result()
            place = f"{mutant.path}:{mutant.line}"
            print(f"{len(results)}/{len(sample)} {results[mutant][0]:8} {place}", flush=True)
    # Survivors take longest, so leaving out those under way would flatter the score.
    under_way = [mutant for mutant in sample if mutant not in results][: options.jobs]
    results |= dict.fromkeys(under_way, ("unfinished", ""))
    from mutation.report import report_sample

    draw = {"population": len(every), "seed": options.seed, "unrecorded": reach.unrecorded}
    return report_sample(root / REPORTS, copy, results, draw)


if __name__ == "__main__":
    # So that a terminated run still reports, and removes its scratch copies.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(not main(Path.cwd()))
    except MutationError as error:
        print(f"mutate: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
