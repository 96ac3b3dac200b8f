"""The rule `ineffective-approval`."""

import pytest

from side_file_helpers import UNTRUSTED, lint_deployment, list_locations


@pytest.mark.parametrize(("version", "count"), [("0.22.2", 0), ("0.23.5", 1)])
def test_approvals_off_is_reported_where_it_skips_the_prompt(version, count):
    findings = lint_deployment(UNTRUSTED + "approvals: {mode: off}\n", version=version)
    assert list_locations(findings) == ["config.yaml:2 warning ineffective-approval"] * count
