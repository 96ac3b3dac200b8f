"""Selection of Hermes configs by the hook and the directory walk."""

import json
import os
from textwrap import indent

import pytest

from helpers import (
    build_config,
    commit_all,
    lint_config,
    run_cli,
    run_cli_json,
    run_git,
    summarize_findings,
    write_file,
)
from hermes_mcp_lint.check.discovery import select_documents
from hermes_mcp_lint.core.errors import CannotCheck, UnrenderedTemplate
from hermes_mcp_lint.document.source import Source

CLEAN = build_config("command: files-mcp")
INSECURE = build_config("url: https://files.example.com/mcp\nssl_verify: false")
BROKEN = CLEAN + "   enabled: false\n"
PROMPT = "agent:\n  system_prompt: |\n    Greet {{ name }}.\n    {% raw %}\n"
LITELLM = "model_list: []\n" + CLEAN
MANIFEST = "apiVersion: v1\nkind: ConfigMap\ndata:\n  config.yaml: "
SERVER_LIST = "mcp_servers:\n  - name: files\n    command: files-mcp\n"


def build_manifest(config):
    return MANIFEST + "|\n" + indent(config, "    ")


def classify_file(path, text):
    try:
        documents = select_documents(Source(path, text))
    except UnrenderedTemplate:
        return "template"
    except CannotCheck:
        return "unchecked"
    return " ".join(document.kind for document in documents) or "unrelated"


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (".hermes/config.yaml", LITELLM, "file"),
        (".hermes/profiles/work/config.yaml", build_config("command: {{ command }}"), "file"),
        ("a.yaml", PROMPT + BROKEN, "file"),
        ("a.yaml", "endpoints: {}\nschema: 1\n" + CLEAN, "file"),
        ("a.yaml", indent(CLEAN, "  "), "file"),
        ("a.yaml", "model: a\ngateway: {}\n" + SERVER_LIST, "file"),
        ("a.yaml", "model:\n  default: a\n" + indent(CLEAN, "  "), "file"),
        ("a.yaml", build_manifest(PROMPT + CLEAN) + " broken: 1\n", "file"),
        ("a.yaml", build_manifest(json.dumps({"mcp_servers": {}}) + "\n"), "embedded"),
        ("hermes/config.yaml", build_manifest(CLEAN), "embedded"),
        ("group_vars/all.yml", "hermes_config:\n" + indent(CLEAN, "  "), "embedded"),
        ("values.yaml", "config:\n" + indent(SERVER_LIST, "  "), "embedded"),
        ("a.yaml", MANIFEST + json.dumps(CLEAN), "unchecked"),
        ("a.yaml", MANIFEST + "'{\"mcp_servers\": {}}'", "unchecked"),
        ("config.yaml.j2", build_config("url: http://{{ host }}/mcp"), "template"),
        ("templates/hermes-config.yaml", "{{- if .Values.a }}\n" + build_manifest(CLEAN) + "{{- end }}\n", "template"),
        ("a.yaml", build_manifest("mcp_servers:\n  {{- toYaml .Values.a | nindent 6 }}\n"), "template"),
        ("a.yaml", LITELLM, "unrelated"),
        ("a.yaml", build_manifest(LITELLM), "unrelated"),
        ("a.yaml", MANIFEST + json.dumps(LITELLM), "unrelated"),
        ("a.yaml", build_manifest(json.dumps({"mcpServers": {}}, indent=2) + "\n"), "unrelated"),
        ("a.yaml", "endpoints: {}\nmcpServers: {a: {command: b}}\n", "unrelated"),
        ("a.yaml", "name: a\ninstructions: b\n" + SERVER_LIST, "unrelated"),
        ("a.yaml", "reviewer:\n  mcp_servers: [files]\n", "unrelated"),
        ("a.yaml", "# mcp_servers:\na: [\n", "unrelated"),
        ("a.yaml.j2", "name: {{ mcp }}\n", "unrelated"),
    ],
)
def test_classifies_file(path, text, expected, newline):
    assert classify_file(path, text.replace("\n", newline)) == expected


def test_hermes_home_variable_selects_config(monkeypatch):
    monkeypatch.setenv("HERMES_HOME", os.path.abspath("state"))
    assert classify_file("state/config.yaml", "model: [") == "file"


