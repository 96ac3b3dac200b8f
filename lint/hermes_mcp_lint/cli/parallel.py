"""Distributes many files over worker processes."""

import os
import signal
import sys
from collections.abc import Callable

from hermes_mcp_lint.core.errors import CannotCheck

_MIN_ITEMS_PER_WORKER = 24  # with fewer, starting a worker costs more than it saves
_MAX_WORKERS = 8
_CHUNKS_PER_WORKER = 40  # small chunks keep every worker busy until the end
_MAX_CHUNK_SIZE = 64
_PR_SET_PDEATHSIG = 1


def map_parallel[T, R](function: Callable[[T], R], items: list[T], *, in_parallel: bool) -> list[R]:
    """Map `function` over `items`. Workers are forked, on Linux only, and inherit what the first item imported."""
    core_count = len(os.sched_getaffinity(0)) if sys.platform == "linux" and in_parallel else 1
    worker_count = min(core_count, len(items) // _MIN_ITEMS_PER_WORKER, _MAX_WORKERS)
    if worker_count <= 1:
        return list(map(function, items))
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    first_result = function(items[0])
    chunk_size = min(1 + len(items) // (worker_count * _CHUNKS_PER_WORKER), _MAX_CHUNK_SIZE)
    try:
        with ProcessPoolExecutor(
            worker_count, mp_context=get_context("fork"), initializer=_initialize_worker, initargs=(os.getpid(),)
        ) as pool:
            return [first_result, *pool.map(function, items[1:], chunksize=chunk_size)]
    except BrokenProcessPool:
        raise CannotCheck("a worker process was terminated, so not every file was checked") from None


def _initialize_worker(parent_pid: int) -> None:
    """Leave SIGINT to the parent, and have the kernel kill this worker when `parent_pid` exits for any reason."""
    import ctypes

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent_pid:  # the parent exited before prctl
        os._exit(1)
