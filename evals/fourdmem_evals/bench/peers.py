"""Us beside other memory servers: the same notes and questions, through the same MCP client.

They take turns call by call, so that a busy moment of the machine slows each alike.
"""

import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from mcp.client.stdio import get_default_environment

from fourdmem_evals.bench.contenders import DATA, PEERS, Contender, offline, ours
from fourdmem_evals.bench.footprint import disk_bytes
from fourdmem_evals.bench.haystack import Haystack, haystack, name_of
from fourdmem_evals.bench.measure import BrokenError, Row, Setup, SkippedError, seconds
from fourdmem_evals.bench.server import Server, serving

NOTES = 3000
NOTES_A_PLAN = 10
"""We also run with the notes spread over many plans, all of which a question searches."""
_SPREAD = "fourdmem-in-plans"
_PROBE = "The staging database listens on port 6543, behind the bastion host."
_PROBE_QUESTION = "Which port does the staging database listen on?"
_AIMS = {
    "store": ("s", 2),
    "recall": ("s", 2),
    "spawn to first answer": ("s", 1),
    "one-shot CLI search": ("s", 2),
    "tool list": ("tokens", 2),
    "disk a note": ("B", 2),
}


class Entrant(NamedTuple):
    contender: Contender
    home: Path

    def serving(self) -> AbstractContextManager[Server]:
        words = [*offline(), *self.contender.server]
        return serving(words, self.contender.environment(self.home), self.home)


Figures = dict[str, float]
"""One measure, by contender."""


def run(setup: Setup) -> Iterator[Row]:
    size = max(setup.notes, default=NOTES)
    hay = haystack(setup, size)
    with ThreadPoolExecutor() as pool:
        us = pool.submit(_entered, setup, hay, size, lambda _: ours())
        spread = pool.submit(_entered, setup, hay, size, lambda _: ours()._replace(name=_SPREAD))
        others = {
            name: pool.submit(_entered, setup, hay, size, find) for name, find in PEERS.items()
        }
    entrants, absent = [us.result()], []
    for name, entering in others.items():
        try:
            entrants.append(entering.result())
        except BrokenError as error:
            absent.append(f"{name} ({error})")
    figures = {
        "disk a note": {e.contender.name: disk_bytes(e.home / DATA) / size for e in entrants}
    }
    figures |= _cold(entrants, setup.size("repeat", 5))
    figures |= _warm([*entrants, spread.result()], hay, size, setup.size("rounds", 100))
    for measure, (unit, bar) in _AIMS.items():
        theirs = figures[measure]
        cases = {f"{measure}, {size:,} notes": theirs.pop(ours().name)}
        if in_plans := theirs.pop(_SPREAD, None):
            cases[f"{measure}, {size:,} notes in {-(-size // NOTES_A_PLAN):,} plans"] = in_plans
        for name, value in cases.items():
            rows = [Row(name, value, unit, *peer, bar) for peer in theirs.items()]
            yield from rows or [Row(name, value, unit)]
    if absent:
        raise SkippedError(f"did not run {' or '.join(absent)}")


def _entered(
    setup: Setup, hay: Haystack, size: int, find: Callable[[Sequence[Path]], Contender]
) -> Entrant:
    contender = find(setup.peers)
    name = name_of(contender.name, hay, size, contender.version)
    filled = setup.kept(name, partial(_fill, contender, hay, size))
    home = shutil.copytree(filled, setup.scratch / contender.name, symlinks=True)
    return Entrant(contender, Path(home))


def _fill(contender: Contender, hay: Haystack, size: int, home: Path) -> None:
    with Entrant(contender, home).serving() as server:
        if contender.name in (ours().name, _SPREAD):
            server.call("goal", {"text": f"{hay.goal}; keep the staging database up"})
        server.call(*contender.store(_PROBE))
        _expect_probe(server.call(*contender.recall(_PROBE_QUESTION)))
        for number, draft in enumerate(islice(hay.drafts(), size - 1), 1):
            if contender.name == _SPREAD and number % NOTES_A_PLAN == 0:
                server.call("goal", {"text": f"{hay.goal}, part {number // NOTES_A_PLAN}"})
            server.call(*contender.store(draft.text))


def _expect_probe(reply: str) -> None:
    """A server may answer quickly, and without an error, because it is not working."""
    if _PROBE not in reply:
        raise BrokenError(
            f"it does not find a note that it stored: {' '.join(reply.split())[:200]}"
        )


def _cold(entrants: Sequence[Entrant], repeat: int) -> dict[str, Figures]:
    commands = [each for each in entrants if each.contender.search_command]
    return {
        "spawn to first answer": _medians(
            [{e.contender.name: _first_answer(e) for e in entrants} for _ in range(1 + repeat)]
        ),
        "one-shot CLI search": _medians(
            [{e.contender.name: _one_shot(e) for e in commands} for _ in range(1 + repeat)]
        ),
    }


def _first_answer(entrant: Entrant) -> float:
    started = perf_counter()
    with entrant.serving() as server:
        _expect_probe(server.call(*entrant.contender.recall(_PROBE_QUESTION)))
        return perf_counter() - started


def _one_shot(entrant: Entrant) -> float:
    contender, home = entrant
    words = [*offline(), *(contender.search_command or ()), _PROBE_QUESTION]
    environment = get_default_environment() | contender.environment(home)
    started = perf_counter()
    done = subprocess.run(
        words, env=environment, cwd=home, input=b"", capture_output=True, check=True
    )
    took = perf_counter() - started
    _expect_probe(done.stdout.decode(errors="replace"))
    return took


def _warm(entrants: Sequence[Entrant], hay: Haystack, size: int, rounds: int) -> dict[str, Figures]:
    with ExitStack() as stack:
        running = [(each.contender, stack.enter_context(each.serving())) for each in entrants]
        stores, recalls = [], []
        drafts = islice(hay.drafts(), size, size + 1 + rounds)
        for draft, question in zip(drafts, cycle(hay.questions)):
            stores.append(
                {c.name: seconds(partial(s.call, *c.store(draft.text))) for c, s in running}
            )
            recalls.append(
                {c.name: seconds(partial(s.call, *c.recall(question.text))) for c, s in running}
            )
        tools: Figures = {c.name: s.tool_list_tokens() for c, s in running if c.name != _SPREAD}
    return {"store": _medians(stores), "recall": _medians(recalls), "tool list": tools}


def _medians(rounds: list[Figures]) -> Figures:
    """Without the first round, which warms the caches."""
    return {name: statistics.median(each[name] for each in rounds[1:]) for name in rounds[0]}
