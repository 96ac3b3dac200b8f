"""The comparison of `tools --since` and `--since-version`, as text and as Markdown. Widenings come first."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from hermes_mcp_lint.access.model import AccessKind, Narrowing
from hermes_mcp_lint.check.change_reports import ChangeReport, ServerChange, WideningView
from hermes_mcp_lint.check.file_result import FileResult, list_change_reports
from hermes_mcp_lint.core.escaping import escape_terminal_text, format_markdown_code
from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.report.identifiers import get_repository_path
from hermes_mcp_lint.report.tables import format_markdown_message, format_markdown_table
from hermes_mcp_lint.report.tools import format_platforms

_MAX_NAMES_SHOWN = 50
_MAX_NAME_LENGTH = 100
_NARROWING_DESCRIPTIONS = {
    AccessKind.TOOLS: "exposes fewer tools",
    AccessKind.APPROVAL: "requires approval",
    AccessKind.SAMPLING: "can no longer use sampling",
    AccessKind.ELICITATION: "can no longer use elicitation",
    AccessKind.TLS: "verifies certificates more strictly, or against another CA bundle",
    AccessKind.ENDPOINT: "is no longer connected",
    AccessKind.VARIABLES: "no longer receives variables",
}

type _Quote = Callable[[str], str]
"""Converts text from a config or a server into the syntax of the output."""


def render_changes_text(results: list[FileResult]) -> str:
    reports = list_change_reports(results)
    lines = [_format_summary(results)]
    for report in reports:
        for platforms, widenings in _group_by_platform(report.widenings):
            lines += ["", f"{report.path} widens on {platforms}:"]
            outline = _iterate_outline(widenings, quote=str, quote_message=str)
            lines += ["  " * (depth + 1) + text for depth, text in outline]
    for report in reports:
        for platforms, narrowings in _group_by_platform(report.narrowings):
            lines += ["", f"{report.path} narrows on {platforms}:"]
            lines += [f"  {_describe_narrowing(narrowing, quote=str)}" for narrowing in narrowings]
    for report in reports:
        if changes := _list_unreported_changes(report):
            lines += ["", f"{report.path}, by server:"]
        for change in changes:
            lines.append(f"{change.name}: {change.before} -> {change.after}")
            lines += [f"  + {name}" for name in change.gained]
            lines += [f"  - {name}" for name in change.lost]
    return "".join(escape_terminal_text(line) + "\n" for line in lines)


def render_changes_markdown(results: list[FileResult]) -> str:
    reports = list_change_reports(results)
    quote = format_markdown_code
    blocks = ["### Access changes", _format_summary(results)]
    for report in reports:
        for platforms, widenings in _group_by_platform(report.widenings):
            blocks.append(f"#### {quote(report.path)} widens on {quote(platforms)}")
            outline = _iterate_outline(widenings, quote=quote, quote_message=format_markdown_message)
            blocks.append("\n".join(f"{'  ' * depth}- {text}" for depth, text in outline))
    for report in reports:
        for platforms, narrowings in _group_by_platform(report.narrowings):
            blocks.append(f"#### {quote(report.path)} narrows on {quote(platforms)}")
            blocks.append("\n".join(f"- {_describe_narrowing(narrowing, quote)}" for narrowing in narrowings))
    rows = [
        [quote(report.path), quote(change.name), _format_names(change.gained, quote), _format_names(change.lost, quote)]
        for report in reports
        for change in _list_unreported_changes(report)
    ]
    if rows:
        blocks += ["#### Tools gained and lost", format_markdown_table(("File", "Server", "Gains", "Loses"), rows)]
    return "\n\n".join(blocks) + "\n"


def _list_unreported_changes(report: ChangeReport) -> list[ServerChange]:
    """Return the server changes with a tool or filter entry that no widening or narrowing shows."""
    gained = {(item.server, name) for item in report.widenings for name in item.gained_tools[:_MAX_NAMES_SHOWN]}
    gained |= {(item.server, item.example) for item in report.widenings if item.example}
    lost = {(item.server, name) for item in report.narrowings for name in item.lost_tools[:_MAX_NAMES_SHOWN]}
    return [
        change
        for change in report.server_changes
        if any((change.name, name) not in gained for name in change.gained)
        or any((change.name, name) not in lost for name in change.lost)
    ]


def _format_summary(results: list[FileResult]) -> str:
    """Return the first line of the report, which also counts the files that were not compared."""
    widenings = [widening for report in list_change_reports(results) for widening in report.widenings]
    files = format_count(len([result for result in results if result.change_reports]), "file")
    if not widenings:
        summary = f"Access does not widen in {files}."
    else:
        verb = "widens" if any(widening.is_certain for widening in widenings) else "may widen"
        summary = f"Access {verb}: {format_count(len(widenings), 'widening')} in {files} compared."
    if versions := [report.discarded_on for report in list_change_reports(results) if report.discarded_on]:
        configs = format_count(len(versions), "whole config")
        notice = f"Hermes {versions[0]} discards {configs}: run `check` for the cause."
        summary = f"{notice} {summary}" if widenings else notice
    if omitted := [result for result in results if result.is_reported and not result.change_reports]:
        summary += f" {format_count(len(omitted), 'other file')} could not be compared."
    return summary


def _group_by_platform[T: (WideningView, Narrowing)](items: list[T]) -> Iterator[tuple[str, list[T]]]:
    """Yield formatted platforms with all of their `items`. Platforms with the same items share a group."""
    indexes_by_platform: dict[str, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        for platform in item.platforms:
            indexes_by_platform[platform].append(index)
    platforms_by_indexes: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for platform, indexes in indexes_by_platform.items():
        platforms_by_indexes[tuple(indexes)].append(platform)
    for group_indexes, platforms in platforms_by_indexes.items():
        yield format_platforms(platforms), [items[index] for index in group_indexes]
    if unoffered_items := [item for item in items if not item.platforms]:
        yield "no specific platform", unoffered_items


def _iterate_outline(
    widenings: list[WideningView], *, quote: _Quote, quote_message: _Quote
) -> Iterator[tuple[int, str]]:
    """Yield the depth and text of each line: a cause, its source line, then each of its `widenings` with details."""
    widenings_by_cause = defaultdict(list)
    for widening in widenings:
        path = get_repository_path(widening.path) if os.path.isabs(widening.path) else widening.path
        widenings_by_cause[widening.cause, f"{path}:{widening.line}", widening.line_text].append(widening)
    for (cause, location, line_text), group in widenings_by_cause.items():
        yield 0, quote_message(cause)
        yield 1, f"at {quote(location)}: {quote(line_text)}"
        for widening in group:
            label = widening.kind if widening.is_certain else f"{widening.kind} (may widen)"
            yield 1, f"{label}: {quote_message(widening.consequence)}"
            yield from ((2, f"accepted: {quote(reason)}") for reason in widening.reasons)
            if widening.versions:
                yield 2, f"only on Hermes {widening.versions}"
            if widening.kind is AccessKind.TOOLS:
                yield from ((2, text) for text in _describe_gained_tools(widening, quote))


def _describe_gained_tools(widening: WideningView, quote: _Quote) -> list[str]:
    destructive_tools = set(widening.destructive_tools or ())
    writing_tools = set(widening.writing_tools or ())
    other_label = "gains" if widening.writing_tools is None else "read-only"
    names_by_label: dict[str, list[str]] = {"can write or delete": [], "can write": [], other_label: []}
    for name in widening.gained_tools:
        if name in destructive_tools:
            names_by_label["can write or delete"].append(name)
        else:
            names_by_label["can write" if name in writing_tools else other_label].append(name)
    lines = [f"{label}: {_format_names(names, quote)}" for label, names in names_by_label.items() if names]
    if widening.writing_tools is None:
        lines.append("no tool list: run `snapshot` to see which tools can write or delete")
    elif widening.is_from_catalog:
        lines.append("names and hints are from the built-in catalog: run `snapshot` for the server's own list")
    return lines


def _describe_narrowing(narrowing: Narrowing, quote: _Quote) -> str:
    predicate = "is deleted" if narrowing.is_server_deleted else _NARROWING_DESCRIPTIONS[narrowing.kind]
    description = f"{quote(narrowing.server)} {predicate}"
    return f"{description}; loses {_format_names(narrowing.lost_tools, quote)}" if narrowing.lost_tools else description


def _format_names(names: Sequence[str], quote: _Quote) -> str:
    text = ", ".join(quote(name[:_MAX_NAME_LENGTH]) for name in names[:_MAX_NAMES_SHOWN])
    return f"{text} and {len(names) - _MAX_NAMES_SHOWN} more" if len(names) > _MAX_NAMES_SHOWN else text
