"""The clients from PyPI: LeanInteract on `--serve`, and Kimina's on `--http`."""

import os
import subprocess
import sys
from unittest.mock import patch

import httpx
import pytest
import typing_extensions
from lean_interact import (
    Command,
    LeanREPLConfig,
    LeanServer,
    PickleProofState,
    ProofStep,
    UnpickleProofState,
)

# On Python 3.11 the client cannot be imported otherwise: pydantic refuses its TypedDicts.
with patch("typing.TypedDict", typing_extensions.TypedDict):
    from kimina_client import Infotree, KiminaClient, Snippet

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell and signals")
TOKEN = "a-token"


def test_lean_interact_works_with_a_script_in_the_place_of_lake(lean, tmp_path):
    script = tmp_path / "fourdmem-lake"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m fourdmem harness lean --serve\n')
    script.chmod(0o755)
    config = LeanREPLConfig(lake_path=script, local_repl_path=tmp_path, build_repl=False)
    with LeanServer(config) as server:
        code = "def two := 2\ntheorem t (n : Nat) : n + two = 2 + n := by sorry"
        reply = server.run(Command(cmd=code, all_tactics=True, infotree="full"))
        assert [each.goal for each in reply.sorries] == ["n : Nat\n⊢ n + two = 2 + n"]
        assert reply.infotree[1].theorem_for_sorry(reply.sorries[0])
        itself = server.run(ProofStep(tactic="exact _root_.t n", proof_state=0))
        assert getattr(itself, "proof_status", "") != "Completed"
        step = server.run(ProofStep(tactic="unfold two", proof_state=0))
        file = str(tmp_path / "state.olean")
        server.run(PickleProofState(proof_state=step.proof_state, pickle_to=file))
        again = server.run(UnpickleProofState(unpickle_proof_state_from=file))
        last = server.run(ProofStep(tactic="omega", proof_state=again.proof_state))
        assert (again.goals, last.proof_status) == (step.goals, "Completed")
        assert "not supported" in server.run(Command(cmd=code, declarations=True)).message


@pytest.fixture(scope="module")
def url(lean):
    command = [sys.executable, "-m", "fourdmem", "harness", "lean", "--http", "--port", "0"]
    environment = os.environ | {"FOURDMEM_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().removeprefix("serving ").strip()
            yield address
            # It stops without waiting for this.
            slow = {"snippets": [{"id": "a", "code": "example : True := by sleep 600000"}]}
            with pytest.raises(httpx.TimeoutException):
                post(address, "/api/check", slow | {"timeout": 600}, seconds=1)
        finally:
            server.terminate()
        assert (server.wait(120), server.stderr.read()) == (0, "")


def post(url, path, body, seconds=120):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    return httpx.post(url + path, json=body, headers=headers, timeout=seconds, trust_env=False)


def test_kiminas_client_sees_the_audit_without_knowing_of_it(url):
    client = KiminaClient(url, TOKEN)
    assert (url.rpartition(":")[0], client.health()) == ("http://127.0.0.1", {"status": "ok"})
    client.test()
    statuses = {
        "theorem t : 1 = 1 := rfl": "valid",
        "theorem t : 1 = 2 := rfl": "lean_error",
        "theorem t : 1 = 2 := by sorry": "sorry",
        "theorem t : 1 = 2 := sorryAx _ false": "lean_error",
        "axiom a : 1 = 2\ntheorem t : 1 = 2 := a": "lean_error",
        " ": "server_error",
    }
    results = client.check([Snippet(id=code, code=code) for code in statuses], show_progress=False)
    assert {each.id: each.analyze().status for each in results.results} == statuses
    (late,) = client.api_check([Snippet.from_code("example : True := by sleep 60000")], 1).results
    assert late.analyze().status == "timeout_error"


def test_kiminas_info_trees_count_lines_from_after_the_imports(url):
    snippet = Snippet.from_code("import Init\n\nexample : True := by\n  sorry")
    (result,) = KiminaClient(url, TOKEN).api_check([snippet], infotree=Infotree.tactics).results
    assert result.response["infotree"][0]["node"]["stx"]["range"]["finish"]["line"] == 2
    assert result.response["sorries"][0]["pos"]["line"] == 4


def test_a_snippet_may_say_what_must_be_proved_under_the_older_path_too(url):
    codes = [
        {"custom_id": n, "proof": "theorem t : 1 = 1 := rfl", "statement": f"1 = {n}"}
        for n in (1, 2)
    ]
    right, wrong = post(url, "/verify", {"codes": codes, "disable_cache": True}).json()["results"]
    assert (right["custom_id"], right["audit"]["verdict"]) == ("1", "proved")
    assert right["response"].keys() == {"env", "time"}
    assert wrong["audit"]["cause"] == "statement_not_proved"
    assert wrong["response"]["messages"][0]["data"] == "audit: no theorem proves the statement"
