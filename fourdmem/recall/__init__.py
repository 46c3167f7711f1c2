"""Recall: the slice that answers a question or resumes the work."""

from fourdmem.caller import option
from fourdmem.engine import Agent
from fourdmem.errors import BadInputError
from fourdmem.recall.facts import add_facts
from fourdmem.recall.scope import Request, scope_of
from fourdmem.render.lines import labelled_line
from fourdmem.render.page import Page
from fourdmem.results import Slice
from fourdmem.storage.ties import sign_of
from fourdmem.text import MAX_QUERY_BYTES, checked_bytes

MAX_BUDGET = 1_000_000


def recall(agent: Agent, request: Request) -> Slice:
    sign_of(request.kind)
    if not isinstance(request.budget, int) or not 0 < request.budget <= MAX_BUDGET:
        raise BadInputError(f"a budget is from 1 to {MAX_BUDGET} tokens, not {request.budget!r}")
    if request.all_goals and request.this_goal:
        raise BadInputError("a recall is of this goal or of all goals, not both")
    # Models fill an optional argument with "" as often as they leave it out.
    if request.query is None or (isinstance(request.query, str) and not request.query.strip()):
        return _resume(agent, request)
    checked_bytes(request.query, "the question", MAX_QUERY_BYTES)
    from fourdmem.recall.questions import answer

    return answer(agent, request, request.query)


def _resume(agent: Agent, request: Request) -> Slice:
    """It needs neither the model nor numpy."""
    from fourdmem.recall.resume import add_principles, add_resumed

    with agent.engine.database.reading() as db:
        scope = scope_of(db, agent.goal, request)
        inside, bad, elsewhere = scope.counts()
        remarks = [f"{elsewhere} in other plans: {option('all_goals')}"] if elsewhere else []
        page = Page(request.budget, inside, bad=bad, remarks=remarks)
        page.add(labelled_line("goal", agent.goal, page.room // 4))
        if request.kind == "good":
            add_principles(db, page, request.as_of)
            add_facts(db, page, agent.goal, agent.engine.now(), request.as_of)
        add_resumed(db, page, scope)
    return page.finish()
