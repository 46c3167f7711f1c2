"""The names of landmarks and paths, and which one a mistyped name means."""

import re
from collections.abc import Sequence

from fourdmem.errors import NotFoundError
from fourdmem.storage.places import checked_name, key_of
from fourdmem.text import MAX_NAME_BYTES, checked_bytes

_LISTED = 5
_NEAR = 0.5


def tidied(name: str, what: str) -> str:
    checked_bytes(name, f"the {what}'s name", MAX_NAME_BYTES)
    return checked_name(" ".join(name.removeprefix("\ufeff").split()))


def meant(asked: str, names: Sequence[str], what: str) -> str:
    """That name, or the only one that it is a slip of. Otherwise an error lists the candidates."""
    checked_bytes(asked, f"the {what}'s name", MAX_NAME_BYTES)
    key, known = key_of(asked), {key_of(name): name for name in names}
    if key in known:
        return known[key]
    if not known:
        raise NotFoundError(f"unknown {what} {asked!r}: there are none yet")
    slips = {other: _slips(key, other) for other in known}
    typos = [other for other in known if _is_typo(key, other, slips[other])]
    if len(typos) == 1:
        return known[typos[0]]
    closest = sorted(known, key=slips.__getitem__)
    near = typos or [o for o in closest if key in o or slips[o] <= _NEAR * max(len(key), len(o))]
    listed = ", ".join(known[other] for other in (near or closest)[:_LISTED])
    more = ", …" if len(near or closest) > _LISTED else ""
    advice = f"did you mean {listed}{more}?" if near else f"the known ones are {listed}{more}"
    raise NotFoundError(f"unknown {what} {asked!r}: {advice}")


def _slips(one: str, other: str) -> int:
    """How many characters of the longer name have no partner in the other. A swap costs one."""
    from difflib import SequenceMatcher

    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    return max(len(one), len(other)) - sum(block.size for block in blocks)


def _is_typo(asked: str, name: str, slips: int) -> bool:
    # "lemma 2" is another place than "lemma 1", however alike they look.
    same_numbers = re.findall(r"\d+", asked) == re.findall(r"\d+", name)
    return same_numbers and slips <= (0 if len(name) < 3 else 1 if len(name) < 8 else 2)
