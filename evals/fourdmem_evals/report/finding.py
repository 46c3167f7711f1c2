"""Where fourdmem beats the best baseline of each measure, and where it loses."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from fourdmem_evals.report.table import by_metric, number
from fourdmem_evals.results import US, Result, Score

_NAMED_LOSSES = 3


class Contest(NamedTuple):
    """One measure on one data set: our score, and the best of the baselines'."""

    ours: Score
    rival: Score

    @property
    def outcome(self) -> Literal["ahead", "level", "behind"]:
        """By the figures as they are printed."""
        if number(self.ours.value) == number(self.rival.value):
            return "level"
        higher = self.ours.value > self.rival.value
        return "ahead" if higher == (self.ours.better == "higher") else "behind"

    def __str__(self) -> str:
        ours, theirs = number(self.ours.value), number(self.rival.value)
        return f"{self.ours.metric} ({ours} against {theirs} for {self.rival.system})"


def contests(result: Result) -> Iterator[Contest]:
    """Each measure that has a better way, a score of ours and a baseline."""
    for ours, *others in by_metric(result):
        if ours.system == US and ours.better and others:
            best = max if ours.better == "higher" else min
            yield Contest(ours, best(others, key=lambda score: score.value))


def finding(results: Sequence[Result]) -> str:
    """The whole run in a sentence, and another if a floor is missed or a task did not run."""
    found = [(result, contest) for result in results for contest in contests(result)]
    tasks: dict[str, list[str]] = {"ahead": [], "level": [], "behind": []}
    for result, contest in found:
        tasks[contest.outcome].append(result.task)
    ahead, level, behind = tasks.values()
    sentence = (
        f"Of {len(found)} measure{'s' * (len(found) != 1)} with a baseline, {US} beats the best"
        f" one on {_counted(ahead)}, ties on {len(level) or 'none'} and loses on {_counted(behind)}"
    )
    if 0 < len(behind) <= _NAMED_LOSSES:
        losses = (str(contest) for _, contest in found if contest.outcome == "behind")
        sentence += ": " + "; ".join(losses)
    sentences = [sentence if found else f"Nothing in this run sets {US} beside a baseline"]
    if failed := [result.task for result in results for _ in result.failures]:
        sentences.append(f"Floors missed: {_counted(failed)}")
    if not_run := [result.task for result in results if result.not_run]:
        sentences.append(f"Not run: {', '.join(dict.fromkeys(not_run))}")
    return ". ".join(sentences) + "."


def _counted(tasks: list[str]) -> str:
    return f"{len(tasks)} (in {', '.join(dict.fromkeys(tasks))})" if tasks else "none"
