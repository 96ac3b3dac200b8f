"""The text report. It always contains ANSI color codes, which the caller strips if necessary."""

from collections import Counter
from unicodedata import combining, east_asian_width

from hermes_mcp_lint.check.file_result import FileResult, list_findings, list_targets
from hermes_mcp_lint.core.escaping import escape_terminal_text
from hermes_mcp_lint.core.findings import Finding, Severity
from hermes_mcp_lint.core.text import format_count

_PLURALIZED_SEVERITIES: tuple[Severity, ...] = ("error", "warning")
_BOLD = "1"
_COLORS = {"error": "1;31", "warning": "1;33", "info": "1;36"}


def render_text(results: list[FileResult]) -> str:
    return "".join(_format_finding(finding) + "\n\n" for finding in list_findings(results)) + format_summary(results)


def render_failed_hook_text(results: list[FileResult]) -> str:
    """Like `render_text`, but the info findings that do not fail the run are only counted."""
    failing_findings = {finding for result in results for finding in result.findings if result.is_failing(finding)}
    findings = list_findings(results)
    shown_findings = [finding for finding in findings if finding.severity != "info" or finding in failing_findings]
    text = "".join(_format_finding(finding) + "\n\n" for finding in shown_findings) + format_summary(results)
    if omitted_count := len(findings) - len(shown_findings):
        text += f"{format_count(omitted_count, 'info finding')} not shown; `hermes-mcp-lint FILE` shows all.\n"
    return text


def _format_finding(finding: Finding) -> str:
    color = _COLORS[finding.severity]
    severity = _apply_style(f"{finding.severity}:", color)
    lines = [f"{_apply_style(_format_location(finding), _BOLD)} {severity} {finding.message} [{finding.rule}]"]
    before, marked, after = finding.excerpt
    if (before + marked + after).strip():
        number = f"  {finding.line}"
        prefix_width = measure_width(escape_terminal_text(before))
        carets = "^" * max(measure_width(escape_terminal_text(before + marked)) - prefix_width, 1)
        lines.append(f"{number} | {escape_terminal_text(before + marked + after)}")
        lines.append(f"{' ' * len(number)} | {' ' * prefix_width}{_apply_style(carets, color)}")
    lines += [f"  line {related.region.line}: {related.message}" for related in finding.related]
    return "\n".join([*lines, f"  {_apply_style('help:', _BOLD)} {finding.help}"])


def _apply_style(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m"


def measure_width(text: str) -> int:
    """Return the width of `text` in terminal cells."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text if not combining(character))


def format_summary(results: list[FileResult]) -> str:
    """Return the closing lines of the report; empty if no file in `results` was checked."""
    checked = [result for result in results if result.is_checked]
    if not checked:
        return ""
    findings = list_findings(results)
    files = format_count(len(checked), "file")
    servers = format_count(sum(len(result.servers) for result in checked), "server")
    targets = "; ".join(list_targets(checked))
    lines = [f"{_format_severity_counts(findings)} in {files} with {servers}. Target: Hermes {targets}."]
    if log_status := _format_log_status(checked):
        lines.append(log_status)
    if fixed_rules := [rule for result in results for rule in result.fixed_rules]:
        verb = "Would fix" if any(result.diff for result in results) else "Fixed"
        rule_names = ", ".join(sorted(set(fixed_rules)))
        lines.append(f"{verb} {format_count(len(fixed_rules), 'finding')}: {rule_names}.")
    if hidden_count := sum(result.hidden_count for result in results):
        lines.append(f"--new-only hides {format_count(hidden_count, 'existing finding')}.")
    if fix_counts := _format_fix_counts(findings):
        lines.append(f"Fixable: {fix_counts}.")
    if unlisted := [escape_terminal_text(name) for result in results for name in result.unlisted_servers]:
        lines.append(f"Not checked against a live tool list: {', '.join(unlisted)}.")
    if failed := [result for result in results if result.errors]:
        lines.append(f"{format_count(len(failed), 'file')} could not be checked in full.")
    return "\n".join(lines) + "\n"


def _format_log_status(results: list[FileResult]) -> str:
    statuses = [result.has_read_logs for result in results if result.has_read_logs is not None]
    if not any(statuses):
        return "Hermes's logs were not read: logs/agent.log is missing or has an unknown format." if statuses else ""
    return "Hermes's logs were read" + ("." if all(statuses) else f" for {sum(statuses)} of {len(statuses)} files.")


def _format_severity_counts(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    parts = [format_count(counts[severity], severity) for severity in _PLURALIZED_SEVERITIES if counts[severity]]
    if counts["info"]:
        parts.append(f"{counts['info']} info")
    return ", ".join(parts) or "No findings"


def _format_fix_counts(findings: list[Finding]) -> str:
    fixes = [fix for finding in findings for fix in finding.fixes if fix.automatic]
    counts = Counter("--fix" if fix.safe else "--fix --unsafe-fixes" for fix in fixes)
    return ", ".join(f"{count} with {flags}" for flags, count in sorted(counts.items()))


def _format_location(finding: Finding) -> str:
    return f"{escape_terminal_text(finding.path)}:{finding.line}:{finding.column}:"


def format_headline(finding: Finding) -> str:
    return f"{_format_location(finding)} {finding.severity}: {finding.message} [{finding.rule}]"


def render_concise(results: list[FileResult]) -> str:
    return "".join(format_headline(finding) + "\n" for finding in list_findings(results))
