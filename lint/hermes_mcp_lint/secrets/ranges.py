"""Operations on character ranges, and a multi-string search that returns ranges."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

type Range = tuple[int, int]
"""Start offset and exclusive end offset."""

_MIN_LITERAL_LENGTH = 4
_MAX_CHUNK_LENGTH = 64


class LiteralMatcher:
    """Finds `literals` in linear time. Long literals match in chunks; those under 4 characters are ignored."""

    def __init__(self, literals: Iterable[str]) -> None:
        lines = {line.strip() for literal in literals for line in literal.splitlines() if line.strip("* ")}
        self._chunks = {
            line[max(end - _MAX_CHUNK_LENGTH, 0) : end]
            for line in lines
            for end in (*range(_MAX_CHUNK_LENGTH, len(line), _MAX_CHUNK_LENGTH), len(line))
        }
        self._lengths_by_prefix: dict[str, set[int]] = defaultdict(set)
        for chunk in self._chunks:
            if len(chunk) >= _MIN_LITERAL_LENGTH:
                self._lengths_by_prefix[chunk[:_MIN_LITERAL_LENGTH]].add(len(chunk))

    def find_ranges(self, text: str) -> Iterator[Range]:
        if not self._lengths_by_prefix:
            return
        for offset in range(len(text)):
            for length in self._lengths_by_prefix.get(text[offset : offset + _MIN_LITERAL_LENGTH], ()):
                if text[offset : offset + length] in self._chunks:
                    yield offset, min(offset + length, len(text))

    def mask_matches(self, text: str) -> str:
        return mask_ranges(text, self.find_ranges(text))


def shift_ranges(ranges: Iterable[Range], offset: int) -> Iterator[Range]:
    return ((start + offset, end + offset) for start, end in ranges)


def invert_ranges(ranges: Iterable[Range], length: int) -> Iterator[Range]:
    """Yield the parts of `0..length` that `ranges` does not cover."""
    offset = 0
    for start, end in [*sorted(ranges), (length, length)]:
        if start > offset:
            yield offset, start
        offset = max(offset, end)


def subtract_ranges(ranges: Iterable[Range], excluded: Iterable[Range], length: int) -> Iterator[Range]:
    """Yield the parts of `0..length` that `ranges` covers and `excluded` does not."""
    return invert_ranges([*invert_ranges(ranges, length), *excluded], length)


def mask_ranges(text: str, ranges: Iterable[Range], *, keep_length: bool = False) -> str:
    """Replace each range with `***` or, with `keep_length`, each of its non-space characters with `*`."""
    parts: list[str] = []
    offset = 0
    for start, end in sorted(ranges):
        if end <= offset:
            continue
        if start > offset or not parts:
            parts += [text[offset:start], "" if keep_length else "***"]
        if keep_length:
            parts.append(re.sub(r"\S", "*", text[max(start, offset) : end]))
        offset = end
    return "".join(parts) + text[offset:]
