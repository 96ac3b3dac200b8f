"""The rules for toolset lists and side files report the file and line that decide each problem."""

import json
from pathlib import Path

import pytest

from generate_deployments import SCHEMA_URL
from helpers import generate_token, run_cli, write_file
from hermes_mcp_lint import Settings, lint_text

ONE_SERVER = "mcp_servers:\n  alpha: {command: x}\n"
TWO_SERVERS = ONE_SERVER + "  gamma: {command: x}\n"
UNTRUSTED = "mcp_servers:\n  alpha: {command: x, trust: untrusted}\n"
CLOSED_CRON = ONE_SERVER + "platform_toolsets:\n  cron: [todo, no_mcp]\n"
OVERLAY = "managed/config.yaml"
JOBS = "cron/jobs.json"
MANIFEST = "plugins/kit/plugin.json"
PLUGIN_SERVERS = "plugins/kit/mcp.json"
PLUGIN_ENABLED = "plugins: {enabled: [kit]}\n"


def lint_deployment(config, files=None, version="0.22.2", **settings):
    for path, text in (files or {}).items():
        write_file(text, path)
    if Path(OVERLAY).exists():
        settings["managed_dir"] = "managed"
    return lint_text(config, str(write_file(config)), Settings(hermes_version=version, **settings))


def list_locations(findings):
    return [f"{finding.path}:{finding.line} {finding.severity} {finding.rule}" for finding in findings]


def build_jobs(toolsets, **fields):
    return json.dumps({"jobs": [{"name": "digest", "enabled_toolsets": toolsets, **fields}]}, indent=1)


def build_plugin(server):
    return {
        MANIFEST: json.dumps({"$schema": SCHEMA_URL.format("plugin"), "name": "kit"}),
        PLUGIN_SERVERS: json.dumps({"$schema": SCHEMA_URL.format("mcp"), "mcpServers": {"docs": server}}, indent=1),
    }


@pytest.mark.parametrize(
    ("lists", "version", "expected"),
    [
        ("""platform_toolsets: {cli: '["web", "no_mcp"]'}""", "0.22.2", None),
        ("""platform_toolsets: {cli: '["web", "no_mcp"]'}""", "0.19.0", "warning: every server is offered"),
        ("""platform_toolsets: {cli: '["alhpa"]'}""", "0.22.2", "warning: did you mean `alpha`"),
        ("platform_toolsets: {cli: 'web,no_mcp'}", "0.22.2", "warning: every server is offered"),
        ("platform_toolsets: {cli: [mcp-alpha]}", "0.22.2", "info: restricts nothing"),
        ("platform_toolsets: {cli: [mcp-alpha]}", "0.23.5", "info: excludes `gamma`"),
        ("platform_toolsets: {cli: [mcp-alpha, no_mcp]}", "0.22.2", "info: that server is offered"),
        ("platform_toolsets: {cli: [mcp-alpha, no_mcp]}", "0.23.5", "info: `alpha` is not offered"),
        ("platform_toolsets: {cli: [omega]}", "0.22.2", "info: every enabled server is offered"),
        ("platform_toolsets: {cli: [omega]}", "0.23.5", "info: excludes `alpha` and `gamma`"),
        ("platform_toolsets: {cli: ['${UNKNOWN}', mcp-alpha]}", "0.22.2", None),
        ("platform_toolsets: [web]", "0.22.2", "error: is not a mapping"),
        ("agent: {disabled_toolsets: alpha}", "0.22.2", None),
        ("agent: {disabled_toolsets: alpha}", "0.19.0", "warning: disables no server"),
        ("agent: {disabled_toolsets: {alpha: true}}", "0.22.2", "warning: disables no server"),
        ("agent: default", "0.22.2", "error: loads no MCP server"),
        ("platform_toolsets: {cli: [alpha, gamma], slack: [web]}", "0.22.2", "warning: the list of `slack`"),
        ("platform_toolsets: {cli: [alpha, gamma], slack: [hermes-slack]}", "0.22.2", "info: the list of `slack`"),
        ("platform_toolsets: {cli: [alpha, gamma], slack: [all], sms: [no_mcp]}", "0.22.2", None),
        ("platform_toolsets: {cli: [web, file], slack: [web]}", "0.22.2", None),
    ],
)
def test_toolset_list_findings_follow_version(lists, version, expected):
    findings = lint_deployment(f"{TWO_SERVERS}  omega: {{command: x, enabled: false}}\n{lists}\n", version=version)
    if expected is None:
        assert findings == []
        return
    severity, _, text = expected.partition(": ")
    [finding] = findings
    assert finding.severity == severity
    assert text in finding.message


