import json
import os
import re
import runpy
import signal
import sys
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import anyio
import psutil
import pytest
from mcp import Client

from fourdmem.agent.mcp.server import Policy, build_server
from fourdmem.program import own_command
from fourdmem.verbs.mini_swe import run_with_memory, stop_agents
from fourdmem_harness.mini_swe import Job, Limits, library
from fourdmem_harness.mini_swe.agent import SUBMIT, run_agent
from fourdmem_harness.mini_swe.library import scripted_model
from fourdmem_harness.mini_swe.shell import Shell

TASK = "fix the port in {{ config }}.toml"
KEY = "made-up-key-for-this-test"
FINDING = "The port in the config must be 8143."


@pytest.fixture
def job(tmp_path):
    return Job(TASK, tmp_path, tmp_path / "runs" / "run.json")


@pytest.fixture
def agent_runs(model_server, tmp_path, monkeypatch):
    """Has the model on loopback call bash with these commands. Gives the options that name it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def script(*commands):
        left = iter(commands)

        def answer(messages):
            function = {"name": "bash", "arguments": json.dumps({"command": next(left)})}
            call = {"id": f"call{len(messages)}", "type": "function", "function": function}
            return {"content": "Next step.", "tool_calls": [call]}

        model_server.answer = answer
        return ["--model", "openai/stand-in", "--api-base", model_server.url]

    return script


@pytest.fixture
def run_script(cli, tmp_path, monkeypatch):
    """Runs the command with a scripted model in place of the named one, which loads no litellm."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def run(commands, *options, stdin=b""):
        def named_model(*given):
            run.model_asked_for = given
            print("advice from a library")
            return scripted_model(commands, 0.5)

        monkeypatch.setattr(library, "named_model", named_model)
        return cli("harness", "mini-swe", "--task", TASK, *options, stdin=stdin)

    return run


def messages(job):
    return json.loads(job.trajectory.read_text())["messages"]


def test_the_agent_stores_recalls_and_checks_through_real_commands(memory, job):
    commands = [
        f"fourdmem store '{FINDING}'",
        "fourdmem recall 'which port' > recalled",
        "fourdmem harness math-verify --gold 1/2 --answer 0.5 > checked",
        f"{SUBMIT}; echo done",
    ]
    outcome = run_with_memory(memory, job, scripted_model(commands), own_command())
    assert outcome == ("Submitted", "done\n", "", 4, 0, 0)
    assert FINDING in (job.folder / "recalled").read_text()
    assert (job.folder / "checked").read_text() == "true\n"
    assert memory.status().goal == TASK
    assert [note.text for note in memory.list()] == [FINDING, "done"]
    assert "fourdmem store" in messages(job)[0]["content"]
    assert messages(job)[1]["content"] == TASK


def test_a_stopped_run_resumes_from_the_slice_not_the_transcript(memory, job):
    first = scripted_model(["echo a long detour", f"fourdmem store '{FINDING}'", "never"])
    stopped = run_with_memory(memory, job._replace(limits=Limits(steps=2)), first, own_command())
    assert (stopped.status, stopped.steps) == ("LimitsExceeded", 2)
    run_with_memory(memory, job, scripted_model([SUBMIT]), own_command())
    assert messages(job)[1]["content"].endswith(f"Your notes:\n{memory.recall().text}")
    assert FINDING in messages(job)[1]["content"] and "detour" not in job.trajectory.read_text()


def test_a_run_is_captured_though_the_agent_stores_nothing(memory, job):
    commands = ["ls", "echo 'exit 3' > test.sh", "sh test.sh", "never"]
    run_with_memory(memory, job._replace(limits=Limits(steps=3)), scripted_model(commands), [])
    assert [note.text for note in memory.list()] == [
        "edited test.sh",
        "ran tests `sh test.sh`: failed, exit 3",
    ]


