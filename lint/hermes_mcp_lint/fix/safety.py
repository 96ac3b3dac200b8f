"""Resolves the suggested fixes of findings, and classifies each as safe or unsafe."""

from collections import Counter, defaultdict

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.resolved_fix import ResolvedFix, ValueChange
from hermes_mcp_lint.fix.change_checker import ChangeChecker, get_entry_path
from hermes_mcp_lint.fix.resolver import FixResolver
from hermes_mcp_lint.rules.patches import Disposition

_MAX_INDIVIDUAL_CHECKS = 8
"""Above this count, fixes that need the same comparison are checked as one batch, which keeps the cost linear."""


def resolve_fixes(deployment: Deployment, findings: list[UnmaskedFinding]) -> list[UnmaskedFinding]:
    """Return `findings` with `fixes` set and classified."""
    return classify_fixes(deployment, resolve_edits(deployment, findings))


def resolve_edits(deployment: Deployment, findings: list[UnmaskedFinding]) -> list[UnmaskedFinding]:
    """Return `findings` with `fixes` set, all as unsafe. A suggested fix that has no lossless edit is dropped."""
    resolver = FixResolver(deployment.document)
    return [
        finding._replace(fixes=tuple(filter(None, map(resolver.resolve_fix, finding.suggested_fixes))))
        for finding in findings
    ]


def classify_fixes(deployment: Deployment, findings: list[UnmaskedFinding]) -> list[UnmaskedFinding]:
    """Return `findings` with `is_safe` set on each of their fixes."""
    groups: dict[tuple[str, frozenset[KeyPath]], list[ResolvedFix]] = defaultdict(list)
    for finding in findings:
        for fix in finding.fixes:
            if fix.suggestion.disposition is Disposition.AUTOMATIC:
                groups[finding.rule, frozenset(map(get_entry_path, fix.changes))].append(fix)
    checker = ChangeChecker(deployment)
    candidates = [
        fix
        for fixes in groups.values()
        for batch in _split_into_batches(fixes)
        if checker.is_safe_for_entries(_list_changes(batch))
        for fix in batch
    ]
    safe_fix_ids = set(map(id, candidates))
    for batch in _split_into_batches([fix for fix in candidates if checker.affects_selection(fix.changes)]):
        if not checker.is_safe_for_platforms(_list_changes(batch)):
            safe_fix_ids.difference_update(map(id, batch))
    return [
        finding._replace(fixes=tuple(fix._replace(is_safe=id(fix) in safe_fix_ids) for fix in finding.fixes))
        for finding in findings
    ]


def is_safe_combination(deployment: Deployment, fixes: list[ResolvedFix], all_fixes: list[ResolvedFix]) -> bool:
    """Return whether `fixes`, a subset of the safe `all_fixes`, are also safe when they are applied together.

    The classification already holds for an entry that only one of `all_fixes` changes.
    """
    if len(all_fixes) == 1:
        return True
    fix_counts = Counter(path for fix in all_fixes for path in set(map(get_entry_path, fix.changes)))
    changes = _list_changes(fixes)
    checker = ChangeChecker(deployment)
    if not checker.is_safe_for_entries([item for item in changes if fix_counts[get_entry_path(item)] > 1]):
        return False
    return not checker.affects_selection(changes) or checker.is_safe_for_platforms(changes)


def _split_into_batches(fixes: list[ResolvedFix]) -> list[list[ResolvedFix]]:
    return [fixes] if len(fixes) > _MAX_INDIVIDUAL_CHECKS else [[fix] for fix in fixes]


def _list_changes(fixes: list[ResolvedFix]) -> list[ValueChange]:
    return [change for fix in fixes for change in fix.changes]
