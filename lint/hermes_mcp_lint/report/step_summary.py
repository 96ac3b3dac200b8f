"""The Markdown summary of a GitHub Actions step."""

from hermes_mcp_lint.check.file_result import FileResult, list_change_reports, list_findings
from hermes_mcp_lint.core.escaping import format_markdown_code
from hermes_mcp_lint.core.findings import Finding
from hermes_mcp_lint.report.access_changes import render_changes_markdown
from hermes_mcp_lint.report.tables import format_markdown_table
from hermes_mcp_lint.report.text import format_summary
from hermes_mcp_lint.report.tools import render_omissions_markdown
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.rule import Requirement

_HOST_INPUTS = (Requirement.HOST, Requirement.FILES)
_MAX_ROWS = 200
_MAX_MESSAGE_LENGTH = 1000
_MAX_BYTES = 1_000_000
"""GitHub discards a step summary that is larger than 1 MiB."""


def render_step_summary(results: list[FileResult]) -> str:
    blocks = [
        "## hermes-mcp-lint",
        format_summary(results).partition("\n")[0] or "No file was checked.",
        render_omissions_markdown(results),
        render_changes_markdown(results) if list_change_reports(results) else "",
        _format_findings(list_findings(results)),
    ]
    if any(result.skipped_host_checks for result in results):
        names = [format_markdown_code(rule.name) for rule in get_rules().values() if rule.requires in _HOST_INPUTS]
        blocks.append(f"Host checks were skipped, since this is not the machine that runs Hermes: {', '.join(names)}.")
    return _truncate_summary("\n\n".join(block.rstrip() for block in blocks if block) + "\n")


def _truncate_summary(text: str) -> str:
    """Cut `text` at a line end, so that no code span is left open."""
    content = text.encode()
    if len(content) <= _MAX_BYTES:
        return text
    complete_lines = content[:_MAX_BYTES].rpartition(b"\n")[0].decode()
    return f"{complete_lines}\n\nThis summary is truncated; run `check` and `tools --since` for the rest.\n"


def _format_findings(findings: list[Finding]) -> str:
    if not findings:
        return ""
    rows = [_build_finding_row(finding) for finding in findings[:_MAX_ROWS]]
    blocks = ["### Findings", format_markdown_table(("Severity", "Location", "Rule", "Finding"), rows)]
    if len(findings) > _MAX_ROWS:
        blocks.append(f"And {len(findings) - _MAX_ROWS} more.")
    return "\n\n".join(blocks)


def _build_finding_row(finding: Finding) -> list[str]:
    location = format_markdown_code(f"{finding.path}:{finding.line}")
    return [finding.severity, location, finding.rule, format_markdown_code(finding.message[:_MAX_MESSAGE_LENGTH])]
