import json
import re
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest

from fourdmem.agent import clients

COMMAND = {"command": sys.executable, "args": ["-P", "-m", "fourdmem", "mcp"]}
FILES = {
    "claude-code": [".mcp.json", ".claude/settings.json"],
    "codex": [".codex/config.toml", ".codex/hooks.json"],
    "cursor": [".cursor/mcp.json", ".cursor/hooks.json"],
    "gemini": [".gemini/settings.json"],
}
SETTINGS = ".claude/settings.json"
THEIR_HOOKS = {"SessionStart": [{"hooks": [{"command": "date"}]}]}
THEIRS = {
    ".mcp.json": json.dumps({"mcpServers": {"é": {"url": "u"}}}, indent=4, ensure_ascii=False),
    ".claude/settings.json": json.dumps({"model": "m", "hooks": THEIR_HOOKS}, indent=2),
    ".codex/config.toml": '# mine\r\nmodel = "m"  # why\r\n\r\n[mcp_servers.a]\r\nurl = "a"\r',
    ".codex/hooks.json": json.dumps({"hooks": THEIR_HOOKS}, indent=2),
    ".gemini/settings.json": json.dumps({"theme": "t", "hooks": THEIR_HOOKS}, indent=2),
    ".cursor/hooks.json": json.dumps(
        {"version": 1, "hooks": {"stop": [{"command": "date"}]}}, indent=2
    ),
    ".cursor/mcp.json": json.dumps({"mcpServers": {"a": {}}, "b": 1}, indent="\t"),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "project/.git").mkdir(parents=True)
    (tmp_path / "project/src").mkdir()
    monkeypatch.chdir(tmp_path / "project/src")
    return tmp_path / "project"


def contents(project):
    return {str(p.relative_to(project)): p.read_bytes() for p in project.rglob("*") if p.is_file()}


def write(project, name, text):
    (project / name).parent.mkdir(exist_ok=True)
    (project / name).write_bytes(text.encode())


def test_each_client_gets_its_own_format(cli, project):
    for client in FILES:
        assert cli("setup", client).code == 0
    files = contents(project)
    assert json.loads(files[".mcp.json"]) == {
        "mcpServers": {"fourdmem": {"type": "stdio"} | COMMAND}
    }
    codex = tomllib.loads(files[".codex/config.toml"].decode())["mcp_servers"]["fourdmem"]
    assert {"FOURDMEM_STORE", "FOURDMEM_AGENT", "FOURDMEM_MODEL"} < set(codex.pop("env_vars"))
    assert codex == COMMAND | {"omit_tools_from": ["deferred"]}
    cursor = json.loads(files[".cursor/mcp.json"])["mcpServers"]["fourdmem"]
    assert cursor["args"] == [*COMMAND["args"], "--cwd", str(project)]
    words = ["-P", "-m", "fourdmem", "hook", "session-start"]
    line = " ".join([sys.executable, *words])
    hooks = {client: json.loads(files[names[-1]])["hooks"] for client, names in FILES.items()}
    assert hooks["cursor"]["sessionStart"] == [{"command": line, "timeout": 10}]
    for client, hook in {
        "claude-code": {"command": sys.executable, "args": words, "timeout": 10},
        "codex": {"command": line, "timeout": 10},
        "gemini": {"command": line, "timeout": 10_000},
    }.items():
        assert hooks[client]["SessionStart"] == [{"hooks": [{"type": "command"} | hook]}]


def our_hooks(project):
    events = json.loads((project / SETTINGS).read_text())["hooks"]
    return [hook["args"][4:] for groups in events.values() for g in groups for hook in g["hooks"]]


def test_the_hook_after_a_tool_runs_only_for_tools_that_it_reads(cli, project):
    cli("setup", "claude-code")
    (group,) = json.loads(contents(project)[SETTINGS])["hooks"]["PostToolUse"]
    tools = ["Read", "Edit", "Write", "Bash", "TodoWrite", "Grep", "WebFetch"]
    assert [tool for tool in tools if re.fullmatch(group["matcher"], tool)] == tools[:5]


def test_no_capture_leaves_out_the_hooks_that_only_capture(cli, project):
    cli("setup", "claude-code")
    assert ["stop"] in our_hooks(project)
    assert "capture nothing" in cli("setup", "claude-code", "--no-capture").out
    assert all(words[0] != "stop" and words[1:] == ["--no-capture"] for words in our_hooks(project))
    cli("setup", "claude-code")
    assert ["stop"] in our_hooks(project) and ["session-start"] in our_hooks(project)


