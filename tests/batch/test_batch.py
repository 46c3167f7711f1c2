import io
import json
import threading
from concurrent.futures import CancelledError
from contextlib import closing

import pytest

from fourdmem_harness import Outcome, Verdict, batch
from fourdmem_harness.batch import LocalRunner
from fourdmem_harness.checkers import Checker, lean_checker
from fourdmem_harness.pool import Pool
from fourdmem_harness.records import read_records

pytestmark = pytest.mark.usefixtures("no_deadlock")


def check_batch(file, *rest):
    batch.check_batch(read_records(file, exact=True), *rest)


def echo(**claim):
    return Verdict(Outcome.TRUE, json.dumps(claim))


def run(data, check=echo, jobs=2):
    delivered = []
    with closing(LocalRunner(jobs)) as runner:
        check_batch(io.BytesIO(data), Checker(check, ("a",), ("b",)), runner, delivered.extend)
    return [(label, verdict.reason) for label, verdict in delivered]


def test_a_file_saved_on_windows_reads_as_a_clean_one():
    data = b'\xef\xbb\xbf{"id": 1, "a": "x", "b": null}\r\n\r\n  \n{"a": "y", "b": "z", "c": 0}'
    assert run(data) == [
        ({"id": 1}, '{"a": "x"}'),
        ({"id": None, "line": 4}, '{"a": "y", "b": "z"}'),
    ]


@pytest.mark.parametrize(
    ("number", "text"),
    [("0.10000000000000000001",) * 2, ("90071992547409931",) * 2, ("1e-7", "1E-7"), ("0", "0")],
)
def test_a_number_keeps_its_digits(number, text):
    assert run(b'{"id": 0, "a": %s}' % number.encode()) == [({"id": 0}, f'{{"a": "{text}"}}')]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"{", "is not JSON: Expecting property name enclosed in double quotes (column 2)"),
        (b"[1]", "is not a JSON object"),
        (b'{"a": "\xff"}', "is not UTF-8 text"),
        (b"{}", 'has no "a"'),
        (b'{"a": NaN}', 'has no "a"'),
        (b'{"a": [1]}', 'has a list or an object as "a", where text is needed'),
        (b"[" * 20_000, "is nested too deeply, or holds a number that is too large"),
        (b" " * (33 << 20) + b"1", "is over the limit of 16 MiB"),
    ],
    ids=range(8),
)
def test_a_malformed_line_gets_its_own_verdict(line, problem):
    assert run(line + b'\n{"id": 2, "a": ""}') == [
        ({"id": None, "line": 1}, f"line 1 {problem}"),
        ({"id": 2}, '{"a": ""}'),
    ]


