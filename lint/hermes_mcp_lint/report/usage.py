"""The `tools --usage` report as text and as Markdown."""

from collections.abc import Iterator

from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.check.server_views import ServerView, ToolView
from hermes_mcp_lint.check.usage_views import CallSummary, UsageView
from hermes_mcp_lint.core.escaping import escape_terminal_text, format_markdown_code
from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.hermes.deployment import ServerState
from hermes_mcp_lint.report.tables import Row, format_markdown_table, format_text_table
from hermes_mcp_lint.report.tools import list_tool_reports

_HEADER = ("Tool", "Calls", "Last call", "By platform", "Note")


def render_usage_text(results: list[FileResult]) -> str:
    reports = list_tool_reports(results)
    blocks = []
    for report in reports:
        if len(reports) > 1:
            blocks.append(escape_terminal_text(f"==> {report.path} <=="))
        for view, usage in zip(report.servers, report.usages or [], strict=True):
            lines = [escape_terminal_text(f"{view.name} ({view.transport}, {view.state})")]
            lines += [f"  {line}" for line in _iterate_properties(view, usage)]
            if rows := _build_rows(view, usage):
                lines += [f"    {line}" for line in format_text_table([[*map(str.upper, _HEADER)], *rows])]
            blocks.append("\n".join(lines))
    return "\n\n".join(blocks or ["No servers."]) + "\n"


def render_usage_markdown(results: list[FileResult]) -> str:
    blocks = []
    for report in list_tool_reports(results):
        blocks.append(f"## {format_markdown_code(report.path)}")
        if not report.servers:
            blocks.append("No servers.")
        for view, usage in zip(report.servers, report.usages or [], strict=True):
            blocks.append(f"### {format_markdown_code(view.name)}")
            blocks.append("\n".join(f"- {line}" for line in _iterate_properties(view, usage)))
            if rows := [[cell and format_markdown_code(cell) for cell in row] for row in _build_rows(view, usage)]:
                blocks.append(format_markdown_table(_HEADER, rows))
    return "\n\n".join(blocks) + "\n"


def _iterate_properties(view: ServerView, usage: UsageView) -> Iterator[str]:
    if usage.start_time and usage.end_time:
        duration = format_count((usage.end_time - usage.start_time).days, "day")
        yield f"period: {usage.start_time:%Y-%m-%d} to {usage.end_time:%Y-%m-%d} UTC ({duration})"
    else:
        yield "period: none; the database has no messages"
    if view.state is not ServerState.ON:
        yield "tool list: none; the server does not run"
    else:
        yield f"tool list: {view.source or 'unknown; use --connect or `snapshot` to see the unused tools'}"
    if usage.start_time and not _build_rows(view, usage):
        yield "calls: none in this period"


def _build_rows(view: ServerView, usage: UsageView) -> list[Row]:
    rows = [_build_row(tool.name, summary, _describe_tool(tool, summary)) for tool, summary in usage.tools]
    note = "not in the tool list" if view.tools else "recorded name"
    return rows + [_build_row(name, summary, note) for name, summary in usage.other_names.items()]


def _build_row(name: str, summary: CallSummary, note: str) -> Row:
    last_call = f"{summary.last_time:%Y-%m-%d}" if summary.last_time else "-"
    platforms = ", ".join(f"{platform} {count}" for platform, count in summary.counts_by_platform.items())
    notes = [note, "another tool has the same recorded name" if summary.is_ambiguous else ""]
    return name, str(summary.call_count), last_call, platforms or "-", "; ".join(filter(None, notes))


def _describe_tool(tool: ToolView, summary: CallSummary) -> str:
    if not tool.registered_name:
        return tool.reason
    notes = {"unused": not summary.call_count, "can write": not tool.read_only, "utility": tool.is_utility}
    return "; ".join(note for note, applies in notes.items() if applies)
