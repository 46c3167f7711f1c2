import io
import json
import tracemalloc
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourdmem_harness import records
from fourdmem_harness.records import read_records


def read(data, **options):
    found = read_records(io.BytesIO(data), **options)
    return [f"{each.place} {each.problem}" if each.problem else each.fields for each in found]


END = "; the reading ends here"
VALUES = st.recursive(
    st.none() | st.integers() | st.text('a\n\r\u2028é"\\[]{}, ', max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab{,"), inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.fixed_dictionaries({"a": VALUES, "b": VALUES}), max_size=4),
    st.sampled_from([None, 0, 2]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff", "\n \n"]),
    st.booleans(),
)
def test_every_layout_gives_the_same_objects(objects, indent, ending, start, array):
    values = [objects] if array else objects
    text = "\n".join(json.dumps(value, indent=indent, ensure_ascii=False) for value in values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_CHUNK", 16)
        assert read((start + text).replace("\n", ending).encode()) == objects


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"{", "is not JSON: Expecting property name enclosed in double quotes (column 2)"),
        (b'{"a": "cut', "is not JSON: Unterminated string starting at (column 7)"),
        (b'{"a": [', "is not JSON: Expecting value (column 8)"),
        (b"[1]", "is not a JSON object"),
        (b'{"a": "\xff"}', "is not UTF-8 text"),
        (b"[" * 20_000, "is nested too deeply, or holds a number that is too large"),
        (b'"' + b"x" * (3 << 20), "is over the limit of 1 MiB"),
        (b'"' + "é".encode() * (1 << 19), "is over the limit of 1 MiB"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_reported_and_the_rest_are_read(line, problem):
    assert read(b"\n".join([line, b'{"a": 1}', line]), limit=1 << 20) == [
        f"line 1 {problem}",
        {"a": 1},
        f"line 3 {problem}",
    ]


@pytest.mark.parametrize(
    ("rest", "found"),
    [
        (b"", ["line 2, item 2 is missing: the file ends inside the array" + END]),
        (b'\n{"a": 2}]', ["line 3, item 2 is not JSON: Expecting ',' or ']'" + END]),
        (b',\n{"a":\n}]', ["line 3, item 2 is not JSON: Expecting value (line 4)" + END]),
        (b", 5, {}]", ["line 2, item 2 is not a JSON object", {}]),
        (b', {"\xff": 1}, {}]', ["line 2, item 2 is not UTF-8 text", {}]),
    ],
)
def test_a_broken_array_gives_what_came_before_the_break(rest, found):
    assert read(b'[\n{"a": 1}' + rest) == [{"a": 1}, *found]


def test_utf16_is_one_problem_and_not_one_a_line():
    assert read(('{"a": 1}\n' * 9).encode("utf-16")) == ["line 1 is not UTF-8 text"]


def test_exact_numbers_keep_their_digits_and_nan_is_missing():
    data = b'{"a": 0.10000000000000000001, "b": NaN}'
    assert read(data) == [{"a": 0.1, "b": None}]
    assert read(data, exact=True) == [{"a": Decimal("0.10000000000000000001"), "b": None}]


def test_the_limit_counts_the_line_ending():
    found = read(b'{"a": 12}\n{"a": 123}\n{"a": 123}', limit=10)
    assert [isinstance(each, dict) for each in found] == [True, False, True]


def test_an_array_on_one_line_is_streamed_and_the_file_stays_open():
    file = io.BytesIO(json.dumps([{"a": "x" * 1000}] * 5000).encode())
    tracemalloc.start()
    count = sum(not record.problem for record in read_records(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, file.closed) == (5000, False)
    assert peak < 1_000_000
