import pytest

from helpers import build_config, generate_token, lint_config


@pytest.mark.parametrize(
    ("body", "expected_paths"),
    [
        ("command: podman\nargs: [run, -i, --secret, 'files,type=env,target=FILES_TOKEN', files]", []),
        ("command: podman\nargs: [run, -i, --secret=files-credentials, files]", []),
        ("command: podman\nargs: [run, -i, files, --secret, SECRET]", ["args[4]"]),
        ("command: files-mcp\nargs: [--secret, SECRET]", ["args[1]"]),
    ],
)
def test_only_the_secret_option_of_a_container_engine_is_a_name(body, expected_paths):
    findings = lint_config(build_config(body.replace("SECRET", generate_token())), select=("inline-secret",))
    assert [finding.key_path.removeprefix("mcp_servers.files.") for finding in findings] == expected_paths
