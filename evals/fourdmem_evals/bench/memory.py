"""Every verb through each interface that has it, as one plan grows.

Each interface works on its own copy of the store. A time is the median of several rounds, after
one that warms up; the verbs of upkeep run once. The command line starts a process for each call.
"""

import json
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from fourdmem.engine import DEFAULT_AGENT
from fourdmem.storage import ties
from fourdmem_evals.bench.calls import IMPORTED, Call, Cost, Turn, one_round, upkeep
from fourdmem_evals.bench.filler import filler
from fourdmem_evals.bench.footprint import child_megabytes, disk_bytes, peak_megabytes
from fourdmem_evals.bench.haystack import Haystack, grown, haystack, opened
from fourdmem_evals.bench.measure import (
    FOURDMEM,
    BrokenError,
    Row,
    Setup,
    run_command,
    seconds,
    user_environment,
)
from fourdmem_evals.bench.server import serving

SIZES = (1000, 10_000, 100_000)
_WORKING = """import sys, fourdmem
with fourdmem.Memory(sys.argv[1], agent=sys.argv[2]) as memory:
    for question in sys.argv[3:]:
        memory.store(question), memory.recall(question)"""

Work = Callable[[], object]
Interface = Callable[[Call], Work | None]
"""How to make a call, if this interface has the verb."""


class Bars(NamedTuple):
    store: float | None = None
    recall: float | None = None
    one_shot_recall: float | None = None
    light_command: float | None = None
    megabytes: float | None = None
    bytes_a_note: float | None = None


_BARS = {
    3000: Bars(0.012, 0.012, 0.5, 0.27, 200, 1350),
    100_000: Bars(0.015, 0.04, 0.7, 0.27, 250, 1350),
}
"""What we aim for up to so many notes. A light command may spend 0.15 s on the vocabulary."""


class Stage(NamedTuple):
    """What is the same for every interface at one size."""

    setup: Setup
    hay: Haystack
    store: Path
    size: int
    bars: Bars


def run(setup: Setup) -> Iterator[Row]:
    sizes = setup.notes or SIZES
    hay = haystack(setup, sizes[0])
    rows: dict[str, Row] = {}
    for size, store in zip(sizes, grown(setup, hay, sizes), strict=True):
        print(f"  {size:,} notes", file=sys.stderr)
        bars = next((bars for most, bars in _BARS.items() if size <= most), Bars())
        stage = Stage(setup, hay, store, size, bars)
        for measure in (_through_python, _through_mcp, _through_commands, _quality):
            for row in measure(stage):
                before = rows.get(row.name, row).by_size
                rows[row.name] = row._replace(by_size={**before, size: row.value})
    # One verb's interfaces stand together, and all that is not a time comes last.
    verbs = list(dict.fromkeys(name.partition(",")[0] for name in rows))
    yield from sorted(
        rows.values(), key=lambda r: (r.unit != "s", verbs.index(r.name.split(",")[0]))
    )


def _through_python(stage: Stage) -> Iterator[Row]:
    with _copy(stage) as store:
        with opened(store) as memory:

            def interface(call: Call) -> Work | None:
                return call.python and partial(call.python, memory)

            yield from _rounds(stage, "Python", interface)
            yield from _upkeep(stage, "Python", interface)
            notes = memory.status().notes
        bar = stage.bars.bytes_a_note
        yield Row("disk a note, before gc", disk_bytes(stage.store) / stage.size, "B", bar=bar)
        yield Row("disk a note, after gc", disk_bytes(store) / notes, "B", bar=bar)


def _through_mcp(stage: Stage) -> Iterator[Row]:
    with _copy(stage) as store:
        words = _command(store, "mcp")
        with serving(words, user_environment(), stage.setup.scratch) as server:

            def interface(call: Call) -> Work | None:
                return call.tool and partial(server.call, *call.tool)

            yield from _rounds(stage, "MCP", interface)
            yield Row(
                "resident, warm MCP server", child_megabytes(words), "MB", bar=stage.bars.megabytes
            )
            yield from _upkeep(stage, "MCP", interface)


