"""The mapping from tool lists to recorded names."""

import random
from datetime import UTC, datetime

from hermes_mcp_lint.hermes import naming
from hermes_mcp_lint.hermes.usage import CallHistory, CallRecord, attribute_calls
from hermes_mcp_lint.hermes.versions import parse_target


def attribute_names(names, **tools_by_server):
    records = [CallRecord(name, "cli", 1, datetime.now(UTC), datetime.now(UTC)) for name in names]
    return attribute_calls(CallHistory(records, None, None), tools_by_server)


def test_maps_registered_name_of_each_release():
    generator = random.Random(0)
    versions = [parse_target(version, "test").track_newest() for version in ("0.16.0", "0.19.0", "0.22.2")]
    for _ in range(100):
        server, tool = ("".join(generator.choices("ab_-.é", k=generator.randint(1, 70))) for _ in range(2))
        names = {naming.build_registered_name(server, tool, version) for version in versions}
        assert {record.name for record in attribute_names(names, **{server: [tool]})[server].calls[tool]} == names
        assert {record.name for record in attribute_names(names, **{server: []})[server].unmatched} == names


def test_ambiguous_name_counts_for_each_candidate():
    usages = attribute_names(["mcp_git_hub_push"], git=["hub-push", "hub.push", "pull"], git_hub=["push"])
    assert usages["git"].ambiguous == {"mcp_git_hub_push": ["hub-push", "hub.push"]}
    assert [list(usage.calls) for usage in usages.values()] == [["hub-push", "hub.push"], ["push"]]


def test_unmatched_names_exclude_utilities_and_other_servers():
    names = ["mcp_git_hub_push", "mcp__git__removed", "mcp__git__get_prompt", "mcp__other__pull"]
    usage = attribute_names(names, git=["pull"], git_hub=["push"])["git"]
    assert [record.name for record in usage.unmatched] == ["mcp__git__removed"]
    assert list(usage.calls) == ["get_prompt"]
