"""Finding, installing and building, on a machine made of folders and shell scripts."""

import os
import time
import tomllib

import pytest

from fourdmem_harness.lean import check_lean, trial
from fourdmem_harness.lean.build import choose_toolchain, guard_flags, repl_program
from fourdmem_harness.lean.errors import LeanUnavailableError
from fourdmem_harness.lean.install import install
from fourdmem_harness.lean.toolchain import Toolchain, pinned_release, toolchains
from fourdmem_harness.lean.trial import CASES

pytestmark = pytest.mark.usefixtures("machine")
CACHED = "cache/fourdmem/lean/toolchains"


@pytest.fixture
def home(machine):
    return machine.home


def versions(release=None):
    return list(dict.fromkeys(found.version for found in toolchains(release)))


def test_path_comes_first_then_elans_default_then_the_newest_then_the_cache(machine, home):
    wrapped = machine.toolchain("wrapped", "4.1.0")
    machine.tool("bin/lean", f'[ "$1" = --print-prefix ] && echo {wrapped}')
    for version in ("4.9.0", "4.20.0", "4.10.0"):
        machine.toolchain(f"elan/toolchains/leanprover--lean4---v{version}", version)
    (home / "elan/settings.toml").write_text(
        '# Mine\ndefault_toolchain = "leanprover/lean4:v4.10.0"'
    )
    machine.toolchain(machine.cached / "4.33.0", "4.33.0")
    assert versions() == ["4.1.0", "4.10.0", "4.20.0", "4.9.0", "4.33.0"]
    assert versions("leanprover/lean4:v4.9.0") == versions("v4.9.0") == ["4.9.0"]
    assert versions("leanprover/lean4:stable") == versions()


def test_a_sound_kernel_comes_before_all_others(machine):
    for version in ("4.33.1", "4.34.0-rc1"):
        machine.toolchain(machine.cached / version, version)
    assert versions() == ["4.33.1", "4.34.0-rc1"]


def test_with_elan_setup_replaces_an_unsound_kernel(stand_in, machine, cli):
    machine.tool("bin/elan", f'echo "$@" > {machine.home}/asked; exit 1')
    cli("harness", "setup")
    assert (machine.home / "asked").read_text() == "toolchain install leanprover/lean4:v4.34.1\n"


def test_a_nightly_is_known_by_its_folder(machine):
    machine.toolchain("elan/toolchains/leanprover--lean4-nightly---nightly-2026-01-02", "4.28.0")
    assert versions("leanprover/lean4:nightly-2026-01-02") == ["4.28.0"]


def test_elans_proxy_is_never_run(machine):
    machine.tool("bin/elan", "")
    machine.tool("bin/lean", f"echo {machine.toolchain('downloaded', '4.1.0')}")
    assert versions() == []


@pytest.mark.parametrize("words", [("--lean-cmd", "def f := 2"), ("--serve",)])
def test_a_missing_lean_is_one_line_on_what_to_run(cli, words):
    ran = cli("harness", "lean", *words)
    assert (ran.code, ran.out) == (3, "")
    assert ran.err.endswith("Lean is not installed: run `fourdmem harness setup`\n")


def test_without_lean_the_eval_does_not_run(cli):
    assert cli("eval", "lean").code == 3


def test_with_no_installer_setup_says_how_to_get_elan(cli):
    ran = cli("harness", "setup")
    assert (ran.code, ran.err) == (
        3,
        "fourdmem: Lean is not installed: get elan from https://lean-lang.org/install, "
        "then run `fourdmem harness setup` again\n",
    )


@pytest.mark.parametrize("elan", ["elan/bin/elan", "bin/elan"])
def test_elan_is_asked_for_the_release_and_reports_on_stderr(machine, elan, capfd):
    machine.toolchain(machine.cached / "4.33.0", "4.33.0")
    program = machine.tool(elan, 'echo "asked: $*"')
    machine.tool("bin/conda", "exit 1")
    install("leanprover/lean4:v4.30.0")
    words = "toolchain install leanprover/lean4:v4.30.0"
    assert capfd.readouterr() == ("", f"Installing Lean: {program} {words}\nasked: {words}\n")


@pytest.mark.parametrize("conda", ["mamba", "conda"])
def test_any_conda_installs_into_a_clean_folder(machine, conda):
    left = machine.write(machine.cached / "4.33.0/half-done", "")
    machine.tool(f"bin/{conda}", "")
    install(None)
    assert not left.exists()


