"""Every verb, in random order, against a model made of dicts."""

import io
import itertools
import json
import tempfile
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from fourdmem import Memory
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.language.tokens import count_tokens
from fourdmem.memory.evidence import MathClaim

GOALS = st.sampled_from(["fix the flaky login test", "write a poem about cats"])
TEXTS = st.sampled_from(
    [
        "The session cookie expires before the redirect.",
        "I saw cats on screen.",
        "Redis keeps keys for thirty seconds on the runners.",
        "Whiskers rhymes with nothing useful.",
        "明天下午更换数据库密码",
        "Froze the clock;\ntwo hundred runs passed.",
    ]
)
KINDS = st.sampled_from(["good", "bad"])
NAMES = st.sampled_from(["attic", "cellar"])
STEPS = {"e": (0, 1), "w": (0, -1), "n": (1, 1), "s": (1, -1), "up": (2, 1), "down": (2, -1)}
EVERYTHING = 4000


class Kept(NamedTuple):
    w: int
    retired: bool = False
    standing: str | None = None


def shown(ties, goal, kind):
    return {
        (text, kept.w)
        for (plan, text), kept in ties.items()
        if plan == goal and not kept.retired and (kept.w > 0) == (kind == "good")
    }


def seen(got):
    return {(note.text, note.w) for note in got.notes}


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name, "store")
        self.clock = itertools.count(1_767_225_600)
        self.memory = self.open(self.folder)
        self.goal, self.cell = "inbox", (8, 8, 4, 1)
        self.ties, self.oids, self.landmarks, self.paths, self.facts = {}, {}, {}, {}, {}
        self.principles, self.past = {}, []

    def open(self, folder):
        return Memory(folder, now_fn=self.clock.__next__)

    def teardown(self):
        self.memory.close()
        self.scratch.cleanup()

    def stored(self, note, text, told=None):
        """The judge may choose only for a text that is new to the plan."""
        earlier = self.ties.get((self.goal, text))
        if told is not None:
            assert note.w == told
        elif earlier:
            assert note.w == earlier.w
        else:
            assert 1 <= abs(note.w) <= 7 and (note.w > 0 or self.goal != "inbox")
        self.ties[self.goal, text] = Kept(note.w, False, earlier and earlier.standing)
        assert self.oids.setdefault(text, note.oid) == note.oid

    @rule(goal=GOALS)
    def set_goal(self, goal):
        self.memory.goal(goal)
        self.goal = goal

    @rule(text=TEXTS, kind=st.none() | KINDS)
    def store(self, text, kind):
        self.stored(self.memory.store(text, kind=kind), text, {"good": 8, "bad": -8}.get(kind))

    @rule(text=TEXTS)
    def store_verified(self, text):
        self.stored(self.memory.store(text, claim=MathClaim("2", "2")), text, 8)
        self.ties[self.goal, text] = Kept(8, False, "verified")

    @precondition(lambda self: self.landmarks)
    @rule(text=TEXTS, data=st.data())
    def store_at(self, text, data):
        name = data.draw(st.sampled_from(sorted(self.landmarks)))
        note = self.memory.store(text, at=name)
        assert note.cell[:3] == self.landmarks[name]
        self.stored(note, text)

    @precondition(lambda self: self.oids)
    @rule(text=TEXTS, data=st.data())
    def replace(self, text, data):
        old = data.draw(st.sampled_from(sorted(self.oids)))
        self.stored(self.memory.store(text, kind="good", replaces=self.oids[old]), text, 8)
        for (plan, each), kept in list(self.ties.items()):
            if each == old != text and not kept.retired:
                self.ties[plan, old] = kept._replace(retired=True)
                if kept.w > 0:
                    self.ties.setdefault((plan, text), self.ties[self.goal, text])

    @precondition(lambda self: self.oids)
    @rule(kind=KINDS, data=st.data())
    def judge(self, kind, data):
        text = data.draw(st.sampled_from(sorted(self.oids)))
        note = self.memory.judge(self.oids[text][:8], kind)
        kept = self.ties.get((self.goal, text), Kept(0, False, note.standing))
        self.ties[self.goal, text] = kept._replace(w=8 if kind == "good" else -8)

    @precondition(lambda self: self.oids)
    @rule(data=st.data())
    def forget(self, data):
        text = data.draw(st.sampled_from(sorted(self.oids)))
        oid = self.oids.pop(text)
        self.memory.forget(oid[:8])
        for ties in (self.ties, *(ties for _, ties in self.past)):
            for key in [key for key in ties if key[1] == text]:
                del ties[key]
        with pytest.raises(NotFoundError):
            self.memory.cas(oid)

    @rule(text=TEXTS)
    def import_a_note(self, text):
        done = self.memory.import_file(
            io.BytesIO(json.dumps({"text": text, "kind": "bad"}).encode())
        )
        assert done.notes == ((self.goal, text) not in self.ties)
        if done.notes:
            (note,) = [n for n in self.memory.recall(kind="bad").notes if n.text == text]
            self.stored(note, text, -8)

    @rule(query=st.none() | TEXTS, budget=st.integers(40, 120), all_goals=st.booleans())
    def recall(self, query, budget, all_goals):
        got = self.memory.recall(query, budget=budget, all_goals=all_goals)
        assert got.tokens == count_tokens(got.text) <= budget
        allowed = {
            self.oids[text]
            for plan, _ in self.ties
            for text, _ in shown(self.ties, plan, "good")
            if all_goals or plan == self.goal or (self.goal, text) not in self.ties
        }
        assert {note.oid for note in got.notes} <= allowed

    @rule()
    def note_the_time(self):
        self.past.append((datetime.fromtimestamp(next(self.clock), UTC), dict(self.ties)))

    @precondition(lambda self: self.past)
    @rule(kind=KINDS, data=st.data())
    def recall_the_past(self, kind, data):
        moment, ties = data.draw(st.sampled_from(self.past))
        got = self.memory.recall(kind=kind, as_of=moment, this_goal=True, budget=EVERYTHING)
        assert seen(got) == shown(ties, self.goal, kind)

    @rule(direction=st.sampled_from(sorted(STEPS)))
    def step(self, direction):
        axis, change = STEPS[direction]
        cell = list(self.cell)
        cell[axis] += change
        inside = 0 <= cell[axis] < (16, 16, 8)[axis]
        with nullcontext() if inside else pytest.raises(BadInputError):
            self.memory.palace.step(direction)
            self.cell = tuple(cell)

    @rule(cell=st.tuples(*[st.sampled_from([0, 7])] * 3, st.sampled_from([-7, 1, 7])))
    def go(self, cell):
        self.memory.palace.go(",".join(map(str, cell)))
        self.cell = cell

    @rule()
    def ascend_and_descend(self):
        self.memory.palace.ascend()
        assert self.memory.palace.cell == (*self.cell[:3], self.cell[3] + 1)
        self.memory.palace.descend()

    @rule(name=NAMES)
    def mark(self, name):
        self.memory.palace.mark(name)
        self.landmarks[name] = self.cell[:3]

    @rule(name=NAMES)
    def save_and_follow_a_path(self, name):
        self.memory.palace.save_path(name, ["0,0,0", "7,7,7"])
        followed = self.memory.palace.follow(name)
        path, got = followed.path, followed.shown
        self.paths[name] = path.rooms
        assert path.rooms == [(0, 0, 0), (7, 7, 7)] and got.tokens <= 512
        self.cell = (7, 7, 7, self.cell[3])

    @rule()
    def look_and_slice(self):
        live = shown(self.ties, self.goal, "good") | shown(self.ties, self.goal, "bad")
        got = self.memory.palace.look().shown
        assert seen(got) <= live and got.tokens <= 256
        assert all(note.cell[:3] == self.cell[:3] and note.w >= self.cell[3] for note in got.notes)
        flat = self.memory.palace.slice(8, budget=EVERYTHING)
        assert seen(flat.shown) == {(text, w) for text, w in live if w == 8}

    @rule(text=st.sampled_from(["Never guess.", "Test first."]))
    def assert_or_retract_a_principle(self, text):
        if text in self.principles:
            self.memory.palace.retract_principle(self.principles.pop(text))
        else:
            self.principles[text] = self.memory.palace.assert_principle(text).oid

    @rule(subject=st.sampled_from(["ana", "bo"]), place=NAMES)
    def learn(self, subject, place):
        self.memory.facts.learn(subject, "sleeps_in", place, replace=True)
        self.facts[subject] = place

    @rule()
    def recheck(self):
        assert not any(each.changed or each.undecided for each in self.memory.recheck())

    @rule()
    def gc_and_fsck(self):
        self.memory.gc()
        assert self.memory.fsck().problems == []

    @rule()
    def reopen(self):
        self.memory.close()
        self.memory = self.open(self.folder)

    @rule()
    def export_gives_the_same_notes(self):
        exported = "\n".join(map(json.dumps, self.memory.export())).encode()
        with self.open(tempfile.mkdtemp(dir=self.scratch.name)) as copy:
            copy.import_file(io.BytesIO(exported))
            for kind in ("good", "bad"):
                texts = {note.text for note in copy.recall(kind=kind, budget=EVERYTHING).notes}
                assert texts == {text for text, _ in shown(self.ties, self.goal, kind)}

    @invariant()
    def the_store_agrees_with_the_model(self):
        memory = self.memory
        for kind in ("good", "bad"):
            got = memory.recall(kind=kind, budget=EVERYTHING, this_goal=True)
            assert seen(got) == shown(self.ties, self.goal, kind)
            assert all(n.standing == self.ties[self.goal, n.text].standing for n in got.notes)
        assert (memory.status().goal, memory.status().notes) == (self.goal, len(self.ties))
        assert all(memory.cas(oid) == text.encode() for text, oid in self.oids.items())
        assert memory.palace.cell == self.cell
        assert {mark.name: mark.room for mark in memory.palace.landmarks()} == self.landmarks
        assert {path.name: path.rooms for path in memory.palace.paths()} == self.paths
        assert {rule.text for rule in memory.palace.principles()} == set(self.principles)
        assert {
            name: memory.facts.ask(name, "sleeps_in").answer for name in self.facts
        } == self.facts


TestEveryVerb = Machine.TestCase
TestEveryVerb.settings = settings(
    max_examples=25,
    stateful_step_count=40,
    # Shrinking a failure takes many minutes.
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
