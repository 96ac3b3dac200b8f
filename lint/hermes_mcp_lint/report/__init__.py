"""The output formats. A reporter receives masked text, and escapes it for its own syntax."""

from collections.abc import Callable
from enum import StrEnum, auto

from hermes_mcp_lint.check.file_result import FileResult

type Renderer = Callable[[list[FileResult]], str]


class ReportFormat(StrEnum):
    TEXT = auto()
    CONCISE = auto()
    JSON = auto()
    GITHUB = auto()
    SARIF = auto()
    GITLAB = auto()
    JUNIT = auto()

    @property
    def shows_fixes(self) -> bool:
        return self not in (ReportFormat.CONCISE, ReportFormat.GITLAB, ReportFormat.JUNIT)


class ToolsFormat(StrEnum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()


def render_report(report_format: ReportFormat, results: list[FileResult]) -> str:
    return _import_renderer(report_format)(results)


def _import_renderer(report_format: ReportFormat) -> Renderer:
    """Import only the requested reporter, to keep start-up short."""
    match report_format:
        case ReportFormat.TEXT:
            from hermes_mcp_lint.report.text import render_text as render
        case ReportFormat.CONCISE:
            from hermes_mcp_lint.report.text import render_concise as render
        case ReportFormat.JSON:
            from hermes_mcp_lint.report.json import render_json as render
        case ReportFormat.GITHUB:
            from hermes_mcp_lint.report.github import render_github as render
        case ReportFormat.SARIF:
            from hermes_mcp_lint.report.sarif import render_sarif as render
        case ReportFormat.GITLAB:
            from hermes_mcp_lint.report.gitlab import render_gitlab as render
        case ReportFormat.JUNIT:
            from hermes_mcp_lint.report.junit import render_junit as render
    return render
