"""The rule `backup-in-use`."""

from pathlib import Path

import pytest

from side_file_helpers import ONE_SERVER, lint_deployment


@pytest.mark.parametrize(
    ("entry", "suffix", "expected_text"),
    [
        ("{command: x, tools: {exclude: [drop]}}", "a: 1\na: 1\n", "such as `drop`"),
        ("{command: z}", "a: 1\na: 1\n", "runs `x` instead of `z`"),
        ("{command: x, sampling: {enabled: false}}", "a: 1\na: 1\n", "prompts to the model"),
        ("{command: x, trust: untrusted}", "a: 1\na: 1\n", "without approval"),
        ("{command: x, enabled: false}", "a: 1\na: 1\n", "does not enable it"),
        ("{command: x}", " broken: [", "every tool of `alpha`"),
        ("{command: x}", "a: 1\na: 1\n", None),
    ],
)
def test_backup_is_reported_if_it_grants_more(entry, suffix, expected_text, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(Path.cwd()))
    config = f"mcp_servers:\n  alpha: {entry}\n{suffix}"
    files = {"backups/config/config.yaml.good.20260101-120000": ONE_SERVER}
    findings = lint_deployment(config, files, select=("backup-in-use",))
    assert [expected_text in finding.message for finding in findings] == ([True] if expected_text else [])
    assert lint_deployment(config, files, select=("backup-in-use",), host=False) == []
