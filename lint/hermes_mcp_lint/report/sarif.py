"""SARIF 2.1.0, within the limits of GitHub code scanning."""

import os
from typing import Any
from urllib.parse import quote

from hermes_mcp_lint.check.file_result import FileResult, list_errors, list_findings
from hermes_mcp_lint.core.escaping import dump_json, escape_terminal_text
from hermes_mcp_lint.core.findings import SEVERITY_RANKS, Finding, Fix, Region
from hermes_mcp_lint.core.version import __version__
from hermes_mcp_lint.report import rule_docs
from hermes_mcp_lint.report.identifiers import get_repository_path, iterate_fingerprints
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.rule import Rule

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_CORRECTNESS = {"tags": ["correctness"]}
_MAX_RESULTS = 25_000  # GitHub rejects a run with more
_HIGH_SECURITY_SEVERITY = 7.0  # from this score on, an alert fails a pull request
type Json = dict[str, Any]


def render_sarif(results: list[FileResult]) -> str:
    errors = [escape_terminal_text(error) for error in list_errors(results)]
    notifications = [{"level": "error", "message": _build_message(error)} for error in errors]
    findings = list(iterate_fingerprints(list_findings(results)))
    if len(findings) > _MAX_RESULTS:
        notice = f"Only the {_MAX_RESULTS} most severe of {len(findings)} findings are listed: GitHub rejects more."
        notifications.append({"level": "warning", "message": _build_message(notice)})
        findings = sorted(findings, key=lambda pair: -SEVERITY_RANKS[pair[0].severity])[:_MAX_RESULTS]
    descriptors = {name: _build_rule(rule) for name, rule in get_rules().items()}
    for finding, _ in findings:
        if (rule_id := _get_rule_id(finding)) not in descriptors:
            base = descriptors[finding.rule]
            descriptors[rule_id] = base | {"id": rule_id, "name": f"{base['name']}Info", "properties": _CORRECTNESS}
    rule_indexes = {rule_id: index for index, rule_id in enumerate(descriptors)}
    driver = {"name": "hermes-mcp-lint", "fullName": f"hermes-mcp-lint {__version__}", "version": __version__}
    run = {
        "tool": {"driver": driver | {"rules": list(descriptors.values())}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "results": [_build_result(finding, fingerprint, rule_indexes) for finding, fingerprint in findings],
    }
    return dump_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _build_message(text: str) -> Json:
    """Escape braces, which SARIF reads as placeholders, and `[text](target)`, which it reads as a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "\\](")}


def _build_rule(rule: Rule) -> Json:
    security = {"tags": ["security"], "security-severity": str(rule.security_severity)}
    return {
        "id": rule.name,
        "name": rule.name.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.reason},
        "help": {"text": rule_docs.format_rule_text(rule), "markdown": rule_docs.format_rule_markdown(rule)},
        "properties": security if rule.security_severity else _CORRECTNESS,
    }


def _get_rule_id(finding: Finding) -> str:
    """GitHub reads `security-severity` per rule, so info findings of a high-severity rule get their own ID."""
    is_high_severity = (get_rules()[finding.rule].security_severity or 0) >= _HIGH_SECURITY_SEVERITY
    return f"{finding.rule}/info" if is_high_severity and finding.severity == "info" else finding.rule


def _build_artifact(path: str) -> Json:
    relative = get_repository_path(path)
    uri = quote(os.fsencode(relative))
    return {"uri": f"file:///{uri.lstrip('/')}" if os.path.isabs(relative) else uri}


def _build_region(region: Region) -> Json:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))


def _build_location(path: str, region: Region) -> Json:
    return {"physicalLocation": {"artifactLocation": _build_artifact(path), "region": _build_region(region)}}


def _build_result(finding: Finding, fingerprint: str, rule_indexes: dict[str, int]) -> Json:
    rule_id = _get_rule_id(finding)
    related = [
        {"id": number, **_build_location(finding.path, location.region), "message": _build_message(location.message)}
        for number, location in enumerate(finding.related, start=1)
    ]
    optional = {
        "relatedLocations": related,
        "fixes": [_build_fix(finding, fix) for fix in finding.fixes if fix.replacements],
    }
    return {
        "ruleId": rule_id,
        "ruleIndex": rule_indexes[rule_id],
        "level": _LEVELS[finding.severity],
        "message": _build_message(f"{finding.message}. Help: {finding.help}."),
        "locations": [_build_location(finding.path, finding.region)],
        # upload-sarif adds `primaryLocationLineHash` itself, and warns if it finds another.
        "partialFingerprints": {"hermesMcpLint/v1": fingerprint},
    } | {key: value for key, value in optional.items() if value}


def _build_fix(finding: Finding, fix: Fix) -> Json:
    replacements = [
        {"deletedRegion": _build_region(region)} | ({"insertedContent": {"text": text}} if text else {})
        for region, text in fix.replacements
    ]
    return {
        "description": _build_message(fix.title),
        "artifactChanges": [{"artifactLocation": _build_artifact(finding.path), "replacements": replacements}],
        "properties": {"safe": fix.safe},
    }
