from fourdmem.memory.evidence import MathClaim, evidence_for
from fourdmem.memory.store import Draft, keep
from fourdmem.storage import ties
from fourdmem.times import to_ticks


def checked(memory, text, verdict, time):
    evidence = evidence_for(MathClaim("1", "1"), verdict, "no", "1 = 1")
    draft = Draft(text, memory.agent.goal, time=to_ticks(time), evidence=evidence)
    return keep(memory.engine, [draft])[0]


def unlike(count):
    """Notes that share no wording."""
    spelt = ("".join("abcdefghij"[int(digit)] for digit in str(n)) for n in range(count))
    return [f"x{word} y{word} z{word}" for word in spelt]


def test_the_goal_then_results_decisions_findings_and_failures(memory, tell, day, no_model):
    memory.goal("ship it")
    notes = [
        checked(memory, "the bound holds", "true", day(2)),
        *tell("Decided to keep the old parser.", time=day(3)),
        checked(memory, "a sharper bound", "false", day(1)),
        *tell("the docs build", time=day(9, 5)),
        *tell("the tests pass", time=day(9)),
    ]
    tell("cats", kind="bad")
    a, b, c, d, e = (note.short_oid for note in notes)
    assert memory.recall().text.split("\n") == [
        "goal: ship it",
        f"{a} 2026-05-02 [verified: 1 = 1] the bound holds",
        f"{b} 2026-05-03 Decided to keep the old parser.",
        f"{d} the docs build",
        f"{e} the tests pass",
        f"{c} 2026-05-01 [failed attempt: no] a sharper bound",
        "(1 left out, 1 as bad)",
    ]


def test_old_results_and_decisions_outlast_many_later_notes(memory, tell, shown, day, no_model):
    result = checked(memory, "the bound holds", "true", day(1))
    decision = memory.store("We will use SQLite.", type="decision", time=day(2))
    tell(*unlike(200), time=day(3))
    expected = ["the bound holds", "We will use SQLite.", "xbjj ybjj zbjj", "xbji ybji zbji"]
    assert shown()[:4] == expected
    for note in (result, decision):
        memory.store(f"no longer {note.oid}", replaces=note.oid, time=day(5))
    assert not set(expected[:2]) & set(shown())
    assert shown(as_of=day(4))[:4] == expected


def test_many_results_leave_room_for_the_latest(memory, tell, shown, day, no_model):
    for number in range(40):
        checked(memory, f"case {number} holds", "true", day(1, number))
    tell(*unlike(100), time=day(1, 60))
    got = shown()
    assert got[:3] == ["case 39 holds", "case 38 holds", "case 37 holds"]
    others = [text for text in got if not text.startswith("case")]
    assert others[:3] == ["xjj yjj zjj", "xji yji zji", "xjh yjh zjh"]


def test_a_newer_value_leads_even_an_older_decision(tell, shown, no_model):
    notes = ["we chose a batch size of 5000 for the job", "we have a batch size of 20 for the job"]
    tell(*notes)
    assert shown() == notes[::-1]


def test_repeats_in_other_words_or_case_are_left_out(tell, shown, no_model):
    tell("found it", *(f"the nightly health check is {how}" for how in ("ok", "fine", "green")))
    tell("All good.", "all  good")
    assert shown() == [
        "all  good",
        "the nightly health check is green",
        "the nightly health check is fine",
        "found it",
    ]


def test_a_long_note_does_not_take_the_whole_slice(memory, tell, no_model):
    tell("the finding", "word " * 5000)
    got = memory.recall()
    assert [note.text[-7:] for note in got.notes][1:] == ["finding"]
    assert got.notes[0].text.endswith("…") and 90 < got.tokens < 130


def test_a_new_plan_says_that_others_hold_notes(memory, tell, no_model):
    memory.goal("earlier work")
    for text in ("one", "two"):
        memory.store(text, type="finding")
    memory.goal("the same in other words")
    assert memory.recall().text == (
        "goal: the same in other words\n(0 left out; 2 in other plans: all_goals)"
    )


def test_the_same_store_gives_the_same_bytes_with_no_model_or_numpy(tell, spawn, no_model):
    tell(*unlike(60))
    runs = [spawn("recall", env={"PYTHONHASHSEED": n, "PYTHONVERBOSE": "1"}) for n in "12"]
    assert runs[0].out == runs[1].out and "xfj yfj zfj" in runs[0].out
    assert "import 'sqlite3'" in runs[0].err and "import 'numpy'" not in runs[0].err


def test_a_maths_mark_shows_the_value_that_was_compared(memory, no_model):
    claim = MathClaim("1/2", "Halving the whole, the answer is \\boxed{0.5}")
    note = memory.store("every coin is fair", claim=claim)
    line = f"{note.short_oid} [verified: answer 0.5 equals gold 1/2] every coin is fair"
    assert line in memory.recall().text and line in memory.recall("coin").text


def test_one_note_of_each_type_outlasts_a_flood(memory, tell, no_model):
    memory.goal("fix the double order")
    told = {
        "rule": "Never push.",
        "decision": "A unique index guards it.",
        "finding": "The view and the webhook race.",
        "command": "pytest tests/test_race.py",
        "todo": "Add the stock back.",
        "dead-end": "Locking the cart changes nothing.",
    }
    oids = [memory.store(text, type=type_).short_oid for type_, text in told.items()]
    tell(*unlike(300))
    lines = [line for line in memory.recall().text.splitlines() if line[:8] in oids]
    assert [line[9:] for line in lines] == [
        "rule: Never push.",
        "A unique index guards it.",
        "The view and the webhook race.",
        "pytest tests/test_race.py",
        "todo: Add the stock back.",
        "dead-end: Locking the cart changes nothing.",
    ]


def test_a_new_plan_gets_the_projects_rules_and_commands_and_the_inbox(memory, no_model):
    early = memory.store("The search index is rebuilt nightly.")
    memory.store("I saw cats on screen."), memory.store("Lunch is at noon.")
    plan = memory.goal("fix the double order").plan.name
    rule = memory.store("Never push.", type="rule")
    command = memory.store("make devdb", type="command")
    memory.store("The view and the webhook race.", type="finding")
    unwanted = memory.store("Always use tabs.", type="rule")
    memory.goal("speed up search")
    memory.judge(unwanted.oid, "bad")
    assert memory.recall().text.splitlines()[1:-1] == [
        f"{rule.short_oid} (from {plan}) rule: Never push.",
        f"{command.short_oid} (from {plan}) make devdb",
        f"{early.short_oid} (from inbox) The search index is rebuilt nightly.",
    ]
    assert memory.recall(this_goal=True).notes == []


def test_what_got_in_on_doubt_comes_last(memory, shown, no_model):
    memory.store("The view and the webhook race.", type="finding")
    doubted = memory.store("xa ya za")
    assert 0 < doubted.w <= 2 and shown() == ["The view and the webhook race.", "xa ya za"]


def test_a_future_date_that_format_1_stored_does_not_lead(memory, tell, shown, no_model):
    tell("batch size is 5000")
    with memory.engine.database.writing() as db:
        (tie,) = ties.select(db, "1")
        ties.save(db, tie._replace(time=to_ticks("2206-01-01"), need=None), tie.time)
    tell("batch size is 2000")
    assert shown() == ["batch size is 2000", "batch size is 5000"]


def test_an_answer_labels_a_dead_end_too(memory):
    memory.goal("find out why checkout is slow")
    note = memory.store("Raise the connection pool to 50.", type="dead-end")
    assert f"{note.short_oid} dead-end: Raise the" in memory.recall("connection pool size?").text
