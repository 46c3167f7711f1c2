"""Grade a sampler's file: check each sample, keep the verdicts, and score the problems."""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations
from pathlib import Path
from typing import IO, Any

from fourdmem_harness.batch import Runner, Work, check_all, open_input, show_progress, start_runner
from fourdmem_harness.checkers import Checker, lean_checker, math_checker
from fourdmem_harness.files import write_file
from fourdmem_harness.grading import scores
from fourdmem_harness.grading.journal import Journal
from fourdmem_harness.grading.results import (
    MAX_FAILURES,
    MAX_LISTED,
    Comparison,
    Failure,
    Grades,
    Run,
)
from fourdmem_harness.grading.samples import Fields, Sample, Samples
from fourdmem_harness.grading.scores import RIGHT, Ballots
from fourdmem_harness.grading.tables import read_table
from fourdmem_harness.maths import check_math, final_answer
from fourdmem_harness.records import InputError, Record
from fourdmem_harness.verdict import Verdict

MAX_COMPARED = 8
"""Of a problem's wrong answers, the commonest that the others are compared with by algebra."""
KEPT_DAYS = 7
_SHOWN_CHARACTERS = 6000
_NUMBER = re.compile(r"-?\d{1,40}(\.\d{1,40}|/[1-9]\d{0,40})?", re.ASCII)

PathName = str | os.PathLike[str]


