"""Each signal means what it meant when its weight was fitted."""

import numpy as np
import pytest

from fourdmem.recall.matches import view_of
from fourdmem.recall.scope import Scope
from fourdmem.search import ranking
from fourdmem.search.question import read_question
from fourdmem.search.shortlist import Search


class Ranked:
    """A question against the first plan. Every list has one value a shortlisted note."""

    def __init__(self, engine, asked, count=80):
        model = engine.model()
        question = read_question(asked, model, engine.now())
        with engine.database.reading() as db:
            catalog = engine.index.catalog(db, model)
            view, _ = view_of(db, catalog, Scope(db, 1, 1, False, None))
            self.search = Search(db, catalog, question, view)
            self.rough = self.search.meaning.copy()
            self.ranking = ranking.Ranking(db, self.search, count)
        self.rows, self.texts = self.ranking.rows, self.ranking.texts
        self.signals = self.ranking.signals | {"strength": self.ranking.strengths}

    def __getitem__(self, name):
        return pytest.approx(self.signals[name].astype(float).tolist(), abs=0.002)


@pytest.fixture
def ranked(memory):
    return lambda *asked: Ranked(memory.engine, *asked)


def test_rarer_words_weigh_more(tell, ranked, no_model):
    tell("red fox", "red hen", "a grey owl")
    got = ranked("red fox")
    red, fox = np.log(13 / 2.5), np.log(13 / 1.5)
    share = red / (red + fox)
    assert got["words"] == [1, share, 0]
    assert got["strength"] == [1, 0.3 + 0.7 * share, 0]
    assert got["bm25"] == [1, share, 0]
    assert got["phrases"] == [1, 0, 0]
    assert got["length"] == got.signals["length, for a topic"].tolist()
    assert got["length"] == np.log([3, 3, 4]).tolist()
    assert ranked("which fox?")["length, for a topic"] == [0, 0, 0]


def test_part_of_a_word_earns_part_of_its_credit(tell, ranked, no_model):
    tell("in _IMPORTCONFTEST", "the conftest", "conftxst", "nothing", "conftes " * 400)
    assert ranked("conftest")["spelling"] == [0.5, 0, 0.4**2, 0, 0]
    assert ranked("othi")["spelling"] == [0, 0, 0, 0.5, 0]
    assert ranked("hin")["spelling"] == [0] * 5


def test_wording_counts_when_the_question_asks_for_it(tell, ranked, no_model):
    tell("it broke yesterday", "ask Mira", "I lost my place", "but why?", "ci: red", "cd: red")
    got = ranked("When did CI break, and where is cd?")
    for at, name in enumerate(["tells when", "gives a name", "first hand", "only asks", "label"]):
        assert got[name] == [place == at for place in range(6)]
    got = ranked("red")
    assert got["tells when"] == got.signals["gives a name"].tolist() == [0] * 6


def test_a_named_day_fades_quickly_before_it_and_slowly_after(tell, ranked, day, no_model):
    days = [-7, -6, -1, 0, 0.5, 1, 8, 30, 31]
    for number, off in enumerate(days):
        tell(f"note {'x' * number}", time=day(10, off * 1440 - 540))
    got = ranked("2026-05-10")
    fading = 0.7 * np.exp([-6, -1, -1, -29 / 7])
    assert got["date"] == [0, *fading[:2], 1, 1, 0.7, *fading[2:], 0]
    assert got["strength"] == [0, 0, 0, 0.5, 0.5, 0, 0, 0, 0]


def test_notes_of_one_sitting_lend_each_other_their_match(tell, ranked, day, no_model):
    for text, minute in [("up", 0), ("which port?", 0), ("9464", 10), ("ok", 10), ("bye", 10)]:
        tell(text, time=day(1, minute))
    tell("later", time=day(2))
    got, near = ranked("port"), np.exp(-1)
    assert got["hybrid"] == [0, 1, 0, 0, 0, 0]
    assert got["opens a sitting"] == [1, 0, 1 - near, 0, 0, 1]
    assert got["closes a sitting"] == [0, 1 - near, 0, 0, 1, 1]
    assert got["answers"] == [0, 0, near, 0, 0, 0]
    assert got["words beside"] == [0.7, 1, near, 0.7 * near, 0, 0]
    assert got["sitting's best"] == [1, 1, near, near, near, 0]


