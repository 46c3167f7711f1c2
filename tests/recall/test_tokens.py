"""Token counts, against tiktoken's own definition of the encoding."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken import Encoding
from tiktoken_ext.openai_public import cl100k_base

from fourdmem.language.tokens import VOCABULARY, count_tokens, fits

PARTS = st.text(max_size=4) | st.sampled_from([*" \t\n\r\xa0\u3000x1.", "'s", "<|endoftext|>"])
REPEATS = st.sampled_from([1, 1, 2, 3, 63, 64, 65, 66, 128, 129, 130])
TEXTS = st.lists(st.builds(str.__mul__, PARTS, REPEATS), max_size=6).map("".join)


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    """tiktoken is handed our file as its download, and checks it against the published hash."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path_factory.mktemp("tiktoken")))
        patch.setattr("tiktoken.load.read_file", lambda url: VOCABULARY.read_bytes())
        return Encoding(**cl100k_base())


@settings(max_examples=400)
@given(TEXTS)
def test_the_count_is_tiktokens(official, text):
    count = len(official.encode_ordinary(text))
    assert count_tokens(text) == count
    assert fits(text, count) and not fits(text, count - 1)


def test_odd_text_is_counted():
    texts = ("", "hello world", "<|endoftext|>", "a\ud800b", " " * 1_000_000 + "x")
    assert [count_tokens(text) for text in texts] == [0, 2, 7, 3, 7814]
    assert fits("\ud800", 3)


def test_a_text_that_plainly_fits_loads_no_vocabulary():
    program = """
import sys
from fourdmem.language.tokens import fits
for budget in (6, 5):
    print(fits("héllo", budget), "tiktoken" in sys.modules)
"""
    said = subprocess.check_output([sys.executable, "-c", program])
    assert said.split() == [b"True", b"False", b"True", b"True"]
