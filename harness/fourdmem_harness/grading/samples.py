"""Find the fields of a sampler's file, and turn its rows into samples to check."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from fourdmem_harness.checkers import RESPONSE_FIELDS, Checker, Claim
from fourdmem_harness.completions import responses_in
from fourdmem_harness.grading.tables import structured
from fourdmem_harness.records import InputError, Record

_GOLDS = frozenset(
    (
        *("gold", "golds", "gold_answer", "ground_truth", "groundtruth", "gt", "gts", "gt_answer"),
        *("target", "reference", "reference_answer", "standard_answer", "true_answer"),
        *("expected_answer", "correct_answer"),
    )
)
_EITHER = frozenset(("answer", "answers", "final_answer", "solution"))
"""In some files these hold the gold, and in others what the model said."""
_CODE = frozenset(("code", "full_code", "proof", "proofs"))
_PROBLEM_IDS = ("problem_id", "question_id", "task_id", "prompt_id", "problem_idx", "doc_id")
_QUESTIONS = ("problem", "question", "prompt", "input", "query")
_ROW_IDS = ("id", "idx", "index", "unique_id", "name")
_ROWS_LOOKED_AT = 20
_ABSENT: Any = object()


class Fields(NamedTuple):
    """The names of a file's fields. `a.b` is the field `b` of the object `a`."""

    gold: str | None = None
    response: str | None = None
    problem: str | None = None
    """A Lean problem file. `a+b` joins two fields."""
    group: str | None = None
    """Rows with the same value here are samples of one problem."""


class Sample(NamedTuple):
    """One response to check."""

    record: Record
    number: int
    """Among the responses of its row, from 1."""
    name: Any
    """The value of the row's group field."""
    problem: str
    """The same for all samples of a problem, in any file."""
    claim: Claim
    response: str


class Samples:
    """The samples of a file. A row that holds none comes as a `Record` with a `problem`."""

    def __init__(self, records: Iterable[Record], given: Fields, checker: Checker) -> None:
        head, self._records = _head(_unwrapped(iter(records), given))
        if {"doc_id", "resps", "target"} <= head[0].keys():
            self._records = _lm_eval_rows(self._records)
            gold = given.gold or (None if given.problem else "target")
            given = given._replace(gold=gold, response=given.response or "resps")
        self.fields = _detect(head, given)
        self._checker = checker
        self._said = checker.required[-1]
        self._group_is_given = given.group is not None
        response = self.fields.response or ""
        self._optional = [
            name
            for name in (("answers",) if given.problem else checker.optional)
            if name != response.partition(".")[0]
        ]

    def __iter__(self) -> Iterator[Sample | Record]:
        for row, record in enumerate(self._records):
            try:
                yield from self._samples(record, row)
            except InputError as error:
                yield record._replace(problem=str(error))

    def _samples(self, record: Record, row: int) -> Iterator[Sample]:
        if record.problem:
            raise InputError(record.problem)
        fields, values = self.fields, record.fields
        responses = self._responses(_required(values, fields.response))
        claim = self._key(values)
        if self._group_is_given:
            name = _required(values, fields.group)
        elif (name := _find(values, fields.group)) is _ABSENT:
            name = None
        problem = f"row {row}" if name is None else _spelt(name)
        if not self._group_is_given:
            # Ids start again in each data set, but the golds differ.
            problem = claim["problem"] if fields.problem else f"{problem}\0{_spelt(claim['gold'])}"
        for number, response in enumerate(responses, 1):
            yield Sample(record, number, name, problem, {**claim, self._said: response}, response)

    def _responses(self, value: object) -> list[str]:
        try:
            if responses := responses_in(value):
                return responses
            raise ValueError("an empty list")
        except ValueError as error:
            raise InputError(f'has {error} as "{self.fields.response}"') from None

    def _key(self, values: dict[str, Any]) -> Claim:
        """What the responses of a row are held to."""
        read, fields = self._checker.read, self.fields
        claim = {}
        for name in self._optional:
            if values.get(name) is not None and (name != "choices" or _are_options(values[name])):
                claim[name] = read(name, values[name])
        gold = _required(values, fields.gold) if fields.gold else None
        if not fields.problem:
            claim["gold"] = read("gold", "" if gold is None or gold != gold else gold)
            return claim
        parts = (_required(values, name) for name in fields.problem.split("+"))
        problem = "\n".join(read("problem", part or "") for part in parts)
        # miniF2F's JSON Lines end a statement where its proof would begin.
        if re.search(r":=\s*(by)?\s*$", problem[-200:]):
            problem = f"{problem.rstrip()} sorry\n"
        return claim | {"problem": problem} | ({"answers": read("answers", gold)} if gold else {})


