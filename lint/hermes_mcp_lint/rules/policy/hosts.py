"""Checks `allowed-hosts`."""

import re
from fnmatch import fnmatchcase
from itertools import pairwise

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.launchers import get_argument_path
from hermes_mcp_lint.hermes.launchers.model import Argument, Launch, OptionRole
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import REFERENCE, is_unresolved
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.policy.commands import check_transparency
from hermes_mcp_lint.rules.policy.inner_launches import iterate_launches, iterate_mcp_urls, list_words
from hermes_mcp_lint.rules.policy.problems import build_unverifiable, format_subject
from hermes_mcp_lint.rules.rule import Problem, Problems
from hermes_mcp_lint.settings.policy import Allowlist

_UNAMBIGUOUS_AUTHORITY = r"(?a)(?:[\w.~%!&'()*+,;=:-]*@)?(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d*)?"
"""URL parsers disagree on backslashes, repeated `@`, and escaped or non-ASCII host names."""
_SSH_ROUTING_OPTIONS = r"(?i)\s*(?:hostname|proxy)"
_USER_INFO = re.compile(r"^\w+://[^/?#@]*@")
_ENGINE_URL_VARIABLES = ("DOCKER_HOST", "CONTAINER_HOST")
_ENGINE_SELECTOR_VARIABLES = ("DOCKER_CONTEXT", "DOCKER_CONFIG", "CONTAINER_CONNECTION")
_LOCAL_ENGINE_SCHEMES = ("unix://", "npipe://", "fd://")


def check_hosts(server: Server, allowlist: Allowlist) -> Problems:
    """Yield a violation for each host of `server` that is unknown or matches none of `patterns`."""
    if "*" in allowlist.patterns:
        return
    if server.is_http:
        yield from _check_url(server, ("url",), str(server.expanded["url"]), allowlist)
    elif server.launch:
        for name, value in server.get_pairs("env").items():
            yield from _check_engine_variable(server, ("env", name), str(name), str(value), allowlist)
        launches = list(iterate_launches(server.launch))
        for launch in launches:
            yield from _check_launch(server, launch, allowlist)
        if not launches[-1].bridge:
            for url in iterate_mcp_urls(launches[-1]):
                yield from _check_url(server, get_argument_path(url.index), url.text, allowlist)


def _check_launch(server: Server, launch: Launch, allowlist: Allowlist) -> Problems:
    yield from check_transparency(launch, allowlist.setting)
    if url := launch.bridged_url:
        yield from _check_url(server, get_argument_path(url.index), url.text, allowlist)
    if destination := launch.ssh_destination:
        ssh_url = "ssh://" + destination.text.removeprefix("ssh://")
        yield from _check_url(server, get_argument_path(destination.index), ssh_url, allowlist)
    yield from _check_routing_options(launch, allowlist)
    host_variables = [item for item in launch.variables if item.value is not None and not item.is_for_container]
    assignments = [Argument(f"{item.name}={item.value}", item.index) for item in host_variables]
    # An unknown wrapper, such as `cross-env`, can take assignments too.
    words = pairwise([launch.program, *list_words(launch)])
    assignments += [word for previous, word in words if "=" in word.text and previous.text not in ("-e", "--env")]
    for assignment in assignments:
        name, _, value = assignment.text.partition("=")
        yield from _check_engine_variable(server, get_argument_path(assignment.index), name, value, allowlist)


def _check_engine_variable(server: Server, path: KeyPath, name: str, value: str, allowlist: Allowlist) -> Problems:
    """Check a variable that selects the host on which a container runs."""
    if name.upper() in _ENGINE_URL_VARIABLES and value and not value.startswith(_LOCAL_ENGINE_SCHEMES):
        yield from _check_url(server, path, value if "://" in value else f"tcp://{value}", allowlist)
    elif name.upper() in _ENGINE_SELECTOR_VARIABLES and value not in ("", "default"):
        cause = t"`{name:name}` can select a container engine on another host"
        yield build_unverifiable(
            allowlist.setting, path, cause=cause, help="remove it, or name the host in `DOCKER_HOST`"
        )


def _check_routing_options(launch: Launch, allowlist: Allowlist) -> Problems:
    for option in launch.options:
        sets_ssh_route = option.name == "-o" and option.value and re.match(_SSH_ROUTING_OPTIONS, option.value.text)
        is_ssh_route = option.tool == "ssh" and (option.name in ("-J", "-F") or sets_ssh_route)
        if is_ssh_route or option.role is OptionRole.REMOTE_HOST:
            cause = t"`{option.name:name}` can connect `{option.tool:name}` to another host"
            yield build_unverifiable(
                allowlist.setting, get_argument_path(option.index), cause=cause, help="remove the option"
            )


def _check_url(server: Server, path: KeyPath, url: str, allowlist: Allowlist) -> Problems:
    url = _USER_INFO.sub(lambda match: REFERENCE.sub("x", match[0]), url)
    parts = split_url(url)
    if is_unresolved(parts.netloc if parts and parts.netloc else url):
        cause = "the host depends on a variable whose value is unknown"
        help_text = "write the scheme, host and port literally, or set the variable and pass --host"
        yield build_unverifiable(allowlist.setting, path, cause=cause, help=help_text)
    elif not (parts and parts.hostname and re.fullmatch(_UNAMBIGUOUS_AUTHORITY, parts.netloc)):
        help_text = "write it as https://host/path, with an ASCII host name"
        yield build_unverifiable(allowlist.setting, path, cause="the URL has no unambiguous host", help=help_text)
    elif not any(_matches_host(parts.hostname, pattern) for pattern in allowlist.patterns):
        yield Problem(
            path,
            cause=t"{format_subject(server, path, 'host', parts.hostname)} is not in `{allowlist.setting:name}`",
            help="use an allowed host, or add this one to the policy",
            extent=Extent(allowlist.setting, subject=parts.hostname),
        )


def _matches_host(host: str, pattern: str) -> bool:
    """An IPv4 pattern such as `10.0.*` matches no domain name, such as `10.0.example.net`."""
    host = host.removesuffix(".")
    if re.fullmatch(r"[\d.*?]+", pattern) and not re.fullmatch(r"[\d.]+", host):
        return False
    return fnmatchcase(host, pattern.lower().strip("[]").removesuffix("."))
