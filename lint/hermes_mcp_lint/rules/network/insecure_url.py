"""Plain HTTP to a public host."""

import ipaddress

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_PUBLIC_TLDS = {"com", "net", "org", "edu", "gov"}
# Public top-level domains that are also common Kubernetes namespaces, as in `gateway.dev`.
_AMBIGUOUS_TLDS = {"dev", "app", "cloud", "info", "biz", "xyz", "tech", "site", "online", "run", "tools", "link"}
_COUNTRY_CODE_LENGTH = 2
_HTTP_PORT = 80
_PRIVATE_SUFFIXES = (".ts.net", ".nip.io", ".sslip.io", ".localtest.me", "lvh.me")
_PRIVATE_LABELS = {"internal", "intranet", "local", "lan", "home", "corp", "svc", "cluster", "localhost"}


def check_server(server: Server, deployment: Deployment) -> Problems:
    url = server.effective_config.get("url")
    parts = split_url(url) if isinstance(url, str) and url.lower().startswith("http://") else None
    if not parts or not parts.hostname or "$" in parts.netloc:
        return
    severity = _classify_host(parts.hostname.rstrip("."), has_port=parts.port not in (None, _HTTP_PORT))
    if severity is None:
        return
    has_credentials = server.effective_config.get("headers") or server.uses_oauth or parts.password or parts.query
    raw_url = server.raw["url"]
    fixes: tuple[SuggestedFix, ...] = ()
    if severity != "info" and raw_url.startswith("http:") and parts.port != _HTTP_PORT:
        fixes = (suggest_unsafe_fix("Use https://", SetValue(("url",), "https" + raw_url.removeprefix("http"))),)
    host_description = "a possibly public host" if severity == "info" else "a public host"
    exposed_data = "the traffic, including credentials" if has_credentials else "the traffic"
    yield Problem(
        ("url",),
        cause=t"`url` uses plain HTTP to {host_description:public}",
        consequence=t"any host on the network path can read and modify {exposed_data:public}",
        help="use https://",
        severity="error" if severity == "warning" and has_credentials else severity,
        fixes=fixes,
    )


def _classify_host(host: str, *, has_port: bool) -> Severity | None:
    """Return "warning" for a public `host`, "info" if it may be public, and None if it is private."""
    try:
        return "warning" if ipaddress.ip_address(host).is_global else None
    except ValueError:
        *labels, tld = host.split(".")
    is_country_code = len(tld) == _COUNTRY_CODE_LENGTH and tld.isalpha()
    is_public_tld = is_country_code or tld in _PUBLIC_TLDS or tld in _AMBIGUOUS_TLDS
    if not labels or host.endswith(_PRIVATE_SUFFIXES) or not is_public_tld:
        return None
    may_be_cluster_service = len(labels) == 1 and has_port and tld not in _PUBLIC_TLDS
    return "info" if may_be_cluster_service or _PRIVATE_LABELS.intersection(labels) else "warning"


RULE = Rule(
    "insecure-url",
    "Plain HTTP to a public host",
    "Tokens, tool calls and results cross the internet unencrypted. Loopback, LAN, Compose and cluster names "
    "are not reported, and an ambiguous name is reported as information.",
    bad="url: http://files.example.com/mcp",
    good="url: https://files.example.com/mcp",
    check_server=check_server,
    fails_open_from="warning",
    security_severity=7.4,
)
