"""Parses the tails of `agent.log`, `errors.log` and `mcp-stderr.log`. Text in any other format is skipped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

MAX_RECORDS = 1500
"""Only this many of the newest MCP records or launch headers are parsed in each log."""
RECORD_MARKER = b" tools.mcp"
_MAX_LINE_BYTES = 64 * 1024
_MAX_CONTINUATION_BYTES = 4000
_MAX_OUTPUT_BYTES = 32 * 1024
_MAX_ATTEMPTS = 4
_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_RECORD = (
    rf"({_TIME},\d{{3}}) [A-Z]+(?: \[[^\]]*\])? tools\.mcp[\w.]*: "
    r"(?:(?:Failed to connect to MCP server|Lazy MCP connect failed for) '(.{1,256}?)'(?: \(command=.*?\))?: "
    r"|MCP server '(.{1,256}?)'(?=[ :]))(.*)"
)
_REGISTERED = r" \((?:stdio|HTTP|SSE)\): registered \d+ tool\(s\): ?(.*)"
_RECOVERED = r": (?:revived|attempting revival|tools changed dynamically|dynamically refreshed|stdio session recycled)"
"""On 0.19.0, "attempting revival" is followed by a failure record, or by nothing if the server starts."""
_ATTEMPT = (
    r" (?:initial connection failed \(attempt (\d+)/|failed initial (?:connection|OAuth authentication|authentication))"
    r"(?:\(state: [^)]*\)|[^:])*: (.*)"
)
_HEADER = rf"(?:===== \[({_TIME})\]|({_TIME},\d{{3}}) =====) starting MCP server '(.{{1,256}})' ====="


class Registration(NamedTuple):
    time: datetime
    tool_names: tuple[str, ...]
    """Sanitized, after the filter, and including the utility tools."""


class Failure(NamedTuple):
    """A failed start, with its retries."""

    time: datetime
    reasons: tuple[str, ...]
    """Hermes's raw texts, newest first."""
    attempt_times: tuple[datetime, ...]
    """When each logged attempt ended, oldest first. `time` can be later, since Hermes waits for all servers."""
    has_unlogged_retries: bool
    """Whether the only logged attempt is the last of several."""
    is_reported: bool
    """Whether Hermes has written the "Failed to connect" line, which ends a start."""

    @property
    def end_time(self) -> datetime:
        return self.attempt_times[-1] if self.attempt_times else self.time


@dataclass
class ServerHistory:
    """`registration` is the last one, even if a failure followed. `failure` is None after a later success."""

    first_seen: datetime
    registration: Registration | None = None
    failure: Failure | None = None


class Launch(NamedTuple):
    """A header in `mcp-stderr.log`. `offset` is that of the next line, and `resolution` is that of `time`."""

    time: datetime
    offset: int
    resolution: timedelta


def parse_histories(content: bytes) -> dict[str, ServerHistory]:
    """Return the history of each server in `content`, which consists of whole lines."""
    histories: dict[str, ServerHistory] = {}
    record_pattern = re.compile(_RECORD)
    for line, offset in _find_lines(content, RECORD_MARKER):
        match = record_pattern.match(line)
        time = match and _parse_time(match[1])
        if match and time:
            history = histories.setdefault(match[2] or match[3], ServerHistory(time))
            text = match[4] + _read_continuation(content, offset) if match[2] else match[4]
            _apply_record(history, time, text, is_report=bool(match[2]))
    return histories


def _read_continuation(content: bytes, offset: int) -> str:
    """Return the further lines of a reason. Hermes's quote of stderr is omitted, since it mixes all servers."""
    text = content[offset - 1 : offset + _MAX_CONTINUATION_BYTES]
    end = re.search(rb"\n(?:\d{4}-|  child stderr tail|[^\n]*\Z)", text)
    return text[: end.start() if end else 0].decode(errors="replace")


