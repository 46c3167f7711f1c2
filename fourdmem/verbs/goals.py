"""Goals, the principles that outlive them, and the state of the store."""

from dataclasses import asdict
from typing import Annotated, Any

from fourdmem.api import Memory
from fourdmem.render.forgery import one_line
from fourdmem.render.secrets import masked
from fourdmem.results import Plan
from fourdmem.storage.plans import INBOX
from fourdmem.times import to_iso, to_ticks
from fourdmem.verbs import ADDS, READS, Arg, Reply, Tool, verb

_GOAL_WIDTH = 100


@verb("goal", Tool(ADDS, "Call when a task starts. The same words or id resume its plan."))
def goal(
    memory: Memory,
    text: Annotated[
        str | None, Arg("a goal, or the id of a plan", source="text", for_model="the task")
    ] = None,
) -> Reply:
    """Set the goal, resume its plan, or show the current one."""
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


@verb("goals")
def goals(memory: Memory) -> Reply:
    """List the plans."""
    plans, current = memory.goals(), memory.agent.goal
    lines = [f"{'*' if plan.goal == current else ' '} {_line(plan)}" for plan in plans]
    data = [_plan_json(plan) | {"current": plan.goal == current} for plan in plans]
    return Reply("\n".join(lines) or "no plans yet", data)


@verb("status")
def status(memory: Memory) -> Reply:
    """Show the store, the goal and the counts."""
    state = memory.status()
    lines = [
        f"store  {state.store}",
        f"agent  {state.agent}",
        f"plan   {_line(state.plan) if state.plan else INBOX}",
        f"in all {state.notes} notes in {state.plans} plans",
    ]
    plan = _plan_json(state.plan) if state.plan else None
    return Reply("\n".join(lines), vars(state) | {"plan": plan})


@verb("principle assert", Tool(ADDS, "Keep a rule that the user wants under every goal."))
def principle_assert(
    memory: Memory,
    text: Annotated[str, Arg("the rule; - reads stdin", source="text", for_model="the rule")],
    *,
    retract: Annotated[bool, Arg("withdraw it; text may be its id", only="mcp")] = False,
) -> Reply:
    """Keep a rule that outlives goals."""
    if retract:
        return principle_retract(memory, text)
    principle = memory.palace.assert_principle(text)
    return Reply(f"{principle.short_oid} asserted", {"oid": principle.oid})


@verb("principle list", Tool(READS, "The standing rules, with ids."))
def principle_list(memory: Memory) -> Reply:
    """List the standing rules."""
    found = memory.palace.principles()
    lines = (f"{p.short_oid} {one_line(masked(p.marked))}" for p in found)
    return Reply("\n".join(lines) or "no principles yet", [asdict(each) for each in found])


@verb("principle retract")
def principle_retract(
    memory: Memory, oid: Annotated[str, Arg("its id, from `principle list`")]
) -> Reply:
    """Withdraw a standing rule."""
    principle = memory.palace.retract_principle(oid)
    return Reply(f"{principle.short_oid} retracted", {"oid": principle.oid})


def _line(plan: Plan) -> str:
    # Masked before the cut, which could leave half of a credential that no longer looks like one.
    words = " ".join(masked(plan.goal).split())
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
