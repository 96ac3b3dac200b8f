"""Applies fixes in passes, and keeps only edits that verifiably produce their declared value changes."""

from bisect import bisect_left, insort
from collections import Counter
from typing import NamedTuple

from hermes_mcp_lint.check.config_file import Analysis, ConfigFile
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.resolved_fix import Edit, ResolvedFix
from hermes_mcp_lint.fix.editor import apply_edits
from hermes_mcp_lint.fix.safety import is_safe_combination, resolve_edits
from hermes_mcp_lint.fix.value_changes import apply_changes
from hermes_mcp_lint.rules.patches import Disposition

_MAX_PASSES = 50
_MAX_VERIFICATION_COST = 2_000_000
"""Each batch of edits is verified by linting the whole text again. The cost is measured in characters."""
_COST_PER_VERIFICATION = 1_000
_COST_PER_FINDING = 40


class _Candidate(NamedTuple):
    config_index: int
    rule: str
    fix: ResolvedFix


def apply_fixes(file: ConfigFile, *, unsafe: bool) -> tuple[ConfigFile, list[str]]:
    """Return the fixed `file` and the rule of each applied fix. `unsafe` also applies the unsafe fixes."""
    fixer = _Fixer(allow_unsafe=unsafe)
    current_file = file
    fixed_rules: list[str] = []
    result: tuple[ConfigFile, list[str]] = (file, [])
    for _ in range(_MAX_PASSES):
        current_file, applied_rules = fixer.run_pass(current_file)
        if not applied_rules:
            break
        fixed_rules = fixed_rules + applied_rules
        # A partial syntax repair is kept only once it makes a document parse.
        unparsed_count = _count_unparsed_documents(current_file)
        if unparsed_count == 0 or unparsed_count < _count_unparsed_documents(file):
            result = (current_file, fixed_rules)
    return result


def _count_unparsed_documents(file: ConfigFile) -> int:
    return sum(deployment.document.root is None for deployment in file.deployments)


