"""ruamel's pure Python loader, for text that the C parser rejects and for uncommon scalars."""

import warnings
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import FileMark
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.scanner import Scanner

_EMPTY_MARK = FileMark("", 0, 0, 0)  # ruamel requires a mark for its warnings.


def parse_events(text: str, *, allow_unspaced_colon: bool) -> Iterator[Any]:
    loader = _create_loader()
    loader.Scanner = _UnspacedColonScanner if allow_unspaced_colon else Scanner
    events: Iterator[Any] = loader.parse(text)
    return events


def resolve_tag(text: str) -> str:
    """Return the implicit tag of the plain scalar `text`."""
    return str(_SHARED_LOADER.resolver.resolve(ScalarNode, text, implicit=(True, False)))


def construct_value(tag: str, text: str) -> Any:
    constructor = _SHARED_LOADER.constructor
    with warnings.catch_warnings(action="ignore"):
        return constructor.yaml_constructors[tag](constructor, ScalarNode(tag, text, _EMPTY_MARK, _EMPTY_MARK))


def _create_loader() -> YAML:
    loader = YAML(typ="safe", pure=True)
    loader.version = (1, 1)
    return loader


_SHARED_LOADER = _create_loader()


class _UnspacedColonScanner(Scanner):
    """Scan `{include:[a]}` as pure PyYAML does: a colon before a bracket or a comma ends the key."""

    def scan_plain(self) -> Any:
        token = super().scan_plain()
        reader = self.reader
        if self.flow_level and len(token.value) > 1 and token.value.endswith(":") and reader.peek() in ",[]{}":
            # Rewind by one character, so that the colon becomes the next token.
            reader.pointer -= 1
            reader.index -= 1
            reader.column -= 1
            token.value = token.value[:-1].rstrip()
            token.end_mark = reader.get_mark()
        return token
