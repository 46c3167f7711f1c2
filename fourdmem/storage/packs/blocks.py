"""The bytes of a pack: a body of checksummed blocks, each with a few entries, and a trailer.

A key block is compressed alone. The small blocks after it use it as their dictionary, so one
note is read by inflating a few kilobytes, and yet costs what it would in a long stream. The
trailer restores any one damaged sector, or one flipped bit would cost all the notes behind it.
"""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from fourdmem.errors import DamagedError, UnavailableError

if TYPE_CHECKING:
    from zstandard import ZstdCompressionDict

MAGIC = b"4dmpack1"
LOST = 0xFFFF
"""Marks an entry whose payload is the start of the oid of a note that damage destroyed."""
MAX_BLOCK_BYTES = 32 * 1024 * 1024
_SMALL_BLOCK_BYTES = 4 * 1024
_BLOCKS_PER_KEY = 255
_CHECKSUM = struct.Struct("<I")
_HEAD = struct.Struct("<IIBB")
HEAD_BYTES = _CHECKSUM.size + _HEAD.size

ZLIB, ZSTD = 0, 1
WINDOW = 32 * 1024
"""How far back zlib can refer, and so the size of a dictionary."""
_RAW_DEFLATE = -15
_ZSTD_LEVEL = 13

_SECTORS = 128
_SMALLEST_SECTOR, _LARGEST_SECTOR = 128, 4096


class Entry(NamedTuple):
    slot: int
    """The note's id, less the first id of the pack."""
    ahead: int
    """How many slots after it the base of its delta lies; 0 if it is whole; or LOST."""
    payload: bytes


class Frame(NamedTuple):
    """A block as it lies in the file."""

    size: int
    codec: int
    since_key: int
    compressed: bytes


def encode(entries: Iterable[Entry], codec: int) -> Iterator[tuple[list[Entry], bytes]]:
    """Each block's entries, and its frame."""
    for since_key, group in _grouped(entries):
        slots, aheads, payloads = zip(*group, strict=True)
        table = struct.pack(_table(len(group)), len(group), *slots, *aheads, *map(len, payloads))
        block = b"".join((table, *payloads))
        if since_key == 0:
            compressed = compressor(codec, b"")(block)
            compress = compressor(codec, block[-WINDOW:])
        else:
            compressed = compress(block)
        yield group, sealed(Frame(len(block), codec, since_key, compressed))


def _grouped(entries: Iterable[Entry]) -> Iterator[tuple[int, list[Entry]]]:
    """A block is closed before it overflows, so that a long note never slows a short one."""
    group: list[Entry] = []
    since_key = size = 0
    for entry in entries:
        room = _SMALL_BLOCK_BYTES if since_key else WINDOW
        if group and size + len(entry.payload) > room:
            yield since_key, group
            useful_key = since_key or WINDOW // 2 <= size <= WINDOW
            since_key = (since_key + 1) % _BLOCKS_PER_KEY if useful_key else 0
            group, size = [], 0
        group.append(entry)
        size += len(entry.payload)
    if group:
        yield since_key, group


def sealed(frame: Frame) -> bytes:
    rest = _HEAD.pack(len(frame.compressed), *frame[:3]) + frame.compressed
    return _CHECKSUM.pack(zlib.crc32(rest)) + rest


def offsets(body: bytes) -> list[int]:
    """Where each frame starts, and where the last one ends."""
    found = [len(MAGIC)]
    while found[-1] + HEAD_BYTES <= len(body):
        length = _HEAD.unpack_from(body, found[-1] + _CHECKSUM.size)[0]
        found.append(min(found[-1] + HEAD_BYTES + length, len(body)))
    return found


def unsealed(raw: bytes) -> Frame:
    rest = raw[_CHECKSUM.size :]
    if len(raw) < HEAD_BYTES or not raw.startswith(_CHECKSUM.pack(zlib.crc32(rest))):
        raise DamagedError("a block fails its checksum")
    _, size, codec, since_key = _HEAD.unpack_from(rest)
    if not 0 < size <= MAX_BLOCK_BYTES:
        raise DamagedError("a block has an impossible size")
    return Frame(size, codec, since_key, raw[HEAD_BYTES:])


def inflated(frame: Frame, key_block: bytes) -> bytes:
    return decompress(frame.codec, key_block[-WINDOW:], frame.compressed, frame.size)


