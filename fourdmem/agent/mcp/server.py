"""The server: gives each connection its tools, and runs their calls off the event loop."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, lru_cache, partial
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from pydantic import ConfigDict, ValidationError, validate_call

from fourdmem import __version__
from fourdmem.agent.mcp.catalogue import INSTRUCTIONS, NAMES, parameters_of, tool_list
from fourdmem.agent.mcp.tools import Policy, Tools
from fourdmem.api import Memory
from fourdmem.errors import BadInputError, FourdmemError
from fourdmem.verbs.reply import Reply

Context = ServerRequestContext[Any]

_MOST_CONNECTIONS = 10_000


class _Connection:
    def __init__(self, memory: Memory, policy: Policy) -> None:
        self.tools = Tools(memory, policy)
        self.turn = anyio.Lock()
        memory.agent.settle()

    async def call(self, name: str, arguments: dict[str, Any]) -> Reply:
        """Calls on the memory keep their order, so a note sent right after a goal is judged by it.

        The checkers take long and change nothing, so they run beside the rest.
        """
        async with nullcontext() if name.startswith("harness_") else self.turn:
            run = partial(_run, self.tools, name, arguments)
            return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)


def build_server(memory: Memory, policy: Policy) -> Server[Any]:
    @lru_cache(_MOST_CONNECTIONS)
    def connection(agent: str, _session: str | None) -> _Connection:
        return _Connection(memory.for_agent(agent), policy)

    def connection_of(context: Context) -> _Connection:
        if context.request is None:
            return connection(memory.agent.name, None)
        agent = context.request.query_params.get("agent", memory.agent.name)
        return connection(agent, context.request.headers.get("mcp-session-id"))

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        from fourdmem_harness.lean import is_confined

        listed = tool_list(lean_runs_free=policy.allow_exec and not is_confined())
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in listed])

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            reply = await connection_of(context).call(call.name, call.arguments or {})
        except (FourdmemError, OSError) as error:
            return _result(str(error), is_error=True)
        except Exception as error:
            logging.getLogger("fourdmem").exception("the tool %s failed", call.name)
            return _result(f"a fault in fourdmem: {error!r}", is_error=True)
        # "False", "rejected" and "no answer" are answers, not failures.
        return _result(str(reply.text), is_error=reply.exit_code not in (0, 1))

    server = Server(
        "fourdmem",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # the SDK's only one is OpenTelemetry
    return server


def _result(text: str, *, is_error: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


def _run(tools: Tools, name: str, arguments: dict[str, Any]) -> Reply:
    if name not in NAMES:
        raise BadInputError(f"unknown tool {name!r}; there are: {' '.join(NAMES)}")
    # Models often send null, or nothing in quotes, for an argument that they do not mean to give.
    optional = _optional(name)
    given = {k: v for k, v in arguments.items() if k not in optional or v not in (None, "")}
    try:
        return _validated(name)(tools, **given)
    except ValidationError as error:
        problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        takes = ", ".join(each.name for each in parameters_of(name)) or "no arguments"
        raise BadInputError(f"{problems}. {name} takes {takes}") from None


@cache
def _optional(name: str) -> set[str]:
    return {each.name for each in parameters_of(name) if each.default is not each.empty}


@cache
def _validated(name: str) -> Callable[..., Reply]:
    tool: Callable[..., Reply] = getattr(Tools, name)
    return validate_call(config=ConfigDict(coerce_numbers_to_str=True))(tool)
