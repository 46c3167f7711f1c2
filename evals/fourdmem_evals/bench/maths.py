"""Maths checks through the command line, against a script that calls Math-Verify."""

import json
import random
import sys
from collections.abc import Iterator
from itertools import count, cycle, islice

from fourdmem_evals.bench.measure import (
    FOURDMEM,
    Row,
    Setup,
    command_seconds,
    run_command,
    seconds,
)
from fourdmem_evals.tasks.maths import PLAIN_LOOP, Pair

PEER = "Math-Verify"
_CHECK = (*FOURDMEM, "harness", "math-verify")
_PLAIN_ONCE = (
    "import sys; from math_verify import parse, verify\n"
    "print(verify(parse(sys.argv[1]), parse(sys.argv[2])))"
)
_PLAIN_LOOP = "import sys; sys.stdin = open(sys.argv[1], encoding='utf-8')" + PLAIN_LOOP


def run(setup: Setup) -> Iterator[Row]:
    for name, gold, answer, bar in (
        ("one check of numbers", "1/2", "0.5", 3),
        ("one symbolic check", "$(x+1)^2$", "$x^2+2x+1$", None),
    ):
        repeat = setup.size("repeat", 5)
        ours = command_seconds([*_CHECK, "--gold", gold, "--answer", answer], repeat)
        theirs = command_seconds([sys.executable, "-c", _PLAIN_ONCE, gold, answer], repeat)
        yield Row(name, ours, "s", PEER, theirs, bar)
    lines = setup.size("symbolic", 2000)
    yield _batch(setup, "textbook answers", list(islice(textbook_pairs(), lines)), 2)
    yield _batch(setup, "random formulas", list(islice(random_pairs(), lines // 2)), 2)
    solutions = list(islice(_solutions(setup), setup.size("lines", 20_000)))
    yield _batch(setup, "GSM8K solutions", solutions, 5)
    real = map(json.loads, setup.data_file("math/real.jsonl").read_bytes().splitlines())
    pairs = [(case["gold"], case["answer"]) for case in islice(real, setup.size("lines", 20_000))]
    yield _batch(setup, "competition answers", pairs, 5)


def _batch(setup: Setup, name: str, pairs: list[Pair], bar: float) -> Row:
    file = setup.scratch / "batch.jsonl"
    records = ({"id": n, "gold": gold, "answer": answer} for n, (gold, answer) in enumerate(pairs))
    file.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    ours = seconds(lambda: run_command([*_CHECK, "--batch", file]))
    theirs = seconds(lambda: run_command([sys.executable, "-c", _PLAIN_LOOP, file]))
    return Row(f"batch of {len(pairs):,} {name}", ours, "s", PEER, theirs, bar)


def _solutions(setup: Setup) -> Iterator[Pair]:
    """The file over and over, with every line made distinct."""
    lines = setup.data_file("math/gsm8k.jsonl").read_bytes().splitlines()
    for number, case in enumerate(cycle(map(json.loads, lines))):
        yield case["gold"], f"Attempt {number}.\n{case['answer']}"


def textbook_pairs() -> Iterator[Pair]:
    """The usual kinds of symbolic answer, with ever new numbers. Every other answer is wrong."""
    dice = random.Random(0)
    for number in count():
        a, b, c = (dice.randint(2, 99) for _ in range(3))
        slip = number % 2
        gold, answer = dice.choice(
            [
                (f"(x+{a})(x-{b})", f"x^2+{a}x-{b}x-{a * b + slip}"),
                (rf"\sqrt{{{a * a * b}}}", rf"{a + slip}\sqrt{{{b}}}"),
                (rf"\frac{{{a}\pi}}{{{b}}}", rf"\frac{{{a * c + slip}}}{{{b * c}}}\pi"),
                (rf"\frac{{1}}{{x}}+\frac{{{a}}}{{y}}", rf"\frac{{y+{a + slip}x}}{{xy}}"),
                (f"y={a}x+{b}", f"{a * c}x-{c}y+{b * c + slip}=0"),
                (rf"\ln {a * b}", rf"\ln {a}+\ln {b + slip}"),
                (rf"[-{a},{b}]\cup({b},\infty)", rf"[-{a + slip},\infty)"),
                (rf"{a}\sin 2x", rf"{2 * a + slip}\sin x\cos x"),
            ]
        )
        yield f"${gold}$", rf"So the answer is $\boxed{{{answer}}}$."


def random_pairs() -> Iterator[Pair]:
    """Formulas whose shapes seldom repeat, so that little is gained by caching a parse."""
    dice = random.Random(0)

    def formula(depth: int) -> str:
        if not depth:
            return dice.choice([str(dice.randint(2, 99)), "x", "y", f"{dice.randint(2, 9)}x"])
        form = dice.choice(["{}+{}", "{}-({})", r"\frac{{{}}}{{{}}}", r"\sqrt{{{}}}", "({})^2"])
        return form.format(formula(depth - 1), formula(dice.randrange(depth)))

    for number in count():
        left, right = formula(2), formula(2)
        yield f"${left}+{right}$", rf"$\boxed{{{right}+{left}{'+1' * (number % 2)}}}$"
