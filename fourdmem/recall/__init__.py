"""Recall: the slice that answers a question or resumes the work."""

from fourdmem.engine import Agent
from fourdmem.errors import BadInputError
from fourdmem.recall.scope import Request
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
        from fourdmem.recall.resume import resume

        return resume(agent, request)
    checked_bytes(request.query, "the question", MAX_QUERY_BYTES)
    from fourdmem.recall.questions import answer

    return answer(agent, request, request.query)
