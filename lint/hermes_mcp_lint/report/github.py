"""GitHub Actions annotations."""

from hermes_mcp_lint.check.file_result import FileResult, list_errors, list_findings
from hermes_mcp_lint.core.escaping import escape_terminal_text
from hermes_mcp_lint.core.findings import Finding
from hermes_mcp_lint.report.identifiers import get_repository_path
from hermes_mcp_lint.report.text import format_summary

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def render_github(results: list[FileResult]) -> str:
    errors = [f"::error::{_escape_data(escape_terminal_text(error))}\n" for error in list_errors(results)]
    return "".join([*map(_format_annotation, list_findings(results)), *errors, format_summary(results)])


def _format_annotation(finding: Finding) -> str:
    properties: dict[str, object] = {
        "file": escape_terminal_text(get_repository_path(finding.path)),
        "line": finding.line,
        "endLine": finding.end_line,
    }
    if finding.line == finding.end_line:
        properties |= {"col": finding.column, "endColumn": finding.end_column}
    properties["title"] = finding.rule
    property_list = ",".join(f"{name}={_escape_property(str(value))}" for name, value in properties.items())
    message = _escape_data(f"{finding.message}\nhelp: {finding.help}")
    return f"::{_COMMANDS[finding.severity]} {property_list}::{message}\n"


def _escape_data(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(value: str) -> str:
    return _escape_data(value).replace(":", "%3A").replace(",", "%2C")
