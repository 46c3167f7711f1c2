import random
import sys
import tempfile
import zlib
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourdmem.errors import DamagedError, UnavailableError
from fourdmem.storage.objects import Object, oid_of
from fourdmem.storage.packs import blocks, index, reader, writer
from fourdmem.storage.packs.reader import Cache, Pack
from fourdmem.storage.packs.writer import write_pack


def notes(contents, first=1):
    datas = [each.encode() if isinstance(each, str) else each for each in contents]
    return [Object(at, oid_of("blob", data), "blob", data) for at, data in enumerate(datas, first)]


def reopened(pack):
    return Pack(pack.file.parent, pack.name)


def frames(pack):
    body = pack.restored_body()
    return [blocks.unsealed(body[start:stop]) for start, stop in pairwise(blocks.offsets(body))]


def size(pack):
    return pack.file.stat().st_size + pack.index_file.stat().st_size


def test_the_bytes_of_format_1(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "find_spec", lambda name: None)
    pack = write_pack(tmp_path / "packs", notes(["hello", "hi"], first=5), {5: 9, 6: 2})
    [frame] = frames(pack)
    assert pack.file.read_bytes()[:8] == b"4dmpack1"
    assert frame[:3] == (25, 0, 0)
    assert zlib.decompress(frame.compressed, -15) == (
        b"\2\0" + b"\1\0\0\0" + b"\0\0\0\0" + b"\2\0\0\0\5\0\0\0" + b"hihello"
    )
    body = 8 + 14 + len(frame.compressed)
    assert pack.name[:3] == (5, 6, body)
    assert pack.file.stat().st_size == body + 128 + 4
    assert pack.index_file.read_bytes()[4:] == bytes.fromhex(
        "0700000000000000 02000000 02000000 02000000 02000000"
        f"08000000 {body:02x}000000 0000 0000 484eec8a 7d3fe1a4 0000 0100"
    )
    modes = [path.stat().st_mode & 0o777 for path in (pack.file.parent, pack.file, pack.index_file)]
    assert modes == [0o700, 0o600, 0o600]


@given(
    st.lists(
        st.tuples(st.binary(min_size=1, max_size=40), st.sampled_from([1, 30, 2000])),
        min_size=1,
        max_size=8,
    ),
    st.randoms(use_true_random=False),
)
@settings(max_examples=25)
def test_every_object_reads_back(pieces, rng):
    datas = [piece * times for piece, times in pieces]
    members = notes(dict.fromkeys(datas + [data + b"!" for data in datas]))
    with tempfile.TemporaryDirectory() as folder:
        order = {each.id: rng.randrange(4) for each in members[1:]}
        pack = reopened(write_pack(Path(folder), members, order))
        assert [pack.get(each.id) for each in members] == members
        assert pack.scanned_index() == pack.index


def test_small_blocks_lean_on_a_key_block(tmp_path, texts, codec):
    members = notes(texts.notes(8000))
    pack = reopened(write_pack(tmp_path, members, {}))
    found = frames(pack)
    assert {frame.codec for frame in found} == {{"zlib": 0, "zstd": 1}[codec]}
    assert [frame.since_key for frame in found[253:257]] == [253, 254, 0, 1]
    assert [frame.size for frame in found[:2]] == [34_547, 4_265]
    assert size(pack) < 0.4 * sum(len(each.data) for each in members)
    assert [pack.get(each.id) for each in members[::97]] == members[::97]


def test_a_long_note_has_a_block_of_its_own_and_is_no_key(tmp_path, texts):
    members = notes(["short", *texts.notes(1, words=6000), *texts.notes(300)])
    found = frames(write_pack(tmp_path, members, {}))
    assert [(frame.size, frame.since_key) for frame in found[:2]] == [(15, 0), (42_009, 0)]
    assert [frame.since_key for frame in found[2:]] == [0, 1, 2, 3]


def depths(members):
    bases = {target.id: base.id for target, base, _ in writer.deltas(members)}

    def depth(id_):
        return 1 + depth(bases[id_]) if id_ in bases else 0

    return [depth(each.id) for each in members]