def test_a_hook_of_the_first_release_is_upgraded_with_its_options(cli, project):
    old = {"type": "command", "command": "/py -P -m fourdmem hook session-start --store '/a b'"}
    group = {"matcher": "startup|resume|clear|compact", "hooks": [old]}
    write(project, SETTINGS, json.dumps({"hooks": {"SessionStart": [group]}}))
    cli("setup", "claude-code")
    assert our_hooks(project).count(["session-start", "--store", "/a b"]) == 1
    assert all(words[1:] == ["--store", "/a b"] for words in our_hooks(project))


def test_on_windows_a_command_line_needs_no_posix_shell(monkeypatch, project):
    monkeypatch.setattr(clients, "sys", SimpleNamespace(platform="win32"))
    for python, line in (
        (r"C:\py\python.exe", "C:/py/python.exe -m fourdmem hook stop"),
        (r"C:\a b\python.exe", "& 'C:/a b/python.exe' -m fourdmem hook stop"),
    ):
        changes = clients.Setup("codex", project, [python, "-m", "fourdmem"], []).changes()
        assert json.loads(changes[1].after)["hooks"]["Stop"][0]["hooks"][0]["command"] == line


@pytest.mark.parametrize("client", FILES)
@pytest.mark.parametrize("has_files", [True, False])
def test_twice_changes_nothing_and_remove_restores(cli, project, client, has_files):
    for name in FILES[client] if has_files else []:
        write(project, name, THEIRS[name] + "\n")
    before = contents(project)
    assert "fourdmem" in cli("setup", client, "--print").out
    assert cli("setup", client, "--remove").out.startswith("unchanged")
    assert contents(project) == before
    assert cli("setup", client).out.startswith("updated")
    once = contents(project)
    assert sorted(once) == sorted(FILES[client]) and all(b"fourdmem" in t for t in once.values())
    assert not any(file["changed"] for file in cli("setup", client, "--json").json)
    assert contents(project) == once
    cli("setup", client, "--remove")
    assert contents(project) == before


def test_what_the_user_added_to_our_entry_stays(cli, project):
    ours = {"type": "stdio"} | COMMAND | {"env": {"A": "1"}}
    ours["args"] = [*ours["args"], "--allow-exec"]
    write(project, ".mcp.json", "\ufeff" + json.dumps({"mcpServers": {"fourdmem": ours}}))
    assert cli("setup", "claude-code").out.startswith("unchanged")
    cli("setup", "claude-code", "--agent", "ana")
    files = contents(project)
    entry = json.loads(files[".mcp.json"])["mcpServers"]["fourdmem"]
    assert (entry["args"][-3:], entry["env"]) == (["mcp", "--agent", "ana"], {"A": "1"})
    assert files[".claude/settings.json"].count(b"session-start") == 1
    assert ["session-start", "--agent", "ana"] in our_hooks(project)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a" 1}', "Expecting ':' delimiter: line 1 column 6 (char 5)"),
        ("[]", "it does not hold an object"),
        ('{"hooks": []}', '"hooks" has the wrong type'),
        ('{"hooks": {"SessionStart": 1}}', '"SessionStart" has the wrong type'),
    ],
)
def test_a_file_that_cannot_be_read_stops_everything(cli, project, text, cause):
    write(project, ".claude/settings.json", text)
    ran = cli("setup", "claude-code")
    assert ran.code == 2
    assert ran.err.endswith(f"settings.json was left as it is, since it cannot be read: {cause}\n")
    assert contents(project) == {".claude/settings.json": text.encode()}


def test_a_private_file_stays_private(cli, project):
    write(project, ".mcp.json", THEIRS[".mcp.json"])
    (project / ".mcp.json").chmod(0o600)
    cli("setup", "claude-code")
    assert (project / ".mcp.json").stat().st_mode & 0o777 == 0o600


def test_the_hook_as_configured_hands_over_the_slice(cli, project, monkeypatch, tmp_path):
    monkeypatch.delenv("FOURDMEM_STORE")
    cli("setup", "claude-code")
    cli("goal", "fix the login test")
    cli("store", "The login cookie expires before the redirect.")
    settings = json.loads((project / ".claude/settings.json").read_text())
    hook = settings["hooks"]["SessionStart"][0]["hooks"][0]
    sent = {"hook_event_name": "SessionStart", "source": "compact", "cwd": str(project / "src")}
    printed = subprocess.check_output(
        [hook["command"], *hook["args"]], cwd=tmp_path, input=json.dumps(sent).encode()
    )
    context = cli("recall").out.removesuffix("\n")
    assert "cookie expires" in context
    assert json.loads(printed) == {
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}
    }