def test_hook_names_template_and_fails_on_quoted_config():
    template = write_file(build_config("url: http://{{ host }}/mcp"), "config.yaml.j2")
    result = run_cli("--skip-unrelated", template)
    assert result.returncode == 0
    assert "config.yaml.j2: skipped: is an unrendered template" in result.stderr
    assert run_cli("--skip-unrelated", write_file(MANIFEST + json.dumps("model: a\n" + CLEAN))).returncode == 2


def test_walk_enters_submodule(tmp_path):
    write_file(INSECURE, tmp_path / "origin/config.yaml")
    commit_all(cwd=tmp_path / "origin")
    write_file(CLEAN)
    commit_all()
    run_git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "origin", "deploy")
    assert run_cli_json("check", ".")["files"] == ["config.yaml", "deploy/config.yaml"]
    commit_all()
    run_git("submodule", "deinit", "deploy")
    assert run_cli_json("check", ".")["files"] == ["config.yaml"]


def test_aliases_cross_embedded_config_boundary():
    config = indent(build_config("command: files-mcp\nenv:\n  REGION: *region\n  PORT: &port 9090"), "  ")
    text = f"region: &region north\nconfig:\n{config}port: *port\n"
    path = write_file(text, "values.yaml")
    assert [finding["rule"] for finding in run_cli_json("check", path, "--fix")["findings"]] == ["invalid-value"]
    assert path.read_text() == text


@pytest.mark.parametrize(("path", "format_name"), [("config.toml", "TOML"), ("hermes.nix", "Nix")])
def test_names_foreign_format(path, format_name):
    with pytest.raises(CannotCheck, match=format_name):
        lint_config("[mcp_servers.git]\n", path=path)


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [
        ("tools:\n  include: [read]\n", "error misplaced-section"),
        ("model: a\ntools:\n  exclude: [write]\n", "error misplaced-section"),
        ("args: [a]\n", "warning misplaced-section"),
        ("profiles:\n  guest:\n    mcp_servers: []\n", "warning misplaced-section"),
        ("a:\n  b:\n" + indent(CLEAN, "    "), "error misplaced-section"),
        ("tools:\n  tool_search: {enabled: auto}\n", ""),
        ("plugins:\n  a:\n" + indent(CLEAN, "    "), ""),
    ],
)
def test_reports_misplaced_keys(suffix, expected):
    assert summarize_findings(lint_config(CLEAN + suffix)) == expected


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('prompt: "Be brief.\n  注意：先读\n  Say "READY" now."\n' + CLEAN, 3, "a quote closes"),
        ("prompt: |\n  注意：先读\n" + BROKEN, 6, "indentation"),
        ('[mcp_servers.git]\ncommand = "git-mcp"\n', 1, "TOML"),
    ],
)
def test_names_syntax_error_cause(text, line, cause):
    [finding] = lint_config(text, "0.19.0")
    assert finding.line == line
    assert cause in finding.message


@pytest.mark.parametrize(("block", "rejecting_versions"), [("|# note\n  a\n", ["0.17.0"]), ("|\n \ta\n", ["0.19.0"])])
def test_block_scalar_errors_depend_on_loader(block, rejecting_versions):
    versions = ["0.17.0", "0.19.0", "0.22.2"]
    assert [version for version in versions if lint_config(f"{CLEAN}prompt: {block}", version)] == rejecting_versions


LARGE_INPUTS = {
    "comments.yaml": ("mcp_servers:\r\n" + "  # old\r\n" * 50_000 + "  a: {command: b}\r\n", "file"),
    "spaces.yaml": (CLEAN + " " * 500_000 + "# \xa0\n", "file"),
    "block.yaml": (build_manifest("# old\n" * 20_000 + "=\n" + CLEAN).replace("\n", "\r\n"), "embedded"),
    "fence.md": ("```\r\n" + "# old\r\n" * 50_000 + "=\r\n```\r\n" + "~" * 400_000 + "`mcp\n", "unrelated"),
    "tags.yaml": (CLEAN + "{{ a }} " * 50_000 + "b\n", "template"),
}


@pytest.mark.parametrize("path", LARGE_INPUTS)
def test_patterns_do_not_backtrack(path):
    text, expected = LARGE_INPUTS[path]
    assert classify_file(path, text) == expected
