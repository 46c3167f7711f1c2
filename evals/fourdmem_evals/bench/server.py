"""An MCP server over real stdio, called through the SDK's client as an agent's client calls it."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types

from fourdmem.language.tokens import count_tokens
from fourdmem_evals.bench.measure import BrokenError

_PATIENCE_SECONDS = 300


class Server:
    def __init__(self, portal: BlockingPortal, client: Client) -> None:
        self._portal, self._client = portal, client

    def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        try:
            result = self._portal.call(self._client.call_tool, tool, dict(arguments))
        except MCPError as error:
            raise BrokenError(f"the tool {tool} did not answer: {error}") from None
        text = "\n".join(
            part.text for part in result.content if isinstance(part, types.TextContent)
        )
        if result.is_error:
            raise BrokenError(f"the tool {tool} failed: {text}")
        return text

    def tool_list_tokens(self) -> int:
        tools = self._portal.call(self._client.list_tools).tools
        listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
        return count_tokens(json.dumps(listed, separators=(",", ":"), ensure_ascii=False))


@contextmanager
def serving(words: Sequence[str], env: Mapping[str, str], cwd: Path) -> Iterator[Server]:
    """The server sees `env` and the few variables that the SDK passes on."""
    started = StdioServerParameters(command=words[0], args=list(words[1:]), env=dict(env), cwd=cwd)
    with tempfile.TemporaryFile("w+", errors="replace") as log, start_blocking_portal() as portal:
        # Every server knows the handshake, so none pays for being probed for a newer protocol.
        client = Client(
            stdio_client(started, log), mode="legacy", read_timeout_seconds=_PATIENCE_SECONDS
        )
        connection = portal.wrap_async_context_manager(client)
        try:
            connection.__enter__()
        except (ExceptionGroup, MCPError, OSError) as error:
            log.seek(0)
            last_words = log.read().strip().rpartition("\n")[2]
            raise BrokenError(f"the server did not start: {last_words or error}") from None
        try:
            yield Server(portal, client)
        finally:
            # Shown the caller's exception, the SDK would wrap it in groups.
            connection.__exit__(None, None, None)
