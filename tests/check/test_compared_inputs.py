"""Which configs a `--since` run compares, and with which settings it loads each side."""

import os
import random
import textwrap
from pathlib import Path

import pytest

from helpers import STDIO, build_config, commit_all, run_cli, run_git, write_file
from hermes_mcp_lint.document.embedded import resembles_config

SETTINGS = ".hermes-mcp-lint.toml"
CONFIG = "bot/config.yaml"
FILTER = "tools: {include: [read]}"
FILTERED = build_config(STDIO + FILTER)
UNFILTERED = build_config(STDIO)
OVERLAY = {"managed/config.yaml": build_config(FILTER), SETTINGS: 'managed-dir = "managed"\n'}
TEMPLATE = UNFILTERED + "{% if debug %}\n    timeout: 3\n{% endif %}\n"
GATE = ("tools", ".", "--since", "HEAD", "--exit-code")
CHECK = ("check", ".", "--since", "HEAD")


def apply_files(files):
    for path, content in files.items():
        if content is None:
            os.remove(path)
        else:
            write_file(content, path)


def commit_and_change(before, after):
    apply_files({"other/config.yaml": build_config(STDIO, "other"), f"other/{SETTINGS}": "", **before})
    commit_all()
    apply_files(after)
    run_git("add", "--all")


def build_config_map(text):
    header = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hermes}\ndata:\n  config.yaml: |\n"
    return header + textwrap.indent(text, "    ")


@pytest.mark.parametrize(
    ("before", "after", "expected_status"),
    [
        pytest.param({CONFIG: UNFILTERED, **OVERLAY}, dict.fromkeys(OVERLAY), 1, id="overlay-and-setting-deleted"),
        pytest.param({CONFIG: UNFILTERED, **OVERLAY}, {SETTINGS: None}, 1, id="setting-deleted"),
        pytest.param({CONFIG: UNFILTERED, **OVERLAY}, {f"bot/{SETTINGS}": "ignore = []\n"}, 1, id="setting-shadowed"),
        pytest.param({CONFIG: FILTERED}, {CONFIG: UNFILTERED, **OVERLAY}, 1, id="new-overlay-cancels-nothing"),
        pytest.param({CONFIG: UNFILTERED}, OVERLAY, 0, id="restricting-overlay-added"),
        pytest.param({CONFIG: FILTERED, **OVERLAY}, {CONFIG: UNFILTERED}, 0, id="declared-overlay-keeps-filter"),
        pytest.param({CONFIG: FILTERED}, {CONFIG: UNFILTERED, SETTINGS: 'exclude = ["bot"]'}, 1, id="newly-excluded"),
        pytest.param({CONFIG: FILTERED}, {CONFIG: UNFILTERED, f"bot/{SETTINGS}": 'exclude = ["*"]'}, 1, id="nested"),
        pytest.param({CONFIG: FILTERED, SETTINGS: 'exclude = ["bot"]'}, {CONFIG: UNFILTERED}, 0, id="always-excluded"),
        pytest.param({CONFIG: "mcp_servers: {a: 1}\n"}, {SETTINGS: 'exclude = ["bot"]'}, 0, id="excluded-unchanged"),
        pytest.param({CONFIG: FILTERED}, {CONFIG: UNFILTERED + "model_list: []\n"}, 1, id="no-longer-recognized"),
        pytest.param({CONFIG: FILTERED}, {CONFIG: None}, 0, id="deleted"),
        pytest.param({CONFIG: FILTERED}, {CONFIG: TEMPLATE}, 2, id="becomes-template"),
        pytest.param({CONFIG: TEMPLATE}, {CONFIG: TEMPLATE + "# edit\n"}, 2, id="template-changed"),
        pytest.param({CONFIG: TEMPLATE}, {}, 0, id="template-unchanged"),
        pytest.param({CONFIG: FILTERED, SETTINGS: "invalid ["}, {SETTINGS: ""}, 0, id="settings-repaired"),
    ],
)
def test_tools_and_check_agree_on_exit_status(before, after, expected_status):
    commit_and_change(before, after)
    for command in (GATE, CHECK):
        result = run_cli(*command)
        assert result.returncode == expected_status, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("earlier_path", "expected_status"),
    [("bot/config.yaml.example", 1), ("bot/config.yaml.bak", 1), ("examples/config.yaml", 1), ("old/config.yaml", 0)],
)
def test_rename_needs_earlier_deployment(earlier_path, expected_status):
    commit_and_change({earlier_path: UNFILTERED}, {earlier_path: None, CONFIG: UNFILTERED})
    assert run_cli(*GATE).returncode == expected_status


