"""Serving HTTP: on loopback only, and always with a bearer token."""

import os
import secrets
import socket
import sys
from typing import Any

import uvicorn

from fourdmem.errors import UnavailableError

HOST = "127.0.0.1"


def listen(port: int, path: str = "") -> tuple[socket.socket, str]:
    """The socket and the token. The address goes to stderr, as does a token that was made here."""
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise UnavailableError(f"cannot listen on port {port}: {error}") from None
    # Else a reply on a connection that is kept open waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    print(f"serving http://{HOST}:{listener.getsockname()[1]}{path}", file=sys.stderr)
    if not (token := os.getenv("FOURDMEM_TOKEN")):
        token = secrets.token_urlsafe()
        print(f"bearer token: {token}", file=sys.stderr)
    return listener, token


def web_server(app: Any) -> uvicorn.Server:
    """A quiet server for an ASGI application, which does not linger when it is told to stop."""
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
