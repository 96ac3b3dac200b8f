"""The rule `unfiltered-server`."""

import pytest

from helpers import STDIO, build_config, lint_config, summarize_findings


@pytest.mark.parametrize(
    ("tools", "expected"),
    [
        ("", "warning unfiltered-server"),
        ("tools: {exclude: [a]}", "warning unfiltered-server"),
        ("tools: {include: [a]}", ""),
    ],
)
def test_server_without_include_is_reported(tools, expected):
    assert summarize_findings(lint_config(build_config(STDIO + tools), select=("unfiltered-server",))) == expected
