"""A changed or deleted input selects the configs that read it, in the hooks, the action and the editor."""

import json
import os
import random
import re
from pathlib import Path

import pytest
from pygls.workspace import PositionCodec

from helpers import ROOT, build_config, commit_all, run_cli, run_git, write_file
from hermes_mcp_lint.check.dependent_configs import DependentConfigFinder
from hermes_mcp_lint.check.settings_lookup import SettingsResolver
from hermes_mcp_lint.cli.action_paths import expand_paths
from hermes_mcp_lint.lsp.buffer import Buffer

HOOK = ("check", "--skip-unrelated", "--pre-commit")
HOOK_PATTERNS = re.findall(r"files: '(.*)'", (ROOT / ".pre-commit-hooks.yaml").read_text())
CONFIG = build_config("command: files-mcp")
POLICY = '[policy]\ndenied-tools = ["drop"]\n'
PYPROJECT = POLICY.replace("[policy]", "[tool.hermes-mcp-lint.policy]")


def find_configs(*paths):
    return DependentConfigFinder(SettingsResolver({}), None, None).find_configs(paths)


def get_checked_files(*arguments):
    return json.loads(run_cli(*HOOK, "--format=json", *arguments).stdout)["files"]


def generate_deployment(rng):
    """Write a config with all kinds of side files. Return its path and that of its settings file."""
    directory = Path(*rng.choices(["a", "my agent", ".hidden", "plugins", "cron"], k=rng.randrange(3)))
    config = directory / rng.choice(["config.yaml", "agent.yml", "config.yaml.example"])
    write_file(CONFIG + "plugins:\n  enabled: [notes]\n", config)
    plugin = directory / "plugins" / rng.choice(["notes", "category/notes"])
    write_file('{"name": "notes"}', plugin / "plugin.json")
    write_file('{"mcpServers": {}}', plugin / "mcp.json")
    write_file('{"jobs": []}', directory / "cron/jobs.json")
    write_file("A=1\n", directory / ".env")
    overlay = write_file("model: a\n", Path(rng.choice(["managed", "etc/hermes"]), "config.yaml"))
    settings_directory = rng.choice([directory, *directory.parents])
    name, header = rng.choice([(".hermes-mcp-lint.toml", ""), ("pyproject.toml", "[tool.hermes-mcp-lint]\n")])
    managed_directory = os.path.relpath(overlay.parent, settings_directory)
    return config, write_file(f'{header}managed-dir = "{managed_directory}"\n', settings_directory / name)


@pytest.mark.parametrize("seed", range(12))
def test_every_file_that_the_loader_reads_selects_its_config(seed):
    rng = random.Random(seed)
    config, settings = generate_deployment(rng)
    write_file(CONFIG, "other/config.yaml")
    commit_all()
    buffer = Buffer(config.resolve().as_uri(), PositionCodec())
    buffer.update_text(config.read_text())
    paths = [settings, *(Path(os.path.relpath(path)) for path in buffer.file.tree.contents)]
    assert {"jobs.json", "mcp.json", ".env", "config.yaml"} <= {path.name for path in paths}
    for path in paths:
        assert all(re.search(pattern, str(path)) for pattern in HOOK_PATTERNS), path
        content = path.read_bytes() if path.exists() else None
        buffer.update_text(config.read_text())
        if content is not None and rng.random() < 0.5:
            path.unlink()
        else:
            write_file((content or b"") + b"\n", path)
        configs = find_configs(str(path))
        assert str(config) in configs, path
        assert path == settings or "other/config.yaml" not in configs or settings.parent == Path(), path
        assert str(config) in expand_paths(str(path)) or (" " in str(path) and not path.exists()), path
        assert buffer.have_watched_files_changed(), path
        path.unlink(missing_ok=True)
        if content is not None:
            write_file(content, path)


def test_side_files_select_only_their_own_configs():
    for path in ("config.yaml", "staging.yaml", "profiles/work/config.yaml"):
        write_file(CONFIG, path)
    assert find_configs("staging.mcp-lock.json") == ["staging.yaml"]
    assert find_configs("cron/jobs.json") == ["config.yaml", "staging.yaml"]
    assert find_configs("profiles/work/backups/config/config.yaml.good.1") == ["profiles/work/config.yaml"]
    assert find_configs("package.json", "jobs.json", "app/.env", "plugins/notes/package.json") == []


