import zlib
from dataclasses import astuple
from itertools import pairwise

import pytest

from fourdmem import Memory, Problem, notes
from fourdmem.cli.parser import Parser
from fourdmem.errors import BadInputError, DamagedError, NotFoundError, UnavailableError
from fourdmem.memory import evidence
from fourdmem.memory.evidence import MathClaim, evidence_for
from fourdmem.storage import cleanup
from fourdmem.storage.database import generation
from fourdmem.storage.packs import blocks
from fourdmem.verbs import find_command

SECRET = "the vault opens with xqzzyvkwj at dawn"


def traces(disk, text=SECRET, word="zzyvkwj"):
    """The files that hold the word as it is or inside a pack, or the note compressed."""
    found = []
    for file, content in disk.contents().items():
        if file.suffix == ".pack":
            body = content[: int(file.name.split("-")[2])]
            frames = [blocks.unsealed(body[a:b]) for a, b in pairwise(blocks.offsets(body))]
            key = blocks.inflated(frames[0], b"")
            content = b"".join(blocks.inflated(f, key if f.since_key else b"") for f in frames)
        if word.encode() in content or zlib.compress(text.encode()) in content:
            found.append(file.suffix)
    return found


@pytest.mark.parametrize("packed", [False, True])
def test_a_note_leaves_every_file_and_plan_while_others_have_the_store_open(
    memory, store_path, texts, disk, packed
):
    memory.goal("open the vault")
    others = [memory.store(text, kind="good") for text in texts.notes(15)]
    secret = memory.store(SECRET, kind="good")
    memory.goal("audit the vault")
    memory.judge(secret.oid, "good")
    others += [memory.store(text, kind="good") for text in texts.notes(15)]
    if packed:
        memory.gc()
    with Memory(store_path) as other:
        assert SECRET in other.recall("vault opens at dawn").text
        assert traces(disk)
        before = [line for line in list(memory.export())[:-1] if secret.oid not in str(line)]
        assert astuple(memory.forget(secret.oid[:8])) == (secret.oid, 2, 0, ())
        assert traces(disk) == []
        assert not any(bytes.fromhex(secret.oid) in content for content in disk.contents().values())
        assert SECRET not in other.recall("vault opens at dawn", all_goals=True).text
        with pytest.raises(NotFoundError):
            other.cas(secret.oid)
        assert [other.cas(note.oid) for note in others] == [note.text.encode() for note in others]
        with other.engine.database.reading() as db:
            assert generation(db) > 0
    assert list(memory.export())[:-1] == before
    assert (memory.status().notes, memory.fsck().problems) == (30, [])
    assert memory.store(SECRET).oid == secret.oid


def test_the_base_of_deltas_can_be_forgotten(memory, texts, disk):
    log = "".join(texts.lines(60))
    others = [memory.store(f"{log}run {number}") for number in range(3)]
    base = memory.store(log + SECRET)
    memory.gc()
    assert disk.packs()[0].stat().st_size < 1.5 * len(zlib.compress(log.encode()))
    assert ".pack" in traces(disk)
    memory.forget(base.oid)
    assert traces(disk) == []
    assert [memory.cas(note.oid) for note in others] == [note.text.encode() for note in others]


def test_stale_bytes_in_the_free_part_of_a_page_go_too(store_path, disk):
    with Memory(store_path) as memory:
        oid = memory.store(SECRET).oid
    disk.write(disk.db, disk.root_of("counters") * 4096 - 2000, SECRET.encode())
    with Memory(store_path) as memory:
        memory.forget(oid)
    assert traces(disk) == []


def test_the_last_note_takes_its_pack_along(cli, disk):
    oid = cli("store", SECRET, "--json").json["oid"]
    cli("gc")
    assert cli("forget", oid).out == f"forgot {oid[:8]}\n"
    assert disk.packs("*") == []


