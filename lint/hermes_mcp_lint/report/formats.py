"""The renderer of each `check` format. To add a format, add a member to `ReportFormat` and a case here."""

from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.report import ReportFormat
from hermes_mcp_lint.report.text import render_concise, render_text


def render_report(report_format: ReportFormat, results: list[FileResult]) -> str:
    match report_format:
        case ReportFormat.TEXT:
            return render_text(results)
        case ReportFormat.CONCISE:
            return render_concise(results)
        case ReportFormat.JSON:
            from hermes_mcp_lint.report.json import render_json

            return render_json(results)
        case ReportFormat.GITHUB:
            from hermes_mcp_lint.report.github import render_github

            return render_github(results)
        case ReportFormat.SARIF:
            from hermes_mcp_lint.report.sarif import render_sarif

            return render_sarif(results)
        case ReportFormat.GITLAB:
            from hermes_mcp_lint.report.gitlab import render_gitlab

            return render_gitlab(results)
        case ReportFormat.JUNIT:
            from hermes_mcp_lint.report.junit import render_junit

            return render_junit(results)
