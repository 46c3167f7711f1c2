"""Serving over streamable HTTP: on loopback only, and always with a bearer token."""

import hmac
import socket
from typing import Any

from mcp.server import Server
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings

from fourdmem.text import MAX_NOTE_BYTES
from fourdmem.verbs.loopback import HOST, web_server


class _FixedToken:
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    async def verify_token(self, token: str) -> AccessToken | None:
        if not hmac.compare_digest(token.encode(), self._token):
            return None
        return AccessToken(token=token, client_id="fourdmem", scopes=[])


async def serve_http(server: Server[Any], listener: socket.socket, token: str) -> None:
    auth = AuthSettings.model_validate(
        {"issuer_url": f"http://{HOST}", "resource_server_url": None}
    )
    # Naming a loopback host is what turns on the SDK's Host and Origin checks.
    app = server.streamable_http_app(
        host=HOST,
        json_response=True,
        max_request_body_size=2 * MAX_NOTE_BYTES,
        auth=auth,
        token_verifier=_FixedToken(token),
    )
    await web_server(app).serve([listener])
