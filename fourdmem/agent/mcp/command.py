"""`mcp`: starting the server, and stopping it with all that it started."""

import gc
import os
import signal
import sys
import threading
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated, NoReturn

from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import BadInputError, FourdmemError
from fourdmem.language.tokens import count_tokens
from fourdmem.verbs import Arg, verb

_USUAL_PORT = 4044


@verb("mcp")
def mcp(
    caller: Caller,
    *,
    allow_exec: Annotated[bool, Arg("let tools run code as you")] = False,
    project: Annotated[str | None, Arg("the Lake project that Lean checks in", "DIR")] = None,
    cwd: Annotated[str | None, Arg("work in this folder", "DIR")] = None,
    http: Annotated[bool, Arg("serve on 127.0.0.1 (FOURDMEM_TOKEN)")] = False,
    port: Annotated[int, Arg("0 takes a free one")] = _USUAL_PORT,
) -> NoReturn:
    """Serve the memory and the checkers over MCP."""
    if cwd:
        if not Path(cwd).is_dir():
            raise BadInputError(f"--cwd {cwd} is not a folder")
        os.chdir(cwd)
    memory = Memory(caller.store, agent=caller.agent)
    # The SDK builds a great many lasting objects. Collecting among them is a fifth of start-up.
    gc.disable()
    with redirect_stdout(sys.stderr):
        import anyio

        from fourdmem.agent.mcp.server import Policy, build_server
        from fourdmem.agent.mcp.stdio import serve_stdio
    gc.freeze()
    gc.enable()

    project = project and str(Path(project).absolute())
    server = build_server(memory, Policy(allow_exec, project))
    warm_up = threading.Thread(target=_warm_up, args=(memory,), daemon=True).start
    # Left to their defaults, these would leave a running agent behind, or wait for stdin.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: _shut_down(memory))
    if http:
        from fourdmem.agent.mcp.http import serve_http
        from fourdmem.verbs.loopback import listen

        listener, token = listen(port, "/mcp")
        warm_up()
        anyio.run(serve_http, server, listener, token)
    else:
        anyio.run(serve_stdio, server, warm_up)
    _shut_down(memory)


def _shut_down(memory: Memory) -> NoReturn:
    from fourdmem.verbs.mini_swe import stop_agents
    from fourdmem_harness.pool import close_pools

    stop_agents()
    close_pools()
    # A call may still be running. It was not acknowledged, so it is not worth waiting for.
    closing = threading.Thread(target=memory.close, daemon=True)
    closing.start()
    closing.join(0.5)
    os._exit(0)


def _warm_up(memory: Memory) -> None:
    """Load the model and the vocabulary while the client shakes hands.

    A failure is reported by the first call.
    """
    with suppress(FourdmemError):
        memory.engine.model()
    count_tokens("")
