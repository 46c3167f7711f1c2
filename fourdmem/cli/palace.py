"""The commands of the palace."""

from fourdmem.cli.inputs import text_argument
from fourdmem.cli.opening import on_memory
from fourdmem.cli.parser import Parser, Run
from fourdmem.errors import BadInputError
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.verbs import palace as verbs
from fourdmem.verbs import paths as path_verbs

_PLACE_HELP = "a landmark, x,y,z[,w], or a note's id"


def note(parser: Parser) -> Run:
    parser.add_argument("text", type=text_argument, help="the note; - reads stdin")
    parser.add_argument("--kind", choices=("good", "bad"), help="decide in place of the judge")
    return on_memory(lambda memory, given: verbs.note(memory, given.text, kind=given.kind))


def go(parser: Parser) -> Run:
    parser.add_argument("place", nargs="+", type=text_argument, help=_PLACE_HELP)
    return on_memory(lambda memory, given: verbs.go(memory, " ".join(given.place)))


def step(parser: Parser) -> Run:
    parser.add_argument("direction", help="n, s, e, w, up or down")
    return on_memory(lambda memory, given: verbs.step(memory, given.direction))


def ascend(_: Parser) -> Run:
    return on_memory(lambda memory, _: verbs.ascend(memory))


def descend(_: Parser) -> Run:
    return on_memory(lambda memory, _: verbs.descend(memory))


def look(_: Parser) -> Run:
    return on_memory(lambda memory, _: verbs.look(memory))


def mark(parser: Parser) -> Run:
    parser.add_argument("name", nargs="*", type=text_argument, help="none lists the landmarks")
    return on_memory(
        lambda memory, given: verbs.mark(memory, " ".join(given.name) if given.name else None)
    )


def slice_(parser: Parser) -> Run:
    parser.add_argument("w", nargs="?", type=valence, help="-8 to +8; by default the agent's")
    parser.add_argument("--epoch", metavar="YYYY-MM", help="only notes of that month (UTC)")
    parser.add_argument(
        "--principle", type=text_argument, help="only notes close to it: its id, or its words"
    )
    parser.add_argument(
        "--echo", type=int, default=0, metavar="N", help="only rooms on paths followed N times"
    )
    _add_budget(parser)
    return on_memory(
        lambda memory, given: verbs.slice_(
            memory,
            given.w,
            epoch=given.epoch,
            principle=given.principle,
            echo=given.echo,
            budget=given.budget,
        )
    )


def valence(text: str) -> int:
    try:
        return int(text.removeprefix("w="))
    except ValueError:
        raise BadInputError(f"a valence is a whole number from -8 to +8, not {text!r}") from None


def path_save(parser: Parser) -> Run:
    parser.add_argument("name", type=text_argument)
    parser.add_argument(
        "stops",
        nargs="*",
        type=text_argument,
        help=f"each {_PLACE_HELP}; none saves the rooms walked since the last path",
    )
    return on_memory(lambda memory, given: path_verbs.path_save(memory, given.name, given.stops))


def path_list(_: Parser) -> Run:
    return on_memory(lambda memory, _: path_verbs.path_list(memory))


def follow(parser: Parser) -> Run:
    parser.add_argument("name", nargs="+", type=text_argument, help="a saved path")
    _add_budget(parser)
    return on_memory(
        lambda memory, given: path_verbs.follow(memory, " ".join(given.name), budget=given.budget)
    )


def reorganize(_: Parser) -> Run:
    return on_memory(lambda memory, _: verbs.reorganize(memory))


def _add_budget(parser: Parser) -> None:
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET, help="tokens, at most")
