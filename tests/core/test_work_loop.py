import subprocess
import threading
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import fourdmem
from fourdmem import Memory
from fourdmem.errors import BadInputError, NotFoundError, UnavailableError

HILBERT = "prove Hilbert 4D encode/decode is bijective"
BIJECTION = "Hilbert encode/decode is a bijection on Lattice4."
CATS = "I saw cats on screen."


def texts(got):
    return [note.text for note in got.notes]


def test_the_loop(cli):
    assert cli("goal", HILBERT).out == f"new plan c1b581e5: {HILBERT}\n"
    good = cli("store", BIJECTION, "--json").json
    bad = cli("store", CATS, "--json").json
    assert (good["kind"], bad["kind"]) == ("good", "bad")
    assert 1 <= good["w"] <= 7 and -7 <= bad["w"] <= -1
    assert good["cell"][3] == good["w"]
    assert BIJECTION in cli("recall").out and "cats" not in cli("recall").out
    assert [note["text"] for note in cli("recall", "--kind", "bad", "--json").json["notes"]] == [
        CATS
    ]
    assert cli("cas", bad["oid"]).raw == CATS.encode()
    assert cli("cas", bad["oid"][:5].upper(), "--json").json == {"text": CATS, "size": 21}


def test_a_later_goal_reties_nothing_and_the_first_resumes(memory):
    memory.goal(HILBERT)
    memory.store(BIJECTION)
    memory.store(CATS)
    assert not memory.goal("write a poem about cats").resumed
    assert texts(memory.recall()) == []
    assert texts(memory.recall("cats")) == []
    assert memory.goal(f" {HILBERT}\n").resumed
    assert texts(memory.recall()) == [BIJECTION]
    assert texts(memory.recall(kind="bad")) == [CATS]


def test_a_plan_resumes_by_its_id(cli):
    cli("goal", HILBERT)
    cli("store", BIJECTION)
    cli("goal", "bake bread")
    assert cli("goal", "c1b581e5").out == f"resumed plan c1b581e5: {HILBERT} (1 good, 0 bad)\n"
    assert cli("goal", "--json").json["goal"] == HILBERT
    assert cli("goal", "c1b5", "--json").json["goal"] == "c1b5"
    assert cli("goal", "deadbeef", "--json").json["resumed"] is False


def test_goals_and_status(cli, store_path):
    assert cli("goals").out == "no plans yet\n"
    assert cli("goal").out == "no goal is set: notes go to the plan inbox\n"
    assert cli("goal", "--json").json == {"goal": None}
    assert not store_path.exists()
    cli("goal", HILBERT)
    first = cli("store", "one", "--kind", "good", "--json").json
    cli("store", "two", "--kind", "good", "--replaces", first["oid"])
    assert cli("store", CATS, "--kind", "bad").out == "be773062 bad w=-8, kept out of recall\n"
    cli("goal", "bake\nbread " + "x" * 100)
    assert [line[:2] + line[12:] for line in cli("goals").out.splitlines()] == [
        "* bake bread " + "x" * 89 + "…",
        f"  {HILBERT} (1 good, 1 bad)",
    ]
    listed = cli("goals", "--json").json[1]
    assert listed.pop("created").endswith("Z")
    assert listed == {
        "id": "c1b581e5",
        "goal": HILBERT,
        "good": 1,
        "bad": 1,
        "retired": 1,
        "current": False,
    }
    cli("goal", HILBERT)
    assert cli("status").out.splitlines() == [
        f"store  {store_path}",
        "agent  default",
        f"plan   c1b581e5: {HILBERT} (1 good, 1 bad)",
        "in all 3 notes in 2 plans",
    ]
    status = cli("status", "--json").json
    assert (status["notes"], status["plans"], status["plan"]["good"]) == (3, 2, 1)


def test_with_no_goal_a_note_is_good_in_the_inbox(memory):
    assert memory.store(CATS).w == 1
    assert [plan.goal for plan in memory.goals()] == ["inbox"]
    assert texts(memory.recall()) == [CATS]


def test_judge_changes_only_w_and_only_in_the_current_plan(memory):
    memory.goal(HILBERT)
    note = memory.store(CATS)
    memory.goal("write a poem about cats")
    retied = memory.judge(note.oid[:8], "good")
    assert retied.cell == (*note.cell[:3], 8)
    assert texts(memory.recall()) == [CATS]
    assert memory.judge(note.oid, "bad").cell == (*note.cell[:3], -8)
    memory.goal(HILBERT)
    assert [kept.cell for kept in memory.recall(kind="bad").notes] == [note.cell]