def test_new_config_with_new_exclusion_is_compared():
    commit_and_change({}, {CONFIG: UNFILTERED, SETTINGS: 'exclude = ["bot"]'})
    assert run_cli(*GATE).returncode == 1


def test_hook_compares_config_that_change_excludes():
    commit_and_change({CONFIG: FILTERED}, {CONFIG: UNFILTERED, SETTINGS: 'exclude = ["bot"]'})
    result = run_cli("check", "--skip-unrelated", "--pre-commit", CONFIG, SETTINGS)
    assert result.returncode == 1 and "allowlist-removed" in result.stdout


def test_renamed_side_file_was_not_read():
    jobs = '{"jobs": [{"id": "1", "name": "digest", "enabled_toolsets": ["files"]}]}'
    config = UNFILTERED + "platform_toolsets: {cron: [web, no_mcp]}\n"
    draft = "bot/cron/jobs.json.example"
    commit_and_change({CONFIG: config, draft: jobs}, {draft: None, "bot/cron/jobs.json": jobs})
    assert run_cli(*GATE).returncode == 1


def test_version_setting_selects_target_of_each_side():
    config = build_config(STDIO + "tools: {include: ['read_*']}")
    commit_and_change({CONFIG: config, SETTINGS: 'hermes-version = "0.16.0"'}, {SETTINGS: 'hermes-version = "0.22.2"'})
    assert run_cli(*GATE).returncode == 1
    assert run_cli(*GATE, "--hermes-version", "0.22.2").returncode == 0


def test_since_version_must_differ_from_target():
    result = run_cli("tools", write_file(FILTERED), "--since-version", "0.19.0", "--hermes-version", "0.19.0")
    assert result.returncode == 2 and "equals the target" in result.stderr


@pytest.mark.parametrize(("added_text", "expected_status"), [("timezone: UTC\n", 0), (UNFILTERED, 1)])
@pytest.mark.parametrize("text", ["model: small\n", "plugins: {enabled: []}\n"])
def test_config_map_without_servers_is_comparable(text, added_text, expected_status):
    commit_and_change({"map.yaml": build_config_map(text)}, {"map.yaml": build_config_map(text + added_text)})
    assert run_cli("tools", "map.yaml", *GATE[2:]).returncode == expected_status


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plugins:\n  enabled: [p]\n", True),
        ("  plugins:  # note\n    disabled: []\n\n    enabled:\n    - p\n", True),
        ("plugins: {enabled: [p]}\n", True),
        ("model: x\nterminal: {}\n", True),
        ("plugins:\n  enabled: true\n", False),
        ("plugins:\n  - search\nother:\n  enabled: [p]\n", False),
        ("server:\n  plugins:\n    enabled: [p]\n", False),
        pytest.param("plugins:\n" + "  \n" * 10_000 + "x", False, id="many-blank-lines"),
        ("model: resnet\nlogging: {}\n", False),
    ],
)
def test_config_without_servers_is_recognized(text, expected):
    assert resembles_config(text) is expected


