"""What Lake is asked, and what becomes of its answers, with a stand-in for Lean."""

import os
import sys
from contextlib import closing

import pytest

from fourdmem_harness import check_lean
from fourdmem_harness.lean.errors import LeanUnavailableError
from fourdmem_harness.lean.sources import Sources
from fourdmem_harness.lean.toolchain import Toolchain
from fourdmem_harness.lean.workspace import Workspace, build_modules, project_folder

CODE = "import Std.Data\nimport Toy\nimport Toy.Odd\ndef f := 2"


def test_a_projects_modules_are_built_once_before_they_are_loaded(stand_in):
    for code in ("import Std\ndef f := 2", CODE, CODE):
        assert check_lean(code, project=stand_in.project).verdict == "proved"
    assert stand_in.built == ["--no-cache build +Toy +Toy.Odd"]
    assert stand_in.alive == [True, True]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("Toy/Odd.lean", True),
        ("lakefile.toml", True),
        ("lake-manifest.json", True),
        ("lean-toolchain", True),
        ("notes.md", False),
        (".lake/Made.lean", False),
    ],
)
@pytest.mark.parametrize("listening", [True, False])
def test_only_a_changed_source_counts(tmp_path, name, counts, listening):
    file = tmp_path / name
    for folder in (file.parent, tmp_path / "Other"):
        folder.mkdir(exist_ok=True)
    (tmp_path / "Gone.lean").symlink_to("nowhere")
    (tmp_path / "Other" / "loop").symlink_to(tmp_path)
    file.touch()
    with closing(Sources([tmp_path])) as sources:
        if not listening:
            sources.close()
        assert not sources.changed()
        os.utime(file, (0, 0))
        assert sources.changed() == counts


def test_a_source_in_a_new_folder_or_behind_a_link_counts(tmp_path):
    (project := tmp_path / "project").mkdir()
    (far := tmp_path / "Far.lean").touch()
    (project / "Near.lean").symlink_to(far)
    with closing(Sources([project])) as sources, closing(Sources([project])) as others:
        (project / "New").mkdir()
        assert not sources.changed()
        (new := project / "New" / "A.lean").touch()
        assert sources.changed()
        new.unlink()
        assert not others.changed()
        far.write_text("def a := 1")
        assert others.changed()


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_a_project_is_not_read_again_while_only_other_files_change(tmp_path, monkeypatch):
    with closing(Sources([tmp_path])) as sources:
        monkeypatch.setattr(os, "scandir", None)
        (tmp_path / "results.jsonl").write_text("{}")
        assert not sources.changed()


@pytest.mark.parametrize(
    ("lakefile", "options"),
    [
        ("[leanOptions]\npp.all = true\nweak.a.b = 'x'", {"pp.all": "true", "a.b": "x"}),
        ("leanOptions = [{name = 'n', value = 5}]", {"n": "5"}),
        ("moreLeanArgs = ['-Dn=5', '-D', 'm=6', '--tstack=9']", {"n": "5", "m": "6"}),
        (
            "defaultTargets = ['B']\nleanOptions = {n = 1, m = 1}\n"
            "lean_lib = [{name = 'A', leanOptions = {m = 2}}, {name = 'B', leanOptions = {n = 3}}]",
            {"n": "3", "m": "1"},
        ),
    ],
)
def test_the_options_are_the_packages_and_its_main_librarys(stand_in, lakefile, options):
    (stand_in.project / "lakefile.toml").write_text(lakefile)
    check_lean("def f := 1", project=stand_in.project)
    sent = dict(stand_in.requests("judge")[0]["options"])
    assert sent == options


def test_a_project_may_have_a_lakefile_in_lean_and_be_named_from_home(tmp_path, monkeypatch):
    (tmp_path / "lakefile.lean").touch()
    monkeypatch.setenv("HOME", str(tmp_path))
    assert project_folder("~") == tmp_path


def test_lake_may_print_anything_on_a_machine_with_no_cache_yet(machine):
    root = machine.toolchain("lean", "4.33.0", lake=r"printf 'error: caf\351'; exit 1")
    machine.write("Toy.lean", "")
    workspace = Workspace(Toolchain(root, "4.33.0"), machine.home, sources=(machine.home,))
    with pytest.raises(LeanUnavailableError, match=r"^the project does not build: caf\ufffd$"):
        build_modules(workspace, ["Toy"])


@pytest.mark.parametrize(
    ("lake", "reason"),
    [
        ("echo built; echo error: a; echo error: b; exit 1", "a"),
        ("echo error: on stderr >&2; exit 1", "on stderr"),
        ("exit 4", "exit code 4"),
    ],
)
def test_a_failed_build_gives_lakes_first_error(stand_in, machine, lake, reason):
    machine.write("toy/.outcome", lake)
    verdict = check_lean(CODE, project=stand_in.project)
    assert verdict.reason == f"the project does not build: {reason}"


def test_a_project_that_lake_cannot_load_is_named(stand_in, machine):
    machine.tool(stand_in.root / "bin/lake", 'echo "error: $* in $PWD by ${PATH%%:*}"; exit 1')
    project = stand_in.project
    assert check_lean(CODE, project=project).reason == (
        f"Lake cannot load {project}: env in {project} by {stand_in.root}/bin"
    )


def test_a_project_needs_its_own_toolchain(stand_in):
    (stand_in.project / "lean-toolchain").write_text("leanprover/lean4:v4.0.1\n")
    verdict = check_lean(CODE, project=stand_in.project)
    advice = f"run `fourdmem harness setup --project {stand_in.project}`"
    assert verdict.reason == f"leanprover/lean4:v4.0.1 is not installed: {advice}"
    assert verdict.exit_code == 3
