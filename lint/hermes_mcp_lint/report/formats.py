"""The renderer of each `check` format. To add a format, add a member to `ReportFormat` and a row here."""

from collections.abc import Callable

from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.report import ReportFormat
from hermes_mcp_lint.report.github import render_github
from hermes_mcp_lint.report.gitlab import render_gitlab
from hermes_mcp_lint.report.json import render_json
from hermes_mcp_lint.report.sarif import render_sarif
from hermes_mcp_lint.report.text import render_concise, render_text


def render_report(report_format: ReportFormat, results: list[FileResult]) -> str:
    return RENDERERS[report_format](results)


def _render_junit(results: list[FileResult]) -> str:
    from hermes_mcp_lint.report.junit import render_junit  # No other format needs the XML library.

    return render_junit(results)


RENDERERS: dict[ReportFormat, Callable[[list[FileResult]], str]] = {
    ReportFormat.TEXT: render_text,
    ReportFormat.CONCISE: render_concise,
    ReportFormat.JSON: render_json,
    ReportFormat.GITHUB: render_github,
    ReportFormat.SARIF: render_sarif,
    ReportFormat.GITLAB: render_gitlab,
    ReportFormat.JUNIT: _render_junit,
}
