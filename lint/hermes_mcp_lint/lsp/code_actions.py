"""Converts the fixes of findings into code actions."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from lsprotocol import types

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.fix_loop import apply_fixes
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.resolved_fix import Edit
from hermes_mcp_lint.engine.suppression import format_ignore_comment
from hermes_mcp_lint.lsp.buffer import Buffer
from hermes_mcp_lint.lsp.diagnostics import build_diagnostic

_QUICK_FIX = types.CodeActionKind.QuickFix
_FIX_ALL = types.CodeActionKind.SourceFixAll


def build_code_actions(buffer: Buffer, params: types.CodeActionParams) -> list[types.CodeAction]:
    file = buffer.file
    if file is None:
        return []
    actions: list[types.CodeAction] = []
    if _is_requested(_QUICK_FIX, params.context):
        start = buffer.source.get_line(buffer.get_offset(params.range.start)).start
        end = buffer.source.get_line(buffer.get_offset(params.range.end)).end
        actions += _iterate_quick_fixes(buffer, file, start, end)
    # Editors send a request on every cursor move, so the whole file is fixed only on demand or beside a quick fix.
    if _is_requested(_FIX_ALL, params.context) and (params.context.only or actions):
        fixed_file, fixed_rules = apply_fixes(file, unsafe=False)
        if fixed_rules:
            edit = _compute_minimal_edit(file.source.text, fixed_file.source.text)
            actions.append(_build_action(buffer, "Apply all safe fixes", _FIX_ALL, [edit], diagnostic=None))
    return actions


def _is_requested(kind: types.CodeActionKind, context: types.CodeActionContext) -> bool:
    """Return whether `context.only` is empty, or contains `kind` or one of its dotted prefixes."""
    prefixes = [only.value if isinstance(only, types.CodeActionKind) else only for only in context.only or ()]
    return not prefixes or any(f"{kind.value}.".startswith(f"{prefix}.") for prefix in prefixes)


def _iterate_quick_fixes(buffer: Buffer, file: ConfigFile, start: int, end: int) -> Iterator[types.CodeAction]:
    for unmasked in file.iterate_findings(with_fixes=True):
        if unmasked.document.source is not file.source or unmasked.span.start > end or unmasked.span.end < start:
            continue
        finding = file.publish_finding(unmasked)
        diagnostic = build_diagnostic(buffer, file, unmasked, finding)
        for fix, resolved_fix in zip(finding.fixes, unmasked.fixes, strict=True):
            action = _build_action(buffer, fix.title, _QUICK_FIX, resolved_fix.edits, diagnostic=diagnostic)
            action.is_preferred = fix.safe
            yield action
        if finding.rule not in ("unused-ignore", "invalid-yaml") and (edit := _build_ignore_edit(unmasked)):
            yield _build_action(buffer, f"Ignore {finding.rule} here", _QUICK_FIX, [edit], diagnostic=diagnostic)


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


def _build_action(
    buffer: Buffer, title: str, kind: types.CodeActionKind, edits: list[Edit], diagnostic: types.Diagnostic | None
) -> types.CodeAction:
    sorted_edits = sorted(edits, key=lambda edit: (edit.start, edit.end))
    text_edits = [types.TextEdit(buffer.get_range(edit.start, edit.end), edit.text) for edit in sorted_edits]
    return types.CodeAction(
        title=title,
        kind=kind,
        diagnostics=[diagnostic] if diagnostic else None,
        is_preferred=False,
        edit=types.WorkspaceEdit(changes={buffer.uri: text_edits}),
    )
