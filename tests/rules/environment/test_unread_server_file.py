"""The rule `unread-server-file`."""

import pytest

from environment_helpers import assert_finding
from helpers import HTTP, build_config, commit_all, get_finding_summary, lint_config, summarize_findings, write_file


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("mcp.json", '\ufeff{\r\n\t"mcpServers": {"docs": {"url": "x"}}\r\n}', "warning: `mcp.json` defines `docs`"),
        ("mcp.json", '{"mcpServers": {"files": {"url": "x"}}}', None),
        ("mcp.json", "[1", None),
        ("mcp.json", "[1]", None),
        (".mcp.json", '{"mcpServers": {"docs": {"url": "x"}}}', "info: `docs`"),
        ("mcp_servers.yaml", "docs: {command: x}", "warning: `docs`"),
        ("config.yml", build_config(HTTP, "docs"), "warning: `docs`"),
        ("config.toml", "[mcp_servers.docs]\ncommand = 'x'", "warning: `docs`"),
        ("config.yaml.bak", build_config(HTTP, "docs"), None),
    ],
)
def test_unread_server_file_is_reported(file_name, content, expected, check_home):
    assert_finding(check_home("unread-server-file", build_config(HTTP), {file_name: content}), expected)


@pytest.mark.parametrize(("path", "expected"), [("config.yml", "warning: `config.yml`"), ("draft.yaml", None)])
def test_checked_file_with_unread_name_is_reported(path, expected, check_home):
    assert_finding(check_home("unread-server-file", build_config(HTTP), path=path), expected)


@pytest.mark.parametrize("host", [None, False])
@pytest.mark.parametrize(
    ("directory", "marker", "expected"),
    [
        ("operator", "distribution.yaml", "warning unread-server-file"),
        ("operator", "SOUL.md", "warning unread-server-file"),
        ("dotfiles/.hermes", "README.md", "warning unread-server-file"),
        ("dotfiles/.hermes/profiles/work", "README.md", "warning unread-server-file"),
        ("application", "README.md", ""),
    ],
)
def test_copy_of_a_home_needs_no_host(directory, marker, expected, host):
    write_file("", f"{directory}/{marker}")
    write_file('{"mcpServers": {"docs": {"url": "x"}}}', f"{directory}/mcp.json")
    assert summarize_findings(lint_config("model: a\n", path=f"{directory}/config.yaml", host=host)) == expected


def test_added_server_file_is_a_new_finding():
    write_file("name: operator\n", "distribution.yaml")
    write_file("mcp_servers: {}\n")
    commit_all()
    write_file('{"mcpServers": {"docs": {"url": "x"}}}', "mcp.json")
    arguments = ("config.yaml", "--since", "HEAD", "--new-only")
    assert get_finding_summary(*arguments) == "warning unread-server-file"
    commit_all()
    assert get_finding_summary(*arguments) == ""
