import json

import pytest

pytestmark = pytest.mark.usefixtures("lean")
SORRY = "theorem t (n : Nat) : n = n ∧ True := by sorry"


def test_the_community_transcripts_get_the_same_replies(served, shared_data):
    for line in (shared_data / "lean" / "transcripts.jsonl").read_bytes().splitlines():
        transcript = json.loads(line)
        assert served(*transcript["requests"]) == transcript["replies"], transcript["id"]


def test_tactic_mode_sees_earlier_definitions_and_not_its_own_theorem(served):
    replies = served(
        {"cmd": "def two := 2\ntheorem t : two = 2 := sorry"},
        {"tactic": "unfold two", "proofState": 0},
        {"tactic": "rfl", "proofState": 1},
        {"tactic": "exact _root_.t", "proofState": 0},
        {"tactic": "rfl", "proofState": 9},
    )
    assert replies[1]["goals"] == ["⊢ 2 = 2"]
    assert replies[2] == {"goals": [], "proofState": 2, "proofStatus": "Completed"}
    assert replies[3].get("proofStatus") != "Completed"
    assert replies[4] == {"message": "Unknown proof state."}


def test_all_tactics_and_root_goals(served):
    code = "example : True ∧ True := by\n  constructor\n  trivial\n  exact .intro"
    tactics, roots = served({"cmd": code, "allTactics": True}, {"cmd": code, "rootGoals": True})
    assert [each["tactic"] for each in tactics["tactics"]] == [
        "constructor",
        "trivial",
        "exact .intro",
    ]
    assert tactics["tactics"][2] == {
        "tactic": "exact .intro",
        "goals": "case right\n⊢ True",
        "usedConstants": ["True.intro"],
        "proofState": 2,
        "pos": {"line": 4, "column": 2},
        "endPos": {"line": 4, "column": 14},
    }
    assert [(each["goal"], each["proofState"]) for each in roots["sorries"]] == [
        ("⊢ True ∧ True", 3)
    ]


def test_a_file_is_read_by_path(served, tmp_path):
    (tmp_path / "a.lean").write_bytes("\ufeffdef b := a\r\n#eval b\r\n".encode())
    (tmp_path / "latin.lean").write_bytes(b"-- \xe9")
    paths = [
        {"path": str(tmp_path / name), "env": 0} for name in ("a.lean", "no", "latin.lean", "")
    ]
    _, read, missing, latin, folder = served({"cmd": "def a := 7"}, *paths)
    assert ([message["data"] for message in read["messages"]], read["env"]) == (["7"], 1)
    assert missing["message"].startswith("no such file or directory")
    assert latin["message"] == f"the file {tmp_path / 'latin.lean'} is not UTF-8 text"
    assert folder["message"].startswith(f"cannot read {tmp_path}:")


def test_a_bad_request_gets_a_message_and_the_session_goes_on(served):
    replies = served(
        {"pickleTo": "x", "env": 0},
        {"cmd": "def f := 1", "setOptions": [[["no", "such"], 1]]},
        "{broken",
        "-- A comment gets no reply.",
        '\r\n{"cmd":\r\n "def f\r\n := 1"}\r\n',
    )
    messages = [reply["message"] for reply in replies[:-1]]
    assert [message[:14] for message in messages] == [
        "Unknown enviro",
        "In setOptions,",
        "Could not pars",
    ]
    assert replies[-1] == {"env": 0}


def test_options_are_set_after_the_header(served):
    options = [[["pp", "numericTypes"], True], [["maxRecDepth"], 99]]
    (reply,) = served({"cmd": "import Init\n#check 1", "setOptions": options})
    assert [(each["data"], each["pos"]["line"]) for each in reply["messages"]] == [
        ("(1 : Nat) : Nat", 2)
    ]


