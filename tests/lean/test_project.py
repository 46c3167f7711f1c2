from fourdmem_harness import check_lean

CODE = "import Toy\ntheorem t : answer = 42 := rfl"


def test_imports_are_built_and_follow_the_sources(project):
    given = {"project": project, "statement": "answer = 42", "preamble": "import Toy"}
    assert check_lean(CODE, **given).verdict == "proved"
    (project / "Toy.lean").write_text("def answer := 41\n")
    assert check_lean(CODE, **given).verdict == "rejected"
    (project / "Toy.lean").write_text("def answer : Nat := nope\n")
    broken = check_lean(CODE, **given)
    assert broken.reason == "the project does not build: Toy.lean:1:20: Unknown identifier `nope`"
    assert broken.exit_code == 3


def test_imports_cannot_change_the_statement_or_hide_a_sorry(project):
    (project / "Toy.lean").write_text("theorem gap : 1 = 2 := sorry\n")
    odd = "import Toy.Odd\ntheorem t : (2 + 2 : Nat) = 5 := rfl"
    reasons = [
        check_lean(odd, project=project, statement="(2 + 2 : Nat) = 5").reason,
        check_lean("import Toy\ntheorem t : 1 = 2 := gap", project=project).reason,
    ]
    assert reasons == [
        "no theorem proves the statement",
        "t uses sorry",
    ]


def test_an_import_that_does_not_exist_is_rejected_by_name(project):
    for module, folder in (("Nope", project), ("Toy.Nope", project), ("Std.Nope", None)):
        verdict = check_lean(f"import {module}\ndef f := 1", project=folder)
        assert (verdict.verdict, verdict.cause) == ("rejected", "unknown_import")
        assert verdict.reason.startswith(f"unknown module {module}:")


def test_a_change_to_a_path_dependency_is_seen(project):
    (near := project.with_name("near")).mkdir()
    (near / "lakefile.toml").write_text('name = "near"\n[[lean_lib]]\nname = "Near"\n')
    with (project / "lakefile.toml").open("a") as lakefile:
        lakefile.write('[[require]]\nname = "near"\npath = "../near"\n')
    verdicts = []
    for limit in (5, 6):
        (near / "Near.lean").write_text(f"def limit := {limit}")
        verdicts.append(check_lean("import Near\nexample : limit = 5 := rfl", project=project))
    assert [verdict.verdict for verdict in verdicts] == ["proved", "rejected"]


def test_the_projects_options_apply(project):
    (project / "lakefile.toml").unlink()
    (project / "lakefile.lean").write_text(
        "import Lake\nopen Lake DSL\n"
        "package toy where leanOptions := #[⟨`autoImplicit, false⟩, ⟨`maxRecDepth, (5000 : Nat)⟩]"
    )
    deep = "example : ∀ n < 300, n % 2 < 2 := by decide"
    loose = "example : n + 0 = n := Nat.add_zero n"
    assert [check_lean(code).passed for code in (deep, loose)] == [False, True]
    assert [check_lean(code, project=project).passed for code in (deep, loose)] == [True, False]


def test_serve_works_in_a_project(project, served):
    assert served({"cmd": CODE}, options=("--project", project)) == [{"env": 0}]


def test_a_broken_lakefile_is_named(project):
    (project / "lakefile.toml").write_text("name = ")
    assert check_lean(CODE, project=project).reason.startswith(f"Lake cannot load {project}: ")
