"""An ignore comment covers a widening only in the change that adds the comment."""

from copy import replace

import pytest

from helpers import STDIO, build_config, build_servers_config, load_config_file
from hermes_mcp_lint import Settings
from hermes_mcp_lint.engine.runner import run_rules

COMMENT = "  # hermes-mcp-lint: ignore[access-widened, allowlist-removed]"
SERVERS = build_servers_config(docs="command: docs-mcp", billing="command: billing-mcp")


def list_widening_rules(before, after):
    settings = Settings(select=("access-widened", "allowlist-removed"))
    previous, (deployment,) = (load_config_file(text, settings).deployments for text in (before, after))
    findings = run_rules(replace(deployment, previous=previous))
    return [finding.rule for finding in findings if finding.severity != "info"]


@pytest.mark.parametrize(
    ("earlier_comments", "later_comments", "expected"),
    [
        (("", ""), (COMMENT, ""), []),
        ((COMMENT, ""), (COMMENT, ""), ["access-widened"]),
        ((COMMENT, ""), ("  #hermes-mcp-lint: ignore[access-widened]", ""), ["access-widened"]),
        ((COMMENT, ""), (COMMENT + " billing is approved", ""), []),
        (("", COMMENT), (COMMENT, COMMENT), []),
        (("", COMMENT), (COMMENT, ""), []),
    ],
)
def test_comment_on_a_toolset_list(earlier_comments, later_comments, expected):
    template = SERVERS + "platform_toolsets:\n  telegram: [{}]{}\n  slack: [web]{}\n"
    before = template.format("web, docs", *earlier_comments)
    assert list_widening_rules(before, "model: other\n" + template.format("web", *later_comments)) == expected


@pytest.mark.parametrize("name", ["files", "documents"])
def test_comment_on_a_server_expires_across_a_rename(name):
    before = build_config(STDIO + "tools: {include: [read]}")
    after = build_config(STDIO, name).replace(f"{name}:", f"{name}:{COMMENT}")
    assert list_widening_rules(before, after) == []
    assert list_widening_rules(before.replace("files:", f"files:{COMMENT}"), after) == ["allowlist-removed"]
