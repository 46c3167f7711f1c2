import os

import pytest

from fourdmem import Memory
from fourdmem.errors import BadInputError
from fourdmem.language.tokens import count_tokens

RECIPES = [
    "Whisk three eggs with sugar until pale, then fold in the flour.",
    "Rotate the pan halfway through baking so that the loaf browns evenly.",
    "Simmer the lentils for twenty minutes and season with cumin.",
    "Let the custard set in the fridge overnight before you serve it.",
    "Use cold butter for the pastry, and do not overwork the dough.",
]
MULTILINGUAL = os.getenv("FOURDMEM_TEST_MULTILINGUAL")
FINDING = "The replica lost its heartbeat because the disk filled up."


@pytest.mark.parametrize("model", [True, False])
def test_query_text_is_never_search_syntax(request, tell, shown, model):
    if not model:
        request.getfixturevalue("no_model")
    notes = {
        "rollback-plan": "The rollback-plan is in the wiki.",
        "v3.1": "Pinned the client to v3.1 for now.",
        "don't": "Please don't restart the queue.",
        "C++": "The decoder is written in C++.",
        "owner: Mira": "Billing, owner: Mira.",
        '"half': 'The log ends at "half of a quote.',
        "NOT": "The column is NOT NULL.",
        "数据库": "明天下午更换数据库密码",
        "密码": "明天下午更换数据库密码",
        "getUserName": "Renamed get_user_name.",
    }
    tell(*RECIPES[:3], "Plan C needs v3 of 1 tool.", "今天天气很好", *notes.values())
    assert {asked: shown(asked)[0] for asked in notes} == notes


@pytest.mark.parametrize(
    "asked",
    ["TLS", "tls", "How do I rotate the TLS certificate of the server?", "renew a tls certificate"],
)
def test_an_unrelated_question_gets_a_line_that_says_so(tell, cli, asked):
    tell(*RECIPES)
    ran = cli("recall", asked)
    assert (ran.code, ran.out) == (1, "nothing matches\n(5 left out)\n")


def test_a_question_in_other_words_is_answered_without_the_unrelated(tell, cli, day):
    for number, text in enumerate([*RECIPES, FINDING], 1):
        tell(text, time=day(number))
    ran = cli("recall", "did a server run out of storage?")
    assert ran.code == 0 and ran.out[8:].startswith(f" {FINDING}\nweaker matches:\n")
    assert cli("recall", "why did the disk of the replica fill up?").out[8:] == (
        f" {FINDING}\n(5 left out)\n"
    )


def test_a_terse_question_gets_weak_matches_that_say_so(memory, tell, day):
    wanted = "Neonicotinoid residues were found in 61 of 80 wax samples."
    for number, text in enumerate([*RECIPES, wanted], 1):
        tell(text, time=day(number))
    got = memory.recall("toxins")
    assert (got.notes[0].text, got.answered) == (wanted, True)
    assert got.text.endswith(" left out; nothing matches well)")
    assert "nothing matches" not in memory.recall("wax").text


def test_the_filter_comes_before_any_limit(tell, shown, no_model):
    tell("one note on the cache and on much else besides")
    tell(*(f"cache {'ab'[n % 2] * (n + 1)}" for n in range(200)), kind="bad")
    assert shown("cache") == ["one note on the cache and on much else besides"]
    assert shown("besides", kind="bad") == []


def test_repeats_do_not_crowd_out_a_finding(tell, shown):
    tell(FINDING, *(f"heartbeat ok {n}" for n in range(300)))
    assert FINDING in shown("heartbeat", budget=64)
    assert shown() == ["heartbeat ok 299", "heartbeat ok 298", FINDING]
    assert shown("heartbeat ok 17")[0] == "heartbeat ok 17"


def test_the_newest_of_a_crowd_leads(tell, shown, no_model):
    tell(*(f"batch size is {n}" for n in range(1100)))
    assert shown("batch size")[:2] == ["batch size is 1099", "batch size is 1098"]


@pytest.mark.parametrize(
    ("older", "newer", "asked"),
    [
        ("batch size is 5000", "batch size is 2000", "is the batch size 5000?"),
        ("the queue runs on Redis now", "the queue runs on Kafka now", "Redis queue"),
    ],
)
def test_a_changed_value_keeps_both_and_the_newer_leads(memory, tell, day, older, newer, asked):
    (second,), (first,) = tell(newer, time=day(9)), tell(older, time=day(2))
    assert memory.recall(asked).text == (
        f"{second.short_oid} 2026-05-09 {newer}\n{first.short_oid} 2026-05-02 {older}"
    )


