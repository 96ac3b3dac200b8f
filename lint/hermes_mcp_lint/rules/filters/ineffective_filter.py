"""A filter entry cannot match."""

import re

from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes, naming
from hermes_mcp_lint.hermes.filters import ToolNameIndex, is_glob
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.filters.filter_lists import EXCLUDE_PATH, format_no_match
from hermes_mcp_lint.rules.patches import (
    InsertItems,
    Patch,
    RemoveValue,
    SetValue,
    SuggestedFix,
    suggest_fix,
    suggest_unsafe_fix,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_CONTROLLING_PATHS: dict[str, tuple[str, ...]] = {
    **{utility: ("tools", key) for key, utilities in naming.UTILITIES.items() for utility in utilities},
    **dict.fromkeys(naming.EVENT_UTILITIES, ("events",)),
}
"""The path of the boolean that enables each utility tool."""
_REGULAR_EXPRESSION = r"^\^|\$$|(?:^|[_-])\.[*+]"
"""Does not match `files.*`, which is a valid glob for tool names that contain a dot."""
_LIST_SEPARATOR = r"[,|]| - "
_WORD_SEPARATOR = r"[\s;]+"
_BULLETS = "-\u2013\u2014\u2022"


def check_server(server: Server, deployment: Deployment) -> Problems:
    tool_list = deployment.get_tool_list(server)
    tools = tool_list.names if tool_list else None
    entries = server.list_filter_strings()
    listed_names = {entry.value for entry in entries}
    seen_names = set()
    for entry in entries:
        if entry.value in seen_names:
            yield Problem(
                entry.path,
                cause=t"`{entry.raw:name}` is listed twice",
                help="remove the duplicate",
                severity="info",
                fixes=(suggest_fix("Remove the duplicate", RemoveValue(entry.path)),),
            )
        elif "${" not in entry.value and not (tools and entry.value in tools.all):
            yield from _check_entry(server, entry, tools, listed_names)
        seen_names.add(entry.value)


def _check_entry(server: Server, entry: StringValue, tools: ToolNameIndex | None, listed_names: set[str]) -> Problems:
    name = entry.value
    has_brackets = "[" in name
    if " - " in name or (not has_brackets and re.search(_LIST_SEPARATOR, name)):
        yield _describe_joined_names(entry, _LIST_SEPARATOR, is_certain=True)
    elif re.search(_REGULAR_EXPRESSION, name):
        yield _describe_regular_expression(entry)
    elif not has_brackets and re.search(_WORD_SEPARATOR, name.strip()):
        yield _describe_joined_names(entry, _WORD_SEPARATOR, is_certain=tools is not None)
    elif name.lstrip(_BULLETS) not in (name, ""):
        yield _describe_leading_dash(entry, is_certain=tools is not None)
    elif is_glob(name) and not server.filter.globs:
        yield from _check_unsupported_glob(entry, tools.find_matches(name) if tools else [], listed_names)
    elif intended_name := _convert_cli_notation(server, entry.raw):
        yield Problem(
            entry.path,
            cause=t"`{entry.raw:name}` is compared as a literal tool name",
            consequence=format_no_match(entry),
            help=t"write `{intended_name:name}`",
            severity="warning",
            fixes=(suggest_unsafe_fix(t"Write `{intended_name:name}`", SetValue(entry.path, intended_name)),),
        )
    elif name in _CONTROLLING_PATHS and (name not in naming.EVENT_UTILITIES or name in server.list_utilities()):
        yield _describe_utility(server, entry, is_certain=tools is not None)


def _check_unsupported_glob(entry: StringValue, matching_names: list[str], listed_names: set[str]) -> Problems:
    is_exclude = entry.path[:2] == EXCLUDE_PATH
    missing_names = [name for name in matching_names if name not in listed_names]
    if is_exclude and matching_names and not missing_names:
        return
    fixes: tuple[SuggestedFix, ...] = ()
    if matching_names:
        # In `exclude` the glob stays: versions with glob support also apply it to tools that are added later.
        names = [entry.raw, *missing_names] if is_exclude else matching_names
        fixes = (suggest_fix("List the matching tools", *_build_replacement(entry, names)),)
    first_version = changes.GLOBS.first_with
    yield Problem(
        entry.path,
        cause=t"the glob pattern `{entry.raw:name}` requires Hermes {first_version:public}",
        consequence=format_no_match(entry),
        help=t"list the tools by name, or set --hermes-version if you run {first_version:public} or later",
        fixes=fixes,
    )


def _convert_cli_notation(server: Server, text: str) -> str | None:
    """Return the filter entry for `all`, or for the `server:tool` notation of `hermes tools disable`."""
    if text == "all":
        return "*"
    server_name, _, tool_name = text.partition(":")
    return tool_name if server_name == str(server.name) else None


def _describe_joined_names(entry: StringValue, separator: str, *, is_certain: bool) -> Problem:
    """Describe several names in one entry. Without `is_certain`, it may be one tool whose name has a space."""
    parts = (part.strip().lstrip(_BULLETS).strip() for part in re.split(separator, entry.raw))
    names = [name for name in parts if name]
    has_pattern = any(re.search(f"[({{]|{_REGULAR_EXPRESSION}", name) for name in names)
    fixes: tuple[SuggestedFix, ...] = ()
    if names and not has_pattern:
        suggest = suggest_fix if is_certain else suggest_unsafe_fix
        fixes = (suggest("Split into names", *_build_replacement(entry, names)),)
    return Problem(
        entry.path,
        cause=t"`{entry.raw:name}` is compared as one tool name",
        consequence=format_no_match(entry),
        help="write a list, with `- ` before each name or as `[a, b]`",
        severity="error" if is_certain else "warning",
        fixes=fixes,
    )


def _describe_leading_dash(entry: StringValue, *, is_certain: bool) -> Problem:
    name = entry.raw.lstrip(_BULLETS)
    return Problem(
        entry.path,
        cause=t"the dash in `{entry.raw:name}` is part of the name",
        consequence=format_no_match(entry),
        help=t"write the list item as `- {name:name}`, with one hyphen and a space",
        severity="error" if is_certain else "warning",
        fixes=(suggest_unsafe_fix(t"Write `{name:name}`", *_build_replacement(entry, [name])),),
    )


def _describe_regular_expression(entry: StringValue) -> Problem:
    glob = re.sub(r"\.[*+]", "*", entry.raw.removeprefix("^").removesuffix("$"))
    is_convertible = re.fullmatch(r"[\w*-]+", glob)
    return Problem(
        entry.path,
        cause=t"`{entry.raw:name}` is a regular expression, which filters do not support",
        consequence=format_no_match(entry),
        help=t"write `{glob:name}`" if is_convertible else "list the tools by name",
        severity="warning",
        fixes=(suggest_unsafe_fix(t"Write `{glob:name}`", SetValue(entry.path, glob)),) if is_convertible else (),
    )


def _build_replacement(entry: StringValue, names: list[str]) -> list[Patch]:
    """Return the patches that replace `entry`, a list item or a scalar filter, with `names`."""
    *parent_path, index = entry.path
    if not isinstance(index, int):
        return [SetValue(entry.path, names)]
    first_name, *other_names = names
    patches: list[Patch] = [SetValue(entry.path, first_name)]
    if other_names:
        patches.append(InsertItems((*parent_path, index + 1), other_names))
    return patches


def _describe_utility(server: Server, entry: StringValue, *, is_certain: bool) -> Problem:
    """Without `is_certain`, the server may have a native tool with the name of the utility."""
    path = _CONTROLLING_PATHS[entry.value]
    is_enabled = entry.value in server.list_utilities()
    cause = t"filters do not apply to the utility tool `{entry.raw:name}`"
    consequence = "it stays enabled" if is_enabled else "it stays disabled"
    if not is_enabled or entry.path[:2] != EXCLUDE_PATH:
        help_text = t"{format_key_path(path)} controls it; remove the entry, unless the server has a tool of that name"
        return Problem(entry.path, cause=cause, consequence=consequence, help=help_text, severity="info")
    return Problem(
        entry.path,
        cause=cause,
        consequence=consequence,
        help=t"write `{path[-1]:public}: false`",
        severity="error" if is_certain else "warning",
        fixes=(suggest_unsafe_fix(t"Write `{path[-1]:public}: false`", SetValue(path, value=False)),),
    )


RULE = Rule(
    name="ineffective-filter",
    summary="A filter entry cannot match",
    reason="Glob patterns require Hermes 0.20.0, and regular expressions are not supported. `a,b`, `a b`, `-a`, "
    "`all` and `server:tool` are each compared as one literal name. Only `tools.resources`, `tools.prompts` and "
    "`events` control the utility tools. In `exclude`, each of these leaves the tool exposed.",
    bad='command: files-mcp\ntools:\n  exclude: "write_file,delete_file"',
    good="command: files-mcp\ntools:\n  exclude: [write_file, delete_file]",
    check_server=check_server,
    supersedes=("unknown-tool",),
    security_severity=7.0,
)
