"""Exact `cl100k_base` token counts: tiktoken, on a vocabulary that ships beside this file."""

from binascii import a2b_base64
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiktoken import Encoding

VOCABULARY = Path(__file__).with_name("cl100k_base.tiktoken")
"""OpenAI's file, unchanged: a token in base64 and its rank on each line, in order of rank."""
_REMEMBERED = 1024

# The encoding's own pattern, but for `(?:\s{64}(?=\s))*`. That changes no match, and spares the
# regex engine a stack frame for each space, of which a million would make it panic.
_PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|(?:\s{64}(?=\s))*\s+(?!\S)|\s"
)


def count_tokens(text: str) -> int:
    """The tokens of any text, in which `<|endoftext|>` is text like the rest.

    The first call loads the vocabulary, in about 0.1 s.
    """
    return _count(text) if len(text) <= _REMEMBERED else _count.__wrapped__(text)


@lru_cache(maxsize=4096)
def _count(text: str) -> int:
    """Remembered, since the same notes are weighed for one reply after another."""
    return len(_encoding().encode_ordinary(text))


def fits(text: str, budget: int) -> bool:
    """Whether the text takes at most `budget` tokens. A short one does not load the vocabulary."""
    # A token is at least one byte.
    return len(text.encode(errors="surrogatepass")) <= budget or count_tokens(text) <= budget


@cache
def _encoding() -> "Encoding":
    from tiktoken import Encoding

    # tiktoken's own reader is slower, and keeps a copy of the file in the shared temporary folder.
    tokens = map(a2b_base64, VOCABULARY.read_bytes().split()[::2])
    ranks = {token: rank for rank, token in enumerate(tokens)}
    encoding = Encoding("cl100k_base", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})
    # Counting uses the copy that tiktoken has made, so these 12 MB can go.
    ranks.clear()
    return encoding