class _Fixer:
    def __init__(self, *, allow_unsafe: bool) -> None:
        self._allow_unsafe = allow_unsafe
        self._verification_cost = 0

    def run_pass(self, file: ConfigFile) -> tuple[ConfigFile, list[str]]:
        candidates = [
            _Candidate(config_index, finding.rule, fix)
            for config_index, analysis in enumerate(file.analyses)
            for finding in self._resolve_fixes(analysis)
            for fix in finding.fixes
            if self._is_applicable(fix)
        ]
        return self._apply_candidates(file, candidates)

    def _resolve_fixes(self, analysis: Analysis) -> list[UnmaskedFinding]:
        """Classify the fixes only if that decides which are applied."""
        if self._allow_unsafe:
            return resolve_edits(analysis.deployment, analysis.findings)
        return analysis.findings_with_fixes

    def _is_applicable(self, fix: ResolvedFix) -> bool:
        return fix.suggestion.disposition is not Disposition.MANUAL and (fix.is_safe or self._allow_unsafe)

    def _apply_candidates(self, file: ConfigFile, candidates: list[_Candidate]) -> tuple[ConfigFile, list[str]]:
        """Apply all compatible `candidates`. If verification fails, bisect and apply the first half that passes."""
        if not candidates or self._verification_cost >= _MAX_VERIFICATION_COST:
            return file, []
        batch = _select_compatible(candidates)
        if edited_file := self._apply_batch(file, batch):
            return edited_file, [candidate.rule for candidate in batch]
        if len(candidates) == 1:
            return file, []
        middle = len(candidates) // 2
        edited_file, applied_rules = self._apply_candidates(file, candidates[:middle])
        if applied_rules:
            return edited_file, applied_rules
        return self._apply_candidates(file, candidates[middle:])

    def _apply_batch(self, file: ConfigFile, batch: list[_Candidate]) -> ConfigFile | None:
        """Return `file` with `batch` applied, or None if the result fails verification."""
        text = apply_edits(file.source.text, [edit for candidate in batch for edit in candidate.fix.edits])
        finding_count = sum(len(analysis.findings) for analysis in file.analyses)
        self._verification_cost += _COST_PER_VERIFICATION + len(text) + _COST_PER_FINDING * finding_count
        try:
            edited_file = file.replace_text(text)
        except CannotCheck:
            return None
        if edited_file is None or text == file.source.text:
            return None
        fixes_by_config: dict[int, list[ResolvedFix]] = {}
        for config_index, _, fix in batch:
            fixes_by_config.setdefault(config_index, []).append(fix)
        if all(self._verify_config(file, edited_file, index, fixes) for index, fixes in fixes_by_config.items()):
            return edited_file
        return None

    def _verify_config(self, file: ConfigFile, edited_file: ConfigFile, index: int, fixes: list[ResolvedFix]) -> bool:
        """Return whether the config at `index` has exactly the value changes of `fixes`, and no new error."""
        old = file.deployments[index].document
        new = edited_file.deployments[index].document
        changes = [change for fix in fixes for change in fix.changes]
        if new.root is None:
            return old.root is None and _parses_further(old, new)
        if old.root is None or (old.diagnostics and not changes):  # a syntax repair has no expected values
            return True
        try:
            expected_data = apply_changes(old.root.to_value(), changes)
        except LookupError, TypeError:  # two fixes in the batch conflict
            return False
        if new.root.to_value() != expected_data or len(new.diagnostics) > len(old.diagnostics):
            return False
        if not self._allow_unsafe:
            safe_fixes = [fix for item in file.analyses[index].findings_with_fixes for fix in item.fixes if fix.is_safe]
            if not is_safe_combination(file.analyses[index].deployment, fixes, safe_fixes):
                return False
        old_errors = Counter(finding.rule for finding in file.analyses[index].findings if finding.severity == "error")
        unfixable_errors = Counter(  # A later pass applies the fixes of the other errors.
            finding.rule
            for finding in self._resolve_fixes(edited_file.analyses[index])
            if finding.severity == "error" and not any(map(self._is_applicable, finding.fixes))
        )
        return unfixable_errors <= old_errors


def _parses_further(old: Document, new: Document) -> bool:
    """Return whether a syntax repair moved the parser past the error in `old`."""
    old_error = old.diagnostics[-1]
    new_error = new.diagnostics[-1]
    old_remaining_length = len(old.source.text) - old_error.span.end
    new_remaining_length = len(new.source.text) - new_error.span.end
    return old_error.kind != new_error.kind or new_remaining_length < old_remaining_length


def _select_compatible(candidates: list[_Candidate]) -> list[_Candidate]:
    """Select `candidates` whose edits do not overlap and whose changed paths do not contain one another."""
    edited_ranges: list[tuple[int, int]] = []
    changed_paths: set[KeyPath] = set()
    changed_ancestors: set[KeyPath] = set()
    selected = []
    for candidate in candidates:
        paths = {(candidate.config_index, *change.path) for change in candidate.fix.changes}
        ancestors = {path[:depth] for path in paths for depth in range(1, len(path))}
        if paths & changed_paths or ancestors & changed_paths or paths & changed_ancestors:
            continue
        if any(_overlaps_range(edit, edited_ranges) for edit in candidate.fix.edits):
            continue
        for edit in candidate.fix.edits:
            insort(edited_ranges, (edit.start, edit.end))
        changed_paths |= paths
        changed_ancestors |= ancestors
        selected.append(candidate)
    return selected


def _overlaps_range(edit: Edit, ranges: list[tuple[int, int]]) -> bool:
    """Return whether `edit` overlaps, or starts at the same offset as, one of the sorted `ranges`."""
    index = bisect_left(ranges, (edit.start, edit.start))
    if index > 0 and ranges[index - 1][1] > edit.start:
        return True
    return index < len(ranges) and (ranges[index][0] < edit.end or ranges[index][0] == edit.start)