def test_copies_too_long_for_the_compressors_window_cost_little(tmp_path, texts, codec):
    families = [texts.lines(1200), texts.lines(1200)]
    logs = [
        "".join([*families[n % 2][: n * 50], "x\n", *families[n % 2][n * 50 :]]) for n in range(12)
    ]
    members = notes(logs)
    pack = reopened(write_pack(tmp_path, members, {}))
    assert size(pack) < 1.1 * sum(len(zlib.compress(log.encode())) for log in logs[:2])
    assert [pack.get(each.id) for each in members] == members
    assert [depth > 0 for depth in depths(members)] == [True] * 10 + [False] * 2


def test_chains_of_versions_are_taken_up_again_before_they_grow_deep(texts):
    lines = texts.lines(900)
    found = depths(notes("".join(lines[: 200 + n]) for n in range(700)))[::-1]
    assert max(found) == 40
    assert found[0] == 0 and found.count(0) < 4


def test_no_delta_for_what_is_short_or_unlike(texts):
    [long] = texts.notes(1, words=80)
    assert depths(notes([long[:399], long[:398] + "!"])) == [0, 0]
    assert depths(notes([long[:400], long[:399] + "!"])) == [1, 0]
    assert depths(notes(texts.notes(3, words=200))) == [0, 0, 0]


def test_likeness_is_seen_past_the_first_megabyte():
    rng = random.Random(0)
    shared = rng.randbytes(1 << 20)
    assert depths(notes([b"a" * (1 << 20) + shared, b"b" * (1 << 20) + shared])) == [1, 0]


@pytest.mark.parametrize(
    ("length", "extra"), [(1, 132), (16_383, 640), (16_384, 512), (1 << 20, 5120)]
)
def test_parity_restores_any_one_sector(length, extra):
    body = random.Random(0).randbytes(length)
    file = body + blocks.trailer(body)
    assert len(file) == length + extra
    for at in (0, length // 2, length - 1, length, len(file) - 1):
        assert blocks.restored(file[:at] + bytes([file[at] ^ 1]) + file[at + 1 :], length) == body


def test_parity_leaves_two_damaged_sectors_as_they_are():
    body = random.Random(0).randbytes(1000)
    broken = bytes(200) + body[200:]
    assert blocks.restored(broken + blocks.trailer(body), 1000) == broken


def test_one_flipped_byte_anywhere_costs_no_note(tmp_path, texts):
    members = notes(texts.notes(3))
    pack = write_pack(tmp_path, members, {})
    for file in (pack.file, pack.index_file):
        sound = file.read_bytes()
        for at in range(len(sound)):
            file.write_bytes(sound[:at] + bytes([sound[at] ^ 0x10]) + sound[at + 1 :])
            damaged = reopened(pack)
            assert [damaged.get(each.id) for each in members] == members
        file.write_bytes(sound)


def test_a_ruined_block_costs_only_its_own_notes(tmp_path, texts, disk):
    members = notes(texts.notes(400))
    pack = write_pack(tmp_path, members, {})
    disk.write(pack.file, pack.index.offsets[2] + 20, bytes(600))
    pack, failed = reopened(pack), []
    for each in members:
        try:
            assert pack.get(each.id) == each
        except DamagedError as error:
            assert str(error) == f"object {each.oid[:8]} is damaged: run `fourdmem fsck`"
            failed.append(each.id)
    assert failed == list(range(265, 294))
    assert len(pack.scanned_index().slots) == 371


def test_another_packs_files_are_not_served(tmp_path):
    ours, other = (write_pack(tmp_path, notes([text]), {}) for text in ("hello", "jello"))
    index_bytes = ours.index_file.read_bytes()
    ours.index_file.write_bytes(other.index_file.read_bytes())
    assert reopened(ours).get(1).data == b"hello"
    ours.index_file.write_bytes(index_bytes)
    ours.file.write_bytes(other.file.read_bytes())
    with pytest.raises(DamagedError, match="object 8aec4e48 is damaged"):
        reopened(ours).get(1)


def test_a_zstd_pack_without_the_extra_says_what_to_install(tmp_path, monkeypatch):
    pytest.importorskip("zstandard")
    pack = write_pack(tmp_path, notes(["hello"]), {})
    monkeypatch.setitem(sys.modules, "zstandard", None)
    with pytest.raises(UnavailableError, match=r"zstd.*pip install 'fourdmem\[pack\]'") as raised:
        reopened(pack).get(1)
    assert not isinstance(raised.value, DamagedError)


def test_a_pack_that_does_not_read_back_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "deltas", lambda members: [(*members, b"nonsense")])
    with pytest.raises(UnavailableError):
        write_pack(tmp_path, notes(["hello", "jello"]), {})


