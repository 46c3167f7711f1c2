"""Carrying over: does a question find what this task learned, and what earlier tasks did?

A project is one store. Its tasks are stored in turn with no hints, and each one's questions are
asked when it ends. The baselines are told which notes are good.
"""

from collections import defaultdict

from fourdmem.text import DEFAULT_BUDGET
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.results import US, Measured
from fourdmem_evals.scratch import scratch_memory
from fourdmem_evals.stats import mean, share
from fourdmem_evals.tasks.recall.baselines import Baselines
from fourdmem_evals.tasks.recall.episodes import read_episode, warns

OWN, EARLIER = "evidence from this task", "evidence from earlier tasks"
_FAULTS = ("misleading replies", "false warnings", "junk shown")


def run(data: DataSet) -> Measured:
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    tokens = []
    for project in data.records:
        texts: dict[str, str] = {}
        junk: set[str] = set()
        with scratch_memory() as memory:
            model = memory.engine.model()
            assert model is not None
            for task in project.records("tasks"):
                episode = read_episode(task, texts)
                junk |= {n.text("text") for n in task.records("notes") if n.text("kind") == "bad"}
                memory.goal(episode.goal)
                own = {memory.store(note.text, time=note.time).text for note in episode.notes}
                good = [text for text in texts.values() if text not in junk]
                if not (episode.questions and good):
                    continue
                baselines = Baselines(good, [each.text for each in episode.questions], model)
                for at, question in enumerate(episode.questions):
                    got = memory.recall(question.text)
                    replies = {US: got.text} | {
                        system: baselines.reply(rankings[at], DEFAULT_BUDGET)
                        for system, rankings in baselines.rankings.items()
                    }
                    metric = OWN if own.issuperset(question.evidence) else EARLIER
                    for system, reply in replies.items():
                        values[metric, system].append(question.found_in(reply))
                        if question.outdated:
                            values["misleading replies", system].append(question.misleads(reply))
                    values["false warnings", US].append(warns(got))
                    values["junk shown", US].append(any(note.text in junk for note in got.notes))
                    tokens.append(got.tokens)
            for text in project.get("unanswerable", list):
                values["unanswerable questions warned", US].append(warns(memory.recall(str(text))))
    scores = [
        share(metric, system, each, better="lower" if metric in _FAULTS else "higher")
        for (metric, system), each in sorted(values.items(), key=lambda item: item[0][0])
    ]
    return Measured([*scores, mean("tokens a reply", US, tokens)] if tokens else [])
