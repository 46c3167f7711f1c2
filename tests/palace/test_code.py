"""Notes that cite code: their rooms, and the mark when the code changes."""

import io
import json
import math
import random
import subprocess
from pathlib import Path

import pytest

from fourdmem import BadInputError, Memory
from fourdmem.language.tokens import count_tokens
from fourdmem.palace.sight import handed_over

CART = """import tax


def total(items):
    net = sum(items)
    return net + tax.of(net)


def is_empty(items):
    if not items:
        return True
    return False


def is_full(items):
    return True
"""


def git(*words):
    author = ["-c", "user.name=t", "-c", "user.email=t@example.test"]
    return subprocess.check_output(["git", *author, *words], text=True).strip()


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    write("src/cart.py", CART)
    for path in ("src/tax.py", "docs/api/guide.md", "Makefile", "a/util.py", "b/util.py"):
        write(path, f"# {path}\nmore\n")
    git("init", "-q", "-b", "work")
    git("add", ".")
    git("commit", "-qm", "start")


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("It is at src/cart.py:5.", ["src/cart.py:5"]),
        ("see `cart.py:4-6`, (./src/tax.py)", ["src/cart.py:4-6", "src/tax.py"]),
        ('File "{root}/src/cart.py", line 6, in total', ["src/cart.py:6"]),
        ("lines 4 to 6 of src/cart.py", ["src/cart.py:4-6"]),
        ("src\\cart.py#L4-L6 and src/cart.py:5:12", ["src/cart.py:4-6", "src/cart.py:5"]),
        ("total() in src/cart.py rounds", ["src/cart.py:4-6"]),
        ("src/cart.py::is_empty is slow", ["src/cart.py:9-12"]),
        ("the Makefile builds docs/api/", ["Makefile", "docs/api/"]),
        ("src/cart.py:999", ["src/cart.py"]),
        ("util.py, os.path, and/or ../x.py, /etc/passwd, e.g. 1/2 https://a.test/cart.py", []),
    ],
)
def test_what_a_text_cites(memory, text, cited):
    note = memory.store(text.format(root=Path.cwd()), kind="good")
    assert sorted(map(str, note.cites)) == cited
    assert {(c.commit, c.branch) for c in note.cites} <= {(git("rev-parse", "HEAD"), "work")}


@pytest.mark.parametrize(
    ("text", "edit", "changed"),
    [
        ("src/cart.py:5", ("sum(items)", "max(items)"), True),
        ("src/cart.py:5", ("import tax", "import os\n\nimport tax"), False),
        ("src/cart.py:4-6", ("\n", "  \r\n    "), False),
        ("src/cart.py:4-6", ("    return net", "    net += 1\n    return net"), True),
        ("src/cart.py:11", ("        return True", "        return 1"), True),
        ("total() in src/cart.py", ("return False", "return 0"), False),
        ("total() in src/cart.py", ("tax.of", "tax.on"), True),
        ("src/cart.py is slow", ("return False", "return 0"), True),
    ],
)
def test_a_change_shows_and_a_move_does_not(memory, text, edit, changed):
    oid = memory.store(text, kind="good").oid
    write("src/cart.py", CART.replace(*edit))
    assert memory.find(oid)[0].changed is changed


def test_a_renamed_file_is_no_change_but_a_deleted_one_is(memory, monkeypatch, tmp_path):
    kept, lost = (memory.store(text).oid for text in ("src/cart.py:5", "src/tax.py:1"))
    git("mv", "src/cart.py", "src/basket.py")
    git("rm", "-q", "src/tax.py")
    assert [memory.find(oid)[0].changed for oid in (kept, lost)] == [False, True]
    assert [note.oid for note in memory.list(file="src/tax.py")] == [lost]
    monkeypatch.chdir(tmp_path)
    assert not memory.find(lost)[0].changed


