"""Derives the cause, help and fixes of a parse diagnostic, for `invalid-yaml`."""

import json
import re

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.document.diagnostics import DiagnosticKind, ParseDiagnostic
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.lookalikes import FULL_WIDTH_COLON, find_replacements
from hermes_mcp_lint.document.reader import find_c_parser_diagnostics
from hermes_mcp_lint.document.source import Source, Span
from hermes_mcp_lint.rules.patches import ReplaceText, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem

_QUOTE_HELP = "quote the value"
_CAUSE_AND_HELP: dict[DiagnosticKind, tuple[str, str]] = {
    "encoding": ("the encoding is not UTF-8", "convert the file to UTF-8"),
    "not-a-mapping": ("the top level is not a mapping", "start with `mcp_servers:` in the first column"),
    "tag": ("this `!` tag is not supported", "write `${NAME}` for a variable, or quote the value"),
    "complex-key": ("a collection, such as text in unquoted braces, is used as a key", _QUOTE_HELP),
    "merge": ("`<<` can merge only mappings", "use an alias of a mapping"),
    "anchor-twice": ("this anchor is defined twice", "give each anchor a unique name"),
    "tab": ("a tab is used as a separator", "use spaces"),
    "scalar": ("YAML resolves this as a date, a number or a symbol, and cannot parse it as one", _QUOTE_HELP),
    "question-mark": ("an unquoted value between brackets contains `?`", _QUOTE_HELP),
    "block-header-comment": ("a comment directly follows `|` or `>`", "add a space before `#`"),
}
_FLOW_SCALAR = r"""(?:\$\{[^}\n]*+\}|[^\s,\[\]{}"']| (?![\s#,\]}]))++"""
_BLOCK_CONTEXT_SCALAR = r"(?:\S| (?![\s#]))++"
_TOML_TABLE = r"(?m)^\[\[?mcp_?[sS]ervers[.\]]"
_FOREIGN_COMMENT = r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'|(?<!\S)#.*|(?<![^\s,\[\]{}"])(//.*|/\*(?s:.{0,2000}?)\*/)"""
"""Group 1 is a JavaScript comment. The other alternatives skip strings and YAML comments."""
_MAX_LOOKBEHIND = 2000
"""The number of characters before a value that are searched for an opening bracket."""


def describe_diagnostic(diagnostic: ParseDiagnostic, document: Document) -> Problem:
    """Return the problem for `diagnostic` in `document`. The caller adds the consequence, which depends on the file."""
    source = document.source
    span = diagnostic.span
    if diagnostic.kind in ("syntax", "not-a-mapping") and (table := re.search(_TOML_TABLE, document.text)):
        table_line = source.get_line(document.base + table.start())
        return _build_problem(table_line, "this is a TOML table, and Hermes reads only YAML", "rewrite it as YAML keys")
    if diagnostic.kind in ("syntax", "not-a-mapping") and (comment := _find_causal_comment(diagnostic, document)):
        cause = "this is a `//` or `/* */` comment, which neither YAML nor JSON supports"
        return _build_problem(comment, cause, "remove it; a comment in YAML starts with `#`")
    fixes: tuple[SuggestedFix, ...] = ()
    match diagnostic.kind:
        case "syntax":
            return _diagnose_syntax_error(_SyntaxError(diagnostic, document))
        case "lookalike-space":
            return _diagnose_lookalike(document, span)
        case "unknown-alias":
            return _diagnose_unquoted(source, span.start, "`*` starts an alias, and there is no anchor of that name")
        case "second-document":
            if not document.text[span.end - document.base :].strip():
                patch = ReplaceText(span.start, source.get_next_line(span.start), "")
                fixes = (suggest_unsafe_fix("Remove the `---`", patch),)
            return _build_problem(span, "this starts a second YAML document", "remove the `---`", fixes=fixes)
        case "scalar" | "question-mark":
            fixes = (_suggest_quotes(source, span),)
        case "tab":
            fixes = (suggest_unsafe_fix("Replace the tab with a space", ReplaceText(*span, " ")),)
    return _build_problem(span, *_CAUSE_AND_HELP[diagnostic.kind], fixes=fixes)


