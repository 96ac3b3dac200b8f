"""`FileResult`: the masked outcome of one command on one file, which is all that a reporter receives."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hermes_mcp_lint.core.errors import ExitStatus
from hermes_mcp_lint.core.findings import SEVERITY_RANKS, Finding, Severity

if TYPE_CHECKING:
    from hermes_mcp_lint.check.change_reports import ChangeReport
    from hermes_mcp_lint.check.tool_reports import ToolReport


@dataclass
class FileResult:
    name: str
    is_checked: bool = False
    findings: list[Finding] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Why the file, or one of its inputs, could not be checked."""
    skip_reason: str | None = None
    """Why a template was skipped. It is reported, and does not affect the exit status."""
    input_paths: list[str] = field(default_factory=list)
    """The paths of the snapshot and the side files."""
    fail_level: Severity = "warning"
    targets: list[str] = field(default_factory=list)
    servers: list[str] = field(default_factory=list)
    unlisted_servers: list[str] = field(default_factory=list)
    """The servers whose tools `--connect` could not list."""
    skipped_host_checks: bool = False
    has_read_logs: bool | None = None
    """Whether Hermes's `agent.log` was found and had a known format; None if this run uses no evidence."""
    hidden_count: int = 0
    """The number of findings that `--new-only` removed."""
    fixed_rules: list[str] = field(default_factory=list)
    """The rule of each applied fix."""
    diff: str = ""
    tool_reports: list[ToolReport] = field(default_factory=list)
    """The result of `tools` for each config in the file."""
    change_reports: list[ChangeReport] = field(default_factory=list)
    """The comparison for each config in the file; empty if the file was not compared."""

    @property
    def is_reported(self) -> bool:
        """False for a file that is excluded or contains no Hermes config."""
        return bool(self.is_checked or self.errors or self.skip_reason)

    def is_failing(self, finding: Finding) -> bool:
        return SEVERITY_RANKS[finding.severity] >= SEVERITY_RANKS[self.fail_level]

    @property
    def exit_status(self) -> ExitStatus:
        if self.errors:
            return ExitStatus.CANNOT_CHECK
        if self.unlisted_servers or self.diff or any(map(self.is_failing, self.findings)):
            return ExitStatus.FINDINGS
        return ExitStatus.PASSED


def list_findings(results: list[FileResult]) -> list[Finding]:
    """Return the findings of `results`. One in a side file that several configs share is listed once."""
    findings = []
    earlier_findings: set[Finding] = set()
    for result in results:
        findings += [finding for finding in result.findings if finding not in earlier_findings]
        earlier_findings.update(result.findings)
    return findings


def list_change_reports(results: list[FileResult]) -> list[ChangeReport]:
    return [report for result in results for report in result.change_reports]


def list_errors(results: list[FileResult]) -> list[str]:
    """Return the errors of `results`, each prefixed with its file name."""
    return [f"{result.name}: {error}" for result in results for error in result.errors]


def list_targets(results: list[FileResult]) -> list[str]:
    return list(dict.fromkeys(target for result in results for target in result.targets))


def get_exit_status(results: list[FileResult]) -> ExitStatus:
    return max((result.exit_status for result in results), default=ExitStatus.PASSED)
