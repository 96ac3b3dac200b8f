"""The value types of `compute_access` and `diff_access`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

from hermes_mcp_lint.access.glob_sets import ToolNameSet
from hermes_mcp_lint.core.message import Message, Text, build_message, format_list, join_texts
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.deployment import EffectiveConfig, ServerStatus
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import VersionSet
from hermes_mcp_lint.tool_lists.tool_list import ToolList

DEFAULT_PLATFORM = "*"
CRON_PLATFORM = "cron"

type ToolListLookup = Callable[[Server], ToolList | None]


def format_platforms(platforms: Sequence[str]) -> Message:
    names = [platform for platform in platforms if platform != DEFAULT_PLATFORM]
    if len(names) == len(platforms):
        return format_list(names)
    separator = ", and on " if len(names) > 1 else " and "
    return join_texts(separator, filter(None, [format_list(names), "platforms without a list"]))


class ServerAccess(NamedTuple):
    """What one entry grants while `is_running`. Values are expanded, so they must not be printed."""

    name: str
    server: Server
    status: ServerStatus
    is_running: bool
    tools: ToolNameSet
    """The names that the filter admits. An entry with an unknown variable is kept as written."""
    utilities: frozenset[str]
    """The enabled utilities, whatever capabilities the server declares."""
    tool_list: ToolList | None
    requires_approval: bool
    approved_tools: frozenset[str]
    """The tools that `command_allowlist` exempts from `requires_approval`."""
    allows_sampling: bool
    allows_elicitation: bool
    tls_verification: bool | str
    """False if certificates are not verified or the URL is plain HTTP; a string is the path of a CA bundle."""
    endpoint: Mapping[str, Any]
    """The non-empty settings that select the endpoint or command and the client identity, by key."""
    variables: Any
    """The value of `env` for a stdio server, or of `headers` for an HTTP server."""


class ToolsetLists(NamedTuple):
    """The toolset names from which the offered servers are computed."""

    by_platform: Mapping[str, frozenset[str]]
    disabled: frozenset[str]


class OpaqueInputs(NamedTuple):
    """The settings whose effect is decided outside the loaded files. Values must not be printed."""

    plugins: frozenset[str]
    """The enabled plugins that have no manifest among the inputs."""
    plugin_grants: frozenset[tuple[str, str]]
    """Each plugin with a server in its `mcp_allowlist`."""
    secret_sources: Mapping[str, Any]
    """The settings of each enabled source in `secrets`."""


class Access(NamedTuple):
    """What a deployment grants on one Hermes version."""

    config: EffectiveConfig
    servers: Mapping[str, ServerAccess]
    platforms: Mapping[str, frozenset[str]]
    """The running servers that each platform is offered: `cli`, listed and extra platforms, `*`, `cron:<job>`."""
    cron_servers: frozenset[str]
    """The running servers that a cron job without its own list is offered."""
    toolset_lists: ToolsetLists
    unknown_switches: Mapping[str, tuple[str, str]]
    """The unknown variables in switches and `trust`, each with its two possible values."""
    assign_variables: Callable[[Mapping[str, str]], Access]
    """Recomputes the access with values for unknown variables."""
    opaque: OpaqueInputs
    is_partial: bool = False
    """True if the config is merged with files that are not among the inputs."""

    def get_offered_servers(self, platform: str) -> frozenset[str]:
        """Return the servers offered on `platform`, which need not be a key of `platforms`."""
        if platform in self.platforms:
            return self.platforms[platform]
        if platform.partition(":")[0] == CRON_PLATFORM:
            return self.cron_servers
        return self.platforms[DEFAULT_PLATFORM]

    def list_platforms(self, server_name: str) -> tuple[str, ...]:
        """Return the keys of `platforms` on which `server_name` is offered."""
        return tuple(platform for platform, names in self.platforms.items() if server_name in names)


class AccessKind(StrEnum):
    TOOLS = auto()
    APPROVAL = auto()
    SAMPLING = auto()
    ELICITATION = auto()
    TLS = auto()
    ENDPOINT = auto()
    VARIABLES = auto()


@dataclass(frozen=True, slots=True)
class Cause:
    """The edit behind a widening. `key_path` is absolute in the merged config unless `document` is set."""

    key_path: KeyPath
    description: Text
    is_explicit: bool
    document: Document | None = None

    def __post_init__(self) -> None:
        # Causes are grouped by value, and templates compare by identity.
        object.__setattr__(self, "description", build_message(self.description))


class Widening(NamedTuple):
    """Access that only the later side grants. No text holds the value of a variable, but all of it is unmasked."""

    kind: AccessKind
    server: str
    platforms: tuple[str, ...]
    document: Document
    key_path: KeyPath
    """The deciding value in `document`. It is missing there if the edit deleted it."""
    cause: Message
    consequence: Message
    is_explicit: bool
    """True if the edit names what it grants; False if it deletes a protection or has an indirect effect."""
    is_certain: bool = True
    """False for "may widen": an unknown variable or the search budget prevents a decision."""
    example: str | None = None
    gained_tools: tuple[str, ...] = ()
    """The gained tools and utilities that a tool list or the catalog names."""
    version_set: VersionSet | None = None
    """The target versions on which it holds; set only by the functions in `comparison`."""

    @property
    def scoped_consequence(self) -> Message:
        """`consequence`, followed by the platforms if it concerns tools."""
        if self.kind is AccessKind.TOOLS and self.platforms:
            return build_message(t"{self.consequence} on {format_platforms(self.platforms)}")
        return self.consequence

    @property
    def message(self) -> Message:
        return build_message(t"{self.cause}, so {self.scoped_consequence}")


class Narrowing(NamedTuple):
    """Access that only the earlier side grants."""

    kind: AccessKind
    server: str
    platforms: tuple[str, ...]
    example: str | None
    lost_tools: tuple[str, ...]
    is_server_deleted: bool


class ServerPair(NamedTuple):
    """One server on both sides, possibly renamed. A side on which it has no entry is None."""

    before: ServerAccess | None
    after: ServerAccess | None


class AccessDiff(NamedTuple):
    widenings: list[Widening]
    narrowings: list[Narrowing]
    pairs: list[ServerPair]
