"""`allowlist-removed` against real git repositories."""

import pytest

from helpers import STDIO, build_config, commit_all, run_cli_json, summarize_findings, write_file

ERROR = "error allowlist-removed"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("tools: {include: [a]}", "", ERROR),
        ("tools: {include: [a]}", "tools: {}", ERROR),
        ("tools: {exclude: [a]}", "", ERROR),
        ("tools: {include: [a], resources: false}", "", ERROR),
        ("tools: {include: [a]}", "tools: {exclude: [b]}", "warning allowlist-removed"),
        ("tools: {include: [a], resources: false}", "tools: {resources: true}", f"{ERROR}, info access-widened"),
        ("trust: untrusted\ntools: {include: [a]}", "", f"{ERROR}, warning access-widened"),
        ("tools: {resources: false, prompts: false}", "", "warning access-widened, warning access-widened"),
        ("tools: {include: [a, b]}", "tools: {include: [a]}", ""),
    ],
)
def test_each_edit_is_reported_by_one_rule(before, after, expected):
    write_file(build_config(STDIO + before))
    commit_all()
    write_file(build_config(STDIO + after))
    report = run_cli_json("check", "config.yaml", "--since", "HEAD", "--select=access-widened,allowlist-removed")
    assert summarize_findings(report["findings"]) == expected