def _find_causal_comment(diagnostic: ParseDiagnostic, document: Document) -> Span | None:
    """Return the JavaScript comment nearest to `diagnostic`, if the error disappears without such comments."""
    error_offset = diagnostic.span.end - document.base
    comments = [match for match in re.finditer(_FOREIGN_COMMENT, document.text) if match[1]]
    preceding = [match for match in comments if match.start() <= error_offset]
    if not preceding:
        return None
    text = re.sub(_FOREIGN_COMMENT, lambda match: re.sub(r"\S", " ", match[0]) if match[1] else match[0], document.text)
    if any(other.kind == "syntax" and other.span.end <= error_offset for other in find_c_parser_diagnostics(text)):
        return None
    return Span(document.base + preceding[-1].start(), document.base + preceding[-1].end())


def _build_problem(span: Span, cause: Text, help_text: Text, *, fixes: tuple[SuggestedFix, ...] = ()) -> Problem:
    return Problem((), cause=cause, help=help_text, fixes=fixes, span=span)


def _format_code_point(character: str) -> Text:
    return t"U+{format(ord(character), '04X'):public}"


def _suggest_quotes(source: Source, span: Span) -> SuggestedFix:
    quoted = json.dumps(source.text[span.start : span.end], ensure_ascii=False)
    return suggest_unsafe_fix("Quote the value", ReplaceText(*span, quoted))


def _diagnose_unquoted(source: Source, start: int, cause: Text) -> Problem:
    """Return `cause` with the range of the plain scalar at offset `start`, and a fix that quotes it."""
    line = source.get_line(start)
    is_in_flow = start - line.start > _MAX_LOOKBEHIND
    if not is_in_flow:
        prefix = source.text[line.start : start]
        is_in_flow = "[" in prefix or "{" in prefix or not prefix.strip()
    scalar = re.compile(_FLOW_SCALAR if is_in_flow else _BLOCK_CONTEXT_SCALAR).match(source.text, start, line.end)
    span = Span(start, start + len(scalar[0].rstrip()) if scalar else start + 1)
    return _build_problem(span, cause, _QUOTE_HELP, fixes=(_suggest_quotes(source, span),))


def _diagnose_lookalike(document: Document, span: Span) -> Problem:
    base = document.base
    character = document.source.text[span.start]
    description = "a full-width colon" if character == FULL_WIDTH_COLON else "a non-breaking or invisible space"
    patches = [
        ReplaceText(base + start, base + end, replacement)
        for start, end, replacement in find_replacements(
            document.text, document.source.get_line(span.start).start - base
        )
        if not document.is_quoted(base + end - 1)
    ]
    return _build_problem(
        span,
        t"this is {description:public} ({_format_code_point(character)}), which YAML reads as part of a scalar",
        "replace it with the ASCII character",
        fixes=(suggest_unsafe_fix("Use ASCII characters", *patches),) if patches else (),
    )


class _SyntaxError:
    """A syntax diagnostic with its source. `context_offset` is the start of the construct that contains `offset`."""

    def __init__(self, diagnostic: ParseDiagnostic, document: Document) -> None:
        self.diagnostic = diagnostic
        self.document = document
        self.source = document.source
        self.text = document.source.text
        self.detail = diagnostic.detail
        self.context_offset, self.offset = diagnostic.span
        self.content_end = document.base + len(document.text.rstrip())
        self.span = Span(self.offset, min(self.offset + 1, len(self.text)))
        self.line = self.source.get_line(min(self.offset, self.content_end))


def _diagnose_syntax_error(error: _SyntaxError) -> Problem:
    return (
        _diagnose_non_yaml_text(error)
        or _diagnose_quoted_scalar(error)
        or _diagnose_token(error)
        or _diagnose_pasted_line(error)
        or _diagnose_flow_collection(error)
        or _diagnose_block_structure(error)
    )


def _diagnose_non_yaml_text(error: _SyntaxError) -> Problem | None:
    if error.detail == "control character":
        character = _format_code_point(error.text[error.offset])
        return _build_problem(error.span, t"the text contains the control character {character}", "remove it")
    if fence := re.search(r"(?m)^(?:```|~~~)", error.document.text):
        span = Span(error.document.base + fence.start(), error.document.base + fence.end())
        return _build_problem(span, "the text contains a Markdown code fence", "remove the fence lines")
    return None


def _diagnose_quoted_scalar(error: _SyntaxError) -> Problem | None:
    if "invalid Unicode" in error.detail and re.match(r"(?i)d[89a-f]", error.text[error.offset : error.offset + 2]):
        return _build_problem(error.span, "PyYAML's C loader rejects a surrogate escape", "write the character itself")
    if "quoted scalar" not in error.detail:
        return None
    start = error.context_offset
    if "escape" in error.detail or "hexdecimal" in error.detail:  # libyaml's spelling
        return _diagnose_backslash(error.source, start)
    return _build_problem(Span(start, start + 1), "this quote is never closed", "add the closing quote")


