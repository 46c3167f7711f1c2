"""What Kimina's API does around a check, with a function in its place."""

import anyio
import httpx
import pytest

from fourdmem_harness import Outcome, Verdict
from fourdmem_harness.lean.kimina import kimina_app


def post(snippet, headers=None, verdict=None):
    async def send():
        app = kimina_app(lambda code, **_: verdict, "a-token", 60)
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return await client.post(
                "http://127.0.0.1/api/check",
                json={"snippets": [{"id": "a"} | snippet]},
                headers={"Authorization": "Bearer a-token"} | (headers or {}),
            )

    return anyio.run(send)


@pytest.mark.parametrize(
    ("cause", "reply", "added"),
    [
        ("unknown_import", None, True),
        ("axiom", {"env": 0}, True),
        ("sorry", {"env": 0, "messages": [{"severity": "warning", "data": ""}]}, True),
        ("statement_changed", {"env": 0, "sorries": [{}]}, True),
        ("sorry", {"env": 0, "sorries": [{}]}, False),
        ("lean_error", {"env": 0, "messages": [{"severity": "error", "data": ""}]}, False),
    ],
)
def test_a_rejection_always_shows_in_the_reply(cause, reply, added):
    verdict = Verdict(Outcome.REJECTED, "why", {"reply": reply}, cause=cause)
    (result,) = post({"code": "x"}, verdict=verdict).json()["results"]
    said = [(each["severity"], each["data"]) for each in result["response"].get("messages", ())]
    assert (("error", "audit: why") in said, result["audit"]["cause"]) == (added, cause)


@pytest.mark.parametrize(
    ("snippet", "headers", "status", "detail"),
    [
        ({"code": "x"}, {"Authorization": ""}, 401, "the token is missing or wrong"),
        ({"code": "x"}, {"Authorization": "Bearer b"}, 401, "the token is missing or wrong"),
        ({"code": "x"}, {"Host": "example.test"}, 421, "the Host is not this machine"),
        ({"code": "x"}, {"Origin": "http://example.test"}, 403, "the Origin is not this machine"),
        ({"code": "x" * (32 << 20)}, {}, 413, "the body is over the limit of 32 MiB"),
        ({"code": "x", "statment": "False"}, {}, 422, "snippets.0.statment: Extra inputs"),
        ({}, {}, 422, "snippet a has no code"),
    ],
    ids=["no token", "wrong token", "host", "origin", "large", "misspelt", "no code"],
)
def test_a_bad_request_is_refused_with_its_cause(snippet, headers, status, detail):
    reply = post(snippet, headers)
    assert (reply.status_code, reply.json()["detail"][: len(detail)]) == (status, detail)


@pytest.mark.parametrize(
    ("outcome", "error"),
    [(Outcome.TIMEOUT, "Lean REPL command timed out in 60 seconds"), (Outcome.ERROR, "why")],
)
def test_an_undecided_check_is_an_error_with_no_response(outcome, error):
    (result,) = post({"code": "x"}, verdict=Verdict(outcome, "why", {})).json()["results"]
    assert (result["error"], result.get("response")) == (error, None)
