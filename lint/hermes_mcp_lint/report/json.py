"""The `check` report as JSON. The keys are public, so they are independent of the internal field names."""

from typing import Any

from hermes_mcp_lint.check.file_result import FileResult, list_findings
from hermes_mcp_lint.core.escaping import dump_json
from hermes_mcp_lint.core.findings import Finding


def render_json(results: list[FileResult]) -> str:
    findings = [_serialize_finding(finding) for finding in list_findings(results)]
    return dump_json({"findings": findings, **serialize_file_statuses(results)})


def serialize_file_statuses(results: list[FileResult]) -> dict[str, Any]:
    """Return the fields that say which files were checked, failed or were skipped."""
    return {
        "files": [result.name for result in results if result.is_checked],
        "targets": {result.name: result.targets for result in results if result.is_checked},
        "errors": [{"path": result.name, "message": error} for result in results for error in result.errors],
        "skipped": [{"path": result.name, "message": result.skip_reason} for result in results if result.skip_reason],
    }


def _serialize_finding(finding: Finding) -> dict[str, Any]:
    return {
        "path": finding.path,
        **finding.region._asdict(),
        "rule": finding.rule,
        "severity": finding.severity,
        "server": finding.server,
        "message": finding.message,
        "help": finding.help,
        "fixes": [{"title": fix.title, "safe": fix.safe, "automatic": fix.automatic} for fix in finding.fixes],
        "related": [related.region._asdict() | {"message": related.message} for related in finding.related],
    }
