"""Checks `denied-tools` and `read-only-servers` for one server."""

from collections.abc import Iterator
from copy import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from hermes_mcp_lint.access.compute import compute_admitted_tools
from hermes_mcp_lint.access.glob_sets import ToolNameSet, Undecided, find_example, find_witness, is_witness
from hermes_mcp_lint.core.message import Text, build_message, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.filters import is_glob, matches_glob
from hermes_mcp_lint.hermes.naming import UTILITIES, sanitize_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.filters.filter_lists import EXCLUDE_PATH
from hermes_mcp_lint.rules.filters.include_fix import suggest_include_fix
from hermes_mcp_lint.rules.patches import SetList, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.policy.denied_names import build_denied_set, build_exclude_pattern
from hermes_mcp_lint.rules.policy.platforms import matches_server_name
from hermes_mcp_lint.rules.policy.problems import build_unverifiable, update_extent
from hermes_mcp_lint.rules.rule import Problem, Problems
from hermes_mcp_lint.settings.policy import Restrictions
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry
from hermes_mcp_lint.tool_lists.snapshot import matches_server
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_SNAPSHOT_HELP = "run `hermes-mcp-lint snapshot`, or pass --connect"
_SNAPSHOT_SUBJECT = "snapshot"
"""The subject of a violation that only a comparison of two revisions has."""


class ToolConstraint(NamedTuple):
    """One policy key as it applies to one server. Without `denied_patterns`, it requires read-only tools."""

    setting: str
    covers_all_platforms: bool
    denied_patterns: tuple[str, ...] = ()

    def denies_name(self, name: str) -> bool:
        """Also match the sanitized `name`, which is the spelling that Hermes shows to the model."""
        spellings = {name, sanitize_name(name)}
        return any(fnmatchcase(spelling, pattern) for spelling in spellings for pattern in self.denied_patterns)

    def forbids_tool(self, name: str, tool_list: ToolList) -> bool:
        return self.denies_name(name) if self.denied_patterns else not tool_list.tools[name].read_only


def iterate_constraints(restrictions: Restrictions, server_names: set[str]) -> Iterator[ToolConstraint]:
    """Yield the constraints of `restrictions` on a server that has, or had, one of `server_names`."""
    denied_patterns = []
    for pattern in restrictions.denied_tools:
        server_pattern, separator, tool_pattern = pattern.partition("/")
        if not separator:
            denied_patterns.append(pattern)
        elif matches_server_name(server_names, (server_pattern,)):
            denied_patterns.append(tool_pattern)
    if denied_patterns:
        yield ToolConstraint(
            f"{restrictions.table_name}.denied-tools", restrictions.covers_all_platforms, tuple(denied_patterns)
        )
    if matches_server_name(server_names, restrictions.read_only_servers):
        yield ToolConstraint(f"{restrictions.table_name}.read-only-servers", restrictions.covers_all_platforms)


