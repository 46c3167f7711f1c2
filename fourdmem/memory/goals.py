"""Setting a goal, which makes or resumes its plan."""

import copy
import re
import unicodedata
from dataclasses import dataclass

from fourdmem.engine import Agent
from fourdmem.errors import NotFoundError
from fourdmem.notes import plan_of
from fourdmem.results import Plan
from fourdmem.storage import objects, plans
from fourdmem.storage.database import Connection
from fourdmem.text import MAX_GOAL_BYTES, checked_bytes


@dataclass(frozen=True)
class Goal:
    """What setting a goal did."""

    plan: Plan
    """The plan that the agent is now in."""
    resumed: bool
    """Whether that plan was there before."""
    similar: list[Plan]
    """For a new plan: earlier ones that may be the same work in other words."""


def spelled(goal: str) -> str:
    """The goal without the differences that nobody can see."""
    checked_bytes(goal, "the goal", MAX_GOAL_BYTES)
    return unicodedata.normalize("NFC", goal.replace("\r\n", "\n")).removeprefix("\ufeff").strip()


def set_goal(agent: Agent, text: str) -> Goal:
    engine = agent.engine
    with engine.database.reading() as db:
        goal = goal_named(db, text)
        resumed = plans.find(db, goal) is not None
        earlier = [] if resumed else [p for p in plans.every(db) if p.goal != plans.INBOX]
    similar = []
    if earlier:
        from fourdmem.memory.similar_goals import similar_goals

        similar = similar_goals(engine, goal, earlier)
    with engine.database.writing() as db:
        plan = plans.open_plan(db, goal, engine.now(), agent.name)
    agent.goal = goal
    return Goal(plan_of(plan), resumed, [plan_of(other) for other in similar])


def goal_named(db: Connection, text: str) -> str:
    """The goal of the plan with that id, or else the text itself."""
    text = spelled(text)
    named = objects.matching(db, text, plans.GOAL) if len(text) >= objects.SHORT_OID else []
    return objects.get(db, objects.resolve(db, text, plans.GOAL)).text if named else text


def acting_in(agent: Agent, goal: str | None) -> Agent:
    """The agent as if it were in the plan with that goal or id. The real one is not moved."""
    if goal is None:
        return agent
    visitor = copy.copy(agent)
    with agent.engine.database.reading() as db:
        visitor.goal = goal_named(db, goal)
    if re.fullmatch(r"(?=.*\d)[0-9a-f]{8,64}", visitor.goal):
        raise NotFoundError(f"unknown plan {goal}")
    return visitor