@pytest.mark.parametrize(
    ("config", "jobs", "expected"),
    [
        (CLOSED_CRON, build_jobs(["todo"]), [f"{JOBS}:5 warning unrestricted-platform"]),
        (CLOSED_CRON, build_jobs(["todo"], enabled=False), [f"{JOBS}:5 info unrestricted-platform"]),
        (CLOSED_CRON, build_jobs(["alpha"]), [f"{JOBS}:5 info unrestricted-platform"]),
        (CLOSED_CRON, build_jobs(["todo", "no_mcp"]), []),
        (CLOSED_CRON, build_jobs(None), []),
        (CLOSED_CRON, '[\n{"name": "a",\n"enabled_toolsets": ["todo"]}]', [f"{JOBS}:3 warning unrestricted-platform"]),
        (ONE_SERVER, build_jobs(["todo"]), [f"{JOBS}:5 info unrestricted-platform"]),
        (ONE_SERVER, build_jobs(["alpha"]), []),
        (ONE_SERVER, '{"jobs": [\n{"name": }]}', [f"{JOBS}:2 error invalid-side-file"]),
        (ONE_SERVER, '{"jobs": [\n\n7]}', [f"{JOBS}:3 error invalid-side-file"]),
        (ONE_SERVER, b'{"jobs":\n["\xe9"]}', [f"{JOBS}:2 error invalid-side-file"]),
        (ONE_SERVER, build_jobs(5), [f"{JOBS}:5 error invalid-side-file"]),
        (UNTRUSTED, build_jobs(["alpha"]), ["config.yaml:2 warning ineffective-approval"]),
        (UNTRUSTED, build_jobs(None), ["config.yaml:2 info ineffective-approval"]),
    ],
)
def test_cron_job_findings(config, jobs, expected):
    assert list_locations(lint_deployment(config, {JOBS: jobs})) == expected


@pytest.mark.parametrize(
    "extra_member",
    [
        '"prompt": "\\ud83d\\ude00"',
        '"prompt":\t"\x7f\u2028 a\u00a0b # hermes-mcp-lint: ignore[x]"',
        f'"{"k" * 2000}"\n: 1',
        '"state": ' + "[" * 300 + "]" * 300,
        '"prompt": "' + "word " * 300_000 + '"',
    ],
    ids=["surrogates", "special-characters", "long-key", "deep-nesting", "over-one-megabyte"],
)
def test_valid_json_that_yaml_rejects_keeps_positions(extra_member):
    jobs = f'\ufeff{{\r\n\t"jobs": [{{\r\n\t\t"enabled_toolsets": ["todo"],\r\n"name": "digest", {extra_member}}}]}}'
    [finding] = lint_deployment(CLOSED_CRON, {JOBS: jobs})
    assert (finding.path, finding.line, finding.column) == (JOBS, 3, 3)
    assert "`digest`" in finding.message


def test_side_file_excerpt_masks_free_text():
    token = generate_token()
    write_file(CLOSED_CRON)
    for jobs in (json.dumps(json.loads(build_jobs(["todo"], prompt=token))), f'{{"jobs": [{{"prompt": "{token}" x'):
        write_file(jobs, JOBS)
        output = run_cli("check", "config.yaml").stdout
        assert JOBS in output
        assert token not in output


