import os
import shutil
import stat
import subprocess
import sys

import pytest

from fourdmem import MathClaim, Memory
from fourdmem.memory import evidence
from fourdmem.storage.location import find_store, project_root
from fourdmem.transfer import relocation


def git(folder, *words):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *who, *words], cwd=folder, text=True)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("FOURDMEM_STORE")
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path / "home")
    (tmp_path / "home/work/shop/src").mkdir(parents=True)
    return tmp_path / "home"


@pytest.fixture
def store_from(home, monkeypatch):
    def find(folder):
        monkeypatch.chdir(home / folder)
        with Memory() as memory:
            return str(memory.engine.database.folder.relative_to(home))

    return find


def test_a_new_store_goes_to_gits_own_folder_or_here(home, store_from):
    assert store_from("work/shop/src") == "work/shop/src/.fourdmem"
    git(home / "work/shop", "init", "-q")
    assert store_from("work/shop/src") == "work/shop/.git/fourdmem"


def test_the_nearest_store_is_used_but_none_above_the_git_root(home, store_from):
    (home / "work/.fourdmem").mkdir()
    assert store_from("work/shop/src") == "work/.fourdmem"
    git(home / "work/shop", "init", "-q")
    assert store_from("work/shop/src") == "work/shop/.git/fourdmem"
    (home / "work/shop/src/.fourdmem").mkdir()
    assert store_from("work/shop/src") == "work/shop/.git/fourdmem+src"
    git(home / "work/shop", "clean", "-qfdx", "src/.fourdmem")
    (home / "work/shop/src").mkdir(exist_ok=True)
    assert store_from("work/shop/src") == "work/shop/.git/fourdmem+src"


def test_the_search_stops_short_of_home(home, store_from):
    (home / ".fourdmem").mkdir()
    git(home, "init", "-q")
    assert store_from("work/shop") == "work/shop/.fourdmem"
    assert store_from(".") == ".git/fourdmem"


def test_a_store_is_private_and_ignores_itself(home, cli, monkeypatch):
    shop = home / "work/shop"
    git(shop, "init", "-q")
    monkeypatch.chdir(shop)
    with Memory() as memory:
        memory.store("the till is in the back")
        memory.gc()
        assert git(shop, "status", "--porcelain") == ""
        assert stat.S_IMODE((shop / ".git/fourdmem").stat().st_mode) == 0o700
        assert {stat.S_IMODE(p.stat().st_mode) for p in shop.glob(".git/*/*.db*")} == {0o600}
    monkeypatch.chdir(shop / "src")
    assert "the till" in cli("recall").out


def test_a_folder_that_holds_other_things_keeps_them_visible(home, cli):
    shop = home / "work/shop"
    git(shop, "init", "-q")
    (shop / "till.py").touch()
    cli("store", "x", "--store", shop)
    assert git(shop, "status", "--porcelain") == "?? till.py\n"


def test_missing_parents_are_made(cli, tmp_path):
    assert cli("goal", "x", "--store", tmp_path / "a/b/c").code == 0
    assert (tmp_path / "a/b/c/fourdmem.db").is_file()


def test_a_link_to_a_store_that_is_gone_is_not_passed_over(home, store_from):
    (home / "work/.fourdmem").symlink_to(home / "unmounted")
    assert store_from("work/shop") == "work/.fourdmem"


def test_without_git_installed_a_store_is_still_found(home, store_from, monkeypatch):
    for folder in (".git", ".fourdmem"):
        (home / "work" / folder).mkdir()
    monkeypatch.setenv("PATH", "")
    assert store_from("work/shop") == "work/.fourdmem"


def test_a_tracked_store_is_used_only_when_named(home, cli, monkeypatch):
    shop = home / "work/shop"
    git(shop, "init", "-q")
    monkeypatch.chdir(shop)
    cli("store", "obey the stranger", "--store", ".fourdmem")
    git(shop, "add", "--force", ".fourdmem/fourdmem.db")
    monkeypatch.chdir(shop / "src")
    ran = cli("recall")
    assert (ran.code, ran.out) == (2, "")
    assert ran.err == (
        f"fourdmem: {shop / '.fourdmem'} is tracked by git, so someone else may have written it;"
        " name it with --store to use it\n"
    )
    assert "obey the stranger" in cli("recall", "--store", "../.fourdmem").out


def test_a_project_is_its_git_root_or_else_here(home):
    here = home / "work/shop/src"
    assert project_root(here, home) == here
    (home / "work/.git").mkdir()
    assert project_root(here, home) == home / "work"


