"""Recall: how much of the evidence for a question stands whole in a reply of 512 tokens?"""

from collections import defaultdict
from statistics import fmean

from fourdmem.text import DEFAULT_BUDGET
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.results import US, Curve, Measured, Plot
from fourdmem_evals.stats import mean, share
from fourdmem_evals.tasks.recall.baselines import Baselines
from fourdmem_evals.tasks.recall.episodes import episodes_of, remembering

BUDGETS = (128, 256, DEFAULT_BUDGET, 1024, 2048)


def run(data: DataSet) -> Measured:
    found: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    sources, answered, tokens = [], [], []
    for source, episode in enumerate(each for each in episodes_of(data) if each.questions):
        with remembering(episode) as memory:
            for question in episode.questions:
                slices = {size: memory.recall(question.text, budget=size) for size in BUDGETS}
                for size, got in slices.items():
                    found[US][size].append(question.found_in(got.text))
                sources.append(source)
                answered.append(slices[DEFAULT_BUDGET].answered)
                tokens.append(slices[DEFAULT_BUDGET].tokens)
            model = memory.engine.model()
        assert model is not None
        notes, asked = [n.text for n in episode.notes], [q.text for q in episode.questions]
        baselines = Baselines(notes, asked, model)
        for system, rankings in baselines.rankings.items():
            for question, ranking in zip(episode.questions, rankings, strict=True):
                for size in BUDGETS:
                    found[system][size].append(question.found_in(baselines.reply(ranking, size)))
    if not sources:
        return Measured([])
    metric = f"evidence in {DEFAULT_BUDGET} tokens"
    scores = [share(metric, system, at[DEFAULT_BUDGET], sources) for system, at in found.items()]
    scores.append(share("questions answered", US, answered, sources))
    scores.append(mean("tokens a reply", US, tokens, sources))
    curves = [Curve(name, [(n, fmean(at[n])) for n in BUDGETS]) for name, at in found.items()]
    plot = Plot("Recall against budget", "tokens", "share of the evidence", curves, log_x=True)
    return Measured(scores, [plot])
