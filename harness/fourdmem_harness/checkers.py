"""What a batch needs to know of a checker: how to call it, and which fields of a line it takes."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from fourdmem_harness.records import InputError, Record
from fourdmem_harness.verdict import Verdict

Claim = dict[str, Any]
"""The keywords of one check."""

RESPONSE_FIELDS = frozenset(
    (
        *("response", "responses", "resps", "completion", "completions", "messages"),
        *("output", "outputs", "generation", "generations", "rollouts"),
        *("generated_text", "generated_response", "generated_responses", "generated_solution"),
        *("model_output", "model_outputs", "model_response", "model_generation", "model_answer"),
        *("prediction", "predictions", "pred", "predicted_answer"),
    )
)
"""The names under which samplers write what a model said."""
_ALIKE = 0.75


def as_text(value: object) -> str:
    """A number is spelt out with all its digits."""
    if isinstance(value, (list, dict)):
        raise ValueError("text")
    return str(value)


def as_texts(value: object) -> str | list[str]:
    """One text, or a list of them. A list with a gap is refused, as a gap would read "None"."""
    if isinstance(value, list) and None not in value:
        return [as_text(each) for each in value]
    return as_text(value)


def as_named_texts(value: object) -> dict[str, str]:
    """A table gives every row all the names, with nothing under those that it lacks."""
    if not isinstance(value, dict):
        raise ValueError("an object")
    return {name: as_text(each) for name, each in value.items() if each is not None}


def as_choices(value: object) -> list[str] | dict[str, str]:
    """The options' values, as a list or by letter."""
    if isinstance(value, list):
        return [as_text(each) for each in value]
    return as_named_texts(value)


def as_number(value: Any) -> float:
    """From a number, or from its text, which is all that CSV has."""
    try:
        return float(as_text(value))
    except ValueError:
        raise ValueError("a number") from None


class Checker(NamedTuple):
    """A check, and the fields of a line that are its keywords."""

    check: Callable[..., Verdict]
    """A cluster needs it to pickle."""
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    shortcut: Callable[..., Verdict | None] | None = None
    """Like `check`, for what is settled sooner than it could be handed to a thread."""
    readers: Mapping[str, Callable[[Any], Any]] = {}
    """For the fields that are not text. A reader raises a ValueError that names what it needs."""

    def claim_of(self, record: Record) -> Claim:
        """Raises an InputError, which completes a sentence about the line, if it is in doubt."""
        if doubt := record.problem or _doubt(tuple(record.fields), self.required, self.optional):
            raise InputError(doubt)
        claim = {}
        for name in (*self.required, *self.optional):
            if (value := record.fields.get(name)) is not None:
                claim[name] = self.read(name, value)
            elif name in self.required:
                raise InputError(f'has no "{name}"')
        return claim

    def read(self, name: str, value: object) -> Any:
        """A field's value as the keyword `name` takes it."""
        try:
            return self.readers.get(name, as_text)(value)
        except ValueError as needed:
            found = "a list or an object" if isinstance(value, list | dict) else f"{value!r:.40}"
            raise InputError(f'has {found} as "{name}", where {needed} is needed') from None


def math_checker(timeout: float | None = None, **defaults: Any) -> Checker:
    """`check_math`, with `defaults` for the keywords that a line leaves out."""
    from fourdmem_harness.maths.check import DEFAULT_TIMEOUT, check_math, check_without_worker

    return Checker(
        partial(check_math, timeout=DEFAULT_TIMEOUT if timeout is None else timeout, **defaults),
        ("gold", "answer"),
        ("rel_tol", "choices"),
        partial(check_without_worker, **defaults),
        {"gold": as_texts, "rel_tol": as_number, "choices": as_choices},
    )


def lean_checker(check: Callable[..., Verdict]) -> Checker:
    """For `check_lean`, or a stand-in with its keywords, with the options already bound."""
    optional = ("statement", "preamble", "problem", "answers")
    return Checker(check, ("code",), optional, readers={"answers": as_named_texts})


@lru_cache(256)
def _doubt(names: tuple[str, ...], required: tuple[str, ...], optional: tuple[str, ...]) -> str:
    """Other fields are allowed, but not one that was likely meant to be graded."""
    absent = [name for name in (*required, *optional) if name not in names]
    for name in names:
        if name in required or name in optional:
            continue
        if "answer" in required and "answer" in names and name.casefold() in RESPONSE_FIELDS:
            return (
                f'has both "answer" and "{name}", so which to check is unclear; keep one as'
                ' "answer", or name the fields to `fourdmem grade`'
            )
        if meant := _misspelt(name, absent):
            return (
                f'has the unknown field "{name}"; write "{meant}", or rename it if it is not that'
            )
    return ""


def _misspelt(name: str, known: list[str]) -> str | None:
    from difflib import get_close_matches

    plain = name.strip().casefold()
    # "problem_id" is a field of its own.
    others = [each for each in known if not plain.startswith(f"{each}_")]
    return next(iter(get_close_matches(plain, others, 1, _ALIKE)), None)
