"""Parse YAML as Hermes's loaders do, and record which loaders reject it."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from _ruamel_yaml import CParser
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import ScalarEvent

from hermes_mcp_lint.document.builder import NodeBuilder
from hermes_mcp_lint.document.diagnostics import PYYAML_LOADERS, ParseDiagnostic
from hermes_mcp_lint.document.nodes import Collection, Mapping, Node, Scalar, walk_nodes
from hermes_mcp_lint.document.pure_parser import parse_events
from hermes_mcp_lint.document.source import Span

# ruamel's C parser rejects `:` and `?` inside a plain scalar in a flow collection, as in `[https://x]`.
# One-character placeholders preserve the offsets and avoid the much slower pure parser.
_INDICATOR_IN_SCALAR = r"""(?<=[^\s"'\[\]{},])(?::(?=[^\s,\[\]{}])|\?)"""
_PLACEHOLDERS = {":": "\U0010fffa", "?": "\U0010fffb"}
_UNPRINTABLE = "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]"
_C_ONLY_ERRORS = ("invalid Unicode", "tab character where an indentation space")
_MAX_PURE_PARSER_LENGTH = 100_000
"""The pure parser takes seconds on longer text, so the C parser's error is final there."""


class ParseResult(NamedTuple):
    roots: list[Node]
    """One node per YAML document; empty after a syntax error."""
    diagnostics: list[ParseDiagnostic]
    has_duplicates: bool = False
    expanded_node_count: int = 0
    """The number of nodes that the aliases expand to."""
    needs_pure_parser: bool = False


def parse_yaml(text: str, base: int = 0) -> ParseResult:
    """Parse `text`, which starts at offset `base` of its file."""
    try:
        return _build_result(CParser(text).get_event, text, base)
    except YAMLError, UnicodeError:
        pass
    if unprintable := re.search(_UNPRINTABLE, text):
        offset = base + unprintable.start()
        return ParseResult([], [ParseDiagnostic("syntax", Span(offset, offset), detail="control character")])
    try:
        return _parse_with_placeholders(text, base)
    except YAMLError as error:
        return _parse_pure(text, base, _build_syntax_diagnostic(error, text, base))


def find_c_parser_diagnostics(text: str) -> list[ParseDiagnostic]:
    """Return the diagnostics of `text` without the slow fallback to the pure parser."""
    try:
        return _parse_with_placeholders(re.sub(_UNPRINTABLE, "x", text), base=0).diagnostics
    except YAMLError as error:
        return [_build_syntax_diagnostic(error, text, base=0)]


def _build_result(next_event: Callable[[], Any], text: str, base: int) -> ParseResult:
    builder = NodeBuilder(next_event, text, base)
    roots = builder.build_roots()
    return ParseResult(roots, builder.diagnostics, builder.has_duplicates, builder.expanded_node_count)


def _parse_with_placeholders(text: str, base: int) -> ParseResult:
    parser = CParser(re.sub(_INDICATOR_IN_SCALAR, lambda match: _PLACEHOLDERS[match[0]], text))

    def get_restored_event() -> Any:
        event = parser.get_event()
        if type(event) is ScalarEvent and not event.value.isascii():
            event.value = event.value.replace(_PLACEHOLDERS[":"], ":").replace(_PLACEHOLDERS["?"], "?")
        return event

    parsed = _build_result(get_restored_event, text, base)
    if "?" in text:
        for root in parsed.roots:
            parsed.diagnostics.extend(_find_question_mark_diagnostics(root))
    return parsed._replace(needs_pure_parser=True)


def _find_question_mark_diagnostics(root: Node) -> Iterator[ParseDiagnostic]:
    """Yield a diagnostic for each plain scalar with `?` in a flow collection, which only PyYAML's C loader accepts."""
    for _, node in walk_nodes(root):
        if not isinstance(node, Collection) or not node.is_flow or node.is_alias:
            continue
        keys = [key for key, _ in node.written] if isinstance(node, Mapping) else []
        for scalar in keys + [child for _, child in node.iterate_children() if isinstance(child, Scalar)]:
            if not scalar.style and not scalar.is_alias and "?" in scalar.text:
                span = Span(scalar.start, scalar.end)
                yield ParseDiagnostic("question-mark", span, loaders=("pyyaml-pure", "ruamel"))


def _parse_pure(text: str, base: int, c_parser_diagnostic: ParseDiagnostic) -> ParseResult:
    """Retry with the pure parser, as Hermes's ruamel loader does, and assign `c_parser_diagnostic` to its loaders."""
    if len(text) > _MAX_PURE_PARSER_LENGTH:
        return ParseResult([], [c_parser_diagnostic])
    is_unspaced_colon = c_parser_diagnostic.is_unspaced_colon(text, base)
    if parsed := _try_pure_parser(text, base, allow_unspaced_colon=False):
        if is_unspaced_colon or any(message in c_parser_diagnostic.detail for message in _C_ONLY_ERRORS):
            parsed.diagnostics.append(c_parser_diagnostic._replace(loaders=("pyyaml-c",)))
        elif "unexpected ':'" not in c_parser_diagnostic.detail:
            parsed.diagnostics.append(c_parser_diagnostic._replace(loaders=PYYAML_LOADERS))
    elif is_unspaced_colon and (parsed := _try_pure_parser(text, base, allow_unspaced_colon=True)):
        parsed.diagnostics.append(c_parser_diagnostic._replace(loaders=("pyyaml-c", "ruamel")))
    else:
        return ParseResult([], [c_parser_diagnostic])
    return parsed._replace(needs_pure_parser=True)


def _try_pure_parser(text: str, base: int, *, allow_unspaced_colon: bool) -> ParseResult | None:
    try:
        return _build_result(parse_events(text, allow_unspaced_colon=allow_unspaced_colon).__next__, text, base)
    except YAMLError, ValueError, OverflowError, AssertionError:
        return None


def _build_syntax_diagnostic(error: YAMLError, text: str, base: int) -> ParseDiagnostic:
    if not isinstance(error, MarkedYAMLError):
        return ParseDiagnostic("syntax", Span(base, base))
    end = min(error.problem_mark.index, len(text))
    start = min(error.context_mark.index, end) if error.context_mark else end
    return ParseDiagnostic("syntax", Span(base + start, base + end), detail=f"{error.context}: {error.problem}")
