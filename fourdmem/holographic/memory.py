"""`HolographicMemory`: facts in two traces of fixed size, with the record of when each held."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fourdmem.holographic.beliefs import Ageing, Belief, Standing
from fourdmem.holographic.history import History
from fourdmem.holographic.names import fold, folded, spelled
from fourdmem.holographic.periods import moment_of, month_of, read_period
from fourdmem.holographic.phasors import Key, Vectors
from fourdmem.holographic.trace import Hit, Trace, checked_dim, ranked


class Answer(NamedTuple):
    answer: str | None = None
    """As it was spelled when taught. None when the memory is silent."""
    score: float = 0.0
    """The winner's cosine with the unbound trace, once the other facts' crosstalk is taken out."""
    margin: float = 0.0
    """Its lead over the runner-up."""
    z: float = 0.0
    weight: float = 0.0
    others: tuple[str, ...] = ()
    """Further answers that hold, the heaviest first."""


class _Present(NamedTuple):
    """All weights fall at one rate, so a decoded trace serves until a fact leaves it."""

    trace: Trace
    made: float
    expires: float


class HolographicMemory:
    """Thread-safe. `now_fn` gives seconds since 1970; the other keywords are those of `Ageing`."""

    def __init__(
        self, dim: int = 1024, now_fn: Callable[[], float] = time.time, **ageing: float
    ) -> None:
        self.dim = checked_dim(dim)
        self.ageing = Ageing(**ageing)
        self.ageing.check()
        self._now = now_fn
        self._lock = threading.RLock()
        self._record: dict[Key, History] = {}
        self._present: _Present | None = None
        self._dated: Trace | None = None

    def learn(self, s: str, r: str, o: str, created_ts: float | None = None) -> None:
        """Confirm the fact now. `created_ts` only dates it."""
        names = spelled(s, "subject"), spelled(r, "relation"), spelled(o, "object")
        with self._lock:
            now = self._now()
            since = now if created_ts is None else created_ts
            moment_of(since)
            key = fold(names[0]), fold(names[1])
            history = self._record.get(key) or self._record.setdefault(key, History(self.ageing))
            history.learn(Belief(*names, now, now, since))
            self._present = self._dated = None

    def contradict(self, s: str, r: str, o: str | None = None) -> list[str]:
        """Damp every object but `o`, and return those."""
        key, keep = _key(s, r), None if o is None else folded(o, "object")
        with self._lock:
            if key not in self._record:
                return []
            self._present = None
            return [belief.object for belief in self._record[key].contradict(keep, self._now())]

    def query(self, s: str, r: str) -> Answer:
        key = _key(s, r)
        with self._lock:
            trace, decay = self._sharp()
            found = [(hit, self._believed(key, hit.name)) for hit in ranked(trace.objects(key))]
            return _answer(trace, decay, [(hit, b.object) for hit, b in found if b])

    def query_subject(self, r: str, o: str) -> Answer:
        relation, name = folded(r, "relation"), folded(o, "object")
        with self._lock:
            trace, decay = self._sharp()
            hits = ranked(trace.subjects(relation, name))
            found = [(hit, self._believed((hit.name, relation), name)) for hit in hits]
            return _answer(trace, decay, [(hit, b.subject) for hit, b in found if b])

    def query_at(self, epoch: str, s: str, r: str) -> Answer:
        """What held in a month such as `epoch:2026-05`. If several did, the last is the answer."""
        period, key = read_period(epoch), _key(s, r)
        with self._lock:
            held = [belief for belief in self.history(s, r) if belief.held_in(period)]
            trace = self._past()
            found: dict[str, tuple[Hit, str]] = {}
            for belief in sorted(held, key=lambda b: b.lateness_in(period), reverse=True):
                for hit in trace.objects((*key, month_of(belief.since))):
                    if hit.name == fold(belief.object):
                        found.setdefault(hit.name, (hit, belief.object))
            return _answer(trace, 1.0, found.values())

    def history(self, s: str, r: str) -> list[Belief]:
        """All that was ever believed, the earliest first: what it used to be, and until when."""
        with self._lock:
            history = self._record.get(_key(s, r))
            return sorted(history.beliefs() if history else [], key=lambda belief: belief.since)

    @property
    def trace(self) -> Vectors:
        """The sum of the bound triples that are still sharp, each at its weight of this moment."""
        with self._lock:
            return self._superposed(self._now()).trace.vector

    @property
    def dated_trace(self) -> Vectors:
        """Every fact that ever held, bound to the month in which it began to. It does not fade."""
        with self._lock:
            return self._past().vector.copy()

    def noise_floor(self) -> float:
        """The deviation of the cosine between unrelated symbols."""
        return 1 / math.sqrt(2 * self.dim)

    def _believed(self, key: Key, name: str) -> Belief | None:
        """A fact that has a successor still lies in the trace, damped, but is no answer."""
        belief = self._record[key].current.get(name)
        return belief if belief and belief.standing < Standing.REPLACED else None

    def _sharp(self) -> tuple[Trace, float]:
        """The present trace as it was when made, and the factor by which it has decayed since."""
        now = self._now()
        if self._present is None or not self._present.made <= now <= self._present.expires:
            self._present = self._superposed(now)
        return self._present.trace, self.ageing.decay(now - self._present.made)

    def _superposed(self, now: float) -> _Present:
        sharp = [
            (key, name, belief)
            for key, history in self._record.items()
            for name, belief in history.current.items()
            if self.ageing.is_sharp(belief, now)
        ]
        facts = [(key, name, self.ageing.weight(belief, now)) for key, name, belief in sharp]
        expires = min((self.ageing.fades(belief) for *_, belief in sharp), default=math.inf)
        return _Present(Trace.of(facts, self.dim), now, expires)

    def _past(self) -> Trace:
        if self._dated is None:
            facts = {
                ((*key, month_of(belief.since)), fold(belief.object), 1.0)
                for key, history in self._record.items()
                for belief in history.beliefs()
            }
            self._dated = Trace.of(list(facts), self.dim)
        return self._dated


def _key(s: str, r: str) -> Key:
    return folded(s, "subject"), folded(r, "relation")


def _answer(trace: Trace, decay: float, found: Iterable[tuple[Hit, str]]) -> Answer:
    """From hits with their spellings, the winner first."""
    hits, names = tuple(zip(*found, strict=True)) or ((), ())
    if not hits:
        return Answer()
    scores = [min(1.0, hit.weight / trace.amplitude) for hit in hits[:2]]
    margin = max(0.0, scores[0] - sum(scores[1:]))
    return Answer(names[0], scores[0], margin, hits[0].z, hits[0].weight * decay, names[1:])
