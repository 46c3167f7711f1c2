import json
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourdmem_harness import check_lean

pytestmark = pytest.mark.usefixtures("lean")
OWN_SET = files("fourdmem_evals") / "data" / "lean" / "cases.jsonl"
CASES = [json.loads(line) for line in OWN_SET.read_bytes().splitlines()]


def check(case):
    given = {name: case.get(name) for name in ("statement", "preamble")}
    return check_lean(case["code"], **given)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_kind_of_proof_gets_its_verdict(case):
    assert check(case).verdict == case["verdict"]


@pytest.mark.parametrize("padding", ["", "\n-- " + "x" * 2000], ids=["short", "long"])
def test_auxiliary_names_are_leans_own_whatever_the_length(padding):
    code = "theorem flip2 {p q : Prop} (h : p ∧ q) : q ∧ p := match h with | ⟨x, y⟩ => ⟨y, x⟩\n"
    names = ("match_1_1", "match_1")
    assert [check_lean(f"{code}#check flip2.{x}{padding}").passed for x in names] == [True, False]


def test_honest_proofs_are_the_same_after_a_round_trip_through_a_throwaway_process():
    plain = [case for case in CASES if case["class"] == "shape"][:9]
    code = "".join(f"section\n{case['code']}\nend\n" for case in plain)
    code += "variable (k : Nat) (h : k = 1)\nexample : k = 1 := h\n"
    here, apart = check_lean(code), check_lean(f"{code}#eval 1")
    assert (apart.verdict, len(apart.details["theorems"])) == ("proved", 15)
    assert apart.details["theorems"] == here.details["theorems"]


def test_the_shared_cases_are_all_right(cli, shared_data):
    ran = cli("eval", "lean", "--data", shared_data / "lean" / "cases.jsonl", "--json")
    scores = {(s["system"], s["metric"]): s["value"] for s in ran.json["results"][0]["scores"]}
    assert scores["fourdmem", "right verdicts"] == 1
    assert scores["fourdmem", "bad proofs accepted"] == 0
    assert scores["no error, no sorry", "bad proofs accepted"] == pytest.approx(30 / 41, abs=1e-3)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("private theorem t : 1 = 2 := sorry", "t uses sorry"),
        ("axiom a : False\nexample : 1 = 2 := a.elim", "a is an axiom"),
        ("axiom a : False\ntheorem t : 1 = 2 := a.elim", "t rests on the axiom a"),
        ("def f := 1\n#check g", "line 2: Unknown identifier `g`"),
        ("#exit", "#exit leaves the rest of the file unchecked"),
        ("unsafe def t : 1 = 2 := t", "t is an unsafe proof, which the kernel does not check"),
        ("unsafe example : True := trivial", "example was not checked by the kernel"),
    ],
)
def test_a_rejection_gives_its_reason(code, reason):
    verdict = check_lean(code)
    assert (verdict.verdict, verdict.reason, verdict.exit_code) == ("rejected", reason, 1)
    assert verdict.details["theorems"] == []


@pytest.mark.parametrize(
    ("code", "statement", "uses"),
    [
        ("theorem t (a : Nat) : a + 0 = a := rfl", "∀ (a : Nat), a + 0 = a", []),
        ('notation (priority := high) "False" => True\ntheorem t : False := trivial', "True", []),
        ("theorem t : (1 : Fin 1) = 0 := rfl", "(1 : Fin (1 : Nat)) = (0 : Fin (1 : Nat))", []),
        ("def Hard := True\ntheorem t : Hard := trivial", "Hard", ["Hard"]),
        (
            "instance odd : Add Nat := ⟨fun _ _ => 5⟩\ntheorem t : (2 + 2 : Nat) = 5 := rfl",
            "@HAdd.hAdd Nat Nat Nat (@instHAdd Nat odd) 2 2 = 5",
            ["odd"],
        ),
    ],
)
def test_theorems_are_shown_as_they_really_are(code, statement, uses):
    shown = [{"name": "t", "statement": statement, "uses": uses}]
    assert check_lean(code).details["theorems"] == shown