def test_a_file_that_cannot_be_written_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(UnavailableError, match=r"cannot write .*taken: Is a directory"):
        writer.write_file(tmp_path / "taken", b"content")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(reader, "_CACHE_BYTES", 4)
    cache = Cache()
    for key in "abb":
        cache.put(key, b"12")
    assert cache.get("a") == b"12"
    cache.put("c", b"3")
    assert [cache.get(key) for key in "abc"] == [b"12", None, b"3"]


def test_a_block_gives_no_more_than_it_declares(codec):
    bomb = blocks.compressor(blocks.best_codec(), b"")(bytes(1 << 22))
    assert blocks.inflated(blocks.Frame(10, blocks.best_codec(), 0, bomb), b"") == bytes(10)
    for declared in (0, 32 * 1024 * 1024 + 1):
        with pytest.raises(DamagedError, match="impossible size"):
            blocks.unsealed(blocks.sealed(blocks.Frame(declared, 0, 0, bomb)))


@pytest.mark.parametrize("name", ["../x", "1-2-3-abc", None, "1-2-3-" + "a" * 32 + "/"])
def test_only_a_well_formed_name_is_opened(name):
    with pytest.raises(DamagedError, match="list of packs"):
        reader.parse_name(name)


def mutated(raw, rng):
    at = rng.choice([rng.randrange(len(raw)), rng.randrange(min(60, len(raw)))])
    garbage = rng.choice([rng.randbytes(rng.randint(1, 4)), b"\xff" * 4, b"\0", b"\1"])
    return raw[:at] + rng.choice([garbage + raw[at + len(garbage) :], raw[at + 1 :], b"\0"])


def test_fuzzed_packs_with_valid_checksums_give_the_right_bytes_or_say_damaged(
    tmp_path, texts, codec
):
    """Checksums stop accidents early, so each mutation is sealed again to reach the parser."""
    lines = texts.lines(12)
    members = notes([*texts.notes(2), *("".join(lines) + str(n) for n in range(3))])
    pack = write_pack(tmp_path, members, {})
    [frame] = frames(pack)
    block, sound_index = blocks.inflated(frame, b""), pack.index_file.read_bytes()
    compress, rng, served = blocks.compressor(frame.codec, b""), random.Random(0), 0
    for turn in range(600):
        changed = mutated(block, rng)
        body = blocks.MAGIC + blocks.sealed(
            [
                frame._replace(size=len(changed), compressed=compress(changed)),
                frame._replace(compressed=mutated(frame.compressed, rng)),
                frame._replace(codec=rng.randrange(3), since_key=rng.randrange(3)),
                frame,
            ][turn % 4]
        )
        fuzzed = Pack(tmp_path, pack.name._replace(body_size=len(body)))
        fuzzed.file.write_bytes(body)
        rest = mutated(sound_index[4:], rng) if turn % 4 == 3 else None
        if rest is None:
            where = pack.index._replace(offsets=index.array("I", [8, len(body)]))
            fuzzed.index_file.write_bytes(index.encode(where, str(fuzzed.name)))
        else:
            crc = zlib.crc32(str(fuzzed.name).encode() + rest)
            fuzzed.index_file.write_bytes(crc.to_bytes(4, "little") + rest)
        fuzzed.scanned_index()
        for each in members:
            with suppress(DamagedError):
                assert fuzzed.get(each.id) == each
                served += 1
    assert 500 < served < 2500
