"""Checks `allowed-hosts`."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.launchers.model import Launch, OptionRole
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.commands.arguments import get_argument_path
from hermes_mcp_lint.rules.policy.commands import check_transparency
from hermes_mcp_lint.rules.policy.violation import Violation, build_unverifiable, format_subject

_SETTING = "policy.allowed-hosts"
_UNAMBIGUOUS_AUTHORITY = r"(?a)(?:[\w.~%!&'()*+,;=:-]*@)?(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d*)?"
"""URL parsers disagree on backslashes, repeated `@`, and escaped or non-ASCII host names."""
_SSH_ROUTING_OPTIONS = r"(?i)\s*(?:hostname|proxy)"


def check_hosts(server: Server, patterns: tuple[str, ...]) -> Iterator[Violation]:
    """Yield a violation for each host of `server` that is unknown or matches none of `patterns`."""
    if "*" in patterns:
        return
    if server.is_http:
        yield from _check_url(server, ("url",), str(server.expanded["url"]), patterns)
    elif launch := server.launch:
        yield from check_transparency(launch, _SETTING)
        if url := launch.bridged_url:
            yield from _check_url(server, get_argument_path(url.index), url.text, patterns)
        if destination := launch.ssh_destination:
            ssh_url = "ssh://" + destination.text.removeprefix("ssh://")
            yield from _check_url(server, get_argument_path(destination.index), ssh_url, patterns)
        yield from _check_routing_options(launch)


def _check_routing_options(launch: Launch) -> Iterator[Violation]:
    for option in launch.options:
        sets_ssh_route = option.name == "-o" and option.value and re.match(_SSH_ROUTING_OPTIONS, option.value.text)
        is_ssh_route = option.tool == "ssh" and (option.name in ("-J", "-F") or sets_ssh_route)
        if is_ssh_route or option.role is OptionRole.REMOTE_HOST:
            yield build_unverifiable(
                _SETTING,
                get_argument_path(option.index),
                cause=f"`{option.name}` can connect `{option.tool}` to another host",
                help="remove the option",
            )


def _check_url(server: Server, path: KeyPath, url: str, patterns: tuple[str, ...]) -> Iterator[Violation]:
    parts = split_url(url)
    if is_unresolved(parts.netloc if parts and parts.netloc else url):
        yield build_unverifiable(
            _SETTING,
            path,
            cause="the host depends on a variable whose value is unknown",
            help="write the scheme, host and port literally, or set the variable and pass --host",
        )
    elif not (parts and parts.hostname and re.fullmatch(_UNAMBIGUOUS_AUTHORITY, parts.netloc)):
        yield build_unverifiable(
            _SETTING,
            path,
            cause="the URL has no unambiguous host",
            help="write it as https://host/path, with an ASCII host name",
        )
    elif not any(_matches_host(parts.hostname, pattern) for pattern in patterns):
        yield Violation(
            _SETTING,
            path,
            cause=f"{format_subject(server, path, 'host', parts.hostname)} is not in `{_SETTING}`",
            help="use an allowed host, or add this one to the policy",
            subject=parts.hostname,
        )


def _matches_host(host: str, pattern: str) -> bool:
    """An IPv4 pattern such as `10.0.*` matches no domain name, such as `10.0.example.net`."""
    host = host.removesuffix(".")
    if re.fullmatch(r"[\d.*?]+", pattern) and not re.fullmatch(r"[\d.]+", host):
        return False
    return fnmatchcase(host, pattern.lower().strip("[]").removesuffix("."))
