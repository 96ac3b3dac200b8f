"""Classifies a fix as safe if, on every target version, it widens no access and stops nothing that works."""

from collections import defaultdict

from hermes_mcp_lint.context.rule_context import RuleContext
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.engine.change_checker import ChangeChecker, get_entry_path
from hermes_mcp_lint.engine.fix_breakage import may_break_server
from hermes_mcp_lint.engine.unmasked_finding import UnmaskedFinding
from hermes_mcp_lint.patches.resolver import ResolvedFix
from hermes_mcp_lint.patches.suggestions import Disposition
from hermes_mcp_lint.patches.value_changes import ValueChange

_MAX_INDIVIDUAL_CHECKS = 8
"""Above this count, fixes that need the same comparison are checked as one batch, which keeps the cost linear."""


def classify_fixes(context: RuleContext, findings: list[UnmaskedFinding]) -> list[UnmaskedFinding]:
    """Return `findings` with `is_safe` set on each of their fixes."""
    groups: dict[tuple[str, frozenset[KeyPath]], list[ResolvedFix]] = defaultdict(list)
    for finding in findings:
        for fix in finding.fixes:
            if fix.suggestion.disposition is Disposition.AUTOMATIC:
                groups[finding.rule, frozenset(map(get_entry_path, fix.changes))].append(fix)
    checker = ChangeChecker(context)
    candidates = [
        fix
        for fixes in groups.values()
        for batch in _split_into_batches(fixes)
        if _is_safe_for_entries(context, checker, _list_changes(batch))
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


def is_safe_change(context: RuleContext, changes: list[ValueChange]) -> bool:
    """Return whether `changes`, applied together to the config of `context`, are safe."""
    checker = ChangeChecker(context)
    if not _is_safe_for_entries(context, checker, changes):
        return False
    return not checker.affects_selection(changes) or checker.is_safe_for_platforms(changes)


def _is_safe_for_entries(context: RuleContext, checker: ChangeChecker, changes: list[ValueChange]) -> bool:
    if not checker.is_safe_for_entries(changes):
        return False
    changes_by_name = defaultdict(list)
    for change in changes:
        if entry_path := get_entry_path(change):
            changes_by_name[entry_path[1]].append(change)
    return not any(may_break_server(context, name, entry_changes) for name, entry_changes in changes_by_name.items())


def _split_into_batches(fixes: list[ResolvedFix]) -> list[list[ResolvedFix]]:
    return [fixes] if len(fixes) > _MAX_INDIVIDUAL_CHECKS else [[fix] for fix in fixes]


def _list_changes(fixes: list[ResolvedFix]) -> list[ValueChange]:
    return [change for fix in fixes for change in fix.changes]
