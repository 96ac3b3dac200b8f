"""GitHub Actions: annotations, and the step summary."""

from ..escaping import markdown_code, printable
from ..findings import Finding
from ..rules import all_rules
from . import text, tools
from .paths import repository_path
from .result import Result, all_findings

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
_MOST_ROWS = 200
"""A step summary may hold 1 MiB."""


def render(results: list[Result]) -> str:
    errors = [f"::error::{_data(printable(f'{r.name}: {error}'))}\n" for r in results for error in r.errors]
    return "".join([*map(_annotation, all_findings(results)), *errors, text.summary(results)])


def _data(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _annotation(finding: Finding) -> str:
    place: dict[str, object] = {"file": printable(repository_path(finding.path)), "line": finding.line}
    place["endLine"] = finding.end_line
    if finding.line == finding.end_line:
        place |= {"col": finding.column, "endColumn": finding.end_column}
    place["title"] = finding.rule
    properties = ",".join(f"{k}={_data(str(v)).replace(':', '%3A').replace(',', '%2C')}" for k, v in place.items())
    message = _data(f"{finding.message}\nhelp: {finding.help}")
    return f"::{_COMMANDS[finding.severity]} {properties}::{message}\n"


def step_summary(results: list[Result]) -> str:
    findings = all_findings(results)
    parts = ["## hermes-mcp-lint", text.summary(results).partition("\n")[0] or "No file was checked."]
    if findings:
        rows = [
            f"| {f.severity} | {markdown_code(f'{f.path}:{f.line}')} | {f.rule} | {markdown_code(f.message[:1000])} |"
            for f in findings[:_MOST_ROWS]
        ]
        parts.append("\n".join(["| Severity | Place | Rule | Finding |", "|-|-|-|-|", *rows]))
        parts += [f"And {len(findings) - _MOST_ROWS} more."] * (len(findings) > _MOST_ROWS)
    parts += [f"Not checked: {markdown_code(f'{r.name}: {error}')}" for r in results for error in r.errors]
    if changes := [change for result in results for change in result.changes]:
        parts.append(tools.changes_as_markdown(changes[:_MOST_ROWS]).rstrip())
    if any(result.skipped_host_checks for result in results):
        skipped = ", ".join(f"`{name}`" for name, rule in all_rules().items() if rule.needs == "the host")
        parts.append(f"Host checks were skipped, since this is not the machine that runs Hermes: {skipped}.")
    return "\n\n".join(parts) + "\n"
