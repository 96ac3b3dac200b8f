"""The `tools` report as text and as Markdown."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import batched

from hermes_mcp_lint.check.file_result import FileResult, list_errors, list_targets
from hermes_mcp_lint.check.server_views import CHARACTERS_PER_TOKEN, ServerView, ToolView, Variant
from hermes_mcp_lint.check.tool_reports import ToolCounts, ToolReport, sum_counts
from hermes_mcp_lint.core.escaping import escape_terminal_text, format_markdown_code
from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.hermes.deployment import EntryOrigin, ServerState
from hermes_mcp_lint.report.tables import format_markdown_message, format_markdown_table, format_text_table

_HOURS_PER_DAY = 24
_MAX_EXTRA_NAMES_SHOWN = 3
_MAX_PLATFORMS_PER_TABLE = 5
_MATRIX_LEGEND = (
    "Each cell is: tools / tools that can write (no read-only hint) / estimated tokens.\n"
    "`-` is not offered, `?` needs --connect or a new snapshot, and `*` is any platform without a toolset list.\n"
    f"Tokens are the characters of each name, description and input schema as JSON, divided by {CHARACTERS_PER_TOKEN},"
    " without utilities."
)


def list_tool_reports(results: list[FileResult]) -> list[ToolReport]:
    return [report for result in results for report in result.tool_reports]


def list_server_views(results: list[FileResult]) -> list[ServerView]:
    return [view for report in list_tool_reports(results) for view in report.servers]


def render_inventory_text(results: list[FileResult]) -> str:
    """Render the servers and the matrix of each config in `results`."""
    reports = list_tool_reports(results)
    blocks = []
    for report in reports:
        if len(reports) > 1:
            blocks.append(escape_terminal_text(f"==> {report.path} <=="))
        blocks += map(_format_server_text, report.servers)
        for platforms, rows, totals in _iterate_tables(report):
            blocks.append("\n".join(format_text_table([["SERVER", *platforms], *rows, ["TOTAL", *totals]])))
    views = list_server_views(results)
    if views:
        blocks.append(_MATRIX_LEGEND)
    return "\n\n".join([*blocks, _format_summary(views, "; ".join(list_targets(results)))])


def render_inventory_markdown(results: list[FileResult]) -> str:
    """Render the matrix and the servers of each config in `results`."""
    blocks = []
    for report in list_tool_reports(results):
        blocks.append(f"## {format_markdown_code(report.path)}")
        blocks += _format_matrix_markdown(report) or ["No servers."]
        blocks += map(_format_server_markdown, report.servers)
    if list_server_views(results):
        blocks.append(_MATRIX_LEGEND)
    return "\n\n".join(blocks) + "\n"


def render_omissions_markdown(results: list[FileResult]) -> str:
    """Render a paragraph for each error and each skipped template, so that a saved report does not omit them."""
    messages = list_errors(results)
    messages += [f"{result.name}: {result.skip_reason}" for result in results if result.skip_reason]
    return "".join(f"Not checked: {format_markdown_code(message)}\n\n" for message in messages)


def render_tools_text(views: list[ServerView], target: str) -> str:
    """Render `views` without a matrix."""
    return "\n\n".join([*map(_format_server_text, views), _format_summary(views, target)])


def render_tools_markdown(views: list[ServerView]) -> str:
    """Render `views` without a matrix."""
    return "\n".join(_format_server_markdown(view) + "\n" for view in views)


def _format_summary(views: list[ServerView], target: str) -> str:
    return f"{format_count(len(views), 'server')}. Target: Hermes {target}.\n"


def _format_server_text(view: ServerView) -> str:
    lines = [f"{view.name} ({view.transport}, {view.state})"]
    lines += [f"  {label}: {value}" for label, value in _iterate_properties(view)]
    lines = [escape_terminal_text(line) for line in lines]
    if view.tools:
        table = format_text_table([("TOOL", "REGISTERED AS", "NOTE"), *map(_build_tool_row, view.tools)])
        lines += [f"    {line}" for line in table]
    return "\n".join(lines)


def _format_server_markdown(view: ServerView) -> str:
    properties = [f"- {label}: {format_markdown_message(value)}" for label, value in _iterate_properties(view)]
    blocks = [f"### {format_markdown_code(view.name)}", "\n".join(properties)]
    if view.tools:
        rows = [[cell and format_markdown_code(cell) for cell in _build_tool_row(tool)] for tool in view.tools]
        blocks.append(format_markdown_table(("Tool", "Registered as", "Note"), rows))
    return "\n\n".join(blocks)


def _iterate_properties(view: ServerView) -> Iterator[tuple[str, str]]:
    """Yield the label and value of each line below the heading of `view`."""
    is_on = view.state is ServerState.ON
    if view.origin is not EntryOrigin.CONFIG:
        yield "origin", view.origin
    yield "exposes", view.exposure
    if is_on:
        yield "platforms", format_platforms(view.platforms)
        yield "delivery", f"{view.delivery.mode}; {view.delivery.reason}"
    for variant in view.older_variants:
        yield f"on Hermes {variant.versions}", _describe_variant(view, variant)
    if view.error:
        yield "not listed", view.error
    elif is_on:
        yield "tool list", _describe_tool_list(view)


def format_platforms(platforms: list[str]) -> str:
    return ", ".join("any platform without a toolset list" if name == "*" else name for name in platforms) or "none"


def _describe_tool_list(view: ServerView) -> str:
    if view.source is None:
        return "unknown; use --connect or `snapshot`"
    native_tools = [tool for tool in view.tools if not tool.is_utility]
    exposed_tools = [tool for tool in native_tools if tool.registered_name]
    if view.recorded_time:
        tool_count = format_count(len(exposed_tools), "tool")
        return f"{view.source}, {_format_age(view.recorded_time)} old, {tool_count} after the filter"
    return f"{view.source}, {len(exposed_tools)} of {format_count(len(native_tools), 'tool')} exposed"


def _format_age(time: datetime) -> str:
    minutes = max(0, int((datetime.now(UTC) - time).total_seconds()) // 60)
    hours = minutes // 60
    if hours >= _HOURS_PER_DAY:
        return format_count(hours // _HOURS_PER_DAY, "day")
    return format_count(hours, "hour") if hours else format_count(minutes, "minute")


def _describe_variant(view: ServerView, variant: Variant) -> str:
    extra_names = sorted(set(variant.registered_names or ()) - set(view.registered_names or ()))
    if not extra_names:
        return variant.exposure
    if len(extra_names) > _MAX_EXTRA_NAMES_SHOWN:
        extra_names[_MAX_EXTRA_NAMES_SHOWN:] = ["..."]
    return f"{variant.exposure}, registering {', '.join(extra_names)}"


def _build_tool_row(tool: ToolView) -> tuple[str, str, str]:
    notes = [tool.reason] if tool.reason else []
    if tool.destructive and tool.registered_name:
        notes.append("destructive")
    return tool.name, tool.registered_name or "-", "; ".join(notes)


def _format_matrix_markdown(report: ToolReport) -> list[str]:
    """Return the tables for `report`, without final newlines."""
    tables = []
    for platforms, rows, totals in _iterate_tables(report):
        escaped_rows = [[format_markdown_code(name), *cells] for name, *cells in rows]
        header = ["Server", *map(format_markdown_code, platforms)]
        tables.append(format_markdown_table(header, [*escaped_rows, ["Total", *totals]]))
    return tables


def _iterate_tables(report: ToolReport) -> Iterator[tuple[list[str], list[list[str]], list[str]]]:
    """Yield the platforms, server rows and totals of each table. A wide matrix is split into several tables."""
    if not report.servers:
        return
    for platforms in batched(report.matrix, _MAX_PLATFORMS_PER_TABLE, strict=False):
        columns = [report.matrix[platform] for platform in platforms]
        rows = [[view.name, *(_format_counts(column.get(view.name)) for column in columns)] for view in report.servers]
        yield list(platforms), rows, [_format_counts(sum_counts(column.values())) for column in columns]


def _format_counts(counts: ToolCounts | None) -> str:
    if counts is None:
        return "-"
    if counts.tool_count is None:
        return "?"
    return " / ".join("?" if count is None else str(count) for count in counts)
