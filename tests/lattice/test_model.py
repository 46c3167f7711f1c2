"""The Lean model of goal, store, judge and recall, against the real `Memory` and `Page`."""

import json
import random
from itertools import count

import pytest

from fourdmem import Memory
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.language.tokens import count_tokens
from fourdmem.render.lines import plain_line
from fourdmem.render.page import Page
from fourdmem.storage import objects

GOALS = ["prove the Hilbert curve bijective", "bake sourdough bread", "fix the SQLite lock error"]
TEXTS = [
    "Each turn of the Hilbert curve is an involution.",
    "The Gray code flips one bit at a time.",
    "Feed the starter twelve hours before mixing the dough.",
    "WAL mode lets readers go on while one writer holds the lock.",
    "I saw cats on screen.",
    "Lovely weather today, how was your weekend?",
    "My aunt collects stamps, lol.",
]
KINDS = ["good", "bad"]
LANDMARKS = {"hall": "1,2,3", "attic": "9,9,7", "cellar": "15,0,0"}
REMARKS = ["so that every page has a last line"]

MODEL = f"""
def texts : List Text := {json.dumps(TEXTS)}
def goals : List Plan := {json.dumps([*GOALS, "inbox"])}

/-- After each operation: every text's cell in the current plan, both kinds of recall, and the
texts that come back, from whatever plan, when they are asked for in their own words. -/
def observe (s : State) : List Op → List (List String)
  | [] => []
  | op :: rest =>
    let s := s.apply op
    let free : Tokens Text := ⟨fun _ => 0, fun _ => 0⟩
    let recall (kind : Kind) := orNull reprStr (s.recall ⟨texts, free, 0, []⟩ kind)
    let answers := texts.filter fun text =>
      s.recall ⟨[text], free, 0, goals.map (·, text)⟩ != some []
    [toString (texts.map (orNull cellJson <| s.cellOf s.plan ·)), recall .good, recall .bad,
      reprStr answers] :: observe s rest
"""


class Player:
    """Does random things to a `Memory`, and tells each as an operation of the model."""

    def __init__(self, memory, seed):
        self.memory, self.draw = memory, random.Random(seed)
        self.goal, self.ids, self.tied = "inbox", {}, set()
        for name, room in LANDMARKS.items():
            memory.palace.go(room)
            memory.palace.mark(name)

    def act(self):
        return self.draw.choices([self.set_goal, self.store, self.judge], [2, 6, 3])[0]()

    def set_goal(self):
        self.goal = self.draw.choice([*GOALS, "inbox"])
        named = self.draw.choice([self.goal, self.ids.get(self.goal, self.goal)])
        self.ids[self.goal] = self.memory.goal(named).plan.name
        return f".goal {json.dumps(self.goal)}"

    def store(self):
        text, kind = self.draw.choice(TEXTS), self.draw.choice([None, None, None, *KINDS])
        known = (self.goal, text) in self.tied
        # Landmarks give one text different rooms in different plans.
        at = None if known else self.draw.choice([None, *LANDMARKS])
        x, y, z, w = self.memory.store(text, kind=kind, at=at).cell
        # The model hears only what it leaves open. For the rest it gets a guess that is wrong.
        if known:
            x, w = 15 - x, -w
        elif kind or self.goal == "inbox":
            w = -3
        self.tied.add((self.goal, text))
        told = f"(some .{kind})" if kind else "none"
        return f".store {json.dumps(text)} ⟨⟨{x}, {y}, {z}, {w}⟩, by decide⟩ {told}"

    def judge(self):
        text, kind = self.draw.choice(TEXTS), self.draw.choice(KINDS)
        oid = objects.oid_of(objects.NOTE, text.encode())
        if any(text == known for _, known in self.tied):
            self.memory.judge(oid, kind)
            self.tied.add((self.goal, text))
        else:
            with pytest.raises(NotFoundError):
                self.memory.judge(oid, kind)
        return f".judge {json.dumps(text)} .{kind}"

    def observe(self):
        good, bad = (
            {
                note.text: list(note.cell)
                for note in self.memory.recall(kind=kind, this_goal=True).notes
            }
            for kind in KINDS
        )
        cells = [(good | bad).get(text) for text in TEXTS]
        answers = {text for text in TEXTS if text in self.memory.recall(text).text}
        return [cells, *([text for text in TEXTS if text in each] for each in (good, bad, answers))]

    def recall_tightly(self):
        query, budget = self.draw.choice([None, *TEXTS]), self.draw.randint(50, 90)
        got = self.memory.recall(query, budget=budget, this_goal=True)
        assert count_tokens(got.text) <= budget
        return {note.oid for note in got.notes}


@pytest.mark.parametrize("seed", range(12))
def test_memory_and_the_model_agree_after_every_operation(ask_lean, store_path, seed):
    ops, seen, tight = [], [], []
    with Memory(store_path, now_fn=count(1_767_225_600).__next__) as memory:
        player = Player(memory, seed)
        for _ in range(50):
            ops.append(player.act())
            tight.append(player.recall_tightly())
            seen.append(player.observe())
    [modelled] = ask_lean(f"observe {{}} [{', '.join(ops)}]", given=MODEL)
    assert seen == modelled
    for shown, (_, good, _, _) in zip(tight, modelled, strict=True):
        assert shown <= {objects.oid_of(objects.NOTE, text.encode()) for text in good}
    assert any(tight)
    assert any(good and bad for _, good, bad, _ in seen)
    assert any(set(answers) - set(good) for _, good, _, answers in seen)


def packed(budget, lines):
    try:
        page = Page(budget, remarks=REMARKS)
    except BadInputError:
        return None
    for line in lines:
        page.add(line)
    return [int(text.split()[0]) for text in page.finish().text.splitlines()[:-1]]


def test_a_page_takes_the_lines_that_the_model_packs(ask_lean):
    draw = random.Random(0)
    lines = [plain_line(f"{n}{' word' * draw.randrange(25)}") for n in range(12)]
    # Lines that are said to be smaller than they are leave the work to the final count.
    claimed = [line._replace(tokens=line.tokens - draw.choice([0, 0, 2])) for line in lines]
    closing = 200 - Page(200, remarks=REMARKS).room
    [modelled] = ask_lean(
        "(List.range 200).map fun budget => orNull toString (pack tokens budget (List.range 12))",
        given=f"""
def tokens : Tokens Nat where
  line n := {[line.tokens for line in claimed]}[n]!
  reply lines := {closing} + (lines.map ({[line.tokens for line in lines]}[·]!)).sum""",
    )
    assert [packed(budget, claimed) for budget in range(200)] == modelled
    assert (modelled[0], modelled[-1]) == (None, list(range(12)))