def _apply_record(history: ServerHistory, time: datetime, text: str, *, is_report: bool) -> None:
    pending = history.failure if history.failure and not history.failure.is_reported else None
    reasons, attempt_times = (pending.reasons[:1], pending.attempt_times) if pending else ((), ())
    if is_report:
        reasons = (text, *reasons)
        has_unlogged_retries = bool(pending and pending.has_unlogged_retries)
        history.failure = Failure(time, reasons, attempt_times, has_unlogged_retries, is_reported=True)
    elif match := re.match(_REGISTERED, text):
        history.registration = Registration(time, tuple(filter(None, match[1].split(", "))))
        history.failure = None
    elif match := re.match(_ATTEMPT, text):
        is_retry = pending and not pending.has_unlogged_retries and match[1] != "1"
        attempt_times = (*attempt_times, time)[-_MAX_ATTEMPTS:] if is_retry else (time,)
        has_unlogged_retries = not is_retry and text.startswith(" failed initial connection after")
        history.failure = Failure(time, (match[2],), attempt_times, has_unlogged_retries, is_reported=False)
    elif re.match(_RECOVERED, text):
        history.failure = None


def has_log_format(content: bytes) -> bool:
    """Return whether one of the last lines of `content` has the format of Hermes's log records."""
    return bool(re.search(rf"(?m)^{_TIME},\d{{3}} [A-Z]+ ".encode(), content[-_MAX_LINE_BYTES:]))


class StderrLog:
    """The output of all stdio servers. Only the headers name a server, so any line can belong to any of them."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.launches: dict[str, list[Launch]] = {}
        header_pattern = re.compile(_HEADER)
        for line, offset in _find_lines(content, b" starting MCP server '"):
            match = header_pattern.search(line)
            time = match and _parse_time(match[1] or match[2])
            if match and time:
                resolution = timedelta(seconds=1 if match[1] else 0)
                self.launches.setdefault(match[3], []).append(Launch(time, offset, resolution))

    def list_launches(self, name: str, start_time: datetime, end_time: datetime) -> list[Launch]:
        return [launch for launch in self.launches.get(name, ()) if start_time <= launch.time <= end_time]

    def get_output(self, name: str, launch: Launch, end_time: datetime) -> str:
        """Return the lines, without timestamps and headers, from `launch` to `end_time` or the server's next launch."""
        content = self._content[launch.offset : launch.offset + _MAX_OUTPUT_BYTES]
        end_text = end_time.astimezone().strftime("%Y-%m-%d %H:%M:%S,%f")
        lines = []
        for line in content[: content.rfind(b"\n") + 1].decode(errors="replace").splitlines():
            if header := re.search(_HEADER, line):
                if header[3] == name or (header[1] or header[2]) > end_text:
                    break
            elif not launch.resolution and (match := re.match(rf"({_TIME},\d{{3}}) ?", line)):
                if match[1] > end_text:
                    break
                lines.append(line[match.end() :])
            elif line:
                lines.append(line)
        return "\n".join(lines)


def _find_lines(content: bytes, marker: bytes) -> Iterator[tuple[str, int]]:
    """Yield the last `MAX_RECORDS` terminated lines with `marker`, oldest first, each with the next line's offset."""
    ranges: list[tuple[int, int]] = []
    start = content.rfind(b"\n") + 1
    while len(ranges) < MAX_RECORDS and (index := content.rfind(marker, 0, start)) >= 0:
        start = content.rfind(b"\n", 0, index) + 1
        ranges.append((start, content.index(b"\n", index)))
    for start, end in reversed(ranges):
        yield content[start : min(end, start + _MAX_LINE_BYTES)].decode(errors="replace").rstrip("\r"), end + 1


def _parse_time(text: str) -> datetime | None:
    """Hermes writes local time without a zone."""
    try:
        return datetime.fromisoformat(text + _get_utc_offset(text[:13])) if "2000" < text < "3000" else None
    except ValueError:
        return None


@lru_cache(maxsize=1)
def _get_utc_offset(hour: str) -> str:
    """Consecutive lines mostly share `hour`, and the lookup costs more than parsing a line."""
    return datetime.fromisoformat(hour).astimezone().strftime("%z")
