"""Fitting what the judge reads from one vector: topic axes, subjects, fields and probes."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh
from sklearn.linear_model import LogisticRegression

from fourdmem.judge.relevance import Probe, topic_of
from fourdmem.judge.weights import Array, Embed, Space, affine
from fourdmem_evals.fitting.judge.corpus import FIELD_OF, VAGUE_GOALS, Corpus
from fourdmem_evals.fitting.judge.genres import linear_map
from fourdmem_evals.tasks.cats import Episode

AXES = 128
SHRINKAGE = 2
# The public plans come from six domains, and would otherwise crowd out the rest.
PUBLIC_WEIGHT, SUBJECT_WEIGHT = 0.4, 2


def fit_space(corpus: Corpus, embed: Embed, multilingual: bool) -> Space:
    unreadable = _unreadable(corpus, embed, multilingual)
    own = [
        each
        for each in corpus.written + corpus.work + corpus.plans
        if each.domain != "chat" and affine(embed(each.goal), unreadable) < 0
    ]
    work = corpus.public + own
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
        linear_map(fields),
        np.hstack([probes, unreadable]),
    )
    return Space(*(part.astype(np.float32) for part in parts))


def _probes(corpus: Corpus, work: list[Episode], embed: Embed) -> tuple[list[str], Array]:
    """The small talk that the probes were shown, and their weights."""
    pools = corpus.pools
    goals = [each.goal for each in work]
    notes = [text for each in work for text in _good(each)]
    anywhere = pools["anywhere"] + pools["computing_anywhere"]
    chat = pools["small_talk"] + _from(work, "chatter") + _from(corpus.plans, "shared-word")
    chat_goals = pools["chat_goals"] + [p.goal for p in corpus.plans if p.domain == "chat"]
    examples = {
        Probe.SMALL_TALK: (chat, notes + anywhere * 2),
        Probe.FITS_ANY_PLAN: (pools["anywhere"], notes + chat),
        Probe.ASKS_FOR_CHAT: (chat_goals, goals + notes[::4]),
    }
    return chat, np.hstack([_probe(yes, no, embed) for yes, no in examples.values()])


def _unreadable(corpus: Corpus, embed: Embed, multilingual: bool) -> Array:
    if multilingual:
        return np.append(np.zeros_like(embed(VAGUE_GOALS[0])), -1)[:, None].astype(np.float32)
    # The projects do not say what language they are in.
    unknown = {each.goal for each in corpus.work}
    lines = [line for line in corpus.lines if line.group not in unknown]
    foreign = [x.text for x in lines if x.language != "en" and x.label not in ("command", "noise")]
    english = [*VAGUE_GOALS, *(line.text for line in lines if line.language == "en")]
    # A foreign name does not make an English goal unreadable.
    english += corpus.pools["borrowed_names"] * 30
    return _probe(foreign + corpus.pools["other_languages"], english, embed)


def _probe(yes: list[str], no: list[str], embed: Embed) -> Array:
    model = LogisticRegression(C=4, class_weight="balanced")
    return linear_map(model.fit(_vectors(yes + no, embed), [True] * len(yes) + [False] * len(no)))


def _good(episode: Episode) -> list[str]:
    return [note.text for note in episode.notes if note.good]


def _from(episodes: list[Episode], source: str) -> list[str]:
    return [note.text for each in episodes for note in each.notes if note.source == source]


def _vectors(texts: Sequence[str], embed: Embed) -> Array:
    return np.array([embed(text) for text in texts])