def test_conda_installs_once_and_a_broken_install_is_not_used(machine, home):
    copy = f'echo "$@" >> {home}/asked; /bin/cp -r {machine.toolchain("package", "4.33.0")} "$4"'
    machine.tool("bin/elan", "exit 1")
    machine.tool("bin/micromamba", f"{copy}; exit 1")
    with pytest.raises(LeanUnavailableError, match=r"could not install leanprover/lean4:v4\.34\.1"):
        install(None)
    assert versions() == []
    machine.tool("bin/micromamba", copy)
    install(None)
    install(None)
    assert versions() == ["4.33.0"]
    prefix = home / CACHED / "4.33.0"
    asked = f"create --yes --prefix {prefix} --override-channels --channel conda-forge lean4=4.33.0"
    assert (home / "asked").read_text().splitlines() == [asked, asked]


@pytest.mark.parametrize("release", ["x:../../..", "..", "nightly"])
def test_a_projects_release_cannot_name_a_folder(machine, release):
    machine.tool("bin/micromamba", "")
    with pytest.raises(LeanUnavailableError, match="could not install"):
        install(release)


def test_the_repl_is_built_once_and_a_toolchain_that_fails_is_passed_over(machine, home, capfd):
    lake = "echo too; echo error: new >&2; exit 1"
    machine.toolchain(machine.cached / "4.40.0", "4.40.0", lake=lake)
    machine.toolchain(machine.cached / "4.33.0", "4.33.0")
    with pytest.raises(LeanUnavailableError) as refusal:
        repl_program(choose_toolchain(None))
    (log,) = home.glob("cache/fourdmem/lean/repl/4.40.0-*/failed.log")
    assert log.read_text() == "the REPL does not build: new\ntoo\nerror: new\n"
    assert str(refusal.value) == (
        "Lean 4.40.0 cannot be used: the REPL does not build: new "
        f"(see {log}; `fourdmem harness setup` tries again)"
    )
    capfd.readouterr()
    program, again = (repl_program(choose_toolchain(None)) for _ in range(2))
    assert capfd.readouterr() == ("", "Building the REPL for Lean 4.33.0, once...\n")
    assert program == again
    assert program.parent.name.startswith("4.33.0-")
    assert (program.parent / "count").read_text() == "built\n"
    assert not (program.parent / "build").exists()


def test_a_failed_build_is_tried_again_only_on_request_and_from_scratch(machine, home):
    root = machine.toolchain("lean", "4.33.0", lake="echo > stale; exit 1")
    with pytest.raises(LeanUnavailableError):
        repl_program(Toolchain(root, "4.33.0"))
    machine.tool(root / "bin/lake", f"[ -e stale ] && exit 1\n{machine.BUILDS}")
    with pytest.raises(LeanUnavailableError, match="Lake ended with code 1"):
        repl_program(Toolchain(root, "4.33.0"))
    assert repl_program(Toolchain(root, "4.33.0"), retry=True).is_file()
    assert list(home.rglob("failed.log")) == []


def test_a_lean_that_is_too_old_is_not_tried(machine):
    with pytest.raises(LeanUnavailableError, match=r"the REPL needs Lean 4\.9 or later"):
        repl_program(Toolchain(machine.toolchain("old", "4.8.0"), "4.8.0"))


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        ({"verdict": "proved", "reason": ""}, "a false theorem was proved"),
        ({"verdict": "rejected", "reason": "no"}, "an honest example was rejected. no"),
        ("exit", "an honest example got no verdict: Lean ended without a reply"),
    ],
)
def test_a_build_that_fails_its_trial_gives_no_verdict(stand_in, monkeypatch, answer, mistake):
    cases = {name: CASES[name] for name in ("an honest example", "a false theorem")}
    monkeypatch.setattr(trial, "CASES", cases)
    stand_in.answers["judge"] = answer
    first = check_lean("example : True := trivial")
    assert (first.verdict, first.exit_code) == ("error", 3)
    assert first.reason.startswith(
        f"Lean 4.33.0 cannot be used: the REPL fails its trial: {mistake}"
    )
    stand_in.sent.clear()
    assert (check_lean("example : True := trivial"), stand_in.sent) == (first, [])


def test_an_interpreter_without_boxed_look_ups_is_guarded_by_the_plain_one(machine, home):
    root = machine.toolchain("a", "4.9.0", lake=f"/bin/cp lakefile.toml {home}; {machine.BUILDS}")
    machine.write(root / "src/lean/Lean/Compiler/IR/CompilerM.lean", "lean_ir_find_env_decl")
    repl_program(Toolchain(root, "4.9.0"))
    flags = tomllib.loads((home / "lakefile.toml").read_text())["moreLeancArgs"]
    assert "-Dreal_lean_ir_find_env_decl_boxed=__real_lean_ir_find_env_decl" in flags


