import json
import re
from base64 import b64encode
from datetime import datetime
from hashlib import sha256

import pytest

MARKUP = "</script><!-- <b>bold</b> <img src=x onerror=\"document.title='ran'\"> $data &amp;"


@pytest.fixture
def page(cli, memory, put, tmp_path):
    memory.goal("earlier <i>plan</i>")
    put("dough rises", (12, 2, 6, 3))
    memory.goal("prove it")
    put("hilbert curve with password=hunter22", (2, 3, 1, 8))
    put(MARKUP, (2, 3, 1, 1))
    put("cats", (14, 14, 0, -2))
    cli("go", "2,3,1"), cli("mark", "<u>desk</u>"), cli("go", "8,8,4")
    cli("path", "save", "<s>tour</s>")
    file = tmp_path / "new" / "palace.html"
    assert cli("view", "--out", file).out == f"wrote {file}: 4 notes in 3 rooms\n"
    return file


def test_a_click_shows_the_notes_of_a_room_as_text(browser, page):
    browser.open(page)
    assert browser.each("#words") == ["No notes in sight here."]
    browser.click("svg [data-room='2,3,1']")
    assert browser.each("#room") == ["Room 2,3,1 “<u>desk</u>”"]
    assert browser.each("#notes p") == [MARKUP, "hilbert curve with password=[masked]"]
    assert browser.each("b, i, u, s, img") == []
    assert browser.read("document.title") == "fourdmem palace"
    assert browser.each("svg text.path") == ["<s>tour</s> (echo 0)"]
    assert browser.each("svg path.path", "getAttribute('d').split('L').length") == [3]
    browser.click("#rooms [data-room='12,2,6']")
    assert browser.each("#notes p") == ["dough rises"]
    requests = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert requests == [page.as_uri()]
    assert browser.heard("Runtime.exceptionThrown") + browser.heard("Log.entryAdded") == []


def test_the_slider_filters_and_projects(browser, page):
    browser.open(page)
    assert browser.each("#count") == ["3 notes in 2 rooms at or above it"]
    browser.choose("w", 8)
    assert browser.each("svg .room.good", "dataset.room") == ["2,3,1"]
    assert browser.each("#count") == ["1 note in 1 room at or above it"]
    near = browser.box("#frame")["width"]
    browser.choose("w", -8)
    assert near / browser.box("#frame")["width"] == pytest.approx(3, rel=0.01)
    browser.choose("w", -2)
    assert browser.each("svg .room.bad", "dataset.room") == ["14,14,0"]
    assert len(browser.each("svg .room.above")) == 2
    browser.choose("plan", browser.each("#plan option", "value")[1])
    assert browser.each("svg .room", "dataset.room") == ["2,3,1", "14,14,0"]


def test_dragging_turns_the_palace_and_chooses_nothing(browser, page):
    browser.open(page)
    before = browser.each("#frame", "getAttribute('d')")
    browser.click("svg [data-room='2,3,1']", drag=80)
    assert browser.each("#frame", "getAttribute('d')") != before
    assert browser.each("#room") == ["Room 8,8,4"]


def test_the_page_is_private_and_holds_the_palace_masked(page):
    html = page.read_text()
    palace = json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])
    assert (page.stat().st_mode & 0o777, list(page.parent.iterdir())) == (0o600, [page])
    assert "hunter22" not in html
    assert (palace["size"], palace["agent"], palace["scales"]["8"]) == (
        [16, 16, 8],
        [8, 8, 4, 1],
        2,
    )
    assert palace["landmarks"] == [{"name": "<u>desk</u>", "room": [2, 3, 1]}]
    assert [(room["room"], room["words"]) for room in palace["rooms"][1:]] == [
        ([12, 2, 6], ["dough", "rises"]),
        ([14, 14, 0], ["cats"]),
    ]


def test_a_long_note_is_cut_and_a_retired_one_left_out(cli, memory, put, tmp_path, monkeypatch):
    memory.store("y" * 1001, replaces=put("withdrawn", (1, 1, 1, 1)))
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "fourdmem-palace.html"
    assert cli("view", "--json").json == {"file": str(file), "notes": 1, "rooms": 1}
    assert f'"{"y" * 1000}…"' in file.read_text()
    assert "withdrawn" not in file.read_text()


def test_only_an_html_file_is_ever_overwritten(cli, tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    (tmp_path / "folder.html").mkdir()
    assert cli("view", "--out", tmp_path / "notes.md").err == (
        f"fourdmem: the page's name must end in .html, which {tmp_path / 'notes.md'} does not\n"
    )
    assert (tmp_path / "notes.md").read_text() == "mine"
    assert cli("view", "--out", tmp_path / "folder.html").err.endswith(": Is a directory\n")


def test_the_page_holds_what_its_script_draws_and_allows_no_other_script(
    cli, memory, put, tmp_path
):
    memory.goal("g" * 90)
    day = datetime(2026, 5, 15)
    good = put("z" * 1000, (1, 2, 3, 1), time=day)
    sure = put("lemma <b>", (1, 2, 3, 2), time=day)
    junk = put("cats", (1, 2, 3, -1), time=day)
    cli("path", "save", "p", "1,2,3"), cli("follow", "p")
    cli("view", "--out", tmp_path / "palace.HTM")
    html = (tmp_path / "palace.HTM").read_text()
    data, script = re.findall(r"<script[^>]*>(.*?)</script>", html, re.DOTALL)
    assert f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" in html
    assert "<" not in data and re.search(r"<style>[^<]*\{", html)
    palace = json.loads(data)
    assert (palace["plan"], palace["plans"]) == (1, [{"id": 1, "goal": "g" * 80 + "…"}])
    assert palace["paths"] == [{"name": "p", "rooms": [[1, 2, 3]], "echo": 1}]
    notes = [
        {"id": oid[:8], "plan": 1, "w": w, "date": "2026-05-15", "mark": "", "text": text}
        for oid, w, text in ((junk, -1, "cats"), (sure, 2, "lemma <b>"), (good, 1, "z" * 1000))
    ]
    assert palace["rooms"] == [{"room": [1, 2, 3], "words": ["lemma"], "notes": notes}]
