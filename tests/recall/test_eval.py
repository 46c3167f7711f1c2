import json

import pytest

from fourdmem.errors import BadInputError
from fourdmem_evals.choosing import choose, shipped
from fourdmem_evals.datasets import read_data
from fourdmem_evals.tasks.recall import run
from fourdmem_evals.tasks.recall.episodes import Question, episodes_of


def test_the_shipped_set_is_scored_beside_the_baselines():
    measured = run(shipped("recall")[-1])
    found = {s.system: s.value for s in measured.scores if s.metric == "evidence in 512 tokens"}
    assert found.pop("no memory") == 0
    assert found.pop("fourdmem") > 0.8
    assert list(found) == [
        "the last tokens",
        "word overlap",
        "BM25",
        "cosine",
        "rank fusion",
        "hybrid",
    ]
    assert [x for x, _ in measured.plots[0].curves[0].points] == [128, 256, 512, 1024, 2048]


def test_only_whole_evidence_counts():
    assert Question("q", ["one two", "three"]).found_in("one t… three") == 0.5


def test_locomos_own_file(tmp_path):
    turn = {"speaker": "Ana", "dia_id": "D1:1", "text": "Look!", "blip_caption": "a kite"}
    talk = {
        "speaker_a": "Ana",
        "speaker_b": "Bo",
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [turn, {"speaker": "Bo", "dia_id": "D1:2", "text": "Nice."}],
        "session_2_date_time": "2:00 pm on 9 May, 2023",
    }
    asked = [
        {"question": "When?", "answer": 2023, "evidence": ["D1:1; D1:2"], "category": 2},
        {"question": "Why?", "adversarial_answer": "no", "evidence": ["D1:1"], "category": 5},
        {"question": "Who?", "answer": "Bo", "evidence": [], "category": 3},
    ]
    path = tmp_path / "locomo10.json"
    path.write_text(json.dumps([{"conversation": talk, "qa": asked}], indent=1))
    ((task, data),) = choose([], [path])
    ((goal, notes, questions, _),) = episodes_of(data)
    assert (task, goal) == ("recall", "remember what Ana and Bo tell each other")
    assert str(notes[1].time) == "2023-05-08 13:56:00"
    assert questions == [("When?", ["Ana: Look! [photo: a kite]", "Bo: Nice."], "2023", ())]


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        ([{"id": 2, "text": "a"}], 'needs the ids of notes as "evidence"'),
        ([{"id": 1, "text": "a"}, {"id": 1, "text": "b"}], "repeats the id '1'"),
        ([{"id": 1, "text": " "}], 'item 1 has an empty "text"'),
        ([{"id": 1, "text": "a", "time": "soon"}], "item 1 is wrong: .*'soon'"),
    ],
)
def test_bad_data_is_named(tmp_path, notes, cause):
    path = tmp_path / "set.jsonl"
    questions = [{"text": "q", "evidence": [1]}]
    path.write_text(json.dumps({"goal": "g", "notes": notes, "questions": questions}))
    with pytest.raises(BadInputError, match=cause):
        episodes_of(read_data(path))
