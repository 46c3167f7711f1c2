import io
import json
import os
import runpy
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from fourdmem.cli.main import main
from fourdmem.cli.parser import text_file
from fourdmem.errors import BadInputError, UnavailableError
from fourdmem.verbs import every_verb


def refused(ran, code, cause):
    assert (ran.code, ran.out) == (code, "")
    assert ran.err.startswith("fourdmem: ") and ran.err.count("\n") == 1
    assert cause in ran.err


@pytest.mark.parametrize(
    ("words", "stdin", "cause"),
    [
        (["store", ""], b"", "the note is empty"),
        (["store", "-"], b"\xef\xbb\xbf \r\n", "the note is empty"),
        (["store", "-"], b"caf\xe9", "stdin is not UTF-8 text (byte 3)"),
        (["store", "caf\udce9"], b"", "the argument is not UTF-8 text (byte 3)"),
        (["store", "x", "--time", "05/06/2026"], b"", "ambiguous"),
        (["store", "x", "--kind", "fine"], b"", "invalid choice"),
        (["store", "x", "--kind"], b"", "expected one argument"),
        (["store", "x", "--knid", "good"], b"", "unknown option --knid"),
        (["store", "x", "--a-b_c=1"], b"", "unknown option --a-b_c; put -- before a value"),
        (["store", "x", "--gold", "1"], b"", ": gold and answer go together\n"),
        (["store", "x", "--answer", "1"], b"", ": gold and answer go together\n"),
        (["store", "x", "--statement", "1 = 1"], b"", ": a statement, a preamble and a project"),
        (["store", "x", "--project", "."], b"", "need lean code\n"),
        (["store", "x", "--lean", "-", "--gold", "1"], b"", ": give lean, or gold and answer"),
        (["store", "x", "--lean", "-", "--answer", "1"], b"", "not both\n"),
        (["store", "x", "--lean", "missing.lean"], b"", "cannot read missing.lean"),
        (["store", "x", "--store", ""], b"", ": the store's path is empty\n"),
        (["store", "x", "--at", "-"], b"\xe9", "stdin is not UTF-8"),
        (["goal", "-"], b"\xe9", "stdin is not UTF-8"),
        (["recall", "-"], b"\xe9", "stdin is not UTF-8"),
        (["import", "-", "--goal", "\udce9"], b"x", "the argument is not UTF-8"),
        (["judge", "ab", "fine"], b"", "invalid choice"),
        (["recall", "--kind", "fine"], b"", "invalid choice"),
        (["stor", "x", "y"], b"", "unknown command 'stor x' "),
        (["store"], b"", "required: text (see `fourdmem store --help`)"),
        (["goal", " "], b"", "the goal is empty"),
        (["cas", "xyz"], b"", "'xyz' is not an oid"),
        (["stor", "x"], b"", "unknown command 'stor x'"),
        (["harness"], b"", "choose one of: harness lean, harness setup, "),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, store_path, words, stdin, cause):
    refused(cli(*words, stdin=stdin), 2, cause)
    assert not store_path.exists()


def test_a_note_over_the_limit_is_refused(cli):
    refused(cli("store", "-", stdin=b"x" * (16 * 1024 * 1024 + 1)), 2, "limit of 16 MiB")


def test_input_is_read_up_to_the_limit_and_no_further(tmp_path, monkeypatch):
    limit, file = 16 * 1024 * 1024, tmp_path / "big.lean"
    file.write_bytes(b"x" * limit)
    assert len(text_file(str(file))) == limit
    file.write_bytes(b"x" * (limit + 9))
    with pytest.raises(BadInputError, match=r"big\.lean is over the limit of 16 MiB$"):
        text_file(str(file))
    with file.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(BadInputError, match=r"^stdin is over"):
            text_file("-")
        assert len(stdin.read()) == 8


@pytest.mark.parametrize(
    ("failure", "code", "line"),
    [
        (OSError(28, "No space left"), 3, "[Errno 28] No space left"),
        (KeyboardInterrupt(), 130, "interrupted"),
        (UnavailableError("two\nlines"), 3, "two lines"),
    ],
)
def test_any_failure_is_one_line_with_its_exit_code(cli, monkeypatch, failure, code, line):
    def fail(_):
        raise failure

    monkeypatch.setattr("fourdmem.api.Memory.status", fail)
    ran = cli("status")
    assert (ran.code, ran.out, ran.err) == (code, "", f"fourdmem: {line}\n")


def test_shared_options_may_stand_before_the_command(cli, tmp_path):
    status = cli("--store", tmp_path / "a", "--agent=bo=b", "--json", "status").json
    assert (status["store"], status["agent"]) == (str(tmp_path / "a"), "bo=b")


def test_run_as_a_module_it_takes_the_arguments_and_sets_the_exit_code(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["fourdmem", "cas", "0" * 12])
    with pytest.raises(SystemExit, match=r"^1$"):
        runpy.run_module("fourdmem", run_name="__main__")
    assert "unknown oid" in capsys.readouterr().err


def test_output_is_utf_8_whatever_the_stream_was_set_to(monkeypatch):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    main(["goal", "Łódź", "--json"])
    main(["import", "\udce9"])
    assert '"goal": "Łódź"' in sys.stdout.buffer.getvalue().decode()
    assert b"cannot read \\udce9" in sys.stderr.buffer.getvalue()


def test_a_closed_pipe_is_exit_141_and_nothing_is_left_to_flush(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as stdout:
        monkeypatch.setattr(sys, "stdout", stdout)
        assert main(["--version"]) == 141
        print("more", flush=True)


def test_unknown_and_ambiguous_oids(cli, memory):
    oids = [memory.store(f"note {number}").oid for number in range(17)]
    shared = next(oid[0] for oid in oids if sum(other[0] == oid[0] for other in oids) > 1)
    refused(cli("cas", shared), 2, f"oid {shared} is ambiguous")
    for words in (["cas", "0" * 12], ["judge", "0" * 12, "bad"]):
        refused(cli(*words), 1, "unknown oid 000000000000")
    refused(cli("store", "x", "--replaces", "0" * 12), 1, "unknown oid")
    assert memory.status().notes == 17


@pytest.mark.parametrize("below", ["", "deeper"])
def test_a_store_path_that_is_a_file(cli, tmp_path, below):
    file = tmp_path / "file"
    file.write_text("mine")
    refused(cli("store", "x", "--store", file / below), 2, f"{file} is a file")
    assert file.read_text() == "mine"


def test_a_newer_format_is_refused_untouched(cli, store_path):
    cli("store", "x")
    with closing(sqlite3.connect(store_path / "fourdmem.db")) as db:
        db.execute("PRAGMA user_version = 99")
    files = {path: path.read_bytes() for path in store_path.iterdir() if path.is_file()}
    for words in (["store", "y"], ["status"], ["export"], ["gc"], ["fsck"]):
        refused(cli(*words), 2, "has format 99, newer than")
    assert {path: path.read_bytes() for path in store_path.iterdir() if path.is_file()} == files


@pytest.mark.parametrize(
    "words", [["-1/2"], ["- a list item"], ["--force broke it"], ["--", "--json"]]
)
def test_a_value_may_start_with_a_minus(cli, words):
    assert cli("cas", cli("--json", "store", *words).json["oid"]).out == words[-1]


def test_an_options_value_may_look_like_an_option(cli):
    assert cli("status", "--agent", "--json", "--json").json["agent"] == "--json"


@pytest.mark.parametrize("name", [verb.name for verb in every_verb() if verb.on_command_line])
def test_every_command_has_help(cli, capfdbinary, name):
    with pytest.raises(SystemExit, match="0"):
        cli(*name.split(), "--help")
    assert f"usage: fourdmem {name} " in capfdbinary.readouterr().out.decode()
    assert f"\n  {name} " in cli("--help").out


def test_help_of_a_group_and_the_version(cli):
    listed = cli("harness", "--help").out
    assert "harness lean" in listed and "recall" not in listed
    assert (cli("--version").code, cli("--version").out) == (0, "fourdmem 0.2.0\n")


@pytest.mark.parametrize("words", [[], ["-h"], ["help"]])
def test_help_lists_a_command_a_line(cli, words):
    ran = cli(*words)
    assert ran.code == 0
    assert ran.out.splitlines()[:4] == [
        "usage: fourdmem COMMAND [--json] [--store DIR] [--agent NAME] [--help]",
        "",
        "  goal                 set the goal, resume its plan, or show the current one",
        "  goals                list the plans",
    ]


def test_a_windows_code_page_changes_nothing(spawn):
    text, env = "Łódź こんにちは", {"PYTHONIOENCODING": "cp1252"}
    oid = spawn("store", text, "--json", env=env).json["oid"]
    assert text in spawn("recall", env=env).out
    assert spawn("cas", oid, env=env).raw == text.encode()


def test_commands_that_need_no_model_import_nothing_heavy(memory):
    memory.goal("a goal")
    oid = memory.store("a note").oid
    commands = [["status"], ["goals"], ["goal", "a goal"], ["cas", oid], ["recall"], ["look"]]
    commands += [["judge", oid, "good"], ["fact", "list"], ["step", "n"], ["export"]]
    program = (
        "import sys, json; from fourdmem.cli.main import main\n"
        f"for words in {commands}: assert main(words) in (0, 1), words\n"
        "print('\\n' + json.dumps(list(sys.modules)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert not {"numpy", "onnxruntime", "mcp", "sympy"} & set(json.loads(printed.splitlines()[-1]))


def test_a_reader_that_leaves_causes_no_traceback(memory):
    oid = memory.store("long " * 40_000).oid
    command = f"{sys.executable} -m fourdmem cas {oid} | head -c 4"
    done = subprocess.run(command, shell=True, capture_output=True)
    assert (done.stdout, done.stderr) == (b"long", b"")
