"""Validates the values of `Settings`."""

import json
from collections.abc import Iterable
from functools import cache

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.core.message import format_suggestion
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.settings.options import Settings


def validate_settings(settings: Settings) -> None:
    """Raise `CannotCheck` for an unknown Hermes version, rule name or severity, or an invalid policy."""
    if settings.policy is not None:
        from hermes_mcp_lint.settings.policy import parse_policies

        parse_policies(settings.policy)
    if settings.hermes_version is not None:
        parse_target(settings.hermes_version, "")
    rule_lists = [
        settings.select or (),
        settings.extend_select,
        settings.ignore,
        settings.severity,
        *settings.per_file_ignores.values(),
        *settings.per_server_ignores.values(),
    ]
    for rule_names in rule_lists:
        validate_rule_names(rule_names)
    for severity in (settings.fail_level, *settings.severity.values()):
        if severity not in SEVERITY_RANKS:
            suggestion = format_suggestion(severity, SEVERITY_RANKS)
            raise CannotCheck(f"`{severity}` is not a severity (error, warning or info){suggestion}")


def validate_rule_names(rule_names: Iterable[str]) -> None:
    for name in rule_names:
        if name not in list_rule_names():
            raise CannotCheck(f"unknown rule `{name}`{format_suggestion(name, list_rule_names())}")


@cache
def list_rule_names() -> tuple[str, ...]:
    """Return the rule names in the settings schema, where scripts/update_docs.py copies them from the registry."""
    import pkgutil

    schema = json.loads(pkgutil.get_data("hermes_mcp_lint.schemas", "settings.schema.json") or b"")
    return tuple(schema["definitions"]["rule"]["enum"])
