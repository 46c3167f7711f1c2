"""A note's type and need, on notes that the weights were not fitted on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem.judge import infer_type
from fourdmem.judge.genres import TYPES

CAUSE = "The root cause is that the lease is renewed after the write, so two nodes think they lead"
DETAIL = "the cluster has 5 nodes in 2 racks"


@pytest.fixture(params=["with a vector", "by wording alone"])
def infer(request, memory):
    if request.param == "by wording alone":
        return infer_type
    model = memory.engine.model()
    return lambda text, **given: infer_type(text, model.embed_one(text), model, **given)


@pytest.mark.parametrize(
    ("text", "type_"),
    [
        ("Never restart the broker without asking me.", "rule"),
        ("No toques nunca la carpeta de nóminas.", "rule"),
        ("千万不要修改生产环境的配置。", "rule"),
        (CAUSE, "finding"),
        ("Decided to keep one queue per tenant instead of a shared one", "decision"),
        ("cargo test -p raft --test election -- --nocapture reproduces it", "command"),
        ("still need to add a test for the empty log", "todo"),
        ("Tried a longer heartbeat, it made no difference", "dead-end"),
        ("Fix is pushed, 81 tests green, waiting for review", None),
        ("Great, thanks!", None),
    ],
)
def test_types(infer, text, type_):
    assert infer(text).type == type_


@pytest.mark.parametrize(
    "text",
    [
        "The unit tests of times pass.",
        "Lunch is at noon.",
        "The oven runs hot.",
        "Addition commutes.",
    ],
)
def test_a_terse_statement_is_nothing_to_act_on(infer, text):
    assert infer(text).type in ("finding", "decision", None)


def test_a_successor_needs_rules_and_causes_more_than_details_or_filler(infer):
    rule, cause, detail, filler = (
        infer(text).need for text in ("Never push to the release branch.", CAUSE, DETAIL, "Done!")
    )
    assert min(rule, cause) > 0.3
    assert max(detail, filler) < 0.1


def test_a_given_type_is_taken_as_certain(infer):
    told = infer(DETAIL, given="rule")
    assert told.type == "rule"
    assert told.need > 5 * infer(DETAIL).need


@given(st.text(st.characters(), max_size=700), st.sampled_from(TYPES))
def test_any_text_gets_a_type_and_a_chance(text, told):
    type_, need = infer_type(text, given=told)
    assert type_ in TYPES
    assert 0 <= need <= 1
