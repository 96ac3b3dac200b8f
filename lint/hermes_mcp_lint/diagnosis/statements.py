"""Groups the lines of a program's output into statements, omitting stack frames and source excerpts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from hermes_mcp_lint.diagnosis.json_errors import flatten_json_error

MAX_MATCH_LENGTH = 1000
"""Patterns see only this prefix of a line, which bounds their cost."""

_MAX_STATEMENT_LINES = 4
_COLOR = r"\x1b\[[0-9;?]{0,40}[A-Za-z]"
_GROUP_MARGIN = r"^ *[|+] "
_TIMESTAMP = r"^\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?[ -]+"
_PYTHON_FRAME = r'File ".*", line \d+'
_CARET = r"\s*[~^]+\s*"
_NOISE = (
    r"\W*$|at .*(?:[:(]\d+|\)|>)[ {]*$|from \S+:\d+|\d+: \S+$|\.\.\. ?<?\d+ |\[?Previous line repeated|[+-]+ \d+ -+$"
    r"|(?:Exception Group )?Traceback \(|Node\.js v\d|Bun v\d|\(Use `node |Require stack:|- /|\d+ +\| |[╭╰]─+[ ─╮╯]"
    r"|goroutine \d+ \[|\S+\.go:\d+|[\w./*()]+\([^ ]*\)$|stack backtrace:|note: |(?:file://|node:|/)\S+:\d+$"
    r"|(?:code|errno|syscall|path|address|port|requireStack|stack): |[Uu]sage: |For (?:more|further) information"
    r"|(?:See|Run|Try) .*--help|Emitted 'error' event|npm (?:notice|(?:error|ERR!)"
    r"(?:$| (?:\d+$|A complete log|path |errno |syscall |command |cwd |Log files| *at )))"
)
# The options in a usage text, and the frames in a traceback of the `rich` library.
_INDENTED_NOISE = r" +\[?--?\w| *│ +(?:(?:❱ +)?\d+ |\S+:\d+ in |│)"
# Pydantic abbreviates its input, and an abbreviated secret cannot be masked.
_IRRELEVANT_SUFFIX = r"(?: \[type=\w+, input_value=|; Cancelled via cancel scope|(?i:<!doctype html|<html\b)).*"
_PYTHON_CHAIN = r"The above exception was the direct cause|During handling of the above exception"
_CAUSE = r"(?:[Cc]aused by|\[?cause\]?):|[├╰]─▶"
_NPM_ERROR = r"npm (?:error|ERR!) "
_VALIDATION_DETAIL = r"""\S+$|["']|\w+: |Field required|Input should|Value error|Extra inputs|String should"""
_EXCEPTION = (
    r"(?:Uncaught |Unhandled exception\. )?(?:[\w$]+(?:\.|::))*\w*(?:Error|Exception)(?: \[\w+\])?(?::|$)"
    r"|(?:[a-z_]\w*\.)+[A-Z]\w+: |Exception in thread |panic: |thread '.*panicked at |\S+:\d+:in .*\([A-Z][\w:]+\)$"
    r"|(?i:\W{0,3}(?:error|fatal|critical)(?: error)?\]?:)|× |\S+: error: "
)
_LEVEL = (
    r"\b(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|\w(Warning): "
    r"|(?i:(?:^|\[|level=|npm )(trace|debug|info|notice|hint|warn|warning|error|fatal|critical)\b)"
)
_ERROR_LEVELS = ("error", "fatal", "critical")
_LEVEL_SEARCH_LENGTH = 80
_ERROR_WORDS = (
    r"error|exception|fail|fatal|panic|cannot|unable|invalid|missing|denied|refused|reject|requir"
    r"|expired|unknown|unrecogni|unsupported|unexpected|unbound|unauthori|forbidden|illegal|incompatible|corrupt"
    r"|\b(?:not|no|must|bad|please|already|too many|killed|abort\w*|fault|locked|exceeded|closed|terminated)\b"
    r"|\[ssl|\[errno|wrong|incorrect|malformed|unavailable|unreachable|mismatch|conflict|disconnect|n't\b|too old"
    r"|timed out|timeout\b(?! ?[=:] ?\d)|out of memory|enoent|eacces|eaddrinuse|\bhttp [45]\d\d"
)
# These lines report that a failure happened, or follow from the shutdown, and do not state its cause.
_CONSEQUENCE = (
    r"(?i)ExceptionGroup: |BrokenPipeError|\bEPIPE\b|KeyboardInterrupt|exceptions\.CancelledError|Event loop is closed"
    r"|(?:ClosedResource|BrokenResource|CalledProcess)Error|\bELIFECYCLE\b|compilation aborted|Command failed"
    r"|exit(?:ed|ing)?(?: with)?(?: exit)? (?:code|status):? \d+\W*$"
    r"|(?:start-?up failed|failed to start(?: the)?(?: mcp)?(?: server)?)\W*(?:exiting\W*)?$"
)


class Rank(IntEnum):
    """How certainly a line states the error that stopped a program."""

    NONE = 0
    POSSIBLE = 1
    ERROR = 2
    FATAL = 3


@dataclass
class Statement:
    """A line with its continuation lines and chained causes. `line_index` is the index of the first in the output."""

    lines: list[str]
    line_index: int
    rank: Rank

    def add_line(self, line: str) -> None:
        """Keep the first lines and the last, since either end of a chain can be the root cause."""
        if line not in self.lines:
            self.lines[_MAX_STATEMENT_LINES - 1 :] = [line]


def parse_statements(output: str) -> list[Statement]:
    """Return the statements of `output` in order. Lines are never truncated, so that secrets can still be masked."""
    statements: list[Statement] = []
    last_error: Statement | None = None
    is_chained = False
    for line_index, line, rank in _iterate_lines(output):
        if re.match(_PYTHON_CHAIN, line):
            is_chained = True
        elif last_error and re.match(_EXCEPTION if is_chained else _CAUSE, line[:MAX_MATCH_LENGTH]):
            last_error.add_line(line.lstrip("├╰─▶ "))
            last_error.rank = max(last_error.rank, rank)
            is_chained = False
        elif last_error and last_error is statements[-1] and _is_continuation(last_error, line, rank):
            last_error.add_line(re.sub(f"^{_NPM_ERROR}", "", line))
        else:
            statements.append(Statement([line], line_index, rank))
            last_error = statements[-1] if rank else last_error
    return statements


def _is_continuation(statement: Statement, line: str, rank: Rank) -> bool:
    first_line = statement.lines[0]
    if re.match(_NPM_ERROR, first_line):
        return bool(re.match(_NPM_ERROR, line))
    if len(statement.lines) >= _MAX_STATEMENT_LINES:
        return False
    if re.search(r"validation errors? for|ZodError: \[$", first_line):
        return rank < Rank.ERROR and bool(re.match(_VALIDATION_DETAIL, line))
    return statement.lines[-1].endswith((":", "{", "[")) or "LinkageError occurred" in statement.lines[-1]


def _iterate_lines(output: str) -> Iterator[tuple[int, str, Rank]]:
    lines = [re.sub(_GROUP_MARGIN, "", re.sub(_COLOR, "", line)) for line in output.splitlines()]
    frame_indent: int | None = None
    is_thrown_value = False
    for line_index, (raw_line, next_line) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        line = raw_line.strip()
        indent = len(raw_line) - len(raw_line.lstrip())
        prefix = line[:MAX_MATCH_LENGTH]
        if re.match(_PYTHON_FRAME, prefix):
            frame_indent = indent
        elif frame_indent is not None and indent > frame_indent:
            continue
        elif re.fullmatch(_CARET, next_line):
            is_thrown_value = line.startswith("throw ")
        elif not re.match(_NOISE, prefix) and not re.match(_INDENTED_NOISE, raw_line[:MAX_MATCH_LENGTH]):
            line = flatten_json_error(re.sub(_TIMESTAMP, "", line.strip("│ ")))
            line = re.sub(_IRRELEVANT_SUFFIX, "", line)
            rank = Rank.FATAL if is_thrown_value else _rank_line(line[:MAX_MATCH_LENGTH])
            is_thrown_value = False
            frame_indent = None if rank else frame_indent
            yield line_index, line, rank


def _rank_line(line: str) -> Rank:
    is_exception = re.match(_EXCEPTION, line)
    level = None if is_exception else re.search(_LEVEL, line[:_LEVEL_SEARCH_LENGTH])
    if line.startswith("- ") or level and level[level.lastindex or 0].lower() not in _ERROR_LEVELS:
        return Rank.NONE
    if not (is_exception or level or re.search(_ERROR_WORDS, line.lower())):
        return Rank.NONE
    if re.search(_CONSEQUENCE, line):
        return Rank.POSSIBLE
    if is_exception:
        return Rank.FATAL
    return Rank.ERROR if level else Rank.POSSIBLE