def test_a_goal_set_meanwhile_does_not_move_the_agent(memory, job):
    commands = ["fourdmem goal other --agent default", f"fourdmem store '{FINDING}'", SUBMIT]
    run_with_memory(memory, job, scripted_model(commands), own_command())
    assert {plan.goal: plan.good for plan in memory.goals()} == {TASK: 1, "other": 0}


def test_the_cost_limit_ends_a_run(job):
    outcome = run_agent(job._replace(limits=Limits(dollars=2)), scripted_model(["true"] * 9, 0.8))
    assert (outcome.status, outcome.steps) == ("LimitsExceeded", 3)


def test_the_time_limit_stops_the_command_and_its_children(job):
    model = scripted_model(["echo begun; sleep 600 & echo $! > pid; wait", "never"])
    assert run_agent(job._replace(limits=Limits(seconds=1)), model).status == "TimeExceeded"
    assert "stopped after" in messages(job)[3]["content"] and "begun" in messages(job)[3]["content"]
    pid = int((job.folder / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_commands_get_bash_no_stdin_no_model_key_and_may_leave_a_child(job, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("DEPLOY_TOKEN", "plainwordsonly")
    commands = [
        'cat; [[ -z $OPENAI_API_KEY ]] && echo "none, $DEPLOY_TOKEN" | tee seen; exit 7',
        "sleep 600 & echo $! > pid",
        "nul\0",
        SUBMIT,
    ]
    assert run_agent(job, scripted_model(commands)).submitted
    psutil.Process(int((job.folder / "pid").read_text())).kill()
    assert (job.folder / "seen").read_text() == "none, plainwordsonly\n"
    assert "<returncode>7</returncode>\n<output>\nnone, [masked]" in messages(job)[3]["content"]
    assert "could not be started" in messages(job)[7]["content"]
    assert job.trajectory.stat().st_mode & 0o777 == 0o600


def test_through_litellm_each_request_extends_the_last(cli, agent_runs, model_server, memory):
    leak = f"echo {KEY} ghp_{'A1' * 18}"
    model = agent_runs(f"fourdmem store '{FINDING}'", "fourdmem recall", leak, SUBMIT)
    ran = cli("harness", "mini-swe", "--task", TASK, *model, "--yolo", "--json")
    assert (ran.code, ran.json["status"], ran.json["steps"]) == (0, "Submitted", 4)
    sent = [request["messages"] for request in model_server.requests]
    assert [len(each) for each in sent] == [2, 4, 6, 8]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))
    assert FINDING in sent[2][-1]["content"] and ran.json["prompt_tokens"] == 40
    saved = Path(ran.json["trajectory"]).read_text()
    assert FINDING in saved and KEY not in saved and "A1A1" not in saved
    assert "trajectory" in cli("import", ran.json["trajectory"]).out


@pytest.mark.parametrize(("name", "priced"), [("openai/stand-in", False), ("openai/gpt-4o", True)])
def test_a_run_is_charged_or_says_first_that_no_cost_limit_holds(
    job, agent_runs, model_server, caplog, name, priced
):
    agent_runs("true", SUBMIT)
    model = library.named_model(name, model_server.url, 60)
    assert ("no cost limit holds" in caplog.text, model_server.requests) == (not priced, [])
    outcome = run_agent(job._replace(limits=Limits(dollars=1e-9)), model)
    assert outcome.status == ("LimitsExceeded" if priced else "Submitted")


def test_without_yolo_each_command_needs_a_yes(run_script, tmp_path):
    commands = ["touch a # \x1b[2K\n# é", "touch b", "touch c", "touch d", "touch e"]
    ran = run_script(commands, "--model", "m", "--trajectory", "t", stdin=b"\nY\nno\n yes\n")
    assert [name for name in "abcde" if (tmp_path / name).exists()] == ["b", "d"]
    assert "\ntouch a # \\x1b[2K\n# é\nRun this? [y/N] \ntouch b\n" in ran.err
    assert json.loads((tmp_path / "t").read_text())["messages"][3]["content"].startswith(
        "<exception>The user refused this command.</exception>\n<returncode>-1</returncode>\n"
        "<output>\n</output>"
    )
    assert ran.code == 3
    assert ran.out.splitlines() == [
        "Unapproved after 5 steps, $2.50",
        "nobody approved a command; see --yolo",
        "give the same task again to resume it from its notes",
        "trajectory: t",
    ]


def test_a_run_that_submits_prints_its_result_alone(run_script, tmp_path):
    options = ["--model", "m", "--api-base", "url", "--time-limit", "77", "--yolo"]
    ran = run_script([f"{SUBMIT}; echo ' the patch'"], *options)
    *result, last = ran.out.splitlines()
    assert (ran.code, result) == (0, ["Submitted after 1 steps, $0.50", " the patch"])
    assert run_script.model_asked_for == ("m", "url", 77)
    (saved,) = (tmp_path / "state/fourdmem/trajectories").iterdir()
    assert last == f"trajectory: {saved}" and re.fullmatch(r"[\dT.]+\.traj\.json", saved.name)


def test_the_model_may_come_from_the_environment_and_limits_have_defaults(run_script, monkeypatch):
    monkeypatch.setenv("MSWEA_MODEL_NAME", "usual")
    ran = run_script([SUBMIT], "--yolo", "--json")
    assert run_script.model_asked_for == ("usual", None, 1800)
    config = json.loads(Path(ran.json["trajectory"]).read_text())["info"]["config"]
    assert (config["agent"]["step_limit"], config["agent"]["cost_limit"]) == (50, 3)
    assert config["environment"]["timeout"] == 120
    assert Path(config["environment"]["cwd"]) == Path.cwd()


@pytest.mark.parametrize(("limit", "steps"), [(["--step-limit", 1], 1), (["--cost-limit", 0.9], 2)])
def test_a_limit_is_exit_1(run_script, limit, steps):
    ran = run_script(["true"] * 3, "--model", "m", "--yolo", "--command-limit", 9, "--json", *limit)
    assert (ran.code, ran.json["status"], ran.json["steps"]) == (1, "LimitsExceeded", steps)


def test_the_agent_gets_the_store_its_own_name_and_its_notes(run_script, memory, store_path):
    memory.goal(TASK)
    memory.store(FINDING, kind="good")
    resumed = memory.recall().text
    leak = f"ghp_{'A1' * 18}"
    command = f"{SUBMIT}; echo $FOURDMEM_STORE $FOURDMEM_AGENT {leak}; cat $(command -v fourdmem)"
    ran = run_script([command], "--model", "m", "--yolo", "--json")
    name = f"mini-swe-{memory.status().plan.name}"
    assert ran.json["submission"].splitlines() == [
        f"{store_path} {name} [masked]",
        "#!/bin/sh",
        f'exec {sys.executable} -P -m fourdmem "$@"',
    ]
    saved = Path(ran.json["trajectory"]).read_text()
    system, first = (message["content"] for message in json.loads(saved)["messages"][:2])
    assert "fourdmem store" in system and leak not in saved
    assert first == f"{TASK}\n\nYou began this task before. Your notes:\n{resumed}"


def test_a_named_store_reaches_the_agents_commands(run_script, tmp_path):
    options = ["--model", "m", "--yolo", "--json", "--store", "named"]
    ran = run_script([f"{SUBMIT}; echo $FOURDMEM_STORE"], *options)
    assert ran.json["submission"] == f"{tmp_path / 'named'}\n"
    assert json.loads(Path(ran.json["trajectory"]).read_text())["messages"][1]["content"] == TASK


def test_being_terminated_stops_the_running_command(run_script, tmp_path):
    handler = signal.getsignal(signal.SIGTERM)
    ran = run_script(["echo $$ > pid; sleep 0.2; kill $PPID; sleep 60"], "--model", "m", "--yolo")
    assert (ran.code, ran.err.splitlines()[-1]) == (130, "fourdmem: interrupted")
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert signal.getsignal(signal.SIGTERM) == handler


def test_what_the_provider_raises_is_the_outcome_without_its_keys(run_script, monkeypatch):
    def refuse(*_):
        raise PermissionError(f"bad key {KEY}\nand\nadvice")

    monkeypatch.setenv("openai_api_key", KEY)
    monkeypatch.setattr(library.DeterministicModel, "query", refuse)
    ran = run_script([], "--model", "m")
    assert ran.code == 3
    assert ran.out.startswith("PermissionError after 1 steps, $0.00\nbad key [masked]\ngive the")


def test_a_trajectory_masks_keys_but_not_short_or_harmless_values(job, monkeypatch):
    values = {"A_TOKEN": "8-letter", "B_SECRET": "7-short", "COLOUR": "ultramarine"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    model = scripted_model([f"{SUBMIT}; echo $A_TOKEN $B_SECRET $COLOUR"])
    usage = {"api_key": "given in code", "usage": {"prompt_tokens": 7}}
    model.config.outputs[0]["extra"]["response"] = usage
    job = job._replace(trajectory=job.folder / "a/b/run.json")
    assert run_agent(job, model).prompt_tokens == 7
    assert messages(job)[-1]["content"] == "[masked] 7-short ultramarine\n"
    assert "given in code" not in job.trajectory.read_text()
    assert messages(job)[0]["content"].endswith("alone.\n") and messages(job)[1]["content"] == TASK


def test_commands_page_nothing_and_their_output_is_bounded_text(job):
    variables = "$PAGER $MANPAGER $PIP_PROGRESS_BAR $TQDM_DISABLE"
    shell = Shell(job)
    assert shell.execute({"command": f"echo {variables} >&2; printf '\\377'"}) == {
        "output": "cat cat off 1\n\ufffd",
        "returncode": 0,
        "exception_info": "",
    }
    assert len(shell.execute({"command": "head -c 2000000 /dev/zero"})["output"]) == 2**20
    assert shell.execute({}) == {"output": "", "returncode": 0, "exception_info": ""}
    assert shell.execute({"command": "\0"}) == {
        "output": "",
        "returncode": -1,
        "exception_info": "The command could not be started: embedded null byte",
    }


@pytest.mark.parametrize("limits", [Limits(seconds=0), Limits(command_seconds=0)])
def test_either_limit_stops_a_command(job, limits):
    assert Shell(job._replace(limits=limits)).execute({"command": "sleep 5"}) == {
        "output": "",
        "returncode": -1,
        "exception_info": "The command was stopped after 0 s.",
    }


@pytest.mark.parametrize(
    ("name", "api_base", "key", "settings"),
    [
        ("openai/m", None, None, {}),
        ("openai/m", "url", None, {"api_base": "url", "api_key": "none"}),
        ("openai/m", "url", KEY, {"api_base": "url"}),
        ("ollama/m", "url", None, {"api_base": "url"}),
    ],
)
def test_only_a_keyless_openai_server_gets_a_stand_in_key(
    monkeypatch, name, api_base, key, settings
):
    monkeypatch.setitem(sys.modules, "litellm", litellm := SimpleNamespace())
    monkeypatch.setattr(library, "get_model", lambda name, config: (name, config))
    monkeypatch.setattr(library, "_has_price", lambda name: True)
    monkeypatch.setenv("OPENAI_API_KEY", key or "")
    if key is None:
        monkeypatch.delenv("OPENAI_API_KEY")
    named, config = library.named_model(name, api_base, 60)
    assert (named, config["cost_tracking"]) == (name, "ignore_errors")
    assert config["model_kwargs"] == {"drop_params": True, "timeout": 60} | settings
    assert vars(litellm) == {"telemetry": False, "suppress_debug_info": True}


def test_the_libraries_are_told_to_fetch_and_print_nothing(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    runpy.run_path(library.__file__)
    assert os.environ == {
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_MODE": "PRODUCTION",
        "MSWEA_SILENT_STARTUP": "1",
        "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "2",
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "name a model with --model, such as openai/gpt-5-mini"),
        (["--model", "m", "--cost-limit", "0"], "every limit must be above 0"),
        (["--model", "m", "--task", "\udce9"], "the argument is not UTF-8 text (byte 0)"),
    ],
)
def test_bad_options_change_nothing(cli, store_path, monkeypatch, options, cause):
    monkeypatch.delenv("MSWEA_MODEL_NAME", raising=False)
    ran = cli("harness", "mini-swe", "--task", TASK, *options)
    assert (ran.code, ran.err) == (2, f"fourdmem: {cause}\n") and not store_path.exists()


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "minisweagent", None)
    ran = cli("harness", "mini-swe", "--task", TASK, "--model", "m")
    assert ran.code == 3
    assert (
        ran.err == "fourdmem: mini-swe-agent is not installed: install fourdmem's extra `agent`\n"
    )