@pytest.mark.parametrize("seed", range(8))
def test_no_change_of_settings_or_path_hides_removed_filter(seed):
    rng = random.Random(seed)
    header = "# Git detects the rename by this comment.\n" * 5
    commit_and_change({CONFIG: header + FILTERED}, {})
    path = Path(rng.choice([CONFIG, "moved/config.yaml", "bot/config.yml"]))
    os.remove(CONFIG)
    write_file(header + UNFILTERED + rng.choice(["", "model_list: []\n", "{% if a %}\n{% endif %}\n"]), path)
    write_file(build_config(FILTER), "new/config.yaml")
    lines = [f'exclude = ["{path.name}"]', 'partial-configs = ["*"]', f'managed-dir = "{Path("new").resolve()}"']
    write_file("\n".join(rng.sample(lines, rng.randint(0, 3))), rng.choice([SETTINGS, path.parent / SETTINGS]))
    run_git("add", "--all")
    result = run_cli("tools", path.parent, *GATE[2:])
    assert result.returncode == (2 if "{%" in path.read_text() else 1), result


def test_invalid_earlier_settings_hide_no_deleted_overlay():
    commit_and_change({CONFIG: UNFILTERED, **OVERLAY, SETTINGS: OVERLAY[SETTINGS] + "["}, dict.fromkeys(OVERLAY))
    result = run_cli(*GATE)
    assert result.returncode == 2
    assert "`managed-dir`" in result.stderr
    apply_files(OVERLAY)
    assert run_cli(*GATE).returncode == 0


def test_invalid_earlier_config_gives_a_warning():
    commit_and_change({CONFIG: FILTERED + "a: [\n"}, {CONFIG: UNFILTERED})
    result = run_cli(*CHECK)
    assert result.returncode == 1
    assert "warning: the earlier config is invalid YAML" in result.stdout


@pytest.mark.parametrize(("settings", "expected_status"), [("", 0), ('partial-configs = ["maps.yaml"]', 1)])
def test_config_deleted_from_a_file_is_compared(settings, expected_status):
    first = build_config_map(UNFILTERED)
    second = build_config_map(build_config(STDIO + FILTER, "billing")).replace("name: hermes", "name: second")
    commit_and_change({"maps.yaml": f"{first}---\n{second}", SETTINGS: settings}, {"maps.yaml": first})
    result = run_cli(*GATE)
    assert result.returncode == expected_status
    assert "billing" in result.stdout


@pytest.mark.parametrize(
    ("path", "expected_status"),
    [("kit/__init__.py", 1), ("kit/tools/__init__.py", 1), ("kit/README.md", 0), ("unused/__init__.py", 0)],
)
def test_edit_of_an_enabled_python_plugin_may_widen(path, expected_status):
    files = {CONFIG: FILTERED + "plugins: {enabled: [toolkit]}\n", "bot/plugins/kit/__init__.py": "pass\n"}
    manifests = {"bot/plugins/kit/plugin.yaml": "name: toolkit\n", "bot/plugins/unused/plugin.yaml": "name: unused\n"}
    commit_and_change(files | manifests, {f"bot/plugins/{path}": "import os\n"})
    assert run_cli(*GATE).returncode == expected_status
    run_cli("tools", ".", "--since", "HEAD", "--accept", "reviewed")
    assert run_cli(*GATE, "--allow-accepted").returncode == 0
    write_file("import sys\n", f"bot/plugins/{path}")
    assert run_cli(*GATE, "--allow-accepted").returncode == expected_status


@pytest.mark.parametrize(("header", "expected_status"), [("x-team: ops", 0), ("x-team: OPS", 1)])
def test_case_of_a_header_name_is_no_change(header, expected_status):
    entry = "url: https://a.example.com/mcp\nheaders: {%s}"
    commit_and_change({CONFIG: build_config(entry % "X-Team: ops")}, {CONFIG: build_config(entry % header)})
    assert run_cli(*GATE).returncode == expected_status


def test_acceptance_reason_omits_a_password_of_the_arguments():
    commit_and_change({CONFIG: UNFILTERED}, {CONFIG: build_config(STDIO + "args: [admin, Walrus77Tango]")})
    result = run_cli("tools", ".", "--since", "HEAD", "--accept", "log in as admin with Walrus77Tango")
    assert "log in as admin with ***" in result.stdout
    assert "Walrus77Tango" not in Path("bot/config.mcp-accepted.json").read_text()