def test_evidence_goes_unless_another_note_uses_it(memory, disk, cli, monkeypatch):
    def check(claim):
        return evidence_for(
            claim, "true" if claim.gold == claim.answer else "false", "", claim.answer
        )

    monkeypatch.setattr(evidence, "check", check)
    secret = memory.store(SECRET, claim=MathClaim("1", "1"))
    for claim in (MathClaim("2", "2"), MathClaim("3", "3"), MathClaim("3", "never tied")):
        memory.store(SECRET, claim=claim)
    other = memory.store("another", claim=MathClaim("2", "2"))
    memory.store("another", claim=MathClaim("4", "4"))
    assert cli("forget", secret.oid, "--json").json == {
        "oid": secret.oid,
        "plans": 1,
        "evidence": 2,
    }
    kept = disk.sql("SELECT data FROM loose WHERE type = 'evidence' ORDER BY id")
    assert [notes.parse_evidence(zlib.decompress(data)).checked for (data,) in kept] == ["2", "4"]
    assert cli("forget", other.oid).out == f"forgot {other.oid[:8]}, with its evidence\n"


def test_forget_wants_eight_characters_of_a_note(cli):
    oid = cli("store", SECRET, "--json").json["oid"]
    short = cli("forget", oid[:7])
    assert (short.code, short.err) == (
        2,
        "fourdmem: forget needs at least 8 characters of the oid\n",
    )
    assert "is not an oid" in cli("forget", "vault").err
    assert cli("cas", oid).out == SECRET


@pytest.mark.parametrize("retracted", [False, True])
def test_a_principle_is_erased_whether_or_not_it_stands(memory, disk, retracted):
    kept, secret = map(memory.palace.assert_principle, ("measure first", SECRET))
    if retracted:
        memory.palace.retract_principle(secret.oid)
    assert traces(disk)
    assert astuple(memory.forget(secret.oid[:8])) == (secret.oid, 0, 0, ())
    assert (traces(disk), memory.palace.principles()) == ([], [kept])
    assert astuple(memory.fsck()) == (1, 1, [])


def test_a_goal_is_erased_once_its_plan_is_empty(memory, disk, cli):
    memory.goal("earlier work")
    plan = memory.goal(SECRET).plan
    note = memory.store("a note")
    memory.for_agent("other").goal(SECRET)
    memory.for_agent("third").goal("later work")
    refused = cli("forget", plan.name)
    assert (refused.code, refused.err) == (
        2,
        f"fourdmem: {plan.name} is a goal, and its plan still has notes (1):"
        " forget them first; `fourdmem export` lists them under the plan's id\n",
    )
    assert astuple(memory.fsck()) == (4, 5, [])
    [(number,)] = disk.sql("SELECT id FROM loose WHERE oid = ?", bytes.fromhex(plan.oid))
    memory.forget(note.oid)
    assert astuple(memory.forget(plan.name)) == (plan.oid, 0, 0, ())
    assert traces(disk) == disk.sql("SELECT 1 FROM goal_vectors WHERE plan = ?", number) == []
    assert [each.goal for each in memory.goals()] == ["later work", "earlier work"]
    assert (memory.status().goal, memory.for_agent("other").status().goal) == (
        "earlier work",
        "inbox",
    )
    assert astuple(memory.fsck()) == (2, 2, [])


def test_a_goal_whose_type_is_damaged_does_not_take_its_notes_along(memory, disk):
    plan = memory.goal(SECRET).plan
    memory.store("a note")
    disk.sql("UPDATE loose SET type = 'gobl' WHERE oid = ?", bytes.fromhex(plan.oid))
    with pytest.raises(BadInputError, match="still has notes"):
        memory.forget(plan.oid)
    assert disk.sql("SELECT count(*) FROM events") == [(2,)]


def test_evidence_and_paths_are_refused_with_the_reason(memory, cli, monkeypatch):
    monkeypatch.setattr(evidence, "check", lambda claim: evidence_for(claim, "true", "", "1"))
    proof = notes.evidence_oid(memory.store("one", claim=MathClaim("1", "1")).evidence)
    path = memory.palace.save_path("stroll", ["1,1,1"]).oid
    assert [cli("forget", oid).err for oid in (proof, path)] == [
        f"fourdmem: {proof[:8]} is evidence, which goes when the notes that use it are forgotten\n",
        f"fourdmem: {path[:8]} is a path: forget it by its name\n",
    ]


