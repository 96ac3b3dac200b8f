"""Structured messages: literal text, and typed values that only the masker may print.

A message is written as a t-string. A plain `str` is literal text, so it must never contain text from a file or a
server. The format spec of an interpolation is its `ValueKind`:

    t"`{key:name}` is {value}, but {launcher:public} expects {format_list(choices, ValueKind.PUBLIC)}"

An integer below 1,000 is literal text. A nested template or `Message` is inserted with its own values.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from string.templatelib import Template
from typing import NamedTuple

from hermes_mcp_lint.core.text import FuzzyMatcher

_MAX_LITERAL_INTEGER = 999
"""A larger integer may be a PIN that YAML has parsed as a number."""


class ValueKind(StrEnum):
    VALUE = ""
    """Text from a config, a side file or the environment. Only the forms that cannot be a credential are shown."""
    NAME = "name"
    """The name of a key, server, tool, platform, variable, option or package. Shown unless it is a known secret."""
    PUBLIC = "public"
    """Text from this program, its schema or its catalog. Always shown."""
    OUTPUT = "output"
    """Text that a server or the operating system wrote. Shown without tokens and known secrets."""


class Value(NamedTuple):
    text: str
    kind: ValueKind


@dataclass(frozen=True, slots=True)
class Message:
    """`parts` are in reading order. `omitted` holds the items that `format_list` replaces with a count."""

    parts: tuple[str | Value, ...] = ()
    omitted: tuple[Value, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __str__(self) -> str:
        """Return the unmasked text."""
        return self.render(lambda value: value.text)

    def render(self, mask_value: Callable[[Value], str]) -> str:
        return "".join(part if isinstance(part, str) else mask_value(part) for part in self.parts)

    @property
    def subjects(self) -> frozenset[str]:
        """The user's names and values that the message is about, including the omitted ones."""
        values = [part for part in self.parts + self.omitted if isinstance(part, Value)]
        return frozenset(value.text for value in values if value.kind in (ValueKind.NAME, ValueKind.VALUE))


type Text = str | Template | Message


def build_message(*texts: Text) -> Message:
    """Concatenate `texts`."""
    parts: list[str | Value] = []
    omitted: list[Value] = []
    for item in _flatten_texts(texts):
        if isinstance(item, Message):
            parts += item.parts
            omitted += item.omitted
        elif item:
            parts.append(item)
    return Message(tuple(parts), tuple(omitted))


def _flatten_texts(texts: Iterable[Text]) -> Iterator[str | Value | Message]:
    for text in texts:
        if not isinstance(text, Template):
            yield text
            continue
        for item in text:
            if isinstance(item, str):
                yield item
            elif isinstance(item.value, Template | Message):
                yield from _flatten_texts([item.value])
            elif type(item.value) is int and abs(item.value) <= _MAX_LITERAL_INTEGER and not item.format_spec:
                yield str(item.value)
            else:
                yield Value(str(item.value), ValueKind(item.format_spec))


def join_texts(separator: str, texts: Iterable[Text]) -> Message:
    return build_message(*[part for text in texts for part in (separator, text)][1:])


def format_list(items: Iterable[object], kind: ValueKind = ValueKind.NAME, *, max_count: int = 4) -> Message:
    """Format `items` as in "`a`, `b` and 3 more"."""
    values = [Value(str(item), kind) for item in items]
    shown_count = len(values) if len(values) <= max_count else max_count - 1
    texts = [Message(("`", value, "`")) for value in values[:shown_count]]
    if omitted := tuple(values[shown_count:]):
        texts.append(Message((f"{len(omitted)} more",), omitted))
    return join_texts(" and ", filter(None, [join_texts(", ", texts[:-1]), *texts[-1:]]))


def format_key_path(path: Iterable[object]) -> Message:
    """Format `path` as in `args[1]` or `tools.include`."""
    parts: list[str | Value] = []
    for step in path:
        if type(step) is int:
            parts.append(f"[{step}]")
        else:
            parts += [".", Value(str(step), ValueKind.NAME)]
    return Message(("`", *(parts[1:] if parts[:1] == ["."] else parts), "`"))


def format_suggestion(unknown_name: object, names: Iterable[str]) -> Message:
    nearest = FuzzyMatcher(names, cutoff=0.6).find_nearest(unknown_name)
    return build_message(t"; did you mean `{nearest:name}`?" if nearest else "")
