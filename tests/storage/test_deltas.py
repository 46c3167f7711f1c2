"""Making and applying a delta, with HDiffPatch itself as the judge, and choosing its base."""

import random
import zlib

import hdiffpatch
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem.errors import DamagedError
from fourdmem.storage.objects import Object
from fourdmem.storage.packs import deltas, writer

NOISE = random.Random(0).randbytes(12_000)


def bases(*contents):
    """The first is the newest. Gives the position of each one's base."""
    members = [Object(-at, "", "blob", data) for at, data in enumerate(contents)]
    found = {-target.id: -base.id for target, base, _ in writer.deltas(members)}
    return [found.get(at) for at in range(len(contents))]


def versions(count):
    return [NOISE[: 1000 - 10 * n] for n in range(count)]


def test_each_version_leans_on_the_next_past_what_is_short_or_unlike():
    first, second, third = versions(3)
    assert bases(first, b"short", second, NOISE[-900:], third) == [None, None, 0, None, 2]


def test_copies_lean_on_their_original_and_not_on_each_other():
    original = NOISE[:1000]
    edited = [original[:900] + NOISE[1000 + 500 * n :][:500] for n in range(6)]
    assert bases(original, *edited, original[:-1])[-1] == 0


def test_a_chain_is_at_most_40_deep():
    found = bases(*(NOISE[: 2000 - n] for n in range(43)))
    assert found == [None, *range(40), 0, 41]


def test_a_chain_is_taken_up_where_it_last_was_until_that_is_half_as_deep(monkeypatch):
    monkeypatch.setattr(writer, "MAX_DEPTH", 5)
    found = bases(*(NOISE[: 2000 - n] for n in range(17)))
    assert found == [None, 0, 1, 2, 3, 4, 0, 6, 7, 8, 9, 6, 11, 12, 13, None, 15]


@pytest.mark.parametrize(("shared", "base"), [(4200, 0), (2800, None)])
def test_a_delta_needs_about_a_third_in_common(shared, base):
    other = NOISE[:shared] + random.Random(1).randbytes(10_000 - shared)
    assert bases(NOISE[:10_000], other) == [None, base]


def test_a_delta_that_saves_nothing_is_dropped_and_starts_no_chain(monkeypatch):
    monkeypatch.setattr(writer, "MAX_DEPTH", 1)
    first, second, third = versions(3)
    monkeypatch.setattr(writer, "delta_of", lambda base, data: data if data == second else b"d")
    assert bases(first, second, third) == [None, None, 1]


@pytest.mark.parametrize(
    ("delta", "kept"),
    [(NOISE[:99], True), (NOISE[:100], False), (bytes(200), True), (bytes(1000), False)],
    ids=["tiny", "larger compressed", "smaller compressed", "no smaller"],
)
def test_a_delta_must_be_tiny_or_beat_plain_compression(monkeypatch, delta, kept):
    data = NOISE[:20] * 50
    assert len(zlib.compress(bytes(1000))) < len(zlib.compress(data)) < 99
    monkeypatch.setattr(writer, "delta_of", lambda base, data: delta)
    assert bases(data + NOISE[:20], data) == [None, 0 if kept else None]


def test_a_sketch_has_a_hash_for_each_distinct_run_of_16_bytes_up_to_192():
    sizes = [len(writer._sketch(NOISE[:length])) for length in (15, 16, 17, 206, 207, 900)]
    assert sizes == [0, 1, 2, 191, 192, 192]
    assert len(writer._sketch(b"abc" * 200)) == 3
    changed = [NOISE[:at] + b"!" + NOISE[at + 1 : 16] for at in range(16)]
    assert len({writer._sketch(run) for run in changed}) == 16
    assert all(isinstance(each, int) for each in writer._sketch(NOISE[:20]))


def test_a_sketch_does_not_depend_on_where_the_text_is_cut(monkeypatch):
    whole = [writer._sketch(NOISE[:length]) for length in (115, 116, 190)]
    monkeypatch.setattr(writer, "_STRIDE", 50)
    assert [writer._sketch(NOISE[:length]) for length in (115, 116, 190)] == whole


@st.composite
def edited(draw):
    """A base, and a text of pieces of it: moved, repeated, raised by a little, or new."""
    base = draw(st.sampled_from([NOISE[:3000], NOISE[:37] * 80]))
    pieces = []
    for _ in range(draw(st.integers(1, 8))):
        piece = base[draw(st.integers(0, 2900)) :][: draw(st.integers(1, 900))]
        added = draw(st.sampled_from([b"", b"\xff" * 5, b"\7" * 6, b"\1\2\3"])).rjust(40, b"\0")
        pieces += bytes((a + b) % 256 for a, b in zip(piece, added, strict=False)), piece[40:]
        pieces.append(draw(st.binary(max_size=200)))
    return base, b"".join(pieces)


@given(edited())
def test_deltas_pass_between_hdiffpatch_and_us(pair):
    base, data = pair
    ours = deltas.delta_of(base, data)
    assert deltas.patched(base, ours) == hdiffpatch.apply(base, ours) == data
    assert deltas.patched(base, hdiffpatch.diff(base, data)) == data


def test_a_small_edit_of_a_text_that_repeats_itself_is_a_small_delta():
    lines = [b"12:00 INFO GET /api/orders/list?page=%d took 3 ms\n" % n for n in range(2000)]
    edit = b"".join([*lines[:700], b"ERROR\n", *lines[701:]])
    assert len(deltas.delta_of(b"".join(lines), edit)) < 60


def test_a_delta_that_is_cut_or_has_another_base_is_damage():
    base = NOISE[:900]
    delta = deltas.delta_of(base, base[400:] + b"new" + base[:300])
    for wrong in [(base[1:], delta), *((base, delta[:cut]) for cut in range(len(delta)))]:
        with pytest.raises(DamagedError, match="does not fit its base"):
            deltas.patched(*wrong)
