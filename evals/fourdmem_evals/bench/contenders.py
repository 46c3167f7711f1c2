"""The memory servers that are compared, and how each is run in a home of its own."""

import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fourdmem.engine import DEFAULT_AGENT
from fourdmem.storage.schema import SCHEMA
from fourdmem_evals.bench.measure import FOURDMEM, BrokenError, user_environment

DATA = "data"
"""The folder, in its home, where each is told to keep its notes."""
_QUIET = {
    "ANONYMIZED_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
}

Tool = tuple[str, dict[str, str]]


class Contender(NamedTuple):
    name: str
    server: Sequence[str]
    store: Callable[[str], Tool]
    recall: Callable[[str], Tool]
    search_command: Sequence[str] | None
    environment: Callable[[Path], dict[str, str]]
    """Makes a home ready, and gives the variables that point to it."""
    version: object
    """Changes when a store that was kept from an earlier run may no longer be its own."""


def ours() -> Contender:
    return Contender(
        "fourdmem",
        [*FOURDMEM, "mcp"],
        lambda text: ("store", {"text": text}),
        lambda question: ("recall", {"query": question}),
        [*FOURDMEM, "recall"],
        lambda home: (
            user_environment()
            | {"FOURDMEM_STORE": str(home / DATA), "FOURDMEM_AGENT": DEFAULT_AGENT}
        ),
        SCHEMA,
    )


def mempalace(venvs: Sequence[Path]) -> Contender:
    server, model = _program("mempalace-mcp", venvs), _model(".cache/chroma")
    return Contender(
        "mempalace",
        [str(server)],
        lambda text: ("mempalace_add_drawer", {"wing": "work", "room": "notes", "content": text}),
        lambda question: ("mempalace_search", {"query": question}),
        [str(server.with_stem("mempalace")), "search"],
        lambda home: _moved_to(home, model) | {"MEMPALACE_PALACE_PATH": str(home / DATA)},
        server.stat().st_mtime,
    )


def mcp_memory_service(venvs: Sequence[Path]) -> Contender:
    # Its main program is called `memory`, which could be anything.
    marker, model = _program("mcp-memory-server", venvs), _model(".cache/mcp_memory")
    settings = {
        "MCP_MDNS_ENABLED": "false",
        "MCP_MEMORY_USE_ONNX": "1",
        # It would refuse notes that resemble others, and so hold fewer. Not checking is faster.
        "MCP_SEMANTIC_DEDUP_ENABLED": "false",
    }
    return Contender(
        "mcp-memory-service",
        [str(marker.with_stem("memory")), "server"],
        lambda text: ("memory_store", {"content": text}),
        lambda question: ("memory_search", {"query": question}),
        None,
        lambda home: _moved_to(home, model) | settings | {"MCP_MEMORY_BASE_DIR": str(home / DATA)},
        marker.stat().st_mtime,
    )


PEERS = {"mempalace": mempalace, "mcp-memory-service": mcp_memory_service}


@cache
def offline() -> tuple[str, ...]:
    """What to put before a command to cut it off from the network, where that can be done."""
    words = ("unshare", "--map-root-user", "--net")
    works = (
        shutil.which(words[0])
        and not subprocess.run([*words, "true"], capture_output=True).returncode
    )
    return words if works else ()


def _program(name: str, venvs: Sequence[Path]) -> Path:
    folders = [venv / scripts for venv in venvs for scripts in ("bin", "Scripts")]
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
    if found is None:
        raise BrokenError(f"{name} is neither on PATH nor in a --peer folder")
    return Path(found).resolve()


def _model(cache_folder: str) -> Path:
    """Where, in a home, the peer keeps its model. It may not download one here."""
    folder = Path(cache_folder, "onnx_models", "all-MiniLM-L6-v2", "onnx")
    if not (Path.home() / folder / "model.onnx").is_file():
        raise BrokenError(f"its model is not in {Path.home() / folder}; use it once, to fetch that")
    return folder


def _moved_to(home: Path, model: Path) -> dict[str, str]:
    """Nothing of the user's environment is passed on: it may name the user's real store."""
    if not (home / model).exists():
        (home / model).parent.mkdir(parents=True)
        (home / model).symlink_to(Path.home() / model)
    return _QUIET | dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
