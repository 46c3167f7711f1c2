"""Goals and the state of the store."""

from typing import Any

from fourdmem.api import Memory
from fourdmem.results import Plan
from fourdmem.storage.plans import INBOX
from fourdmem.times import to_iso, to_ticks
from fourdmem.verbs.reply import Reply

_GOAL_WIDTH = 100


def goal(memory: Memory, text: str | None = None) -> Reply:
    if text is None:
        state = memory.status()
        if state.plan is None or state.goal == INBOX:
            return Reply("no goal is set: notes go to the plan inbox", {"goal": None})
        return Reply(_line(state.plan), _plan_json(state.plan))
    done = memory.goal(text)
    plan, resumed, similar = done.plan, done.resumed, done.similar
    lines = [f"{'resumed' if resumed else 'new'} plan {_line(plan)}"]
    lines += [f"similar, resume it by its id: {_line(other)}" for other in similar]
    data = {"resumed": resumed, "similar": [_plan_json(other) for other in similar]}
    return Reply("\n".join(lines), _plan_json(plan) | data)


def goals(memory: Memory) -> Reply:
    plans, current = memory.goals(), memory.agent.goal
    lines = [f"{'*' if plan.goal == current else ' '} {_line(plan)}" for plan in plans]
    data = [_plan_json(plan) | {"current": plan.goal == current} for plan in plans]
    return Reply("\n".join(lines) or "no plans yet", data)


def status(memory: Memory) -> Reply:
    state = memory.status()
    lines = [
        f"store  {state.store}",
        f"agent  {state.agent}",
        f"plan   {_line(state.plan) if state.plan else INBOX}",
        f"in all {state.notes} notes in {state.plans} plans",
    ]
    plan = _plan_json(state.plan) if state.plan else None
    return Reply("\n".join(lines), vars(state) | {"plan": plan})


def _line(plan: Plan) -> str:
    words = " ".join(plan.goal.split())
    shown = words if len(words) <= _GOAL_WIDTH else f"{words[:_GOAL_WIDTH]}…"
    counts = f" ({plan.good} good, {plan.bad} bad)" if plan.good or plan.bad else ""
    return f"{plan.name}: {shown}{counts}"


def _plan_json(plan: Plan) -> dict[str, Any]:
    return {
        "id": plan.name,
        "goal": plan.goal,
        "good": plan.good,
        "bad": plan.bad,
        "retired": plan.retired,
        "created": to_iso(to_ticks(plan.created)),
    }