def test_storing_again_keeps_the_judgment_and_revives(memory):
    memory.goal(HILBERT)
    note = memory.judge(memory.store(CATS).oid, "good")
    memory.store(BIJECTION, replaces=note.oid)
    assert texts(memory.recall()) == [BIJECTION]
    assert memory.store(CATS).cell == note.cell
    assert sorted(texts(memory.recall())) == [BIJECTION, CATS]


def test_a_note_that_replaces_itself_stays(memory):
    memory.store(BIJECTION, replaces=memory.store(BIJECTION).oid)
    assert texts(memory.recall()) == [BIJECTION]


def test_a_note_of_any_plan_can_be_corrected_and_its_plan_gets_the_correction(memory):
    memory.goal("tune the cache")
    old = memory.store("The cache holds 64 entries.", kind="good")
    memory.goal(HILBERT)
    new = memory.store("The cache holds 4096 entries.", replaces=old.oid)
    assert (new.kind, memory.find(old.oid)) == ("good", [])
    assert [note.oid for note in memory.recall(goal="tune the cache").notes] == [new.oid]


def test_a_note_keeps_its_latest_time(memory):
    may, june = datetime(2026, 5, 1, tzinfo=UTC), datetime(2026, 6, 1, tzinfo=UTC)
    assert memory.store("x", time=may).time == may
    assert memory.store("x", time=june.replace(tzinfo=None)).time == june
    assert memory.store("x", time=may).time == june


def test_each_agent_has_its_own_goal(cli, monkeypatch):
    cli("--agent", "ana", "goal", HILBERT)
    cli("goal", "write a poem about cats", "--agent=bo")
    assert cli("store", CATS, "--agent", "ana", "--json").json["kind"] == "bad"
    monkeypatch.setenv("FOURDMEM_AGENT", "bo")
    assert cli("store", CATS, "--json").json["kind"] == "good"


def test_an_open_memory_keeps_its_goal_when_another_sets_one(memory, store_path):
    memory.goal(HILBERT)
    with Memory(store_path) as other:
        assert other.status().goal == HILBERT
        other.goal("write a poem about cats")
    assert memory.store(CATS).kind == "bad"


def test_an_oid_is_gits(memory, tmp_path):
    subprocess.run(["git", "init", "-q", "--object-format=sha256", tmp_path / "git"], check=True)
    text = "Łódź\r\nこんにちは\n"
    named = subprocess.check_output(
        ["git", "hash-object", "--stdin"], cwd=tmp_path / "git", input=text.encode()
    )
    assert memory.store(text).oid == named.decode().strip()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1).filter(lambda text: text.replace("\ufeff", "").strip()))
def test_a_note_comes_back_byte_for_byte(memory, text):
    assert memory.cas(memory.store(text).oid) == text.encode()


def test_stdin_is_kept_byte_for_byte(cli):
    data = b"\xef\xbb\xbfline\r\n\0 trailing \n\n"
    assert cli("cas", cli("store", "-", "--json", stdin=data).json["oid"]).raw == data


def test_threads_share_one_memory(memory):
    def work(name):
        for number in range(10):
            memory.store(f"{name} measured {number}")
            memory.recall(f"{name} measured")

    threads = [threading.Thread(target=work, args=(name,)) for name in "abcd"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert memory.status().notes == 40


def test_three_processes_storing_at_once_lose_nothing(store_path):
    import sys

    program = (
        "import sys; from fourdmem.cli.main import main\n"
        "sys.exit(any([main(['store', f'{sys.argv[1]} {n}']) for n in range(40)]))"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", program, name], stdout=subprocess.DEVNULL)
        for name in "abc"
    ]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    with Memory(store_path) as memory:
        assert memory.status().notes == 120


def test_a_closed_memory_says_so(memory):
    memory.close()
    with pytest.raises(UnavailableError, match="closed"):
        memory.status()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.store(b"bytes"), "the note must be text, not bytes"),
        (lambda m: m.store("a\ud800"), r"the note is not UTF-8 text \(character 1\)"),
        (lambda m: m.store("x", kind="fine"), "a kind is good or bad, not 'fine'"),
        (lambda m: m.store("é" * (8 * 1024 * 1024) + "x"), "the note is over the limit of 16 MiB"),
        (lambda m: m.recall("x" * 65537), "the .* is over the limit of 64 KiB"),
        (lambda m: m.goal("x" * 65537), "the goal is over the limit of 64 KiB"),
        (lambda m: m.for_agent("x" * 257), "the agent's name is over the limit of 256 bytes"),
    ],
)
def test_python_callers_get_the_cause(memory, store_path, call, cause):
    with pytest.raises(BadInputError, match=f"^{cause}$"):
        call(memory)
    assert not store_path.exists()


