import json
import re
import shlex
import subprocess
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import pytest

from fourdmem import MathClaim

MARKUP = "</script><!-- <b>bold</b> <img src=x onerror=\"document.title='ran'\"> $data &amp;"
HEBREW = "הבדיקה נכשלת בלילה!"


@pytest.fixture
def page(cli, memory, put, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("src").mkdir()
    Path("src/oven.py").write_text("heat = 200\n")
    memory.goal("earlier <i>plan</i>")
    put("Dough rises in the Café", (12, 2, 6, 3))
    memory.for_agent("bo").store("src/oven.py:1 is hot", type="finding", goal="earlier <i>plan</i>")
    memory.goal("prove it")
    put("hilbert curve with password=hunter22", (2, 3, 1, 8))
    put(MARKUP, (2, 3, 1, 1))
    put("cats", (14, 14, 0, -2))
    memory.store(HEBREW, type="todo")
    memory.store("half", claim=MathClaim("1/2", "0.5"))
    memory.store("third" + "!" * 1200, claim=MathClaim("1/2", "1/3"))
    memory.facts.learn("db", "password", "hunter22"), memory.facts.learn("api", "port", "8 0")
    memory.palace.assert_principle("<u>Never</u> push.")
    cli("go", "2,3,1"), cli("mark", "<u>desk</u>"), cli("go", "8,8,4")
    cli("path", "save", "<s>tour</s>", "12,2,6", "14,14,0")
    Path("src/oven.py").write_text("heat = 250\n")
    file = tmp_path / "new" / "palace.html"
    assert cli("view", "--out", file).out.startswith(f"wrote {file}: 8 notes in ")
    return file


def listed(browser):
    return [text[:5] for text in browser.each("#list .text")]


def test_notes_are_found_by_word_or_id_and_by_each_filter(browser, page, memory):
    browser.open(page)
    assert browser.each("#count") == ["8 notes"]
    cats = memory.list(kind="bad")[0].oid
    for control, value, found in [
        ("q", "cafe DOUGH", ["Dough"]),
        ("q", cats[:6], ["cats"]),
        ("q", cats, ["cats"]),
        ("show", "hidden", ["cats"]),
        ("show", "verified", ["half"]),
        ("show", "failed", ["third"]),
        ("show", "changed", ["src/o"]),
        ("type", "todo", [HEBREW[:5]]),
        ("author", "bo", ["src/o"]),
        ("file", "src/", ["src/o"]),
        ("goal", memory.goals()[1].name, ["src/o", "Dough"]),
        ("place", "path:<s>tour</s>", ["cats", "Dough"]),
        ("w", 8, ["half", HEBREW[:5], "hilbe", "src/o"]),
    ]:
        browser.choose(control, value)
        assert listed(browser) == found, (control, value)
        browser.click("#clear")
    assert browser.heard("Runtime.exceptionThrown") + browser.heard("Log.entryAdded") == []
    assert [each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")] == [
        page.as_uri()
    ]


def test_text_stays_text_and_each_state_looks_its_own(browser, page, store_path):
    browser.open(page)
    assert {MARKUP, "hilbert curve with password=[masked]"} <= set(browser.each("#list .text"))
    assert browser.each(".badge") == ["✗ failed", "✓ verified", "hidden", "changed"]
    colours = browser.each(
        "li.verified, li.failed", "computedStyleMap().get('border-left-color') + ''"
    )
    assert colours[0] != colours[1]
    assert browser.each("#list .text", "matches(':dir(rtl)')").count(True) == 1
    assert re.fullmatch(
        rf"{re.escape(str(store_path))} · as of 20.* UTC", browser.each("#origin")[0]
    )
    browser.click("[data-tab=facts]")
    assert browser.each("#fact-list .text") == ["api → port → 8 0", "db → password → [masked]"]
    browser.click("[data-tab=principles]")
    assert browser.each("#principle-list .text") == ["<u>Never</u> push."]
    assert browser.each("b, i, u, s, img") == [] and browser.read("document.title") != "ran"


def test_the_resume_is_what_an_agent_gets_and_the_commands_work(browser, page, cli):
    browser.open(page)
    commands = browser.each("#list code")
    browser.click("[data-tab=facts]")
    commands += browser.each("#fact-list code")
    browser.click("[data-tab=resume]")
    assert browser.each("#resume-text") == [cli("recall").out.rstrip()]
    ran = [cli(*shlex.split(command)[1:]) for command in commands]
    assert [each.code for each in ran] == [0] * 20
    assert ran[0].out == "third" + "!" * 1200
    assert (cli("status", "--json").json["notes"], cli("fact", "list").out) == (0, "no facts\n")


def test_places_are_named_and_chosen_on_the_map_and_back_undoes_it(browser, page):
    browser.open(page)
    assert {"src/oven.py", "<u>desk</u>", "<s>tour</s>"} <= set(browser.each("svg text"))
    browser.click("svg .landmark path")
    assert browser.each("#count") == ["2 notes of 8 at ◆ <u>desk</u>"]
    browser.click("svg [data-place='room:14,14,0'] .target")
    assert listed(browser) == ["cats"]
    went_back = "new Promise(done => (addEventListener('popstate', () => done()), history.back()))"
    browser.call("Runtime.evaluate", expression=went_back, awaitPromise=True)
    assert (listed(browser), browser.each("#place", "value")) == (
        ["</scr", "hilbe"],
        ["landmark:<u>desk</u>"],
    )


def test_the_map_pans_and_zooms_and_the_keyboard_keeps_its_place(browser, page):
    def press(key):
        browser.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    browser.open(page)
    before = browser.box("#frame")
    browser.click("svg [data-place='room:14,14,0'] .target", drag=80)
    assert (browser.box("#frame")["x"], browser.each("#count")) == (
        pytest.approx(before["x"] + 80, abs=1),
        ["8 notes"],
    )
    browser.read("byId('palace').focus()"), press("+")
    assert browser.box("#frame")["width"] == pytest.approx(before["width"] * 1.4, rel=0.01)
    browser.read("byId('place').focus()")
    browser.choose("place", "room:12,2,6")
    assert (listed(browser), browser.read("document.activeElement.id")) == (["Dough"], "place")


def test_on_a_phone_a_tapped_room_opens_on_the_screen(browser, page):
    phone = {"width": 375, "height": 667, "deviceScaleFactor": 1, "mobile": True}
    browser.call("Emulation.setDeviceMetricsOverride", **phone)
    try:
        browser.open(page)
        browser.read("byId('palace').scrollIntoView({block: 'end'})")
        browser.click("svg [data-place='room:14,14,0'] .target")
        assert listed(browser) == ["cats"] and 0 < browser.box("#list .text")["bottom"] < 667
        assert browser.read("document.documentElement.scrollWidth") == 375
    finally:
        browser.call("Emulation.clearDeviceMetricsOverride")


def test_a_long_list_comes_a_page_at_a_time(browser, memory, no_model, cli, tmp_path):
    with memory.engine.database.writing():
        for number in range(130):
            memory.store(f"note {number}")
    cli("view", "--out", tmp_path / "long.html")
    browser.open(tmp_path / "long.html")
    assert len(listed(browser)) == 100
    browser.read("byId('more').click()")
    assert (len(listed(browser)), browser.each("#more", "hidden")) == (130, [True])
    assert browser.read("document.activeElement.querySelector('.text').textContent") == "note 29"


def test_the_page_is_private_masked_and_allows_no_other_script(page):
    html = page.read_text()
    data, script = re.findall(r"<script[^>]*>(.*?)</script>", html, re.DOTALL)
    assert (page.stat().st_mode & 0o777, list(page.parent.iterdir())) == (0o600, [page])
    assert "hunter22" not in html and "<" not in data and len(json.loads(data)["notes"]) == 8
    assert f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" in html


def test_a_retired_note_is_left_out(cli, memory, put, tmp_path, monkeypatch):
    memory.store("y", replaces=put("withdrawn", (1, 1, 1, 1)))
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "fourdmem-palace.html"
    assert cli("view", "--json").json == {"file": str(file), "notes": 1, "rooms": 1}
    assert "withdrawn" not in file.read_text()


def test_in_a_repository_git_cannot_take_the_page_and_forget_deletes_it(
    cli, memory, no_model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)
    oid = memory.store("zanzibar").oid
    file = Path(cli("view", "--json").json["file"])
    assert "zanzibar" in file.read_text()
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
    memory.forget(oid)
    assert not file.exists()


def test_no_store_is_an_error_and_only_an_html_file_is_ever_overwritten(
    cli, tmp_path, store_path, no_model
):
    ran = cli("view", "--out", tmp_path / "a.html")
    assert (ran.code, ran.err) == (1, f"fourdmem: there is no store at {store_path}\n")
    cli("store", "x")
    (tmp_path / "notes.md").write_text("mine")
    (tmp_path / "folder.html").mkdir()
    assert cli("view", "--out", tmp_path / "notes.md").err == (
        f"fourdmem: the page's name must end in .html, which {tmp_path / 'notes.md'} does not\n"
    )
    assert (tmp_path / "notes.md").read_text() == "mine"
    assert cli("view", "--out", tmp_path / "folder.html").err.endswith(": Is a directory\n")