@pytest.mark.parametrize("later", ["forget", "gc", "fsck"])
def test_a_forget_that_was_cut_short_is_finished_later(memory, disk, cli, monkeypatch, later):
    memory.store("another")
    oid = memory.store(SECRET).oid
    memory.gc()
    with monkeypatch.context() as killed:
        killed.setattr(cleanup, "scrub_if_due", lambda database: None)
        memory.forget(oid)
    assert ".pack" in traces(disk)
    assert cli(later, *[oid] * (later == "forget")).code == (later == "forget")
    assert traces(disk) == []
    assert disk.sql("SELECT value FROM counters WHERE name = 'scrub_due'") == [(0,)]


def test_forget_does_not_claim_success_while_a_reader_holds_the_text(
    memory, store_path, disk, monkeypatch
):
    monkeypatch.setattr(cleanup, "SCRUB_SECONDS", 0)
    oid = memory.store(SECRET).oid
    with Memory(store_path) as other, other.engine.database.reading():
        other.cas(oid)
        with pytest.raises(UnavailableError, match="still on the disk"):
            memory.forget(oid)
    memory.gc()
    assert traces(disk) == []


def test_a_damaged_note_can_be_forgotten_and_its_neighbours_can_still_be_healed(
    store_path, texts, disk
):
    with Memory(store_path) as memory:
        secret, other = (memory.store(text) for text in (SECRET, *texts.notes(1, words=60)))
        memory.gc()
    disk.write(disk.packs()[0], 30, bytes(200))
    with Memory(store_path) as memory:
        assert memory.forget(secret.oid).oid == secret.oid[:8]
        assert traces(disk) == []
        with pytest.raises(DamagedError, match=other.oid[:8]):
            memory.cas(other.oid)
        assert memory.fsck().problems == [Problem(f"object {other.oid[:8]} is damaged", False)]
        memory.store(other.text)
        assert (memory.gc().packed, memory.fsck().problems) == (1, [])


@pytest.mark.parametrize("damaged", [False, True])
def test_only_a_damaged_note_makes_forget_embed_the_others_again(
    memory, disk, monkeypatch, damaged
):
    secret, asked = memory.store(SECRET), []
    memory.store("another")
    disk.sql("UPDATE loose SET data = x'' WHERE ? AND id = 2", damaged)
    embed = memory.engine.model().embed
    monkeypatch.setattr(memory.engine.model(), "embed", lambda t: asked.extend(t) or embed(t))
    memory.forget(secret.oid)
    assert (len(asked), disk.sql("SELECT count(*) FROM vectors")) == (int(damaged), [(1,)])


def test_the_help_says_what_can_be_forgotten():
    parser = Parser(find_command(["forget"]))
    assert " ".join(parser.format_help().split()).count(
        " oid at least 8 characters of the id of a note, a principle or a goal "
    )


@pytest.mark.parametrize("kind", ["landmark", "path", "agent"])
def test_a_name_is_erased_from_every_file_and_the_rest_stays(memory, disk, cli, kind):
    name = "xqzzyvkwj"
    agent = memory.for_agent(name if kind == "agent" else "other")
    agent.goal("open the vault")
    agent.store("the vault is in the cellar", kind="good")
    agent.palace.go("1,2,3")
    for each in ("kept", name.upper() if kind == "landmark" else "also kept"):
        agent.palace.mark(each)
    for each, stop in (("stroll", "1,1,1"), (name if kind == "path" else "tour", "2,2,2")):
        agent.palace.save_path(each, [stop])
        agent.palace.follow(each)
    memory.gc()
    assert name in str(list(memory.export())).lower()
    ran = cli("forget", "--name", name)
    assert (ran.code, ran.out) == (0, f"forgot the {kind}\n")
    assert not any(name.encode() in content.lower() for content in disk.contents().values())
    assert [(plan.goal, plan.good) for plan in memory.goals()] == [("open the vault", 1)]
    assert len(memory.palace.landmarks()) == 2 - (kind == "landmark")
    assert [path.echo_count for path in memory.palace.paths()] == [1] * (2 - (kind == "path"))
    assert memory.fsck().problems == []
    assert (cli("forget", "--name", name).code, cli("forget").code) == (1, 2)


def test_no_name_is_erased_at_the_price_of_what_damaged_events_held(memory, disk):
    for name in ("first", "second"):
        memory.palace.mark(name)
    disk.sql("UPDATE events SET data = '{}' WHERE instr(data, 'first')")
    with pytest.raises(DamagedError, match="fsck"):
        memory.forget(name="second")
    assert len(memory.palace.landmarks()) == 2