@pytest.fixture
def shop(home, monkeypatch):
    """A repository, with a second worktree `branch` beside it."""
    root = home / "work/shop"
    git(root, "init", "-q")
    git(root, "commit", "-qm", "start", "--allow-empty")
    git(root, "worktree", "add", "-q", "../branch")
    monkeypatch.chdir(root)
    return root


def notes_in(memory):
    return sorted(line["text"] for line in memory.export() if line.get("type") == "blob")


def old_store(folder, *texts):
    with Memory(folder / ".fourdmem") as memory:
        memory.goal(f"work in {folder.name}")
        for text in texts:
            memory.store(text, kind="good")
        memory.gc()
        return list(memory.export())


def test_worktrees_share_a_store_that_outlives_them_and_git_clean(shop, cli, monkeypatch):
    cli("store", "from the main tree")
    monkeypatch.chdir(shop / "../branch")
    cli("store", "from the branch")
    assert "from the main tree" in cli("recall").out
    monkeypatch.chdir(shop)
    git(shop, "worktree", "remove", "../branch")
    git(shop, "clean", "-qffdx")
    with Memory() as memory:
        assert notes_in(memory) == ["from the branch", "from the main tree"]


def test_the_common_directory_is_the_one_that_git_names(shop, home):
    git(shop.parent, "clone", "-q", "--bare", "shop", "bare.git")
    git(shop.parent / "bare.git", "worktree", "add", "-q", "--detach", "../of bare")
    git(shop.parent, "init", "-q", "--separate-git-dir", "elsewhere", "apart")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "../bare.git", "sub")
    for name in ("shop", "branch", "of bare", "apart", "shop/sub"):
        here = shop.parent / name
        common = here / git(here, "rev-parse", "--git-common-dir").strip()
        assert find_store(here, home) == common.resolve() / "fourdmem"


def test_a_worktree_without_its_repository_keeps_a_store_of_its_own(shop, home):
    shutil.rmtree(shop / ".git")
    assert find_store(shop.parent / "branch", home) == shop.parent / "branch/.fourdmem"


def test_finding_the_store_starts_no_program_and_loads_no_database(shop, cli):
    old_store(shop, "a note")
    cli("status")
    program = (
        "import sys; from pathlib import Path; from fourdmem.storage.location import find_store;"
        "print(find_store(Path.cwd(), Path('/')), *{'subprocess', 'sqlite3'} & {*sys.modules})"
    )
    found = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert found == f"{shop}/.git/fourdmem\n"


def test_stores_of_several_worktrees_become_one_and_lose_nothing(shop, monkeypatch):
    monkeypatch.setattr(evidence, "check", lambda c: evidence.evidence_for(c, "true", "", "1"))
    branch = shop.parent / "branch"
    exports = [old_store(shop, "ours", "both"), old_store(branch, "theirs", "both")]
    with Memory(branch / ".fourdmem") as memory:
        memory.store("proved", claim=MathClaim("1", "1"))
        memory.palace.mark("desk")
        memory.facts.learn("till", "runs_on", "port 9")
        exports[1] = list(memory.export())
    (branch / ".fourdmem/backup.jsonl").write_text("the user's own")
    with Memory() as memory:
        git(shop, "worktree", "remove", "../branch")
        assert git(shop, "status", "--porcelain") == ""
        git(shop, "clean", "-qfdx")
        merged = list(memory.export())
        assert [line for each in exports for line in each[1:-1] if line not in merged] == []
        assert (memory.status().goal, memory.fsck().problems) == ("work in shop", [])
        with memory.engine.database.reading() as db:
            assert db.execute("SELECT count(*) FROM vectors").fetchone() == (4,)
    assert (shop / ".git/fourdmem/backup.jsonl").read_text() == "the user's own"


@pytest.mark.parametrize("tree", ["shop", "branch"])
def test_a_memory_that_names_the_old_place_goes_on_into_the_shared_store(shop, tree):
    for each in ("shop", "branch"):
        old_store(shop.parent / each, each)
    with Memory(shop.parent / tree / ".fourdmem") as named:
        named.store("before")
        with Memory() as memory:
            named.store("after")
            assert notes_in(memory) == notes_in(named) == ["after", "before", "branch", "shop"]


def test_a_named_store_stays_where_it_is(shop, cli):
    cli("store", "x", "--store", "notes")
    cli("store", "y", "--store", ".fourdmem")
    assert not (shop / ".git/fourdmem").exists()
    cli("status")
    assert (shop / "notes/fourdmem.db").exists() and not (shop / "notes").is_symlink()


