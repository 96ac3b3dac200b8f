"""The GitHub action under `act`, and the documented workflows under their validators."""

import json
import os
import platform
import re
import sys
from pathlib import Path

import pytest

from helpers import (
    ROOT,
    TOOLS,
    build_config,
    commit_all,
    copy_project,
    require_program,
    run_cli,
    run_command,
    run_git,
    write_file,
)

FILTERED = build_config("command: files-mcp\ntools: {include: [read_file]}")
RECIPES = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/automate.md").read_text())
WORKFLOWS = [recipe for recipe in RECIPES if "runs-on" in recipe]
WORKFLOW = """\
on: pull_request
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./action
        with: {}
      - if: always()
        run: test ! -e out.sarif || grep -c ruleId out.sarif | sed s/^/results=/
"""


def run_act(after, inputs, *, before=FILTERED, from_repository="owner/repository"):
    """Run the action on a pull request that changes `before` into `after`. Return the exit status and the log."""
    program = require_program("act")
    copy_project("action")
    os.rename("action/.git", "../action.git")
    write_file(WORKFLOW.format(json.dumps(inputs)), ".github/workflows/lint.yml")
    write_file(before, "my agent/config.yaml")
    base = commit_all()
    write_file(after, "my agent/config.yaml")
    pull = {"base": {"sha": base}, "head": {"sha": commit_all(), "repo": {"full_name": from_repository}}}
    write_file(json.dumps({"pull_request": pull}), "../event.json")
    offline_options = (
        "-P ubuntu-latest=-self-hosted --container-daemon-socket - --no-cache-server --action-offline-mode"
    )
    path_options = [
        "--eventpath=../event.json",
        f"--action-cache-path={Path.cwd().parent / 'act'}",
        "--env=GITHUB_REPOSITORY=owner/repository",
    ]
    result = run_command(
        program,
        "pull_request",
        *offline_options.split(),
        *path_options,
        env=os.environ | {"ACT_DISABLE_VERSION_CHECK": "1"},
    )
    return result.returncode, result.stdout + result.stderr


def test_action_passes_on_valid_config(real_home):
    config = FILTERED + "  wiki: {url: 'https://wiki.example.com/mcp', client_cert: /on/the/server.pem}\n"
    status, log = run_act(config, {"paths": "my agent", "hermes-version": ">=0.20.6"})
    assert status == 0, log
    assert "in 1 file with 2 servers" in log
    assert "Host checks were skipped" in log


def test_action_annotates_findings_and_writes_sarif(real_home):
    status, log = run_act(build_config("command: files-mcp"), {"paths": "my*/config.yaml", "sarif": "out.sarif"})
    assert status == 1, log
    assert "title=allowlist-removed" in log
    assert "results=1" in log


def test_action_gates_widening_and_hides_existing_findings(real_home):
    before = FILTERED + "    timout: 5\n"
    after = before.replace("read_file", "read_file, write_file")
    status, log = run_act(after, {"paths": "my agent", "new-only": "true", "fail-on-widening": "true"}, before=before)
    assert status == 1, log
    assert "title=unknown-key" not in log
    assert "fail-on-widening: access widens" in log
    assert "`files` exposes more tools (such as `write_file`)" in log


def test_connect_is_refused_for_fork(real_home):
    status, log = run_act(FILTERED, {"connect": "true"}, from_repository="stranger/repository")
    assert status == 1, log
    assert "refused on a fork" in log


@pytest.fixture
def runner_environment(tmp_path, real_home):
    """Return the variables of a runner whose PATH has Python 3.13 only. Downloads of Python are disabled."""
    old_python = TOOLS / "python-3.13/bin/python3"
    if not old_python.exists():
        pytest.skip("Python 3.13 is not installed; see .ci/install-real-parts")
    programs = tmp_path / "programs"
    programs.mkdir()
    for program in [old_python, *map(require_program, ["bash", "git", "mktemp", "sed", "xargs"])]:
        (programs / Path(program).name).symlink_to(program)
    copy_project(tmp_path / "action")
    inputs = ["LINT_PATHS", "LINT_HERMES_VERSION", "LINT_FAIL_LEVEL", "LINT_SARIF", "LINT_SINCE", "PULL_BASE"]
    variables = {
        "PATH": str(programs),
        "LINT_HOST": "false",
        "LINT_CONNECT": "false",
        "GITHUB_ACTION_PATH": str(tmp_path / "action"),
        "RUNNER_TEMP": str(tmp_path),
        "RUNNER_TOOL_CACHE": str(tmp_path / "tool-cache"),
        "UV_PYTHON_DOWNLOADS": "never",
    }
    return os.environ | dict.fromkeys(inputs, "") | variables


def run_action_script(environment, **options):
    return run_command("bash", ROOT / "scripts/action.sh", env=environment, **options)


def install_python(prefix):
    prefix.parent.mkdir(parents=True)
    prefix.symlink_to(sys.base_prefix)


