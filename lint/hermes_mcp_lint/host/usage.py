"""Finds the call history of a Hermes home."""

import os

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.hermes.usage import CallHistory
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.machine import cache_probe


@cache_probe
def read_call_history(host: Host) -> CallHistory:
    """Return the calls in the `state.db` beside the config. Raises `CannotCheck` if they cannot be read."""
    from hermes_mcp_lint.host.state_database import read_database

    if host.is_off or host.directory is None:
        raise CannotCheck("tool usage needs the state.db beside a config file, and cannot be read with --no-host")
    path = os.path.join(host.directory, "state.db")
    if not host.is_file(path):
        raise CannotCheck(f"cannot read tool usage from {path}: no such file; Hermes creates it in its home directory")
    return read_database(path)
