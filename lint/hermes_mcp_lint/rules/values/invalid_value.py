from collections.abc import Iterator
from copy import replace
from typing import Any

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, build_message, format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath, Scalar
from hermes_mcp_lint.document.serialized_values import parse_serialized_value
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.schema import Violation, find_violations, get_server_schema
from hermes_mcp_lint.hermes.server import Server, parse_bool_like
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.illustrations import is_placeholder_value, is_snippet, is_type_description
from hermes_mcp_lint.rules.keys.credential_keys import format_credential_help, is_credential_key
from hermes_mcp_lint.rules.network.sse_transport import find_ignored_sse_key
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.rules.values.value_fixes import LocatedValue, guess_boolean, locate_violation, suggest_value_fixes

_TYPE_NAMES = {
    type(None): "null",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    list: "a list",
    dict: "a mapping",
    set: "a set",
    bytes: "binary",
}
_FILTER_PATHS = (("tools", "include"), ("tools", "exclude"))


def check_server(server: Server, deployment: Deployment) -> Problems:
    seen_paths: set[KeyPath] = set()
    for violation in _find_candidates(server):
        if violation.path not in seen_paths and (problem := _describe_violation(server, deployment, violation)):
            yield problem
        seen_paths.add(violation.path)


def _find_candidates(server: Server) -> Iterator[Violation]:
    """Yield each location that the schema or the model of Hermes rejects, and each filter that may be serialized."""
    schemas = get_server_schema()["properties"]
    for key, value in server.effective_config.items():
        for violation in find_violations(value, schemas[key], (key,)):
            # A malformed cost is reported once, as a defect of the whole cost.
            if key != "tool_costs" or violation.path[:2] not in server.defects_by_path:
                yield violation
    yield from (Violation(defect.path) for defect in server.defects if defect.topic == "value")
    for key, value in server.get_section("tools").items():
        if key == server.filter.mode and isinstance(value, str) and value.lstrip().startswith("["):
            yield Violation(("tools", key))


def _describe_violation(server: Server, deployment: Deployment, violation: Violation) -> Problem | None:
    """Return the problem at `violation`, or None if Hermes accepts the value or another rule reports it."""
    located = locate_violation(server, deployment, violation)
    problem = _describe_value(server, located)
    if problem is None:
        return None
    if deployment.is_partial and not located.path and located.value is None:
        return replace(problem, severity="info")  # Another config layer supplies the entry.
    if deployment.is_example and _is_illustration(deployment, located):
        return replace(problem, expected_in=Illustration.EXAMPLE)
    if located.document is deployment.document:
        return replace(problem, fixes=tuple(suggest_value_fixes(server, located)))
    return problem


def _is_illustration(deployment: Deployment, located: LocatedValue) -> bool:
    """Return whether the value is left for the reader of an example to supply."""
    if not located.path and located.value is None:
        return is_snippet(deployment)
    if located.value is None:
        return located.path[0] in ("env", "headers") or is_placeholder_value(located.path[-1])
    return is_placeholder_value(located.value) or (is_snippet(deployment) and is_type_description(located.value))


def _describe_value(server: Server, located: LocatedValue) -> Problem | None:
    path = located.path
    if not path:
        is_skipped = server.version.resolve_change(changes.BAD_ENTRY_SKIPPED)
        return _build_problem(located, "Hermes skips it" if is_skipped else "Hermes loads no server", "error")
    if defect := server.defects_by_path.get(path):
        if defect.reason and not located.on_key:
            return Problem(path, cause=defect.reason, consequence=defect.consequence, help=defect.help)
        problem = _build_problem(located, defect.consequence, "error")
        if path == ("auth",) and _is_static_credential(located.value):
            return replace(
                problem, help=t"remove `auth`, and {build_message(format_credential_help(server, located.value))}"
            )
        return problem
    if path[:2] in _FILTER_PATHS:
        return _describe_filter(server, located)
    if located.schema.get("x-coercion") in ("switch", "truth"):
        return _describe_boolean(server, located)
    if path in (("env",), ("headers",)) and located.value:
        return _describe_pair_list(located)
    if path == ("transport",) and (server.launch or find_ignored_sse_key(server) == "transport"):
        # The severity is info so that `ignored-key` or `sse-transport` supersedes the problem on every version.
        return _build_problem(located, "Hermes ignores it", "info")
    return _describe_setting(located)


def _is_static_credential(auth: Any) -> bool:
    """Return whether `auth` is a mapping that configures a token, an API key or a password instead of OAuth."""
    if not isinstance(auth, dict):
        return False
    method = str(auth.get("type") or auth.get("scheme") or auth.get("method")).lower()
    if "oauth" in method:
        return False
    return any(is_credential_key(name) or name in ("basic", "password", "header") for name in (method, *auth))


def _build_problem(located: LocatedValue, consequence: Text, severity: Severity) -> Problem:
    path = located.path
    schema = located.schema
    if located.on_key:
        cause = t"a name in {format_key_path(path[:-1])} is not a valid string"
        help_text = t"quote it, and write `NAME: value`"
    else:
        cause = t"{format_key_path(path) if path else t'the entry'} {_format_actual_type(located):public}"
        expected_type = schema.get("x-expects") or ("a mapping" if "properties" in schema else "a string")
        help_text = t"quote the value" if _is_implicitly_typed(located) else t"write {expected_type:public}"
    return Problem(path, cause=cause, consequence=consequence, help=help_text, severity=severity, on_key=located.on_key)


