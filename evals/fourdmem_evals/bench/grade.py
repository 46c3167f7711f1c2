"""What `fourdmem grade` adds to a batch of the same checks, and its memory on a long file."""

import json
import statistics
import sys
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from fourdmem_evals.bench.measure import FOURDMEM, Row, Setup, run_command, seconds
from fourdmem_evals.datasets import read_data

MOST_OVERHEAD = 1.2
_PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run(setup: Setup) -> Iterator[Row]:
    """Whole commands, each with its start, and `grade` with its page."""
    rows = setup.size("rows", 1_000_000)
    few, many = (_peak_megabytes(setup, count) for count in (rows // 10, rows))
    yield Row(f"memory for {rows:,} rows", many, "MB")
    yield Row("that over the memory for a tenth of them", many / few, "x", bar=1.2)
    real = read_data(setup.data_file("math/real.jsonl")).records
    pairs = [{"gold": each.text("gold"), "answer": each.text("answer")} for each in real]
    yield _overhead(setup, "real answers", ({"id": n} | pair for n, pair in enumerate(pairs)))
    # Samples with the same gold stand for those of one problem, so that majorities are counted.
    solutions = read_data(setup.data_file("math/gsm8k.jsonl")).records
    samples = (
        {
            "id": n // len(solutions),
            "gold": each.text("gold"),
            "answer": f"Try {n}.\n{each.text('answer')}",
        }
        for n, each in enumerate(islice(cycle(solutions), setup.size("lines", 20_000)))
    )
    yield _overhead(setup, "GSM8K solutions", samples)


def _overhead(setup: Setup, name: str, rows: Iterable[dict[str, Any]]) -> Row:
    file = _written(setup, rows)
    batch = [*FOURDMEM, "harness", "math-verify", "--batch", str(file)]
    grade = [*FOURDMEM, "grade", str(file), "--out", str(setup.scratch / "out")]
    ratios = [
        seconds(lambda: run_command(grade)) / seconds(lambda: run_command(batch))
        for _ in range(setup.size("repeat", 3))
    ]
    return Row(f"grade over a batch, {name}", statistics.median(ratios), "x", bar=MOST_OVERHEAD)


def _peak_megabytes(setup: Setup, count: int) -> float:
    """With four samples of each problem, which lie far apart in the file."""
    problems = max(1, count // 4)
    rows = ({"id": n % problems, "gold": n % problems % 3, "answer": n % 5} for n in range(count))
    grade = [*FOURDMEM, "grade", str(_written(setup, rows)), "--out", str(setup.scratch / "out")]
    peak = int(run_command([sys.executable, "-c", _PEAK, *grade]))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def _written(setup: Setup, rows: Iterable[dict[str, Any]]) -> Path:
    path = setup.scratch / "run.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