@pytest.mark.anyio
async def test_mcp_runs_the_agent_when_allowed(agent_runs, memory, tmp_path, monkeypatch):
    _, model, _, url = agent_runs("touch made", SUBMIT)
    monkeypatch.setenv("OPENAI_API_BASE", url)
    async with Client(build_server(memory, Policy(allow_exec=True))) as client:
        result = await client.call_tool("harness_mini_swe", {"task": TASK, "model": model})
    assert result.content[0].text.startswith("Submitted after 2 steps") and not result.is_error
    assert "no cost limit holds" in result.content[0].text
    assert (tmp_path / "made").exists() and memory.status().goal == "inbox"


@pytest.fixture
def agent_is(memory, monkeypatch):
    """Calls the MCP tool with a shell script standing in for the agent's process."""

    async def call(script, **arguments):
        monkeypatch.setattr("fourdmem.verbs.mini_swe.own_command", lambda: ["sh", "-c", script, ""])
        async with Client(build_server(memory, Policy(allow_exec=True))) as client:
            result = await client.call_tool("harness_mini_swe", arguments)
        return result.content[0].text, result.is_error

    return call


@pytest.mark.anyio
async def test_mcp_passes_the_task_on_stdin_and_reports_the_last_error(agent_is, store_path):
    words = f"harness mini-swe --yolo --task - --store {store_path} --agent mini-swe"
    assert await agent_is('echo "$@"; cat', task="Łódź") == (f"{words}\nŁódź", False)
    assert await agent_is('echo "$@"', task="x", model="m") == (f"{words} --model m", False)
    assert await agent_is("printf 'a\\nb\\nthe cause\\n' >&2; exit 2", task="x") == (
        "the cause",
        True,
    )


