import pytest

from fourdmem.errors import BadInputError
from fourdmem.text import MAX_NAME_BYTES, MAX_NOTE_BYTES, checked_bytes


@pytest.mark.parametrize(
    ("limit", "size", "spelled"),
    [(MAX_NOTE_BYTES, 2**24, "16 MiB"), (MAX_NAME_BYTES, 256, "256 bytes"), (1024, 1024, "1 KiB")],
)
def test_text_may_reach_a_limit_but_not_pass_it(limit, size, spelled):
    assert len(checked_bytes("x" * size, "it", limit)) == size
    with pytest.raises(BadInputError, match=f"^it is over the limit of {spelled}$"):
        checked_bytes("x" * (size + 1), "it", limit)


def test_a_byte_order_mark_alone_is_no_text():
    with pytest.raises(BadInputError, match=r"^it is empty$"):
        checked_bytes("\ufeff \n", "it", 10)
