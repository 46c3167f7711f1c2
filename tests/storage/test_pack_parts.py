"""The parts of a pack, each at its edges."""

import os
import random
import zlib
from types import SimpleNamespace

import pytest

from fourdmem.errors import DamagedError, UnavailableError
from fourdmem.storage import objects, repack
from fourdmem.storage.packs import blocks, deltas, index, reader, writer
from fourdmem.storage.packs.blocks import Entry, Frame
from fourdmem.storage.packs.reader import Pack, PackName, lost

KIB = 1024


def refusal(function, *given):
    with pytest.raises(DamagedError) as refused:
        function(*given)
    return str(refused.value)


def note(id_, data):
    return objects.Object(id_, objects.oid_of("blob", data), "blob", data)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([], []),
        ([32 * KIB - 1, 1, 1], [(0, 2), (1, 1)]),
        ([32 * KIB, 4 * KIB - 1, 1, 1], [(0, 1), (1, 2), (2, 1)]),
        ([32 * KIB + 1, 1], [(0, 1), (0, 1)]),
        ([16 * KIB, 17 * KIB], [(0, 1), (1, 1)]),
        ([16 * KIB - 1, 17 * KIB], [(0, 1), (0, 1)]),
    ],
)
def test_when_a_block_is_closed_and_whether_it_is_a_key(sizes, expected):
    entries = [Entry(slot, 0, bytes(size)) for slot, size in enumerate(sizes)]
    made = blocks.encode(entries, blocks.ZLIB)
    assert [(blocks.unsealed(raw).since_key, len(group)) for group, raw in made] == expected


def test_a_small_block_refers_back_to_its_key(codec):
    noise = random.Random(0).randbytes(32 * KIB)
    entries = [Entry(0, 0, noise), Entry(1, 0, noise[KIB : 3 * KIB])]
    key, small = (blocks.unsealed(raw) for _, raw in blocks.encode(entries, blocks.best_codec()))
    assert len(small.compressed) < 100
    assert blocks.entry_in(blocks.inflated(small, blocks.inflated(key, b"")), 1) == entries[1]


def test_frames_are_found_and_checked():
    empty, full = blocks.sealed(Frame(1, 0, 0, b"")), Frame(32 * KIB * KIB, 1, 7, b"abc")
    assert blocks.sealed(full)[4:] == bytes.fromhex("03000000 00000002 01 07") + b"abc"
    assert (blocks.unsealed(blocks.sealed(full)), blocks.unsealed(empty).size) == (full, 1)
    body = b"4dmpack1" + blocks.sealed(full) + empty
    found = [blocks.offsets(body[:stop]) for stop in (39, 38, 23, 21)]
    assert found == [[8, 25, 39], [8, 25], [8, 23], [8]]
    for raw in (empty[:-1] + b"x", bytes(4)):
        assert refusal(blocks.unsealed, raw) == "a block fails its checksum"
    sizeless = blocks.sealed(Frame(0, 0, 0, b""))
    assert refusal(blocks.unsealed, sizeless) == "a block has an impossible size"


def test_entries_are_cut_out_of_a_block():
    block = bytes.fromhex("0200 0500 0300 0000 0100 02000000 01000000") + b"abc"
    assert [blocks.entry_in(block, slot) for slot in (5, 3)] == [(5, 0, b"ab"), (3, 1, b"c")]
    assert refusal(blocks.entry_in, block, 4) == "a block lacks an entry that the index promises"
    assert refusal(blocks.slots_in, block[:9]) == "a block is cut short"


def test_garbage_does_not_inflate(codec):
    assert "decompress" in refusal(blocks.decompress, blocks.best_codec(), b"", b"\xff" * 9, 5)


def test_an_index_is_looked_up_by_slot_and_by_tag():
    made = index.build(9, [8, 20], {2: 0, 0: 1, 3: 0}, {3: "0000000a1", 0: "ffffffff", 2: "0a"})
    assert [made.block_of(slot) for slot in range(-1, 5)] == [None, 1, None, 0, 0, None]
    assert [list(made.tagged(*span)) for span in ((10, 10), (11, 2**32), (0, 9))] == [
        [2, 3],
        [0],
        [],
    ]
    assert made.tag_of(3) == "0000000a"
    assert index.decode(index.encode(made, "name"), "name") == made
    empty = index.build(0, [], {}, {})
    assert (len(empty.blocks), index.decode(index.encode(empty, ""), "")) == (0, empty)


