import pytest

from fourdmem_harness.maths.structure import readings
from fourdmem_harness.maths.values import UnreadableError, show, unread_part
from fourdmem_harness.maths.worker import check_here


@pytest.fixture
def gives():
    """Check a table of arguments and results. Text that is refused gives "unreadable: why"."""

    def result(function, case):
        try:
            return function(*case) if isinstance(case, tuple) else function(case)
        except UnreadableError as error:
            return f"unreadable: {error}"

    def check(function, table):
        assert {case: result(function, case) for case in table} == table

    return check


@pytest.fixture
def read():
    def shown(text):
        """Each reading of a text. One that is not understood in full is refused."""
        values = readings(text)
        if part := unread_part(values[0]):
            raise UnreadableError(part.why)
        return " | ".join(map(show, values))

    return shown


@pytest.fixture
def same():
    def compare(one, other):
        """True or False, which must not depend on the order; or why neither can be said."""
        verdict = check_here(one, other)
        assert check_here(other, one).verdict == verdict.verdict
        return verdict.reason if verdict.verdict == "error" else verdict.passed

    return compare
