"""Models `tools.tool_search`, which decides whether the model receives MCP tool definitions or searches for them."""

from contextlib import suppress
from typing import Any, Literal, NamedTuple

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import VersionTracker

_DEFAULT_THRESHOLD_PERCENT = 10.0
_FALLBACK_THRESHOLD_TOKENS = 20_000


class Delivery(NamedTuple):
    mode: Literal["direct", "deferred"]
    reason: str


def resolve_delivery(setting: Any, context_length: Any, token_count: int, version: VersionTracker) -> Delivery:
    """`setting` is `tools.tool_search`, and `token_count` is the size of all known MCP tool definitions."""
    if not version.resolve_change(changes.TOOL_SEARCH):
        return Delivery("direct", "this version ignores `tools.tool_search`")
    options = setting if isinstance(setting, dict) else {"enabled": "off" if setting is False else "auto"}
    enabled = str(options.get("enabled")).strip().lower()
    if enabled in ("off", "false", "0", "no"):
        return Delivery("direct", "`tools.tool_search.enabled` is off")
    if enabled in ("on", "true", "1", "yes") or version.resolve_change(changes.TOOLS_ALWAYS_DEFERRED):
        return Delivery("deferred", "the model uses tool search unless `tools.tool_search.enabled` is off")

    percent = _DEFAULT_THRESHOLD_PERCENT
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        percent = max(0.0, min(100.0, float(options["threshold_pct"])))
    threshold = _FALLBACK_THRESHOLD_TOKENS
    if type(context_length) is int and context_length > 0:
        threshold = context_length * round(percent * 100) // 10_000
    return Delivery(
        "deferred" if token_count >= threshold else "direct",
        f"`tools.tool_search` defers all tools once they take {percent:g}% of the model's context (estimated)",
    )
