"""An empty filter may expose every tool."""

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import Mapping
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.filters import parse_filter_entries
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.filters.filter_lists import INCLUDE_PATH
from hermes_mcp_lint.rules.patches import (
    Patch,
    RemoveValue,
    SetValue,
    SuggestedFix,
    suggest_manual_fix,
    suggest_unsafe_fix,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule, find_node

_HELP = 'list the allowed tools; write `include: [""]` to allow none on every version, or remove the key to allow all'


def check_server(server: Server, deployment: Deployment) -> Problems:
    if "tools" not in server.effective_config:
        return
    tools = server.get_section("tools")
    is_unfiltered = server.filter.mode == "all" and "include" not in tools
    if is_unfiltered and (inherited_filter := _find_inherited_filter(server, deployment)):
        patches = [SetValue(("tools", key), entries) for key, entries in inherited_filter.items()]
        yield Problem(
            ("tools",),
            cause="this `tools` replaces the inherited mapping and its filter",
            consequence="every tool is exposed",
            help="repeat the filter here; `<<` merges only one level",
            severity="warning",
            fixes=(suggest_unsafe_fix("Repeat the inherited filter", *patches),),
            on_key=True,
        )
    elif not server.effective_config["tools"]:
        yield from _check_empty_tools(server, deployment)
    elif "include" in tools and not tools["include"] and tools["include"] != "":
        yield from _check_empty_include(server, deployment)


def _check_empty_tools(server: Server, deployment: Deployment) -> Problems:
    value = server.effective_config["tools"]
    if server.raw.keys() & {"include", "exclude"}:
        return  # `unknown-key` reports the outdented list.
    if deployment.is_partial and value == {}:
        return  # Merging an empty mapping keeps the other layer's filter.
    yield Problem(
        ("tools",),
        cause="`tools: false` is not a filter" if value is False else "an empty `tools` is not a filter",
        consequence="every tool is exposed",
        help=_HELP,
        severity="warning",
        fixes=_suggest_alternatives(block=SetValue(("tools",), {"include": [""]}), allow=RemoveValue(("tools",))),
        on_key=True,
    )


def _check_empty_include(server: Server, deployment: Deployment) -> Problems:
    tools = server.get_section("tools")
    subject = "`include: []`" if tools["include"] == [] else "an `include` without a list"
    cause = t"{subject:public} filters nothing"
    severity: Severity = "warning"
    if server.filter.mode == "all":
        consequence = "every tool is exposed"
        severity = "error"
    elif server.filter.mode == "exclude":
        consequence = "every tool outside `exclude` is exposed"
        if deployment.is_partial and tools["include"] is None:
            severity = "info"  # A null clears another layer's `include`, which would override `exclude`.
    elif "exclude" in tools:
        cause = t"{subject:public} overrides `exclude`"
        consequence = "every tool is blocked"
    elif not server.version.resolve_change(changes.PICKER_KEEPS_EMPTY):
        cause = t"Hermes's tool picker resets {subject:public}"
        consequence = "every tool is exposed after the picker is used"
    else:
        return
    removal = RemoveValue(INCLUDE_PATH if len(tools) > 1 else ("tools",))
    fixes = _suggest_alternatives(block=SetValue(INCLUDE_PATH, [""]), allow=removal)
    yield Problem(
        INCLUDE_PATH, cause=cause, consequence=consequence, help=_HELP, severity=severity, fixes=fixes, on_key=True
    )


def _suggest_alternatives(*, block: Patch, allow: Patch) -> tuple[SuggestedFix, ...]:
    return suggest_manual_fix("Block every tool", block), suggest_manual_fix("Allow every tool", allow)


def _find_inherited_filter(server: Server, deployment: Deployment) -> dict[str, list[str]]:
    """Return the `include` and `exclude` lists of the `tools` mapping that the entry merges with `<<`."""
    entry = find_node(server, deployment, ())
    inherited_pair = entry.inherited.get("tools") if isinstance(entry, Mapping) else None
    tools = inherited_pair[1].to_value() if inherited_pair else None
    if not isinstance(tools, dict):
        return {}
    lists = {key: parse_filter_entries(tools.get(key)) for key in ("include", "exclude")}
    return {key: entries for key, entries in lists.items() if entries or (key == "include" and tools.get(key) == [])}


RULE = Rule(
    name="ambiguous-include",
    summary="An empty filter may expose every tool",
    reason="`include: []` exposes every tool up to Hermes 0.20.5 and none from 0.20.6. Up to 0.21.2, the tool picker "
    "resets it to all tools. An `include` of null, `{}`, false or 0, and an empty `tools`, expose every tool on "
    'every version. `include: [""]` blocks all native tools on every version.',
    bad="command: files-mcp\ntools:\n  include: []",
    good='command: files-mcp\ntools:\n  include: [""]',
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
    fails_open_from="warning",
    security_severity=8.0,
)
