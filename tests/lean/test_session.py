"""What `--serve` does around Lean, with a stand-in for it."""

import pytest


def test_a_header_is_loaded_only_for_a_command_without_an_environment(stand_in, served):
    stand_in.answers["repl"] = [{"env": 7}, {"env": 9}]
    hints = {"infotree": None, "incrementality": True, "declarations": False}
    assert served({"cmd": "a"} | hints, {"cmd": "b", "env": 0}) == [{"env": 0}, {"env": 1}]
    asked = [("load-repl", "a"), ("repl", {"cmd": "a"}), ("repl", {"cmd": "b", "env": 7})]
    assert stand_in.sent == [(0, *each) for each in asked]
    assert stand_in.alive == [False]


def test_text_is_taken_with_a_byte_order_mark_and_raw_tabs(stand_in, cli):
    stand_in.answers["repl"] = lambda request: request
    ran = cli("harness", "lean", "--serve", stdin='\ufeff{"cmd": "∀\tx"}'.encode())
    assert ran.out == '{"cmd": "∀\\tx"}\n\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ({"pickleTo": "x"}, "Could not parse as a valid JSON command:"),
        ({"unpickleEnvFrom": __file__}, f"{__file__} is not a pickle of this REPL"),
        ({"cmd": "x", "infotree": "all"}, '"infotree" must be one of full, tactics, original'),
        ({"cmd": "x", "declarations": True}, 'The field "declarations" is not supported with'),
        ({"cmd": "x", "alltactics": True}, 'The field "alltactics" is not supported with "cmd".'),
        ({"cmd": "x", "path": "y"}, 'The field "path" is not supported with "cmd".'),
        ({"tactic": "x", "proofState": 0, "env": 0}, 'The field "env" is not supported with'),
        ({"cmd": "x", "env": "0"}, 'The field "env" must be a whole number.'),
        ({"cmd": "x", "env": -1}, "Unknown environment."),
        ({"cmd": "x", "setOptions": [["pp.all", True]]}, 'Each of "setOptions" must be like'),
        ("[1]", "A request must be a JSON object."),
        ("oops", "Could not parse JSON:\nExpecting value: line 1 column 1 (char 0)"),
        ('{"env": NaN}', "Could not parse JSON:\nOut of range float values are not JSON compliant"),
        ('"\\ud800"', "Could not parse JSON:\n'utf-8' codec can't encode character"),
        ({"path": "/no/file"}, "no such file or directory (error code: 2)\n  file: /no/file"),
        ({"path": "/"}, "cannot read /: [Errno 21] Is a directory: '/'"),
    ],
)
def test_a_request_that_is_refused_never_reaches_lean(stand_in, served, text, message):
    (reply,) = served(text)
    assert (reply["message"][: len(message)], stand_in.sent) == (message, [])


def test_a_file_is_read_outside_the_sandbox(stand_in, served, tmp_path):
    saved = {"good": "\ufeff∀".encode(), "empty": b"", "latin": b"\xe9"}
    for name, data in saved.items():
        (tmp_path / name).write_bytes(data)
    stand_in.answers["repl"] = lambda request: request
    assert served(*({"path": str(tmp_path / name)} for name in saved)) == [
        {"cmd": "∀"},
        {"cmd": ""},
        {"message": f"the file {tmp_path / 'latin'} is not UTF-8 text"},
    ]


def test_a_file_past_the_limit_is_refused_and_never_cut(stand_in, served, tmp_path):
    file = tmp_path / "big"
    file.write_bytes("\ufeff".encode() + b"-" * (2**24 + 1))
    assert served({"path": str(file)}) == [
        {"message": f"the file {file} is over the limit of 16 MiB"}
    ]


def test_a_new_process_takes_again_only_the_steps_that_a_request_builds_on(stand_in, served):
    first, unused, again, last = ({"env": number} for number in (0, 1, 5, 6))
    stand_in.answers["repl"] = [first, unused, "exit", again, last, last]
    on_first = {"cmd": "d", "env": 0}
    replies = served({"cmd": "a"}, {"cmd": "b"}, {"cmd": "c"}, on_first, on_first)
    assert replies[2:] == [{"message": "Lean ended without a reply."}, {"env": 2}, {"env": 3}]
    assert stand_in.requests("repl")[3:] == [{"cmd": "a"}, *[{"cmd": "d", "env": 5}] * 2]


@pytest.mark.parametrize(
    "now",
    [
        {"sorries": [{"proofState": 0, "goal": "⊢ True"}]},
        {"messages": [{"severity": "error", "pos": {"line": 1}}]},
    ],
)
def test_a_pickle_whose_code_has_changed_its_meaning_is_refused(stand_in, served, tmp_path, now):
    then = {"env": 0, "sorries": [{"proofState": 0, "goal": "⊢ False"}]}
    stand_in.answers["repl"] = [then, then | now]
    file = str(tmp_path / "pickle")
    replies = served({"cmd": "a"}, {"pickleTo": file, "env": 0}, {"unpickleEnvFrom": file})
    assert replies[2]["message"].startswith("The environment cannot be restored:")


def test_a_pickle_that_cannot_be_written_is_reported(stand_in, served, tmp_path):
    stand_in.answers["repl"] = {"env": 0}
    _, reply = served({"cmd": "a"}, {"pickleTo": str(tmp_path), "env": 0})
    assert reply["message"].startswith(f"cannot write {tmp_path}:")


def test_a_request_has_a_time_limit(stand_in, served):
    stand_in.answers["repl"] = "/bin/sleep 2; echo $tag{}"
    assert served({"cmd": "x"}, options=("--timeout", "0.01")) == [
        {"message": "Lean gave no answer in 0.01 s."}
    ]


def test_a_projects_imports_are_built_once_and_a_failure_loses_nothing(stand_in, served, machine):
    machine.write("toy/.outcome", '[ "$3" = +Good ]')
    machine.write("toy/Bad.lean", "")
    requests = [{"cmd": f"import {name}"} for name in ("Good", "Bad", "Good")]
    assert served(*requests, options=("--project", stand_in.project)) == [
        {},
        {"message": "the project does not build: exit code 1."},
        {},
    ]
    assert stand_in.built == ["--no-cache build +Good", "--no-cache build +Bad"]
    assert stand_in.requests("headers")[0] == {
        "code": "import Good",
        "trusted": [],
        "others": [],
    }
