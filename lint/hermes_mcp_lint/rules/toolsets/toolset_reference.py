"""A toolset list selects other servers than it names."""

import re
from functools import cached_property
from typing import Any

from hermes_mcp_lint.core.message import format_key_path, format_list
from hermes_mcp_lint.core.text import FuzzyMatcher, is_typo, normalize_name
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.toolset_resolver import parse_disabled_toolsets, parse_platform_list
from hermes_mcp_lint.hermes.toolsets import ALL_TOOLSETS_NAMES, BUILT_IN, parse_toolset_names, select_table
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.rules.toolsets.toolset_lists import (
    NO_MCP,
    PLATFORM_SECTION,
    SERVER_PREFIX,
    find_named_servers,
    resolve_server_name,
)

_DISABLED_PATH = ("agent", "disabled_toolsets")
_MAX_TYPO_COMPARISONS = 20_000
_MAX_TYPO_LENGTH = 100


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    values: dict[KeyPath, Any] = {
        (PLATFORM_SECTION, platform): value for platform, value in deployment.get_platform_lists(version).items()
    }
    values |= {path: deployment.get_value(path, version) for path in [("toolsets",), _DISABLED_PATH]}
    checker = _ListChecker(deployment, version)
    for path, value in values.items():
        has_other_names = isinstance(value, str | dict) or not parse_toolset_names(value) <= BUILT_IN
        if has_other_names and checker.server_names:
            yield from checker.check_list(path, value)


