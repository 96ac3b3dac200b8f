"""Selects the proxy that Hermes uses for a URL. httpx2's own selection reads only `os.environ`, not `.env`."""

import ipaddress
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import httpx2

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.urls import is_loopback_host
from hermes_mcp_lint.hermes.versions import VersionTracker


class ProxySetting(NamedTuple):
    source: str
    """The variable name. Messages show it instead of `url`, which may contain a password."""
    url: str


def select_proxy(url: httpx2.URL, variables: Mapping[str, str], version: VersionTracker) -> ProxySetting | None:
    """Return the proxy for `url` from `variables` or the system settings, or None for a direct connection."""
    if is_loopback_host(url.host) and version.resolve_change(changes.LOOPBACK_BYPASSES_PROXY):
        return None
    no_proxy = f"{variables.get('NO_PROXY', '')},{variables.get('no_proxy', '')}"
    if any(_matches_no_proxy_entry(url, entry) for entry in no_proxy.lower().replace(",", " ").split()):
        return None
    for lowercase_name in (f"{url.scheme}_proxy", "all_proxy"):
        name = lowercase_name if lowercase_name in variables else lowercase_name.upper()
        if value := variables.get(name, "").strip():
            return ProxySetting(name, _normalize_proxy_url(value))
    return _get_system_proxy(url)


def _get_system_proxy(url: httpx2.URL) -> ProxySetting | None:
    """Read the macOS or Windows settings, which apply only if no proxy variable is set."""
    if urllib.request.getproxies_environment():
        return None
    value = urllib.request.getproxies().get(url.scheme)
    if not value or urllib.request.proxy_bypass(url.host):
        return None
    return ProxySetting("the system settings", _normalize_proxy_url(value))


def _normalize_proxy_url(value: str) -> str:
    scheme, separator, address = value.partition("://")
    if not separator:
        return f"http://{value}"
    return f"socks5://{address}" if scheme.lower() == "socks" else value


def _matches_no_proxy_entry(url: httpx2.URL, entry: str) -> bool:
    """Match `*`, an IP address, a CIDR range, or a domain with its subdomains; `entry` may end in a port."""
    if entry == "*":
        return True
    pattern = entry.rpartition("://")[2].removesuffix(f":{url.port}").strip("[]")
    with suppress(ValueError):
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(pattern, strict=False)
    domain = pattern.removeprefix("*").strip(".")
    return f".{url.host.rstrip('.')}".endswith(f".{domain}")
