"""What a store's agents find their way by. An import adds to it, and never changes it."""

from fourdmem.storage import paths, places, plans
from fourdmem.storage.database import Connection


class Bearings:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self._goals = {
            agent: plans.last_goal_of(db, agent)
            for (agent,) in db.execute("SELECT name FROM agents")
        }
        self._cells = {
            agent: places.position_of(db, agent).cell
            for (agent,) in db.execute("SELECT agent FROM positions")
        }
        self._landmarks = places.landmarks(db)
        self._paths = paths.every(db)

    def restore(self, now: int) -> None:
        db = self._db
        for agent, goal in self._goals.items():
            if goal and goal != plans.last_goal_of(db, agent):
                plans.open_plan(db, goal, now, agent)
        for agent, cell in self._cells.items():
            if cell != places.position_of(db, agent).cell:
                places.move(db, agent, cell, now, afresh=True)
        for landmark in sorted(set(self._landmarks) - set(places.landmarks(db))):
            places.mark(db, landmark, now)
        for path in self._paths:
            if path.oid != paths.get(db, path.name).oid:
                paths.save(db, path.name, path.rooms, now)