@pytest.mark.parametrize(
    ("tools", "overlay", "expected"),
    [
        ("{include: [drop]}", "{tools: {exclude: [drop]}}", ["config.yaml:2 error managed-filter-overridden"]),
        ("{include: ['*_all']}", "{tools: {exclude: [drop*]}}", ["config.yaml:2 error managed-filter-overridden"]),
        ("{include: [read]}", "{tools: {exclude: [drop]}}", ["config.yaml:2 info managed-filter-overridden"]),
        ("{include: [drop]}", "{tools: {include: [read]}}", []),
        ("{include: [read]}", "{timeout: 5, timeout: 5}", [f"{OVERLAY}:2 error duplicate-key"]),
        ("{include: [read]}", "{args: [@a]}", [f"{OVERLAY}:2 error invalid-yaml"]),
        ("{include: [read]}", "{}\nmcpServers: {b: {command: x}}", [f"{OVERLAY}:3 error invalid-side-file"]),
        ("{include: [read]}", "false", []),
    ],
)
def test_overlay_findings(tools, overlay, expected):
    config = f"mcp_servers:\n  alpha: {{command: x, tools: {tools}}}\n"
    assert list_locations(lint_deployment(config, {OVERLAY: f"mcp_servers:\n  alpha: {overlay}\n"})) == expected


def test_overlay_is_reported_on_version_without_overlays():
    findings = lint_deployment(ONE_SERVER, {OVERLAY: "mcp_servers: []\n"}, version="0.16.0")
    assert list_locations(findings) == [f"{OVERLAY}:1 warning invalid-side-file"]


def test_unparsable_config_causes_no_finding_in_overlay():
    overlay = "mcp_servers:\n  alpha: {timeout: 5}\nplatform_toolsets: {cli: [alpha], slack: [alphas]}\n"
    findings = lint_deployment(ONE_SERVER + " broken: [", {OVERLAY: overlay})
    assert [finding.rule for finding in findings] == ["invalid-yaml"]


def test_partial_config_has_no_findings_that_depend_on_other_files():
    config = UNTRUSTED + "platform_toolsets: {cron: [alpha], slack: [alphas], sms: [web]}\n"
    assert lint_deployment(config) != []
    assert lint_deployment(config, partial_configs=("config.yaml",)) == []


@pytest.mark.parametrize(("overlay_entry", "has_fix"), [("{enabled: true}", True), ("{timeout: 300}", False)])
def test_fix_is_not_offered_for_overridden_value(overlay_entry, has_fix):
    config = "mcp_servers:\n  alpha: {command: x, timeuot: 200}\n"
    [finding] = lint_deployment(config, {OVERLAY: f"mcp_servers:\n  alpha: {overlay_entry}\n"})
    assert bool(finding.fixes) is has_fix


def test_server_with_managed_entry_is_not_renamed():
    overlay = "mcp_servers:\n  terminal: {tools: {include: [read]}}\n"
    [finding] = lint_deployment("mcp_servers:\n  terminal: {command: x}\n", {OVERLAY: overlay})
    assert (finding.rule, finding.fixes) == ("server-name-collision", ())


@pytest.mark.parametrize("version", ["0.22.2", ">=0.19.0"])
@pytest.mark.parametrize(
    "server",
    [
        {"type": "stdio", "command": "./run", "args": ["${PLUGIN_ROOT}/a"]},
        {"type": "streamable-http", "url": "https://docs.example.com/mcp"},
    ],
)
def test_valid_plugin_server_is_only_info(server, version):
    findings = lint_deployment(PLUGIN_ENABLED, build_plugin(server), version=version)
    assert list_locations(findings) == [f"{PLUGIN_SERVERS}:4 info plugin-server"]


