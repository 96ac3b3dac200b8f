import re
from collections.abc import Iterator
from typing import Any

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, format_key_path
from hermes_mcp_lint.core.text import normalize_name
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.schema import get_server_schema
from hermes_mcp_lint.hermes.server import Server, parse_bool_like
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.keys.credential_keys import format_credential_help, is_credential_key
from hermes_mcp_lint.rules.keys.key_spellings import PLATFORM_KEY_PREFIXES, TRANSPORT_PATHS, find_intended_path
from hermes_mcp_lint.rules.patches import (
    MoveValue,
    Patch,
    RemoveValue,
    RenameKey,
    SetValue,
    SuggestedFix,
    suggest_fix,
    suggest_unsafe_fix,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import is_placeholder

PROTECTION_KEYS = frozenset(["tools", "enabled", "sampling", "elicitation", "trust", "strict_redirect_headers"])

# Keys are compared after `normalize_name`.
_RESTRICTION_PATTERN = "allow|deny|block|only|sandbox|approval|confirm|restrict|permi|polic|disabl|[ie][nx]clud|filter"
_OTHER_CLIENT_KEYS = {"autoapprove", "alwaysallow", "insecure", "skiptlsverify", "rejectunauthorized"}
_METADATA_KEYS = {"name", "title", "label", "note", "notes", "comment", "type", "source", "tags", "version", "homepage"}
_ENV_FILE_KEYS = {"envfile", "envfiles", "envpath", "dotenv", "dotenvfile", "dotenvpath"}
_TRANSPORT_TYPES = {"stdio", "local", "remote", "http", "streamablehttp", "sse", "url"}
_REMOVAL_HELP = "remove it, or add it to `allowed-keys` if another tool reads it"


def check_server(server: Server, deployment: Deployment) -> Problems:
    for path, value in _find_unknown_keys(server):
        if not {path[-1], ".".join(map(str, path))}.intersection(deployment.settings.allowed_keys):
            yield _describe_unknown_key(server, deployment, path, value)


def _find_unknown_keys(server: Server) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the path and value of each key that the Hermes version of `server` does not know."""
    schemas = get_server_schema()["properties"]
    for key, value in server.expanded.items():
        schema = schemas.get(key)
        if schema is None or (schema.get("x-unread") == "foreign" and not _is_supported_switch(server, key)):
            yield (key,), value
        elif "properties" in schema:
            for nested_key, nested_value in server.get_section(key).items():
                if nested_key not in schema["properties"]:
                    yield (key, nested_key), nested_value


def _is_supported_switch(server: Server, key: str) -> bool:
    """Return whether this version has adopted another client's boolean `key` and can parse its value."""
    schema = get_server_schema()["properties"][key]
    if "x-since" not in schema or server.get_ignore_reason(key, schema):
        return False
    value = server.expanded[key]
    return not value or is_unresolved(value) or parse_bool_like(value, server.version) is not None


def _describe_unknown_key(server: Server, deployment: Deployment, path: KeyPath, value: Any) -> Problem:
    """Return the problem for the unknown key at `path`, whose expanded value is `value`."""
    key = normalize_name(path[-1])
    intended_path = find_intended_path(path)
    if deployment.is_example and is_placeholder(str(path[-1])):
        return _build_problem(path, help="replace the placeholder with a supported key", severity="info")
    if intended_path == ("disabled",) or (key in ("disabled", "disable") and intended_path is None):
        return _describe_disabled_key(server, path, value)
    if str(path[-1]).startswith(("//", "/*")):
        return _build_problem(path, help="remove it; a comment in YAML starts with `#`", severity="warning")
    if key in _METADATA_KEYS or str(path[-1]).startswith(("x-", "_")):
        is_transport_type = key == "type" and normalize_name(value) in _TRANSPORT_TYPES
        fixes = (suggest_fix("Remove the key", RemoveValue(path)),) if is_transport_type else ()
        return _build_problem(path, help=_REMOVAL_HELP, severity="info", fixes=fixes)
    if key in _ENV_FILE_KEYS:
        section = "headers" if server.is_http else "env"
        return _build_problem(
            path,
            consequence="the variables in that file are not loaded",
            help=t"move the variables to `.env` in the Hermes home, and reference each as `${{NAME}}` "
            t"in `{section:public}`",
            severity="warning" if value else "info",
        )
    if intended_path == ("env",) and _is_variable_list(value):
        return _describe_variable_list(server, path, value)
    if intended_path:
        return _describe_misnamed_key(server, path, value, intended_path)
    return _describe_unrelated_key(server, deployment, path, value)


def _build_problem(
    path: KeyPath, *, consequence: Text = "", help: Text, severity: Severity, fixes: tuple[SuggestedFix, ...] = ()
) -> Problem:
    cause = t"Hermes ignores {format_key_path(path)}"
    return Problem(path, cause=cause, consequence=consequence, help=help, severity=severity, fixes=fixes, on_key=True)


def _describe_disabled_key(server: Server, path: KeyPath, value: Any) -> Problem:
    """Only a literal boolean gets a fix, since any other `value` would be lost."""
    is_disabled = bool(value) if value in (None, "", [], {}, 0, 1) else parse_bool_like(value, server.version)
    if is_disabled is False or not server.enabled:
        fixes = () if is_disabled is None else (suggest_fix("Remove the key", RemoveValue(path)),)
        return _build_problem(path, help="remove it; every version reads `enabled`", severity="info", fixes=fixes)
    subject = format_key_path(path[:-1]) if path[:-1] else t"the server"
    consequence = t"{subject} stays enabled"
    if is_disabled is None:
        help_text = "use `enabled` with the opposite value; to block single tools, list them in `tools.exclude`"
        return _build_problem(path, consequence=consequence, help=help_text, severity="error")
    fix = suggest_fix("Write `enabled: false`", SetValue((*path[:-1], "enabled"), value=False), RemoveValue(path))
    return _build_problem(path, consequence=consequence, help="write `enabled: false`", severity="error", fixes=(fix,))


def _is_variable_list(value: Any) -> bool:
    if not value or not isinstance(value, list):
        return False
    return all(isinstance(name, str) and name.isidentifier() for name in value)


def _describe_variable_list(server: Server, path: KeyPath, names: list[str]) -> Problem:
    """Describe a list of variable `names` to forward. Renaming it to `env`, which takes a mapping, would fail."""
    consequence = "the server does not receive these variables"
    if server.is_http:
        help_text = "an HTTP server has no environment; reference each as `${NAME}` in `headers`"
        return _build_problem(path, consequence=consequence, help=help_text, severity="warning")
    env = server.get_pairs("env")
    references = {name: f"${{{name}}}" for name in names if name not in env}
    patches: list[Patch] = [SetValue(("env", name), reference) for name, reference in references.items()]
    if not server.raw.get("env"):
        patches = [SetValue(("env",), references)]
    return _build_problem(
        path,
        consequence=consequence,
        help="forward each in `env`, as `NAME: ${NAME}`",
        severity="warning",
        fixes=(suggest_unsafe_fix("Forward the variables in `env`", *patches, RemoveValue(path)),),
    )


def _describe_unrelated_key(server: Server, deployment: Deployment, path: KeyPath, value: Any) -> Problem:
    """Describe a key that corresponds to no supported key."""
    key = normalize_name(path[-1])
    if isinstance(value, dict) and value.keys() & {"command", "url"}:
        help_text = "outdent it to the level of the other servers"
        return _build_problem(path, consequence="the nested server is not loaded", help=help_text, severity="error")
    if is_credential_key(key):
        remedy = format_credential_help(server, {key: value})
        return _build_problem(path, consequence="the server receives no credential", help=remedy, severity="error")
    if key in _OTHER_CLIENT_KEYS:
        help_text = "remove it; the key belongs to another MCP client"
        return _build_problem(path, help=help_text, severity="warning" if value else "info")
    if re.search(_RESTRICTION_PATTERN, key) or key.startswith(PLATFORM_KEY_PREFIXES):
        help_text = "restrict the server with `tools.include`, `sampling`, `trust` or `platform_toolsets`"
        return _build_problem(path, consequence="no restriction applies", help=help_text, severity="error")
    if deployment.target.is_beyond_known:
        cause = t"no known Hermes version reads {format_key_path(path)}"
        return Problem(path, cause=cause, help=_REMOVAL_HELP, severity="info", on_key=True)
    return _build_problem(path, help=_REMOVAL_HELP, severity="warning")


def _describe_misnamed_key(server: Server, path: KeyPath, value: Any, intended_path: KeyPath) -> Problem:
    """Describe a key that stands for `intended_path`."""
    is_protection_key = intended_path[0] in PROTECTION_KEYS
    is_default = is_protection_key and parse_bool_like(value, server.version) is True
    is_no_op = value is None or is_default or (value == [] and intended_path[-1] != "include")
    is_restriction = is_protection_key and not is_no_op
    is_transport_missing = intended_path in TRANSPORT_PATHS and not server.expanded.keys() & {"command", "url"}
    severity: Severity = "info" if is_no_op else "warning"
    if is_restriction or is_transport_missing:
        severity = "error"

    intended_name = format_key_path(intended_path)
    help_text = t"write it as {intended_name}"
    fixes = () if is_no_op else (_suggest_relocation(path, value, intended_path, is_restriction=is_restriction),)
    consequence = t"no restriction applies" if is_restriction else t"it has no effect"
    if ".".join(intended_path) == ".".join(map(str, path)):
        help_text = t"indent `{intended_path[-1]:public}` below `{intended_path[-2]:public}`; a dot does not nest keys"
    else:
        consequence += t"; did you mean {intended_name}?"
    if "timeout" in intended_path[-1] and normalize_name(path[-1]).endswith("ms"):
        help_text += t", in seconds"
        fixes = ()
    return _build_problem(path, consequence=consequence, help=help_text, severity=severity, fixes=fixes)


def _is_ambiguous(path: KeyPath, value: Any, intended_path: KeyPath) -> bool:
    """Return whether the key may denote something else, such as a list of directories or a delayed start."""
    written_name = "".join(map(normalize_name, path))
    if intended_path == ("tools", "include"):
        is_name_list = isinstance(value, list) and value and all(isinstance(name, str) for name in value)
        return not (is_name_list and ("tool" in written_name or written_name == "include"))
    return written_name == "autostart"


def _suggest_relocation(path: KeyPath, value: Any, intended_path: KeyPath, *, is_restriction: bool) -> SuggestedFix:
    is_sibling = intended_path[:-1] == path[:-1]
    patch = RenameKey(path, intended_path[-1]) if is_sibling else MoveValue(path, intended_path)
    suggest = suggest_fix if is_restriction and not _is_ambiguous(path, value, intended_path) else suggest_unsafe_fix
    return suggest(t"Change to {format_key_path(intended_path)}", patch)


RULE = Rule(
    name="unknown-key",
    summary="Hermes does not read this key",
    reason="Hermes ignores unknown keys without a message. A key that is meant as a restriction then fails open: "
    "`allowed_tools`, an `include` outside `tools` and, up to 0.22.2, `disabled: true` leave every tool exposed.",
    bad="command: files-mcp\nallowed_tools: [read_file]",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
    fails_open_from="error",
    security_severity=7.0,
)
