"""Applies the settings and `--server` to the findings."""

from collections import defaultdict

from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.rules.rule import Rule
from hermes_mcp_lint.settings.options import Settings


def get_selected_rules(settings: Settings, rules: list[Rule]) -> set[str]:
    if settings.select is None:
        selected_rules = {rule.name for rule in rules if rule.is_default}
    else:
        selected_rules = set(settings.select)
    return selected_rules.union(settings.extend_select).difference(settings.ignore)


def apply_settings(deployment: Deployment, findings: list[UnmaskedFinding], rules: list[Rule]) -> list[UnmaskedFinding]:
    """Filter `findings`, override their severities and sort them: the config's first, then each side file's.

    A defect in text that several servers share through an anchor, or that violates several policies, is reported
    once, at its highest severity.
    """
    sources = deployment.settings.list_sources()
    enabled_rules = {
        (index, document): get_selected_rules(sources[index], rules)
        - sources[index].list_ignored_rules(_get_path(deployment, document))
        for index, document in {(finding.settings_index, finding.document) for finding in findings}
    }
    enabled_findings = []
    for finding in sorted(findings, key=_get_severity_order):
        settings = sources[finding.settings_index]
        if finding.rule not in enabled_rules[finding.settings_index, finding.document]:
            continue
        is_global = finding.server is None or finding.affects_all_servers
        is_in_scope = is_global or deployment.is_server_selected(finding.server)
        if settings.is_ignored_on_server(finding.rule, finding.server) or not is_in_scope:
            continue
        severity = settings.severity.get(finding.rule, finding.severity)
        fail_level = deployment.settings.fail_level
        # What fails at the `fail-level` of an enclosing policy also fails at a nested one.
        if SEVERITY_RANKS[settings.fail_level] <= SEVERITY_RANKS[severity] < SEVERITY_RANKS[fail_level]:
            severity = fail_level
        enabled_findings.append(finding._replace(severity=severity))
    groups = defaultdict(list)
    for finding in sorted(enabled_findings, key=_get_severity_order):
        groups[finding.document.source.name, finding.span, finding.rule, finding.message].append(finding)
    return sorted(
        (first._replace(duplicates=tuple(others)) for first, *others in groups.values()),
        key=lambda finding: (finding.document is not deployment.document, finding.document.source.name, finding.span),
    )


def _get_severity_order(finding: UnmaskedFinding) -> int:
    return -SEVERITY_RANKS[finding.severity]


def _get_path(deployment: Deployment, document: Document) -> str:
    if document is deployment.document and deployment.path:
        return deployment.path
    return document.source.name
