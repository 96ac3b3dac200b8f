"""Converts an unmasked finding into the masked `Finding` that every output receives."""

import re

from hermes_mcp_lint.core.findings import Finding, Fix, Region, Related, Replacement
from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.core.text import normalize_name
from hermes_mcp_lint.document.source import Source, Span
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.resolved_fix import ResolvedFix
from hermes_mcp_lint.rules.patches import Disposition
from hermes_mcp_lint.secrets.masker import SecretMasker

_EXCERPT_CONTEXT = 100
_MAX_TEXT_PARTS = 20


def get_region(source: Source, span: tuple[int, int]) -> Region:
    return Region(*source.get_position(span[0]), *source.get_position(span[1]))


def publish_finding(finding: UnmaskedFinding, masker: SecretMasker, *, with_replacements: bool = True) -> Finding:
    """Mask `finding`. Every output receives its findings from this function.

    Without `with_replacements`, each fix has only its title and classification.
    """
    source = finding.document.source
    related = (Related(get_region(source, span), masker.mask_message(label)) for span, label in finding.related)
    return Finding(
        source.name,
        *get_region(source, finding.span),
        rule=finding.rule,
        severity=finding.severity,
        server=finding.server and masker.mask_name(finding.server),
        message=masker.mask_message(finding.message),
        help=masker.mask_message(finding.help),
        fixes=tuple(_publish_fix(source, masker, fix, with_replacements=with_replacements) for fix in finding.fixes),
        related=tuple(related),
        excerpt=get_excerpt(source, masker, finding.span),
        key_path=format_key_path(finding.key_path).render(masker.mask_value).strip("`"),
    )


def _publish_fix(source: Source, masker: SecretMasker, fix: ResolvedFix, *, with_replacements: bool) -> Fix:
    edits = sorted(fix.edits) if with_replacements and _has_printable_edits(source, masker, fix) else []
    return Fix(
        title=masker.mask_message(fix.suggestion.title),
        safe=fix.is_safe,
        automatic=fix.suggestion.disposition is not Disposition.MANUAL,
        replacements=tuple(Replacement(get_region(source, edit[:2]), edit.text) for edit in edits),
    )


def _has_printable_edits(source: Source, masker: SecretMasker, fix: ResolvedFix) -> bool:
    """Return False if the new text of `fix` may contain or derive from masked text."""
    new_texts = [edit.text for edit in fix.edits if edit.text.strip()]
    if not new_texts:
        return True
    old_text = "\n".join(source.text[edit.start : edit.end] for edit in fix.edits)
    masked_text = "\n".join(masker.mask_span(edit.start, edit.end) for edit in fix.edits)
    if masked_text != old_text and not all(_adds_only_variables(text, old_text, masked_text) for text in new_texts):
        return False
    return all(map(masker.is_printable_source, new_texts))


def _adds_only_variables(new_text: str, old_text: str, masked_text: str) -> bool:
    """Return whether `new_text` consists of the visible parts of `old_text`, and of variables with unrelated names."""
    parts = re.split(r"\$\{(\w+)\}", new_text)
    if len(parts) > _MAX_TEXT_PARTS or not all(part.strip("\"' ") in masked_text for part in parts[::2]):
        return False
    names = list(map(normalize_name, parts[1::2]))
    return bool(names) and all(
        normalize_name(old_text).count(name) == normalize_name(masked_text).count(name) for name in names
    )


def get_excerpt(source: Source, masker: SecretMasker, span: Span) -> tuple[str, str, str]:
    """Return the masked first line of `span`, split into the text before, inside and after it."""
    if source.undecodable is not None:  # masking is unreliable on incorrectly decoded text
        return "", "", ""
    line = source.get_line(span.start)
    text = masker.mask_line(line)
    start = min(span.start - line.start, len(text))
    end = min(span.end - line.start, len(text), start + _EXCERPT_CONTEXT)
    prefix = text[max(start - _EXCERPT_CONTEXT, 0) : start]
    suffix = text[end : end + _EXCERPT_CONTEXT]
    if start > _EXCERPT_CONTEXT:
        prefix = "..." + prefix
    if end + _EXCERPT_CONTEXT < len(text):
        suffix += "..."
    return prefix, text[start:end], suffix
