"""How the multiplexed gateway parses `.env` and replaces `${VAR}`, as in Hermes's `agent/secret_scope.py`."""

import re

from hermes_mcp_lint.hermes.variables import CONTEXT_NAMES, REFERENCE, Lookup

_GLOBAL_NAMES = frozenset(
    """HERMES_HOME HERMES_PROFILE HERMES_GATEWAY_LOCK_DIR HERMES_MAX_ITERATIONS HERMES_API_TIMEOUT HERMES_REDACT_SECRETS
    HERMES_NOUS_TIMEOUT_SECONDS _HERMES_GATEWAY PATH HOME USER LANG LC_ALL TZ PWD SHELL TMPDIR VIRTUAL_ENV PYTHONPATH
    SSL_CERT_FILE API_SERVER_ENABLED API_SERVER_HOST API_SERVER_PORT API_SERVER_CORS_ORIGINS GATEWAY_RELAY_URL
    GATEWAY_RELAY_ENDPOINT GATEWAY_RELAY_ALLOW_DIRECT_PLATFORMS GATEWAY_RELAY_PLATFORMS GATEWAY_RELAY_BOT_IDS
    GATEWAY_RELAY_ROUTE_KEYS GATEWAY_RELAY_INSTANCE_ID GATEWAY_RELAY_WAKE_URL GATEWAY_RELAY_DISPLAY_NAME""".split()
)
_GLOBAL_PREFIXES = ("HERMES_KANBAN_", "HERMES_TELEGRAM_", "TERMINAL_")
_MAX_VALUE_LENGTH = 128 * 1024
"""The limit of Linux for one environment variable."""
_QUOTED_VALUE_WITH_COMMENT = r"""("(?:\\.|[^"\\])*+"|'[^']*+')\s*+#"""


def is_global_variable(name: str) -> bool:
    """Return whether every profile reads `name` from the gateway's process environment, and not from its `.env`."""
    return name in _GLOBAL_NAMES or name.startswith(_GLOBAL_PREFIXES)


def parse_gateway_dotenv(text: str) -> dict[str, str]:
    """Parse one assignment per line, without interpolation."""
    values = {}
    for line in map(str.strip, text.splitlines()):
        name, separator, value = line.removeprefix("export ").partition("=")
        if separator and name.strip() and not line.startswith("#"):
            values[name.strip()] = _parse_value(value.strip())
    return values


def _parse_value(value: str) -> str:
    if not value.startswith(("'", '"')):
        return re.split(r"\s#", value, maxsplit=1)[0].rstrip()
    if match := re.match(_QUOTED_VALUE_WITH_COMMENT, value):
        value = match[1]
    if len(value) == 1 or value[0] != value[-1]:
        return value
    return re.sub(r'\\(["\\])', r"\1", value[1:-1]) if value[0] == '"' else value[1:-1]


def expand_gateway_variable(name: str, profile_lookup: Lookup, connection_lookup: Lookup) -> str:
    """Return the result of `${name}` after the passes of the config loader, the MCP loader and the connection.

    Only the first pass substitutes an empty value. Expansion stops before the result would exceed the size limit.
    """
    value = None if name in CONTEXT_NAMES else profile_lookup(name)
    text = f"${{{name}}}" if value is None else value
    for lookup in (profile_lookup, connection_lookup):
        parts = REFERENCE.split(text)
        parts[1::2] = [lookup(inner.strip().removeprefix("env:").strip()) or f"${{{inner}}}" for inner in parts[1::2]]
        if sum(map(len, parts)) > _MAX_VALUE_LENGTH:
            break
        text = "".join(parts)
    return text