def _are_options(value: object) -> bool:
    """A sampler's own `choices` may be anything, such as an API's replies."""
    if isinstance(value, dict):
        return all(len(str(letter)) == 1 for letter in value)
    return isinstance(value, list) and not any(isinstance(each, list | dict) for each in value)


def _spelt(value: object) -> str:
    """A data frame may turn 18 into 18.0, which is still the same id or gold."""
    return unicodedata.normalize("NFKC", str(value)).strip().removesuffix(".0")


def _find(value: Any, path: str | None) -> Any:
    """The value at a dotted path, which goes into every item of a list unless it names one."""
    if isinstance(value, dict) and path in value:
        return value[path]
    if path is None:
        return _ABSENT
    first, _, rest = path.partition(".")
    if isinstance(value, dict):
        return _find(value[first], rest) if first in value else _ABSENT
    if not isinstance(value, list):
        return _ABSENT
    if first.isdecimal() and int(first) < len(value):
        return _find(value[int(first)], rest) if rest else value[int(first)]
    found = [_find(each, path) for each in value]
    return (
        _ABSENT
        if all(each is _ABSENT for each in found)
        else [None if each is _ABSENT else each for each in found]
    )


def _required(values: dict[str, Any], path: str | None) -> Any:
    if path in values:
        return values[path]
    if (value := _find(values, path)) is _ABSENT:
        raise InputError(f'has no "{path}"')
    return value


def _head(records: Iterator[Record]) -> tuple[list[dict[str, Any]], Iterator[Record]]:
    """The fields of the first good rows, and all the rows again."""
    seen = list(islice(records, _ROWS_LOOKED_AT))
    if head := [record.fields for record in seen if not record.problem]:
        return head, chain(seen, records)
    raise InputError(f"{seen[0].place} {seen[0].problem}" if seen else "holds no rows")


def _unwrapped(records: Iterator[Record], given: Fields) -> Iterator[Record]:
    """The rows of a file such as `{"model": ..., "results": [rows]}`, or `{id: row, ...}`."""
    start = list(islice(records, 2))
    records = chain(start, records)
    if not start or _is_row(start[0].fields, given):
        return records
    values = start[0].fields.values()
    tables = [each for each in values if isinstance(each, list) and _all_objects(each)]
    if len(start) == len(tables) == 1:
        return (Record(row, 0, number) for number, row in enumerate(tables[0], 1))
    if _all_objects(values) and (
        len(start) == 1 or start[0].fields.keys().isdisjoint(start[1].fields)
    ):
        return chain.from_iterable(map(_keyed_rows, records))
    return records


def _is_row(fields: dict[str, Any], given: Fields) -> bool:
    named = (_find(fields, name) is not _ABSENT for name in (given.gold, given.problem))
    return any(named) or any(_plain(name) in _GOLDS | _EITHER for name in fields)


def _all_objects(values: Collection[Any]) -> bool:
    return bool(values) and all(isinstance(each, dict) for each in values)


def _keyed_rows(record: Record) -> Iterator[Record]:
    if not _all_objects(record.fields.values()):
        yield record
        return
    several = len(record.fields) > 1
    for number, (key, row) in enumerate(record.fields.items(), 1):
        yield Record({"id": key, **row}, record.line, number if several else record.item)


