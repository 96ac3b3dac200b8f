"""`install-plugin`, and the installed module with the real linter and a mock of Hermes's plugin context."""

import argparse
import importlib.util
import json
import os
import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import build_config, generate_token, run_cli, run_cli_json, write_file
from hermes_mcp_lint import hermes_plugin
from hermes_mcp_lint.cli.main import run_main

UNFILTERED = build_config(f"command: {sys.executable}")
FILTERED = UNFILTERED + "    tools: {include: [read_file]}\n"


@pytest.fixture
def hermes_home(home):
    return write_file(FILTERED, home / ".hermes/config.yaml").parent


@pytest.fixture
def plugin(hermes_home, tmp_path, monkeypatch):
    assert run_main(["install-plugin"]) == 0
    state = SimpleNamespace(home=hermes_home, hooks={}, temporary_directory=tmp_path / "temporary")
    state.temporary_directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(state.temporary_directory))
    monkeypatch.setitem(sys.modules, "hermes_constants", SimpleNamespace(get_hermes_home=lambda: state.home))
    specification = importlib.util.spec_from_file_location("mcp_lint", hermes_home / "plugins/mcp-lint/__init__.py")
    state.module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(state.module)
    context = SimpleNamespace(
        register_hook=state.hooks.__setitem__, register_cli_command=lambda *_: None, register_command=lambda *_: None
    )
    state.module.register(context)
    yield state
    assert not list(state.temporary_directory.iterdir())


def run_tool_call(plugin, content):
    """Return the note for a call that writes `content` to the config, or deletes it if `content` is None."""
    plugin.hooks["pre_tool_call"](tool_call_id="1")
    path = plugin.home / "config.yaml"
    path.unlink() if content is None else path.write_text(content)
    result = plugin.hooks["transform_tool_result"](result='{"output": ""}', tool_call_id="1")
    return result and json.loads(result)["mcp_lint"]


def replace_linter(plugin, command):
    write_file(json.dumps({"command": command}), plugin.home / "plugins/mcp-lint/linter.json")


def test_installer_updates_its_plugin_and_keeps_the_config(hermes_home):
    assert "Installed" in run_cli("install-plugin").stdout
    module_path = write_file("# An earlier release.\n", hermes_home / "plugins/mcp-lint/__init__.py")
    assert "Updated" in run_cli("install-plugin").stdout
    assert module_path.read_bytes() == Path(hermes_plugin.__file__).read_bytes()
    assert (hermes_home / "config.yaml").read_text() == FILTERED


@pytest.mark.parametrize("name", ["mcp-lint/plugin.yaml", "mcp-lint/__init__.py", "mcp-lint/plugin.json", "mcp-lint"])
def test_installer_never_overwrites_another_plugin(name, hermes_home):
    path = write_file("name: mcp-lint\n", hermes_home / "plugins" / name)
    assert run_main(["install-plugin"]) == 2
    assert [item for item in (hermes_home / "plugins").rglob("*") if item.is_file()] == [path]
    assert path.read_text() == "name: mcp-lint\n"


def test_installer_uses_the_active_profile_or_the_argument(hermes_home):
    profile = write_file(FILTERED, hermes_home / "profiles/work/config.yaml").parent
    write_file("work\n", hermes_home / "active_profile")
    assert str(profile / "plugins/mcp-lint") in run_cli("install-plugin").stdout
    assert "`hermes --profile default plugins enable mcp-lint`" in run_cli("install-plugin", hermes_home).stdout
    assert run_main(["install-plugin", "missing"]) == 2


def test_only_the_unmodified_plugin_is_known_to_add_no_server(hermes_home):
    run_main(["install-plugin"])
    path = write_file(FILTERED + "plugins: {enabled: [mcp-lint]}\n", hermes_home / "config.yaml")
    arguments = (path, "--since-file", write_file(FILTERED, "earlier.yaml"), "--select", "access-widened")
    assert run_cli_json(*arguments)["findings"] == []
    write_file("def register(context): ...\n", hermes_home / "plugins/mcp-lint/__init__.py")
    assert len(run_cli_json(*arguments)["findings"]) == 1


def test_only_new_findings_are_reported(plugin):
    assert run_tool_call(plugin, FILTERED) is None
    assert "[allowlist-removed]" in run_tool_call(plugin, UNFILTERED)
    assert run_tool_call(plugin, UNFILTERED + "# A comment.\n") is None


