import numpy as np
import pytest

from fourdmem import Memory, judge
from fourdmem.judge import weights
from fourdmem.storage import ties

HILBERT = "prove Hilbert 4D encode/decode is bijective"
CATS = "I saw cats on screen."
UPLOADS = "fix the failing upload endpoint"


def kinds(memory, goal, *texts):
    memory.goal(goal)
    return [memory.store(text).kind for text in texts]


def test_the_cats_test(memory):
    memory.goal(HILBERT)
    assert memory.store("Hilbert encode/decode is a bijection on Lattice4.").w >= 5
    assert -7 <= memory.store(CATS).w <= -2


def test_small_talk_is_bad_in_an_empty_plan_too(memory):
    assert kinds(memory, HILBERT, CATS) == ["bad"]


@pytest.mark.parametrize(
    "goal", ["write a poem about cats", "label cats in photos", "study how my cat behaves", "cats"]
)
def test_cats_are_good_under_a_goal_about_cats(memory, goal):
    assert kinds(memory, goal, CATS) == ["good"]


def test_chat_is_good_where_chat_is_the_work(memory):
    chat = (
        "Ada: Hi Bo! How was the beach?",
        "Bo: Lovely, I got sunburnt though!",
        "Ada: Haha, ouch.",
    )
    assert kinds(memory, "remember what Ada and Bo tell each other", *chat) == ["good"] * 3


@pytest.mark.parametrize(
    "text",
    [
        "413 Request Entity Too Large",
        "$ curl -F file=@big.zip localhost:8000/files",
        "def save(self, blob):\n    return self.bucket.put(blob)",
        "client_max_body_size is 1m",
        "We will stream to disk instead of buffering.",
        "I prefer small pull requests.",
        "The user does not want new libraries.",
        "Still broken after the restart.",
        "12345",
        "".join(f"2026-03-01 10:00:{n % 60:02} INFO worker {n} idle\n" for n in range(300)),
    ],
    ids=lambda text: text[:20],
)
def test_a_working_note_is_kept_even_as_the_first(memory, text):
    assert kinds(memory, UPLOADS, text) == ["good"]


@pytest.mark.parametrize(
    ("goal", "text"),
    [
        (UPLOADS, "大于一兆的文件会被代理拒绝"),
        (UPLOADS, "Der Proxy lehnt alles über einem Megabyte ab."),
        (UPLOADS, "Ο διακομιστής απορρίπτει τα μεγάλα αρχεία"),
        (UPLOADS, "הקובץ גדול מדי"),
        ("ускорить сборку проекта", "Linking takes four of the five minutes."),
        ("写一首关于猫的诗", "窗台上的猫整个下午都在晒太阳。"),
    ],
)
def test_work_that_the_model_cannot_read_is_kept(memory, goal, text):
    memory.goal(goal)
    assert memory.store(text).w > 1


def test_an_override_teaches_its_plan_only_and_changes_no_other_note(memory):
    memory.goal(HILBERT)
    first, second = memory.store(CATS), memory.store("There were cats on the screen earlier.")
    memory.judge(first.oid, "good")
    assert memory.store("I saw two more cats on my screen.").kind == "good"
    assert [note.oid for note in memory.recall(kind="bad").notes] == [second.oid]
    assert kinds(memory, UPLOADS, "I saw three cats on my screen.") == ["bad"]


def test_a_bad_override_outlasts_the_window_and_spares_the_work(memory):
    memory.goal(UPLOADS)
    noise = memory.store("queue depth is normal on node 3")
    assert noise.kind == "good"
    memory.judge(noise.oid, "bad")
    for number in range(judge.WINDOW + judge.LESSONS):
        memory.store(f"Upload attempt {number} failed with a 500.", kind="good")
    assert memory.store("queue depth is normal on node 7").kind == "bad"
    assert memory.store("The worker runs out of memory on large files.").kind == "good"


def test_one_process_and_many_judge_alike(memory, tmp_path):
    texts = ["Fails above 1 MB.", CATS, "The proxy sets the limit.", "Nice weather!", "Raised it."]
    memory.goal(UPLOADS)
    together = [memory.store(text).w for text in texts]
    apart = []
    for text in texts:
        weights._embedded.cache_clear()
        with Memory(tmp_path / "apart") as fresh:
            fresh.goal(UPLOADS)
            apart.append(fresh.store(text).w)
    assert apart == together


@pytest.fixture
def another_model(memory, monkeypatch):
    """The real model, with its axes reversed and every text near every other, as e5 has them."""
    model = memory.engine.model()
    embed = model.embed_one
    common = np.float32(0.1)
    monkeypatch.setattr(model, "embed_one", lambda text: weights.unit(embed(text)[::-1] + common))
    monkeypatch.setattr(model, "fingerprint", "another")
    caches = (weights.weights_for, weights._embedded)
    for each in caches:
        each.cache_clear()
    yield model
    for each in caches:
        each.cache_clear()


def test_another_model_is_judged_by_wording(memory, another_model):
    assert weights.weights_for(another_model) is None
    work = ("Hilbert encode/decode is a bijection on Lattice4.", "Induct on the number of levels.")
    junk = ("My puppy is so cute when he sleeps!", "Sorry about the confusion!")
    assert kinds(memory, HILBERT, *work, *junk) == ["good", "good", "bad", "bad"]
    assert kinds(memory, "write a poem about cats", CATS) == ["good"]
    assert kinds(memory, "remember what Ada and Bo tell each other", "I love pizza!") == ["good"]
    memory.goal(HILBERT)
    memory.store("What a sunny day!", kind="good")
    assert memory.store("It is a really sunny day.").kind == "good"


def test_teaching_works_with_another_model(memory, another_model):
    memory.goal(UPLOADS)
    memory.store("queue depth is normal on node 3", kind="bad")
    assert memory.store("queue depth is normal on node 7").w <= -5
    assert memory.store("The proxy rejects bodies over 1 MB.").kind == "good"


def test_the_store_is_asked_through_indexes(memory):
    memory.goal(UPLOADS)
    with memory.engine.database.reading() as db:
        asked = []
        db.set_trace_callback(asked.append)
        ties.latest_valences(db, 1, 32)
        ties.given_valences(db, 1, True, 32)
        db.set_trace_callback(None)
        for query, index in zip(asked, ("ties_by_plan", "ties_overruled"), strict=True):
            (step,) = db.execute(f"EXPLAIN QUERY PLAN {query}")
            assert f"INDEX {index} " in step[3]
