"""Are the verdicts on maths answers right, and how many right answers go without a reward?"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from fourdmem_evals.datasets import DataSet, Record
from fourdmem_evals.results import US, Measured, Score
from fourdmem_evals.stats import share
from fourdmem_harness.maths import check_math
from fourdmem_harness.pool import cores
from fourdmem_harness.verdict import Verdict

BASELINE = "Math-Verify"
PLAIN_LOOP = r"""
import json, logging, re, sys
from math_verify import *
logging.disable()
for case in map(json.loads, sys.stdin):
    gold, kinds = case["gold"], [LatexExtractionConfig(), ExprExtractionConfig()]
    if re.fullmatch(r"\$?[A-E]\$?", gold):
        gold, kinds = gold.strip("$"), [StringExtractionConfig(tuple("ABCDE")), *kinds]
    elif not re.search(r"\$|\\[(\[]|\\boxed", gold):
        gold = f"${gold}$"
    print(json.dumps(verify(parse(gold, kinds), parse(case["answer"], kinds))))
"""
"""The library at its best: a gold gets the delimiters it needs, and an option is a string."""

_ACCEPTED = {
    "true": {"true"},
    "false": {"false"},
    "error": {"error"},
    "not-true": {"false", "timeout", "error"},
}
_MISSES_SHOWN = 10

Pair = tuple[str, str]


def run(data: DataSet) -> Measured:
    """A record with `needs` is right only given more than the gold, and is left out."""
    cases = [case for case in data.records if not case.fields.get("needs")] or data.records
    expected = [_label(case, "expected") for case in cases]
    pairs = [(case.text("gold"), case.text("answer")) for case in cases]
    with ThreadPoolExecutor(cores()) as threads:
        checked = list(threads.map(lambda pair: check_math(*pair), pairs))
        verdicts = [each.verdict.value for each in checked]
        scores = _scores(US, expected, verdicts)
        # The built-in sets were written to test our rules, so they are no fair comparison.
        if not data.name.startswith("built-in"):
            runaway = {pair for pair, got in zip(pairs, checked, strict=True) if _ran_away(got)}
            tame = list(dict.fromkeys(pair for pair in pairs if pair not in runaway))
            shares = [tame[n :: cores()] for n in range(cores())]
            plain = {k: v for each in threads.map(_plain_verdicts, shares) for k, v in each.items()}
            scores += _scores(BASELINE, expected, [plain.get(pair, "timeout") for pair in pairs])
    misses = [
        f"{case.text('id', f'record {number}')}: {verdict}, labelled {label}"
        for number, (case, label, verdict) in enumerate(
            zip(cases, expected, verdicts, strict=True), 1
        )
        if verdict not in _ACCEPTED[label]
    ]
    return Measured(scores, remarks=misses[:_MISSES_SHOWN])


def _ran_away(verdict: Verdict) -> bool:
    """Math-Verify has no limit on memory, and some such pairs escape its limit on time."""
    return verdict.verdict == "timeout" or any(
        limit in verdict.reason for limit in ("MiB of memory", "an exponent over")
    )


def _plain_verdicts(pairs: list[Pair]) -> dict[Pair, str]:
    """From a process of its own, since its time-out needs a main thread."""
    lines = "".join(json.dumps({"gold": gold, "answer": answer}) + "\n" for gold, answer in pairs)
    command = [sys.executable, "-P", "-c", PLAIN_LOOP]
    loop = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return dict(zip(pairs, loop.stdout.split(), strict=True))


def _label(case: Record, name: str) -> str:
    label = str(case.fields.get(name)).lower()
    if label not in _ACCEPTED:
        raise case.error(f'needs true, false, "error" or "not-true" as "{name}"')
    return label


def _scores(system: str, expected: list[str], verdicts: list[str]) -> list[Score]:
    pairs = list(zip(expected, verdicts, strict=True))
    right = [got for label, got in pairs if label == "true"]
    losses = {
        "wrongly true": [got == "true" for label, got in pairs if label != "true"],
        "right answers lost": [got != "true" for got in right],
        "wrongly false": [got == "false" for got in right],
    }
    return [
        share("right verdicts", system, [got in _ACCEPTED[label] for label, got in pairs]),
        *(share(name, system, items, better="lower") for name, items in losses.items() if items),
    ]
