"""Plans, and which one each agent is working on. A plan is named by the oid of its goal."""

from typing import NamedTuple

from fourdmem.storage import events, objects
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event

GOAL = "goal"
INBOX = "inbox"


class PlanRow(NamedTuple):
    id: int
    oid: str
    goal: str
    created: int
    used: int
    good: int
    bad: int
    retired: int

    @property
    def name(self) -> str:
        return self.oid[: objects.SHORT_OID]


def get(db: Connection, id_: int) -> PlanRow:
    goal = objects.get(db, id_)
    row = db.execute(
        "SELECT created, used, good, bad, retired FROM plans WHERE id = ?", (id_,)
    ).fetchone()
    return PlanRow(id_, goal.oid, goal.text, *row)


def find(db: Connection, goal: str) -> PlanRow | None:
    id_ = objects.find(db, objects.oid_of(GOAL, goal.encode()))
    return None if id_ is None else get(db, id_)


def inbox(db: Connection) -> int:
    """The id of the plan for notes without a goal, or 0."""
    return objects.find(db, objects.oid_of(GOAL, INBOX.encode())) or 0


def every(db: Connection) -> list[PlanRow]:
    """The most recently used first."""
    rows = db.execute("SELECT id FROM plans ORDER BY used DESC, id DESC").fetchall()
    return [get(db, id_) for (id_,) in rows if objects.intact(db, id_)]


def totals(db: Connection) -> tuple[int, int]:
    """How many plans there are, and how many notes they hold."""
    row = db.execute(
        "SELECT count(*), coalesce(sum(good + bad + retired), 0) FROM plans"
    ).fetchone()
    return row[0], row[1]


def agents(db: Connection) -> list[str]:
    """Those that have set a goal."""
    return [name for (name,) in db.execute("SELECT name FROM agents")]


def counts(db: Connection) -> list[tuple[int, int, int]]:
    """Each plan, with the number of its good and of its bad notes."""
    return db.execute("SELECT id, good, bad FROM plans").fetchall()


def last_goal_of(db: Connection, agent: str) -> str | None:
    row = db.execute("SELECT plan FROM agents WHERE name = ?", (agent,)).fetchone()
    return objects.get(db, row[0]).text if row else None


def open_plan(db: Connection, goal: str, time: int, agent: str | None = None) -> PlanRow:
    """Make or resume the plan for a goal. With an agent, it becomes that agent's current one."""
    id_ = objects.put(db, GOAL, goal.encode()).id
    events.record(db, Event(time, "goal", id_, None, {} if agent is None else {"agent": agent}))
    return get(db, id_)


def apply_goal(db: Connection, event: Event) -> None:
    assert event.plan is not None
    db.execute(
        "INSERT INTO plans (id, created, used) VALUES (:plan, :time, :time) ON CONFLICT DO UPDATE"
        " SET created = min(created, :time), used = max(used, :time)",
        {"plan": event.plan, "time": event.time},
    )
    if "agent" in event.data:
        db.execute("REPLACE INTO agents VALUES (?, ?)", (event.data["agent"], event.plan))


def remove(db: Connection, id_: int) -> bool:
    """Only for erasing. Says whether there was such a plan."""
    return db.execute("DELETE FROM plans WHERE id = ?", (id_,)).rowcount > 0
