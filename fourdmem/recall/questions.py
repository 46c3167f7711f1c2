"""Recall with a question, and the reminders that a user's prompt brings up."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from fourdmem.engine import Agent
from fourdmem.errors import UnavailableError
from fourdmem.language.model import local_model
from fourdmem.recall.answers import add_answers
from fourdmem.recall.facts import add_facts
from fourdmem.recall.matches import search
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
_REMINDERS = 4
_RECORDS = ("request", "edit", "run", "todo")
"""Captured notes that say what was done, not what was learned."""


def answer(agent: Agent, request: Request, query: str) -> Slice:
    """The current plan's matches, then those among principles and in other plans."""
    engine = agent.engine
    model = engine.model()
    question = read_question(query, model, engine.now() if request.as_of is None else request.as_of)
    carry = request.kind == "good" and not request.this_goal
    if model:
        # A store that cannot be written can still be read, and the slice says what is missing.
        with suppress(UnavailableError):
            engine.index.catch_up(model, CATCH_UP)
    with engine.database.reading() as db:
        scope = scope_of(db, agent.goal, request)
        found = search(db, engine.index.catalog(db, model), scope, question, request.budget, carry)
        standing = principles.standing(db, request.as_of) if carry else []
        rules = principle_lines(standing, question, model, request.budget // 3)
        inside, bad, elsewhere = scope.counts()
        remarks = {
            "nothing matches well": found.weak and not rules,
            "no model: matched by words only": model is None,
            f"{found.waiting} not embedded yet: matched by words only": found.waiting,
        }
        total = inside + elsewhere * carry
        page = Page(request.budget, total, bad=bad, remarks=filter(remarks.get, remarks))
        if request.kind == "good":
            add_facts(db, page, query, engine.now(), request.as_of)
        answered = bool(page.lines or found.matches or rules)
        add_answers(db, page, scope, found.matches, question.terms, rules)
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
        found = search(db, engine.index.catalog(db, model), scope, question, budget, True)
        fresh = [
            match
            for match in found.matches
            if match.strength >= _STRONG
            and objects.oid_at(db, match.note)[: objects.SHORT_OID] not in seen
            and ties.select(db, "id = ?", match.tie)[0].source not in _RECORDS
        ]
        if not fresh:
            return Slice("", 0, [], answered=False)
        page = Page(budget)
        add_answers(db, page, scope, fresh[:_REMINDERS], question.terms, [])
    return page.finish()