def test_an_index_that_cannot_be_right_is_refused():
    made = index.build(9, [8, 20], {0: 0}, {0: "0a"})
    raw = index.encode(made, "name")

    def sealed(rest):
        return zlib.crc32(b"name" + rest).to_bytes(4, "little") + rest

    assert raw == sealed(raw[4:])
    uneven = index.encode(made._replace(slots=made.slots * 2), "name")
    assert [
        refusal(index.decode, each, "name")
        for each in (raw[:-1], sealed(raw[4:27]), sealed(raw[4:-1]), uneven)
    ] == ["the index fails its checksum"] * 2 + ["the index is cut short", "the index is uneven"]


def test_a_packs_name():
    name = PackName(1, 20, 300, reader.digest(b"hello"))
    assert str(name) == "1-20-300-2cf24dba5fb0a30e26e83b2ac5b9e29e"
    assert reader.parse_name(str(name)) == name
    assert refusal(reader.parse_name, "x") == "the list of packs is damaged: run `fourdmem fsck`"


def test_the_trailer_is_the_xor_of_the_sectors_and_then_their_checksums():
    sectors = [b"\1" + bytes(126) + b"\4", b"\3\5"]
    sums = b"".join(zlib.crc32(sector).to_bytes(4, "little") for sector in sectors)
    assert blocks.trailer(b"".join(sectors)) == b"\2\5" + bytes(125) + b"\4" + sums
    assert blocks.restored(b"no trailer", 10) == b"no trailer"


def test_a_lost_note_keeps_its_tag_in_a_new_pack(tmp_path):
    written = writer.write_pack(tmp_path, [note(3, b"hello"), lost(5, "abcd1234"), lost(6, "")], {})
    written.index_file.unlink()
    pack = Pack(tmp_path, written.name)
    assert (pack.ids(), pack.index.weight) == ([3, 5, 6], 5)
    assert [pack.tag_of(id_) for id_ in (3, 4, 5, 6)] == ["8aec4e48", "", "abcd1234", "00000000"]
    assert [pack.holds(id_) for id_ in (2, 3, 4, 5)] == [False, True, False, True]
    assert [refusal(pack.get, id_) for id_ in (4, 5)] == [
        f"object {name} is damaged: run `fourdmem fsck`" for name in ("number 4", "abcd1234")
    ]
    pack.file.unlink()
    assert pack.restored_body() == b""


def test_notes_without_a_place_are_laid_out_last(tmp_path):
    members = [note(id_, b"%d" % id_) for id_ in (1, 2, 3)]
    body = writer.write_pack(tmp_path, members, {2: 7, 3: 0}).restored_body()
    assert blocks.slots_in(blocks.inflated(blocks.unsealed(body[8:]), b"")) == (2, 1, 0)


def test_a_chain_of_deltas_reads_back_from_either_end(tmp_path):
    noise = random.Random(0).randbytes(900)
    members = [note(n, noise[: 600 + 100 * n]) for n in range(4)]
    name = writer.write_pack(tmp_path, members, {}).name
    for order in (members, members[::-1]):
        pack = Pack(tmp_path, name)
        assert [pack.get(each.id) for each in order] == order


def test_a_pack_that_meets_a_full_disk_changes_nothing(database, put, disk, monkeypatch):
    def full(descriptor):
        if os.path.isfile(descriptor):  # noqa: PTH113  (a Path takes no descriptor)
            raise OSError(28, "No space left on device")

    put(["hello"])
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UnavailableError, match=r"^cannot write .*pack: No space left on device$"):
        repack.pack_loose(database)
    assert list((disk.folder / "packs").iterdir()) == disk.sql("SELECT * FROM packs") == []
    with database.reading() as db:
        assert objects.get(db, 1).text == "hello"