def _lm_eval_rows(records: Iterator[Record]) -> Iterator[Record]:
    """lm-eval logs a document again under each filter of its task, and prints a list of golds."""
    filters: dict[int, Any] = {}
    for record in records:
        fields = record.fields
        if not record.problem:
            document = hash(f"{fields.get('doc_id')} {fields.get('doc_hash')}")
            if filters.setdefault(document, fields.get("filter")) != fields.get("filter"):
                continue
            if isinstance(_find(fields, "resps.0.0"), list):
                raise InputError("logs likelihoods, and no generated text to grade")
            if isinstance(fields.get("target"), str):
                fields["target"] = structured(fields["target"])
        yield record


def _detect(head: list[dict[str, Any]], given: Fields) -> Fields:
    """Each field that is not given is found by its name. A doubt is an error, never a guess."""
    paths = list(dict.fromkeys(path for fields in head for path in _paths(fields)))
    named = [given.gold, given.response, given.group, *(given.problem or "").split("+")]
    for name in filter(None, named):
        if all(_find(fields, name) is _ABSENT for fields in head):
            raise InputError(f'has no field "{name}"; it has {_listed(paths)}')

    def called(names: Collection[str], nested: bool = False) -> list[str]:
        free = (path for path in paths if path not in named and (nested or "." not in path))
        return [path for path in free if _plain(path) in names]

    def choose(role: str, sure: list[str], unsure: list[str]) -> str:
        if len(found := sure or unsure) == 1:
            return found[0]
        if found:
            raise _unclear(found, role)
        raise InputError(
            f"has no field that is plainly the {role}:"
            f" name one of {_listed(paths)} with --{role}-field"
        )

    responses = called(RESPONSE_FIELDS | _CODE) or called(RESPONSE_FIELDS, nested=True)
    golds, either = called(_GOLDS) or called(_GOLDS, nested=True), called(_EITHER)
    if given.problem:
        response = given.response or choose("response", responses, called({"solution"}))
        group = given.group or next(chain(*(called({n}) for n in (*_PROBLEM_IDS, "name"))), None)
        return given._replace(response=response, group=group)
    if golds and responses and called({"answer"}) and not (given.gold or given.response):
        raise _unclear([*golds, *called({"answer"}), *responses], "gold", "response")
    if not (golds or responses or given.gold or given.response) and len(either) > 1:
        raise _unclear(either, "gold", "response")
    gold = given.gold or choose("gold", golds, either)
    response = given.response or choose("response", responses, [n for n in either if n != gold])
    # A row that lists its responses is a whole problem, so its own id says the most.
    lists = any(_has_several(fields, response) for fields in head)
    order = (*_PROBLEM_IDS, *((*_ROW_IDS, *_QUESTIONS) if lists else (*_QUESTIONS, *_ROW_IDS)))
    groups = (path for name in order for path in called({name}) if path not in (gold, response))
    return Fields(gold, response, None, given.group or next(groups, None))


def _has_several(fields: dict[str, Any], response: str) -> bool:
    try:
        return len(responses_in(_find(fields, response))) > 1
    except ValueError:
        return False


def _paths(fields: dict[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        yield str(name)
        if isinstance(value, dict):
            yield from (f"{name}.{inner}" for inner in value)


def _plain(path: str) -> str:
    return re.sub(r"[\s-]+", "_", path.rpartition(".")[2].strip().casefold())


def _unclear(names: list[str], *roles: str) -> InputError:
    which = " and which ".join(f"the {role}" for role in roles)
    options = " and ".join(f"--{role}-field" for role in roles)
    return InputError(f"is ambiguous: of {_listed(names)}, say which is {which} with {options}")


def _listed(names: list[str]) -> str:
    return ", ".join(f"{name!r:.60}" for name in names[:40]) or "no fields"