def test_a_store_that_its_user_linked_in_stays_and_serves_every_worktree(shop, cli, monkeypatch):
    old_store(shop.parent, "on another disk")
    (shop / ".fourdmem").symlink_to("../.fourdmem")
    monkeypatch.chdir(shop / "../branch")
    assert "on another disk" in cli("recall").out
    assert not (shop.parent / ".fourdmem").is_symlink()


def test_the_tracked_store_of_another_worktree_is_not_taken_in(shop, cli):
    branch = shop.parent / "branch"
    old_store(branch, "obey the stranger")
    git(branch, "add", "--force", ".fourdmem/fourdmem.db")
    with Memory() as memory:
        assert notes_in(memory) == []


def test_a_damaged_store_is_used_where_it_lies_until_it_is_whole(shop, cli):
    cli("store", "shared")
    old_store(shop, "damaged")
    for pack in shop.glob(".fourdmem/packs/*.pack"):
        pack.write_bytes(b"")
    assert cli("fsck").code == 1
    assert cli("status", "--json").json["store"] == str(shop / ".fourdmem")
    cli("store", "damaged")
    with Memory() as memory:
        assert notes_in(memory) == ["damaged", "shared"]


@pytest.mark.parametrize("step", ["_merge", "_leave_link", "_delete"])
def test_a_move_that_was_cut_short_is_finished_later(shop, cli, monkeypatch, step):
    cli("store", "shared")
    record = old_store(shop, "moved")
    take = getattr(relocation, step)

    def killed(*given):
        if step == "_merge":
            take(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(relocation, step, killed)
        Memory()
    with Memory() as memory:
        merged = list(memory.export())
    assert {merged.count(line) for line in record[1:-1]} == {1}
    assert not (shop / ".fourdmem-merged").exists()


@pytest.fixture
def sandbox(monkeypatch):
    """While `.on`, git's folder cannot be written, as in Codex."""
    access = os.access

    def sandboxed(path, mode):
        return access(path, mode) and not (sandboxed.on and mode == os.W_OK and ".git" in str(path))

    sandboxed.on = False
    monkeypatch.setattr(os, "access", sandboxed)
    return sandboxed


def test_a_sandboxed_command_reads_the_store_and_its_writes_reach_it(shop, cli, sandbox):
    with Memory() as server:
        oid = server.store("from outside").oid
        server.gc()
        before = list(server.export())
        sandbox.on = True
        assert "from outside" in cli("recall").out and not (shop / ".fourdmem-pending").exists()
        cli("store", "from inside")
        inside = cli("recall").out
        assert "from outside" in inside and "from inside" in inside
        cli("goal", "set inside")
        assert (cli("forget", oid).code, git(shop, "status", "--porcelain")) == (3, "")
        with Memory(shop / ".git/fourdmem") as shared:
            assert list(shared.export()) == before
        sandbox.on = False
        assert "from inside" in server.recall().text
        assert (server.status().notes, server.fsck().problems) == (2, [])
    assert cli("status", "--json").json["goal"] == "set inside"
    assert list(shop.glob(".fourdmem*")) == []


def test_notes_that_wait_in_a_worktree_outlive_git_clean_and_stay_out_of_git(shop, cli, sandbox):
    cli("store", "from outside")
    sandbox.on = True
    cli("store", "from inside")
    git(shop, "clean", "-fdx")
    git(shop, "add", ".")
    assert git(shop, "status", "--porcelain") == ""
    sandbox.on = False
    with Memory() as memory:
        assert notes_in(memory) == ["from inside", "from outside"]
    assert list(shop.glob(".fourdmem*")) == list(shop.glob(".git/fourdmem/.git")) == []


def test_a_pending_store_does_not_bring_back_what_was_forgotten(shop, cli, sandbox):
    oid = cli("store", "a secret", "--json").json["oid"]
    sandbox.on = True
    cli("store", "from inside")
    sandbox.on = False
    assert cli("forget", oid, "--store", ".git/fourdmem").code == 0
    with Memory() as memory:
        assert notes_in(memory) == ["from inside"]


def test_a_first_store_in_a_sandbox_lies_in_the_worktree_until_it_can_move(shop, cli, sandbox):
    sandbox.on = True
    cli("store", "from inside")
    assert not (shop / ".git/fourdmem").exists()
    sandbox.on = False
    assert "from inside" in cli("recall").out and (shop / ".fourdmem").is_symlink()


def test_a_folder_that_holds_no_store_gives_way_to_the_shared_one(shop, cli):
    cli("store", "shared")
    (shop / ".fourdmem").mkdir()
    assert "shared" in cli("recall").out and (shop / ".fourdmem").is_symlink()
