"""The rule `unset-variable`."""

import json

import pytest

from environment_helpers import (
    BEARER,
    SECRET_SOURCE,
    UNIT_PATH,
    VALUE,
    assert_finding,
)
from helpers import (
    TOOLS,
    build_config,
    run_command,
)
from hermes_mcp_lint.host.environment import Host


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (".env", "FILES_TOKEN={}", None),
        (".env", "OTHER_TOKEN={}", "info: not set"),
        (".env", "FILE_TOKEN={}", "warning: `.env` sets `FILE_TOKEN`"),
        (".env", "files_token={}", "warning: `.env` sets `files_token`"),
        (".env", "# FILES_TOKEN={}", "info: commented out on line 1"),
        (".env", "A=1\n\nFILES_TOKEN: {}", "warning: malformed assignment on line 3"),
        (".env", "set FILES_TOKEN={}", "warning: malformed"),
        (".env", '$env:FILES_TOKEN="{}"', "warning: malformed"),
        (".env", 'FILES_TOKEN="{}', "warning: malformed"),
        (".env", "A=1FILES_TOKEN={}", "warning: another variable's value"),
        (".env.txt", "FILES_TOKEN={}", "warning: only in `.env.txt`"),
        ("../.env", "FILES_TOKEN={}", "warning: only in `~/.env`"),
        ("profiles/work/.env", "FILES_TOKEN={}", "warning: the profile `work`"),
        (UNIT_PATH, '[Service]\nEnvironment="A=b" "FILES_TOKEN={}"', None),
    ],
)
def test_cause_of_unset_variable_is_reported(path, content, expected, check_home):
    assert_finding(check_home("unset-variable", build_config(BEARER), {path: content.format(VALUE)}), expected)


def test_profile_does_not_inherit_the_root_dotenv(check_home):
    files = {".env": f"FILES_TOKEN={VALUE}"}
    findings = check_home("unset-variable", build_config(BEARER), files, path="profiles/work/config.yaml")
    assert_finding(findings, "warning: the profile `default`")


@pytest.mark.parametrize(
    ("secrets", "expected"),
    [
        (SECRET_SOURCE, "info: `secrets.command`"),
        (SECRET_SOURCE.replace("true", "false"), "warning: not set"),
        ("secrets:\n  onepassword: {enabled: true, env: {FILES_TOKEN: 'op://a/b/c'}}\n", None),
    ],
)
def test_secret_source_may_supply_a_variable(secrets, expected, check_home):
    assert_finding(check_home("unset-variable", secrets + build_config(BEARER), host=True), expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "info: in this shell"),
        ({UNIT_PATH: "[Service]"}, "warning: hermes-gateway.service"),
        (
            {UNIT_PATH: "[Service]", f"{UNIT_PATH}.d/a.conf": "EnvironmentFile=-%h/keys", "../keys": "FILES_TOKEN=1"},
            None,
        ),
    ],
)
def test_exported_variable_is_compared_with_the_service(files, expected, check_home, monkeypatch):
    monkeypatch.setenv("FILES_TOKEN", VALUE)
    assert_finding(check_home("unset-variable", build_config(BEARER), files), expected)


@pytest.mark.parametrize("version", ["0.19.0", "0.22.2"])
@pytest.mark.parametrize("first_line", ["", "# note\n"])
def test_dotenv_with_bom_matches_real_hermes(version, first_line, check_home, home):
    interpreter = TOOLS / f"hermes-{version}/bin/python"
    if not interpreter.exists():
        pytest.skip("Hermes is not installed; see .ci/install-real-parts")
    files = {".env": f'\ufeff{first_line}FILES_TOKEN={VALUE}\nA_KEY="a\u200b${{B:-b}}" # note\n'}
    findings = check_home("unset-variable", build_config(BEARER), files, version=version)
    expected_value = Host(str(home / ".hermes/config.yaml")).get_variable("A_KEY")
    script = (
        "import json, os; from hermes_cli.env_loader import load_hermes_dotenv;"
        "load_hermes_dotenv(); print(json.dumps(dict(os.environ)))"
    )
    variables = json.loads(run_command(interpreter, "-c", script).stdout)
    assert_finding(findings, None if "FILES_TOKEN" in variables else "warning: byte-order mark")
    assert variables["A_KEY"] == expected_value
