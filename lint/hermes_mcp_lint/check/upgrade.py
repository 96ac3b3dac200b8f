"""`check --upgrade-to`: the findings that only the other Hermes version has."""

from collections import defaultdict
from copy import replace
from dataclasses import dataclass, fields
from functools import cached_property

from hermes_mcp_lint.check.config_file import Analysis, ConfigFile
from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.check.new_findings import select_new_findings
from hermes_mcp_lint.check.pipeline import CheckMode, check_file
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.runner import run_rules
from hermes_mcp_lint.hermes.versions import NEWEST, Target
from hermes_mcp_lint.rules.upgrade.upgrade_changes_access import ENTRY_DEPTH, RULE, STOP


class _UpgradeAnalysis(Analysis):
    """The target of `self.deployment` is both versions, so a fix is safe only if it is safe on both."""

    def __init__(self, deployment: Deployment, later: Target) -> None:
        both_versions = later._replace(version_set=deployment.target.version_set | later.version_set)
        super().__init__(replace(deployment, target=both_versions))
        self._before = deployment
        settings = deployment.settings._replace(extend_select=(*deployment.settings.extend_select, RULE.name))
        self._after = replace(deployment, target=later, earlier_target=deployment.target, settings=settings)

    @cached_property
    def findings(self) -> list[UnmaskedFinding]:
        findings = _compare_findings(run_rules(self._before), run_rules(self._after), self._after.target)
        config = self.deployment.document
        return sorted(findings, key=lambda item: (item.document is not config, item.document.source.name, item.span))


@dataclass(frozen=True, kw_only=True, eq=False)
class _UpgradedFile(ConfigFile):
    later: Target

    @cached_property
    def analyses(self) -> list[Analysis]:
        return [_UpgradeAnalysis(deployment, self.later) for deployment in self.deployments]


def check_upgrade(mode: CheckMode, later: Target, file: ConfigFile, result: FileResult) -> None:
    """Run `check_file` on the findings of an upgrade from the target of `file` to `later`."""
    targets = dict.fromkeys(deployment.target for deployment in file.deployments)
    for target in targets:
        _validate_target(target, later)
    values = {field.name: getattr(file, field.name) for field in fields(file) if field.init}
    check_file(mode, _UpgradedFile(**values, later=later), result)
    note = f" (checked as {NEWEST}, the newest known)" if later.is_beyond_known else ""
    result.targets = [f"{target.description}, upgraded to {later.label}{note}" for target in targets]


def _validate_target(target: Target, later: Target) -> None:
    if target.is_range:
        raise CannotCheck(
            f"--upgrade-to needs one version to upgrade from, but the target is {target.description}; "
            "pass the version that `hermes --version` prints as --hermes-version"
        )
    if target.version_set == later.version_set:
        relation = "equals" if target.label == later.label else "is not known well enough to be compared with"
        raise CannotCheck(f"--upgrade-to {later.label} {relation} the target, {target.description}")


def _compare_findings(
    earlier_findings: list[UnmaskedFinding], later_findings: list[UnmaskedFinding], later: Target
) -> list[UnmaskedFinding]:
    """Return the new ones of `later_findings`, and each access change among them that no new finding states."""
    other_findings = [finding for finding in later_findings if finding.rule != RULE.name]
    new_findings = select_new_findings(other_findings, earlier_findings, later.version_set)
    earlier_by_server = _group_by_server(earlier_findings)
    new_findings = [_demote_replacement(finding, earlier_by_server[finding.server]) for finding in new_findings]
    new_by_server = _group_by_server(new_findings)
    all_by_server = _group_by_server(earlier_findings + other_findings)
    has_global_error = any(
        finding.severity == "error" and (finding.server is None or finding.affects_all_servers)
        for finding in new_findings
    )
    suffix = t" (new on Hermes {later.label:public})"
    findings = [finding._replace(message=build_message(finding.message, suffix)) for finding in new_findings]
    for change in later_findings:
        if change.rule != RULE.name or (has_global_error and _is_entry_stop(change)):
            continue
        if not _is_stated(change, new_findings if change.server is None else new_by_server[change.server]):
            findings.append(_adopt_remedy(change, all_by_server[change.server]))
    return findings


def _group_by_server(findings: list[UnmaskedFinding]) -> dict[str | None, list[UnmaskedFinding]]:
    groups = defaultdict(list)
    for finding in findings:
        for item in (finding, *finding.duplicates):
            groups[item.server].append(item)
    return groups


def _demote_replacement(finding: UnmaskedFinding, earlier_findings: list[UnmaskedFinding]) -> UnmaskedFinding:
    """Return `finding` as info if another rule rejected the same value as severely before the upgrade."""
    is_replacement = (
        len(finding.key_path) > ENTRY_DEPTH
        and not finding.extents
        and any(
            (item.document, item.key_path) == (finding.document, finding.key_path)
            and item.rule != finding.rule
            and SEVERITY_RANKS[item.severity] >= SEVERITY_RANKS[finding.severity]
            for item in earlier_findings
        )
    )
    return finding._replace(severity="info") if is_replacement else finding


def _is_entry_stop(change: UnmaskedFinding) -> bool:
    """Return whether `change` stops a server for a reason that is not one value of its entry."""
    return len(change.key_path) <= ENTRY_DEPTH and any(extent.setting == STOP for _, extent in change.extents)


def _is_stated(change: UnmaskedFinding, new_findings: list[UnmaskedFinding]) -> bool:
    if _is_entry_stop(change):
        return any(finding.severity == "error" for finding in new_findings)
    return any(finding.severity != "info" and _has_same_value(change, finding) for finding in new_findings)


def _has_same_value(change: UnmaskedFinding, finding: UnmaskedFinding) -> bool:
    """Return whether `finding` is about the value that causes `change`, or about an item of it."""
    if finding.document is not change.document:
        return False
    depth = len(change.key_path)
    return change.key_path == (finding.key_path[:depth] if depth > ENTRY_DEPTH else finding.key_path)


def _adopt_remedy(change: UnmaskedFinding, findings: list[UnmaskedFinding]) -> UnmaskedFinding:
    """Return `change` with the help and fixes of a finding about the same value, on either version."""
    if len(change.key_path) > ENTRY_DEPTH:
        for finding in sorted(findings, key=lambda item: not item.suggested_fixes):
            if _has_same_value(change, finding):
                return change._replace(help=finding.help, suggested_fixes=finding.suggested_fixes)
    return change