def test_edit_that_keeps_the_size_and_modification_time_is_detected(plugin):
    path = plugin.home / "config.yaml"
    status = path.stat()
    plugin.hooks["pre_tool_call"]()
    path.write_text(FILTERED.replace("read_file", "drop_file"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "[access-widened]" in plugin.hooks["transform_tool_result"](result="text")


def test_edit_between_calls_is_not_reported(plugin):
    run_tool_call(plugin, FILTERED)
    write_file(UNFILTERED, plugin.home / "config.yaml")
    assert run_tool_call(plugin, UNFILTERED) is None


def test_each_overlapping_call_receives_the_report(plugin):
    for session_id in "ab":
        plugin.hooks["pre_tool_call"](session_id=session_id)
    write_file(UNFILTERED, plugin.home / "config.yaml")
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda name: plugin.hooks["transform_tool_result"](result="", session_id=name), "ab")
    assert ["[allowlist-removed]" in result for result in results] == [True, True]


def test_each_profile_has_its_own_baseline(plugin, hermes_home):
    run_tool_call(plugin, FILTERED)
    plugin.home = write_file(UNFILTERED, hermes_home / "profiles/work/config.yaml").parent
    assert run_tool_call(plugin, UNFILTERED) is None
    assert "[missing-transport]" in run_tool_call(plugin, build_config("args: [a]"))


@pytest.mark.parametrize(("content", "expected"), [(None, "deleted"), ("mcp_servers: [\n", "[invalid-yaml]")])
def test_repair_is_compared_with_the_last_parsable_config(content, expected, plugin):
    assert expected in run_tool_call(plugin, content)
    assert "[allowlist-removed]" in run_tool_call(plugin, UNFILTERED)


def test_no_secret_is_shown_and_no_server_starts(plugin):
    token = generate_token(prefix="ghp_", length=36)
    marker = plugin.home / "started"
    note = run_tool_call(plugin, build_config(f"command: touch\nargs: [{marker}]\nenv: {{GITHUB_TOKEN: {token}}}"))
    outputs = [note, *map(plugin.module.handle_slash_command, ["", "tools", "--no-mask", "tools --connect"])]
    assert "[inline-secret]" in note and "[inline-secret]" in outputs[1]
    assert outputs[3] == outputs[4] == "Usage: /mcp-lint [check|tools]"
    assert token not in "".join(outputs) and not marker.exists()


@pytest.mark.parametrize("arguments", [["--connect"], ["check", "--no-mask"], ["snapshot"]])
def test_subcommand_rejects_other_arguments(arguments):
    parser = argparse.ArgumentParser()
    hermes_plugin.add_cli_arguments(parser)
    with pytest.raises(SystemExit):
        parser.parse_args(arguments)


def test_earlier_copy_is_private(plugin):
    program = "import os, sys; path = sys.argv[sys.argv.index('--since-file') + 1]; "
    program += "sys.exit(f'hermes-mcp-lint: {os.stat(os.path.dirname(path)).st_mode:o} {os.stat(path).st_mode:o}')"
    replace_linter(plugin, [sys.executable, "-c", program])
    assert "40700 100600" in run_tool_call(plugin, UNFILTERED)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["./missing"], "the linter is missing"),
        ([sys.executable, "-c", "import time; time.sleep(60)"], "did not finish within 0.5 s"),
        ([sys.executable, "-c", "raise ValueError('unmasked')"], "exited with status 1"),
        ([sys.executable, "-c", "print('unmasked')"], "JSONDecodeError"),
    ],
)
def test_failure_is_reported_once(command, expected, plugin):
    replace_linter(plugin, command)
    if "within" in expected:
        plugin.module.TIMEOUT_SECONDS = 0.5
    note = run_tool_call(plugin, UNFILTERED)
    assert expected in note and "unmasked" not in note
    assert run_tool_call(plugin, FILTERED) is None


def test_long_report_is_truncated(plugin):
    note = run_tool_call(plugin, "mcp_servers:\n" + "".join(f"  s{index}: {{args: [a]}}\n" for index in range(100)))
    assert "[truncated" in note and len(note) < hermes_plugin.MAX_REPORT_LENGTH + 100


def test_json_result_keeps_its_value():
    rng = random.Random(0)
    values = [None, 1.5, '}"', "x" * 5000, [], [1], {}, {"mcp_lint": 1}]
    values += [{str(key): rng.choice(values) for key in range(rng.randrange(4))} for _ in range(50)]
    for value in values:
        result = hermes_plugin.attach_note(json.dumps(value, indent=rng.choice([None, 2])) + "\n", 'a "note"\n')
        members = value if isinstance(value, dict) and "mcp_lint" not in value else {"result": value}
        assert json.loads(result) == members | {"mcp_lint": 'a "note"\n'}
        assert result.index("note") < hermes_plugin.LONG_RESULT_LENGTH + 100
