"""The recorded calls of each server's tools, as masked data for `tools --usage`."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from hermes_mcp_lint.check.server_views import ServerView, ToolView, find_listed_tools
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.usage import CallRecord, ServerUsage, attribute_calls
from hermes_mcp_lint.host.usage import read_call_history
from hermes_mcp_lint.secrets.masker import SecretMasker


class CallSummary(NamedTuple):
    counts_by_platform: dict[str, int]
    last_time: datetime | None
    is_ambiguous: bool = False
    """A recorded name also belongs to another tool, so the counts are upper bounds."""

    @property
    def call_count(self) -> int:
        return sum(self.counts_by_platform.values())


class UsageView(NamedTuple):
    start_time: datetime | None
    end_time: datetime | None
    tools: list[tuple[ToolView, CallSummary]]
    """The tools of the `ServerView`, starting with the unused ones that can write."""
    other_names: dict[str, CallSummary]
    """The recorded names of this server that belong to none of `tools`."""


def build_usage_views(deployment: Deployment, views: list[ServerView], masker: SecretMasker) -> list[UsageView]:
    """Return the usage of each of `views`. Raises `CannotCheck` if the database cannot be read."""
    history = read_call_history(deployment.host)
    version = deployment.target.track_newest()
    config = deployment.get_effective_config(version)
    tools_by_server = {
        str(entry.name): find_listed_tools(deployment, config.build_server(entry, version))
        for entry in config.entries.values()
    }
    usages = attribute_calls(history, tools_by_server)
    selected_names = [str(name) for name in config.entries if deployment.is_server_selected(name)]
    return [
        UsageView(history.start_time, history.end_time, *_summarize_server(view, usages[name], masker))
        for name, view in zip(selected_names, views, strict=True)
    ]


def _summarize_server(
    view: ServerView, usage: ServerUsage, masker: SecretMasker
) -> tuple[list[tuple[ToolView, CallSummary]], dict[str, CallSummary]]:
    records_by_tool = {masker.mask_name(tool): records for tool, records in usage.calls.items()}
    tools = [(tool, _summarize_calls(records_by_tool.pop(tool.name, []), usage, masker)) for tool in view.tools]
    tools.sort(key=lambda item: (not item[0].registered_name, item[1].call_count > 0, bool(item[0].read_only)))

    other_records = {*usage.unmatched, *(record for records in records_by_tool.values() for record in records)}
    records_by_name: dict[str, list[CallRecord]] = {}
    for record in sorted(other_records):
        records_by_name.setdefault(masker.mask_name(record.name), []).append(record)
    return tools, {name: _summarize_calls(records, usage, masker) for name, records in records_by_name.items()}


def _summarize_calls(records: list[CallRecord], usage: ServerUsage, masker: SecretMasker) -> CallSummary:
    counts: Counter[str] = Counter()
    for record in records:
        counts[masker.mask_name(record.platform)] += record.call_count
    last_time = max((record.last_time for record in records if record.last_time), default=None)
    is_ambiguous = any(record.name in usage.ambiguous for record in records)
    return CallSummary(dict(counts.most_common()), last_time, is_ambiguous)
