"""Turn a caller's arguments into what repl/Repl/Check.lean reads, refusing bad input."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from fourdmem_harness.lean.errors import LeanInputError
from fourdmem_harness.lean.process import Json

MAX_BYTES = 16 << 20
MAX_TACTICS = 32
INFOTREES = ("full", "tactics", "original", "substantive")

_T = TypeVar("_T")

_HEADER = re.compile(r"\s*(theorem|lemma|example)\s")
_OPEN_PROOF = re.compile(r"(:=\s*(by\s*)?(sorry\s*)?)?\Z")
_UNWRITTEN_PROOF = re.compile(r":=(\s*by)?\Z")
_LAST_DOCSTRING = re.compile(r"^/--(?:(?!-/).)*-/\s*\Z", re.DOTALL | re.MULTILINE)
_COMMENT_OR_BLOCK = re.compile(
    r"^[ \t]*(?:/-(?:(?!-/).)*-/|--[^\n]*)"
    r"|(?P<indent>^[ \t]*)?(?P<fence>```+|~~~+)[ \t]*(?P<language>[\w-]*)[^\n`]*\n"
    r"(?P<code>(?:^[ \t]*/-(?:(?!-/).)*-/|.)*?)(?:(?P<close>(?P=fence))[`~]*[ \t]*$|\Z)",
    re.DOTALL | re.MULTILINE,
)
"""A fence inside a Lean comment, as in a docstring, neither opens a block nor closes one."""


class Lemma(NamedTuple):
    """Code that a check builds on. It is checked again each time, like the code itself."""

    code: str
    preamble: str | None = None


def make_request(
    code: str,
    statement: str | None,
    preamble: str | None,
    problem: str | None,
    answers: Mapping[str, str] | None,
    lemmas: Iterable[Lemma | str],
    tactics: Iterable[str],
    allow_axioms: Iterable[str],
    native_decide: bool,
    infotree: str | None = None,
) -> Json:
    """The fields that a check keeps through all its steps."""
    code = source_text(code, "code")
    given = source_text(preamble or "", "preamble", may_be_empty=True)
    if statement is not None:
        statement = source_text(statement, "statement")
    if problem is not None:
        if statement is not None or given.strip():
            raise LeanInputError("a problem holds its own statement and definitions: give it alone")
        # Prompts end where the proof is to begin.
        given = _UNWRITTEN_PROOF.sub(r"\g<0> sorry", source_text(problem, "problem").rstrip())
    elif statement is not None and _HEADER.match(statement):
        header = _OPEN_PROOF.sub("", statement.rstrip(), count=1)
        given = problem = f"{given}\n{header} := sorry"
        statement = None
    else:
        # Data sets cut a file just before its theorem, and so after that theorem's docstring.
        given = _LAST_DOCSTRING.sub("", given)
    if answers and problem is None:
        raise LeanInputError("answers need a problem")
    if not isinstance(answers, Mapping | None):
        raise LeanInputError("the answers must map the name of a hole to its gold term")
    if problem is not None or statement is not None:
        code = lean_block(code)
    tried = [source_text(tactic, "tactic") for tactic in _several(tactics)]
    if len(tried) > MAX_TACTICS:
        raise LeanInputError(f"at most {MAX_TACTICS} tactics can be tried at once")
    return {
        "code": code,
        "given": given,
        "isProblem": problem is not None,
        "lemmas": [_texts(lemma) for lemma in _several(lemmas)],
        "statement": statement,
        "answers": [
            [source_text(hole, "name of a hole"), source_text(gold, f"answer for {hole}")]
            for hole, gold in (answers or {}).items()
        ],
        "tactics": tried,
        "infotree": check_infotree(infotree),
        "allowAxioms": _several(allow_axioms),
        "nativeDecide": bool(native_decide),
    }


def check_infotree(detail: str | None) -> str | None:
    """Refuses a level of detail that info trees do not have."""
    if detail is not None and detail not in INFOTREES:
        raise LeanInputError(f'"infotree" must be one of {", ".join(INFOTREES)}')
    return detail


def lean_block(reply: str) -> str:
    """The last Lean block of a Markdown reply, else its last unlabelled one, else all of it."""
    if "```" not in reply and "~~~" not in reply:
        return reply
    blocks = [found for found in _COMMENT_OR_BLOCK.finditer(f"{reply}\n") if found["fence"]]
    labelled = [block for block in blocks if block["language"].lower().startswith("lean")]
    plain = [block for block in blocks if not block["language"] and block["close"]]
    if not (chosen := labelled or plain):
        # A completion of a prompt that opened the block only closes it.
        return reply[: blocks[0].start()] if blocks and not blocks[0]["language"] else reply
    return re.sub(f"(?m)^{chosen[-1]['indent'] or ''}", "", chosen[-1]["code"])


def source_text(text: object, role: str, *, may_be_empty: bool = False) -> str:
    """The text as an editor shows it. Lean would take a byte-order mark for a token, and would
    not end a comment at a lone CR."""
    if not isinstance(text, str):
        raise LeanInputError(f"the {role} must be text, not {type(text).__name__}")
    text = text.removeprefix("\ufeff")
    if not (may_be_empty or text.strip()):
        raise LeanInputError(f"the {role} is empty")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise LeanInputError(f"the {role} is not UTF-8 text") from None
    if size > MAX_BYTES:
        raise LeanInputError(f"the {role} is over the limit of 16 MiB")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _several(values: Iterable[_T]) -> list[_T]:
    return [values] if isinstance(values, str | Lemma) else [*values]  # type: ignore[list-item]


def _texts(lemma: Lemma | str) -> list[str]:
    code, preamble = Lemma(lemma) if isinstance(lemma, str) else lemma
    before = _LAST_DOCSTRING.sub("", source_text(preamble or "", "lemma", may_be_empty=True))
    return [*filter(None, [before]), source_text(code, "lemma")]
