"""Which URLs Hermes can connect to."""

import ipaddress
from urllib.parse import SplitResult, urlsplit

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker


def split_url(url: object) -> SplitResult | None:
    """Return the parts of `url`, or None if its host or port is malformed."""
    if not isinstance(url, str):
        return None
    try:
        parts = urlsplit(url.strip())
        _ = parts.port if not is_unresolved(parts.netloc) else None
    except ValueError:
        return None
    return parts


def find_url_defect(url: str, version: VersionTracker) -> tuple[str, str] | None:
    """Return the cause and the help text if Hermes rejects `url`."""
    if not url.strip():
        return "`url` is empty, yet its presence selects HTTP", "give the server's URL, or remove the key"
    if url[0].isspace() or not url.isprintable():
        return "`url` contains leading whitespace or an invisible character", "remove it"
    scheme, separator, remainder = url.partition("://")
    if is_unresolved(scheme) and (separator or url.startswith(("${", "$${"))):
        return None
    if scheme.lower() in ("ws", "wss") and not version.resolve_change(changes.URL_VALIDATED):
        return None
    if not separator or scheme.lower() not in ("http", "https"):
        return "`url` does not start with http:// or https://", "write the whole URL, as in https://host/mcp"
    if is_unresolved(remainder.partition("/")[0]):
        return None
    parts = split_url(url)
    if parts is None or not parts.hostname or " " in parts.hostname:
        return "the host or port in `url` is missing or malformed", "write it as https://host:port/path"
    return None


def is_loopback_host(hostname: str) -> bool:
    try:
        return ipaddress.ip_address(hostname).is_loopback
    except ValueError:
        return hostname == "localhost"
