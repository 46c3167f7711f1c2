"""Mutants delete files and kill processes for real, so they are fenced in. Linux only."""

import ctypes
import fcntl
import os
import resource
import signal
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

MAX_FILE_BYTES = 4 << 30
SHARED_MEMORY = Path("/dev/shm")

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_EVERY_WRITE = _WRITE_FILE | (1 << 15) - (1 << 4)
_SIGNALS = 2
_DEVICES = ("/dev/null", "/dev/full", "/dev/ptmx", "/dev/pts", "/dev/tty")
_NEW_MOUNTS, _NEW_USERS, _NEW_NETWORK = 0x20000, 0x10000000, 0x40000000
_ALL_PRIVATE = 1 << 18 | 1 << 14
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_DEATH_SIGNAL, _SUBREAPER, _NO_NEW_PRIVILEGES = 1, 36, 38

_libc = ctypes.CDLL(None, use_errno=True)


def can_confine() -> bool:
    return sys.platform == "linux" and _landlock_version() >= 3


def isolate_worker() -> bool:
    """Adopt orphans and, where namespaces are allowed, take a loopback and a tmpfs of our own."""
    os.setsid()
    _check(_libc.prctl(_DEATH_SIGNAL, signal.SIGTERM, 0, 0, 0))
    _check(_libc.prctl(_SUBREAPER, 1, 0, 0, 0))
    user, group = os.getuid(), os.getgid()
    wanted = _NEW_MOUNTS | _NEW_NETWORK | (_NEW_USERS if user else 0)
    # Some systems grant the namespaces and then refuse their use, so a child tries first.
    if (trial := os.fork()) == 0:
        with suppress(OSError):
            _enter_namespaces(wanted, user, group)
            os._exit(0)
        os._exit(1)
    if os.waitpid(trial, 0)[1]:
        return False
    _enter_namespaces(wanted, user, group)
    return True


def _enter_namespaces(wanted: int, user: int, group: int) -> None:
    _check(_libc.unshare(wanted))
    if wanted & _NEW_USERS:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _check(_libc.mount(None, b"/", None, _ALL_PRIVATE, None))
    _check(_libc.mount(b"tmpfs", bytes(SHARED_MEMORY), b"tmpfs", 0, b"size=4g"))
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def confine(writable: Path) -> None:
    """From here on, this process and its children write only there and signal only each other."""
    os.setsid()
    _check(_libc.prctl(_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0))
    for limit, cap in ((resource.RLIMIT_FSIZE, MAX_FILE_BYTES), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(limit, (cap, resource.getrlimit(limit)[1]))
    handled = struct.pack("QQQ", _EVERY_WRITE, 0, _SIGNALS if _landlock_version() >= 6 else 0)
    ruleset = _check(_libc.syscall(_CREATE_RULESET, handled, ctypes.c_long(len(handled)), 0))
    allowed = dict.fromkeys(_DEVICES, _WRITE_FILE | _TRUNCATE) | {str(writable): _EVERY_WRITE}
    for path, rights in allowed.items():
        with suppress(FileNotFoundError):
            place = os.open(path, os.O_PATH)
            _check(_libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, place), 0))
            os.close(place)
    _check(_libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    _check(_libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _landlock_version() -> int:
    return int(_libc.syscall(_CREATE_RULESET, None, ctypes.c_long(0), 1))


def _check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
