"""`SecretIndex`: the secrets and the printable words of a deployment's files."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.hermes.variables import REFERENCE, Lookup
from hermes_mcp_lint.secrets.allowlist import KEYWORDS, find_hidden_ranges
from hermes_mcp_lint.secrets.entry import find_named_secrets
from hermes_mcp_lint.secrets.fields import Field, list_fields
from hermes_mcp_lint.secrets.patterns import find_vendor_tokens, is_credential_name, is_distinctive, is_variable_name
from hermes_mcp_lint.secrets.ranges import LiteralMatcher, Range, invert_ranges
from hermes_mcp_lint.secrets.roles import Role

_MISPARSED_USER_INFO = r"://([^\s/?#@.:]++)[/?#][^\s/=@]{1,300}+@"
"""The part of a token that a URL parser returns as the host, as `abc` in `https://abc#def@example.com`."""


class SecretIndex:
    """Indexes `documents` on demand. Each of `lookups` returns the value of a variable that they reference."""

    def __init__(self, documents: list[Document], lookups: Iterable[Lookup]) -> None:
        self._documents = documents
        self._lookups = list(lookups)

    @cached_property
    def fields_by_document(self) -> dict[Document, list[Field]]:
        return {
            document: list_fields(document.source.text, document.root) for document in self._documents if document.root
        }

    @cached_property
    def _partition(self) -> tuple[set[str], list[Field]]:
        """The keys that are identifiers in the position of a name, which need no analysis, and all other fields."""
        plain_keys, other_fields = set(), []
        for field in chain.from_iterable(self.fields_by_document.values()):
            if field.is_key and field.role is Role.NAME and field.node.text.isidentifier():
                plain_keys.add(field.node.text)
            else:
                other_fields.append(field)
        return plain_keys, other_fields

    @property
    def _fields(self) -> list[Field]:
        return self._partition[1]

    def find_known_secrets(self, text: str) -> list[Range]:
        """Return the ranges of the vendor tokens and the named secrets in `text`."""
        return [*(match.span() for match in find_vendor_tokens(text)), *self.named_secrets.find_ranges(text)]

    @cached_property
    def named_secrets(self) -> LiteralMatcher:
        """The distinctive values that a key, a flag or a URL identifies as credentials."""
        secrets: set[str] = set()
        # A label that names a credential gives the role SECRET. Any other name is in the text, before `=` or `:`.
        candidates = {
            (field.label if field.role is Role.SECRET else "", field.node.text)
            for field in self._fields
            if field.role is Role.SECRET or "=" in field.node.text or ":" in field.node.text
        }
        for label, text in candidates:
            secrets.update(find_named_secrets(label, text))
            for user_info in re.findall(_MISPARSED_USER_INFO, text):
                secrets |= {user_info, user_info.lower()}
        variable_names = {secret for secret in secrets if is_variable_name(secret) and is_credential_name(secret)}
        return LiteralMatcher(filter(is_distinctive, secrets - variable_names))

    @cached_property
    def variable_values(self) -> LiteralMatcher:
        references = {reference for document in self._documents for reference in REFERENCE.findall(document.text)}
        names = {reference.strip().removeprefix("env:").strip() for reference in references}
        values = {value for lookup in self._lookups for name in names if (value := lookup(name))}
        return LiteralMatcher(value for value in values if is_distinctive(value) and value not in self.public_words)

    @cached_property
    def public_words(self) -> frozenset[str]:
        """The keys, names, programs, packages and parts of URLs that source lines print."""
        plain_keys, _ = self._partition
        words = plain_keys.union(KEYWORDS, *{field.public_words for field in self._fields})
        for text, role in {(field.node.text, field.role) for field in self._fields}:
            if role in (Role.NAME, Role.COMMAND, Role.URL):
                for start, end in invert_ranges(find_hidden_ranges(text, role), len(text)):
                    words.update([text[start:end], *re.split(r"[\s/\\:@?]", text[start:end])])
        return frozenset(words)

    @cached_property
    def hidden_names(self) -> set[str]:
        """The texts that may be a password in the position of a name: `def` in `{PASSWORD: abc,def}` or `-pdef`."""
        keys = {field.node.text for field in self._fields if field.is_key and field.role is not Role.NAME}
        commands = (field.node.text for field in self._fields if field.role in (Role.COMMAND, Role.ARGUMENT))
        attached_values = {value for text in commands for value in re.findall(r"(?<!\S)-[A-Za-z](\S+)", text)}
        return (keys | attached_values) - self.public_words

    def find_hidden_words(self, text: str) -> Iterator[str]:
        """Yield the masked words of the files that `text`, a value or the replacement of one, contains."""
        for start, end in self._hidden_words.find_ranges(text):
            is_inside_word = text[start - 1 : start].isalnum() or re.match(r"[\w-]", text[end : end + 1])
            if not is_inside_word or is_distinctive(text[start:end]):
                yield text[start:end]

    @cached_property
    def _hidden_words(self) -> LiteralMatcher:
        words: set[str] = set()
        for text, role, public_words in {(field.node.text, field.role, field.public_words) for field in self._fields}:
            is_prose = role is Role.SECTION and " " in text
            if not is_prose:
                words.update(text[start:end] for start, end in find_hidden_ranges(text, role, public_words))
        attached_values = {word[2:] for word in words if word.startswith("-")}  # as in `-pVALUE`
        return LiteralMatcher((words | attached_values) - self.public_words)
