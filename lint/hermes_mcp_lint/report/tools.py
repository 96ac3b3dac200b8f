"""The `tools` report and its `--since` form."""

from typing import Any

from ..comparison import Change
from ..escaping import markdown_code, printable, to_json
from ..exposure import ServerView, ToolView, Variant
from ..wording import counted
from .text import cells

_MOST_NAMES = 50


def as_json(views: list[ServerView], changes: list[Change] | None, target: str) -> str:
    report: dict[str, Any] = {"target": target, "servers": [_plain(view) for view in views]}
    return to_json(report if changes is None else report | {"changes": [_plain(change) for change in changes]})


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {key: _plain(item) for key, item in value._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _facts(view: ServerView) -> list[tuple[str, str]]:
    platforms = ", ".join("any platform without a list" if name == "*" else name for name in view.platforms)
    facts = [("gets", view.meaning)]
    facts += [("offered on", platforms or "no platform")] * (view.state == "on")
    facts += [(f"on Hermes {older.versions}", _difference(view, older)) for older in view.older_versions]
    if view.error:
        facts.append(("not listed", view.error))
    elif view.state == "on":
        own = [tool for tool in view.tools if not tool.utility]
        share = f"{sum(bool(tool.registered) for tool in own)} of {counted(len(own), 'tool')} exposed"
        facts.append(
            ("tool list", f"{view.source}, {share}" if view.source else "unknown; use --connect or `snapshot`")
        )
    return facts


def _difference(view: ServerView, older: Variant) -> str:
    extra = sorted(set(older.registered or ()) - set(view.registered or ()))
    more = f", registering {', '.join(extra[:3])}{', ...' * (len(extra) > 3)}" * bool(extra)
    return older.meaning + more


def _row(tool: ToolView) -> tuple[str, str, str]:
    notes = [tool.reason, "destructive" * bool(tool.destructive and tool.registered)]
    return tool.name, tool.registered or "-", "; ".join(filter(None, notes))


def as_text(views: list[ServerView], target: str) -> str:
    lines = []
    for view in views:
        lines.append(printable(f"{view.name} ({view.transport}, {view.state})"))
        lines += [printable(f"  {label}: {fact}") for label, fact in _facts(view)]
        if view.tools:
            rows = [("TOOL", "REGISTERED AS", "NOTE"), *(tuple(map(printable, _row(tool))) for tool in view.tools)]
            widths = [min(max(cells(row[column]) for row in rows), 70) for column in range(3)]
            padded = ("  ".join(c + " " * (w - cells(c)) for c, w in zip(row, widths, strict=True)) for row in rows)
            lines += [f"    {line}".rstrip() for line in padded]
        lines.append("")
    return "\n".join([*lines, f"{counted(len(views), 'server')}. Target: Hermes {target}.\n"])


def as_markdown(views: list[ServerView]) -> str:
    lines = []
    for view in views:
        lines += [f"### {markdown_code(view.name)}", ""]
        lines += [f"- {label}: {markdown_code(fact)}" for label, fact in _facts(view)]
        if view.tools:
            lines += ["", "| Tool | Registered as | Note |", "|-|-|-|"]
            lines += [
                "| " + " | ".join(cell and markdown_code(cell) for cell in _row(tool)) + " |" for tool in view.tools
            ]
        lines.append("")
    return "\n".join(lines)


def changes_as_text(changes: list[Change]) -> str:
    lines = []
    for change in changes:
        lines.append(f"{change.name}: {change.before} -> {change.after}")
        lines += [f"  + {name}" for name in change.gained] + [f"  - {name}" for name in change.lost]
    return "".join(printable(line) + "\n" for line in lines or ["The model gains and loses no tool."])


def changes_as_markdown(changes: list[Change]) -> str:
    def cell(names: list[str]) -> str:
        shown = ", ".join(markdown_code(name[:100]) for name in names[:_MOST_NAMES])
        return shown + f" and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)

    rows = [
        f"| {markdown_code(c.path)} | {markdown_code(c.name)} | {cell(c.gained)} | {cell(c.lost)} |" for c in changes
    ]
    table = (
        ["| File | Server | Gains | Loses |", "|-|-|-|-|", *rows] if rows else ["The model gains and loses no tool."]
    )
    return "\n".join(["### Tools gained and lost", "", *table]) + "\n"