@pytest.mark.parametrize("model", [True, False])
@pytest.mark.parametrize(("copies", "lines"), [(2, 30), (3, 30), (6, 30), (3, 90)])
def test_a_newer_sibling_never_displaces_the_note_that_holds_the_word(
    request, tell, shown, model, copies, lines
):
    if not model:
        request.getfixturevalue("no_model")
    steps = ["cache", "queue", "lock", "timeout", "parse", "flush"]
    body = "\n".join(f"{n:03} {steps[n % 6]} took {n * 37 % 100} ms" for n in range(lines))
    hosts = ["aldebaran", "bellatrix", "canopus", "deneb", "electra", "fomalhaut"]
    tell(*(f"{host}\n{body}" for host in hosts[:copies]))
    for asked in ("aldebaran", "what took long on aldebaran?"):
        assert any(text.startswith("aldebaran") for text in shown(asked, budget=300))


def test_a_replaced_note_is_gone_until_the_past_is_asked_for(memory, shown, day):
    old = memory.store("batch size is 5000", time=day(2))
    memory.store("batch size is 2000", time=day(9), replaces=old.oid)
    for asked in ("batch size", None):
        assert shown(asked) == shown(asked, as_of=day(9)) == ["batch size is 2000"]
        assert shown(asked, as_of=day(2)) == shown(asked, as_of=day(8)) == ["batch size is 5000"]
        assert shown(asked, as_of=day(1)) == []
        assert "left out" not in memory.recall(asked, as_of=day(8)).text


def test_the_past_has_the_kinds_of_its_day(memory, shown, day):
    note = memory.store("the cache is warm", time=day(2))
    memory.judge(note.oid, "bad")
    for asked in ("cache", None):
        assert shown(asked) == shown(asked, kind="bad", as_of=day(3)) == []
        assert shown(asked, as_of=day(3)) == shown(asked, kind="bad") == ["the cache is warm"]
        assert memory.recall(asked, as_of=day(3)).notes[0].w == 1


def test_a_date_is_shown_where_it_matters(memory, tell, day):
    tell("The certificate was renewed.", time=day(2))
    tell("The printer jammed yesterday.", time=day(20))
    assert " 2026-05-02 The cert" in memory.recall("When was the certificate renewed?").text
    assert memory.recall("Who renewed the certificate?").text[8:].startswith(" The certificate")
    assert " 2026-05-20 The printer" in memory.recall("printer").text
    assert memory.recall("what happened on 2 May 2026?").notes[0].time == day(2)


def test_a_named_label_and_a_named_day_decide_between_like_notes(tell, shown, day):
    tell("Ana: the staging deploy went well, Bo", time=day(1))
    tell("Bo: Ana, that deploy of ours was rolled back", time=day(20))
    tell("Cy: froze every deploy", time=day(10))
    assert [shown(f"What did {who} say of the deploy?")[0][:2] for who in ("Ana", "Bo")] == [
        "An",
        "Bo",
    ]
    assert [shown(f"deploy on 2026-05-{n:02}")[0][:2] for n in (1, 10, 20)] == ["An", "Cy", "Bo"]


def test_an_answer_comes_with_the_note_that_asked(tell, shown, day):
    tell(*RECIPES, time=day(1))
    tell("Which port does the metrics exporter listen on?", "It is 9464.", time=day(2))
    assert sorted(shown("metrics exporter port"))[:1] == ["It is 9464."]


