"""Carrying over: does a question find what this task learned, and what earlier tasks did?

A project is one store. Its tasks are stored in turn with no hints, and each one's questions are
asked when it ends. The baselines are told which notes are good.
"""

from fourdmem.text import DEFAULT_BUDGET
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.results import US, Measured
from fourdmem_evals.scratch import scratch_memory
from fourdmem_evals.tasks.recall.baselines import Baselines
from fourdmem_evals.tasks.recall.episodes import read_episode, unanswerable_of
from fourdmem_evals.tasks.recall.tally import Tally

OWN, EARLIER = "evidence from this task", "evidence from earlier tasks"


def run(data: DataSet) -> Measured:
    tally = Tally()
    for tally.source, project in enumerate(data.records):
        texts: dict[str, str] = {}
        junk: set[str] = set()
        with scratch_memory() as memory:
            for task in project.records("tasks"):
                episode = read_episode(task, texts)
                notes = task.records("notes")
                junk |= {note.text("text") for note in notes if note.text("kind", "") == "bad"}
                memory.goal(episode.goal)
                own = {memory.store(note.text, time=note.time).text for note in episode.notes}
                good = [text for text in texts.values() if text not in junk]
                if not good:
                    continue
                baselines = Baselines(memory, good)
                for question in episode.questions:
                    got, rankings = memory.recall(question.text), baselines.rankings(question.text)
                    replies = {US: got.text} | baselines.replies(rankings, DEFAULT_BUDGET)
                    metric = OWN if own.issuperset(question.evidence) else EARLIER
                    for system, reply in replies.items():
                        tally.add(metric, system, question.found_in(reply))
                    tally.add_reply(question, got, replies)
                    tally.add("junk shown", US, any(note.text in junk for note in got.notes))
            for text in unanswerable_of(project):
                tally.add_unanswerable(memory.recall(text))
    return Measured(tally.scores())
