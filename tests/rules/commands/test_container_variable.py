"""The rule `container-variable`."""

import pytest
from ruamel.yaml import YAML

from helpers import fix_text, generate_token, lint_config, summarize_findings
from launch_assertions import build_launch_config, summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("docker run -i -e FILES_TOKEN files", "warning container-variable"),
        ("docker compose run --rm -T -e FILES_TOKEN files", ""),
        ("docker run -i -e LOGNAME files", ""),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("line", "env", "expected"),
    [
        ("docker run -i files", {"REGION": "north"}, "warning container-variable"),
        ("docker exec -i files serve", {"REGION": "north"}, "info container-variable"),
        ("ssh host files-mcp", {"REGION": "north"}, "info container-variable"),
        ("docker run -i -e REGION files", {"REGION": "north"}, ""),
        ("docker run -i -e REGION -e ZONE files", {"REGION": "north"}, "info container-variable"),
        ("docker run -i --env-file /srv/.env files", {"REGION": "north"}, ""),
        ("podman run -i -e 'FILES_*' files", {"FILES_REGION": "north"}, ""),
        ("docker run -i files", {"DOCKER_CONTEXT": "build", "PATH": "/usr/bin"}, ""),
    ],
)
def test_env_is_compared_with_the_command_line(line, env, expected):
    assert summarize_launch(line, env=env) == expected


def test_secret_source_supplies_variables():
    config = build_launch_config("docker run -i -e FILES_TOKEN files")
    assert summarize_findings(lint_config(config + "secrets: {bitwarden: {enabled: true}}\n")) == ""


def test_fix_forwards_variables_in_both_directions():
    config = build_launch_config("docker run -i -e FILES_TOKEN files", env={"REGION": "north"})
    entry = YAML().load(fix_text(config, unsafe=True))["mcp_servers"]["files"]
    assert entry["args"] == "run -e REGION -i -e FILES_TOKEN files".split()
    assert entry["env"] == {"REGION": "north", "FILES_TOKEN": "${FILES_TOKEN}"}


def test_pasted_secret_is_not_shown_as_a_variable_name():
    secret = "x" + generate_token(length=12)
    [finding] = lint_config(build_launch_config(f"docker run -i -e {secret} files"))
    assert secret not in finding.message + finding.help