@pytest.mark.parametrize(
    ("packs", "loose", "expected"),
    [
        ([(1, 5, 9)], {}, []),
        ([(1, 5, 256 * KIB)], {6: 1}, [(1, 6, 1, [6])]),
        ([(1, 5, 256 * KIB + 1)], {6: 1}, [(6, 6, 0, [6])]),
        ([(1, 5, 400 * KIB)], {6: 100 * KIB, 7: 100 * KIB}, [(1, 7, 1, [6, 7])]),
        ([(1, 5, 400 * KIB + 1)], {6: 200 * KIB}, [(6, 6, 0, [6])]),
        ([(1, 2, 9), (3, 5, 9)], {6: 1}, [(1, 6, 2, [6])]),
        ([(1, 5, 900 * KIB)], {3: 1, 5: 1}, [(1, 5, 1, [3, 5])]),
        ([(3, 5, 900 * KIB)], {1: 1}, [(1, 1, 0, [1])]),
        (
            [],
            {1: 1, 16_384: 1, 16_385: 1},
            [(1, 16_384, 0, [1, 16_384]), (16_385, 16_385, 0, [16_385])],
        ),
        ([], {1: 128 * KIB * KIB - 1, 2: 1, 3: 1}, [(1, 2, 0, [1, 2]), (3, 3, 0, [3])]),
    ],
)
def test_which_packs_are_written(packs, loose, expected):
    lying = [
        SimpleNamespace(name=PackName(first, last, 0, ""), index=SimpleNamespace(weight=weight))
        for first, last, weight in packs
    ]
    runs = repack.planned(lying, loose, lambda pack: True)
    assert [(run.first, run.last, len(run.packs), run.loose) for run in runs] == expected


def test_a_pack_is_rewritten_without_its_first_or_last_note(database, put):
    put(["one", "two", "three"])
    repack.pack_loose(database)
    left = []
    with database.writing() as db:
        for id_ in (4, 1, 3, 2):
            repack.rewrite_without(db, id_)
            left.append([objects.get(db, each).text for each in objects.ids(db)])
    assert left == [["one", "two", "three"], ["two", "three"], ["two"], []]


def test_a_block_and_a_delta_are_worked_out_once(tmp_path, monkeypatch):
    noise = random.Random(0).randbytes(900)
    members = [note(n, noise[: 600 + 100 * n]) for n in range(4)]
    pack = Pack(tmp_path, writer.write_pack(tmp_path, members, {}).name)
    assert pack.get(0) == members[0]
    pack.file.unlink()
    monkeypatch.delattr(deltas, "patched")
    assert [pack.get(each.id) for each in members] == members


def test_a_lost_note_is_written_on_by_its_tag(database, put, disk):
    put(["hello", "world"])
    repack.pack_loose(database)
    disk.packs()[0].write_bytes(b"")
    with database.writing() as db:
        db.packs.clear()
        repack.rewrite_without(db, 2)
        assert (objects.ids(db), objects.oid_at(db, 1)) == ([1], "8aec4e48")
    assert lost(7, "ab") == (7, "ab000000", "blob", b"")


def test_a_ruined_pack_takes_in_no_loose_note():
    ruined = SimpleNamespace(name=PackName(1, 5, 0, ""), index=SimpleNamespace(weight=9))
    runs = repack.planned([ruined], {5: 1, 6: 1}, lambda pack: False)
    assert [(run.packs, run.loose) for run in runs] == [([], [6])]


def test_packs_stay_open_until_one_is_replaced(database, put):
    put(["one", "two"])
    repack.pack_loose(database)
    with database.writing() as db:
        [pack] = objects.listed_packs(db)
        assert objects.listed_packs(db)[0] is pack
        objects.swap_packs(db, [pack], [])
        assert objects.listed_packs(db) == []
        objects.swap_packs(db, [], [pack])
        assert objects.listed_packs(db)[0] is not pack


def test_the_largest_frame_fields_are_unsigned():
    frame = Frame(1, 1, 254, b"x")
    assert blocks.unsealed(blocks.sealed(frame)) == frame
