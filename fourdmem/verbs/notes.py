"""Storing notes, recalling them and reviewing them."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from fourdmem.api import Memory
from fourdmem.caller import Caller, option
from fourdmem.errors import BadInputError
from fourdmem.memory.evidence import claim_of, lean_text
from fourdmem.render.secrets import masked
from fourdmem.results import Kind, Note, NoteType, Slice
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.times import read_moment, to_iso, to_ticks
from fourdmem.verbs import ADDS, READS, Arg, Reply, Tool, verb

_REASON_WIDTH = 200
_LISTED_WIDTH = 300
_PAGE_CHARACTERS = 20_000

Oid = Annotated[str, Arg("a note's id, or any unambiguous start of it", for_model="a note's id")]
NoteText = Annotated[str, Arg("the note; - reads stdin", source="text", for_model="stands alone")]
Budget = Annotated[int, Arg("tokens, at most")]
InPlan = Annotated[
    str | None,
    Arg(
        "act in the plan with that goal or id, without moving to it",
        "GOAL_OR_ID",
        "text",
        for_model="act in that plan",
    ),
]

Uses = Annotated[
    Sequence[str], Arg("build on this verified note's Lean", "OID", for_model="ids of lemmas")
]


@verb(
    "store",
    Tool(ADDS, "Call on learning what you would need after losing context.", always_loaded=True),
)
def store(
    memory: Memory,
    caller: Caller,
    text: NoteText,
    *,
    type: Annotated[
        NoteType | None, Arg("what it is; a typed note is good", for_model="else inferred")
    ] = None,
    kind: Annotated[
        Kind | None, Arg("decide in place of the judge", for_model="else judged")
    ] = None,
    replaces: Annotated[
        str | None, Arg("the note that it corrects, in any plan", "OID", for_model="id it corrects")
    ] = None,
    goal: InPlan = None,
    at: Annotated[
        str | None, Arg("the room to keep it in (or x,y,z)", "LANDMARK", "text", "cli")
    ] = None,
    time: Annotated[
        str | None, Arg("when it happened (UTC if no zone is given)", "ISO", only="cli")
    ] = None,
    run: Annotated[
        str | None,
        Arg("run this as evidence; exit 0 verifies", "COMMAND", for_model="command that proves it"),
    ] = None,
    lean: Annotated[
        str | None,
        Arg("check this Lean file as evidence", "FILE", "file", for_model="code that proves it"),
    ] = None,
    statement: Annotated[str | None, Arg("what lean must prove", source="text")] = None,
    preamble: Annotated[
        str | None, Arg("Lean that the statement uses", "FILE", "file", "cli")
    ] = None,
    uses: Uses = (),
    project: Annotated[Path | None, Arg("the Lake project to check in", "DIR", only="cli")] = None,
    gold: Annotated[str | None, Arg("a known right answer", source="text")] = None,
    answer: Annotated[str | None, Arg("checked against gold", source="text")] = None,
) -> Reply:
    """Judge a note and keep it."""
    folder = None if project is None else str(project.absolute())
    if lean is not None:
        caller.require_safe_lean()
        folder = folder or caller.project
    if run is not None:
        caller.require_exec("run starts a shell command as the user")
    claim = claim_of(lean, statement, preamble, folder, gold, answer, uses)
    note = memory.store(
        text,
        kind=kind,
        type=type,
        time=time,
        replaces=replaces,
        at=at,
        claim=claim,
        run=run,
        goal=goal,
    )
    line = _decided(note) + ("" if at is None else ", at {},{},{}".format(*note.cell))
    if time is not None and to_ticks(read_moment(time)) > to_ticks(note.time):
        line += f", dated now since {option('time')} is in the future"
    if note.attempt is None:
        return Reply(line, note_json(note))
    from fourdmem_harness import Outcome, Verdict

    verdict = Verdict(Outcome(note.attempt.verdict), note.attempt.reason, cause=note.attempt.cause)
    line += f"; {_outcome(verdict.verdict, verdict.reason)}"
    data = note_json(note) | verdict.to_json()
    if note.evidence and note.evidence != note.attempt:
        line += "; its earlier pass stands"
        data["earlier_pass"] = note.evidence.checked
    return Reply(line, data, verdict.exit_code)


@verb(
    "recall",
    Tool(READS, "Call first, to resume; and with a query before repeating work.", True),
)
def recall(
    memory: Memory,
    query: Annotated[
        str | None,
        Arg(
            "a question; none resumes the work", source="text", for_model="a question", literal=True
        ),
    ] = None,
    *,
    kind: Annotated[Kind, Arg("bad shows the junk")] = "good",
    budget: Budget = DEFAULT_BUDGET,
    all_goals: Annotated[bool, Arg("treat all plans alike")] = False,
    this_goal: Annotated[bool, Arg("leave other plans out")] = False,
    as_of: Annotated[
        str | None, Arg("answer as the store stood then", "ISO", for_model="ISO time")
    ] = None,
    goal: InPlan = None,
) -> Reply:
    """The slice that answers a question, or resumes the work."""
    got = memory.recall(
        query,
        kind=kind,
        budget=budget,
        all_goals=all_goals,
        this_goal=this_goal,
        as_of=as_of,
        goal=goal,
    )
    return Reply(got.text, slice_json(got), 0 if got.answered else 1)


@verb("judge", Tool(ADDS, "Correct a wrong judgment, or close a to-do."))
def judge(
    memory: Memory,
    oid: Oid,
    kind: Annotated[
        Literal["good", "bad", "done"],
        Arg("bad keeps it out of recall; done closes a to-do", for_model="bad hides it"),
    ],
    *,
    goal: InPlan = None,
) -> Reply:
    """Overrule the judge on one note."""
    if kind == "done":
        return done(memory, oid)
    before = {each.plan: each.kind for each in memory.find(oid)}
    note = memory.judge(oid, kind, goal=goal)
    line = _decided(note) + ("" if note.plan in before else f", and now in plan {note.plan} too")
    if others := [plan for plan, was in before.items() if plan != note.plan and was != kind]:
        line += f"; still {before[others[0]]} in plan {', '.join(map(str, others))}"
        line += f": name it with {option('goal')} to judge it there"
    return Reply(line, note_json(note) | ({"unchanged_in": others} if others else {}))


@verb("done")
def done(memory: Memory, oid: Oid) -> Reply:
    """Close a to-do."""
    note = memory.done(oid)
    return Reply(f"{note.short_oid} done", note_json(note))


@verb("list")
def list_notes(
    memory: Memory,
    *,
    type: Annotated[NoteType | None, Arg("only notes of that type")] = None,
    kind: Annotated[Kind, Arg("bad lists the junk")] = "good",
    file: Annotated[str | None, Arg("only notes that cite that file or folder", "PATH")] = None,
    since: Annotated[str | None, Arg("only notes from then on", "TIME")] = None,
    by: Annotated[str | None, Arg("only that agent's notes", "AGENT")] = None,
    stale: Annotated[bool, Arg("only notes whose cited code has changed")] = False,
    all_goals: Annotated[bool, Arg("of every plan")] = False,
) -> Reply:
    """List notes for a person to review, with no budget."""
    from fourdmem.render.lines import listed_line

    notes = memory.list(
        type=type, kind=kind, file=file, since=since, by=by, stale=stale, all_goals=all_goals
    )
    lines = (listed_line(note, _LISTED_WIDTH, with_plan=all_goals) for note in notes)
    data = [note_json(n) | {"text": n.text, "time": to_iso(to_ticks(n.time))} for n in notes]
    return Reply("\n".join(lines) or "no such notes", data)


@verb("cas", Tool(READS, "Read a cut note whole."))
def cas(
    memory: Memory,
    caller: Caller,
    oid: Oid,
    *,
    start: Annotated[int, Arg("first character", only="mcp")] = 0,
    lean: Annotated[bool, Arg("the Lean code of its evidence", for_model="its proof")] = False,
) -> Reply:
    """Print a note's exact bytes."""
    data = lean_text(memory.engine, oid).encode() if lean else memory.cas(oid)
    text, stop = data.decode(), start + _PAGE_CHARACTERS
    if caller.interface != "mcp":
        return Reply(data, {"text": text, "size": len(data)}, exact=True)
    if not 0 <= start < len(text):
        raise BadInputError(f"start must be from 0 to {len(text) - 1}")
    more = f"\n(cut at {stop} of {len(text)} characters: go on with start={stop})"
    return Reply(masked(text, start, stop) + (more if stop < len(text) else ""), None)