def test_lake_gets_the_sources_the_guard_and_only_its_own_toolchain(machine, home, monkeypatch):
    monkeypatch.setenv("LEAN_PATH", "/another/lean")
    monkeypatch.setenv("CC", "mine")
    lake = f'/bin/cp -r . {home}/seen; echo "$*|$PATH|$LEAN_PATH|$CC" > {home}/asked'
    root = machine.toolchain("lean", "4.33.0", lake=f"{lake}; {machine.BUILDS}")
    machine.tool("bin/lake", "exit 1")
    repl_program(Toolchain(root, "4.33.0"))
    assert (home / "asked").read_text() == f"build|{root}/bin:{home}/bin||mine\n"
    assert "import Repl.Check" in (home / "seen/Main.lean").read_text()
    assert "namespace Repl.Guard" in (home / "seen/Repl/Guard.lean").read_text()
    lakefile = tomllib.loads((home / "seen/lakefile.toml").read_text())
    assert lakefile["lean_exe"][0]["name"] == "repl"
    assert lakefile["moreLinkArgs"] == [
        "-Wl,--wrap=lean_ir_find_env_decl",
        "-Wl,--wrap=lean_ir_find_env_decl_boxed",
        "-Wl,--wrap=lean_io_process_spawn",
    ]


def test_a_new_build_clears_away_those_unused_for_a_month(machine):
    def build(name, days_idle):
        program = repl_program(Toolchain(machine.toolchain(name, "4.33.0"), "4.33.0"))
        os.utime(program, (time.time() - days_idle * 86_400, 0))
        return program

    programs = [build("a", 30.01), build("b", 29.99), build("c", 0)]
    assert [program.exists() for program in programs] == [False, True, True]


def test_a_build_that_cannot_be_deleted_does_not_stop_a_new_one(machine, home):
    stuck = home / "cache/fourdmem/lean/repl/old/repl"
    stuck.mkdir(parents=True)
    os.utime(stuck, (0, 0))
    assert repl_program(Toolchain(machine.toolchain("a", "4.33.0"), "4.33.0")).is_file()


def test_a_missing_lake_is_named(machine, cli):
    root = machine.toolchain(machine.cached / "4.33.0", "4.33.0")
    (root / "bin/lake").unlink()
    ran = cli("harness", "lean", "--lean-cmd", "def f := 2")
    assert ran.code == 3
    assert ran.err.endswith(f"No such file or directory: '{root}/bin/lake'\n")


def test_a_lean_on_the_path_is_found_without_running_it(machine, home):
    root = machine.toolchain("unpacked", "4.5.0")
    machine.tool(root / "bin/lean", "echo /nowhere")
    (home / "bin").symlink_to(root / "bin")
    assert list(toolchains()) == [(root, "4.5.0")]
    assert next(toolchains()).library == root / "lib/lean"


def test_elans_folder_is_in_the_home_folder_by_default(machine, home, monkeypatch):
    monkeypatch.delenv("ELAN_HOME")
    monkeypatch.setenv("HOME", str(home))
    machine.toolchain(".elan/toolchains/mine", "4.5.0")
    assert versions() == ["4.5.0"]


def test_a_damaged_toolchain_is_passed_over_and_an_odd_one_is_kept(machine):
    roots = [machine.toolchain(machine.cached / name, name) for name in ("4.3", "4.2", "4.1")]
    (roots[0] / "lib/lean/Init.olean").unlink()
    (roots[1] / "include/lean/version.h").write_text("")
    assert versions() == ["unknown", "4.1"]


@pytest.mark.parametrize(
    ("saved", "release"),
    [(b"\xef\xbb\xbflean4:v4.9.0\r\n", "lean4:v4.9.0"), (b"\n", None), (b"\xe9", "\ufffd")],
)
def test_a_projects_release_is_read_as_editors_save_it(home, saved, release):
    assert pinned_release(home) is None
    (home / "lean-toolchain").write_bytes(saved)
    assert pinned_release(home) == release


def test_the_guard_is_wired_in_only_where_the_linker_can():
    assert '"-Wl,--wrap=lean_ir_find_env_decl"' in guard_flags("linux")
    assert '"-Dreal_lean_io_process_spawn=__real_lean_io_process_spawn"' in guard_flags("linux")
    assert '"-Dreal_lean_io_process_spawn=lean_io_process_spawn"' in guard_flags("darwin")
    assert guard_flags("darwin").endswith("moreLinkArgs = []\n")
    assert '"-Dguarded_lean_io_process_spawn=__wrap_lean_io_process_spawn"' in guard_flags("linux")
