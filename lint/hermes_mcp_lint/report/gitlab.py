"""GitLab Code Quality."""

from hermes_mcp_lint.check.file_result import FileResult, list_findings
from hermes_mcp_lint.core.escaping import dump_json
from hermes_mcp_lint.report.identifiers import get_repository_path, iterate_fingerprints

_SEVERITIES = {"error": "critical", "warning": "major", "info": "info"}


def render_gitlab(results: list[FileResult]) -> str:
    return dump_json(
        [
            {
                "description": f"{finding.message} (help: {finding.help})",
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[finding.severity],
                "location": {"path": get_repository_path(finding.path), "lines": {"begin": finding.line}},
            }
            for finding, fingerprint in iterate_fingerprints(list_findings(results))
        ]
    )
