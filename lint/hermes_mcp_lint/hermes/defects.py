"""Finds the values of an entry that keep Hermes from using the server. An unresolved `${VAR}` is not a defect."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.urls import find_url_defect
from hermes_mcp_lint.hermes.variables import REFERENCE, is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker

type Effect = Literal["fails", "stalls", "drops", "no-tools", "calls-fail"]
type Topic = Literal["value", "transport", "url", "tls", "whitespace", "tilde"]

HEADER_NAME = r"[\w!#$%&'*+.^`|~-]+"
_MAX_PORT = 65535
_MAX_COST_UNIT_LENGTH = 32
_BOOLEAN_WORDS = {"true", "false", "yes", "no", "on", "off", "y", "n", "0", "1"}
_PASSPHRASE_INDEX = 2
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
    reason: Text = ""
    help: str = ""
    conflicts_with: KeyPath = ()

    @property
    def consequence(self) -> str:
        return _CONSEQUENCES[self.effect]


def find_defects(entry: dict[Any, Any], config: dict[str, Any], version: VersionTracker) -> Iterator[ServerDefect]:
    """Yield the defects of the expanded `entry`. `config` is the part of it that has an effect on `version`."""
    yield from _find_common_defects(config, version, auth=entry.get("auth"))
    yield from _find_http_defects(config, version) if "url" in entry else _find_stdio_defects(config, version)


def _build_nul_defect(path: KeyPath) -> ServerDefect:
    return ServerDefect(
        path, reason=t"a value in `{path[0]:public}` contains a NUL character", help="remove the character"
    )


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


def get_mapping(config: dict[str, Any], key: str) -> dict[Any, Any]:
    """Return `config[key]` if it is a mapping, otherwise an empty one."""
    value = config.get(key)
    return value if isinstance(value, dict) else {}


def _find_common_defects(config: dict[str, Any], version: VersionTracker, *, auth: Any) -> Iterator[ServerDefect]:
    if config.get("tools") and not isinstance(config["tools"], dict):
        yield ServerDefect(("tools",), effect="no-tools")
    if auth and not isinstance(auth, str):
        yield ServerDefect(("auth",), effect="stalls")
    for key in ("sampling", "elicitation"):
        if not isinstance(config.get(key, {}), dict):
            yield ServerDefect((key,), effect="stalls")
    if config.get("timeout") is not None and not _is_positive(config["timeout"]):
        yield ServerDefect(("timeout",), effect="calls-fail")
    if "connect_timeout" in config and not _is_valid_connect_timeout(config["connect_timeout"], version):
        yield ServerDefect(("connect_timeout",))
    if "keepalive_interval" in config and not _is_valid_interval(config["keepalive_interval"], version):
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
                reason = "a cost must be a non-negative number, `[min, max]`, or a mapping with `credits`"
                help_text = "write numbers without quotes or variables"
                yield ServerDefect(("tool_costs", name), reason=reason, help=help_text)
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


def _find_stdio_defects(config: dict[str, Any], version: VersionTracker) -> Iterator[ServerDefect]:
    command = config.get("command")
    if not command or not str(command).strip():
        yield ServerDefect(("command",) if "command" in config else (), topic="transport")
    elif not isinstance(command, str):
        yield ServerDefect(("command",))
    yield from _find_args_defects(config.get("args", []), version)
    yield from _find_env_defects(config.get("env"))
    yield from _find_cwd_defects(config.get("cwd"), version)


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
            yield _build_nul_defect(("args", index))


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
            yield _build_nul_defect(path)


def _find_cwd_defects(cwd: Any, version: VersionTracker) -> Iterator[ServerDefect]:
    if isinstance(cwd, str) and cwd.startswith("~"):
        yield ServerDefect(("cwd",), topic="tilde")
    elif cwd and not isinstance(cwd, str):
        yield ServerDefect(("cwd",))
    elif not cwd and cwd is not None and version.resolve_change(changes.EMPTY_CWD_FAILS):
        yield ServerDefect(("cwd",), reason="`cwd` is empty", help="name a directory, or remove `cwd`")


def _find_http_defects(config: dict[str, Any], version: VersionTracker) -> Iterator[ServerDefect]:
    if not isinstance(config["url"], str | None):
        yield ServerDefect(("url",))
    elif url_defect := find_url_defect(config["url"] or "", version):
        reason, help_text = url_defect
        yield ServerDefect(("url",), topic="url", reason=reason, help=help_text)
    request_defects = [
        *_find_header_defects(config.get("headers"), version),
        *_find_identity_header_defects(config),
        *_find_tls_defects(config),
    ]
    for defect in request_defects:
        is_stalled = defect.topic != "whitespace" and version.resolve_change(changes.PREFLIGHT)
        yield defect._replace(effect="stalls") if is_stalled else defect
    if config.get("strict_redirect_headers") and config.get("transport") == "sse":
        reason = "`strict_redirect_headers` cannot be used with `transport: sse`"
        yield ServerDefect(("strict_redirect_headers",), reason=reason, help="remove one of the two")
    port = get_mapping(config, "oauth").get("redirect_port", 0)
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


def _find_identity_header_defects(config: dict[str, Any]) -> Iterator[ServerDefect]:
    """Hermes ignores an incomplete `identity_header`, and one that `headers` overrides."""
    identity = get_mapping(config, "identity_header")
    name = identity.get("name")
    source = str(identity.get("value_from") or "static").strip().lower()
    value = {"static": identity.get("value"), "profile": "default"}.get(source)
    if not (isinstance(name, str) and name.strip() and isinstance(value, str) and value.strip()):
        return
    if is_unresolved(name) or name.strip().lower() in (str(key).lower() for key in get_mapping(config, "headers")):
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
        reason: Text = "a header name may contain only ASCII letters, digits and hyphens"
        return ServerDefect(
            name_path, reason=reason, help="write it as `Name: value`" if is_key else "correct the name"
        )
    if not value.isascii():
        subject = t"the header `{name:name}`" if is_key else t"a header value"
        reason = t"{subject} contains a non-ASCII character"
        return ServerDefect(value_path, reason=reason, help="retype it, or percent-encode the character")
    if "\0" in value:
        return _build_nul_defect(value_path)
    if value != value.strip() or "\n" in value or "\r" in value:
        return ServerDefect(value_path, topic="whitespace")
    return None


def _find_tls_defects(config: dict[str, Any]) -> Iterator[ServerDefect]:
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
        reason = "Hermes cannot combine a CA path in `ssl_verify` with `client_cert`"
        help_text = "remove `ssl_verify`, and set SSL_CERT_FILE to the CA bundle in Hermes's .env"
        yield ServerDefect(("client_cert",), topic="tls", reason=reason, help=help_text, conflicts_with=("ssl_verify",))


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
        reason = "a `client_cert` list must have two or three items"
        help_text = "write one path, `[cert, key]` or `[cert, key, passphrase]`"
        yield ServerDefect(("client_cert",), topic="tls", reason=reason, help=help_text)
    for index, item in enumerate(items[: _PASSPHRASE_INDEX + 1]):
        is_valid = isinstance(item, str) if index == _PASSPHRASE_INDEX else _is_path(item)
        if not is_valid:
            yield ServerDefect(("client_cert", index))


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())
