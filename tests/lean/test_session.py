"""What `--serve` does around Lean, with a stand-in for it."""

import pytest

LOST = "It was restarted, and has lost its environments and proof states."


def test_a_header_is_loaded_only_for_a_command_without_an_environment(stand_in, served):
    requests = [{"cmd": "a", "infotree": None}, {"cmd": "b", "env": 0}, {"tactic": "c"}]
    stand_in.answers["repl"] = lambda request: {"heard": request}
    assert served(*requests) == [{"heard": request} for request in requests]
    assert stand_in.sent == [(0, "load-repl", "a"), *((0, "repl", each) for each in requests)]
    assert stand_in.alive == [False]


def test_text_is_taken_with_a_byte_order_mark_and_raw_tabs(stand_in, cli):
    stand_in.answers["repl"] = lambda request: request
    ran = cli("harness", "lean", "--serve", stdin='\ufeff{"cmd": "∀\tx"}'.encode())
    assert ran.out == '{"cmd": "∀\\tx"}\n\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ({"pickleTo": "x"}, "Pickling is not supported by this REPL."),
        ({"unpickleEnvFrom": "x"}, "Pickling is not supported by this REPL."),
        ({"unpickleProofStateFrom": "x"}, "Pickling is not supported by this REPL."),
        ({"cmd": "x", "infotree": "full"}, "Info trees are not supported by this REPL."),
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
    assert served(
        *({"path": str(tmp_path / name)} for name in saved), {"cmd": "a", "path": "b"}
    ) == [
        {"cmd": "∀"},
        {"cmd": ""},
        {"message": f"the file {tmp_path / 'latin'} is not UTF-8 text"},
        {"cmd": "a", "path": "b"},
    ]


def test_a_file_past_the_limit_is_refused_and_never_cut(stand_in, served, tmp_path):
    file = tmp_path / "big"
    file.write_bytes("\ufeff".encode() + b"-" * (2**24 + 1))
    assert served({"path": str(file)}) == [
        {"message": f"the file {file} is over the limit of 16 MiB"}
    ]


@pytest.mark.parametrize(
    ("replies", "numbers"),
    [
        ([], [0, 0]),
        ([{"env": 4, "sorries": [{"proofState": 6}, {"proofState": 2}]}], [5, 7]),
        ([{"tactics": [{"proofState": 1}]}], [0, 2]),
        ([{"proofState": 3}], [0, 4]),
    ],
)
def test_a_restarted_process_goes_on_from_the_numbers_in_use(stand_in, served, replies, numbers):
    stand_in.answers["repl"] = [*replies, "exit", {}]
    found = served(*[{"tactic": "x"}] * (len(replies) + 2))
    assert found[-2:] == [{"message": f"Lean ended without a reply. {LOST}"}, {}]
    assert stand_in.sent[-2:] == [(1, "number-from", numbers), (1, "repl", {"tactic": "x"})]


def test_a_request_has_a_time_limit(stand_in, served):
    stand_in.answers["repl"] = "/bin/sleep 2; echo $tag{}"
    assert served({"tactic": "x"}, options=("--timeout", "0.01")) == [
        {"message": f"Lean gave no answer in 0.01 s. {LOST}"}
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