class _ListChecker:
    """Compares what a toolset list names with the servers that `version` offers for it."""

    def __init__(self, deployment: Deployment, version: VersionTracker) -> None:
        self._deployment = deployment
        self._version = version
        self._remaining_comparisons = _MAX_TYPO_COMPARISONS

    @cached_property
    def server_names(self) -> set[str]:
        return {str(server.name) for server in self._deployment.list_servers(self._version)}

    @cached_property
    def _enabled_names(self) -> set[str]:
        return {str(server.name) for server in self._deployment.list_servers(self._version) if server.enabled}

    @cached_property
    def _offered_names(self) -> dict[str, frozenset[str]]:
        return self._deployment.get_edited_config(self._version).list_platforms(self._version)

    @cached_property
    def _matcher(self) -> FuzzyMatcher:
        return FuzzyMatcher(self.server_names)

    @cached_property
    def _plugin_names(self) -> set[str]:
        return parse_toolset_names(self._deployment.get_value(("plugins", "enabled"), self._version))

    def check_list(self, path: KeyPath, value: Any) -> Problems:
        if path == _DISABLED_PATH:
            names = parse_disabled_toolsets(value, self._version)
        else:
            names = parse_platform_list(value, self._version) or set()
        if not isinstance(value, list) and (problem := self._check_unparsed_value(path, value, names)):
            yield problem
            return
        items = self._list_written_items(path, value, names)
        for item_path, name in items:
            yield from self._check_item(path, item_path, name, names)
        if path[0] == PLATFORM_SECTION and self._deployment.is_complete and not any(map(is_unresolved, names)):
            yield from self._check_selection(str(path[1]), items, names)

    def _list_written_items(self, path: KeyPath, value: Any, names: set[str]) -> list[tuple[KeyPath, str]]:
        """Return each name with its key path, except names from variables, which a message must not quote."""
        node = self._deployment.get_edited_config(self._version).find_node(path)
        written = node.to_raw_value() if node else ""
        if isinstance(value, list):
            return [((*path, index), str(item)) for index, item in enumerate(value) if "${" not in str(written[index])]
        is_split_into_characters = isinstance(value, str) and names == set(value)
        return [] if is_split_into_characters or "${" in str(written) else [(path, name) for name in sorted(names)]

    def _check_unparsed_value(self, path: KeyPath, value: str | dict[Any, Any], names: set[str]) -> Problem | None:
        """Report a string or mapping that names a server or `no_mcp`, although Hermes reads only `names` from it."""
        words = re.findall(r"""[^\s\[\]'",]+""", value) if isinstance(value, str) else list(map(str, value))
        unread_words = set(words) - names
        if not self._enabled_names or not (
            NO_MCP in unread_words or find_named_servers(unread_words, self._enabled_names)
        ):
            return None
        fixes: tuple[SuggestedFix, ...] = ()
        node = self._deployment.get_edited_config(self._version).find_node(path)
        if isinstance(value, str) and node and node.to_value() == value:
            fixes = (suggest_unsafe_fix("Convert it to a list", SetValue(path, words)),)
        kind = "string" if isinstance(value, str) else "mapping"
        return Problem(
            path,
            cause=t"{format_key_path(path)} is a {kind:public} that Hermes does not parse as a list",
            consequence="it disables no server" if path == _DISABLED_PATH else "every server is offered",
            help="write it as a list",
            severity="warning",
            fixes=fixes,
        )

    def _check_item(self, list_path: KeyPath, path: KeyPath, name: str, names: set[str]) -> Problems:
        if name == NO_MCP:
            is_platform_list = list_path[0] == PLATFORM_SECTION
            if self._enabled_names and (not is_platform_list or names & ALL_TOOLSETS_NAMES):
                location = t"beside `all`" if is_platform_list else t"in {format_key_path(list_path)}"
                yield Problem(
                    path,
                    cause=t"`no_mcp` has no effect {location}",
                    consequence="every server is offered",
                    help="put it in `platform_toolsets.<platform>`, in a list without `all`",
                    severity="warning",
                )
        elif self._is_defined(name):
            return
        elif name == "mcp":
            yield Problem(path, cause="there is no toolset `mcp`", help="remove it", severity="info")
        elif intended_name := self._find_intended_name(name, names):
            fix = suggest_unsafe_fix("Correct the name", SetValue(path, intended_name))
            effect = self._describe_typo_effect(list_path, names)
            yield Problem(
                path,
                cause=t"no server is named `{name:name}`",
                consequence=t"{effect:public}; did you mean `{intended_name:name}`?",
                help="names must match exactly",
                severity="warning",
                fixes=() if path == list_path else (fix,),
            )

    def _describe_typo_effect(self, list_path: KeyPath, names: set[str]) -> str:
        is_unrestricted = list_path[0] == PLATFORM_SECTION and NO_MCP not in names and not names & self._enabled_names
        if is_unrestricted and self._deployment.is_complete and self._offered_names.get(str(list_path[1])):
            return "every enabled server is offered"
        return "this entry has no effect"

    def _is_defined(self, name: str) -> bool:
        if name in BUILT_IN or name in ALL_TOOLSETS_NAMES or name in self._plugin_names:
            return True
        if resolve_server_name(name, self.server_names) is not None:
            return True
        return any(name in names for names in select_table({name}, self._version))

    def _find_intended_name(self, name: str, listed_names: set[str]) -> str | None:
        if is_typo(normalize_name(name), normalize_name(NO_MCP)) and name.lower().startswith(("n", "on")):
            return NO_MCP
        if not self._deployment.is_complete:  # Another file may define a server with this name.
            return None
        unprefixed_name = name[len(SERVER_PREFIX) :] if name.startswith((SERVER_PREFIX, "mcp_", "mcp:")) else name
        similar_name = self._matcher.find_nearest(name) or self._matcher.find_nearest(unprefixed_name)
        return similar_name or self._find_mistyped_server(unprefixed_name, listed_names)

    def _find_mistyped_server(self, name: str, listed_names: set[str]) -> str | None:
        """Return a server that the list lacks and of which `name` is a typo. A budget keeps the total cost linear."""
        if self._remaining_comparisons <= 0 or len(name) > _MAX_TYPO_LENGTH:
            return None
        self._remaining_comparisons -= len(self.server_names)
        candidates = sorted(self.server_names - listed_names)
        return next((candidate for candidate in candidates if is_typo(name.lower(), candidate.lower())), None)

    def _check_selection(self, platform: str, items: list[tuple[KeyPath, str]], names: set[str]) -> Problems:
        """Report the references to servers that select other servers than they name."""
        references = [(path, name) for path, name in items if resolve_server_name(name, self.server_names)]
        if not references or names & ALL_TOOLSETS_NAMES:
            return
        offered_names = self._offered_names[platform]
        named_servers = find_named_servers(names, self.server_names)
        if NO_MCP in names:
            for path, name in references:
                yield from self._check_reference_beside_no_mcp(path, name, offered_names)
        elif offered_names - named_servers - BUILT_IN:
            for path, name in references:
                is_prefixed = name not in self.server_names
                yield Problem(
                    path,
                    cause=t"`{name:name}` {'restricts nothing' if is_prefixed else 'names no enabled server':public}",
                    consequence="every enabled server is offered",
                    help="to offer only some servers, name an enabled one, without `mcp-`",
                    severity="info",
                )
        elif excluded_names := self._offered_names["*"] - offered_names - named_servers:
            yield Problem(
                references[0][0],
                cause=t"naming {format_list(sorted(named_servers))} makes this list an allowlist",
                consequence=t"it excludes {format_list(sorted(excluded_names))}",
                help="name every server that this platform needs, or none",
                severity="info",
            )

    def _check_reference_beside_no_mcp(self, path: KeyPath, name: str, offered_names: frozenset[str]) -> Problems:
        server_name = resolve_server_name(name, self._enabled_names)
        if server_name in offered_names:
            cause = t"`{name:name}` takes precedence over `no_mcp`"
            consequence = t"that server is offered"
        elif server_name is not None:
            cause = t"`no_mcp` takes precedence"
            consequence = t"`{server_name:name}` is not offered"
        else:
            return
        yield Problem(path, cause=cause, consequence=consequence, help="remove one of the two", severity="info")


RULE = Rule(
    "toolset-reference",
    "A toolset list selects other servers than it names",
    "A list in `platform_toolsets` that names no enabled server offers all of them, so a typo widens access. "
    "A list that names a server excludes the others. `no_mcp` has an effect only inside such a list.",
    bad="platform_toolsets:\n  cli: [web, fiels]\nmcp_servers:\n  files:\n    command: files-mcp",
    good="platform_toolsets:\n  cli: [web, files]\nmcp_servers:\n  files:\n    command: files-mcp",
    check_file=check_file,
    security_severity=5.0,
)
