"""The tools. Each docstring is all that the model reads of one, and costs it tokens every turn."""

import subprocess
from contextlib import suppress
from typing import ClassVar, Literal, NamedTuple

from fourdmem.agent.program import own_command
from fourdmem.api import Memory
from fourdmem.errors import BadInputError, UnavailableError
from fourdmem.memory.evidence import claim_of
from fourdmem.results import Kind
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.verbs import facts, goals, notes, palace, paths, principles, recall, upkeep
from fourdmem.verbs.reply import Reply

_PAGE_CHARACTERS = 20_000
_FACTS_LISTED = 40


class Policy(NamedTuple):
    """What the user chose when starting the server. The model cannot change it."""

    allow_exec: bool = False
    project: str | None = None


class Tools:
    """One connection's tools, with its own goal and position."""

    agents_running: ClassVar[set["subprocess.Popen[str]"]] = set()

    def __init__(self, memory: Memory, policy: Policy) -> None:
        self._memory = memory
        self._policy = policy

    def goal(self, text: str | None = None) -> Reply:
        """Set the goal, or resume a plan by its goal or id."""
        return goals.goal(self._memory, text)

    def note(self, text: str) -> Reply:
        """Store a note in the room where you stand."""
        return palace.note(self._memory, text)

    def store(
        self,
        text: str,
        kind: Kind | None = None,
        replaces: str | None = None,
        lean: str | None = None,
        statement: str | None = None,
        gold: str | None = None,
        answer: str | None = None,
    ) -> Reply:
        """Keep a note. replaces: id it corrects. Verify it by lean code, or gold and answer."""
        if lean is not None:
            self._require_safe_lean()
        project = None if lean is None else self._policy.project
        claim = claim_of(lean, statement, None, project, gold, answer)
        return notes.store(self._memory, text, kind=kind, replaces=replaces, claim=claim)

    def judge(self, oid: str, kind: Kind) -> Reply:
        """Overrule a note's judgment."""
        return notes.judge(self._memory, oid, kind)

    def recall(
        self,
        query: str | None = None,
        kind: Kind = "good",
        budget: int = DEFAULT_BUDGET,
        all_goals: bool = False,
        as_of: str | None = None,
    ) -> Reply:
        """Notes that answer query; with none, what you need to resume."""
        return recall.recall(
            self._memory, query, kind=kind, budget=budget, all_goals=all_goals, as_of=as_of
        )

    def cas(self, oid: str, start: int = 0) -> Reply:
        """A note's exact text."""
        text, stop = self._memory.cas(oid).decode(), start + _PAGE_CHARACTERS
        if not 0 <= start < len(text):
            raise BadInputError(f"start must be from 0 to {len(text) - 1}")
        more = f"\n(cut at {stop} of {len(text)} characters: go on with start={stop})"
        return Reply(text[start:stop] + (more if stop < len(text) else ""), None)

    def forget(self, oid: str) -> Reply:
        """Erase a note for good."""
        return upkeep.forget(self._memory, oid)

    def go(self, place: str) -> Reply:
        """Go to a landmark or x,y,z."""
        return palace.go(self._memory, place)

    def step(self, direction: Literal["n", "s", "e", "w", "up", "down"]) -> Reply:
        """Move one room."""
        return palace.step(self._memory, direction)

    def follow(self, name: str) -> Reply:
        """Recall along a saved path."""
        return paths.follow(self._memory, name)

    def look(self) -> Reply:
        """This room's notes."""
        return palace.look(self._memory)

    def ascend(self) -> Reply:
        """See only surer notes."""
        return palace.ascend(self._memory)

    def descend(self) -> Reply:
        """See less sure notes, then junk."""
        return palace.descend(self._memory)

    def slice(
        self,
        w: int | None = None,
        epoch: str | None = None,
        principle: str | None = None,
        echo: int = 0,
    ) -> Reply:
        """Notes at valence w (-8..8). epoch: YYYY-MM."""
        return palace.slice_(self._memory, w, epoch=epoch, principle=principle, echo=echo)

    def mark(self, name: str | None = None, path: bool = False) -> Reply:
        """Name this room, or the path just walked."""
        if path:
            return paths.path_save(self._memory, name or "")
        return palace.mark(self._memory, name)

    def fact(
        self,
        action: Literal["learn", "replace", "contradict", "ask", "who", "list"],
        subject: str = "",
        relation: str = "",
        object: str = "",
        at: str | None = None,
    ) -> Reply:
        """Triples that age. contradict spares object. at: YYYY-MM."""
        memory = self._memory
        if at is not None and action not in ("ask", "who"):
            raise BadInputError("at goes with ask and who")
        match action:
            case "learn" | "replace":
                return facts.learn(memory, subject, relation, object, replace=action == "replace")
            case "contradict":
                return facts.contradict(memory, subject, relation, keep=object or None)
            case "ask":
                return facts.ask(memory, subject, relation, at=at)
            case "who":
                return facts.who(memory, relation, object, at=at)
            case "list":
                return facts.list_facts(
                    memory, subject or None, relation or None, limit=_FACTS_LISTED
                )

    def principle_assert(self, text: str) -> Reply:
        """Keep a rule for all goals."""
        return principles.principle_assert(self._memory, text)

    def principle_list(self) -> Reply:
        """The standing rules."""
        return principles.principle_list(self._memory)

    def harness_math_verify(self, gold: str, answer: str) -> Reply:
        """Does answer equal gold?"""
        from fourdmem.verbs.maths import math_verify

        return math_verify(gold, answer)

    def harness_lean(
        self, code: str, statement: str | None = None, preamble: str | None = None
    ) -> Reply:
        """Check Lean 4 code, and that it proves statement."""
        from fourdmem.verbs.lean import lean

        self._require_safe_lean()
        return lean(code, statement=statement, preamble=preamble, project=self._policy.project)

    def harness_mini_swe(self, task: str, model: str | None = None) -> Reply:
        """Run a coding agent on task."""
        self._require_exec("the agent runs shell commands as the user")
        store = str(self._memory.engine.database.folder)
        options = ["--store", store, "--agent", "mini-swe", *(["--model", model] if model else [])]
        # A process of its own: its libraries print, and change the environment.
        with subprocess.Popen(
            [*own_command(), "harness", "mini-swe", "--yolo", "--task", "-", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as agent:
            self.agents_running.add(agent)
            result, errors = agent.communicate(task)
            self.agents_running.discard(agent)
        return Reply(result.strip() or errors.strip().rpartition("\n")[2], None, agent.returncode)

    def _require_safe_lean(self) -> None:
        from fourdmem_harness.lean import is_confined

        if not is_confined():
            self._require_exec("Lean code can run programs, and cannot be confined on this system")

    def _require_exec(self, why: str) -> None:
        if not self._policy.allow_exec:
            raise UnavailableError(f"refused: {why}. The user must start me with --allow-exec")


def stop_agents() -> None:
    for agent in Tools.agents_running.copy():
        with suppress(ProcessLookupError):
            agent.terminate()
