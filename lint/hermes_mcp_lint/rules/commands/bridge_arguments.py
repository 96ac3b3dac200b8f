"""Arguments with which a stdio bridge cannot connect to its remote server."""

import re
from itertools import pairwise

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import (
    Argument,
    Launch,
    get_argument_path,
)
from hermes_mcp_lint.hermes.launchers.usage import get_usage
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch, is_literal_argument
from hermes_mcp_lint.rules.patches import (
    InsertItems,
    RemoveValue,
    SetValue,
    SuggestedFix,
    suggest_manual_fix,
    suggest_unsafe_fix,
)
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import is_placeholder

_EXIT = "the bridge exits at start-up"
_MCP_REMOTE = get_usage("mcp-remote")


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None or launch.bridge is None or launch.is_opaque:
        return
    url = launch.bridged_url
    if url is None and launch.bridge != "mcp-remote":
        return  # The other bridges can also read the URL from a variable.
    if url is None:
        yield Problem(
            ("args",) if server.arguments else ("command",),
            cause=t"{launch.bridge:public} receives no URL",
            consequence=_EXIT,
            help="add the remote server's URL to `args`",
            expected_in=Illustration.EXAMPLE,
        )
    elif not _is_valid_url(url.text):
        yield _build_url_problem(server, launch, url)
    elif launch.bridge == "mcp-remote":
        yield from _check_url_position(server, launch, url)
        yield from _check_plain_http(launch, url)
        yield from _check_option_values(launch)
    elif launch.bridge == "mcp-proxy":
        yield from _check_proxy_transport(launch, url)


def _is_valid_url(text: str) -> bool:
    """Return False only if `text` is certainly not an HTTP URL with a host."""
    if is_unresolved(text) or text.startswith("$") or is_placeholder(text):
        return True
    parts = split_url(text)
    if parts is None or parts.scheme not in ("http", "https"):
        return False
    return bool(parts.hostname) and " " not in parts.netloc and parts.hostname not in ("http", "https")


def _build_url_problem(server: Server, launch: Launch, url: Argument) -> Problem:
    path = get_argument_path(url.index)
    fixes: tuple[SuggestedFix, ...] = ()
    if is_literal_argument(server, url.index, url.text) and re.fullmatch(r"[\w-]+(\.[a-z\d-]+)+/\S*", url.text):
        fixes = (suggest_unsafe_fix("Add https://", SetValue(path, f"https://{url.text}")),)
    return Problem(
        path,
        cause=t"{launch.bridge:public} reads this argument as the URL, but it is not a valid http or https URL",
        consequence="the connection fails",
        help="write it as https://host/path",
        fixes=fixes,
    )


def _check_url_position(server: Server, launch: Launch, url: Argument) -> Problems:
    """mcp-remote removes its header options, then takes the first argument as the URL."""
    arguments = launch.server_arguments
    position = 0
    while position < len(arguments) and arguments[position].text in _MCP_REMOTE.options_before_url:
        position += 2
    if launch.container or position >= len(arguments) or arguments[position] == url:
        return
    first = arguments[position]
    fixes: tuple[SuggestedFix, ...] = ()
    if first.index != url.index:
        insertion = InsertItems(("args", first.index), [server.raw["args"][url.index]])
        fixes = (suggest_unsafe_fix("Move the URL", insertion, RemoveValue(("args", url.index))),)
    yield Problem(
        get_argument_path(first.index),
        cause="mcp-remote reads its first argument as the URL",
        consequence=_EXIT,
        help="move the URL before this option",
        severity="warning",
        fixes=fixes,
    )


def _check_plain_http(launch: Launch, url: Argument) -> Problems:
    parts = split_url(url.text)
    if parts is None or parts.scheme != "http" or is_unresolved(parts.netloc) or is_placeholder(url.text):
        return
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or "--allow-http" in launch.argument_texts:
        return
    fixes: tuple[SuggestedFix, ...] = ()
    if launch.script is None:
        insertion = InsertItems(("args", launch.server_arguments[-1].index + 1), ["--allow-http"])
        fixes = (suggest_manual_fix("Add `--allow-http`", insertion),)
    yield Problem(
        get_argument_path(url.index),
        cause="mcp-remote rejects plain HTTP to any host but localhost",
        consequence=_EXIT,
        help="use https://, or add `--allow-http` on a trusted network",
        fixes=fixes,
    )


def _check_option_values(launch: Launch) -> Problems:
    for option, value in pairwise(launch.server_arguments):
        if option.text == "--header" and not re.match(r"\$|[\w-]+:", value.text):
            yield Problem(
                get_argument_path(value.index),
                cause="mcp-remote ignores a header that does not start with a name and a colon",
                help="write the header as one argument, `Name:value`",
                severity="warning",
            )
        elif option.text == "--transport" and value.text not in _MCP_REMOTE.transports and "$" not in value.text:
            yield Problem(
                get_argument_path(value.index),
                cause="mcp-remote ignores this `--transport` value",
                help="use http-first, sse-first, http-only or sse-only",
                severity="info",
            )


def _check_proxy_transport(launch: Launch, url: Argument) -> Problems:
    has_transport = any(text.startswith("--transport") for text in launch.argument_texts)
    if not has_transport and url.text.partition("?")[0].rstrip("/").endswith("/mcp"):
        yield Problem(
            get_argument_path(url.index),
            cause="mcp-proxy uses SSE by default, but this path suggests Streamable HTTP",
            help="add `--transport=streamablehttp`, or set `url` and remove the bridge",
            severity="info",
        )


RULE = Rule(
    "bridge-arguments",
    "A stdio bridge cannot use its URL or options",
    "mcp-remote, mcp-proxy and supergateway need a complete URL. mcp-remote takes it as the first argument, requires "
    "`--allow-http` for plain HTTP to another host, and ignores a malformed `--header`.",
    bad="command: npx\nargs: [-y, mcp-remote, files.example.com/mcp]",
    good="command: npx\nargs: [-y, mcp-remote, https://files.example.com/mcp]",
    check_server=check_server,
    supersedes=("relative-path",),
)
