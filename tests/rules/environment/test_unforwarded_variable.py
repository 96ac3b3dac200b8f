"""The rule `unforwarded-variable`."""

import pytest

from environment_helpers import BEARER, GITHUB, VALUE, assert_finding
from helpers import HTTP, STDIO, build_config, run_cli


@pytest.mark.parametrize(
    ("body", "name", "expected"),
    [
        (GITHUB, "GITHUB_PERSONAL_ACCESS_TOKEN", "warning: GITHUB_PERSONAL_ACCESS_TOKEN"),
        (GITHUB, "GITHUB_TOKEN", "warning: GITHUB_PERSONAL_ACCESS_TOKEN: ${GITHUB_TOKEN}"),
        (GITHUB + "env: {GITHUB_PERSONAL_ACCESS_TOKEN: ''}", "GITHUB_PERSONAL_ACCESS_TOKEN", "warning: `env`"),
        (GITHUB + "env: {GITHUB_PERSONAL_ACCESS_TOKEN: '${OTHER}'}", "GITHUB_PERSONAL_ACCESS_TOKEN", None),
        (STDIO, "FILES_API_KEY", "warning: FILES_API_KEY"),
        (STDIO, "FILES_CACHE_DIR", "info: FILES_CACHE_DIR"),
        (STDIO, "FILESYSTEM_KEY", None),
        (STDIO + "args: [--key, '${FILES_API_KEY}']", "FILES_API_KEY", None),
        (STDIO + "env: {TOKEN: '${OTHER}'}", "FILES_API_KEY", None),
        ("command: uvx\nargs: [mcp-server-acme-crm]", "ACME_CRM_TOKEN", "warning: ACME_CRM_TOKEN"),
        ("command: python3\nargs: [/srv/server.py]", "FILES_API_KEY", "info: FILES_API_KEY"),
        ("command: uvx\nargs: [--env-file, /srv/.env, files-mcp]", "FILES_API_KEY", None),
        ("command: telegram-mcp", "TELEGRAM_BOT_TOKEN", None),
        ("command: docker\nargs: [run, -i, files:1]", "FILES_API_KEY", "warning: -e FILES_API_KEY"),
        (HTTP, "MCP_FILES_API_KEY", "warning: no header references it"),
        (HTTP + "auth: oauth", "MCP_FILES_API_KEY", None),
        (BEARER, "MCP_FILES_API_KEY", None),
        (STDIO, "https_proxy", "info: bypass the proxy"),
        (STDIO + "env: {HTTPS_PROXY: ''}", "https_proxy", None),
        (HTTP, "https_proxy", None),
        (STDIO, "NODE_EXTRA_CA_CERTS", "info: do not trust"),
        ("command: npx\nargs: ['@playwright/mcp']", "DISPLAY", "info: window"),
        ("command: npx\nargs: ['@playwright/mcp', --headless]", "DISPLAY", None),
    ],
)
def test_unforwarded_variable_is_reported_and_fixed(body, name, expected, check_home, home):
    assert_finding(check_home("unforwarded-variable", build_config(body), {".env": f"{name}={VALUE}"}), expected)
    if expected:
        run_cli("check", "--select", "unforwarded-variable", "--fix", "--unsafe-fixes")
        fixed_text = (home / ".hermes/config.yaml").read_text()
        assert f"${{{name}}}" in fixed_text
        assert check_home("unforwarded-variable", fixed_text) == []


def test_env_as_a_pair_list_is_checked(check_home):
    text = build_config(STDIO + "env: [[FILES_ROOT, /srv]]")
    findings = check_home("unforwarded-variable", text, {".env": f"FILES_ROOT=/srv\nFILES_KEY={VALUE}"})
    assert_finding(findings, "warning: `FILES_KEY` is set")


def test_fix_does_not_send_a_credential_on_a_name_match(check_home, home):
    findings = check_home("unforwarded-variable", build_config(HTTP), {".env": f"FILES_API_KEY={VALUE}"})
    assert_finding(findings, "warning: no header references it")
    run_cli("check", "--fix", "--unsafe-fixes")
    assert (home / ".hermes/config.yaml").read_text() == build_config(HTTP)