def slots_in(block: bytes) -> Sequence[int]:
    return _columns(block)[0]


def entry_in(block: bytes, slot: int) -> Entry:
    slots, aheads, sizes = _columns(block)
    if slot not in slots:
        raise DamagedError("a block lacks an entry that the index promises")
    at = slots.index(slot)
    start = struct.calcsize(_table(len(slots))) + sum(sizes[:at])
    return Entry(slot, aheads[at], block[start : start + sizes[at]])


def _columns(block: bytes) -> tuple[tuple[int, ...], ...]:
    count = int.from_bytes(block[:2], "little")
    try:
        table = struct.unpack_from(_table(count), block)[1:]
    except struct.error:
        raise DamagedError("a block is cut short") from None
    return table[:count], table[count : 2 * count], table[2 * count :]


def _table(count: int) -> str:
    return f"<H{count}H{count}H{count}I"


def best_codec() -> int:
    return ZSTD if find_spec("zstandard") else ZLIB


def compressor(codec: int, dictionary: bytes) -> Callable[[bytes], bytes]:
    """The dictionary is bytes that a block may refer back to."""
    if codec == ZSTD:
        from zstandard import ZstdCompressor

        return ZstdCompressor(_ZSTD_LEVEL, _zstd_dictionary(dictionary)).compress
    primed = zlib.compressobj(wbits=_RAW_DEFLATE, zdict=dictionary)

    def deflate(data: bytes) -> bytes:
        stream = primed.copy()
        return stream.compress(data) + stream.flush()

    return deflate


def decompress(codec: int, dictionary: bytes, payload: bytes, size: int) -> bytes:
    """At most `size` bytes, whatever the payload claims."""
    if codec == ZSTD:
        return _unzstd(dictionary, payload, size)
    try:
        return zlib.decompressobj(_RAW_DEFLATE, dictionary).decompress(payload, size)
    except zlib.error as error:
        raise DamagedError(str(error)) from None


def _unzstd(dictionary: bytes, payload: bytes, size: int) -> bytes:
    try:
        from zstandard import ZstdDecompressor, ZstdError
    except ImportError:
        raise UnavailableError(
            "this store was packed with zstd, which is not installed: pip install 'fourdmem[pack]'"
        ) from None
    try:
        return ZstdDecompressor(_zstd_dictionary(dictionary)).stream_reader(payload).read(size)
    except ZstdError as error:
        raise DamagedError(str(error)) from None


def _zstd_dictionary(content: bytes) -> "ZstdCompressionDict":
    from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict

    return ZstdCompressionDict(content, DICT_TYPE_RAWCONTENT)


def trailer(body: bytes) -> bytes:
    """The XOR of all sectors, then each one's checksum."""
    width = _width(len(body))
    sectors = _cut(body, width)
    return _xor(sectors, width) + b"".join(map(_checksum, sectors))


def restored(file: bytes, body_size: int) -> bytes:
    """The body, put right if just one of its sectors is wrong."""
    width = _width(body_size)
    sectors = _cut(file[:body_size], width)
    parity, checksums = file[body_size : body_size + width], _cut(file[body_size + width :], 4)
    pairs = list(zip(sectors, checksums, strict=False))
    for at, (sector, checksum) in enumerate(pairs):
        if _checksum(sector) != checksum:
            rebuilt = _xor([parity, *sectors[:at], *sectors[at + 1 :]], width)[: len(sector)]
            if _checksum(rebuilt) == checksum:
                sectors[at] = rebuilt
            break
    return b"".join(sectors)


def _width(body_size: int) -> int:
    """A power of two, so that a sector of a large pack is a sector of the disk."""
    return max(_SMALLEST_SECTOR, min(_LARGEST_SECTOR, 1 << (body_size // _SECTORS).bit_length()))


def _cut(data: bytes, width: int) -> list[bytes]:
    return [data[start : start + width] for start in range(0, len(data), width)]


def _checksum(sector: bytes) -> bytes:
    return zlib.crc32(sector).to_bytes(4, "little")


def _xor(sectors: list[bytes], width: int) -> bytes:
    total = 0
    for sector in sectors:
        total ^= int.from_bytes(sector, "little")
    return total.to_bytes(width, "little")
