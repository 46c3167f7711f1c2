"""The cats test: does the judge keep a plan's working notes, and keep the junk out?"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fourdmem.api import Memory
from fourdmem.judge import infer_type
from fourdmem_evals.datasets import DataSet, Record
from fourdmem_evals.results import US, Curve, Measured, Plot, Score
from fourdmem_evals.scratch import scratch_memory
from fourdmem_evals.stats import share

KEPT, KEPT_OUT, CHATTER_OUT = "good notes kept", "junk kept out", "chatter kept out"
RULES_KEPT, SURE, OUT_OR_DOUBTED = "rules kept", "good notes sure", "junk out or in doubt"
TYPES_RIGHT, NEEDED_FIRST = "types right", "needed notes first"
MOST_IN_DOUBT = 2
FIRST = 16
"""About as many notes as a resume holds."""
LEAST_OVERLAP = 0.35
LEAST_COSINE = 0.05


class Note(NamedTuple):
    text: str
    good: bool
    source: str
    """Where it came from, or its type."""
    needed: bool | None = None
    """Whether a successor cannot do without it, in a set that says so."""


class Episode(NamedTuple):
    goal: str
    domain: str
    notes: list[Note]


class Judgment(NamedTuple):
    w: int
    type: str | None
    need: float


Ratings = Sequence[Sequence[float]]
"""For each note of each episode, how much a system wants to keep it."""
Hits = dict[str, list[tuple[bool, int]]]
"""For each measure, whether each note was judged rightly, with the number of its episode."""


def run(data: DataSet) -> Measured:
    episodes = episodes_of(data)
    judgments, cosines = [], []
    for episode in episodes:
        with scratch_memory() as memory:
            judgments.append(_judgments(memory, episode))
            cosines.append(_cosines(memory, episode))
    overlaps = [[_overlap(each.goal, note.text) for note in each.notes] for each in episodes]
    rated: dict[str, tuple[Ratings, float]] = {
        US: ([[note.w for note in each] for each in judgments], 0),
        "word overlap": (overlaps, LEAST_OVERLAP),
        "cosine": (cosines, LEAST_COSINE),
        "keep everything": (overlaps, 0),
    }
    scores = []
    for system, (ratings, least) in rated.items():
        kept = [[rating >= least for rating in each] for each in ratings]
        if system == US:
            scores += judgment_scores(US, episodes, judgments)
        else:
            scores += scores_of(system, episodes, kept)
    at = {(score.system, score.metric): score.value for score in scores}
    if not ((US, KEPT) in at and (US, KEPT_OUT) in at):
        return Measured(scores)
    curves = [Curve(f"{US}, as it is set", [(at[US, KEPT_OUT], at[US, KEPT])])]
    curves += [
        _trade_off(name, episodes, rated[name][0]) for name in (US, "cosine", "word overlap")
    ]
    return Measured(scores, [Plot("The judge's trade-off", KEPT_OUT, KEPT, curves)])


def episodes_of(data: DataSet) -> list[Episode]:
    """A record is one episode, or a project whose `tasks` each are one."""
    episodes = []
    for record in data.records:
        if "tasks" in record.fields:
            episodes += [_episode(task, record.text("id", "")) for task in record.records("tasks")]
        else:
            episodes.append(_episode(record, record.text("domain", "")))
    return episodes


def store_all(memory: Memory, episode: Episode) -> list[int]:
    """The valence that each note got."""
    memory.goal(episode.goal)
    return [memory.store(note.text).w for note in episode.notes]


def scores_of(
    system: str, episodes: Sequence[Episode], kept: Sequence[Sequence[bool]]
) -> list[Score]:
    right: Hits = {KEPT: [], KEPT_OUT: [], CHATTER_OUT: [], RULES_KEPT: []}
    for number, (episode, decisions) in enumerate(zip(episodes, kept, strict=True)):
        for note, decision in zip(episode.notes, decisions, strict=True):
            right[KEPT if note.good else KEPT_OUT].append((decision == note.good, number))
            if (note.source, note.good) in (("chatter", False), ("rule", True)):
                right[RULES_KEPT if note.good else CHATTER_OUT].append(
                    (decision == note.good, number)
                )
    return _shares(system, right)


def judgment_scores(
    system: str, episodes: Sequence[Episode], judgments: Sequence[Sequence[Judgment]]
) -> list[Score]:
    """`scores_of`, and how well the valences, types and needs tell the notes apart."""
    right: Hits = {SURE: [], OUT_OR_DOUBTED: [], TYPES_RIGHT: [], NEEDED_FIRST: []}
    for number, (episode, judged) in enumerate(zip(episodes, judgments, strict=True)):
        pairs = sorted(zip(episode.notes, judged, strict=True), key=lambda pair: -pair[1].need)
        for rank, (note, (w, type_, _)) in enumerate(pairs):
            sure = w > MOST_IN_DOUBT
            right[SURE if note.good else OUT_OR_DOUBTED].append((sure == note.good, number))
            if note.good and note.needed is not None:
                right[TYPES_RIGHT].append(((type_ or "status") == note.source, number))
            if note.needed:
                right[NEEDED_FIRST].append((rank < FIRST, number))
    kept = [[note.w > 0 for note in each] for each in judgments]
    return scores_of(system, episodes, kept) + _shares(system, right)


def _shares(system: str, right: Hits) -> list[Score]:
    return [
        share(metric, system, [hit for hit, _ in rows], [number for _, number in rows])
        for metric, rows in right.items()
        if rows
    ]


def _judgments(memory: Memory, episode: Episode) -> list[Judgment]:
    model = memory.engine.model()
    assert model is not None
    return [
        Judgment(w, *infer_type(note.text, model.embed_one(note.text), model))
        for note, w in zip(episode.notes, store_all(memory, episode), strict=True)
    ]


def _episode(record: Record, domain: str) -> Episode:
    goal = _filled(record, "goal")
    resume = [*map(str, record.get("resume", list))] if "resume" in record.fields else None
    return Episode(goal, domain, [_note(each, resume) for each in record.records("notes")])


def _note(record: Record, resume: list[str] | None) -> Note:
    if record.text("kind") not in ("good", "bad"):
        raise record.error('needs "good" or "bad" as "kind"')
    source = record.text("source", record.text("type", ""))
    needed = None if resume is None else record.text("id") in resume
    return Note(_filled(record, "text"), record.text("kind") == "good", source, needed)


def _filled(record: Record, name: str) -> str:
    if not record.text(name).strip():
        raise record.error(f'has an empty "{name}"')
    return record.text(name)


def _cosines(memory: Memory, episode: Episode) -> list[float]:
    model = memory.engine.model()
    assert model is not None
    goal, *notes = model.embed([episode.goal, *(note.text for note in episode.notes)])
    return [round(float(goal @ note), 2) for note in notes]


def _overlap(goal: str, text: str) -> float:
    ours, theirs = (set(re.findall(r"\w+", each.lower())) for each in (goal, text))
    return len(ours & theirs) / max(1, len(ours | theirs))


def _trade_off(system: str, episodes: Sequence[Episode], ratings: Ratings) -> Curve:
    """What each threshold on the system's ratings would give."""
    good: list[float] = []
    junk: list[float] = []
    for episode, rated in zip(episodes, ratings, strict=True):
        for note, rating in zip(episode.notes, rated, strict=True):
            (good if note.good else junk).append(round(rating, 2))
    thresholds = sorted({*good, *junk})
    points = [(1 - _reaching(junk, least), _reaching(good, least)) for least in thresholds]
    return Curve(system, [*points, (1.0, 0.0)])


def _reaching(ratings: Sequence[float], least: float) -> float:
    return sum(rating >= least for rating in ratings) / len(ratings)
