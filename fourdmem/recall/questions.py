"""Recall with a question, and the reminders that a user's prompt brings up."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from fourdmem.engine import Agent
from fourdmem.errors import UnavailableError
from fourdmem.language.model import local_model
from fourdmem.recall.answers import add_answers
from fourdmem.recall.facts import add_facts
from fourdmem.recall.matches import Match, find
from fourdmem.recall.principles import principle_lines
from fourdmem.recall.scope import Request, scope_of
from fourdmem.render.lines import plain_line
from fourdmem.render.page import Page
from fourdmem.results import Slice
from fourdmem.search.question import read_question
from fourdmem.storage import objects, principles, ties

CATCH_UP = 1024
"""How many waiting passages one question embeds before it is answered."""
PROMPT_BUDGET = 256
_PROMPT_WIDTH = 2000
_STRONG = 0.6
_STRONG_BY_WORDS = 0.75
_REMINDERS = 4
_RECORDS = ("request", "edit", "run", "todo")
"""Captured notes that say what was done, not what was learned."""


def answer(agent: Agent, request: Request, query: str) -> Slice:
    """The current plan's matches, then those among principles and in other plans."""
    engine, now = agent.engine, agent.engine.now()
    model = engine.model()
    question = read_question(query, model, now if request.as_of is None else request.as_of)
    if model:
        # A store that cannot be written can still be read, and the slice says what is missing.
        with suppress(UnavailableError):
            engine.index.catch_up(model, CATCH_UP)
    with engine.database.reading() as db:
        scope, catalog = scope_of(db, agent.goal, request), engine.index.catalog(db, model)
        found = find(db, catalog, scope, question, request.budget, now)
        standing = principles.standing(db, request.as_of) if scope.carries else []
        rules = principle_lines(standing, question, model, request.budget // 3)
        waiting = len(catalog.waiting()) if question.meaning else 0
        remarks = {
            "nothing matches well": found.weak and not rules,
            "no model: matched by words only": model is None,
            "not the model's language: matched by words only": model and not question.meaning,
            f"{waiting} not embedded yet: matched by words only": waiting,
        }
        said = filter(remarks.get, remarks)
        page = Page(request.budget, found.searched, bad=found.bad, remarks=said)
        if request.kind == "good":
            add_facts(db, page, query, now, request.as_of)
        answered = bool(page.lines or found.matches or rules)
        add_answers(db, page, scope, found, question.terms, rules)
    if not answered:
        page.require(plain_line("nothing matches"))
    return replace(page.finish(), answered=answered)


def reminders(
    agent: Agent, prompt: str, budget: int = PROMPT_BUDGET, seen: Collection[str] = ()
) -> Slice:
    """The few notes, of any plan, that match a prompt strongly. Usually the slice is empty.

    `seen` holds the oids, as replies show them, of notes to leave out. It neither writes to the
    store nor downloads a model.
    """
    engine, prompt = agent.engine, prompt[:_PROMPT_WIDTH]
    model = local_model(engine.model_name)
    question = read_question(prompt, model, engine.now())
    with engine.database.reading() as db:
        scope = scope_of(db, agent.goal, Request(prompt, "good", budget))
        found = find(db, engine.index.catalog(db, model), scope, question, budget, engine.now())
        least = _STRONG if question.meaning else _STRONG_BY_WORDS

        def is_news(match: Match) -> bool:
            name = objects.oid_at(db, match.note)[: objects.SHORT_OID]
            return name not in seen and ties.by_id(db, match.tie).source not in _RECORDS

        def newer(match: Match) -> list[tuple[Match, bool]]:
            return [(each, needed) for each, needed in found.newer(match) if is_news(each)]

        strong = [m for m in found.matches if m.good and not m.doubtful and m.strength >= least]
        fresh = list(filter(is_news, strong[:_REMINDERS])) if len(question.terms) > 1 else []
        if not fresh:
            return Slice("", 0, [], answered=False)
        page = Page(budget)
        add_answers(db, page, scope, found._replace(matches=fresh, newer=newer), question.terms)
    return page.finish()
