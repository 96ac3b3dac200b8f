"""Terminates server processes and all of their descendants."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import anyio
import psutil
from anyio.abc import Process

_PR_SET_CHILD_SUBREAPER = 36
_EXIT_TIMEOUT_SECONDS = 2
"""The wait after each termination step; the MCP SDK uses the same value."""
_POLL_INTERVAL_SECONDS = 0.01
_MAX_KILL_ROUNDS = 10
"""Several rounds are necessary because a process can fork while it is being killed."""


@contextmanager
def reap_children() -> Iterator[None]:
    """On exit, kill every descendant process that was started inside the block.

    On Linux this process becomes a subreaper, so that it also finds daemons that left their process group.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    existing_children = set(psutil.Process().children(recursive=True))
    try:
        yield
    finally:
        for _ in range(_MAX_KILL_ROUNDS):
            children = [child for child in psutil.Process().children(recursive=True) if child not in existing_children]
            if not children:
                break
            _kill_processes(children)
            psutil.wait_procs(children, timeout=1)


def _kill_processes(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


async def terminate_process(process: Process) -> None:
    """Close stdin of `process`, then send SIGTERM and SIGKILL to its process group."""
    descendants: list[psutil.Process] = []
    if sys.platform != "linux":  # Without a subreaper, orphans cannot be found after their parent exits.
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    with anyio.move_on_after(_EXIT_TIMEOUT_SECONDS), suppress(OSError, anyio.BrokenResourceError):
        assert process.stdin
        await process.stdin.aclose()
        await wait_for_exit(process)
    if sys.platform == "win32":
        with suppress(OSError):
            process.kill()
    else:
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(OSError):
                os.killpg(process.pid, signal_number)
            with anyio.move_on_after(_EXIT_TIMEOUT_SECONDS):
                await wait_for_exit(process)
    _kill_processes(descendants)


async def wait_for_exit(process: Process) -> None:
    """Poll `process.returncode`. `Process.wait` also waits for the pipes, which a descendant can keep open."""
    while process.returncode is None:
        await anyio.sleep(_POLL_INTERVAL_SECONDS)
