"""A memory for AI agents: notes go in on the side and come back as a slice of 512 tokens."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any

    from fourdmem.api import Memory as Memory
    from fourdmem.api import Status as Status
    from fourdmem.errors import BadInputError as BadInputError
    from fourdmem.errors import DamagedError as DamagedError
    from fourdmem.errors import FourdmemError as FourdmemError
    from fourdmem.errors import NotFoundError as NotFoundError
    from fourdmem.errors import UnavailableError as UnavailableError
    from fourdmem.facts.record import Fact as Fact
    from fourdmem.facts.record import Found as Found
    from fourdmem.facts.record import Learned as Learned
    from fourdmem.holographic import HolographicMemory as HolographicMemory
    from fourdmem.memory.evidence import CommandClaim as CommandClaim
    from fourdmem.memory.evidence import LeanClaim as LeanClaim
    from fourdmem.memory.evidence import MathClaim as MathClaim
    from fourdmem.memory.goals import Goal as Goal
    from fourdmem.memory.verdicts import Recheck as Recheck
    from fourdmem.palace.results import Arrival as Arrival
    from fourdmem.palace.results import Flat as Flat
    from fourdmem.palace.results import FlatRoom as FlatRoom
    from fourdmem.palace.results import Followed as Followed
    from fourdmem.palace.results import Landmark as Landmark
    from fourdmem.palace.results import Look as Look
    from fourdmem.palace.results import Move as Move
    from fourdmem.palace.results import Place as Place
    from fourdmem.palace.results import Route as Route
    from fourdmem.results import Citation as Citation
    from fourdmem.results import Evidence as Evidence
    from fourdmem.results import Note as Note
    from fourdmem.results import Plan as Plan
    from fourdmem.results import Slice as Slice
    from fourdmem.storage.principles import Principle as Principle
    from fourdmem.transfer.importer import Imported as Imported
    from fourdmem.upkeep.forget import Forgotten as Forgotten
    from fourdmem.upkeep.fsck import Checked as Checked
    from fourdmem.upkeep.fsck import Problem as Problem
    from fourdmem.upkeep.gc import Collected as Collected

__version__ = "0.2.0"

_EXPORTS = {
    "api": "Memory Status",
    "errors": "BadInputError DamagedError FourdmemError NotFoundError UnavailableError",
    "facts.record": "Fact Found Learned",
    "holographic": "HolographicMemory",
    "memory.evidence": "CommandClaim LeanClaim MathClaim",
    "memory.goals": "Goal",
    "memory.verdicts": "Recheck",
    "palace.results": "Arrival Flat FlatRoom Followed Landmark Look Move Place Route",
    "results": "Citation Evidence Note Plan Slice",
    "storage.principles": "Principle",
    "transfer.importer": "Imported",
    "upkeep.forget": "Forgotten",
    "upkeep.fsck": "Checked Problem",
    "upkeep.gc": "Collected",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> "Any":
    # Lazy, so that a command pays only for the imports that it needs.
    if name not in _HOMES:
        raise AttributeError(f"module 'fourdmem' has no attribute {name!r}")
    return getattr(import_module(f"fourdmem.{_HOMES[name]}"), name)
