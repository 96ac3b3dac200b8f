"""The `tools` report as JSON. The keys are public, so they are independent of the internal field names."""

from datetime import datetime
from typing import Any

from hermes_mcp_lint.access.model import Narrowing
from hermes_mcp_lint.check.change_reports import ChangeReport, ServerChange, WideningView
from hermes_mcp_lint.check.file_result import FileResult, list_change_reports, list_targets
from hermes_mcp_lint.check.server_views import ServerView, ToolView, Variant
from hermes_mcp_lint.check.tool_reports import ToolCounts, ToolReport, sum_counts
from hermes_mcp_lint.check.usage_views import CallSummary, UsageView
from hermes_mcp_lint.core.escaping import dump_json
from hermes_mcp_lint.report.json import serialize_file_statuses
from hermes_mcp_lint.report.tools import list_tool_reports

type Json = dict[str, Any]


def render_tools_json(results: list[FileResult], *, with_changes: bool) -> str:
    output = {
        "target": "; ".join(list_targets(results)),
        "servers": [server for report in list_tool_reports(results) for server in _serialize_servers(report)],
        "matrix": [
            _serialize_column(report.path, platform, column)
            for report in list_tool_reports(results)
            for platform, column in report.matrix.items()
        ],
        **serialize_file_statuses(results),
    }
    if with_changes:
        output |= _serialize_change_reports(list_change_reports(results))
    return dump_json(output)


def _serialize_servers(report: ToolReport) -> list[Json]:
    servers = [_serialize_server(view) for view in report.servers]
    if report.usages is None:
        return servers
    return [server | _serialize_usage(usage) for server, usage in zip(servers, report.usages, strict=True)]


def _serialize_usage(usage: UsageView) -> Json:
    return {
        "tools": [_serialize_tool(tool) | _serialize_calls(summary) for tool, summary in usage.tools],
        "other_calls": [{"name": name, **_serialize_calls(summary)} for name, summary in usage.other_names.items()],
        "usage_period": {"start": _serialize_time(usage.start_time), "end": _serialize_time(usage.end_time)},
    }


def _serialize_calls(summary: CallSummary) -> Json:
    return {
        "calls": summary.call_count,
        "last_call": _serialize_time(summary.last_time),
        "calls_by_platform": summary.counts_by_platform,
        "ambiguous": summary.is_ambiguous,
    }


def _serialize_time(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def _serialize_server(view: ServerView) -> Json:
    return {
        "name": view.name,
        "path": view.path,
        "transport": view.transport,
        "state": view.state,
        "meaning": view.exposure,
        "source": view.source,
        "recorded_at": _serialize_time(view.recorded_time),
        "delivery": view.delivery.mode,
        "error": view.error,
        "registered": view.registered_names,
        "tools": [_serialize_tool(tool) for tool in view.tools],
        "platforms": view.platforms,
        "older_versions": [_serialize_variant(variant) for variant in view.older_variants],
        "origin": view.origin,
    }


def _serialize_tool(tool: ToolView) -> Json:
    return {
        "name": tool.name,
        "registered": tool.registered_name,
        "reason": tool.reason,
        "entry": tool.filter_entry,
        "destructive": tool.destructive,
        "utility": tool.is_utility,
        "read_only": tool.read_only,
    }


def _serialize_variant(variant: Variant) -> Json:
    return {
        "versions": variant.versions,
        "state": variant.state,
        "meaning": variant.exposure,
        "registered": variant.registered_names,
    }


def _serialize_column(path: str, platform: str, column: dict[str, ToolCounts]) -> Json:
    return {
        "path": path,
        "platform": platform,
        "servers": {name: _serialize_counts(counts) for name, counts in column.items()},
        "total": _serialize_counts(sum_counts(column.values())),
    }


def _serialize_counts(counts: ToolCounts) -> Json:
    return {"tools": counts.tool_count, "can_write": counts.write_count, "estimated_tokens": counts.token_count}


def _serialize_change_reports(reports: list[ChangeReport]) -> Json:
    return {
        "widened": [_serialize_widening(report.path, item) for report in reports for item in report.widenings],
        "narrowed": [_serialize_narrowing(report.path, item) for report in reports for item in report.narrowings],
        "changes": [_serialize_change(report.path, item) for report in reports for item in report.server_changes],
    }


def _serialize_widening(config_path: str, widening: WideningView) -> Json:
    return {
        "kind": widening.kind,
        "server": widening.server,
        "platforms": widening.platforms,
        "example": widening.example,
        "config": config_path,
        "path": widening.path,
        "line": widening.line,
        "message": widening.message,
        "certain": widening.is_certain,
        "versions": widening.versions,
        "tools": widening.gained_tools,
        "can_write": widening.writing_tools,
        "can_delete": widening.destructive_tools,
        "from_catalog": widening.is_from_catalog,
        "accepted": widening.reasons,
    }


def _serialize_narrowing(config_path: str, narrowing: Narrowing) -> Json:
    return {
        "kind": narrowing.kind,
        "server": narrowing.server,
        "platforms": narrowing.platforms,
        "example": narrowing.example,
        "config": config_path,
        "tools": narrowing.lost_tools,
    }


def _serialize_change(config_path: str, change: ServerChange) -> Json:
    return {
        "name": change.name,
        "path": config_path,
        "before": change.before,
        "after": change.after,
        "gained": change.gained,
        "lost": change.lost,
        "exact": change.is_exact,
    }