@verb("recheck")
def recheck(
    memory: Memory,
    *,
    run: Annotated[bool, Arg("also show and run the commands that were stored here")] = False,
    project: Annotated[
        Path | None, Arg("the Lake project for imported evidence that needs one", "DIR")
    ] = None,
) -> Reply:
    """Run the stored evidence again."""
    every = memory.recheck(run=run, project=project)
    results = [result for result in every if not result.skipped]
    changed = sum(result.changed for result in results)
    undecided = sum(result.undecided for result in results)
    lines = [
        f"{result.note.short_oid} was {result.before}, now {_outcome(result.after, result.reason)}"
        for result in results
        if result.changed or result.undecided
    ]
    lines += [_outcome(f"{r.note.short_oid} not run", r.reason) for r in every if r.skipped]
    lines.append(f"{len(results)} rechecked, {changed} changed, {undecided} undecided")
    notes = [
        note_json(result.note)
        | {"before": result.before, "verdict": result.after, "reason": result.reason}
        for result in every
    ]
    data = {"changed": changed, "undecided": undecided, "notes": notes}
    return Reply("\n".join(lines), data, 1 if changed else 3 if undecided else 0)


def note_json(note: Note) -> dict[str, Any]:
    data = {"oid": note.oid, "kind": note.kind, "w": note.w, "cell": list(note.cell)}
    names = ("standing", "type", "author", "source", "done", "plan", "changed")
    if note.cites:
        data["cites"] = [asdict(each) for each in note.cites]
    return data | {name: value for name in names if (value := getattr(note, name))}


def slice_json(shown: Slice) -> dict[str, Any]:
    notes = [note_json(note) | {"text": note.text} for note in shown.notes]
    return {"text": shown.text, "tokens": shown.tokens, "notes": notes}


def _decided(note: Note) -> str:
    """What was decided about a note, in as few tokens as will say it."""
    hint = "" if note.kind == "good" else ", kept out of recall"
    return f"{note.short_oid} {note.kind} w={note.w:+}{hint}"


def _outcome(verdict: str, reason: str) -> str:
    return f"{verdict}: {' '.join(masked(reason).split())[:_REASON_WIDTH]}" if reason else verdict
