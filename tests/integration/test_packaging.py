"""Installs as users do it: a wheel, a git URL, and the hooks through real pre-commit and prek."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from helpers import ROOT, build_config, commit_all, copy_project, require_program, run_command, run_git, write_file

FILTERED = build_config("command: files-mcp\ntools: {include: [read_file]}")


@pytest.fixture
def project(tmp_path, real_home):
    return tmp_path / "project", copy_project(tmp_path / "project")


def assert_success(*command, **options):
    result = run_command(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_works_outside_the_checkout(source, project):
    directory, _ = project
    assert_success(sys.executable, "-m", "venv", "env")
    if source == "wheel":
        assert_success("env/bin/pip", "wheel", "--no-deps", directory)
    assert_success("env/bin/pip", "install", next(Path().glob("*.whl"), f"git+file://{directory}"))
    directory.rename("moved")
    checked = run_command("env/bin/hermes-mcp-lint", "-", input=(ROOT / "examples/config.yaml").read_text())
    assert (checked.returncode, "[sanitized-name]" in checked.stdout) == (1, True)
    assert json.loads(run_command("env/bin/hermes-mcp-lint", "schema").stdout)["definitions"]

    write_file(build_config("command: files-mcp\nargs: [8080]"), "hermes/config.yaml")
    assert_success("env/bin/hermes-mcp-lint", "install-plugin", "hermes")
    plugin_directory = Path("hermes/plugins/mcp-lint")
    assert "def register(" in (plugin_directory / "__init__.py").read_text()
    command = json.loads((plugin_directory / "linter.json").read_text())["command"]
    assert Path(command[0]).parent == Path("env/bin").absolute()
    assert "[invalid-value]" in run_command(*command, "hermes/config.yaml").stdout


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_hooks(runner, project, tmp_path):
    directory, revision = project
    caches = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PREK_HOME": str(tmp_path / "cache")}
    caches["PATH"] = os.pathsep.join([os.path.dirname(require_program("uv")), caches["PATH"]])

    def run_hook(*arguments):
        run_git("add", "--all")
        return run_command(require_program(runner), "run", *arguments, env=caches)

    hooks = [{"id": "hermes-mcp-lint"}, {"id": "hermes-mcp-lint-fix"}]
    write_file(
        json.dumps({"repos": [{"repo": str(directory), "rev": revision, "hooks": hooks}]}), ".pre-commit-config.yaml"
    )
    write_file(FILTERED, "-odd/hermes-config.yaml")
    write_file("model_list: []\nmcp_servers: {a: {access_groups: [b]}}\n", "litellm/config.yaml")
    write_file("{{- if .Values.a }}\nmcp_servers: {{ .Values.b }}\n{{- end }}\n", "chart/templates/config.yaml")
    run_git("init", "--quiet")
    first = run_hook("hermes-mcp-lint")
    assert first.returncode == 0, first.stdout + first.stderr

    base = commit_all()
    write_file(build_config("command: files-mcp"), "-odd/hermes-config.yaml")
    write_file(FILTERED.replace("mcp_servers", "mcpServers"), "config.yaml.example")
    write_file("model: [\n", ".hermes/config.yaml")
    staged = run_hook("hermes-mcp-lint")
    assert staged.returncode == 1
    assert all(f"[{rule}]" in staged.stdout for rule in ("allowlist-removed", "misplaced-section", "invalid-yaml"))
    assert "[allowlist-removed]" in run_hook("hermes-mcp-lint", "--from-ref", base, "--to-ref", commit_all()).stdout

    fixable = write_file(build_config("command: files-mcp\nargs: [8080]"), "profiles/work/config.yaml")
    assert (run_hook("hermes-mcp-lint-fix").returncode, '["8080"]' in fixable.read_text()) == (1, True)
    assert run_hook("hermes-mcp-lint-fix").returncode == 0

    write_file(FILTERED + "platform_toolsets:\n  cron: [web, no_mcp]\n", "agent/config.yaml")
    write_file('{"jobs": [{"id": "1", "name": "digest"}]}', "agent/cron/jobs.json")
    write_file(build_config("command: files-mcp"), "team/config.yaml")
    write_file('managed-dir = "../managed"\n', "team/.hermes-mcp-lint.toml")
    write_file(build_config("tools: {include: [read_file]}"), "managed/config.yaml")
    write_file("", "managed/README")
    commit_all()
    write_file('{"mcpServers": {"a": {"command": "a"}}}', ".mcp.json")
    assert run_hook("hermes-mcp-lint").returncode == 0
    write_file('{"jobs": [{"id": "1", "name": "digest", "enabled_toolsets": ["web"]}]}', "agent/cron/jobs.json")
    assert run_hook("hermes-mcp-lint").returncode == 1
    commit_all()
    os.remove("managed/config.yaml")
    deletion = run_hook("hermes-mcp-lint")
    assert (deletion.returncode, "team/config.yaml:" in deletion.stdout) == (1, True), deletion.stdout


def test_every_package_is_distributed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = {".".join(path.parent.relative_to(ROOT / "lint").parts) for path in (ROOT / "lint").rglob("*.py")}
    assert set(settings["tool"]["setuptools"]["packages"]) == packages | {"hermes_mcp_lint.schemas"}