def test_a_plain_second_run_leaves_server_and_hook_on_the_same_store(cli, project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.parent))
    cli("setup", "claude-code", "--store", "~/my notes", "--agent", "ana")
    files, store = contents(project), str(project.parent / "my notes")
    arguments = json.loads(files[".mcp.json"])["mcpServers"]["fourdmem"]["args"]
    assert arguments[3:] == ["mcp", "--store", store, "--agent", "ana"]
    assert ["session-start", "--store", store, "--agent", "ana"] in our_hooks(project)
    cli("setup", "claude-code")
    assert contents(project) == files


def test_an_agent_whose_name_begins_another_replaces_it(cli, project):
    cli("setup", "claude-code", "--agent", "anatol")
    cli("setup", "claude-code", "--agent", "ana")
    assert not any(b"anatol" in text for text in contents(project).values())


@pytest.mark.parametrize(
    "stale",
    [COMMAND | {"command": "/old/python"}, COMMAND | {"args": "mcp"}, {"args": []}, "rubbish"],
)
def test_an_entry_of_another_installation_is_renewed(cli, project, stale):
    write(project, ".mcp.json", json.dumps({"mcpServers": {"fourdmem": stale}}))
    cli("setup", "claude-code")
    entry = json.loads(contents(project)[".mcp.json"])["mcpServers"]["fourdmem"]
    assert entry == {"type": "stdio"} | COMMAND


def test_remove_takes_only_our_hook_from_a_shared_group(cli, project):
    theirs = [{"command": "fourdmem recall"}, "odd"]
    ours = {"command": "'C:/a b/fourdmem.exe' hook session-start"}
    odd = ["odd", {"hooks": 1}]
    groups = [*odd, {"hooks": [ours, *theirs]}, {"hooks": [ours]}]
    write(project, SETTINGS, json.dumps({"hooks": {"SessionStart": groups}}))
    cli("setup", "claude-code", "--remove")
    left = json.loads(contents(project)[SETTINGS])
    assert left == {"hooks": {"SessionStart": [*odd, {"hooks": theirs}]}}


@pytest.mark.parametrize(
    ("client", "left_to_do"),
    [
        ("claude-code", "Claude Code asks once whether to trust the project's server"),
        (
            "codex",
            "Codex reads these files once you trust the project, and asks you to review the hooks",
        ),
        ("cursor", "switch the server on in Cursor's MCP settings"),
    ],
)
def test_setup_says_what_it_did_and_what_is_left(cli, project, client, left_to_do):
    paths = [str(project / name) for name in FILES[client]]
    updated = [f"updated {path}" for path in paths]
    *files, kept, last = cli("setup", client).out.splitlines()
    assert (files, last) == (updated, left_to_do)
    assert kept.startswith("the hooks keep your requests") and "--no-capture" in kept
    assert cli("setup", client, "--json").json == [{"path": p, "changed": False} for p in paths]
    assert cli("setup", client, "--remove").out.splitlines() == updated
    assert cli("setup", client, "--remove").out.splitlines() == [f"unchanged {p}" for p in paths]


def test_print_shows_exactly_what_would_be_written(cli, project):
    shown = cli("setup", "claude-code", "--print").out
    listed = cli("setup", "claude-code", "--print", "--json").json
    cli("setup", "claude-code")
    files = {str(project / name): (project / name).read_text() for name in FILES["claude-code"]}
    assert shown == "\n".join(f"# {path}\n{text}" for path, text in files.items())
    assert listed == [{"path": path, "changed": True, "text": text} for path, text in files.items()]


@pytest.mark.parametrize("text", ["", " \n", "{}"])
def test_a_blank_file_is_filled(cli, project, text):
    write(project, ".mcp.json", text)
    cli("setup", "claude-code")
    assert contents(project)[".mcp.json"].startswith(b'{\n  "mcpServers": {\n    "fourdmem": {')


def test_a_new_codex_file_holds_one_table(cli, project):
    write(project, ".codex/config.toml", " \n")
    cli("setup", "codex")
    assert contents(project)[".codex/config.toml"].startswith(b"[mcp_servers.fourdmem]\ncommand")


def test_remove_leaves_an_empty_section_that_was_there(cli, project):
    write(project, ".mcp.json", '{"mcpServers": {}}')
    cli("setup", "claude-code", "--remove")
    assert contents(project) == {".mcp.json": b'{"mcpServers": {}}'}


def test_a_linked_file_stays_a_link(cli, project):
    (project / ".mcp.json").symlink_to(project / "dotfiles/claude/mcp.json")
    cli("setup", "claude-code")
    assert (project / ".mcp.json").is_symlink()
    assert b"fourdmem" in contents(project)["dotfiles/claude/mcp.json"]


def test_an_unknown_client_writes_nothing(cli, project):
    ran = cli("setup", "vim")
    assert ran.code == 2 and "invalid choice: 'vim'" in ran.err and contents(project) == {}