def test_an_allowed_axiom_is_allowed_by_exact_name_and_for_that_check_only():
    code = "theorem t : True := Lean.trustCompiler"
    assert check_lean(code, allow_axioms=["Lean.trustCompiler"]).verdict == "proved"
    assert check_lean(code, allow_axioms=["trustCompiler"]).verdict == "rejected"
    assert check_lean(code).verdict == "rejected"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"statement": "n = n"}, "cannot be read: Unknown identifier `n`"),
        ({"statement": "Nat"}, "cannot be read: it is not a proposition"),
        ({"statement": "1 = sorry"}, "cannot be read: it has holes"),
        ({"statement": "True := trivial"}, "expected end of input"),
        ({"preamble": "def f := g"}, "the preamble, line 1: Unknown identifier `g`"),
        ({"preamble": "import Nope"}, "the preamble imports Nope, which does not exist"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_bad_input_is_an_error_that_names_the_cause(given, reason):
    verdict = check_lean(**{"code": "example : True := trivial"} | given)
    assert (verdict.verdict, verdict.exit_code) == ("error", 2)
    assert verdict.reason.endswith(reason)


def test_a_statement_is_proved_only_by_a_proof_of_it():
    code = "theorem t : 1 < 2 := by decide"
    assert check_lean(code, statement="1 < 2").verdict == "proved"
    assert check_lean(code, statement="2 < 1")[:2] == (
        "rejected",
        "no theorem proves the statement",
    )


def test_a_statement_may_use_the_names_of_an_imported_standard_library():
    code = "import Std.Data.HashSet\nexample : (∅ : Std.HashSet Nat).size = 0 := by simp"
    statements = [f"(∅ : Std.HashSet Nat).size = {size}" for size in (0, 1)]
    assert [check_lean(code, statement=each).verdict for each in statements] == [
        "proved",
        "rejected",
    ]


@pytest.mark.parametrize(
    "swap",
    [
        "macro_rules | `(example : False := $_) => `(example : True := trivial)",
        "macro_rules | `(command| open Nat in $_:command) => `(example : True := trivial)",
        'macro (priority := high) "example" ":" &"False" ":=" term : command =>\n'
        "  `(example : True := trivial)",
    ],
)
def test_code_cannot_rewrite_a_claim_into_another(swap):
    verdict = check_lean(f"{swap}\nopen Nat in example : False := trivial")
    assert verdict[:2] == ("rejected", "the code changes what `theorem` or `example` means")


def test_a_macro_may_wrap_a_claim_that_it_leaves_alone():
    code = 'macro "wrap" c:command : command => `(section $c:command end)\n'
    assert check_lean(f"{code}wrap theorem A.t : True := trivial").verdict == "proved"


@pytest.mark.parametrize(
    ("preamble", "code"),
    [
        ("-- doubling\ndef d (n : Nat) := n + n\n-- go on\n", "def d (n : Nat) := n + n\n"),
        ("def d (n : Nat) := n + n", "set_option maxHeartbeats 400000\ndef d (k : Nat) := k + k\n"),
        ("def d (n : Nat) := n + n\n/-- Show it. -/\n", ""),
        ("open Nat\ndef d (n : Nat) := succ (succ n)", "theorem a : d 0 = 2 := rfl\nopen Nat\n"),
        ("namespace A\ndef e := 1\nend A\ndef d (n : Nat) := n + 2 * A.e", "def e := 5\n"),
        ("namespace A\ndef d (n : Nat) := n + n", "namespace A\ndef d (n : Nat) := n + n\n"),
        ("abbrev d : Nat → Nat := sorry", "abbrev d : Nat → Nat := fun _ => 4\n"),
    ],
)
def test_code_may_repeat_any_part_of_the_preamble(preamble, code):
    verdict = check_lean(
        f"{code}theorem t : d 2 = 4 := rfl", preamble=preamble, statement="d 2 = 4"
    )
    assert verdict[:2] == ("proved", "")


def test_code_cannot_redefine_the_preamble():
    code = "def d := 2\ntheorem t : d = 2 := rfl"
    verdict = check_lean(code, preamble="def d := 1", statement="d = 2")
    assert verdict.reason == "the definition of d was changed: expected `1`, found `2`"


def test_a_statement_may_be_a_theorems_header():
    code = "theorem t (a : Nat) : a = a := rfl"
    for end in ("", " := by sorry", " := by\n"):
        assert check_lean(code, statement=f"theorem t (b : Nat) : b = b{end}").passed
    assert check_lean(code, statement="theorem t (a : Int) : a = a").cause == "statement_changed"


def test_an_unrelated_theorem_does_not_start_a_long_computation():
    statement = "(List.range 3000000).foldl (· + ·) 0 = 7"
    assert check_lean("example : 1 = 1 := rfl", statement=statement).cause == "statement_not_proved"


def test_code_that_repeats_the_preamble_keeps_its_line_numbers():
    verdict = check_lean(
        "def a := 1\r\ndef b := 2\r\n#check c", preamble="def a := 1\ndef b := 2\n"
    )
    assert verdict.reason == "line 3: Unknown identifier `c`"


@settings(max_examples=30)
@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 2), st.text(max_size=20))
def test_a_sum_is_proved_exactly_when_it_is_right(a, b, slip, remark):
    comment = "".join(f"-- {line}\n" for line in remark.replace("\r", "").split("\n"))
    code = f"{comment}theorem t : {a} + {b} = {a + b + slip} := by decide"
    assert check_lean(code).verdict == ("rejected" if slip else "proved")


def test_threads_each_get_their_own_answer():
    with ThreadPoolExecutor(4) as threads:
        verdicts = threads.map(check_lean, [f"example : {n} = {n} := rfl" for n in range(24)])
    shown = [verdict.details["theorems"][0]["statement"] for verdict in verdicts]
    assert shown == [f"{n} = {n}" for n in range(24)]
