"""`resolve_delivery` agrees with the tool search of each installed Hermes."""

import json

import pytest

from helpers import TOOLS, require_loopback_only, run_command
from hermes_mcp_lint.hermes.tool_search import resolve_delivery
from hermes_mcp_lint.hermes.versions import parse_target

SETTINGS = [None, True, False, "off", {}, {"threshold_pct": 1}, {"threshold_pct": 0}, {"threshold_pct": "x"}]
SETTINGS += [{"enabled": value} for value in (True, False, None, 0, 1, " OFF ", "no", "on", "auto", "never")]
CASES = [(setting, length, count) for setting in SETTINGS for length in (None, 50_000) for count in (9, 5000, 20_000)]
SCRIPT = """
import json, sys
from tools.tool_search import ToolSearchConfig, should_activate
print(json.dumps([should_activate(ToolSearchConfig.from_raw(s), n, length) for s, length, n in json.load(sys.stdin)]))
"""


def is_deferred(case, version):
    return resolve_delivery(*case, parse_target(version, "").track_newest()).mode == "deferred"


@pytest.mark.parametrize("version", ["0.16.0", "0.19.0", "0.22.2"])
def test_delivery_agrees_with_hermes(version):
    python = TOOLS / f"hermes-{version}/bin/python"
    if not python.exists():
        pytest.skip(f"Hermes {version} is not installed; see .ci/install-real-parts")
    result = run_command(*require_loopback_only(), python, "-c", SCRIPT, input=json.dumps(CASES))
    assert [is_deferred(case, version) for case in CASES] == json.loads(result.stdout)


def test_version_without_tool_search_defers_nothing():
    assert not any(is_deferred(case, "0.15.2") for case in CASES)
