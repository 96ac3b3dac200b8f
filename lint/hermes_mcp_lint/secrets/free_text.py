"""Finds the masked words of a file that a message or a fix repeats."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, Self

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Pair
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.secrets.allowlist import KEYWORDS, find_hidden_ranges
from hermes_mcp_lint.secrets.fields import LiteralCollector
from hermes_mcp_lint.secrets.patterns import is_distinctive
from hermes_mcp_lint.secrets.ranges import MIN_LITERAL_LENGTH, LiteralMatcher, Range
from hermes_mcp_lint.secrets.roles import Role, get_child_role


class QuoteScope(NamedTuple):
    """The part of a document whose free text a finding can quote: `pair` of `parent`, a mapping of `parent_role`."""

    parent: Mapping
    pair: Pair
    parent_role: Role


def find_quote_scope(document: Document, key_path: KeyPath, span: Span) -> QuoteScope | None:
    """Return the server entry, else the top-level section, that contains `key_path` and `span`, if there is one."""
    scope = None
    node: object = document.root
    role = Role.SECTION
    for key in key_path[:2]:
        if not isinstance(node, Mapping) or node.is_alias or node.has_merge or key not in node.pairs:
            break
        pair = node.pairs[key]
        if not pair[0].start <= span.start <= pair[1].end:
            return None
        scope = QuoteScope(node, pair, role)
        node = pair[1]
        role = get_child_role(role, pair[0].text)
        if role is not Role.SERVERS:
            break
    return scope


class FreeTextIndex:
    """The masked words and the printable names among the scalars that `collector` has visited."""

    def __init__(self, collector: LiteralCollector) -> None:
        self._collector = collector
        self.has_alias = collector.has_alias

    @classmethod
    def from_documents(cls, documents: Iterable[Document]) -> Self:
        collector = LiteralCollector()
        for document in documents:
            if document.root:
                collector.visit_mapping(document.root, Role.SECTION)
        return cls(collector)

    @classmethod
    def from_scope(cls, scope: QuoteScope) -> Self:
        collector = LiteralCollector()
        collector.visit_pairs(scope.parent, [scope.pair], scope.parent_role)
        return cls(collector)

    @cached_property
    def public_names(self) -> frozenset[str]:
        """The keys, names and launched packages, which excerpts print."""
        scalars = self._collector.scalars
        names = {text for text, role, _ in scalars if role is Role.NAME}
        return KEYWORDS.union(
            self._collector.identifiers,
            (name for name in names if not find_hidden_ranges(name, Role.NAME)),
            *{public_words for _, _, public_words in scalars},
        )

    def find_ranges(self, text: str) -> Iterator[Range]:
        """Yield the ranges of `text` that repeat a masked word."""
        for start, end in self._matcher.find_ranges(text):
            following = text[end : end + 1]
            is_inside_word = text[start - 1 : start].isalnum() or following.isalnum() or following in ("-", "_")
            if not is_inside_word or is_distinctive(text[start:end]):
                yield start, end

    @cached_property
    def _matcher(self) -> LiteralMatcher:
        words = {
            text[start:end]
            for text, role, public_words in self._collector.scalars
            if len(text) >= MIN_LITERAL_LENGTH
            for start, end in find_hidden_ranges(text, role, public_words)
        }
        # A message can quote the value of `-pVALUE` without its flag.
        attached_values = {word[2:] for word in words if word.startswith("-")}
        return LiteralMatcher((words | attached_values) - self.public_names)
