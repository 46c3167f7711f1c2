"""Reading prompts, commands and each client's tool calls."""

import json

import pytest

from fourdmem.capture.commands import Command
from fourdmem.capture.conversation import Conversation
from fourdmem.capture.messages import Message
from fourdmem.capture.prompts import bare_summary, is_request, typed_part


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("<ide_opened_file>a.py</ide_opened_file> Fix it", "Fix it"),
        ("<system-reminder>\nhush\n</system-reminder>\nFix it", "Fix it"),
        ("Fix it<system-reminder>\nhush\n</system-reminder>", "Fix it"),
        ("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>", ""),
        ('<teammate-message id="a">hello you</teammate-message>', ""),
        ("[Request interrupted by user for tool use]", ""),
        (
            "<command-name>/fix</command-name>\n<command-args>the cart</command-args>",
            "/fix the cart",
        ),
        ("Wrap it in <system-reminder>short</system-reminder>", None),
        ("<bash-input>ls</bash-input> is the tag that I mean", None),
        ("<my-button>Go</my-button>\ndoes not render", None),
    ],
)
def test_only_the_clients_own_markup_goes(prompt, typed):
    assert typed_part(prompt) == (prompt if typed is None else typed)


def test_assent_is_no_request():
    assent = [
        "ok, continue",
        "Yes please!",
        "weiter",
        "继续",
        "好的请继续",
        "/model opus",
        "/init",
        "👍",
        "Let’s go",
    ]
    requests = [
        "fix tests",
        "please fix these",
        "修复购物车的舍入错误",
        "修复舍入b错",
        "/fix the cart",
        "/src/a.py fails",
    ]
    assert list(filter(is_request, assent + requests)) == requests


def test_a_summary_loses_the_clients_words():
    wrapped = (
        "This session is being continued from a previous conversation. It is summarized below:\n"
        "Analysis:\nFirst this.\n\nSummary:\n1. The cart.\n"
        "Please continue the conversation from here."
    )
    assert bare_summary(wrapped) == "1. The cart."


@pytest.mark.parametrize(
    "command",
    [
        "(source .venv/bin/activate && pytest -x)",
        "CI=1 timeout 60 uv run --with httpx pytest tests/a.py 2>&1",
        "python -m unittest discover",
        "cd web && pnpm --filter shop run test:unit",
        "./tests/runtests.py admin",
        "python manage.py test shop",
        "bash -lc 'cargo +nightly test'",
        "./gradlew :app:test",
        "bundle exec rspec",
        "npx tsc --noEmit",
        "lake build",
        "make",
    ],
)
def test_tests_and_builds_are_reported(command):
    assert Command(command).report(0, "").endswith(f" `{command}`: passed")


@pytest.mark.parametrize(
    "command",
    [
        "ls tests",
        "cat tests/test_a.py | grep pytest",
        "git commit -m 'run pytest; make test'",
        "git commit -F - <<'EOF'\npytest now passes\nEOF",
        "pip install pytest",
        "npm install @testing-library/react eslint",
        "python -c 'import pytest'",
        "test -f a.py",
        "pytest --version",
        "# pytest\nrm -rf build",
        "python latest.py 'open",
    ],
)
def test_other_commands_are_not(command):
    assert Command(command).report(0, "") is None


@pytest.mark.parametrize(
    ("command", "code", "output", "report"),
    [
        (
            "pytest | tail",
            0,
            "\x1b[31m2 failed\x1b[0m, 9 passed",
            "`pytest | tail`: failed (2 failed, 9 passed)",
        ),
        (
            "cargo test || true",
            0,
            "ok. 3 passed; 0 failed",
            "`cargo test || true`: passed (3 passed, 0 failed)",
        ),
        ("go test | tail", 0, "ok  a\nFAIL b", "`go test | tail`: failed"),
        ("./test.sh", 0, "1 failed", "`./test.sh`: failed (1 failed)"),
        ("make; echo done", 0, "done", "`make; echo done`: result unknown"),
        (
            "cd a\ncat > t.py <<E\nx\nE\npytest -k 'a b'",
            2,
            "",
            "`cd a && pytest -k 'a b'`: failed, exit 2",
        ),
    ],
)
def test_a_report_says_how_the_test_itself_ended(command, code, output, report):
    assert Command(command).report(code, output).endswith(f" {report}")


PATCH = "*** Begin Patch\n*** Update File: a.py\n+x\n*** Add File: /shop/b c.py\n*** End Patch"


def shell(command, response, name="Bash", **more):
    return {"tool_name": name, "tool_input": {"command": command}, "tool_response": response} | more


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        (
            shell(PATCH, "Exit code: 0\n", "apply_patch", cwd="/shop/src"),
            ["edited src/a.py", "edited b c.py"],
        ),
        (shell(PATCH, "apply_patch verification failed", "apply_patch"), []),
        (
            shell(["apply_patch", PATCH], '{"output": "", "metadata": {"exit_code": 1}}', "shell"),
            [],
        ),
        (shell("cd a && sed -i '' 's/x/y/' b.py && echo 1 > /tmp/c", ""), ["edited a/b.py"]),
        (shell("cat <<'E' > a.py\nx > b.py\nE\nls > out.txt", ""), ["edited a.py"]),
        (
            shell(["bash", "-lc", "make"], "Exit code: 2\nOutput:", "shell"),
            ["ran `make`: failed, exit 2"],
        ),
        (shell("make", {"stdout": "", "backgroundTaskId": "1"}), ["ran `make`: result unknown"]),
        (
            shell("make", {"llmContent": "Output: x\nExit Code: 2"}, "run_shell_command"),
            ["ran `make`: failed, exit 2"],
        ),
        (
            {
                "tool_name": "Shell",
                "tool_input": {"command": "make"},
                "tool_output": '{"exitCode": 0}',
            },
            ["ran `make`: passed"],
        ),
        ({"file_path": "/shop/a.ts", "edits": []}, ["edited a.ts"]),
        (
            {
                "tool_name": "replace",
                "tool_input": {"file_path": "a"},
                "tool_response": {"error": {"a": 1}},
            },
            [],
        ),
        ({"tool_name": "Edit", "tool_input": {"file_path": "/shop2/a.py"}}, ["edited /shop2/a.py"]),
    ],
)
def test_each_clients_tool_calls_are_read(fields, kept):
    entries = Conversation("1", "default").hear(Message("post-tool-use", fields), "/shop")
    assert [entry.text for entry in entries] == kept


def test_a_windows_path_is_named_as_any_other():
    fields = {"tool_name": "Edit", "tool_input": {"file_path": r"c:\shop\src\a.py"}}
    (entry,) = Conversation("1", "default").hear(Message("post-tool-use", fields), r"C:\shop")
    assert entry.text == "edited src/a.py"


def test_codex_gives_the_exit_code_in_its_log(tmp_path):
    rows = [
        {"payload": {"item": {"id": call, "exit_code": code}}}
        for call, code in (("a", 3), ("b", 0))
    ]
    (tmp_path / "log").write_text("\n".join(map(json.dumps, rows)))
    fields = shell("make", "out", tool_use_id="a", transcript_path=str(tmp_path / "log"))
    (entry,) = Conversation("1", "default").hear(Message("post-tool-use", fields), "/shop")
    assert entry.text == "ran `make`: failed, exit 3"
