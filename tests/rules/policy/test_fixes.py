"""The fixes that write `tools.include`, and the fix that replaces an inline secret."""

import pytest

from helpers import STDIO, build_config, generate_token, lint_config, load_config_file, run_cli, write_file
from hermes_mcp_lint import Settings
from hermes_mcp_lint.check.fix_loop import apply_fixes
from hermes_mcp_lint.fix.editor import apply_edits
from hermes_mcp_lint.tool_lists.identity import compute_identity
from hermes_mcp_lint.tool_lists.snapshot import serialize_snapshot
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList

TOOLS = [Tool("delete_file", read_only=False), Tool("read_file", read_only=True), Tool("yes", read_only=True)]
READ_ONLY = {"read-only-servers": ["files"]}
BLOCK_LIST = 'tools:\n  include:\n    - read_file\n    - "yes"'
TOKEN = generate_token(prefix="ghp_", length=36)


def fix_config(text, **settings):
    """Return `text` after --fix, with a snapshot of `TOOLS` for the server `files`."""
    (deployment,) = load_config_file(build_config(STDIO)).deployments
    (server,) = deployment.list_servers(deployment.target.track_newest())
    write_file(serialize_snapshot({"files": ToolList(TOOLS, (), compute_identity(server))}), "config.mcp-lock.json")
    settings = {"select": ("policy-violation",)} | settings
    return apply_fixes(load_config_file(text, Settings(**settings), "config.yaml"), unsafe=False)[0].source.text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", BLOCK_LIST),
        ("tools:", BLOCK_LIST),
        ("tools:\n  include:", BLOCK_LIST),
        ("tools:\n  exclude:\n    - other", BLOCK_LIST),
        ("tools:\n  include:\n  exclude: [other]", BLOCK_LIST),
        ("tools:\n  include:\n    - read_file\n    - delete_file\n    - 'yes'", BLOCK_LIST.replace('"', "'")),
        (
            "tools:\n  include:\n  - delete_file\n  - read_file  # reports",
            "tools:\n  include:\n  - read_file  # reports",
        ),
        ("tools:\n  include: [delete_file, read_file]", "tools:\n  include: [read_file]"),
        ("tools: {prompts: false}", 'tools: {prompts: false, include: [read_file, "yes"]}'),
        ("tools: {exclude: ['yes']}", "tools: {include: [read_file]}"),
        ("tools:\n  exclude: 'yes'  # noisy", "tools:\n  include:  # noisy\n    - read_file"),
    ],
)
def test_read_only_fix_keeps_the_style(before, expected, newline):
    fixed = fix_config(build_config(STDIO + before).replace("\n", newline), policy=READ_ONLY)
    assert fixed == build_config(STDIO + expected).replace("\n", newline)
    assert lint_config(fixed, path="config.yaml", policy=READ_ONLY) == []


@pytest.mark.parametrize(
    ("before", "addition"),
    [
        (
            "a:\n- b\nmcp_servers:\n  files:\n    command: files-mcp\n",
            "    tools:\n      include:\n      - read_file\n",
        ),
        (
            "mcp_servers:\n    files:\n        command: files-mcp\n",
            "        tools:\n            include:\n              - read_file\n",
        ),
    ],
)
def test_fix_follows_the_indentation_of_the_file(before, addition):
    assert fix_config(before, policy={"denied-tools": ["delete_*", "yes"]}) == before + addition


def test_fix_does_not_override_an_exclude_list_in_the_overlay():
    write_file(build_config("tools: {exclude: [delete_file]}"), "managed/config.yaml")
    config = build_config(STDIO + "tools:\n  prompts: false")
    fixed = fix_config(config, select=("unfiltered-server",), managed_dir="managed")
    assert fixed == config


