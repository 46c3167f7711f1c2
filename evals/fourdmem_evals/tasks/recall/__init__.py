"""Recall: how much of the evidence for a question stands whole in a reply of 512 tokens?"""

from collections import defaultdict
from statistics import fmean

from fourdmem.text import DEFAULT_BUDGET
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.results import US, Curve, Measured, Plot
from fourdmem_evals.tasks.recall.baselines import Baselines
from fourdmem_evals.tasks.recall.episodes import episodes_of, overflows, remembering
from fourdmem_evals.tasks.recall.tally import Tally

BUDGETS = (128, 256, DEFAULT_BUDGET, 1024, 2048)
PLOTTED = 40
"""About so many questions, evenly spread, are also asked with the other budgets."""


def run(data: DataSet) -> Measured:
    episodes = [each for each in episodes_of(data) if each.questions]
    questions = [question for episode in episodes for question in episode.questions]
    if not questions:
        return Measured([])
    by_tokens, step = overflows(questions), max(len(questions) // PLOTTED, 1)
    metric = f"evidence {'tokens ' * by_tokens}in {DEFAULT_BUDGET} tokens"
    plotted: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    tally, asked = Tally(), 0
    for tally.source, episode in enumerate(episodes):
        with remembering(episode) as memory:
            baselines = Baselines(memory, [note.text for note in episode.notes])
            for question in episode.questions:
                plots, asked = asked % step == 0, asked + 1
                rankings = baselines.rankings(question.text)
                for size in BUDGETS if plots else (DEFAULT_BUDGET,):
                    got = memory.recall(question.text, budget=size)
                    replies = {US: got.text} | baselines.replies(rankings, size)
                    for system, reply in replies.items():
                        score = question.score(reply, size, by_tokens=by_tokens)
                        if size == DEFAULT_BUDGET:
                            tally.add(metric, system, score)
                        if plots:
                            plotted[system][size].append(score)
                    if size == DEFAULT_BUDGET:
                        tally.add_reply(question, got, replies)
            for text in episode.unanswerable:
                tally.add_unanswerable(memory.recall(text))
    curves = [Curve(name, [(n, fmean(at[n])) for n in BUDGETS]) for name, at in plotted.items()]
    plot = Plot("Recall against budget", "tokens", "share of the evidence", curves, log_x=True)
    return Measured(tally.scores(), [plot])