def test_plugin_code_selects_its_config():
    write_file(CONFIG, "bot/config.yaml")
    module_path = "bot/plugins/kit/servers/start.py"
    assert find_configs(module_path) == ["bot/config.yaml"]
    assert all(re.search(pattern, module_path) and not re.search(pattern, "bot/app.py") for pattern in HOOK_PATTERNS)


@pytest.mark.parametrize(("link", "target"), [("cron", "../shared"), ("cron/jobs.json", "../../shared/jobs.json")])
def test_symlink_target_selects_config(link, target):
    write_file(CONFIG, "agent/config.yaml")
    write_file("{}", "shared/jobs.json")
    symlink = Path("agent", link)
    symlink.parent.mkdir(exist_ok=True)
    symlink.symlink_to(target)
    commit_all()
    assert find_configs("shared/jobs.json") == ["agent/config.yaml"]


def test_pyproject_selects_configs_only_if_it_has_or_had_the_table():
    write_file(CONFIG)
    unrelated = '[project]\ndependencies = ["hermes-mcp-lint"]\n'
    write_file(unrelated, "pyproject.toml")
    assert find_configs("pyproject.toml") == []
    write_file(PYPROJECT, "pyproject.toml")
    assert find_configs("pyproject.toml") == ["config.yaml"]
    commit_all()
    write_file(unrelated, "pyproject.toml")
    assert find_configs("pyproject.toml") == ["config.yaml"]


def test_hook_without_paths_checks_the_readers_of_deleted_files(home):
    write_file("model: [\n", home / ".hermes/config.yaml")
    write_file(CONFIG, "agent/config.yaml")
    write_file('managed-dir = "../managed"\n', "agent/.hermes-mcp-lint.toml")
    write_file("", "managed/README")
    write_file(build_config("tools: {include: [read_file]}"), "managed/config.yaml")
    commit_all()
    result = run_cli(*HOOK, "--server=files")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    run_git("rm", "--quiet", "managed/config.yaml")
    result = run_cli(*HOOK, "--server=files")
    assert result.returncode == 1, result.stdout + result.stderr
    assert "agent/config.yaml:" in result.stdout


def test_explicit_settings_file_selects_all_configs():
    write_file(CONFIG, "agent/config.yaml")
    write_file(POLICY, "ci/policy.toml")
    commit_all()
    assert get_checked_files("--config=ci/policy.toml", "ci/policy.toml") == ["agent/config.yaml"]


def test_hook_is_silent_for_unrelated_json_and_toml():
    write_file("mcp_servers: [\n")
    files = {".mcp.json": '{"mcpServers": {"a": {"command": "a"}}}', "codex.toml": "[mcp_servers.a]\n", "a.env": "A"}
    commit_all()
    result = run_cli(*HOOK, *(write_file(content, path) for path, content in files.items()))
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_failed_hook_only_counts_info_findings():
    text = CONFIG + "platform_toolsets:\n  cli: [web, mcp]\n"
    write_file(text)
    commit_all()
    assert "no toolset `mcp`" in run_cli(*HOOK, "config.yaml").stdout
    assert "no toolset `mcp`" in run_cli(*HOOK, "--fail-level=info", "config.yaml").stdout
    result = run_cli(*HOOK, write_file(text + "  telegram: [fiels]\n"))
    assert result.returncode == 1
    assert "no toolset `mcp`" not in result.stdout
    assert re.search(r"\d+ info findings? not shown", result.stdout)


@pytest.mark.parametrize("command", [["check"], ["check", "--skip-unrelated"], ["tools"]])
def test_directory_with_only_templates_exits_2(command):
    write_file("mcp_servers:\n{% if a %}\n  a: {url: b}\n{% endif %}\n", "roles/config.yaml.j2")
    result = run_cli(*command, ".")
    assert result.returncode == 2
    assert "except templates" in result.stderr
    write_file(CONFIG)
    assert run_cli(*command, ".").returncode == 0
