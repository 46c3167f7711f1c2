"""What one subject has been believed to have for one relation, as it is told more."""

from collections.abc import Iterable

from fourdmem.holographic.beliefs import Ageing, Belief, Standing
from fourdmem.holographic.names import fold


class History:
    """Each step costs the same however long the past is, and a lesson however many objects."""

    def __init__(self, ageing: Ageing, current: Iterable[Belief] = ()) -> None:
        self._ageing = ageing
        self.current = {fold(belief.object): belief for belief in current}
        self.past: list[Belief] = []
        self._in_doubt = any(b.standing == Standing.DOUBTED for b in self.current.values())

    def beliefs(self) -> list[Belief]:
        return [*self.past, *self.current.values()]

    def learn(self, fresh: Belief) -> Belief:
        name = fold(fresh.object)
        known = self.current.get(name)
        if known and known.standing == Standing.HELD:
            fresh = self._ageing.mentioned(known, fresh)
        elif known:
            self._retire(name)
        self.current[name] = fresh
        if self._in_doubt:
            self._succeed()
        return fresh

    def contradict(self, keep: str | None, until: float) -> list[Belief]:
        """Damp every object but `keep`, a folded name. Returns those that were still answers."""
        struck = []
        for name, belief in self.current.items():
            if name != keep:
                self.current[name] = self._ageing.contradicted(belief, until)
                if belief.standing < Standing.REPLACED:
                    struck.append(self.current[name])
        self._in_doubt = True
        if keep in self.current and self.current[keep].standing == Standing.HELD:
            self._succeed()
        return struck

    def _succeed(self) -> None:
        """Something holds, so whatever was contradicted has a successor."""
        self._in_doubt = False
        for name, belief in list(self.current.items()):
            if belief.standing == Standing.HELD:
                continue
            if belief.strength < self._ageing.floor:
                self._retire(name)
            else:
                self.current[name] = belief._replace(standing=Standing.REPLACED)

    def _retire(self, name: str) -> None:
        self.past.append(self.current.pop(name)._replace(standing=Standing.PAST))
