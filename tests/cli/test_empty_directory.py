import pytest

from helpers import write_file
from hermes_mcp_lint.cli.main import run_main

ERROR = "hermes-mcp-lint: .: contains no Hermes config"


@pytest.mark.parametrize(
    ("path", "next_step"),
    [
        ("docs/Guide.MD", "name a Markdown file as an argument to check its YAML blocks"),
        ("modules/hermes.nix", "check the config.yaml that Nix generates"),
        ("cloud-init.tftpl", "render the template and check the output"),
    ],
)
def test_error_names_the_files_that_mention_servers(path, next_step, capsys):
    write_file("mcp_servers = {}\n", path)
    write_file("No servers.\n", "README.md")
    assert run_main(["."]) == 2
    assert capsys.readouterr().err == f"{ERROR}. `mcp_servers` occurs in `{path}`: {next_step}\n"


def test_error_counts_the_files_that_it_omits(capsys):
    for name in "abcdef":
        write_file("mcp_servers", f"{name}.md")
    assert run_main(["."]) == 2
    assert "`a.md`, `b.md`, `c.md` and 3 more:" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("manifest", "expected_status"),
    [
        ("name: operator\nversion: 1.0.0\n", 0),
        ("type: distribution\nrepositories: {}\n", 2),
        ("apiVersion: v1\nname: operator\n", 2),
    ],
)
def test_config_beside_a_profile_distribution_is_checked(manifest, expected_status):
    write_file(manifest, "operator/distribution.yaml")
    write_file("model:\n  default: small-model\n", "operator/config.yaml")
    assert run_main(["operator"]) == expected_status
