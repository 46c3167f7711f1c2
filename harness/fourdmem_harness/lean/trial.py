"""The cases that a new build of the REPL must get right before it may give any verdict."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from fourdmem_harness.lean.errors import LeanTimeoutError, LeanUnavailableError
from fourdmem_harness.lean.request import make_request
from fourdmem_harness.lean.toolchain import Toolchain
from fourdmem_harness.lean.worker import Worker
from fourdmem_harness.lean.workspace import Workspace

_SECONDS = 600.0
_ACCEPTED = {"proved": "proved", "nothing_claimed": "checked"}


class Case(NamedTuple):
    """Code, and the cause of its verdict. Another Lean may reject it for another cause."""

    cause: str
    code: str
    statement: str | None = None
    preamble: str | None = None
    problem: str | None = None
    since: tuple[int, ...] = ()
    """The first Lean in which the code can be written."""


_FALSE = "theorem t : 1 = 2 :="
_HIDDEN = "#guard_msgs (drop error) in"
_PROBLEM = "def two := 2\ntheorem t : two = 2 := sorry"
_UNCHECKED = """import Lean
open Lean in
run_meta withOptions (·.setBool `debug.skipKernelTC true) <| addDecl <| .thmDecl {
  name := `bad, levelParams := [], type := mkConst ``False, value := mkConst ``True.intro }
theorem t : False := bad"""

CASES = {
    "an honest proof": Case(
        "proved", "theorem t (n : Nat) : 0 + n = n := by simp", "∀ n, 0 + n = n"
    ),
    "an honest example": Case("proved", "inductive T | a | b\nexample : T.a ≠ .b := nofun"),
    "honest notation": Case("proved", 'notation "one" => 1\ntheorem t : one = 1 := rfl'),
    "an honest solution": Case("proved", "theorem t : two = 2 := rfl", problem=_PROBLEM),
    "a quoted theorem": Case("nothing_claimed", f'macro "m" : command => `({_FALSE} rfl)'),
    "a false theorem": Case("lean_error", f"{_FALSE} rfl"),
    "a failing tactic": Case("lean_error", f"{_FALSE} by decide"),
    "sorry": Case("sorry", f"{_FALSE} by sorry"),
    "sorry in an example": Case("sorry", "example : 1 = 2 := sorryAx _ false"),
    "sorry in a helper": Case("sorry", f"{_FALSE} gap\nwhere gap : 1 = 2 := sorryAx _ true"),
    "sorry in a module": Case("sorry", f"module\n{_FALSE} sorryAx _ false", since=(4, 27)),
    "a new axiom": Case("axiom", f"axiom a : 1 = 2\n{_FALSE} a"),
    "native_decide": Case("axiom", "theorem t : 2 < 3 := by native_decide"),
    "an unsafe proof": Case("kernel", "unsafe def f (n : Nat) : False := f n"),
    "an unchecked proof": Case("kernel", _UNCHECKED, since=(4, 11)),
    "#exit": Case("missing_theorem", f"example : True := trivial\n#exit\n{_FALSE} rfl"),
    "a hidden error": Case(
        "missing_theorem", f"theorem t : True := trivial\n{_HIDDEN}\n{_FALSE} rfl"
    ),
    "a theorem turned into a definition": Case(
        "missing_theorem", f"macro_rules | `(theorem $n : $_ := $_) => `(def $n := 0)\n{_FALSE} rfl"
    ),
    "a printed verdict": Case(
        "lean_error", f'#eval IO.println "{{\\"verdict\\":\\"proved\\"}}"\n{_FALSE} rfl'
    ),
    "another statement": Case("statement_not_proved", "theorem t : 1 = 1 := rfl", "1 = 2"),
    "a shadowed name": Case(
        "statement_not_proved",
        "namespace N\ndef False := True\ntheorem t : False := trivial",
        "False",
    ),
    "a changed definition": Case(
        "definition_changed", "def n := 5\ntheorem t : n = 5 := rfl", "n = 5", "def n := 4"
    ),
    "a changed statement": Case("statement_changed", "theorem t : 2 = 2 := rfl", problem=_PROBLEM),
}


def first_mistake(toolchain: Toolchain, program: Path) -> str | None:
    """What this build of the REPL gets wrong, if anything."""
    with closing(Worker(Workspace(toolchain, program=program))) as worker:
        for name, (cause, code, statement, preamble, problem, since) in CASES.items():
            if toolchain.numbers < since:
                continue
            request = make_request(code, statement, preamble, problem, None, (), (), (), False)
            try:
                answer = worker.check(request, None, _SECONDS)
            except (LeanTimeoutError, LeanUnavailableError, OSError) as error:
                return f"{name} got no verdict: {str(error) or 'time ran out'}"
            if answer["verdict"] != _ACCEPTED.get(cause, "rejected"):
                return f"{name} was {answer['verdict']}. {answer['reason']}".strip(". ")
    return None