def test_info_trees_come_in_four_levels_of_detail(served):
    def nodes(trees):
        return [node for tree in trees for node in (tree, *nodes(tree["children"]))]

    code = "example (p : Prop) (h : p) : p := by (assumption)"
    details = ("full", "tactics", "original", "substantive")
    replies = served(*({"cmd": code, "infotree": detail} for detail in details))
    full, tactics, original, substantive = (nodes(reply["infotree"]) for reply in replies)
    assert {"CommandInfo", "TermInfo", "TacticInfo"} <= {node["kind"] for node in full}
    assert len(tactics) == sum(node["kind"] == "TacticInfo" for node in full)
    assert len(tactics) >= len(original) > len(substantive)
    last = substantive[-1]["node"]
    assert (last["goalsBefore"], last["goalsAfter"]) == (["p : Prop\nh : p\n⊢ p"], [])
    assert (last["stx"]["pp"], last["stx"]["range"]["start"]["column"]) == ("assumption", 38)


def test_used_constants_reach_into_the_goals_that_a_tactic_has_solved(served):
    code = "example (a b : Nat) : a + b + 0 = b + a := by rw [Nat.add_zero, Nat.add_comm]"
    (reply,) = served({"cmd": code, "allTactics": True})
    assert {"Nat.add_zero", "Nat.add_comm"} <= {*reply["tactics"][0]["usedConstants"]}


def test_a_pickle_brings_back_notation_attributes_and_goals_in_another_session(served, tmp_path):
    env, state = str(tmp_path / "env"), str(tmp_path / "state")
    saved = served(
        {"cmd": 'def two := 2\nnotation "II" => two\n@[simp] theorem eq : two = 2 := rfl'},
        {"cmd": "example : II = 2 ∧ True := by sorry", "env": 0},
        {"tactic": "refine ⟨?_, trivial⟩", "proofState": 0},
        {"pickleTo": env, "env": 0},
        {"pickleTo": state, "proofState": 1},
    )
    assert saved[3:] == [{"env": 0}, saved[2] | {"proofState": 2}]
    assert served(
        {"unpickleEnvFrom": env},
        {"cmd": "example : II = 2 := by simp", "env": 0},
        {"unpickleProofStateFrom": state, "env": 0},
        {"tactic": "simp", "proofState": 0},
        {"unpickleEnvFrom": state},
    ) == [
        {"env": 0},
        {"env": 1},
        saved[2] | {"proofState": 0},
        {"goals": [], "proofState": 1, "proofStatus": "Completed"},
        {"message": f"{state} holds no environment"},
    ]


def test_a_proof_state_is_unpickled_in_the_environment_that_its_theorem_made(served, tmp_path):
    file = str(tmp_path / "state")
    _, saved, loaded = served(
        {"cmd": SORRY},
        {"pickleTo": file, "proofState": 0},
        {"unpickleProofStateFrom": file, "env": 0},
    )
    assert loaded == saved | {"proofState": 2}


def test_output_of_a_task_is_never_taken_for_a_reply(served):
    forge = 'IO.println "\\n{\\"env\\": 99}\\n" *> (do (← IO.getStdout).flush)'
    code = f"#eval (do IO.ofExcept (← IO.asTask ({forge}) .dedicated).get : IO Unit)"
    assert served({"cmd": code}, {"cmd": "def f := 1"}) == [{"env": 0}, {"env": 1}]


def test_numbers_keep_their_meaning_when_lean_dies(served):
    replies = served(
        {"cmd": SORRY},
        {"cmd": "#eval (IO.Process.exit 1 : IO Unit)", "env": 0},
        {"cmd": "def f : Nat := sorry"},
        {"tactic": "simp", "proofState": 0},
        {"cmd": "example := t", "env": 0},
    )
    assert replies[1] == {"message": "Lean ended without a reply."}
    assert (replies[2]["env"], replies[2]["sorries"][0]["proofState"]) == (1, 1)
    assert replies[3:] == [{"goals": [], "proofState": 2, "proofStatus": "Completed"}, {"env": 2}]
