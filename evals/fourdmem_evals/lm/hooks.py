"""The functions that the task files name: loading the questions, and marking an answer."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from fourdmem.language.tokens import count_tokens
from fourdmem_evals.datasets import DataSet, read_data
from fourdmem_evals.jobs import built_in_problems, shipped
from fourdmem_evals.lm.prompts import prompts
from fourdmem_harness import Outcome, check_math

LEAST_F1 = 0.5

Doc = dict[str, Any]


def built_in(task: str) -> DataSet:
    return built_in_problems() if task == "math" else shipped(task)[0]


def load(
    asks: str, condition: str = "none", data: str | None = None, most: int | None = None, **_: Any
) -> dict[str, Any]:
    """Takes a task's metadata, into which lm-eval also mixes the model's arguments."""
    from datasets import Dataset

    found = prompts(asks, condition, read_data(Path(data)) if data else built_in(asks), most)
    # Held in memory: lm-eval would cache a mapped file, and ask an earlier run's prompts.
    return {"test": Dataset.from_list([prompt._asdict() for prompt in found])}


def mark_cats(doc: Doc, results: list[str | None]) -> dict[str, float]:
    said = [word for word in _words(results[0]) if word in ("yes", "no")]
    return _marks(doc, said[:1] == [doc["gold"]])


def mark_recall(doc: Doc, results: list[str | None]) -> dict[str, float]:
    """Right from a word F1 of one half, so that neither a stray word nor an essay passes."""
    said, gold = Counter(_words(results[0])), Counter(_words(doc["gold"]))
    f1 = 2 * (said & gold).total() / max(1, said.total() + gold.total())
    return _marks(doc, f1 >= LEAST_F1) | {"f1": f1}


def mark_maths(doc: Doc, results: list[str | None]) -> dict[str, float]:
    return _marks(doc, check_math(doc["gold"], results[0] or "").verdict == Outcome.TRUE)


def _marks(doc: Doc, right: bool) -> dict[str, float]:
    return {"acc": float(right), "prompt_tokens": count_tokens(doc["text"])}


def _words(text: str | None) -> list[str]:
    words = re.findall(r"[^\W_]+", (text or "").casefold())
    return [word for word in words if word not in ("a", "an", "the")]