def test_the_mark_is_wherever_the_note_shows_until_it_is_said_again(cli):
    text = "Rounding goes wrong at src/cart.py:6"
    cli("store", text, "--type", "finding")
    cli("store", "The rate is in src/tax.py:1", "--type", "finding")
    write("src/cart.py", CART.replace("tax.of", "tax.on"))
    for words in ("recall", "recall rounding", "go src/cart.py", "look", "slice 8", "list"):
        assert "[changed: src/cart.py:6]" in cli(*words.split()).out, words
    assert [note["text"] for note in cli("list", "--stale", "--json").json] == [text]
    cli("store", text)
    assert cli("list", "--stale").out == "no such notes\n" and cli("fsck").code == 0


def test_a_commands_mark_is_renewed_only_by_running_it_again(memory):
    text = "The cart imports."
    memory.store(text, run="grep -q import src/cart.py")
    write("src/cart.py", f"{CART}# more\n")
    memory.store(text)
    assert "[changed: src/cart.py] [verified: `grep" in memory.recall().text
    memory.recheck(run=True)
    assert "[changed" not in memory.recall().text


def test_a_files_room_shows_what_every_plan_knows_and_no_junk(memory, cli):
    first = memory.goal("fix rounding").plan.name
    old = memory.store("src/cart.py adds tax last.", kind="good")
    memory.store("cats sat on src/cart.py", kind="bad")
    hidden = memory.store("src/cart.py is fine.", kind="good")
    memory.goal("speed up checkout")
    memory.judge(hidden.oid, "bad")
    both = memory.store("src/tax.py is called by src/cart.py for each item.", kind="good")
    shown = cli("go", "src/cart.py").out
    assert shown == cli("look").out and memory.palace.cell.room == old.cell.room
    assert {line for line in shown.splitlines()[1:] if "src/cart.py" in line} == {
        f"{both.short_oid} w=+8 {both.text}",
        f"{old.short_oid} (from {first}) {old.text}",
    }
    assert old.text in cli("go", "src").out and "0 notes" in cli("go", "Makefile").out
    handed = handed_over(memory.agent, "src/cart.py", 128, {both.short_oid})
    assert handed.text == f"known of src/cart.py:\n{old.short_oid} (from {first}) {old.text}"
    assert handed_over(memory.agent, "Makefile", 128).text == ""


def test_a_crowded_room_is_handed_over_within_its_budget(memory):
    for number in range(12):
        memory.store(f"Case {number} of src/cart.py is handled in a way of its own.", kind="good")
    handed = handed_over(memory.agent, "src/cart.py", 128)
    assert 3 < len(handed.notes) < 12 and count_tokens(handed.text) <= 128


def test_each_file_has_a_room_near_those_of_its_folder(memory):
    paths = [f"{folder}/f{n}.py" for folder in ("api", "web/ui", "web/db", "ops") for n in range(8)]
    random.Random(0).shuffle(paths)
    for path in paths:
        write(path, "x")
    rooms = {path: memory.store(path, kind="good").cell.room for path in paths}
    assert len(set(rooms.values())) == 32
    apart = {True: [], False: []}
    for one in paths:
        for other in set(paths) - {one}:
            apart[Path(one).parent == Path(other).parent].append(
                math.dist(rooms[one], rooms[other])
            )
    assert max(apart[True]) < 4 < sum(apart[False]) / len(apart[False])


def test_citations_travel_in_an_export_and_go_with_their_note(memory, tmp_path, store_path):
    write("zanzibar.py", "x")
    note = memory.store("zanzibar.py:1 is wrong")
    exported = "\n".join(map(json.dumps, memory.export()))
    with Memory(tmp_path / "copy") as copy:
        with pytest.raises(BadInputError, match="not cited as a file of the project"):
            copy.import_file(io.BytesIO(exported.replace('"zanzibar.py"', '"../x"').encode()))
        copy.import_file(io.BytesIO(exported.encode()))
        assert copy.find(note.oid)[0].cites == note.cites
    memory.forget(note.oid)
    assert not any(b"zanzibar" in file.read_bytes() for file in store_path.glob("fourdmem.db*"))
