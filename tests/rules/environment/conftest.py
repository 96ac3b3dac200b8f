import os

import pytest

from environment_helpers import VALUE
from helpers import lint_config, write_file


@pytest.fixture(autouse=True)
def clear_environment(home, monkeypatch):
    for name in set(os.environ) - {"HOME", "HERMES_MANAGED_DIR", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{home / 'bin'}:/usr/bin:/bin")


@pytest.fixture
def check_home(home):
    """Return a function that writes `files` into the Hermes home and returns the findings of `rule`."""

    def check_rule(rule, text, files=None, *, path="config.yaml", version="0.22.2", **settings):
        for file_path, content in (files or {}).items():
            write_file(content, os.path.normpath(home / ".hermes" / file_path))
        config_path = write_file(text, home / ".hermes" / path)
        findings = lint_config(text, version, config_path, **settings)
        assert VALUE not in repr(findings)
        return [f"{item.severity}: {item.message}; {item.help}" for item in findings if item.rule == rule]

    return check_rule
