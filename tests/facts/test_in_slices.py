"""Which facts a question brings into a slice."""

import pytest

from fourdmem.recall.facts import add_facts
from fourdmem.render.page import Page


@pytest.fixture
def joined(memory):
    def lines(question, *, budget=512, as_of=None):
        page = Page(budget)
        with memory.engine.database.reading() as db:
            add_facts(db, page, question, memory.engine.now(), as_of)
        return [line.text.removeprefix("fact: ") for line in page.lines]

    return lines


@pytest.mark.parametrize(
    ("name", "question", "joins"),
    [
        ("bank of new york", "is the Bank of New York City open", True),
        ("bank of new york city", "is the Bank of New York City open", False),
        ("node.js", "why “Node.js”?", True),
        (".net", "why .NET?", True),
        ("ana", "where is Ana’s desk", True),
        ("数据库", "更换数据库密码", True),
        ("it", "is it late", False),
        ("ana", "so " * 63 + "ana", True),
        ("ana", "so " * 64 + "ana", False),
    ],
    ids=range(9),
)
def test_a_subject_is_named_by_up_to_four_of_the_first_words(memory, joined, name, question, joins):
    assert joined(question) == []
    memory.facts.learn(name, "in", "x")
    assert joined(question) == [f"{name} in x"] * joins


def test_the_fact_that_a_question_names_most_fully_comes_first(memory, joined, clock):
    for relation, name in (("uses", "vim"), ("uses", "git"), ("owns", "a car"), ("likes", "tea")):
        memory.facts.learn("ana", relation, name)
        clock.wait(1)
    assert joined("does ana use vim") == [
        "ana uses vim",
        "ana uses git",
        "ana likes tea",
        "ana owns a car",
    ]


def test_an_object_brings_only_the_facts_of_the_relation_asked_for(memory, joined):
    for triple in ("ana born_in porto", "bo works_in porto", "bo works_in rome", "cy worn porto"):
        memory.facts.learn(*triple.split())
    memory.facts.learn("dee", "works_in", "porto")
    for as_of in (None, memory.engine.now() + 9):
        assert sorted(joined("who is working in porto", as_of=as_of)) == [
            "bo works_in porto",
            "dee works_in porto",
        ]


def test_the_past_has_the_facts_that_were_sharp_then(memory, joined, clock):
    then = memory.engine.now()
    memory.facts.learn("ana", "in", "lisbon")
    clock.wait(1)
    memory.facts.learn("ana", "in", "porto", replace=True)
    assert joined("ana") == joined("ana", as_of=memory.engine.now()) == ["ana in porto"]
    clock.wait(112)
    assert (joined("ana"), joined("ana", as_of=then)) == (
        ["ana in porto (last confirmed 2026-09-05)"],
        ["ana in lisbon"],
    )


def test_at_most_twelve_facts_join_in_a_quarter_of_the_page(memory, joined):
    with memory.engine.database.writing():
        for number in range(13):
            memory.facts.learn("api", f"r{number}", "x")
    assert [len(joined("api", budget=budget)) for budget in (512, 84, 83)] == [12, 3, 2]


def test_a_long_fact_is_cut(memory, joined):
    memory.facts.learn("log", "says", "much and more " * 70)
    (long,) = joined("log", budget=200)
    assert long.startswith("log says much and more") and long.endswith("…")