def test_input_at_the_limit_is_taken(memory):
    assert len(memory.goal("x" * 65536).plan.goal) == 65536


def test_the_package_offers_its_two_classes_and_nothing_else():
    assert fourdmem.HolographicMemory.__name__ == "HolographicMemory"
    with pytest.raises(AttributeError, match="module 'fourdmem' has no attribute 'Palace'"):
        fourdmem.Palace  # noqa: B018


def test_a_memory_takes_its_clock_and_model_from_its_caller(tmp_path, monkeypatch, caplog):
    for name in ("named", "usual"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("FOURDMEM_MODEL", str(tmp_path / "usual"))
    with Memory(tmp_path / "a", model=str(tmp_path / "named"), now_fn=lambda: 86400.5) as memory:
        assert memory.store("x").time == datetime(1970, 1, 2, 0, 0, 0, 500_000, UTC)
    with Memory(tmp_path / "a") as memory:
        memory.goal(HILBERT)
        assert memory.store(CATS).w == 1
    assert "named holds no ONNX" in caplog.text and "usual holds no ONNX" in caplog.text


def test_a_goal_is_the_same_however_it_was_saved(memory):
    memory.goal("café\nmenu")
    assert memory.goal("\ufeffcafe\u0301\r\nmenu ").plan.goal == "café\nmenu"


def test_goal_alone_shows_the_goal_but_not_the_inbox(cli):
    assert cli("status").out.splitlines()[2:] == ["plan   inbox", "in all 0 notes in 0 plans"]
    cli("store", "x")
    assert cli("goal", "--json").json == {"goal": None}
    cli("goal", "x" * 100)
    assert cli("goal").out[8:] == f": {'x' * 100}\n"


def test_store_takes_a_time_and_a_room_and_recall_looks_back(cli):
    stored = cli("store", "the old port", "--time", "2026-01-05", "--at", "1,2,3")
    assert stored.out[8:] == " good w=+1, at 1,2,3\n"
    new = cli("store", "the new port", "--replaces", stored.out[:8], "--json").json
    assert new["cell"] == [1, 2, 3, 1]
    assert "old port" not in cli("recall").out
    then = cli("recall", "--as-of", "2026-02-01").out
    assert "old port" in then and "new port" not in then
    cli("goal", "bake bread")
    assert "(from inbox) the new port" in cli("recall", "which port").out
    assert "new port" in cli("recall", "which port", "--all-goals").out


def test_recall_keeps_to_512_tokens_unless_told_otherwise(cli, memory):
    memory.store("word " * 2000)
    assert cli("recall").out == f"{memory.recall().text}\n" == cli("recall", "--budget", 512).out
    assert cli("recall", "--budget", 50, "--json").json["tokens"] <= 50


def test_a_judgment_may_be_the_first_thing_in_a_plan_and_revives_nothing_there(memory):
    worker = memory.for_agent("worker")
    worker.goal("bake bread")
    old = worker.store("old", kind="good")
    worker.store("new", kind="good", replaces=old.oid)
    assert worker.judge(old.oid, "good").w == 8 and texts(worker.recall()) == ["new"]
    memory.judge(old.oid, "good")
    assert (memory.status().goal, texts(memory.recall())) == ("inbox", ["old"])
    assert [line["data"].get("overruled") for line in memory.export() if "data" in line][-1] is True


def test_a_plans_id_is_no_note(memory):
    name = memory.goal(HILBERT).plan.name
    for call in (lambda: memory.judge(name, "bad"), lambda: memory.store("x", replaces=name)):
        with pytest.raises(NotFoundError, match=f"^unknown oid {name}$"):
            call()


def test_an_agent_that_has_settled_is_not_moved_by_its_namesake(memory):
    memory.palace.go("1,2,3")
    settled = memory.for_agent("default")
    settled.agent.settle()
    memory.palace.go("4,5,6")
    memory.goal(HILBERT)
    assert (settled.palace.cell.room, settled.status().goal) == ((1, 2, 3), "inbox")


def test_upkeep_and_facts_are_reached_from_a_memory(memory):
    memory.forget(memory.store("a secret").oid)
    memory.facts.learn("api", "port", "80")
    memory.gc()
    memory.fsck()
    assert (memory.status().notes, len(memory.facts.every())) == (0, 1)
