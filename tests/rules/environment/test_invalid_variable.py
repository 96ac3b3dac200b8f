"""The rule `invalid-variable`."""

import pytest

from environment_helpers import BEARER, FORWARDED, VALUE, assert_finding
from helpers import build_config


@pytest.mark.parametrize(
    ("body", "dotenv", "expected"),
    [
        (BEARER, "FILES_TOKEN={}", None),
        (BEARER, 'export FILES_TOKEN="{}" # production\r\n', None),
        (BEARER, "FILES_TOKEN={0}\nFILES_TOKEN={0}", None),
        (BEARER, "FILES_TOKEN=\nFILES_TOKEN={}", None),
        (BEARER, "FILES_TOKEN={}==", None),
        (BEARER, "\n\nFILES_TOKEN=", "error: (line 3 of `.env`) is empty"),
        (BEARER, "FILES_TOKEN=${{OTHER}}\nOTHER={}", "error: not yet set"),
        (BEARER, "FILES_TOKEN=***", "warning: placeholder"),
        (BEARER, "FILES_TOKEN=your_token_here", "warning: placeholder"),
        (BEARER, "FILES_TOKEN=bearer {}", "warning: sent twice"),
        (BEARER, "FILES_TOKEN=\"'{}'\"", "warning: quote"),
        (BEARER, 'FILES_TOKEN={}"', "warning: quote"),
        (BEARER, "FILES_TOKEN={},", "warning: comma"),
        (BEARER, 'FILES_TOKEN="{} "', "error: whitespace"),
        (BEARER, "FILES_TOKEN={}\u0430", "warning: non-ASCII"),
        (BEARER, "FILES_TOKEN={}\u200b", "info: non-ASCII"),
        (BEARER, "FILES_TOKEN=“{}”", "info: non-ASCII"),
        (BEARER, "FILES_TOKEN=Bearer\xa0{}", "warning: non-ASCII"),
        (BEARER, "FILES_TOKEN={}\u200b;", "warning: semicolon"),
        (BEARER, "FILES_TOKEN=$(cat {})", "warning: shell syntax"),
        (BEARER, "FILES_TOKEN=$OTHER_TOKEN", "warning: shell syntax"),
        (BEARER, "FILES_TOKEN=FILES_TOKEN={}", "warning: repeats"),
        (BEARER, "FILES_TOKEN={}OTHER_API_KEY=1", "warning: another assignment"),
        (BEARER, "FILES_TOKEN={} #2", "info: starts a comment"),
        (BEARER, "FILES_TOKEN={0}\n# note\nFILES_TOKEN={0}2", "warning: line 1 and line 3"),
        (BEARER.replace("Bearer ", ""), "FILES_TOKEN={}", "info: no scheme"),
        (BEARER.replace("Bearer ", ""), "FILES_TOKEN=Bearer {}", None),
        (FORWARDED, "FILES_TOKEN=", "warning: is empty"),
        (FORWARDED.replace("TOKEN", "PREFIX"), "FILES_PREFIX=", "info: is empty"),
        (FORWARDED.replace("TOKEN", "PASSWORD"), "FILES_PASSWORD=é{}';", None),
        (FORWARDED.replace("TOKEN", "KEY"), 'FILES_KEY="-----BEGIN\n{}\n"', None),
        (FORWARDED.replace("TOKEN", "ROOT"), 'FILES_ROOT="C:\\temp"', "warning: backslash"),
        (FORWARDED.replace("TOKEN", "ROOT"), "FILES_ROOT=a\nFILES_ROOT=${{FILES_ROOT}}:b", None),
    ],
)
def test_invalid_value_is_reported(body, dotenv, expected, check_home):
    assert_finding(check_home("invalid-variable", build_config(body), {".env": dotenv.format(VALUE)}), expected)


def test_overridden_export_is_reported(check_home, monkeypatch):
    monkeypatch.setenv("FILES_TOKEN", VALUE)
    findings = check_home("invalid-variable", build_config(BEARER), {".env": "FILES_TOKEN=old"})
    assert_finding(findings, "info: exported value is ignored")