@pytest.mark.anyio
async def test_a_server_that_stops_ends_its_agents(agent_is, tmp_path):
    async def stop_once_begun():
        with anyio.fail_after(20):
            while not (tmp_path / "begun").exists():
                await anyio.sleep(0.01)
        stop_agents()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(stop_once_begun)
        assert await agent_is(
            f"cat > /dev/null; touch {tmp_path}/begun; exec sleep 5", task="x"
        ) == ("", True)


@pytest.mark.anyio
async def test_a_cancelled_call_ends_its_agent(agent_is, tmp_path):
    script = f"cd {tmp_path}; trap 'touch ended; exit' TERM; touch begun;"
    script += " while :; do sleep 0.05; done"

    async def until(name):
        with anyio.fail_after(20):
            while not (tmp_path / name).exists():
                await anyio.sleep(0.01)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(lambda: agent_is(script, task="x"))
        await until("begun")
        assert not (tmp_path / "ended").exists()
        tasks.cancel_scope.cancel()
    await until("ended")


def test_the_eval_takes_a_real_model_and_reports_failure(cli, agent_runs, lean):
    _, model, _, url = agent_runs(*[SUBMIT] * 4)
    options = ["--model", model, "--model-args", f"api_base={url}", "--limit", "1", "--yolo"]
    scores = cli("eval", "agent", *options, "--json").json["results"][0]["scores"]
    assert [score["value"] for score in scores if score["metric"] == "solved"] == [0, 0]
