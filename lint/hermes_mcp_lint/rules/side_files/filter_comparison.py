"""Compares two tool filters for the rules in this package."""

from hermes_mcp_lint.hermes.filters import ToolFilter


def describe_extra_tool(tool_filter: ToolFilter, reference: ToolFilter) -> str | None:
    """Return a phrase for a tool that `tool_filter` exposes and `reference` blocks, or None if there is none."""
    from hermes_mcp_lint.access.glob_sets import ToolNameSet, find_witness

    witness = find_witness([ToolNameSet.from_filter(tool_filter)], [ToolNameSet.from_filter(reference)])
    if witness is None:
        return None
    return f"`{witness}`" if witness in (*tool_filter.entries, *reference.entries) else "tools"
