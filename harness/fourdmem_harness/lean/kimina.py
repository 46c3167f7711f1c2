"""Kimina Lean Server's HTTP API, with the audit behind each reply."""

import hmac
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal
from urllib.parse import urlsplit

import anyio
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from fourdmem_harness.lean.check import MAX_TIMEOUT
from fourdmem_harness.lean.process import Json
from fourdmem_harness.pool import Pool
from fourdmem_harness.verdict import Outcome, Verdict

MAX_BODY_BYTES = 32 << 20
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")

_Infotree = Literal["full", "tactics", "original", "substantive"]


class _Fields(BaseModel):
    """A misspelt `statement` must not be graded as if there were none."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Snippet(_Fields):
    id: str = Field(validation_alias=AliasChoices("id", "custom_id"))
    code: str | None = None
    proof: str | None = None
    statement: str | None = None
    preamble: str | None = None
    problem: str | None = None
    answers: dict[str, str] | None = None


class _Check(_Fields):
    """The body of `/api/check`, and under its older names that of `/verify`."""

    snippets: list[_Snippet] = Field(validation_alias=AliasChoices("snippets", "codes"))
    timeout: float | None = Field(None, gt=0, le=MAX_TIMEOUT)
    infotree: _Infotree | None = Field(
        None, validation_alias=AliasChoices("infotree", "infotree_type")
    )
    debug: bool = False
    # No check sees anything of an earlier one, so these two have nothing to switch.
    reuse: bool = True
    disable_cache: bool = False


def kimina_app(check: Callable[..., Verdict], token: str, timeout: float) -> Starlette:
    """The server. `check` is `check_lean` with the options that a snippet may override."""
    # Threads are taken only by checks that have a worker, so that waiting ones can be dropped.
    workers = anyio.Semaphore(Pool.limit)
    threads = anyio.CapacityLimiter(Pool.limit)

    async def results(request: Request) -> list[Json]:
        _admit(request, token)
        body = await _read_body(request)
        found: list[Json] = [{} for _ in body.snippets]

        async def run(snippet: _Snippet, result: Json) -> None:
            job = partial(_result, check, snippet, body.timeout or timeout, body.infotree)
            async with workers:
                if not await request.is_disconnected():
                    result |= await anyio.to_thread.run_sync(job, limiter=threads)

        async with anyio.create_task_group() as group:
            for snippet, result in zip(body.snippets, found, strict=True):
                group.start_soon(run, snippet, result)
        if not all(found):
            raise HTTPException(499, "the client has left")
        return found

    async def api_check(request: Request) -> JSONResponse:
        return JSONResponse({"results": await results(request)})

    async def verify(request: Request) -> JSONResponse:
        return JSONResponse({"results": [*map(_older_form, await results(request))]})

    async def health(request: Request) -> JSONResponse:
        _admit(request, None)
        return JSONResponse({"status": "ok"})

    async def refusal(_: Request, error: Any) -> JSONResponse:
        return JSONResponse({"detail": error.detail}, error.status_code)

    routes = [Route(path, api_check, methods=["POST"]) for path in ("/api/check", "/api/check/")]
    routes += [
        Route(path, verify, methods=["POST"]) for path in ("/verify", "/one_pass_verify_batch")
    ]
    routes += [Route(path, health) for path in ("/", "/health", "/health/")]
    return Starlette(routes=routes, exception_handlers={HTTPException: refusal})


def _admit(request: Request, token: str | None) -> None:
    def is_local(url: str) -> bool:
        try:
            return urlsplit(url).hostname in _LOCAL_HOSTS
        except ValueError:
            return False

    offered = request.headers.get("authorization", "").removeprefix("Bearer ").strip()
    if token is not None and not hmac.compare_digest(offered.encode("latin-1"), token.encode()):
        raise HTTPException(401, "the token is missing or wrong")
    if not is_local(f"//{request.headers.get('host')}"):
        raise HTTPException(421, "the Host is not this machine")
    if not is_local(request.headers.get("origin", "//localhost")):
        raise HTTPException(403, "the Origin is not this machine")


async def _read_body(request: Request) -> _Check:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_BODY_BYTES:
            raise HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB")
    try:
        body = _Check.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the body"
        raise HTTPException(422, f"{place}: {first['msg']}") from None
    if lacking := [each.id for each in body.snippets if each.code is None and each.proof is None]:
        raise HTTPException(422, f"snippet {lacking[0]} has no code")
    return body


def _result(
    check: Callable[..., Verdict], snippet: _Snippet, timeout: float, infotree: str | None
) -> Json:
    code = snippet.code or "" if snippet.proof is None else snippet.proof
    target = snippet.model_dump(exclude={"id", "code", "proof"}, exclude_none=True)
    started = time.monotonic()
    verdict = check(code, timeout=timeout, infotree=infotree, **target)
    audit = verdict.to_json()
    reply = audit.pop("reply", None) or {"env": 0}
    result = {"id": snippet.id, "time": round(time.monotonic() - started, 6), "audit": audit}
    if verdict.verdict == Outcome.TIMEOUT:
        # Its clients look for these words.
        return result | {"error": f"Lean REPL command timed out in {timeout:g} seconds"}
    if verdict.verdict == Outcome.ERROR:
        return result | {"error": verdict.reason}
    messages = reply.get("messages", [])
    shows_why = any(each["severity"] == "error" for each in messages) or (
        verdict.cause == "sorry" and reply.get("sorries")
    )
    if verdict.failed and not shows_why:
        # Its clients take any reply without an error or a `sorry` for a proof.
        start = {"line": 1, "column": 0}
        error = {"severity": "error", "pos": start, "endPos": start}
        reply["messages"] = [*messages, error | {"data": f"audit: {verdict.reason}"}]
    _count_from_body(reply.get("infotree", []), _header_lines(code))
    return result | {"response": reply}


def _header_lines(code: str) -> int:
    lines = [line.strip() for line in code.splitlines()]
    return next((n for n, line in enumerate(lines) if line and not line.startswith("import ")), 0)


def _count_from_body(trees: list[Json], header_lines: int) -> None:
    """Kimina numbers the lines of info trees, unlike those of messages, from after the imports."""
    for tree in trees:
        if tree.get("node"):
            for end in ("start", "finish"):
                place = tree["node"]["stx"]["range"][end]
                place["line"] = max(1, place["line"] - header_lines)
        _count_from_body(tree.get("children", []), header_lines)


def _older_form(result: Json) -> Json:
    result["custom_id"], seconds = result.pop("id"), result.pop("time")
    if "response" in result:
        result["response"]["time"] = seconds
    return result
