"""The scores of replies to questions, gathered one reply at a time."""

from collections import defaultdict

from fourdmem.results import Slice
from fourdmem_evals.results import US, Score
from fourdmem_evals.stats import mean, share
from fourdmem_evals.tasks.recall.episodes import Question
from fourdmem_harness.report import Better

_FAULTS = ("misleading replies", "false warnings", "junk shown")
_TOKENS = "tokens a reply"


class Tally:
    def __init__(self) -> None:
        self.source = 0
        """Which store the next replies come from. Those of one store are not independent."""
        self._values: dict[str, dict[str, list[tuple[float, int]]]] = defaultdict(dict)

    def add(self, metric: str, system: str, value: float) -> None:
        self._values[metric].setdefault(system, []).append((value, self.source))

    def add_reply(self, question: Question, ours: Slice, replies: dict[str, str]) -> None:
        """All but the evidence. `replies` has the text of each system's."""
        self.add("questions answered", US, ours.answered)
        self.add("false warnings", US, warns(ours))
        self.add(_TOKENS, US, ours.tokens)
        for system, reply in replies.items() if question.outdated else ():
            self.add("misleading replies", system, question.misleads(reply))

    def add_unanswerable(self, ours: Slice) -> None:
        self.add("unanswerable questions warned", US, warns(ours))

    def scores(self) -> list[Score]:
        scores = []
        for metric, systems in self._values.items():
            better: Better = "lower" if metric in _FAULTS else "higher"
            for system, rows in systems.items():
                values, sources = [value for value, _ in rows], [source for _, source in rows]
                if metric == _TOKENS:
                    scores.append(mean(metric, system, values, sources))
                else:
                    scores.append(share(metric, system, values, sources, better))
        return sorted(scores, key=lambda score: not score.metric.startswith("evidence"))


def warns(reply: Slice) -> bool:
    """Whether it says that nothing matches, or nothing well."""
    return not reply.answered or "nothing matches well" in reply.text.rpartition("\n")[2]
