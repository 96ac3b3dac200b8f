"""Inline `# hermes-mcp-lint: ignore[rule, ...]` comments."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hermes_mcp_lint.core.message import Text, build_message, format_suggestion
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar, Sequence, walk_nodes
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.patches import ReplaceText, SuggestedFix, suggest_unsafe_fix

_DIRECTIVE = re.compile(r"#\s*hermes-mcp-lint:\s*(?:ignore\s*\[([^\]#]*)\]|\S*)")
_EXPIRED_HELP = (
    "an ignore comment covers only the change that adds it: revert this change, or write a new reason after the comment"
)


class _Directive(NamedTuple):
    """One rule name in an ignore comment. It suppresses the findings of `rule` that start in `scope`."""

    span: Span
    rule: str
    scope: Span
    is_whole_comment: bool
    reason: str
    """The rest of the comment."""


def format_ignore_comment(rule: str) -> str:
    return f"# hermes-mcp-lint: ignore[{rule}]"


def apply_ignore_comments(
    deployment: Deployment, document: Document, findings: list[UnmaskedFinding], selected_rules: set[str]
) -> list[UnmaskedFinding]:
    """Return the `findings` that no comment in `document` suppresses, and one for each unused comment."""
    offsets_by_rule = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.span):
        if finding.document is document:
            offsets_by_rule[finding.rule].append(finding.span.start)
    suppressed: set[tuple[Document, str, int]] = set()
    expired: set[tuple[Document, str, int]] = set()
    unused_findings = []
    # A side file can be shared with other configs, for which its comments may be needed.
    reports_unused = document is deployment.document
    directives = list(_iterate_directives(document))
    expired_directives = _find_expired_directives(deployment, document, directives)
    for directive in directives:
        offsets = offsets_by_rule[directive.rule]
        matches = offsets[bisect_left(offsets, directive.scope.start) : bisect_right(offsets, directive.scope.end)]
        covered = expired if directive in expired_directives else suppressed
        covered.update((document, directive.rule, offset) for offset in matches)
        if reports_unused and not matches and (unused := _report_unused(deployment, directive, selected_rules)):
            unused_findings.append(unused)
    remaining = [
        item._replace(help=_EXPIRED_HELP) if key in expired else item
        for item in findings
        if (key := (item.document, item.rule, item.span.start)) not in suppressed
    ]
    return remaining + unused_findings


def _find_expired_directives(
    deployment: Deployment, document: Document, directives: list[_Directive]
) -> set[_Directive]:
    """Return the expiring directives that the `--since` revision already had, with the same reason."""
    expiring_rules = {rule.name for rule in get_rules().values() if rule.ignore_expires}
    directives = [directive for directive in directives if directive.rule in expiring_rules]
    if not (directives and deployment.previous):
        return set()
    paths = _map_line_paths(document)
    current_paths = {path for line_paths in paths.values() for path in line_paths}
    earlier_keys: set[tuple[str, str, KeyPath | None]] = set()
    # The first document of a deployment is its config, and the others are side files.
    selection = slice(1) if document is deployment.document else slice(1, None)
    for earlier_document in (item for previous in deployment.previous for item in previous.list_documents()[selection]):
        earlier_paths = _map_line_paths(earlier_document)
        for directive in _iterate_directives(earlier_document):
            path = earlier_paths.get(directive.scope.start, [()])[0]
            # If its key no longer exists, the comment may have moved with a rename, so it matches at any path.
            earlier_keys.add((directive.rule, directive.reason, path if path in current_paths else None))
    return {
        directive
        for directive in directives
        for path in (None, *paths.get(directive.scope.start, ()))
        if (directive.rule, directive.reason, path) in earlier_keys
    }


def _map_line_paths(document: Document) -> dict[int, list[KeyPath]]:
    """Map the start of each line to the paths of its keys, the outermost first. A list item has its value as key."""
    paths = defaultdict(list)
    for path, node in walk_nodes(document.root) if document.root else ():
        children: list[Node] = []
        if not node.is_alias and isinstance(node, Mapping):
            children = [key for key, _ in node.written]
        elif not node.is_alias and isinstance(node, Sequence):
            children = node.items
        for child in children:
            if isinstance(child, Scalar):
                paths[document.source.get_line(child.start).start].append((*path, child.text))
    return paths


def _iterate_directives(document: Document) -> Iterator[_Directive]:
    scope = Span(0, 0)
    for comment in document.comments:
        reason = " ".join(_DIRECTIVE.sub("", document.source.text[comment.start : comment.end]).split())
        for match in _DIRECTIVE.finditer(document.source.text, *comment):
            if comment.start >= scope.start:  # Consecutive comment lines share one scope.
                scope = _find_scope(document, comment)
            names = [name.strip() for name in (match[1] or "").split(",")]
            is_whole_comment = len(names) == 1 and match.span() == comment
            for name in list(filter(None, names)) or [""]:
                yield _Directive(Span(*match.span()), name, scope, is_whole_comment=is_whole_comment, reason=reason)


def _find_scope(document: Document, comment: Span) -> Span:
    """Return the first code line at or after `comment`, with every line that is nested in it."""
    lines = _iterate_code_lines(document, document.source.get_line(comment.start).start)
    first_line = next(lines, None)
    if first_line is None:
        document_end = document.base + len(document.text)
        return Span(document_end, document_end)
    (start, end), first_indent, first_content = first_line
    is_mapping_key = not first_content.startswith("- ")
    for span, indent, content in lines:
        continues_value = is_mapping_key and content.startswith(("- ", "]", "}"))
        if indent < first_indent or (indent == first_indent and not continues_value):
            break
        end = span.end
    return Span(start, end)


def _iterate_code_lines(document: Document, offset: int) -> Iterator[tuple[Span, int, str]]:
    """Yield the span, indent and content of each line from `offset` that is neither blank nor only a comment."""
    while offset < document.base + len(document.text):
        span = document.source.get_line(offset)
        text = document.text[span.start - document.base : span.end - document.base]
        content = text.lstrip(" ")
        if content.strip() and not content.startswith("#"):
            yield span, len(text) - len(content), content
        offset = document.source.get_next_line(offset)


def _report_unused(deployment: Deployment, directive: _Directive, selected_rules: set[str]) -> UnmaskedFinding | None:
    document = deployment.document
    rule = get_rules().get(directive.rule)
    fixes: tuple[SuggestedFix, ...] = ()
    message: Text
    if not directive.rule:
        message = "this comment names no rule, so it ignores nothing"
        help_text = "write `# hermes-mcp-lint: ignore[rule]`"
    elif rule is None:
        message = t"there is no rule `{directive.rule:name}`{format_suggestion(directive.rule, get_rules())}"
        help_text = "`hermes-mcp-lint explain` lists the rules"
    elif rule.requires or rule.name not in selected_rules or document.root is None or deployment.is_partial:
        return None  # The finding may occur in a run with other inputs.
    else:
        message = t"there is no `{rule.name:public}` finding here to ignore"
        help_text = "remove it from the comment"
        if directive.is_whole_comment:
            patch = ReplaceText(*_get_removal_span(document, directive.span), "")
            fixes = (suggest_unsafe_fix("Remove the comment", patch),)
    return UnmaskedFinding(
        document,
        directive.span,
        rule=next(item.name for item in get_rules().values() if item.reports_unused_ignores),
        severity="warning",
        message=build_message(message),
        help=help_text,
        suggested_fixes=fixes,
    )


def _get_removal_span(document: Document, comment: Span) -> Span:
    """Return `comment` with the whitespace before it, or its whole line if that has no code."""
    line = document.source.get_line(comment.start)
    code = document.source.text[line.start : comment.start].rstrip()
    return Span(line.start + len(code), comment.end if code else document.source.get_next_line(comment.start))
