"""Finds the values that a key, a flag or a URL identifies as credentials, in any section of a document."""

import re
from collections.abc import Iterable, Iterator

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import Mapping, Node, Scalar
from hermes_mcp_lint.secrets.entry import PASSPHRASE_PATH, find_named_secrets, get_value_label
from hermes_mcp_lint.secrets.patterns import is_distinctive, may_name_a_secret
from hermes_mcp_lint.secrets.ranges import MIN_LITERAL_LENGTH, LiteralMatcher


def build_secret_matcher(documents: Iterable[Document]) -> LiteralMatcher:
    """Return a matcher for the distinctive named secrets of `documents`."""
    labeled_texts: set[tuple[str, str]] = set()
    for document in documents:
        if document.root:
            _collect_labeled_texts(document.root, "", labeled_texts)
    secrets = {secret for label, text in labeled_texts for secret in find_named_secrets(label, text)}
    secrets.update(secret for _, text in labeled_texts if "@" in text for secret in _find_misparsed_user_info(text))
    return LiteralMatcher(filter(is_distinctive, secrets))


def _find_misparsed_user_info(text: str) -> Iterator[str]:
    """Yield the part of a token that a URL parser returns as the host, as `abc` in `https://abc#def@example.com`."""
    if "://" in text:
        for user_info in re.findall(r"://([^\s/?#@.:]++)[/?#][^\s/=@]{1,300}+@", text):
            yield from (user_info, user_info.lower())


def _collect_labeled_texts(collection: Node, key: str, labeled_texts: set[tuple[str, str]]) -> None:
    """Add each scalar below `collection`, the value of `key`, with its label. Aliased collections are not entered."""
    if collection.is_alias and key != PASSPHRASE_PATH[0]:
        return
    if isinstance(collection, Mapping):
        _collect_pairs(collection, labeled_texts)
        return
    previous_text = None
    for index, item in collection.iterate_children():
        if isinstance(item, Scalar):
            labeled_texts.add((get_value_label((key, index), previous_text), item.text))
            previous_text = item.text
        else:
            _collect_labeled_texts(item, "", labeled_texts)
            previous_text = None


def _collect_pairs(mapping: Mapping, labeled_texts: set[tuple[str, str]]) -> None:
    for key, value in mapping.written:
        if "=" in key.text or ":" in key.text:
            labeled_texts.add(("", key.text))
        if type(value) is not Scalar:
            _collect_labeled_texts(value, key.text, labeled_texts)
        elif len(value.text) >= MIN_LITERAL_LENGTH and is_distinctive(value.text):
            if may_name_a_secret(key.text):
                labeled_texts.add((get_value_label((key.text,)), value.text))
            elif "=" in value.text or ":" in value.text:
                labeled_texts.add(("", value.text))
