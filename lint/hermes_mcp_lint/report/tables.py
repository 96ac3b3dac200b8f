"""Lays out rows of cells for a terminal or as Markdown."""

import re
from collections.abc import Sequence

from hermes_mcp_lint.core.escaping import escape_terminal_text, format_markdown_code
from hermes_mcp_lint.report.text import measure_width

_MAX_COLUMN_WIDTH = 70

type Row = Sequence[str]


def format_text_table(rows: Sequence[Row]) -> list[str]:
    """Return one line for each of `rows`, with the cells escaped and aligned."""
    escaped_rows = [[escape_terminal_text(cell) for cell in row] for row in rows]
    widths = [min(max(map(measure_width, column)), _MAX_COLUMN_WIDTH) for column in zip(*escaped_rows, strict=True)]
    return ["  ".join(map(_pad_cell, row, widths, strict=True)).rstrip() for row in escaped_rows]


def _pad_cell(cell: str, width: int) -> str:
    return cell + " " * (width - measure_width(cell))


def format_markdown_table(header: Row, rows: Sequence[Row]) -> str:
    """Return a table without a final newline. The caller escapes the cells."""
    header_line, *row_lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([header_line, "|" + "-|" * len(header), *row_lines])


_PLAIN_TEXT = r"[A-Za-z0-9 ,;()']*|[A-Za-z ,]*: [A-Za-z0-9 ,;()']*"
"""Text that renders no link, mention, emphasis, emoji or HTML."""


def format_markdown_message(message: str) -> str:
    """Keep the code spans of `message`. If the text around them could be markup, return one code span instead."""
    parts = message.split("`")
    is_balanced = len(parts) % 2 == 1 and all(parts[1:-1])
    if not (is_balanced and all(re.fullmatch(_PLAIN_TEXT, text) for text in parts[::2])):
        return format_markdown_code(message)
    parts[1::2] = map(format_markdown_code, parts[1::2])
    return "".join(parts)
