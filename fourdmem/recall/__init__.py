"""Recall: the slice that answers a question or resumes the work."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from fourdmem.engine import Agent
from fourdmem.errors import BadInputError, UnavailableError
from fourdmem.recall.facts import add_facts
from fourdmem.recall.scope import Scope
from fourdmem.render.lines import labelled_line, plain_line
from fourdmem.render.page import Page
from fourdmem.results import Slice
from fourdmem.storage import plans
from fourdmem.storage.database import Connection
from fourdmem.storage.ties import sign_of
from fourdmem.text import MAX_QUERY_BYTES, checked_bytes

MAX_BUDGET = 1_000_000
CATCH_UP = 1024
"""How many waiting passages one question embeds before it is answered."""


class Request(NamedTuple):
    query: str | None
    kind: str
    budget: int
    all_goals: bool
    as_of: int | None


def recall(agent: Agent, request: Request) -> Slice:
    sign_of(request.kind)
    if not isinstance(request.budget, int) or not 0 < request.budget <= MAX_BUDGET:
        raise BadInputError(f"a budget is from 1 to {MAX_BUDGET} tokens, not {request.budget!r}")
    # Models fill an optional argument with "" as often as they leave it out.
    if request.query is None or (isinstance(request.query, str) and not request.query.strip()):
        return _resume(agent, request)
    checked_bytes(request.query, "the question", MAX_QUERY_BYTES)
    return _answer(agent, request, request.query)


def _resume(agent: Agent, request: Request) -> Slice:
    """It needs neither the model nor numpy."""
    from fourdmem.recall.resume import add_principles, add_resumed

    with agent.engine.database.reading() as db:
        scope = _scope(db, agent, request)
        inside, bad, elsewhere = scope.counts()
        remarks = [f"{elsewhere} in other plans: --all-goals"] if elsewhere else []
        page = Page(request.budget, inside, bad=bad, remarks=remarks)
        page.add(labelled_line("goal", agent.goal, page.room // 4))
        if request.kind == "good":
            add_principles(db, page, request.as_of)
            add_facts(db, page, agent.goal, agent.engine.now(), request.as_of)
        add_resumed(db, page, scope)
    return page.finish()


def _answer(agent: Agent, request: Request, query: str) -> Slice:
    from fourdmem.recall.answers import add_answers
    from fourdmem.recall.matches import search
    from fourdmem.search.question import read_question

    engine = agent.engine
    model = engine.model()
    question = read_question(query, model, engine.now() if request.as_of is None else request.as_of)
    if model:
        # A store that cannot be written can still be read, and the slice says what is missing.
        with suppress(UnavailableError):
            engine.index.catch_up(model, CATCH_UP)
    with engine.database.reading() as db:
        scope = _scope(db, agent, request)
        found = search(db, engine.index.catalog(db, model), scope, question, request.budget)
        inside, bad, _ = scope.counts()
        remarks = {
            "nothing matches well": found.weak,
            "other plans match: --all-goals": found.elsewhere,
            "no model: matched by words only": model is None,
            f"{found.waiting} not embedded yet: matched by words only": found.waiting,
        }
        page = Page(request.budget, inside, bad=bad, remarks=filter(remarks.get, remarks))
        if request.kind == "good":
            add_facts(db, page, query, engine.now(), request.as_of)
        answered = bool(page.lines or found.matches)
        add_answers(db, page, scope, found.matches, question.terms)
    if not answered:
        page.require(plain_line("nothing matches"))
    return replace(page.finish(), answered=answered)


def _scope(db: Connection, agent: Agent, request: Request) -> Scope:
    plan = plans.find(db, agent.goal)
    sign = sign_of(request.kind)
    return Scope(db, plan.id if plan else None, sign, request.all_goals, request.as_of)