def test_plugin_defects_are_reported_in_their_files():
    files = build_plugin({"type": "stdio", "command": "x", "tools": {}})
    assert list_locations(lint_deployment(PLUGIN_ENABLED, files)) == [f"{PLUGIN_SERVERS}:7 error invalid-side-file"]
    files[MANIFEST] = "{"
    assert list_locations(lint_deployment(PLUGIN_ENABLED, files)) == [f"{MANIFEST}:1 error invalid-side-file"]
    assert list_locations(lint_deployment("plugins: {enabled: [a]}", files)) == [f"{MANIFEST}:1 info invalid-side-file"]


def test_entry_that_replaces_plugin_server_needs_transport():
    files = build_plugin({"type": "stdio", "command": "x"})
    findings = lint_deployment(PLUGIN_ENABLED + "mcp_servers:\n  docs: {tools: {include: [a]}}\n", files)
    assert list_locations(findings) == ["config.yaml:3 error plugin-server"]


@pytest.mark.parametrize(
    ("entry", "suffix", "expected_text"),
    [
        ("{command: x, tools: {exclude: [drop]}}", "a: 1\na: 1\n", "such as `drop`"),
        ("{command: y}", "a: 1\na: 1\n", "runs another command"),
        ("{command: x, sampling: {enabled: false}}", "a: 1\na: 1\n", "prompts to the model"),
        ("{command: x, trust: untrusted}", "a: 1\na: 1\n", "without approval"),
        ("{command: x, enabled: false}", "a: 1\na: 1\n", "does not enable it"),
        ("{command: x}", " broken: [", "every tool of `alpha`"),
        ("{command: x}", "a: 1\na: 1\n", None),
    ],
)
def test_backup_is_reported_if_it_grants_more(entry, suffix, expected_text, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(Path.cwd()))
    config = f"mcp_servers:\n  alpha: {entry}\n{suffix}"
    files = {"backups/config/config.yaml.good.20260101-120000": ONE_SERVER}
    findings = lint_deployment(config, files, select=("backup-in-use",))
    assert [expected_text in finding.message for finding in findings] == ([True] if expected_text else [])
    assert lint_deployment(config, files, select=("backup-in-use",), host=False) == []


@pytest.mark.parametrize(("version", "count"), [("0.22.2", 0), ("0.23.5", 1)])
def test_approvals_off_is_reported_where_it_skips_the_prompt(version, count):
    findings = lint_deployment(UNTRUSTED + "approvals: {mode: off}\n", version=version)
    assert list_locations(findings) == ["config.yaml:2 warning ineffective-approval"] * count


@pytest.mark.parametrize(
    ("suffix", "version", "rule"),
    [
        ("  other: {command: x, lazy: true, tools: [read]}\n", "0.22.2", "servers-not-loaded"),
        ("  other: {command: x, command: x}\n", "0.22.2", "duplicate-key"),
        ("  other: 5\n", "0.16.0", "invalid-value"),
    ],
)
def test_server_option_keeps_errors_that_affect_all_servers(suffix, version, rule):
    result = run_cli("check", write_file(ONE_SERVER + suffix), "--server", "alpha", "--hermes-version", version)
    assert (result.returncode, f"[{rule}]" in result.stdout) == (1, True)


def test_safe_mode_finding_names_dotenv_line():
    [finding] = lint_deployment(ONE_SERVER, {".env": "A=1\nHERMES_SAFE_MODE=1\n"})
    assert finding.message == "HERMES_SAFE_MODE is set in .env, line 2, so Hermes loads no MCP server"


@pytest.mark.parametrize("overlay", ["mcp_servers: []\n", "mcp_servers:\n  alpha: false\n"])
def test_removal_is_valid_only_in_overlay(overlay):
    assert lint_text(overlay, str(write_file(overlay, OVERLAY)), Settings(managed_dir="managed")) == []
    assert lint_text(overlay) != []
