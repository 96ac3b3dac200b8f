"""Masks credentials in all text from users and servers before it reaches an output."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from hermes_mcp_lint.core.escaping import escape_terminal_text
from hermes_mcp_lint.core.message import Text, build_message
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source, Span
from hermes_mcp_lint.secrets.free_text import FreeTextIndex, QuoteScope
from hermes_mcp_lint.secrets.named_secrets import build_secret_matcher
from hermes_mcp_lint.secrets.patterns import find_vendor_tokens, is_distinctive
from hermes_mcp_lint.secrets.ranges import LiteralMatcher, Range, mask_ranges
from hermes_mcp_lint.secrets.scan import find_secret_ranges
from hermes_mcp_lint.secrets.source_lines import LineScanner

_VARIABLE_NAME = r"\$\{ ?(?:env:)? ?(\w{1,300}) ?\}"


class SecretMasker:
    """Masks the text of `source`, and messages that quote any of the deployment's `documents`.

    Each of `lookups` returns the value of a variable that they reference. `list_known_names` returns names from
    other sources, such as tool lists; a message shows them even if the documents have them as free text.
    """

    def __init__(
        self,
        source: Source,
        documents: list[Document],
        lookups: Iterable[Callable[[str], str | None]] = (),
        *,
        list_known_names: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self._source = source
        self._documents = documents
        self._lookups = list(lookups)
        self._list_known_names = list_known_names
        self._masked_texts: dict[tuple[str, QuoteScope | None], str] = {}
        self._masked_lines: dict[Span, str] = {}
        self._indexes_by_scope: dict[QuoteScope, FreeTextIndex] = {}

    def mask_line(self, line: Span) -> str:
        """Return the text of `line` with each masked character replaced by `*`, which preserves columns."""
        if line not in self._masked_lines:
            text = self._source.text[line.start : line.end]
            ranges = [
                *((max(start, 0), end) for start, end in self._line_scanner.find_ranges(line)),
                *find_secret_ranges(text),
                *self._named_secrets.find_ranges(text),
            ]
            self._masked_lines[line] = mask_ranges(text, ranges, keep_length=True)
        return self._masked_lines[line]

    def mask_span(self, start: int, end: int) -> str:
        """Return the source text from offset `start` to `end`, masked as by `mask_line`."""
        parts = []
        while start < end:
            line = self._source.get_line(start)
            next_start = self._source.get_next_line(start)
            parts.append(self.mask_line(line)[start - line.start : end - line.start])
            parts.append(self._source.text[max(start, line.end) : min(end, next_start)])
            start = next_start
        return "".join(parts)

    def mask_message(self, text: Text, scope: QuoteScope | None = None) -> str:
        """Return `mask_text(text, scope)` with control characters escaped."""
        return escape_terminal_text(self.mask_text(str(build_message(text)), scope))

    def mask_text(self, text: str, scope: QuoteScope | None = None) -> str:
        """Mask secret patterns, named secrets, variable values, and the free text that `text` quotes.

        With `scope`, only its free text is searched for, so that a word in a prompt does not mask a rule's advice.
        """
        if (text, scope) not in self._masked_texts:
            ranges = [
                *(span for span in find_secret_ranges(text) if not _is_template_value(text[slice(*span)])),
                *self._named_secrets.find_ranges(text),
                *self._variable_values.find_ranges(text),
                *self._find_quoted_free_text(text, scope),
            ]
            self._masked_texts[text, scope] = mask_ranges(text, ranges)
        return self._masked_texts[text, scope]

    def mask_name(self, text: str) -> str:
        """Mask a server or tool name. A plain name is masked only if it certainly contains a secret."""
        if "://" in text or "=" in text:
            return self.mask_text(f"`{text}`")[1:].removesuffix("`")
        return self.mask_known_secrets(text)

    def mask_known_secrets(self, text: str) -> str:
        """Mask only vendor tokens and the named secrets of the file."""
        token_ranges = [match.span() for match in find_vendor_tokens(text)]
        return mask_ranges(text, [*token_ranges, *self._named_secrets.find_ranges(text)])

    def mask_named_secrets(self, line: str) -> str:
        """Mask the named secrets of this file in `line` of another revision, preserving its length."""
        return mask_ranges(line, self._named_secrets.find_ranges(line), keep_length=True)

    def find_free_text(self, text: str, scope: QuoteScope | None = None) -> Iterator[Range]:
        """Yield the ranges of `text` that repeat a masked word of `scope`, or by default of the documents."""
        for start, end in self._get_index(scope).find_ranges(text):
            if text[start:end] not in self._full_index.public_names:
                yield start, end

    def _find_quoted_free_text(self, text: str, scope: QuoteScope | None) -> Iterator[Range]:
        """Yield the free text in the code spans of `text`, except where it is or is part of a printable name."""
        code_spans = list(re.finditer(r"`([^`]*)`?", text))
        if not code_spans or self._get_index(scope).public_names.issuperset(match[1] for match in code_spans):
            return
        if ranges := list(self.find_free_text(text, scope)):
            quoted_offsets = {offset for match in code_spans for offset in range(*match.span())}
            known_offsets = {offset for match in code_spans for offset in self._find_known_name_offsets(match)}
            for start, end in ranges:
                if start in quoted_offsets and not known_offsets.issuperset(range(start, end)):
                    yield start, end

    def _find_known_name_offsets(self, code_span: re.Match[str]) -> Iterator[int]:
        """Yield the offsets of the printable names and key paths in `code_span`."""
        if code_span[1] in self._known_names:
            yield from range(*code_span.span(1))
        for match in re.compile(r"[\w.-]+").finditer(code_span.string, *code_span.span(1)):
            if match[0] in self._known_names or self._known_names.issuperset(match[0].split(".")):
                yield from range(*match.span())

    def _get_index(self, scope: QuoteScope | None) -> FreeTextIndex:
        if scope is None:
            return self._full_index
        if scope not in self._indexes_by_scope:
            index = FreeTextIndex.from_scope(scope)
            # An alias or an overlay gives the entry values from outside `scope`.
            self._indexes_by_scope[scope] = self._full_index if index.has_alias or self._is_shared(scope) else index
        return self._indexes_by_scope[scope]

    def _is_shared(self, scope: QuoteScope) -> bool:
        """Return whether several documents define a server with the name of `scope`."""
        return scope.pair[0].text in self._shared_server_names

    @cached_property
    def _shared_server_names(self) -> set[str]:
        names: set[str] = set()
        shared_names: set[str] = set()
        for document in self._documents:
            section = document.root and document.root.get("mcp_servers")
            document_names = {str(name) for name, _ in section.iterate_children()} if section else set()
            shared_names |= names & document_names
            names |= document_names
        return shared_names

    @cached_property
    def _full_index(self) -> FreeTextIndex:
        return FreeTextIndex.from_documents(self._documents)

    @cached_property
    def _known_names(self) -> frozenset[str]:
        return self._full_index.public_names.union(self._list_known_names())

    @cached_property
    def _line_scanner(self) -> LineScanner:
        return LineScanner(self._source, [document for document in self._documents if document.source is self._source])

    @cached_property
    def _named_secrets(self) -> LiteralMatcher:
        return build_secret_matcher(self._documents)

    @cached_property
    def _variable_values(self) -> LiteralMatcher:
        sources = {self._source, *(document.source for document in self._documents)}
        names = {name for source in sources if "${" in source.text for name in re.findall(_VARIABLE_NAME, source.text)}
        values = {value for lookup in self._lookups for name in names if (value := lookup(name))}
        # Messages contain version numbers and keywords of their own.
        return LiteralMatcher(
            value
            for value in values
            if is_distinctive(value) and value not in self._full_index.public_names and value.strip("0123456789.")
        )


def _is_template_value(text: str) -> bool:
    """Return whether `text` stands for a value in advice such as `API_TOKEN=...` or `API_TOKEN=value`."""
    return text == "value" or not text.strip(".")
