"""Reads bounded tails of the logs in a Hermes home."""

import os
from datetime import datetime, timedelta
from functools import cached_property

from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.hermes.logs import (
    MAX_RECORDS,
    RECORD_MARKER,
    ServerHistory,
    StderrLog,
    has_log_format,
    parse_histories,
)
from hermes_mcp_lint.host.home import get_config_path
from hermes_mcp_lint.host.machine import Machine, cache_probe

MAX_AGENT_LOG_BYTES = 6 * MEGABYTE
MAX_ERROR_LOG_BYTES = MEGABYTE
MAX_STDERR_LOG_BYTES = 4 * MEGABYTE
_MAX_BACKUPS = 9
_RESTART_INTERVAL = timedelta(days=1)
"""A server that is first logged this long after the other servers is considered new."""


class Logs:
    """What Hermes logged in `home`.

    Attributes:
        servers: the histories in `agent.log`, the only log that records successes.
        is_recognized: whether `agent.log` exists and has a known format.
        config_time, dotenv_time: the modification times of `config.yaml` and `.env`.
    """

    def __init__(self, machine: Machine, home: str) -> None:
        self._machine = machine
        self._directory = os.path.join(home, "logs")
        content = self._read_rotated_log("agent.log", MAX_AGENT_LOG_BYTES)
        self.servers = parse_histories(content)
        self.is_recognized = bool(self.servers) or has_log_format(content)
        self._is_truncated = len(content) > MAX_AGENT_LOG_BYTES // 2 or content.count(RECORD_MARKER) > MAX_RECORDS
        self.config_time = machine.get_modified_time(get_config_path(home))
        self.dotenv_time = machine.get_modified_time(os.path.join(home, ".env"))

    def has_changed_since(self, time: datetime) -> bool:
        return any(modified_time > time for modified_time in (self.config_time, self.dotenv_time) if modified_time)

    def get_history(self, name: str) -> ServerHistory | None:
        """Fall back to `errors.log`, which reaches further back but cannot show a later success."""
        return self.servers.get(name) or self._error_histories.get(name)

    def get_addition_time(self, name: str) -> datetime | None:
        """Return the time of the first record of `name`; None if its earlier records may have been cut off."""
        if name not in self.servers:
            return None
        first_seen = self.servers[name].first_seen
        log_start = next(iter(self.servers.values())).first_seen
        return None if self._is_truncated and first_seen - log_start < _RESTART_INTERVAL else first_seen

    @cached_property
    def _error_histories(self) -> dict[str, ServerHistory]:
        return parse_histories(self._read_rotated_log("errors.log", MAX_ERROR_LOG_BYTES))

    @cached_property
    def stderr(self) -> StderrLog:
        return StderrLog(self._read_rotated_log("mcp-stderr.log", MAX_STDERR_LOG_BYTES))

    def _read_rotated_log(self, name: str, limit: int) -> bytes:
        """Return the whole lines in the last `limit` bytes of the log `name` and its backups, oldest first."""
        path = os.path.join(self._directory, name)
        parts: list[bytes] = []
        for index in range(_MAX_BACKUPS + 1):
            content = self._machine.read_tail(f"{path}.{index}" if index else path, limit)
            if content is None:
                # The current file is absent during a rotation. Any other gap could hide a success.
                if index or self._machine.exists(path):
                    break
                continue
            limit -= len(content)
            start = 0 if limit else content.find(b"\n") + 1
            parts.append(content[start : content.rfind(b"\n") + 1])
            if not limit:
                break
        return b"".join(reversed(parts))


@cache_probe
def read_logs(machine: Machine, home: str) -> Logs:
    return Logs(machine, home)
