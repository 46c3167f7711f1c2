"""A text as its difference from a base, in HDiffPatch's uncompressed format (HDIFF13).

After a header of sizes come four buffers: the covers, which are the runs to copy from the base;
run-length codes, and their bytes, for what to add to the result; and the bytes between covers.
"""

from typing import NamedTuple

from fourdmem.errors import DamagedError
from fourdmem.storage.packs.blocks import MAX_BLOCK_BYTES

_MAGIC = b"HDIFF13&\0"
_ADD_0, _ADD_255, _ADD_BYTE, _ADD_BYTES = range(4)
_PROBE = 32
"""A shorter run costs less as it is, compressed, than as a cover."""
_MOST_PROBES = 1 << 17


class _Cover(NamedTuple):
    source: int
    target: int
    length: int


def delta_of(base: bytes, data: bytes) -> bytes:
    """What `patched` needs to make the data out of the base."""
    covers = _covers(base, data)
    listed, between, source, target = [], [], 0, 0
    for cover in covers:
        listed.append(_number(abs(cover.source - source), cover.source < source, 1))
        listed += _number(cover.target - target), _number(cover.length)
        between.append(data[target : cover.target])
        source, target = cover.source + cover.length, cover.target + cover.length
    add_nothing = _number(len(data) - 1, _ADD_0, 2)
    buffers = b"".join(listed), add_nothing, b"", b"".join(between) + data[target:]
    sizes = [size for buffer in buffers for size in (len(buffer), 0)]
    return b"".join((_MAGIC, *map(_number, (len(data), len(base), len(covers), *sizes)), *buffers))


def _covers(base: bytes, data: bytes) -> list[_Cover]:
    """Look up each place of the data among samples of the base, and grow a hit both ways."""
    starts = range(0, len(base) - _PROBE + 1, max(5, len(base) // _MOST_PROBES))
    samples = {base[start : start + _PROBE]: start for start in reversed(starts)}
    base_back, data_back = base[::-1], data[::-1]
    covers: list[_Cover] = []
    at = 0
    while at + _PROBE <= len(data):
        source = samples.get(data[at : at + _PROBE])
        if source is None:
            at += 1
            continue
        end = at + _alike(base, source, data, at)
        start = at - _alike(base_back, len(base) - source, data_back, len(data) - at)
        # In text that repeats itself, the hits before this one may have been poorer ones.
        while covers and covers[-1].target >= start:
            covers.pop()
        start = max(start, covers[-1].target + covers[-1].length) if covers else start
        covers.append(_Cover(source - (at - start), start, end - start))
        at = end
    return covers


def _alike(one: bytes, start: int, other: bytes, other_start: int) -> int:
    """How many bytes are the same from these places on."""
    most, same, step = min(len(one) - start, len(other) - other_start), 0, 64
    while step := min(2 * step, most - same):
        ours = int.from_bytes(one[start + same : start + same + step])
        theirs = int.from_bytes(other[other_start + same : other_start + same + step])
        if ours != theirs:
            return same + step - ((ours ^ theirs).bit_length() + 7) // 8
        same += step
    return same


def _number(value: int, tag: int = 0, tag_bits: int = 0) -> bytes:
    """Seven bits a byte, the highest first. The first byte may give its top bits to a tag."""
    rest: list[int] = []
    while value >> 7 - tag_bits:
        rest.insert(0, value & 127 | (128 if rest else 0))
        value >>= 7
    return bytes([(tag << 1 | bool(rest)) << 7 - tag_bits | value, *rest])


def patched(base: bytes, delta: bytes) -> bytes:
    """The data that the delta was made of."""
    head = _Reader(delta)
    magic = head.take(len(_MAGIC))
    size, base_size, count, *sizes = (head.number() for _ in range(11))
    if magic != _MAGIC or base_size != len(base) or size > MAX_BLOCK_BYTES or any(sizes[1::2]):
        raise _misfit()
    covers, codes, added, between = (_Reader(head.take(length)) for length in sizes[::2])
    data, source = bytearray(), 0
    for _ in range(count):
        backwards, jump = covers.tagged(1)
        source += -jump if backwards else jump
        data += between.take(covers.number())
        length = covers.number()
        if not 0 <= source <= len(base) - length or len(data) + length > size:
            raise _misfit()
        data += base[source : source + length]
        source += length
    data += between.take(size - len(data))
    at = 0
    while at < size:
        kind, more = codes.tagged(2)
        stop = at + more + 1
        if stop > size:
            raise _misfit()
        if kind != _ADD_0:
            terms = added.take(more + 1 if kind == _ADD_BYTES else kind == _ADD_BYTE) or b"\xff"
            data[at:stop] = [
                (data[n] + terms[(n - at) % len(terms)]) % 256 for n in range(at, stop)
            ]
        at = stop
    return bytes(data)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, count: int) -> bytes:
        if not 0 <= count <= len(self._data) - self._at:
            raise _misfit()
        self._at += count
        return self._data[self._at - count : self._at]

    def number(self) -> int:
        return self.tagged(0)[1]

    def tagged(self, tag_bits: int) -> tuple[int, int]:
        (first,) = self.take(1)
        flags, value = divmod(first, 128 >> tag_bits)
        more = flags & 1
        while more and value <= MAX_BLOCK_BYTES:
            more, low = divmod(self.take(1)[0], 128)
            value = value << 7 | low
        return flags >> 1, value


def _misfit() -> DamagedError:
    return DamagedError("a delta does not fit its base")
