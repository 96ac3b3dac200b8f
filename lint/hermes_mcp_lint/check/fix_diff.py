"""Renders the changes of `--fix` as a masked unified diff."""

from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.core.escaping import escape_terminal_text
from hermes_mcp_lint.document.source import Source

_CONTEXT_LINES = 2


class _AnchoredMatcher(SequenceMatcher[str]):
    """Runs difflib's quadratic matching only between anchors: lines that occur once on each side."""

    def __init__(self, old_lines: list[str], new_lines: list[str]) -> None:
        super().__init__()
        self._old_lines = old_lines
        self._new_lines = new_lines

    def get_matching_blocks(self) -> list[Match]:
        blocks = [Match(0, 0, 0)]
        old_start = new_start = 0
        end = (len(self._old_lines), len(self._new_lines))
        for old_index, new_index in [*self._find_anchors(), end]:
            if new_index < new_start:
                continue
            old_segment = self._old_lines[old_start : old_index + 1]
            new_segment = self._new_lines[new_start : new_index + 1]
            for block in SequenceMatcher(None, old_segment, new_segment).get_matching_blocks():
                _append_block(blocks, Match(old_start + block.a, new_start + block.b, block.size))
            old_start = old_index + 1
            new_start = new_index + 1
        return [*blocks, Match(*end, 0)]

    def _find_anchors(self) -> Iterator[tuple[int, int]]:
        old_counts = Counter(self._old_lines)
        new_counts = Counter(self._new_lines)
        new_indexes = {line: index for index, line in enumerate(self._new_lines)}
        for old_index, line in enumerate(self._old_lines):
            if old_counts[line] == new_counts[line] == 1:
                yield old_index, new_indexes[line]


def _append_block(blocks: list[Match], block: Match) -> None:
    """Append `block`, merging it with the last of `blocks` if they are adjacent."""
    last = blocks[-1]
    if (last.a + last.size, last.b + last.size) == (block.a, block.b):
        blocks[-1] = Match(last.a, last.b, last.size + block.size)
    elif block.size:
        blocks.append(block)


def render_masked_diff(old: ConfigFile, new: ConfigFile) -> str:
    """Compare the unmasked lines of `old` and `new`, and mask only the lines in the output."""
    if old.source.text == new.source.text:
        return ""
    output = [f"--- {old.source.name}", f"+++ {new.source.name}"]
    matcher = _AnchoredMatcher(_split_lines(old.source), _split_lines(new.source))
    for hunk in matcher.get_grouped_opcodes(_CONTEXT_LINES):
        _, old_start, _, new_start, _ = hunk[0]
        _, _, old_end, _, new_end = hunk[-1]
        output.append(f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@")
        for tag, old_from, old_to, new_from, new_to in hunk:
            if tag != "equal":
                output += ["-" + line for line in _mask_lines(old, new, slice(old_from, old_to))]
            marker = " " if tag == "equal" else "+"
            output += [marker + line for line in _mask_lines(new, old, slice(new_from, new_to))]
    return "".join(escape_terminal_text(line) + "\n" for line in output)


def _split_lines(source: Source) -> list[str]:
    return [source.text[slice(*source.get_line(start))] for start in source.line_starts if start < len(source.text)]


def _mask_lines(file: ConfigFile, other_revision: ConfigFile, line_indexes: slice) -> Iterator[str]:
    for offset in file.source.line_starts[line_indexes]:
        yield other_revision.masker.mask_named_secrets(file.masker.mask_line(file.source.get_line(offset)))
