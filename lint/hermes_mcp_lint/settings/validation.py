"""Validates the values of `Settings`. The caller passes the rule names, since the rules are in a higher layer."""

from collections.abc import Callable, Collection, Iterable

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.core.text import format_suggestion
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.settings.policy import parse_policy

type RuleNamesGetter = Callable[[], Collection[str]]
"""Called only if the settings name a rule, since it imports every rule."""


def validate_settings(settings: Settings, get_rule_names: RuleNamesGetter) -> None:
    """Raise `CannotCheck` for an unknown Hermes version, rule name or severity, or an invalid policy."""
    if settings.policy is not None:
        parse_policy(settings.policy)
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
        validate_rule_names(rule_names, get_rule_names)
    for severity in (settings.fail_level, *settings.severity.values()):
        if severity not in SEVERITY_RANKS:
            suggestion = format_suggestion(severity, SEVERITY_RANKS)
            raise CannotCheck(f"`{severity}` is not a severity (error, warning or info){suggestion}")


def validate_rule_names(rule_names: Iterable[str], get_rule_names: RuleNamesGetter) -> None:
    for name in rule_names:
        if name not in get_rule_names():
            raise CannotCheck(f"unknown rule `{name}`{format_suggestion(name, get_rule_names())}")