def _is_implicitly_typed(located: LocatedValue) -> bool:
    """Return whether YAML resolves an unquoted scalar to another type where a string is expected."""
    has_value = isinstance(located.node, Scalar) and located.value is not None
    return has_value and located.expects_string and not isinstance(located.value, str)


def _format_actual_type(located: LocatedValue) -> str:
    """Return a predicate that describes the value without quoting it."""
    value = located.value
    type_name = _TYPE_NAMES.get(type(value), "a date")
    if _is_implicitly_typed(located):
        return f"is parsed as {type_name} instead of a string"
    if value is None or value == "":
        return "is empty"
    if not isinstance(value, str):
        return "is out of range" if type(value) in (int, float) and located.expects_number else f"is {type_name}"
    if collection := parse_serialized_value(value):
        return f"is {_TYPE_NAMES[type(collection.to_value())]} serialized as a string"
    return "has an unsupported value" if located.accepts_type("string") else "is a string"


def _describe_setting(located: LocatedValue) -> Problem | None:
    """Describe a value with which the server still connects: Hermes misreads it or uses the default."""
    value = located.value
    schema = located.schema
    match located.path:
        case ("args",) if value:
            return _build_problem(located, "each character or key is passed as a separate argument", "error")
        case ("args" | "tools",):  # `ambiguous-include` reports an empty `tools`.
            return None
        case ("url" | "connect_timeout" | "keepalive_interval",) if not isinstance(value, bool):
            return None  # Without a defect, this version accepts the value.
        case ("trust",):
            return _build_problem(located, "the server is treated as untrusted", "warning")
        case ("timeout" | "connect_timeout",):
            return _build_problem(located, "the timeout is one second", "warning")
        case ("oauth", _, *_) if "x-coercion" not in schema:
            return _build_problem(located, "the login is likely to fail", "warning")
        case ("sampling", "allowed_models"):
            return _build_problem(located, "Hermes does not compare complete model names", "warning")
    consequence = (
        t"Hermes uses the default, {schema['default']:public}" if "default" in schema else t"Hermes ignores it"
    )
    return _build_problem(located, consequence, "warning" if value else "info")


def _describe_pair_list(located: LocatedValue) -> Problem:
    """Describe an `env` or `headers` list that Python's `dict()` accepts because each item has length 2."""
    if all(isinstance(item, list | tuple) for item in located.value):
        return _build_problem(located, "Hermes converts its pairs to a mapping", "info")
    return _build_problem(located, "Hermes uses the two keys or characters of each item as a name and a value", "error")


def _describe_filter(server: Server, located: LocatedValue) -> Problem | None:
    value = located.value
    active_mode = server.filter.mode
    is_whole_list = located.path in _FILTER_PATHS
    if is_whole_list and not isinstance(value, str):
        consequence = "Hermes ignores it and exposes every tool" if active_mode == "all" else "Hermes ignores it"
        return _build_problem(located, consequence, "error" if value and active_mode != "include" else "info")
    if located.path[1] != active_mode or (isinstance(value, str) and not parse_serialized_value(value)):
        return None
    if not is_whole_list and isinstance(located.node, Scalar) and located.node.text == str(value):
        return _build_problem(located, "it matches only because Hermes converts it to a string", "info")
    return _build_problem(located, "it allows no tool" if active_mode == "include" else "it blocks no tool", "error")


def _describe_boolean(server: Server, located: LocatedValue) -> Problem | None:
    value = located.value
    uses_truthiness = located.schema["x-coercion"] == "truth"
    if not uses_truthiness and parse_bool_like(value, server.version) is not None:
        return None
    if is_unresolved(value):
        return _build_problem(located, "it is true for any value of the variable", "error")
    result = bool(value) if uses_truthiness else located.schema["default"]
    consequence = t"Hermes treats it as {str(result).lower():public}"
    return _build_problem(located, consequence, _get_boolean_severity(value, result=result))


def _get_boolean_severity(value: Any, *, result: bool) -> Severity:
    if value is None:
        return "warning" if result else "info"
    return "info" if result == guess_boolean(value) else "error"


RULE = Rule(
    name="invalid-value",
    summary="A value has a type or content that Hermes cannot use",
    reason="Hermes converts few values. An unquoted number in `env` or `args` fails the server, a quoted `timeout` "
    "fails every call, a quoted `spend_limit` skips the server, and an unrecognized boolean keeps its default. "
    "Hermes reads YAML 1.1, in which `no` is a boolean, `010` is 8 and `22:22` is 1342.",
    bad="command: files-mcp\nenv:\n  PORT: 8080",
    good='command: files-mcp\nenv:\n  PORT: "8080"',
    check_server=check_server,
    supersedes=(
        "bridge-arguments",
        "command-with-arguments",
        "container-options",
        "container-variable",
        "invalid-certificate",
        "misplaced-flag",
        "missing-authentication",
        "missing-certificate",
        "non-mcp-url",
        "oauth-redirect",
        "oauth-scope",
        "sanitized-name",
        "unset-variable",
    ),
)