def grade(
    file: PathName,
    *,
    gold_field: str | None = None,
    response_field: str | None = None,
    problem_field: str | None = None,
    group_field: str | None = None,
    k: Sequence[int] = (),
    against: PathName | None = None,
    out: PathName | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Grades:
    """Grade the maths answers in a file, or with `problem_field` its Lean proofs.

    The keywords are the options of `fourdmem grade`. `k` is 1 and the number of samples that every
    problem has, by default. `options` go to `check_math` or `check_lean`. Raises `InputError`.
    """
    if any(each < 1 for each in k):
        raise InputError("each k must be at least 1")
    names = [os.fspath(name) for name in (file, against) if name is not None]
    if names == ["-", "-"]:
        raise InputError("only one of the two runs can come from stdin")
    given = Fields(gold_field, response_field, problem_field, group_field)
    checker = _checker(problem_field is not None, options)
    with ExitStack() as stack:
        # Both files are looked into before any work is done on either.
        graders = [_Grader(name, given, checker, options, stack) for name in names]
        folder = stack.enter_context(_work_folder(out, names))
        runner = stack.enter_context(closing(start_runner(jobs, scheduler)))
        resume = not (folder / "grade.json").exists()
        for name in ("grade.json", "grade.html", "against.jsonl") if not resume else ():
            (folder / name).unlink(missing_ok=True)
        for grader, name in zip(graders, ("verdicts.jsonl", "against.jsonl"), strict=False):
            with closing(Journal(folder / name, resume)) as journal:
                grader.check(runner, journal, progress)
        ks = sorted({1, *(k or [min(grader.ballots.fewest() for grader in graders)])})
        for grader in () if problem_field else graders:
            grader.merge_votes(runner, ks)
        grades = _scored(graders, ("pass",) if problem_field else ("pass", "maj"), ks)
        if out is not None:
            from fourdmem_harness.grading.summary import page
            from fourdmem_harness.report import write_page

            write_page(folder / "grade.html", page(grades))
            write_file(folder / "grade.json", json.dumps(grades.to_json(), indent=2) + "\n")
    return grades


def _checker(lean: bool, options: dict[str, Any]) -> Checker:
    """Bad options are refused here, or each sample would get the error."""
    if not lean:
        if (verdict := check_math("1", "1", **options)).bad_input:
            raise InputError(verdict.reason)
        return math_checker(**options)
    from fourdmem_harness.lean.check import DEFAULT_TIMEOUT, check_lean, check_timeout
    from fourdmem_harness.lean.errors import LeanInputError
    from fourdmem_harness.lean.workspace import project_folder

    try:
        check_timeout(options.get("timeout", DEFAULT_TIMEOUT))
        options = options | {"project": project_folder(options.get("project"))}
    except LeanInputError as error:
        raise InputError(str(error)) from None
    return lean_checker(partial(check_lean, **options))


class _Grader:
    """One file on its way from rows to ballots."""

    def __init__(
        self, name: str, given: Fields, checker: Checker, options: dict[str, Any], stack: ExitStack
    ) -> None:
        self._checker, self._options = checker, repr(sorted(options.items()))
        self._file = stack.enter_context(_opened(name))
        with _naming(name):
            self._samples = Samples(read_table(self._file, name), given, checker)
        self.run = Run("stdin" if name == "-" else name, self._samples.fields)
        self.ballots = stack.enter_context(closing(Ballots()))
        self._shown: set[tuple[str, str]] = set()

    def check(self, runner: Runner, journal: Journal, shown: bool) -> None:
        """Give each sample its verdict, from the journal if that has it."""
        run = self.run

        def work() -> Iterator[Work[tuple[Sample, str | None]]]:
            for sample in self._samples:
                if isinstance(sample, Record):
                    run.bad_rows += 1
                    if run.bad_rows <= MAX_LISTED:
                        run.bad_row_reasons.append(f"{sample.place} {sample.problem}")
                    continue
                record = sample.record
                place = f"{record.line} {record.item} {sample.problem}"
                digest = _hash("\0".join([self._options, place, *map(str, sample.claim.values())]))
                known = journal.replay(digest)
                size = record.size if sample.number == 1 else 0
                progress.read(1)
                if known is None:
                    yield (sample, digest), sample.claim, size + len(sample.response)
                else:
                    yield (sample, None), known, size

        def deliver(done: list[tuple[tuple[Sample, str | None], Verdict]]) -> None:
            journal.append([(sample, new, verdict) for (sample, new), verdict in done if new])
            self.ballots.add([self._count(sample, each) for (sample, _), each in done])
            progress.done(len(done))

        with _naming(run.file), show_progress(self._file, "samples", shown) as progress:
            check_all(work(), self._checker, runner, deliver)
            if not run.samples:
                raise InputError(f"has no row to grade: {run.bad_row_reasons[0]}")
        journal.finish()
        run.resumed = journal.replayed

    def _count(self, sample: Sample, verdict: Verdict) -> tuple[int, str | None]:
        run, outcome = self.run, str(verdict.verdict)
        run.verdicts[outcome] += 1
        problem = hash(sample.problem)
        if verdict.passed:
            return problem, RIGHT
        if verdict.bad_input and self._gold_is_unreadable(sample, verdict):
            run.unreadable_samples += 1
            if (
                len(run.unreadable_golds) < MAX_LISTED
                and sample.problem not in run.unreadable_golds
            ):
                run.unreadable_golds[sample.problem] = _failure(sample, verdict)
            return problem, None
        kept = run.failures.setdefault(outcome, [])
        if len(kept) < MAX_FAILURES and (outcome, sample.problem) not in self._shown:
            self._shown.add((outcome, sample.problem))
            kept.append(_failure(sample, verdict))
        return problem, None if run.fields.problem else _vote(sample.response, verdict)

    def _gold_is_unreadable(self, sample: Sample, verdict: Verdict) -> bool:
        if self.run.fields.problem:
            return bool(sample.response.strip())
        return not verdict.details.get("parsed", {"gold": True})["gold"]

    def merge_votes(self, runner: Runner, ks: Sequence[int]) -> None:
        """Wrong answers that are equal but spelt differently vote together."""

        def work() -> Iterator[Work[tuple[int, str, str]]]:
            for problem, answers in self.ballots.contested(ks):
                if all(map(_NUMBER.fullmatch, answers)):
                    continue
                for (rank, one), (_, other) in combinations(enumerate(answers), 2):
                    if rank == MAX_COMPARED:
                        break
                    if not (_NUMBER.fullmatch(one) and _NUMBER.fullmatch(other)):
                        claim = {"gold": one, "answer": other, "rel_tol": None}
                        yield (problem, other, one), claim, 0

        same: list[tuple[int, str, str]] = []
        check_all(work(), self._checker, runner, lambda done: same.extend(p for p, v in done if v))
        for pair in same:
            self.ballots.merge(*pair)


def _vote(response: str, verdict: Verdict) -> str | None:
    """A wrong answer's text, with a number in its lowest terms; None if it commits to nothing."""
    answer = verdict.details.get("parsed", {}).get("answer") if verdict.failed else None
    if not (answer and _NUMBER.fullmatch(answer)):
        answer = final_answer(response)
    return _in_lowest_terms(answer) if answer else None


@lru_cache(1024)
def _in_lowest_terms(answer: str) -> str:
    plain = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", answer, count=1)
    is_number = _NUMBER.fullmatch(plain) and not re.search(r"\d\\", answer)
    return str(Fraction(plain)) if is_number else answer.encode(errors="replace").decode()


def _failure(sample: Sample, verdict: Verdict) -> Failure:
    fields = sample.record.fields
    fields = fields["doc"] if isinstance(fields.get("doc"), dict) else fields
    asked = (v for name, v in fields.items() if str(name).casefold() in ("problem", "question"))
    question = "" if "problem" in sample.claim else next(asked, "")
    gold = sample.claim.get("problem", sample.claim.get("gold"))
    place = sample.record.place + f", sample {sample.number}" * (sample.number > 1)
    if sample.name is not None and len(name := str(sample.name)) <= 60:
        place = f"{name} ({place})"
    texts = (_shortened(str(text or "")) for text in (question, gold, sample.response))
    return Failure(place, verdict.reason, *texts)


def _shortened(text: str) -> str:
    """Its start and, at more length, its end, where the answer is."""
    start, left_out = _SHOWN_CHARACTERS // 4, len(text) - _SHOWN_CHARACTERS
    if left_out <= 0:
        return text
    return f"{text[:start]}\n[{left_out:,} characters left out]\n{text[start + left_out :]}"


def _scored(graders: list[_Grader], measures: Sequence[str], ks: Sequence[int]) -> Grades:
    found = [Counter(votes for _, votes in grader.ballots.problems()) for grader in graders]
    for grader, problems in zip(graders, found, strict=True):
        run, most = grader.run, max(votes.samples for votes in problems)
        if ks[-1] > most and grader is graders[0]:
            raise InputError(
                f"k cannot be {ks[-1]}: no problem of {run.file} has more than {most}"
                f" sample{'s' * (most > 1)}; if one has several rows, name it with --group-field"
            )
        run.problems, run.accuracy = problems.total(), scores.accuracy(problems)
        run.scores = scores.scores(problems, measures, [k for k in ks if k <= most])
    if len(graders) == 1:
        return Grades(graders[0].run)
    pairs = scores.paired(*(grader.ballots for grader in graders))
    if not pairs:
        raise InputError("the two runs share no problem; name what pairs them with --group-field")
    leads = [(a.right * b.samples - b.right * a.samples, times) for (a, b), times in pairs.items()]
    better = sum(times for lead, times in leads if lead > 0)
    worse = sum(times for lead, times in leads if lead < 0)
    lead = scores.differences(pairs, measures, ks)
    return Grades(graders[0].run, Comparison(graders[1].run, pairs.total(), better, worse, lead))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{'stdin' if file == '-' else file} {error}") from None


@contextmanager
def _opened(name: str) -> Iterator[IO[bytes]]:
    """A pipe is copied to a temporary file, since its format is told by looking ahead."""
    with ExitStack() as stack:
        file = stack.enter_context(open_input(name))
        if not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        yield file


@contextmanager
def _work_folder(out: PathName | None, names: list[str]) -> Iterator[Path]:
    """`out`, or else a folder in the user's cache, which is removed once the run is whole."""
    folder = _cache_folder(names) if out is None else Path(out)
    outputs = (folder / name for name in ("verdicts.jsonl", "against.jsonl", "grade.json"))
    if {path.resolve() for path in outputs} & {Path(name).resolve() for name in names}:
        raise InputError(f"the results in {folder} would overwrite the input; choose another --out")
    with ExitStack() as stack:
        try:
            folder.mkdir(0o700 if out is None else 0o777, parents=True, exist_ok=True)
            # SQLite's lock is the same on every system, and ends with a killed process.
            lock = stack.enter_context(closing(sqlite3.connect(folder / ".lock", timeout=0)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            if out is not None:
                cause = "another run is using it" if "is locked" in str(error) else error
                raise InputError(f"cannot write to {folder}: {cause}") from None
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        yield folder
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            (folder / ".lock").unlink()


def _cache_folder(names: list[str]) -> Path:
    from platformdirs import user_cache_path

    cache = user_cache_path("fourdmem", appauthor=False) / "grade"
    for journal in cache.glob("*/verdicts.jsonl"):
        with suppress(OSError):
            if journal.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                shutil.rmtree(journal.parent)
    return cache / _hash(str([Path(name).resolve() for name in names]))