def test_a_sitting_reaches_eight_notes_and_the_shortlist_two(tell, ranked, no_model):
    tell("port", *(f"other {'x' * n}" for n in range(10)))
    assert ranked("port")["sitting's best"] == [1] * 9 + [0] * 2
    assert ranked("port", 1).rows.tolist() == [0, 1, 2]


def test_meaning_is_the_cosine_and_a_sketch_comes_near_it(memory, tell, ranked):
    texts = ["The disk filled up.", "No space is left on the drive.", "I saw cats."]
    tell(*texts)
    model, got = memory.engine.model(), ranked("disk space")
    vectors = model.embed(texts)
    cosines = vectors @ model.embed_one("disk space")
    assert got["meaning"] == cosines.tolist()
    assert got["one of many"] == (vectors @ vectors.T).mean(axis=1).tolist()
    search = got.search
    assert got.rough == pytest.approx(vectors @ search.vector, abs=0.15)
    closer = search.catalog.closer_cosines(search.passages, search.vector)
    assert closer == pytest.approx(vectors @ search.vector, abs=0.1)


def test_a_word_that_every_note_holds_counts_for_little_in_the_meaning(tell, ranked):
    tell(*(f"Hadoop issue {word}" for word in ["one", "two", "six", "ten"]), "A sick kitten.")
    got = ranked("Hadoop cat")
    whole, rare = got.signals["meaning"], got.signals["meaning of the rare words"]
    assert rare[-1] > whole[-1] + 0.03 and rare[0] < whole[0]
    assert got.signals["meaning of the missing words"].argmax() == 4


def test_a_language_that_falls_to_pieces_is_trusted_less(tell, ranked):
    things = ["bicicletas", "estaciones", "facturas", "baterías", "llamadas", "alertas"]
    verbs = ["se guardan por la noche", "llegan con retraso", "no cuadran con el informe"]
    tell(*(f"Las {thing} de la ciudad {verb}" for thing in things for verb in verbs))
    assert ranked("¿Por qué llegaban tarde las facturas?").search.trust < 0.5
    assert ranked("Why were the invoices late?").search.trust == 1


def test_a_message_holds_its_words_as_one_and_a_log_by_its_best_passage(tell, ranked, no_model):
    hay = "Nothing of note took place here. "
    tell(*(f"A fox came. {hay * lines} The hen left. A fox." for lines in (30, 90)))
    words = ranked("fox hen came").signals["words"]
    assert words[0] == pytest.approx(1) and 0.3 < words[1] < 0.8


@pytest.mark.parametrize(
    ("asked", "wanted"),
    [("port", 1), ("port: 9", 1), ("what did ci do", 2), ("on 4 May 2026", 3)],
)
def test_the_shortlist_goes_by_words_label_and_date(tell, ranked, day, no_model, asked, wanted):
    tell("see ci", time=day(1))
    tell("the port", time=day(2))
    tell("ci: red", time=day(3))
    tell("sunny", time=day(4))
    tell(*(f"other {'x' * n}" for n in range(15)), time=day(27))
    tell("last", time=day(28))
    assert ranked(asked, 1).rows.tolist() == [wanted]


def test_a_crowd_gives_the_shortlist_its_best_and_its_two_newest(tell, ranked, day, no_model):
    others = ["a beat was lost", "b", "c"]
    for number, text in enumerate([*others, *(f"beat ok {n}" for n in range(10, 18))], 1):
        tell(text, time=day(number))
    assert ranked("beat ok 12", 4).texts == [others[0], "beat ok 12", "beat ok 16", "beat ok 17"]


def test_the_note_that_leads_matches_by_itself(tell, ranked, no_model):
    tell("fox", "hen", "owl")
    got = ranked("fox").ranking
    got.signals = dict.fromkeys(got.signals, np.zeros(3)) | {"label": np.array([0, 1, 0])}
    label = ranking.WEIGHTS["words only"]["label"]
    assert got.log_odds() == pytest.approx([label + 0.001, label, 0])
