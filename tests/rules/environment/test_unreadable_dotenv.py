"""The rule `unreadable-dotenv`."""

from environment_helpers import BEARER, VALUE
from helpers import build_config, lint_config, write_file


def test_non_utf8_dotenv_has_one_finding(home):
    write_file(f"FILES_TOKEN={VALUE}".encode("utf-16"), home / ".hermes/.env")
    text = build_config(BEARER + "\n  X-Tenant: ${TENANT}")
    [finding] = lint_config(text, path=home / ".hermes/config.yaml", host=True)
    assert (finding.rule, finding.severity) == ("unreadable-dotenv", "info")
    assert "not UTF-8" in finding.message
