"""Every verb of the memory, as each interface spells it.

The calls of a round run in order, and leave the agent ready for the next round.
"""

from collections.abc import Callable, Sequence
from datetime import timedelta
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from fourdmem.api import Memory
from fourdmem.storage.objects import NOTE, oid_of
from fourdmem.storage.principles import PRINCIPLE
from fourdmem_evals.bench.haystack import FILLED_FROM

IMPORTED = 200


class Cost(Enum):
    LIGHT = auto()
    """It needs no model, and has no reason to read the whole store."""
    STORE = auto()
    RECALL = auto()
    OTHER = auto()


class Call(NamedTuple):
    name: str
    words: Sequence[str]
    python: Callable[[Memory], object] | None
    tool: tuple[str, dict[str, object]] | None = None
    cost: Cost = Cost.LIGHT


class Turn(NamedTuple):
    """What one round says. No two rounds say the same, so that no cache answers for a verb."""

    number: int
    folder: Path
    """For the files that it writes."""
    goal: str
    valence: int
    """The one that most notes have."""
    questions: Sequence[str]
    texts: Sequence[str]
    """Two notes that the store has not seen."""


def one_round(turn: Turn) -> list[Call]:
    return [*_work_loop(turn), *_palace(turn), *_principles(turn), *_facts(turn)]


def _work_loop(turn: Turn) -> list[Call]:
    goal, text, (asked, everywhere, earlier) = turn.goal, turn.texts[0], turn.questions
    oid, then = _oid(text), FILLED_FROM + timedelta(hours=1)
    return [
        Call("goal", ["goal", goal], lambda m: m.goal(goal), ("goal", {"text": goal})),
        Call("goals", ["goals"], Memory.goals),
        Call("status", ["status"], Memory.status),
        Call(
            "store", ["store", text], lambda m: m.store(text), ("store", {"text": text}), Cost.STORE
        ),
        Call(
            "recall",
            ["recall", asked],
            lambda m: m.recall(asked),
            ("recall", {"query": asked}),
            Cost.RECALL,
        ),
        Call(
            "recall --all-goals",
            ["recall", everywhere, "--all-goals"],
            lambda m: m.recall(everywhere, all_goals=True),
            ("recall", {"query": everywhere, "all_goals": True}),
            Cost.OTHER,
        ),
        Call(
            "recall --as-of",
            ["recall", earlier, "--as-of", then.isoformat()],
            lambda m: m.recall(earlier, as_of=then),
            ("recall", {"query": earlier, "as_of": then.isoformat()}),
            Cost.OTHER,
        ),
        Call("recall with no question", ["recall"], Memory.recall, ("recall", {})),
        Call("hook", ["hook", "session-start"], None),
        Call(
            "judge",
            ["judge", oid, "good"],
            lambda m: m.judge(oid, "good"),
            ("judge", {"oid": oid, "kind": "good"}),
        ),
        Call("cas", ["cas", oid], lambda m: m.cas(oid), ("cas", {"oid": oid})),
        Call("list --type rule", ["list", "--type", "rule"], lambda m: m.list(type="rule")),
        Call("done", ["done", oid], lambda m: m.done(oid)),
        Call("recheck", ["recheck"], Memory.recheck),
    ]


def _palace(turn: Turn) -> list[Call]:
    room, text, w = f"{turn.number % 16},8,4", turn.texts[1], turn.valence
    start, name = f"{room},1", f"place {turn.number}"
    return [
        Call("go", ["go", start], lambda m: m.palace.go(start), ("go", {"place": start})),
        Call(
            "note",
            ["note", text],
            lambda m: m.store(text, at=room),
            ("note", {"text": text}),
            Cost.STORE,
        ),
        Call("mark", ["mark", name], lambda m: m.palace.mark(name), ("mark", {"name": name})),
        Call("look", ["look"], lambda m: m.palace.look(), ("look", {})),
        Call("step", ["step", "n"], lambda m: m.palace.step("n"), ("step", {"direction": "n"})),
        Call("ascend", ["ascend"], lambda m: m.palace.ascend(), ("ascend", {})),
        Call("descend", ["descend"], lambda m: m.palace.descend(), ("descend", {})),
        Call(
            "path save",
            ["path", "save", name],
            lambda m: m.palace.save_path(name),
            ("mark", {"name": name, "path": True}),
        ),
        Call("path list", ["path", "list"], lambda m: m.palace.paths()),
        Call(
            "follow", ["follow", name], lambda m: m.palace.follow(name), ("follow", {"name": name})
        ),
        Call("slice", ["slice", str(w)], lambda m: m.palace.slice(w), ("slice", {"w": w})),
        Call("walk", ["walk"], None),
    ]


def _principles(turn: Turn) -> list[Call]:
    rule = f"Run the tests before commit {turn.number}."
    oid = oid_of(PRINCIPLE, rule.encode())
    return [
        Call(
            "principle assert",
            ["principle", "assert", rule],
            lambda m: m.palace.assert_principle(rule),
            ("principle_assert", {"text": rule}),
        ),
        Call(
            "principle list",
            ["principle", "list"],
            lambda m: m.palace.principles(),
            ("principle_list", {}),
        ),
        Call(
            "principle retract",
            ["principle", "retract", oid],
            lambda m: m.palace.retract_principle(oid),
        ),
    ]


def _facts(turn: Turn) -> list[Call]:
    s, r, o = f"service {turn.number}", "runs_on", f"host {turn.number}"
    trace, merged = (str(turn.folder / name) for name in ("facts.trace", "merged.trace"))

    def fact(action: str, python: Callable[[Memory], object], **names: str) -> Call:
        words = ["fact", action, *names.values()]
        return Call(f"fact {action}", words, python, ("fact", {"action": action, **names}))

    return [
        fact("learn", lambda m: m.facts.learn(s, r, o), subject=s, relation=r, object=o),
        fact("ask", lambda m: m.facts.ask(s, r), subject=s, relation=r),
        fact("who", lambda m: m.facts.who(r, o), relation=r, object=o),
        fact("list", lambda m: m.facts.every()),
        Call("fact trace", ["fact", "trace", trace], lambda m: m.facts.trace(), cost=Cost.OTHER),
        Call("fact merge", ["fact", "merge", trace, trace, "--out", merged], None, cost=Cost.OTHER),
        fact("contradict", lambda m: m.facts.contradict(s, r), subject=s, relation=r),
        Call(
            "fact forget", ["fact", "forget", s, r], lambda m: m.facts.forget(s, r), cost=Cost.OTHER
        ),
    ]


def upkeep(folder: Path, notes: Path, stored: Sequence[str]) -> list[Call]:
    """The verbs that are timed once. `notes` is a file to import, and `stored` two old notes."""
    loose, packed = map(_oid, stored)

    def forget(name: str, oid: str) -> Call:
        return Call(name, ["forget", oid], lambda m: m.forget(oid))

    calls = [
        Call(f"import of {IMPORTED} notes", ["import", str(notes)], lambda m: m.import_file(notes)),
        Call("export", ["export"], lambda m: sum(1 for _ in m.export())),
        Call("view", ["view", "--out", str(folder / "palace.html")], None),
        Call("reorganize", ["reorganize"], lambda m: m.palace.reorganize()),
        forget("forget", loose)._replace(tool=("forget", {"oid": loose})),
        Call("gc", ["gc"], Memory.gc),
        Call("fsck", ["fsck"], Memory.fsck),
        forget("forget after gc", packed),
    ]
    return [call._replace(cost=Cost.OTHER) for call in calls]


def _oid(text: str) -> str:
    return oid_of(NOTE, text.encode())