def _through_commands(stage: Stage) -> Iterator[Row]:
    with _copy(stage) as store:

        def interface(call: Call) -> Work:
            return partial(_run, store, call)

        yield from _rounds(stage, "CLI", interface)
        yield from _upkeep(stage, "CLI", interface)
    with _copy(stage) as store:
        asked = [question.text for question in stage.hay.questions[:20]]
        for name, words in (
            ("warm Python", [sys.executable, "-c", _WORKING, str(store), DEFAULT_AGENT, *asked]),
            ("one-shot recall", _command(store, "recall", asked[0])),
        ):
            yield Row(f"resident, {name}", peak_megabytes(words), "MB", bar=stage.bars.megabytes)


def _quality(stage: Stage) -> Iterator[Row]:
    with _copy(stage) as store, opened(store) as memory:
        found = stage.hay.found_by(lambda question: memory.recall(question).text)
        yield Row(f"buried evidence recalled, {len(stage.hay.questions)} questions", found, "%")
        yield Row("notes judged good", 100 * memory.goals()[0].good / stage.size, "%")


def _rounds(stage: Stage, through: str, interface: Interface) -> Iterator[Row]:
    one_shot, bars = through == "CLI", stage.bars
    rounds = stage.setup.size(*(("repeat", 3) if one_shot else ("rounds", 40)))
    times: dict[tuple[str, Cost], list[float]] = defaultdict(list)
    for turn in islice(_turns(stage), 1 + rounds):
        for call in one_round(turn):
            if work := interface(call):
                times[call.name, call.cost].append(seconds(work))
    aims = {Cost.STORE: bars.store, Cost.RECALL: bars.recall}
    if one_shot:
        aims = {Cost.LIGHT: bars.light_command, Cost.RECALL: bars.one_shot_recall}
    for (name, cost), taken in times.items():
        yield Row(f"{name}, {through}", statistics.median(taken[1:]), bar=aims.get(cost))


def _upkeep(stage: Stage, through: str, interface: Interface) -> Iterator[Row]:
    folder = stage.setup.scratch
    file = folder / "notes.jsonl"
    lines = (json.dumps({"text": f"Imported: {text}"}) for text in islice(filler(2), IMPORTED))
    file.write_text("\n".join(lines), "utf-8")
    stored = [draft.text for draft in islice(stage.hay.drafts(), 2)]
    for call in upkeep(folder, file, stored):
        if work := interface(call):
            yield Row(f"{call.name}, {through}", seconds(work))


def _turns(stage: Stage) -> Iterator[Turn]:
    with opened(stage.store) as memory, memory.engine.database.reading() as db:
        valence = mode(tie.w for sign in (1, -1) for tie in ties.matching(db, sign, None))
    questions = cycle(question.text for question in stage.hay.questions)
    texts = (f"Later: {text}" for text in filler(1))
    for number in count():
        yield Turn(
            number,
            stage.setup.scratch,
            stage.hay.goal,
            valence,
            [*islice(questions, 3)],
            [*islice(texts, 2)],
        )


@contextmanager
def _copy(stage: Stage) -> Iterator[Path]:
    copy = shutil.copytree(stage.store, stage.setup.scratch / "copy")
    yield Path(copy)
    shutil.rmtree(copy)


def _command(store: Path, *words: str) -> list[str]:
    return [*FOURDMEM, "--store", str(store), "--agent", DEFAULT_AGENT, *words]


def _run(store: Path, call: Call) -> None:
    try:
        run_command(_command(store, *call.words))
    except subprocess.CalledProcessError as error:
        said = (error.stderr or error.stdout).decode().strip()
        # A recall that finds nothing exits 1, but has done its work.
        if "nothing matches" not in said:
            raise BrokenError(f"{call.name} exited {error.returncode}: {said}") from None