def test_a_checker_that_raises_fails_one_line():
    reasons = [
        reason for _, reason in run(b'{"a": "0"}\n{"a": "1"}', lambda a: echo(a=1 // int(a)))
    ]
    assert reasons[0].startswith("the checker failed: ZeroDivisionError: ")
    assert reasons[1] == '{"a": 1}'


def test_verdicts_keep_the_input_order_when_later_lines_finish_first():
    last_is_done = threading.Event()

    def check(a):
        if a == "2":
            last_is_done.set()
        return echo(waited=a != "0" or last_is_done.wait(30))

    data = b"".join(b'{"id": %d, "a": %d}\n' % (n, n) for n in range(3))
    assert run(data, check) == [({"id": n}, '{"waited": true}') for n in range(3)]


def test_jobs_may_outnumber_the_cores(monkeypatch):
    monkeypatch.setattr(Pool, "limit", 2)
    LocalRunner(200).close()
    LocalRunner(1).close()
    assert Pool.limit == 200


class Trickle(io.BytesIO):
    def read1(self, _):
        return self.readline()


def test_reading_stays_only_a_little_ahead(monkeypatch):
    monkeypatch.setattr(batch, "READ_AHEAD_BYTES", 3 * batch.LINE_OVERHEAD_BYTES)
    file, lines_read = Trickle(b'{"a": ""}\n' * 50), []

    def deliver(verdicts):
        lines_read.extend([file.tell() // 10] * len(verdicts))

    with closing(LocalRunner(2)) as runner:
        check_batch(file, Checker(echo, ("a",)), runner, deliver)
    assert len(lines_read) == 50
    assert max(read - done for done, read in enumerate(lines_read)) <= 3


def test_a_slow_line_does_not_hold_up_the_checks_after_it(monkeypatch):
    monkeypatch.setattr(batch, "SETTLED_BYTES", 0)
    last_is_done = threading.Event()

    def check(a):
        return echo(a=last_is_done.wait(3) if a == "0" else a != "9" or not last_is_done.set())

    data = b"".join(b'{"a": %d}\n' % n for n in range(10))
    assert {reason for _, reason in run(data, check)} == {'{"a": true}'}


def test_a_reader_that_leaves_stops_the_batch():
    def deliver(_):
        raise BrokenPipeError

    with closing(LocalRunner(1)) as runner, pytest.raises(BrokenPipeError):
        check_batch(io.BytesIO(b'{"a": ""}\n' * 9), Checker(echo, ("a",)), runner, deliver)


def verdicts_of(data, checker):
    delivered = []
    with closing(LocalRunner(1)) as runner:
        check_batch(io.BytesIO(data), checker, runner, delivered.extend)
    return [(verdict.verdict, verdict.reason, verdict.exit_code) for _, verdict in delivered]


def test_a_shortcut_settles_what_it_can_and_the_check_does_the_rest():
    def shortcut(a):
        return Verdict(Outcome.FALSE, "quick") if a == "1" else None

    checker = Checker(lambda a: {"2": Verdict(Outcome.TRUE)}[a], ("a",), shortcut=shortcut)
    assert verdicts_of(b'{"a": 1}\n{"a": 2}\n{"a": 3}\n{"a": {}}', checker) == [
        ("false", "quick", 1),
        ("true", "", 0),
        ("error", "the checker failed: KeyError: '3'", 3),
        ("error", 'line 4 has a list or an object as "a", where text is needed', 2),
    ]


def test_a_line_may_fill_the_limit():
    assert run(b'{"a": 1}'.ljust(16 << 20))[0][1] == '{"a": "1"}'
    assert run(b'{"a": 1}'.ljust((16 << 20) + 1))[0][1] == "line 1 is over the limit of 16 MiB"


def test_a_fault_is_placed_by_its_column():
    assert run(b"\xef\xbb\xbf\n  [1,\n")[0][1] == "line 2 is not JSON: Expecting value (column 6)"


def test_a_verdict_does_not_wait_for_a_slower_line_after_it():
    first_is_out, delivered = threading.Event(), []

    def deliver(verdicts):
        delivered.extend(verdict.reason for _, verdict in verdicts)
        first_is_out.set()

    checker = Checker(lambda a: echo(a=a == "0" or first_is_out.wait(4)), ("a",))
    with closing(LocalRunner(1)) as runner:
        check_batch(io.BytesIO(b'{"a": 0}\n{"a": 1}'), checker, runner, deliver)
    assert delivered == ['{"a": true}'] * 2


def test_closing_drops_the_work_that_has_not_begun():
    begun, go_on, runner = threading.Event(), threading.Event(), LocalRunner(1)
    checker = Checker(lambda: begun.set() or echo(a=go_on.wait(4)), ())
    running, queued = runner.submit(checker, {}), runner.submit(checker, {})
    begun.wait()
    runner.close()
    go_on.set()
    assert running().reason == '{"a": true}'
    with pytest.raises(CancelledError):
        queued()


def test_a_batch_leaves_no_thread_behind():
    before = set(threading.enumerate())
    run(b'{"a": 1}')
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert set(threading.enumerate()) <= before


def test_an_array_is_a_batch_too():
    assert run(b'[{"a": 1},\n {"id": 7, "a": 2}]') == [
        ({"id": None, "line": 1, "item": 1}, '{"a": "1"}'),
        ({"id": 7}, '{"a": "2"}'),
    ]


@pytest.mark.parametrize(("start", "kind"), [(b"PAR1", "Parquet"), (b"\x1f\x8b", "gzip")])
def test_a_binary_file_is_one_error(start, kind):
    ((_, reason),) = run(start + b"\x15\n\xff" * 95)
    assert reason == f"line 1 is the start of a {kind} file, and not JSON"


@pytest.mark.parametrize(
    ("field", "meant"),
    [
        ("statment", "statement"),
        ("Statement", "statement"),
        ("preambel", "preamble"),
        ("problems", "problem"),
        ("answer", "answers"),
        ("problem_id", None),
        ("sample", None),
        ("prompt", None),
    ],
)
def test_a_misspelt_field_is_not_graded_as_absent(field, meant):
    line = json.dumps({"code": "c", field: "x"}).encode()
    ((outcome, reason, _),) = verdicts_of(line, lean_checker(echo))
    if meant:
        assert outcome == "error" and f'unknown field "{field}"; write "{meant}"' in reason
    else:
        assert (outcome, reason) == ("true", '{"code": "c"}')


def test_a_lean_line_takes_a_problem_and_its_answers():
    line = {"code": "c", "problem": "p", "answers": {"a": 4}}
    ((_, reason, _),) = verdicts_of(json.dumps(line).encode(), lean_checker(echo))
    assert json.loads(reason) == line | {"answers": {"a": "4"}}