class ToolChecker:
    """Checks the tools that `server` exposes against `constraints`."""

    def __init__(self, server: Server, deployment: Deployment, constraints: list[ToolConstraint]) -> None:
        self._server = server
        self._deployment = deployment
        self._constraints = constraints
        self._tool_list = deployment.get_tool_list(server)
        self._admitted = compute_admitted_tools(server)

    def check_constraint(self, constraint: ToolConstraint) -> Problems:
        if self._tool_list:
            problems = list(self._check_tool_list(constraint, self._tool_list))
            yield from problems or self._check_snapshot_change(constraint)
        else:
            yield from self._check_filter(constraint)
        yield from self._check_utilities(constraint)

    def _list_forbidden(self, constraint: ToolConstraint, tool_list: ToolList) -> list[str]:
        names = (name for name in tool_list.tools if constraint.forbids_tool(name, tool_list))
        # A name with glob characters is outside the domain of `ToolNameSet`, so the filter decides it.
        exposed_names = set(self._server.filter.list_exposed(tool_list.names))
        return [name for name in names if name in exposed_names or self._admitted.contains(name)]

    def _check_tool_list(self, constraint: ToolConstraint, tool_list: ToolList) -> Problems:
        names = self._list_forbidden(constraint, tool_list)
        if not names:
            return
        path = self._locate_tool(names[0])
        if not constraint.denied_patterns and not _has_hints(tool_list):
            cause = "the snapshot has format version 1, which stores no read-only hints"
            yield self._build_unverifiable(constraint, cause)
            return
        verb = "may expose" if any(map(is_unresolved, self._server.filter.entries)) else "exposes"
        reason = t"which `{constraint.setting:name}` denies"
        if not constraint.denied_patterns:
            reason = t"which it does not mark read-only as `{constraint.setting:name}` requires"
        yield Problem(
            path,
            cause=t"`{self._server.name:name}` {verb:public} {format_list(names)}, {reason}",
            help="list only permitted tools in `tools.include`, or disable the server",
            on_key=True,
            fixes=self._suggest_include_fix(constraint, tool_list),
            extent=Extent(constraint.setting, tool_sets=(ToolNameSet(names),)),
        )

    def _suggest_include_fix(self, constraint: ToolConstraint, tool_list: ToolList) -> tuple[SuggestedFix, ...]:
        """The filter applies to all platforms, so a fix for the policy of one platform is unsafe."""
        omitted_names = {
            name
            for other in self._constraints
            if other.covers_all_platforms or not constraint.covers_all_platforms
            if other.denied_patterns or _has_hints(tool_list)
            for name in self._list_forbidden(other, tool_list)
        }
        fixes = suggest_include_fix(self._server, self._deployment, omitted_names=omitted_names)
        if constraint.covers_all_platforms:
            return fixes
        return tuple(suggest_unsafe_fix(t"{build_message(fix.title)} on all platforms", *fix.patches) for fix in fixes)

    def _suggest_exclude_fix(self, constraint: ToolConstraint) -> tuple[SuggestedFix, ...]:
        """The fix is unsafe, since `delete?*` also excludes a permitted tool such as `deleted_items`."""
        if self._deployment.target.version_set - changes.GLOBS.version_set:
            return ()
        if self._server.filter.mode == "include" or is_unresolved(str(self._server.raw.get("tools"))):
            return ()
        replacements = {pattern: build_exclude_pattern(pattern) for pattern in constraint.denied_patterns}
        entries = [replacements.get(entry, entry) for entry in self._server.filter.entries]
        patch = SetList(EXCLUDE_PATH, list(dict.fromkeys([*entries, *replacements.values()])))
        return (suggest_unsafe_fix(t"Exclude {format_list(list(replacements.values()))}", patch),)

    def _build_unverifiable(self, constraint: ToolConstraint, cause: Text) -> Problem:
        problem = build_unverifiable(constraint.setting, (), cause=cause, help=_SNAPSHOT_HELP)
        return update_extent(replace(problem, on_key=True), tool_sets=(self._admitted,))

    def _check_filter(self, constraint: ToolConstraint) -> Problems:
        """Check every name that the filter admits, since the server has no current tool list."""
        is_stale = str(self._server.name) in self._deployment.snapshot
        missing = "its snapshot is stale" if is_stale else "it has no tool list"
        literal_names = sorted(name for name in self._admitted.included if not is_glob(name))
        example = next(filter(constraint.denies_name, literal_names), None)
        denied = build_denied_set(constraint.denied_patterns or ("*",))
        witness = example or _find_denied_name(self._admitted, constraint.denied_patterns or ("*",))
        if witness is None:
            return
        if isinstance(witness, Undecided) or not constraint.denied_patterns:
            cause = t"`{self._server.name:name}` is enabled and {missing:public}"
            yield self._build_unverifiable(constraint, cause)
            return
        subject = t"a tool such as `{witness:name}`"
        if self._server.filter.mode == "include" and is_unresolved(str(self._server.raw["tools"].get("include"))):
            subject = t"a tool"  # The name may derive from a variable.
            missing += ", and `tools.include` depends on a variable"
        elif not ToolNameSet(constraint.denied_patterns).contains(witness):
            subject += t" (offered as `{sanitize_name(witness):name}`)"
        help_text = t"list only permitted tools in `tools.include`"
        section = self._server.get_section("tools")
        if "exclude" in section and "include" not in section:
            patterns = format_list([build_exclude_pattern(pattern) for pattern in constraint.denied_patterns])
            help_text += t", or exclude {patterns} (globs need Hermes 0.20.0)"
        yield Problem(
            self._locate_tool(witness),
            cause=t"`{self._server.name:name}` admits {subject}, which `{constraint.setting:name}` denies; "
            t"{missing:public}",
            help=t"{help_text}; to check the real names, {_SNAPSHOT_HELP:public}",
            fixes=self._suggest_exclude_fix(constraint),
            on_key=True,
            extent=Extent(constraint.setting, tool_sets=(self._admitted, denied)),
        )

    def _check_utilities(self, constraint: ToolConstraint) -> Problems:
        capabilities = self._tool_list.capabilities if self._tool_list else tuple(UTILITIES)
        names = list(filter(constraint.denies_name, self._server.list_utilities(capabilities)))
        if names:
            switches = [f"tools.{kind}" for kind, utilities in UTILITIES.items() if set(utilities) & set(names)]
            yield Problem(
                ("tools",) if switches else ("events",),
                cause=t"Hermes can add {format_list(names)} for `{self._server.name:name}`, "
                t"which `{constraint.setting:name}` denies",
                help=t"set {format_list(switches or ['events'])} to false; `tools.include` does not filter utilities",
                on_key=True,
                extent=Extent(constraint.setting, "utilities", tool_sets=(ToolNameSet(names),)),
            )

    def _check_snapshot_change(self, constraint: ToolConstraint) -> Problems:
        """Report a `constraint` that holds only because the snapshot changed after the `--since` revision."""
        server_name = str(self._server.name)
        if self._deployment.previous is None or self._tool_list is not self._deployment.snapshot.get(server_name):
            return
        previous_list = self._find_previous_tool_list()
        if previous_list and (constraint.denied_patterns or _has_hints(previous_list)):
            if names := self._list_forbidden(constraint, previous_list):
                yield Problem(
                    self._locate_tool(names[0]),
                    cause=t"a change to the snapshot hides that `{server_name:name}` exposes {format_list(names)}, "
                    t"in violation of `{constraint.setting:name}`",
                    help="restore the snapshot, filter out these tools, or confirm the new list with --connect",
                    on_key=True,
                    extent=Extent(constraint.setting, _SNAPSHOT_SUBJECT),
                )
                return
            if matches_server(previous_list, self._server):
                return
        if any(self._check_filter(constraint)):
            yield self._report_new_snapshot(constraint)

    def _report_new_snapshot(self, constraint: ToolConstraint) -> Problem:
        """Warn, unless the config names each tool that is claimed to be read-only and the catalog agrees."""
        problem = Problem(
            (),
            cause=t"`{self._server.name:name}` satisfies `{constraint.setting:name}` only by a tool list "
            t"that this change adds",
            help="confirm the list with --connect, or name the permitted tools in `tools.include`",
            on_key=True,
            severity="warning",
            extent=Extent(constraint.setting, _SNAPSHOT_SUBJECT),
        )
        names = sorted(self._admitted.included)
        if constraint.denied_patterns or any(map(is_glob, names)):
            return problem
        entry = find_catalog_entry(self._server)
        hints = entry.tools.read_only_hints if entry and entry.tools else {}
        if writing_names := [name for name in names if hints.get(name) is False]:
            cause = t", and the built-in catalog says that {format_list(writing_names)} can write"
            return replace(
                problem,
                cause=build_message(problem.cause, cause),
                help="confirm the list with --connect, or remove these tools",
            )
        help_text = "check that each tool in `tools.include` is read-only, or confirm the list with --connect"
        return replace(problem, help=help_text, severity="info")

    def _find_previous_tool_list(self) -> ToolList | None:
        """Return the list at the `--since` revision regardless of its identity, which an edit can change."""
        if match := self._deployment.find_previous_server(self._server):
            previous_deployment, previous_server = match
            return previous_deployment.snapshot.get(str(previous_server.name))
        snapshots = (deployment.snapshot for deployment in self._deployment.previous or ())
        return next(filter(None, (snapshot.get(str(self._server.name)) for snapshot in snapshots)), None)

    def _locate_tool(self, name: str) -> KeyPath:
        """Return the key path of the filter entry, or else of the filter, that admits the tool `name`."""
        tool_filter = self._server.filter
        if tool_filter.mode == "all":
            return ("tools", "include") if "include" in self._server.get_section("tools") else ("tools",)
        if tool_filter.mode == "include":
            for entry in self._server.list_filter_strings():
                is_glob_match = tool_filter.globs and matches_glob(name, entry.value)
                if entry.value == name or is_glob_match or is_unresolved(entry.value):
                    return entry.path
        return ("tools", tool_filter.mode)


def _has_hints(tool_list: ToolList) -> bool:
    """A list from snapshot format version 1 has neither hints nor definition sizes."""
    return any(tool.read_only is not None or tool.definition_size is not None for tool in tool_list.tools.values())


@lru_cache(maxsize=256)
def _find_denied_name(admitted: ToolNameSet, patterns: tuple[str, ...]) -> str | Undecided | None:
    """Return a name in `admitted` that `patterns` deny. The spellings with `_` and `-` are the most readable."""
    denied = build_denied_set(patterns)
    for spellings in (patterns, [pattern.replace("_", "-") for pattern in patterns]):
        name_sets = [ToolNameSet(spellings), admitted, denied]
        literal_names = (name for name in spellings if is_witness(name, name_sets, []))
        if isinstance(name := next(literal_names, None) or find_example(name_sets, []), str):
            return name
    return find_witness([admitted, denied], [])
