"""Timeouts that are valid but unlikely to be intended."""

from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.patches import SetValue, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_DURATION_PATHS = (
    ("timeout",),
    ("connect_timeout",),
    ("keepalive_interval",),
    ("sampling", "timeout"),
    ("elicitation", "timeout"),
    ("oauth", "timeout"),
)
_MILLISECONDS_PER_SECOND = 1000
_MIN_MILLISECOND_VALUE = 5000
_MIN_DOWNLOAD_SECONDS = 30
_MIN_CALL_SECONDS = 10
_DEFAULT_CONNECT_SECONDS = 60


def check_server(server: Server, deployment: Deployment) -> Problems:
    for path in _DURATION_PATHS:
        seconds = _get_literal_number(server, path)
        if seconds >= _MIN_MILLISECOND_VALUE and seconds % _MILLISECONDS_PER_SECOND == 0:
            converted = int(seconds // _MILLISECONDS_PER_SECOND)
            yield Problem(
                path,
                cause=t"{format_key_path(path)} is in seconds, but this value suggests milliseconds",
                help=t"if milliseconds are meant, write {converted}",
                severity="info",
                fixes=(suggest_manual_fix("Convert it to seconds", SetValue(path, converted)),),
            )
    connect_seconds = _get_literal_number(server, ("connect_timeout",))
    if 0 < connect_seconds < _MIN_DOWNLOAD_SECONDS and server.launch and server.launch.package:
        yield Problem(
            ("connect_timeout",),
            cause="`connect_timeout` includes the download of the package or image",
            consequence="a start with an empty cache may time out",
            help=t"set it to at least {_DEFAULT_CONNECT_SECONDS} seconds, or install the server beforehand",
            severity="info",
            fixes=(suggest_manual_fix("Use the default", SetValue(("connect_timeout",), _DEFAULT_CONNECT_SECONDS)),),
        )
    if 0 < _get_literal_number(server, ("timeout",)) < _MIN_CALL_SECONDS:
        yield Problem(
            ("timeout",),
            cause=t"`timeout` limits each tool call to less than {_MIN_CALL_SECONDS} seconds",
            consequence="slower calls fail",
            help="increase it or remove the key; the limit for start-up is `connect_timeout`",
            severity="info",
        )


def _get_literal_number(server: Server, path: tuple[str, ...]) -> float:
    """Return the effective number at `path`, or 0 if it is missing or has another type."""
    section = server.get_section(path[0]) if path[1:] else server.effective_config
    value = section.get(path[-1])
    return value if isinstance(value, int | float) and not isinstance(value, bool) else 0


RULE = Rule(
    "timeout-value",
    "A timeout is in milliseconds or too short",
    "Hermes reads every timeout in seconds, while several other clients use milliseconds. `connect_timeout` also "
    "covers the first download by npx, uvx or docker.",
    bad="url: https://files.example.com/mcp\ntimeout: 120000",
    good="url: https://files.example.com/mcp\ntimeout: 120",
    check_server=check_server,
)
