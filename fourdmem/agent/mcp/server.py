"""The server: gives each connection its tools, and runs their calls off the event loop."""

import logging
import threading
from collections.abc import Mapping
from contextlib import nullcontext
from functools import lru_cache, partial
from typing import Any, NamedTuple

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext

from fourdmem import __version__
from fourdmem.agent.callers import Callers
from fourdmem.agent.mcp.tools import INSTRUCTIONS, read_call, tool_list
from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import FourdmemError
from fourdmem.render.secrets import masked
from fourdmem.verbs import Reply

Context = ServerRequestContext[Any]

_MOST_CONNECTIONS = 10_000
_STDIO = "\n"  # no header can hold it


class Policy(NamedTuple):
    """What the user chose when starting the server. The model cannot change it."""

    allow_exec: bool = False
    project: str | None = None


class _Connection:
    """One client's own goal and position."""

    def __init__(self, memory: Memory, policy: Policy, *, has_window: bool) -> None:
        self.memory, self.policy = memory, policy
        self.callers = Callers(memory, has_window=has_window)
        self.turn = anyio.Lock()
        memory.catch_up()
        memory.agent.settle()

    async def call(self, name: str, arguments: dict[str, Any], meta: Mapping[str, Any]) -> Reply:
        """Calls on the memory keep their order, so a note sent right after a goal is judged by it.

        The checkers take long and change nothing, so they run beside the rest.
        """
        verb, given = read_call(name, arguments)
        cancelled = threading.Event()
        store = str(self.memory.engine.database.folder)
        caller = Caller("mcp", store=store, cancelled=cancelled, **self.policy._asdict())
        async with nullcontext() if name.startswith("harness_") else self.turn:
            try:
                run = partial(
                    self.callers.serve, name, meta, partial(verb.run, caller, arguments=given)
                )
                reply = await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
            except anyio.get_cancelled_exc_class():
                cancelled.set()
                raise
        assert isinstance(reply, Reply)
        return reply


def build_server(memory: Memory, policy: Policy) -> Server[Any]:
    @lru_cache(_MOST_CONNECTIONS)
    def connection(agent: str, session: str | None) -> _Connection:
        return _Connection(memory.for_agent(agent), policy, has_window=session == _STDIO)

    def connection_of(context: Context) -> _Connection:
        if context.request is None:
            return connection(memory.agent.name, _STDIO)
        agent = context.request.query_params.get("agent", memory.agent.name)
        return connection(agent, context.request.headers.get("mcp-session-id"))

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        from fourdmem_harness.lean import is_confined

        runs_free = policy.allow_exec and not is_confined()
        listed = tool_list(allow_exec=policy.allow_exec, lean_runs_free=runs_free)
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in listed])

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            reply = await connection_of(context).call(
                call.name, call.arguments or {}, call.meta or {}
            )
        except (FourdmemError, OSError) as error:
            return _result(masked(str(error)), is_error=True)
        except Exception as error:
            logging.getLogger("fourdmem").exception("the tool %s failed", call.name)
            return _result(masked(f"a fault in fourdmem: {error!r}"), is_error=True)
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
