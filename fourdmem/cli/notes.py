"""The commands of the work loop."""

from argparse import Namespace
from pathlib import Path

from fourdmem.cli.inputs import text_argument, text_file
from fourdmem.cli.opening import on_memory
from fourdmem.cli.parser import Parser, Run
from fourdmem.memory.evidence import Claim, claim_of
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.verbs import goals as goal_verbs
from fourdmem.verbs import notes as note_verbs
from fourdmem.verbs import recall as recall_verbs

_KINDS = ("good", "bad")
_OID_HELP = "a note's id, or any unambiguous start of it"


def goal(parser: Parser) -> Run:
    parser.add_argument("text", nargs="?", type=text_argument, help="a goal, or the id of a plan")
    return on_memory(lambda memory, given: goal_verbs.goal(memory, given.text))


def goals(_: Parser) -> Run:
    return on_memory(lambda memory, _: goal_verbs.goals(memory))


def status(_: Parser) -> Run:
    return on_memory(lambda memory, _: goal_verbs.status(memory))


def store(parser: Parser) -> Run:
    parser.add_argument("text", type=text_argument, help="the note; - reads stdin")
    parser.add_argument("--kind", choices=_KINDS, help="decide in place of the judge")
    parser.add_argument(
        "--at", metavar="LANDMARK", type=text_argument, help="the room to keep it in (or x,y,z)"
    )
    parser.add_argument("--time", metavar="ISO", help="when it happened (UTC if no zone is given)")
    parser.add_argument("--replaces", metavar="OID", help="retire that note from recall")
    parser.add_argument("--lean", metavar="FILE", help="check this Lean file as evidence")
    parser.add_argument("--statement", type=text_argument, help="what the Lean file must prove")
    parser.add_argument("--preamble", metavar="FILE", help="trusted Lean that the statement uses")
    parser.add_argument("--project", metavar="DIR", help="the Lake project to check in")
    parser.add_argument(
        "--gold", type=text_argument, help="check --answer against this, as evidence"
    )
    parser.add_argument("--answer", type=text_argument, help="the answer to check")
    return on_memory(
        lambda memory, given: note_verbs.store(
            memory,
            given.text,
            kind=given.kind,
            time=given.time,
            replaces=given.replaces,
            at=given.at,
            claim=_claim(given),
        )
    )


def _claim(given: Namespace) -> Claim | None:
    lean, preamble = (name and text_file(name) for name in (given.lean, given.preamble))
    project = given.project and str(Path(given.project).absolute())
    return claim_of(lean, given.statement, preamble, project, given.gold, given.answer)


def judge(parser: Parser) -> Run:
    parser.add_argument("oid", help=_OID_HELP)
    parser.add_argument("kind", choices=_KINDS)
    return on_memory(lambda memory, given: note_verbs.judge(memory, given.oid, given.kind))


def recall(parser: Parser) -> Run:
    parser.add_argument(
        "query", nargs="?", type=text_argument, help="a question; none resumes the work"
    )
    parser.add_argument("--kind", choices=_KINDS, default="good", help="bad shows the junk")
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET, help="tokens, at most")
    parser.add_argument("--all-goals", action="store_true", help="search every plan")
    parser.add_argument("--as-of", metavar="ISO", help="answer as the store stood then")
    return on_memory(
        lambda memory, given: recall_verbs.recall(
            memory,
            given.query,
            kind=given.kind,
            budget=given.budget,
            all_goals=given.all_goals,
            as_of=given.as_of,
        )
    )


def cas(parser: Parser) -> Run:
    parser.add_argument("oid", help=_OID_HELP)
    return on_memory(lambda memory, given: note_verbs.cas(memory, given.oid))


def recheck(_: Parser) -> Run:
    return on_memory(lambda memory, _: note_verbs.recheck(memory))
