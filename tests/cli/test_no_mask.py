import pytest

from helpers import build_config, write_file
from hermes_mcp_lint.cli.main import run_main

CONFIG = build_config("command: files-mcp\nenv: {REGION: north-east-seven, LIMIT: 5}")


@pytest.mark.parametrize(("options", "is_shown"), [([], False), (["--no-mask"], True)])
def test_source_line_is_shown_only_without_masking(options, is_shown, capsys):
    run_main([str(write_file(CONFIG)), *options])
    assert ("north-east-seven" in capsys.readouterr().out) is is_shown


@pytest.mark.parametrize(
    "arguments",
    [
        "check --output report.txt",
        *(f"check --format {name}" for name in ("github", "sarif", "gitlab", "junit")),
        "tools --format markdown",
    ],
)
def test_published_reports_are_refused(arguments, capsys):
    assert run_main([*arguments.split(), "--no-mask", str(write_file(CONFIG))]) == 2
    stdout, stderr = capsys.readouterr()
    assert stdout == ""
    assert "--no-mask cannot be combined with" in stderr


@pytest.mark.parametrize("setting", ["no-mask = true", "mask = false"])
def test_no_setting_disables_masking(setting, capsys):
    write_file(setting, ".hermes-mcp-lint.toml")
    assert run_main([str(write_file(CONFIG))]) == 2
    assert "unknown setting" in capsys.readouterr().err