def log(needle, lines=5000):
    rows = [f"12:00:{n % 60:02} INFO request {n} served in {n % 97} ms" for n in range(lines)]
    rows.insert(lines * 9 // 10, needle)
    return "\n".join(rows)


def test_a_long_note_is_searched_all_through_and_shown_by_its_best_passage(memory, tell):
    needle = "FATAL the kernel killed the worker: out of memory"
    (note,) = tell(log(needle))
    for asked, budget in [("FATAL", 512), ("process ran out of RAM", 512), ("kernel", 40)]:
        got = memory.recall(asked, budget=budget)
        assert got.text.startswith(f"{note.short_oid} …") and got.text.endswith("…")
        assert needle in got.text and needle in got.notes[0].text
    assert "request 3777 served" in memory.recall("request 3777").text


def test_a_note_of_a_few_passages_is_shown_whole_if_it_fits(tell, shown, no_model):
    text = " ".join(RECIPES * 3)
    tell(text)
    assert shown("lentils") == [text]


def test_a_long_message_is_shown_whole_even_if_it_takes_most_of_the_budget(tell, shown):
    message = " ".join(RECIPES * 4) + f" {FINDING}"
    tell(message, "The replica is in Dublin.")
    assert message in shown("why did the replica lose its heartbeat?", budget=400)


@pytest.mark.parametrize("model", [True, False])
def test_a_long_question_is_answered_by_words_from_its_far_end(request, tell, shown, model):
    if not model:
        request.getfixturevalue("no_model")
    tell(*RECIPES, FINDING)
    story = " ".join(f"Step{n} of JIRA went by." for n in range(70))
    assert FINDING in shown(f"{story} Why did the replica lose its heartbeat?")


def test_a_question_about_a_to_do_finds_it_open_or_done(memory, tell):
    tell(*RECIPES)
    todo = memory.store("Ask the reviewer whether the old endpoint may go.", type="todo")
    asked = "any open questions for the reviewer?"
    assert memory.recall(asked).text.startswith(f"{todo.short_oid} todo: {todo.text}")
    assert "nothing matches" not in memory.recall(asked).text
    memory.done(todo.oid)
    assert memory.recall(asked).text.startswith(f"{todo.short_oid} todo: [done] {todo.text}")


def test_a_near_question_that_no_note_answers_is_warned_of(memory, tell):
    tell(*RECIPES, FINDING)
    assert memory.recall("which wine goes with fish?").text.endswith("nothing matches well)")


def test_what_got_in_on_doubt_is_shown_last(memory, tell):
    memory.goal("mend the replica")
    doubt, _ = tell("The replica lost its heartbeat, lol.", "A full disk stops the heartbeat.")
    with memory.engine.database.writing() as db:
        db.execute("UPDATE ties SET w = 2, type = NULL WHERE id = 1")
    lines = memory.recall("replica lost its heartbeat").text.splitlines()
    assert [line[-10:] for line in lines] == ["heartbeat.", "r matches:", doubt.text[-10:]]


def test_a_script_that_the_model_cannot_read_is_matched_by_words(memory, tell):
    wanted = "明天下午更换数据库密码"
    tell(
        "今天天气很好",
        wanted,
        "Пароль от базы данных сменили вчера",
        "데이터베이스 비밀번호를 변경",
    )
    for asked, start in [("什么时候换密码", wanted), ("какой пароль", "Пар"), ("비밀번호", "데")]:
        got = memory.recall(asked)
        assert got.notes[0].text.startswith(start)
        assert got.text.endswith("not the model's language: matched by words only)")
    assert "words only" not in memory.recall("¿Cuál es la contraseña del café?").text


@pytest.mark.skipif(not MULTILINGUAL, reason="FOURDMEM_TEST_MULTILINGUAL names no model")
def test_a_multilingual_model_takes_over_a_store_and_matches_by_meaning(store_path, tell):
    wanted = "明天下午更换数据库密码"
    tell("今天天气很好", wanted, "我们用黄油做蛋糕", FINDING)
    with Memory(store_path, model=MULTILINGUAL) as memory:
        for asked, answer in [("登录口令", wanted), ("磁盘满了吗", FINDING), ("password", wanted)]:
            got = memory.recall(asked)
            assert got.notes[0].text == answer and "words only" not in got.text
        assert not memory.recall("Wer hat die Weltmeisterschaft gewonnen?").answered


def test_every_budget_is_met_or_refused(memory, tell, no_model):
    memory.goal("bake " * 200)
    tell(*RECIPES, log("bake the eggs", 40))
    memory.store("eggs, the cat said", kind="bad")
    refused = []
    for asked in (None, "eggs", "TLS"):
        for budget in range(-1, 90):
            try:
                got = memory.recall(asked, budget=budget)
            except BadInputError:
                refused.append((asked, budget))
            else:
                assert got.tokens == count_tokens(got.text) <= budget
                assert "left out, 1 as bad" in got.text
    assert dict(refused) == {None: 9, "eggs": 17, "TLS": 20}


def test_bad_requests(memory, no_model):
    for how, cause in [
        ({"query": "x" * 70_000}, "the question is over the limit of 64 KiB"),
        ({"query": "\udc80"}, "not UTF-8"),
        ({"kind": "ugly"}, "good or bad"),
        ({"budget": 1_000_001}, "from 1 to 1000000"),
    ]:
        with pytest.raises(BadInputError, match=cause):
            memory.recall(**how)
    assert memory.recall(" ").text == "goal: inbox"


def test_an_open_memory_follows_what_another_writes(memory, store_path, shown, cli):
    assert shown("disk") == []
    with Memory(store_path) as other:
        note = other.store(FINDING)
        assert shown("out of storage space") == [FINDING]
        other.judge(note.oid, "bad")
        assert shown("disk") == []
        other.judge(note.oid, "good")
        assert shown("disk") == [FINDING]
        cli("forget", note.oid)
        other.store(RECIPES[2])
        assert (shown("disk"), shown("lentils")) == ([], [RECIPES[2]])


def test_the_command_passes_on_every_option(memory, tell, cli, day, no_model):
    (junk,) = tell("the cache song", kind="bad", time=day(1))
    tell("the cache ballad", kind="bad", time=day(9))
    memory.goal("another plan")
    options = ["--kind", "bad", "--all-goals", "--as-of", "2026-05-03", "--budget", "40"]
    got = cli("recall", "cache", *options, "--json")
    assert got.code == 0
    assert got.json["text"].startswith(f"{junk.short_oid} (from inbox) the cache song")
    assert got.json["tokens"] == count_tokens(got.json["text"])
    assert [note["oid"] for note in got.json["notes"]] == [junk.oid]
    assert cli("recall", "cache", "--budget", "2").code == 2
