"""`format_markdown_message`, checked with a CommonMark parser."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hermes_mcp_lint.report.tables import format_markdown_message

FRAGMENTS = ["`", "``", " ", "a", "@user", "#1", "<b>", "[a](b)", "*", "_", "\\", "\n", "www.example.com", ":x:", "|"]


def test_code_spans_are_kept():
    assert format_markdown_message("`url` changed (to `a.example.com`)") == "`url` changed (to `a.example.com`)"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join))
def test_markup_renders_only_inside_code_spans(message):
    [inline] = MarkdownIt().parseInline(format_markdown_message(message))
    for token in inline.children:
        assert token.type == "code_inline" or (token.type == "text" and re.fullmatch("[a ]*", token.content))
