"""One entry of `mcp_servers`, as one Hermes version interprets it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

from hermes_mcp_lint.document.nodes import KeyPath, Node
from hermes_mcp_lint.hermes import changes, naming
from hermes_mcp_lint.hermes.defects import ServerDefect, coerce_mapping, find_defects, get_mapping
from hermes_mcp_lint.hermes.filters import ToolFilter, ToolNameIndex
from hermes_mcp_lint.hermes.launchers import Launch, parse_launch
from hermes_mcp_lint.hermes.schema import Schema, get_server_schema
from hermes_mcp_lint.hermes.screening import SecurityMatch, find_security_match
from hermes_mcp_lint.hermes.variables import Lookup, expand_variables
from hermes_mcp_lint.hermes.versions import VersionTracker, get_key_introduction

BOOL_LIKE_WORDS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(("false", "0", "no", "off"), False)
IgnoreReason = Literal["transport", "version", "no-oauth"]


class StringValue(NamedTuple):
    """A string in an entry: `raw` as in the file, `value` with variables expanded. Quote only `raw`."""

    path: KeyPath
    raw: str
    value: str


def parse_bool_like(value: object, version: VersionTracker) -> bool | None:
    """Return `value` as a boolean, or None if Hermes does not recognize it and uses the default."""
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return BOOL_LIKE_WORDS.get(value.strip().lower())
    if isinstance(value, int | float) and version.resolve_change(changes.NUMBERS_AS_SWITCHES):
        return value != 0
    return None


class Server:
    """An entry on one class of versions. `path` is its key path in the file, and `lookup` resolves its variables."""

    def __init__(
        self,
        name: Any,
        raw: Any,
        version: VersionTracker,
        lookup: Lookup,
        path: KeyPath = (),
        *,
        node: Node | None = None,
    ) -> None:
        self.name = name
        self.node = node
        self.version = version
        self.lookup = lookup
        self.path = path
        self.is_mapping = isinstance(raw, dict)
        self.raw: dict[Any, Any] = raw if self.is_mapping else {}
        self.is_http = "url" in self.raw
        enabled = expand_variables(self.raw.get("enabled"), lookup, version)
        self.enabled = parse_bool_like(enabled, version) is not False
        if "disabled" in self.raw and parse_bool_like(expand_variables(self.raw["disabled"], lookup, version), version):
            self.enabled = self.enabled and not version.resolve_change(changes.DISABLED_KEY)

    @cached_property
    def expanded(self) -> dict[Any, Any]:
        """The entry with its variables replaced."""
        expanded: dict[Any, Any] = expand_variables(self.raw, self.lookup, self.version)
        return expanded

    @cached_property
    def effective_config(self) -> dict[str, Any]:
        """The part of the entry that has an effect on this version and transport."""
        keys = get_server_schema()["properties"]
        return {
            key: value
            for key, value in self.expanded.items()
            if key in keys and "x-unread" not in keys[key] and not self.get_ignore_reason(key, keys[key])
        }

    def get_ignore_reason(self, key: str, schema: Schema) -> IgnoreReason | None:
        """Return why the valid `key` has no effect in this entry, if it has none."""
        if schema.get("x-transport") == ("stdio" if self.is_http else "http"):
            return "transport"
        if "x-since" in schema and not self.version.resolve_change(get_key_introduction(schema["x-since"])):
            return "version"
        if (
            key == "ssl_verify"
            and self.transport == "sse"
            and not self.version.resolve_change(changes.SSE_USES_TLS_KEYS)
        ):
            return "version"
        return "no-oauth" if key == "oauth" and not self.uses_oauth else None

    def get_section(self, key: str) -> dict[Any, Any]:
        """Return the effective mapping at `key`, such as `tools` or `env`; empty if the value has another type."""
        return get_mapping(self.effective_config, key)

    def get_pairs(self, key: Literal["env", "headers"]) -> dict[Any, Any]:
        """Return the mapping that Hermes passes on for `key`, which may be written as a list of pairs."""
        return coerce_mapping(self.effective_config.get(key)) or {}

    @cached_property
    def strings(self) -> list[StringValue]:
        """Every string in `effective_config`."""
        return [
            text
            for key, value in self.effective_config.items()
            for text in iterate_strings((key,), self.raw[key], value)
        ]

    @property
    def transport(self) -> Literal["stdio", "http", "sse"]:
        return "stdio" if not self.is_http else "sse" if self.expanded.get("transport") == "sse" else "http"

    @property
    def uses_oauth(self) -> bool:
        auth = self.expanded.get("auth")
        return self.is_http and isinstance(auth, str) and auth.strip().lower() == "oauth"

    @property
    def arguments(self) -> list[str]:
        args = self.effective_config.get("args")
        return [str(arg) for arg in args] if isinstance(args, list | str | dict) else []

    @cached_property
    def launch(self) -> Launch | None:
        """The parsed, expanded `command` and `args`; None for an HTTP server or without a string `command`."""
        command = self.effective_config.get("command")
        if not isinstance(command, str) or not command.strip():
            return None

        return parse_launch(command, self.arguments)

    @cached_property
    def remote_url(self) -> StringValue | None:
        """The `url`, or the URL that a bridge receives. For a bridge, `raw` is the whole item of `args`."""
        url = self.effective_config.get("url")
        if isinstance(url, str):
            return StringValue(("url",), self.raw["url"], url)
        args = self.raw.get("args")
        argument = self.launch.bridged_url if isinstance(args, list) and self.launch else None
        if argument is None:
            return None
        return StringValue(("args", argument.index), str(self.raw["args"][argument.index]), argument.text)

    def declares_capability(self, capability: Literal["sampling", "elicitation"]) -> bool:
        """Return whether Hermes declares the client `capability`. It tests `enabled` for truthiness."""
        exists = not self.get_ignore_reason(capability, get_server_schema()["properties"][capability])
        return exists and bool(self.get_section(capability).get("enabled", True))

    @property
    def is_untrusted(self) -> bool:
        trust = self.effective_config.get("trust")
        return trust is not None and str(trust).strip().lower() != "full"

    @cached_property
    def security_match(self) -> SecurityMatch | None:
        return find_security_match(self.expanded)

    @cached_property
    def defects(self) -> list[ServerDefect]:
        if not self.is_mapping:
            return [ServerDefect(())]
        return list(find_defects(self.expanded, self.effective_config, self.version))

    @cached_property
    def defects_by_path(self) -> dict[KeyPath, ServerDefect]:
        return {defect.path: defect for defect in self.defects if not defect.conflicts_with}

    @cached_property
    def fatal_defect(self) -> ServerDefect | None:
        """The first defect that prevents the registration of any tool."""
        return next((defect for defect in self.defects if defect.effect != "calls-fail"), None)

    @property
    def is_dropped(self) -> bool:
        return self.security_match is not None and self.version.resolve_change(self.security_match.dropped_from)

    @property
    def starts(self) -> bool:
        return self.enabled and not self.is_dropped and not self.fatal_defect

    @cached_property
    def filter(self) -> ToolFilter:
        return ToolFilter.from_config(self.get_section("tools"), self.version)

    def list_filter_strings(self) -> list[StringValue]:
        """Return the string entries of the effective `include` or `exclude` list."""
        list_path = ("tools", self.filter.mode)
        return [text for text in self.strings if list_path in (text.path, text.path[:-1])]

    def map_raw_filter_entries(self) -> dict[str, str]:
        """Map each expanded filter entry to its text in the file."""
        return {text.value: text.raw for text in self.list_filter_strings()}

    def list_utilities(self, capabilities: tuple[str, ...] = tuple(naming.UTILITIES)) -> list[str]:
        """Return the resource, prompt and event tools that Hermes adds for a server with `capabilities`."""
        switches = self.get_section("tools")
        requested = [kind for kind in capabilities if parse_bool_like(switches.get(kind), self.version) is not False]
        names = [utility for kind in requested for utility in naming.UTILITIES[kind]]
        if parse_bool_like(self.effective_config.get("events"), self.version):
            names += naming.EVENT_UTILITIES
        return names

    def register_tools(self, tools: ToolNameIndex, capabilities: tuple[str, ...]) -> dict[str, str]:
        """Return the registered name of each tool and utility that Hermes exposes from this server."""
        if not self.starts:
            return {}
        return naming.register_tools(
            self.name, self.filter.list_exposed(tools), self.list_utilities(capabilities), self.version
        )


def iterate_strings(path: KeyPath, raw: Any, value: Any) -> Iterator[StringValue]:
    if isinstance(value, str):
        yield StringValue(path, raw, value)
    elif isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from iterate_strings((*path, step), raw[step], value[step])
