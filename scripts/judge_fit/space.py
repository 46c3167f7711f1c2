"""Fitting what the judge reads from one vector: topic axes, subjects, fields and probes."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh
from sklearn.linear_model import LogisticRegression

from fourdmem.judge.reading import Probe, topic_of
from fourdmem.judge.signals import Embed
from fourdmem.judge.weights import Array, Space
from fourdmem_evals.tasks.cats import Episode
from judge_fit.corpus import FIELD_OF, VAGUE_GOALS, Corpus

AXES = 128
SHRINKAGE = 2
# The public plans come from six domains, and would otherwise crowd out the rest.
PUBLIC_WEIGHT, SUBJECT_WEIGHT = 0.4, 2


def in_english(episodes: Sequence[Episode]) -> list[Episode]:
    return [each for each in episodes if not each.domain.startswith("lang-")]


def fit_space(corpus: Corpus, embed: Embed) -> Space:
    own = [plan for plan in corpus.plans if plan.domain != "chat"]
    work = corpus.public + in_english(corpus.written) + own
    subjects = [line.split(": ") for line in corpus.pools["subjects"]]
    terms = [(domain, listed.split(", ")) for domain, listed in subjects]

    plans = [_vectors([each.goal, *_good(each)], embed) for each in work]
    origin = np.mean([plan.mean(axis=0) for plan in plans], axis=0)
    # Bare terms lie apart from sentences, so they get an origin of their own.
    listed = np.array([_vectors(words, embed).mean(axis=0) for _, words in terms])
    centres = np.vstack([[plan.mean(axis=0) - origin for plan in plans], listed - listed.mean(0)])
    public = len(corpus.public)
    weights = [PUBLIC_WEIGHT] * public + [1] * (len(work) - public) + [SUBJECT_WEIGHT] * len(terms)
    deviations = np.vstack([(plan - plan.mean(0)) / np.sqrt(len(plan) - 1) for plan in plans])
    within = deviations.T @ deviations / len(plans)
    within += SHRINKAGE * within.diagonal().mean() * np.eye(len(origin))
    spread, axes = (each[..., -AXES:] for each in eigh(np.cov(centres.T, aweights=weights), within))

    chat, probes = _probes(corpus, work, embed)
    labelled = [(e.domain, [e.goal, *_good(e)]) for e in work if e.domain in FIELD_OF]
    labelled += [*terms, ("software", corpus.pools["computing_anywhere"]), ("chat", chat)]
    fields = LogisticRegression(C=8, tol=1e-3).fit(
        _vectors([text for _, texts in labelled for text in texts], embed),
        [FIELD_OF[domain] for domain, texts in labelled for _ in texts],
    )
    parts = (
        np.vstack([axes, -origin @ axes]),
        spread,
        topic_of(centres[public:] @ axes, spread),
        _linear_map(fields),
        probes,
    )
    return Space(*(part.astype(np.float32) for part in parts))


def _probes(corpus: Corpus, work: list[Episode], embed: Embed) -> tuple[list[str], Array]:
    """The small talk that the probes were shown, and their weights."""
    pools = corpus.pools
    goals = [each.goal for each in work]
    notes = [text for each in work for text in _good(each)]
    anywhere = pools["anywhere"] + pools["computing_anywhere"]
    chat = pools["small_talk"] + _from(work, "chatter") + _from(corpus.plans, "shared-word")
    noise = pools["screen_noise"] + _from(work, "screen-noise")
    chat_goals = pools["chat_goals"] + [p.goal for p in corpus.plans if p.domain == "chat"]
    english = [*goals, *VAGUE_GOALS, *chat_goals, *notes[::2], *anywhere, *chat, *noise]
    # A foreign name does not make an English goal unreadable.
    english += pools["borrowed_names"] * 10
    examples = {
        Probe.SMALL_TALK: (chat, notes + anywhere * 2),
        Probe.SCREEN_NOISE: (noise, notes + anywhere),
        Probe.FITS_ANY_PLAN: (pools["anywhere"], notes + chat),
        Probe.ASKS_FOR_CHAT: (chat_goals, goals + notes[::4]),
        Probe.NOT_ENGLISH: (pools["other_languages"], english),
    }
    maps = []
    for yes, no in (examples[probe] for probe in Probe):
        model = LogisticRegression(C=4, class_weight="balanced")
        model.fit(_vectors(yes + no, embed), [True] * len(yes) + [False] * len(no))
        maps.append(_linear_map(model))
    return chat, np.hstack(maps)


def _good(episode: Episode) -> list[str]:
    return [note.text for note in episode.notes if note.good]


def _from(episodes: list[Episode], source: str) -> list[str]:
    return [note.text for each in episodes for note in each.notes if note.source == source]


def _vectors(texts: Sequence[str], embed: Embed) -> Array:
    return np.array([embed(text) for text in texts])


def _linear_map(model: LogisticRegression) -> Array:
    return np.vstack([model.coef_.T, model.intercept_])
