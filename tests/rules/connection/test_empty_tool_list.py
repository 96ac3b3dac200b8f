"""The rule `empty-tool-list`."""

from helpers import build_config, build_stdio_entry, get_finding_summary, write_file
from records import lint_home, write_home

FINDING = "info empty-tool-list"


def test_live_list_without_tools_is_reported():
    assert FINDING in get_finding_summary(write_file(build_config(build_stdio_entry())), "--connect")


def test_logged_list_without_tools_is_reported_only_without_filter():
    assert lint_home(write_home("log", [])) == FINDING
    assert lint_home(write_home("log", ["query"])) == ""
    assert lint_home(write_home("log", [], tools={"exclude": ["query"]})) == ""
