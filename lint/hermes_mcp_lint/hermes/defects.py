"""Finds the values of an entry that keep Hermes from using the server. An unresolved `${VAR}` is not a defect."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from hermes_mcp_lint.document.nodes import KeyPath

if TYPE_CHECKING:
    from hermes_mcp_lint.hermes.server import Server
from typing import TYPE_CHECKING

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker

if TYPE_CHECKING:
    from hermes_mcp_lint.hermes.server import Server
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hermes_mcp_lint.hermes.server import Server
import re
from typing import TYPE_CHECKING

from hermes_mcp_lint.hermes.urls import find_url_defect

if TYPE_CHECKING:
    from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import REFERENCE

type Effect = Literal["fails", "stalls", "drops", "no-tools", "calls-fail"]
type Topic = Literal["value", "transport", "url", "tls", "whitespace", "tilde"]

_CONSEQUENCES: dict[Effect, str] = {
    "fails": "the server fails to start",
    "stalls": "the server never connects",
    "drops": "the connection closes immediately",
    "no-tools": "none of the server's tools is registered",
    "calls-fail": "the tools register but every call fails",
}


class ServerDefect(NamedTuple):
    """`topic` selects the rule that reports the defect. Without a `reason`, that rule derives one from the schema."""

    path: KeyPath
    effect: Effect = "fails"
    topic: Topic = "value"
    reason: str = ""
    help: str = ""
    conflicts_with: KeyPath = ()

    @property
    def consequence(self) -> str:
        return _CONSEQUENCES[self.effect]


def build_nul_defect(path: KeyPath) -> ServerDefect:
    return ServerDefect(path, reason=f"a value in `{path[0]}` contains a NUL character", help="remove the character")


def parse_number(value: Any) -> float | None:
    """Return `float(value)`, or None if the conversion raises."""
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return None


def coerce_mapping(value: Any) -> dict[Any, Any] | None:
    """Return `dict(value or {})`, which also accepts a list of pairs, or None if the conversion raises."""
    try:
        return dict(value or {})
    except TypeError, ValueError:
        return None


__all__ = ["HEADER_NAME", "ServerDefect", "coerce_mapping", "find_defects", "parse_number"]


def find_defects(server: Server) -> Iterator[ServerDefect]:
    if not server.is_mapping:
        yield ServerDefect(())
        return
    yield from find_common_defects(server)
    yield from find_http_defects(server) if server.is_http else find_stdio_defects(server)


_MAX_COST_UNIT_LENGTH = 32


def find_common_defects(server: Server) -> Iterator[ServerDefect]:
    config = server.effective_config
    if config.get("tools") and not isinstance(config["tools"], dict):
        yield ServerDefect(("tools",), effect="no-tools")
    if server.expanded.get("auth") and not isinstance(server.expanded["auth"], str):
        yield ServerDefect(("auth",), effect="stalls")
    for key in ("sampling", "elicitation"):
        if not isinstance(config.get(key, {}), dict):
            yield ServerDefect((key,), effect="stalls")
    if config.get("timeout") is not None and not _is_positive(config["timeout"]):
        yield ServerDefect(("timeout",), effect="calls-fail")
    if "connect_timeout" in config and not _is_valid_connect_timeout(config["connect_timeout"], server.version):
        yield ServerDefect(("connect_timeout",))
    if "keepalive_interval" in config and not _is_valid_interval(config["keepalive_interval"], server.version):
        yield ServerDefect(("keepalive_interval",), effect="drops")
    yield from _find_cost_defects(config)


def _is_positive(value: Any) -> bool:
    return isinstance(value, int | float) and value > 0


def _is_valid_connect_timeout(timeout: Any, version: VersionTracker) -> bool:
    if timeout is None:
        return not version.resolve_change(changes.NEEDS_CONNECT_TIMEOUT)
    return _is_positive(timeout)


def _is_valid_interval(interval: Any, version: VersionTracker) -> bool:
    if interval is None:
        return version.resolve_change(changes.KEEPALIVE_OPTIONAL)
    return parse_number(interval) is not None or is_unresolved(interval)


def _find_cost_defects(config: dict[str, Any]) -> Iterator[ServerDefect]:
    """Hermes skips a server with a malformed `tool_costs`, `spend_limit` or `cost_unit`."""
    costs = config.get("tool_costs")
    if isinstance(costs, dict):
        for name, cost in costs.items():
            if not _is_valid_cost(cost.get("credits") if isinstance(cost, dict) else cost):
                yield ServerDefect(
                    ("tool_costs", name),
                    reason="a cost must be a non-negative number, `[min, max]`, or a mapping with `credits`",
                    help="write numbers without quotes or variables",
                )
    elif costs is not None:
        yield ServerDefect(("tool_costs",))
    if config.get("spend_limit") is not None and not _is_valid_amount(config["spend_limit"]):
        yield ServerDefect(("spend_limit",))
    unit = config.get("cost_unit")
    is_valid_unit = isinstance(unit, str) and 0 < len(unit.strip()) <= _MAX_COST_UNIT_LENGTH
    if unit is not None and not is_valid_unit and not is_unresolved(unit):
        yield ServerDefect(("cost_unit",))


def _is_valid_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < float("inf")


def _is_valid_cost(cost: Any) -> bool:
    match cost:
        case [minimum, maximum]:
            return _is_valid_amount(minimum) and _is_valid_amount(maximum)
    return _is_valid_amount(cost)


def find_stdio_defects(server: Server) -> Iterator[ServerDefect]:
    config = server.effective_config
    command = config.get("command")
    if not command or not str(command).strip():
        yield ServerDefect(("command",) if "command" in config else (), topic="transport")
    elif not isinstance(command, str):
        yield ServerDefect(("command",))
    yield from _find_args_defects(config.get("args", []), server.version)
    yield from _find_env_defects(config.get("env"))
    yield from _find_cwd_defects(config.get("cwd"), server.version)


def _find_args_defects(args: Any, version: VersionTracker) -> Iterator[ServerDefect]:
    if not isinstance(args, list):
        is_unpacked = isinstance(args, str | dict) and version.resolve_change(changes.ARGS_UNPACKED)
        if not is_unpacked or version.resolve_change(changes.ARGS_CHECKED):
            yield ServerDefect(("args",))
        return
    for index, argument in enumerate(args):
        if not isinstance(argument, str):
            yield ServerDefect(("args", index))
        elif "\0" in argument:
            yield build_nul_defect(("args", index))


def _find_env_defects(env: Any) -> Iterator[ServerDefect]:
    variables = coerce_mapping(env)
    if variables is None:
        yield ServerDefect(("env",))
        return
    for name, value in variables.items():
        path = ("env", name) if isinstance(env, dict) else ("env",)
        if not isinstance(name, str) or not isinstance(value, str) or "=" in name:
            yield ServerDefect(path)
        elif "\0" in name or "\0" in value:
            yield build_nul_defect(path)


def _find_cwd_defects(cwd: Any, version: VersionTracker) -> Iterator[ServerDefect]:
    if isinstance(cwd, str) and cwd.startswith("~"):
        yield ServerDefect(("cwd",), topic="tilde")
    elif cwd and not isinstance(cwd, str):
        yield ServerDefect(("cwd",))
    elif not cwd and cwd is not None and version.resolve_change(changes.EMPTY_CWD_FAILS):
        yield ServerDefect(("cwd",), reason="`cwd` is empty", help="name a directory, or remove `cwd`")


HEADER_NAME = r"[\w!#$%&'*+.^`|~-]+"
_MAX_PORT = 65535


def find_http_defects(server: Server) -> Iterator[ServerDefect]:
    config = server.effective_config
    if not isinstance(config["url"], str | None):
        yield ServerDefect(("url",))
    elif url_defect := find_url_defect(config["url"] or "", server.version):
        reason, help_text = url_defect
        yield ServerDefect(("url",), topic="url", reason=reason, help=help_text)
    request_defects = [
        *_find_header_defects(config.get("headers"), server.version),
        *_find_identity_header_defects(server),
        *find_tls_defects(config),
    ]
    for defect in request_defects:
        is_stalled = defect.topic != "whitespace" and server.version.resolve_change(changes.PREFLIGHT)
        yield defect._replace(effect="stalls") if is_stalled else defect
    if config.get("strict_redirect_headers") and server.transport == "sse":
        reason = "`strict_redirect_headers` cannot be used with `transport: sse`"
        yield ServerDefect(("strict_redirect_headers",), reason=reason, help="remove one of the two")
    port = server.get_section("oauth").get("redirect_port", 0)
    port_number = parse_number(port)
    if not is_unresolved(port) and (port_number is None or not 0 <= port_number < _MAX_PORT + 1):
        yield ServerDefect(("oauth", "redirect_port"))


def _find_header_defects(headers: Any, version: VersionTracker) -> Iterator[ServerDefect]:
    pairs = coerce_mapping(headers)
    if pairs is None or (pairs and not isinstance(headers, dict) and version.resolve_change(changes.HEADER_PAIRS_FAIL)):
        yield ServerDefect(("headers",))
        return
    for name, value in pairs.items():
        path = ("headers", name) if isinstance(headers, dict) else ("headers",)
        if defect := _check_header(name, value, name_path=path, value_path=path):
            yield defect


def _find_identity_header_defects(server: Server) -> Iterator[ServerDefect]:
    """Hermes ignores an incomplete `identity_header`, and one that `headers` overrides."""
    identity = server.get_section("identity_header")
    name = identity.get("name")
    source = str(identity.get("value_from") or "static").strip().lower()
    value = {"static": identity.get("value"), "profile": "default"}.get(source)
    if not (isinstance(name, str) and name.strip() and isinstance(value, str) and value.strip()):
        return
    if is_unresolved(name) or name.strip().lower() in (str(key).lower() for key in server.get_section("headers")):
        return
    name_path = ("identity_header", "name")
    value_path = ("identity_header", "value")
    if defect := _check_header(name.strip(), value, name_path=name_path, value_path=value_path):
        yield defect


def _check_header(name: Any, value: Any, *, name_path: KeyPath, value_path: KeyPath) -> ServerDefect | None:
    if not isinstance(name, str) or not isinstance(value, str):
        return ServerDefect(value_path)
    is_key = name_path == ("headers", name)  # Any other `name` is a value, which can come from a variable.
    if not name.isascii() or not (name.replace("-", "").isalnum() or re.fullmatch(HEADER_NAME, name)):
        reason = "a header name may contain only ASCII letters, digits and hyphens"
        return ServerDefect(
            name_path, reason=reason, help="write it as `Name: value`" if is_key else "correct the name"
        )
    if not value.isascii():
        subject = f"the header `{name}`" if is_key else "a header value"
        reason = f"{subject} contains a non-ASCII character"
        return ServerDefect(value_path, reason=reason, help="retype it, or percent-encode the character")
    if "\0" in value:
        return build_nul_defect(value_path)
    if value != value.strip() or "\n" in value or "\r" in value:
        return ServerDefect(value_path, topic="whitespace")
    return None


_BOOLEAN_WORDS = {"true", "false", "yes", "no", "on", "off", "y", "n", "0", "1"}
_PASSPHRASE_INDEX = 2


def find_tls_defects(config: dict[str, Any]) -> Iterator[ServerDefect]:
    certificate = config.get("client_cert")
    yield from _find_verify_defects(config.get("ssl_verify"), has_certificate=certificate is not None)
    if config.get("client_key") is not None:
        yield from _find_key_defects(config["client_key"], certificate)
    if isinstance(certificate, list):
        yield from _find_certificate_list_defects(certificate)
    elif certificate is not None and not _is_path(certificate):
        yield ServerDefect(("client_cert",))


def _find_verify_defects(verify: Any, *, has_certificate: bool) -> Iterator[ServerDefect]:
    if not isinstance(verify, bool | str | None):
        yield ServerDefect(("ssl_verify",))
    if not isinstance(verify, str) or not verify:
        return
    if verify.strip().lower() in _BOOLEAN_WORDS:
        reason = "`ssl_verify` is a string here, which Hermes takes as the path of a CA bundle"
        yield ServerDefect(("ssl_verify",), reason=reason, help="write `true`, without quotes or a variable")
        return
    if verify.startswith("~"):
        reason = "Hermes does not expand `~` in `ssl_verify`"
        yield ServerDefect(("ssl_verify",), topic="tls", reason=reason, help="write `${HOME}` or the full path")
    if has_certificate and not REFERENCE.fullmatch(verify):  # A single reference may expand to an empty string.
        yield ServerDefect(
            ("client_cert",),
            topic="tls",
            reason="Hermes cannot combine a CA path in `ssl_verify` with `client_cert`",
            help="remove `ssl_verify`, and set SSL_CERT_FILE to the CA bundle in Hermes's .env",
            conflicts_with=("ssl_verify",),
        )


def _find_key_defects(key: Any, certificate: Any) -> Iterator[ServerDefect]:
    path = ("client_key",)
    if certificate is None:
        yield ServerDefect(path, topic="tls", reason="`client_key` has no `client_cert`", help="add `client_cert`")
    elif isinstance(certificate, list):
        reason = "`client_key` is set although `client_cert` is a list"
        yield ServerDefect(path, topic="tls", reason=reason, help="keep either the list or `client_key`")
    elif not _is_path(key):
        yield ServerDefect(path)


def _find_certificate_list_defects(items: list[Any]) -> Iterator[ServerDefect]:
    if len(items) not in (2, 3):
        yield ServerDefect(
            ("client_cert",),
            topic="tls",
            reason="a `client_cert` list must have two or three items",
            help="write one path, `[cert, key]` or `[cert, key, passphrase]`",
        )
    for index, item in enumerate(items[: _PASSPHRASE_INDEX + 1]):
        is_valid = isinstance(item, str) if index == _PASSPHRASE_INDEX else _is_path(item)
        if not is_valid:
            yield ServerDefect(("client_cert", index))


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())
