import json

import pytest

from fourdmem.errors import BadInputError
from fourdmem.search import ranking
from fourdmem_evals.datasets import read_data
from fourdmem_evals.fitting import ranker
from fourdmem_evals.jobs import choose, shipped
from fourdmem_evals.tasks.recall import carry, run
from fourdmem_evals.tasks.recall.baselines import Baselines
from fourdmem_evals.tasks.recall.episodes import Question, episodes_of, overflows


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


def test_evidence_that_overflows_a_reply_is_scored_by_the_tokens_that_could_fit():
    question = Question("q", [" a" * 128, " b" * 600])
    assert overflows([question]) and not overflows([question, *[Question("q", ["a"])] * 4])
    assert question.score(" a" * 128, 512, by_tokens=True) == 0.25
    assert question.score(" a" * 128, 512, by_tokens=False) == 0.5


def test_an_old_value_misleads_unless_the_new_one_stands_above_it():
    question = Question("q", ["new"], outdated=("old",))
    replies = ["new old", "new", "", "old new", "old"]
    assert [question.misleads(reply) for reply in replies] == [False] * 3 + [True] * 2


def test_the_baselines_read_chinese(memory, tell):
    notes = ["今天天气很好", "明天下午更换数据库密码", "我们用黄油做蛋糕"]
    tell(*notes)
    rankings = Baselines(memory, notes).rankings("数据库怎么了")
    assert (rankings["BM25"].tolist(), rankings["hybrid"][0]) == ([1], 1)


def test_carrying_over_is_scored_by_where_the_evidence_lies():
    scores = carry.run(*shipped("carry")).scores
    ours = {score.metric: score for score in scores if score.system == "fourdmem"}
    assert (ours[carry.OWN].items, ours[carry.EARLIER].items) == (23, 8)
    assert ours[carry.EARLIER].value > 0.8 and ours["misleading replies"].value == 0
    assert ours["unanswerable questions warned"].items == 14


def test_fitting_reports_each_set_held_out_and_gives_weights(monkeypatch, capsys):
    monkeypatch.setattr(ranking, "WEIGHTS", shipped_weights := dict(ranking.WEIGHTS))
    names = set(shipped_weights["with a model"])
    paths = [str(data.path) for data in shipped("recall")]
    monkeypatch.setattr("sys.argv", ["ranker", *paths, "--hold-out"])
    ranker.main()
    first, second, text = capsys.readouterr().out.split("\n", 2)
    assert [line.split(",")[0] for line in (first, second)] == ["messages", "work"]
    fitted = json.loads(text)["with a model"]
    assert fitted["hybrid"] >= 1 and len(names & set(fitted)) > 15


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