def test_empty_include_is_written_only_where_it_blocks_all_tools():
    config = build_config(STDIO)
    policy = {"denied-tools": ["*"]}
    assert fix_config(config, policy=policy) == config
    assert fix_config(config, policy=policy, hermes_version="latest") == build_config(STDIO + "tools:\n  include: []")


def test_fix_that_widens_access_on_an_older_version_is_not_applied():
    config = build_config(STDIO + "tools: {include: ['*_file']}")
    assert fix_config(config, policy=READ_ONLY) == config
    assert "include: [read_file]" in fix_config(config, policy=READ_ONLY, hermes_version="latest")


def test_unfiltered_server_fix_lists_the_exposed_tools():
    fixed = fix_config(build_config(STDIO + "tools:\n  exclude:\n    - delete_*"), select=("unfiltered-server",))
    assert fixed == build_config(STDIO + BLOCK_LIST)


@pytest.mark.parametrize(("version", "expected"), [("0.19.0", False), (None, False), ("latest", True)])
def test_wildcard_is_advised_only_where_globs_are_supported(version, expected):
    (finding,) = lint_config(build_config(STDIO), version, select=("unfiltered-server",))
    assert ('["*"]' in finding.help) == expected


@pytest.mark.parametrize(
    ("entry", "reference"),
    [
        (STDIO + "env:\n  GITHUB_TOKEN: SECRET", "${GITHUB_TOKEN}"),
        (STDIO + "env:\n  API_KEY: SECRET\n  OTHER: ${API_KEY}", "${FILES_API_KEY}"),
        (STDIO + "args: ['--token=SECRET']", "${FILES_TOKEN}"),
        (STDIO + "args: ['--api-key', 'SECRET']", "${FILES_API_KEY}"),
        ("url: https://example.com\nheaders:\n  Authorization: 'Bearer SECRET'", "${FILES_AUTHORIZATION}"),
        ('url: "https://example.com/mcp?token=SECRET&page=1"', "${FILES_TOKEN}"),
    ],
)
def test_secret_fix_replaces_only_the_secret(entry, reference):
    config = build_config(entry.replace("SECRET", TOKEN))
    (analysis,) = load_config_file(config, Settings(select=("inline-secret",))).analyses
    (finding,) = analysis.findings_with_fixes
    (fix,) = finding.fixes
    fixed = apply_edits(config, fix.edits)
    assert fixed.replace('"', "") == config.replace(TOKEN, reference).replace('"', "")


def test_secret_fix_is_never_applied_automatically_or_printed():
    config = build_config(f"{STDIO}env:\n  GITHUB_TOKEN: {TOKEN}")
    path = write_file(config)
    result = run_cli(path, "--fix", "--unsafe-fixes", "--format", "json")
    assert "${GITHUB_TOKEN}" in result.stdout
    assert TOKEN not in result.stdout + result.stderr
    assert path.read_text() == config


def test_platform_policy_fix_is_safe_only_if_it_covers_all_platforms():
    config = build_config(STDIO)
    denied = {"denied-tools": ["yes"]}
    assert fix_config(config, policy={"platforms": {"telegram": denied}}) == config
    assert fix_config(config, policy={"platforms": {"*": denied}}).endswith("- delete_file\n        - read_file\n")
    fixed = fix_config(config, policy={"denied-tools": ["delete_*"], "platforms": {"telegram": denied}})
    assert fixed == build_config(STDIO + BLOCK_LIST)


def test_unsafe_fix_excludes_the_names_that_are_sanitized_to_a_denied_pattern():
    config = build_config(STDIO + "tools: {exclude: [other, delete_*]}")
    settings = Settings("latest", select=("policy-violation",), policy={"denied-tools": ["delete_*"]})
    assert apply_fixes(load_config_file(config, settings), unsafe=False)[0].source.text == config
    fixed_file = apply_fixes(load_config_file(config, settings), unsafe=True)[0]
    assert fixed_file.source.text == config.replace("delete_*", '"delete?*"')
    assert fixed_file.list_findings() == []
