"""The command line: arguments, console output and worker processes."""

import gc
import io
import os
import sys
from typing import NoReturn


def run_process() -> NoReturn:
    """The process entry point. A run is short, so it skips garbage collection and interpreter shutdown."""
    gc.disable()  # Before the imports, which create many objects and no garbage.
    from hermes_mcp_lint.cli.main import run_completion, run_main

    run_completion()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    exit_status = run_main(sys.argv[1:])
    if sys.gettrace() or sys.getprofile():  # Coverage tools and profilers report at shutdown.
        sys.exit(exit_status)
    os._exit(exit_status)
