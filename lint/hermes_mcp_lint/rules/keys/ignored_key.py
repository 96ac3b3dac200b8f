from collections.abc import Iterator
from typing import Any

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.defects import coerce_mapping
from hermes_mcp_lint.hermes.schema import Schema, get_server_schema, get_supported_keys
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.patches import SetValue, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import is_credential_name

_CONNECTION_KEYS = ("client_cert", "strict_redirect_headers", "identity_header", "redirect_uri")


def check_server(server: Server, deployment: Deployment) -> Problems:
    # An entry with both transports or none is reported by `conflicting-transport` or `missing-transport`.
    has_one_transport = ("command" in server.expanded) != server.is_http
    for path, value, schema in _iterate_known_keys(server):
        match server.get_ignore_reason(path[-1], schema):
            case "version":
                yield _describe_unsupported_key(server, path, value, schema)
            case "no-oauth" if "auth" in server.expanded or not deployment.is_partial:
                yield _describe_unused_oauth(server, value)
            case "transport" if has_one_transport:
                yield _describe_other_transport_key(server, deployment, path, value)
    if has_one_transport:
        yield from _check_transport_value(server)
        yield from _check_auth_value(server, deployment)
    if not deployment.is_partial:
        yield from _check_identity_header(server)
        yield from _check_spend_limit(server)


def _iterate_known_keys(server: Server) -> Iterator[tuple[KeyPath, Any, Schema]]:
    """Yield the path, value and schema of each key that is neither a defect nor reported by `unknown-key`."""
    schemas = get_server_schema()["properties"]
    for key, value in server.expanded.items():
        if key not in schemas or "x-unread" in schemas[key] or (key,) in server.defects_by_path:
            continue
        yield (key,), value, schemas[key]
        if key in ("oauth", "sampling"):
            nested_schemas = get_supported_keys(schemas[key])
            for nested_key, nested_value in server.get_section(key).items():
                if nested_key in nested_schemas:
                    yield (key, nested_key), nested_value, nested_schemas[nested_key]


def _describe_unsupported_key(server: Server, path: KeyPath, value: Any, schema: Schema) -> Problem:
    first_version = schema.get("x-since", changes.SSE_USES_TLS_KEYS.first_with)
    severity: Severity = "error" if _is_required(server, path[-1], value) else "info"
    consequence = "it is ignored"
    if path == ("spend_limit",) and value:
        severity = "warning"
        consequence = "no limit is enforced"
    return Problem(
        path,
        cause=t"{format_key_path(path)} requires Hermes {first_version:public}",
        consequence=consequence,
        help=t"upgrade Hermes, or set --hermes-version if you run {first_version:public} or later",
        severity=severity,
        on_key=True,
    )


def _is_required(server: Server, key: str, value: Any) -> bool:
    """Return whether the unsupported `key` is a protection, or a setting that the server depends on."""
    if key == "cwd":
        return bool(value) and server.launch is not None and server.launch.depends_on_working_directory
    if key == "trust":
        return value is not None and str(value).strip().lower() != "full"
    if key == "ssl_verify":
        return isinstance(value, str)
    return bool(value) and key in _CONNECTION_KEYS


def _describe_unused_oauth(server: Server, value: Any) -> Problem:
    is_login_required = bool(value) and not _has_credential(server.expanded.get("headers"))
    fixes = (suggest_unsafe_fix("Add `auth: oauth`", SetValue(("auth",), "oauth")),)
    return Problem(
        ("oauth",),
        cause="`oauth` is ignored without `auth: oauth`",
        consequence="Hermes does not log in",
        help="add `auth: oauth`",
        severity="error" if is_login_required else "info",
        fixes=fixes if is_login_required else (),
        on_key=True,
    )


def _describe_other_transport_key(server: Server, deployment: Deployment, path: KeyPath, value: Any) -> Problem:
    credential_key = "headers" if server.is_http else "env"
    cause = t"{format_key_path(path)} is ignored in an entry with `{_get_transport_key(server):public}`"
    may_have_other_credential = deployment.is_partial or server.expanded.get(credential_key) or server.uses_oauth
    if may_have_other_credential or not _has_credential(value):
        return Problem(path, cause=cause, help="remove it", severity="info", on_key=True)
    return Problem(
        path,
        cause=cause,
        consequence="the server receives no credential",
        help=t"pass the credential in `{credential_key:public}`",
        severity="warning",
        on_key=True,
    )


def _get_transport_key(server: Server) -> str:
    return "url" if server.is_http else "command"


def _has_credential(pairs: Any) -> bool:
    return any(is_credential_name(str(name)) for name in coerce_mapping(pairs) or ())


def _check_transport_value(server: Server) -> Problems:
    transport = server.effective_config.get("transport")
    if transport and (transport == "stdio") == server.is_http:
        yield Problem(
            ("transport",),
            cause=t"`{_get_transport_key(server):public}` selects the transport",
            consequence="`transport` is ignored",
            help="remove it",
            severity="info",
        )


def _check_auth_value(server: Server, deployment: Deployment) -> Problems:
    auth = server.effective_config.get("auth")
    if isinstance(auth, str) and auth.strip().lower() not in ("", "none", "oauth") and not auth.startswith("${"):
        yield Problem(
            ("auth",),
            cause="`auth` supports only the value `oauth`",
            consequence="this value sends no credential",
            help="write `auth: oauth`, or pass the credential in `headers`",
            severity="info" if deployment.is_partial or server.effective_config.get("headers") else "error",
        )


def _check_identity_header(server: Server) -> Problems:
    header = server.get_section("identity_header")
    has_value = header.get("value") or str(header.get("value_from")).strip().lower() == "profile"
    if header and not (header.get("name") and has_value):
        yield Problem(
            ("identity_header",),
            cause="`identity_header` is incomplete",
            consequence="no header is sent",
            help="set `name`, and either `value` or `value_from: profile`",
            on_key=True,
        )


def _check_spend_limit(server: Server) -> Problems:
    if not server.effective_config.get("spend_limit") or server.fatal_defect:
        return
    if not any(map(_is_positive_cost, server.get_section("tool_costs").values())):
        yield Problem(
            ("spend_limit",),
            cause="`tool_costs` has no positive cost",
            consequence="`spend_limit` is never reached",
            help="add the cost of each paid tool to `tool_costs`",
            severity="warning",
            expected_in=Illustration.SNIPPET,
            on_key=True,
        )


def _is_positive_cost(cost: Any) -> bool:
    """Test a valid `cost`: a non-negative number, `[min, max]`, or a mapping with either under `credits`."""
    amount = cost["credits"] if isinstance(cost, dict) else cost
    return any(amount) if isinstance(amount, list) else bool(amount)


RULE = Rule(
    name="ignored-key",
    summary="A supported key has no effect in this entry",
    reason="The key belongs to the other transport, requires another key (`auth: oauth` for `oauth`, `tool_costs` "
    "for `spend_limit`), or is newer than the target version. The severity is info unless the key is a protection "
    "or the server depends on it.",
    bad="url: https://files.example.com/mcp\noauth:\n  client_id: hermes",
    good="url: https://files.example.com/mcp\nauth: oauth\noauth:\n  client_id: hermes",
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
)
