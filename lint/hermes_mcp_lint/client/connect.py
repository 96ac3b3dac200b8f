"""Lists the tools of several servers concurrently. No tool is ever called."""

import logging
import signal
import sys
from collections.abc import Callable

import anyio
from anyio.abc import TaskStatus

from hermes_mcp_lint.client.negotiation import list_server_tools
from hermes_mcp_lint.client.processes import reap_children
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.known_secrets import iterate_stored_values
from hermes_mcp_lint.secrets.masker import SecretMasker
from hermes_mcp_lint.secrets.server_output import Redactor
from hermes_mcp_lint.tool_lists.tool_list import ConnectionResult

_MAX_CONCURRENT_CONNECTIONS = 16
_SIGNAL_EXIT_STATUS_BASE = 128
_TERMINATION_SIGNAL_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM")

type ProgressCallback = Callable[[int, int], None]
"""Receives the number of completed servers and the total number."""


def connect_servers(
    servers: list[Server], host: Host, masker: SecretMasker, progress: ProgressCallback
) -> dict[str, ConnectionResult]:
    """Return the tool list or failure of each enabled server in `servers`, by name.

    On a termination signal, stop all started processes and raise `SystemExit` with 128 plus the signal number.
    """
    batch = _ConnectionBatch([server for server in servers if server.enabled], host, masker, progress)
    logging.disable(logging.CRITICAL)  # The SDK logs server output, which may contain secrets.
    with reap_children():
        anyio.run(batch.connect_all)
    if batch.received_signal is not None:
        raise SystemExit(_SIGNAL_EXIT_STATUS_BASE + batch.received_signal)
    return batch.outcomes


class _ConnectionBatch:
    def __init__(self, servers: list[Server], host: Host, masker: SecretMasker, progress: ProgressCallback) -> None:
        self._servers = servers
        self._host = host
        self._mask = masker
        self._report_progress = progress
        self.outcomes: dict[str, ConnectionResult] = {}
        self.received_signal: int | None = None

    async def connect_all(self) -> None:
        limiter = anyio.CapacityLimiter(_MAX_CONCURRENT_CONNECTIONS)
        self._report_progress(0, len(self._servers))
        async with anyio.create_task_group() as signal_tasks:
            connection_tasks = anyio.create_task_group()
            if sys.platform != "win32":
                await signal_tasks.start(self._cancel_on_signal, connection_tasks.cancel_scope)
            async with connection_tasks:
                for server in self._servers:
                    connection_tasks.start_soon(self._connect_server, server, limiter)
            signal_tasks.cancel_scope.cancel()

    async def _connect_server(self, server: Server, limiter: anyio.CapacityLimiter) -> None:
        async with limiter:
            redactor = Redactor([server], self._mask, iterate_stored_values(self._host, server.name))
            outcome = await list_server_tools(server, self._host, redactor)
        self.outcomes[str(server.name)] = outcome
        self._report_progress(len(self.outcomes), len(self._servers))

    async def _cancel_on_signal(self, scope: anyio.CancelScope, *, task_status: TaskStatus[None]) -> None:
        with anyio.open_signal_receiver(*(signal.Signals[name] for name in _TERMINATION_SIGNAL_NAMES)) as signals:
            task_status.started()
            # Keep receiving, so that a second signal does not interrupt the cleanup.
            async for signal_number in signals:
                self.received_signal = signal_number
                scope.cancel()