def test_script_uses_tool_cache_python_in_blobless_clone(runner_environment):
    install_python(Path(runner_environment["RUNNER_TOOL_CACHE"], "Python", platform.python_version(), "x64"))
    write_file(FILTERED)
    base = commit_all()
    write_file(build_config("command: files-mcp"))
    commit_all()
    run_git("config", "uploadpack.allowFilter", "true")
    run_git("clone", "--quiet", "--filter=blob:none", Path.cwd().as_uri(), "../clone")
    result = run_action_script(runner_environment | {"LINT_SINCE": base}, cwd="../clone")
    assert result.returncode == 1, result.stdout + result.stderr
    assert "title=allowlist-removed" in result.stdout


def test_script_passes_accepted_widening(runner_environment):
    install_python(Path(runner_environment["RUNNER_TOOL_CACHE"], "Python", platform.python_version(), "x64"))
    write_file(FILTERED)
    base = commit_all()
    write_file(build_config("command: files-mcp"))
    assert run_cli("tools", "config.yaml", "--since", base, "--accept", "weekly report").returncode == 0
    inputs = {"LINT_FAIL_ON_WIDENING": "true", "LINT_ALLOW_ACCEPTED": "true", "PUSH_BASE": base}
    result = run_action_script(runner_environment | inputs)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "accepted: weekly report" in result.stdout


def test_script_uses_external_settings_and_push_base(runner_environment):
    install_python(Path(runner_environment["RUNNER_TOOL_CACHE"], "Python", platform.python_version(), "x64"))
    write_file(FILTERED)
    base = commit_all()
    write_file(FILTERED + "    timout: 5  # hermes-mcp-lint: ignore[unknown-key]\n")
    write_file('ignore = ["unknown-key"]', ".hermes-mcp-lint.toml")
    inputs = {
        "LINT_CONFIG": str(write_file("", "../trusted settings.toml")),
        "LINT_NO_INLINE_IGNORES": "true",
        "LINT_FAIL_ON_WIDENING": "true",
        "PUSH_BASE": base,
    }
    result = run_action_script(runner_environment | inputs)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "title=unknown-key" in result.stdout
    assert "Access does not widen" in result.stdout


@pytest.mark.parametrize(
    ("inputs", "expected_error"),
    [
        ({"LINT_FAIL_ON_WIDENING": "true", "PUSH_BASE": "0" * 40}, "need a revision"),
        ({"LINT_NEW_ONLY": "true"}, "need a revision"),
        ({"LINT_FAIL_ON_WIDENING": "yes"}, "fail-on-widening must be true or false"),
    ],
)
def test_script_rejects_invalid_inputs(inputs, expected_error, runner_environment):
    result = run_action_script(runner_environment | inputs)
    assert result.returncode == 2
    assert expected_error in result.stdout


def test_script_provisions_python_with_uv(runner_environment):
    write_file(FILTERED)
    write_file("not TOML, and ignored", "uv.toml")
    result = run_action_script(runner_environment)
    assert result.returncode == 2
    assert "::error::Python 3.14 or later was not found" in result.stdout

    # The program on PATH may be a pyenv shim, which selects 3.14 only inside the project.
    base_prefix = run_command(require_program("python3.14"), "-c", "import sys; print(sys.base_prefix)", cwd=ROOT)
    search_path = Path(base_prefix.stdout.strip(), "bin")
    result = run_action_script(runner_environment | {"UV_PYTHON_SEARCH_PATH": str(search_path)})
    assert result.returncode == 0, result.stdout + result.stderr
    assert "No findings in 1 file" in result.stdout


def test_failed_install_exits_2(runner_environment):
    install_python(Path(runner_environment["RUNNER_TOOL_CACHE"], "Python", platform.python_version(), "x64"))
    result = run_action_script(
        runner_environment | {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": ""}
    )
    assert result.returncode == 2
    assert "::error::Cannot install hermes-mcp-lint" in result.stdout


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=range(len(WORKFLOWS)))
def test_workflow_passes_actionlint_and_zizmor(workflow):
    write_file((ROOT / "action.yml").read_text(), "action/action.yml")
    write_file(re.sub(r"OWNER/\S+", "./action", workflow), ".github/workflows/local.yml")  # so its inputs are checked
    path = write_file(workflow, ".github/workflows/lint.yml")
    commit_all()
    for command in (
        [require_program("actionlint")],
        [require_program("zizmor"), "--offline", path, "action/action.yml"],
    ):
        result = run_command(*command)
        assert result.returncode == 0, result.stdout + result.stderr


def test_gitlab_recipe_is_valid_and_writes_report():
    [recipe] = [recipe for recipe in RECIPES if "codequality" in recipe]
    check = run_command(
        require_program("check-jsonschema"), "--builtin-schema=vendor.gitlab-ci", write_file(recipe, ".gitlab-ci.yml")
    )
    assert check.returncode == 0, check.stdout
    write_file(FILTERED)
    environment = os.environ | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": commit_all()}
    write_file(build_config("command: files-mcp"))
    script = re.search(r"- hermes-mcp-lint (.*)", recipe)[1]
    assert run_command("sh", "-c", f"{require_program('hermes-mcp-lint')} {script}", env=environment).returncode == 1
    assert [issue["check_name"] for issue in json.loads(Path("gl-code-quality.json").read_text())] == [
        "allowlist-removed"
    ]