def _diagnose_backslash(source: Source, start: int) -> Problem:
    cause = "in double quotes a backslash starts an escape sequence, which breaks a Windows path"
    closing_offset = source.text.find('"', start + 1, source.get_line(start).end)
    if closing_offset < 0:
        return _build_problem(Span(start, start + 1), cause, "use single quotes")
    span = Span(start, closing_offset + 1)
    content = source.text[start + 1 : closing_offset].replace("'", "''")
    fix = suggest_unsafe_fix("Use single quotes", ReplaceText(*span, f"'{content}'"))
    return _build_problem(span, cause, "use single quotes", fixes=(fix,))


def _diagnose_token(error: _SyntaxError) -> Problem | None:
    text = error.text
    offset = error.offset
    if text.startswith("\t", offset) or "tab char" in error.detail:
        tab_offset = max(text.find("\t", error.line.start, error.line.end), error.line.start)
        return _build_problem(Span(tab_offset, tab_offset + 1), "a tab is used for indentation", "indent with spaces")
    if error.diagnostic.is_unspaced_colon(text):
        return _build_problem(
            error.span,
            "between brackets, a colon needs a space after it",
            "add it, or quote the value",
            fixes=(suggest_unsafe_fix("Add a space", ReplaceText(offset + 1, offset + 1, " ")),),
        )
    if "alias" in error.detail:
        return _diagnose_unquoted(error.source, error.context_offset, "an unquoted `*` starts an alias")
    if "cannot start any token" in error.detail:
        return _diagnose_unquoted(error.source, offset, t"an unquoted value cannot start with `{text[offset]:public}`")
    if offset > 0 and text.startswith("${", offset - 1):
        scalar_prefix = re.split(r"[\s,\[{]", text[error.line.start : offset])[-1]
        return _diagnose_unquoted(error.source, offset - len(scalar_prefix), "`${` is unquoted between brackets")
    return None


def _diagnose_pasted_line(error: _SyntaxError) -> Problem | None:
    if re.search("[“”‘’]", error.text[error.line.start : error.line.end]) and not _follows_closing_quote(error):
        return _build_problem(
            error.span, "YAML does not treat curly quotes as delimiters", "replace them with straight quotes"
        )
    context_line = error.source.get_line(error.context_offset)
    if error.text.startswith(("<<<<<<<", "=======", ">>>>>>>"), context_line.start):
        return _build_problem(context_line, "a merge conflict is unresolved", "resolve the conflict")
    return None


def _follows_closing_quote(error: _SyntaxError) -> bool:
    return error.offset > error.line.start and error.text[error.offset - 1] in "\"'"


def _diagnose_flow_collection(error: _SyntaxError) -> Problem | None:
    if "flow" not in error.detail:
        return None
    start = error.context_offset
    end = error.content_end
    if start >= end:  # The text ends before a value, and the parser does not report the open collection.
        start = max(error.text.rfind(bracket, error.document.base, end) for bracket in "[{")
    closing_bracket = "]" if error.text.startswith("[", start) else "}"
    help_text = t"add the missing comma or `{closing_bracket:public}`, and quote values that contain brackets"
    if error.offset >= end or error.source.get_line(start) != error.line:
        span = Span(start, min(error.offset + 1, end))
        return _build_problem(span, "this collection lacks a comma or is never closed", help_text)
    return _build_problem(error.span, t"YAML expects `,` or `{closing_bracket:public}` here", help_text)


def _diagnose_block_structure(error: _SyntaxError) -> Problem:
    if "simple key" in error.detail:
        return _build_problem(
            Span(error.context_offset, error.source.get_line(error.context_offset).end),
            "this line is neither a key nor a list item",
            "write `name: value`, with a space after the colon; pasted JSON must become YAML keys",
        )
    if "mapping values" in error.detail:
        return _build_problem(
            error.span,
            "a second colon appears inside a value, or the line is indented too far",
            "quote a value that contains `: `, or align the key with its siblings and check the line above",
        )
    if not error.text[error.line.start : error.offset].strip():
        span = Span(error.offset, max(error.line.end, error.offset))
        return _build_problem(
            span, "the indentation of this line matches no enclosing block", "align it with its siblings"
        )
    if _follows_closing_quote(error):
        return _build_problem(
            error.span,
            "a quote closes the value before this text",
            "escape the inner quotes, put the whole value in the other kind of quotes, or use a `|` block",
        )
    return _build_problem(
        error.span, "YAML does not expect more text here", "put the whole value in one pair of quotes"
    )
