"""Converts the fixes of findings into code actions."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from lsprotocol import types

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.fix_loop import apply_fixes
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.resolved_fix import Edit
from hermes_mcp_lint.engine.suppression import format_ignore_comment
from hermes_mcp_lint.fix.safety import resolve_edits, resolve_fixes
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.lsp.capabilities import supports_edit_resolution, supports_preferred_actions
from hermes_mcp_lint.lsp.diagnostics import build_diagnostic
from hermes_mcp_lint.rules.patches import Disposition

_QUICK_FIX = types.CodeActionKind.QuickFix
_FIX_ALL = types.CodeActionKind.SourceFixAll
_FIX_ALL_TITLE = "Apply all safe fixes"
_MAX_CLASSIFIED_FINDINGS = 8
"""In a range with more findings, no fix is marked as preferred, since each safety check compares two deployments."""


def build_code_actions(
    buffer: Buffer, params: types.CodeActionParams, capabilities: types.ClientCapabilities
) -> list[types.CodeAction]:
    """Editors send this request on every cursor move, so the whole file is fixed only if `context.only` selects it."""
    file = buffer.file
    if file is None:
        return []
    actions: list[types.CodeAction] = []
    if _is_requested(_QUICK_FIX, params.context):
        start = buffer.source.get_line(buffer.get_offset(params.range.start)).start
        end = buffer.source.get_line(buffer.get_offset(params.range.end)).end
        for unmasked in _resolve_range(file, start, end, classifies=supports_preferred_actions(capabilities)):
            actions += _iterate_quick_fixes(buffer, file, unmasked)
    if not _is_requested(_FIX_ALL, params.context):
        return actions
    if supports_edit_resolution(capabilities):
        if (params.context.only or actions) and _has_automatic_fix(file):
            actions.append(types.CodeAction(_FIX_ALL_TITLE, kind=_FIX_ALL, data=buffer.uri))
    elif params.context.only and (edits := compute_fix_all_edits(buffer)):
        actions.append(types.CodeAction(_FIX_ALL_TITLE, kind=_FIX_ALL, edit=build_workspace_edit(buffer, edits)))
    return actions


def compute_fix_all_edits(buffer: Buffer) -> list[Edit]:
    """Return the edits that apply every safe fix to the current text of `buffer`."""
    if buffer.file is None:
        return []
    fixed_file, fixed_rules = apply_fixes(buffer.file, unsafe=False)
    return [_compute_minimal_edit(buffer.source.text, fixed_file.source.text)] if fixed_rules else []


def _has_automatic_fix(file: ConfigFile) -> bool:
    fixes = (fix for finding in file.iterate_findings(with_fixes=False) for fix in finding.suggested_fixes)
    return any(fix.disposition is Disposition.AUTOMATIC for fix in fixes)


def _is_requested(kind: types.CodeActionKind, context: types.CodeActionContext) -> bool:
    """Return whether `context.only` is empty, or contains `kind` or one of its dotted prefixes."""
    prefixes = [only.value if isinstance(only, types.CodeActionKind) else only for only in context.only or ()]
    return not prefixes or any(f"{kind.value}.".startswith(f"{prefix}.") for prefix in prefixes)


def _resolve_range(file: ConfigFile, start: int, end: int, *, classifies: bool) -> Iterator[UnmaskedFinding]:
    """Yield the findings between the offsets `start` and `end` with their fixes. `classifies` also sets `is_safe`."""
    for analysis in file.analyses:
        findings = [
            finding
            for finding in analysis.findings
            if finding.document.source is file.source and finding.span.start <= end and finding.span.end >= start
        ]
        if findings:
            resolve = resolve_fixes if classifies and len(findings) <= _MAX_CLASSIFIED_FINDINGS else resolve_edits
            yield from resolve(analysis.deployment, findings)


def _iterate_quick_fixes(buffer: Buffer, file: ConfigFile, unmasked: UnmaskedFinding) -> Iterator[types.CodeAction]:
    finding = file.publish_finding(unmasked._replace(fixes=()))
    diagnostics = [build_diagnostic(buffer, file, unmasked, finding)]
    fixes = [(file.masker.mask_message(fix.suggestion.title), fix.edits, fix.is_safe) for fix in unmasked.fixes]
    if finding.rule not in ("unused-ignore", "invalid-yaml") and (ignore_edit := _build_ignore_edit(unmasked)):
        fixes.append((f"Ignore {finding.rule} here", [ignore_edit], False))
    for title, edits, is_safe in fixes:
        edit = build_workspace_edit(buffer, edits)
        yield types.CodeAction(title, kind=_QUICK_FIX, diagnostics=diagnostics, is_preferred=is_safe, edit=edit)


def _build_ignore_edit(finding: UnmaskedFinding) -> Edit | None:
    """Insert an ignore comment on the line above `finding`; return None if that is inside a scalar."""
    source = finding.document.source
    line = source.get_line(finding.span.start)
    if finding.document.is_inside_scalar(line.start):
        return None
    text = source.text[line.start : line.end]
    indentation = text[: len(text) - len(text.lstrip(" >"))]
    return Edit(line.start, line.start, indentation + format_ignore_comment(finding.rule) + source.newline)


def _compute_minimal_edit(old_text: str, new_text: str) -> Edit:
    """Return one edit without the common first and last lines, so that the cursor and marks keep their positions."""
    prefix_length = _measure_common_lines(old_text.splitlines(keepends=True), new_text.splitlines(keepends=True))
    old_lines = old_text[prefix_length:].splitlines(keepends=True)
    new_lines = new_text[prefix_length:].splitlines(keepends=True)
    suffix_length = _measure_common_lines(reversed(old_lines), reversed(new_lines))
    return Edit(prefix_length, len(old_text) - suffix_length, new_text[prefix_length : len(new_text) - suffix_length])


def _measure_common_lines(old_lines: Iterable[str], new_lines: Iterable[str]) -> int:
    """Return the total length of the lines before the first difference."""
    common_pairs = takewhile(lambda pair: pair[0] == pair[1], zip(old_lines, new_lines, strict=False))
    return sum(len(line) for line, _ in common_pairs)


def build_workspace_edit(buffer: Buffer, edits: list[Edit]) -> types.WorkspaceEdit:
    sorted_edits = sorted(edits, key=lambda edit: (edit.start, edit.end))
    text_edits = [types.TextEdit(buffer.get_range(edit.start, edit.end), edit.text) for edit in sorted_edits]
    return types.WorkspaceEdit(changes={buffer.uri: text_edits})
