"""The value types that `EffectiveConfig` exposes."""

from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Node
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.hermes.variables import Lookup


class PluginFiles(NamedTuple):
    """A directory with a `plugin.json` (`manifest`), optionally an `mcp.json` (`servers`), and no `plugin.yaml`."""

    key: str
    """The path below `plugins/`: `dir` or `category/dir`."""
    directory: str
    """The absolute path, which replaces `${PLUGIN_ROOT}`."""
    manifest: Document
    servers: Document | None


class DeploymentInputs(NamedTuple):
    """A side file that does not exist is None."""

    config: Document
    lookup: Lookup
    overlay: Document | None = None
    backup: Document | None = None
    """The newest `backups/config/config.yaml.good.*`; Hermes tries no other."""
    plugins: tuple[PluginFiles, ...] = ()
    """In load order: the first plugin to define a server name keeps it."""
    cron_jobs: Document | None = None
    schema_cache: Document | None = None
    """`cache/mcp_schema_cache.json`; only `lazy` entries depend on it."""
    timestamp: float = 0
    """The time, in epoch seconds, at which entries of `schema_cache` are tested for expiry."""
    bom_variable: str | None = None
    """The variable that a byte-order mark in `.env` hides from older versions."""
    ignores_config_errors: bool = False
    """Resolve as if the YAML errors of `config` were fixed."""
    webhook_subscriptions: Document | None = None
    """`webhook_subscriptions.json`, in which a route can have its own toolset list."""
    serverless_plugins: frozenset[str] = frozenset()
    """The installed Python plugins that are known to add no MCP server."""
    plugin_digests: frozenset[tuple[str, str]] = frozenset()
    """Each name of an installed Python plugin that the config mentions, with a digest of its code."""


class EntryOrigin(StrEnum):
    """The lowest layer that contributes to an entry: a user's entry that the overlay extends is `CONFIG`."""

    CONFIG = auto()
    MANAGED = auto()
    PLUGIN = auto()
    BACKUP = auto()


class EffectiveEntry(NamedTuple):
    """One server entry. `node` can hold offsets of several files: get positions from `EffectiveConfig.locate`."""

    name: Any
    path: KeyPath
    node: Node
    origin: EntryOrigin
    is_discarded: bool = False
    """True if only a config file that Hermes discards defines the entry."""


class ServerState(StrEnum):
    ON = auto()
    OFF = auto()
    FAILS = auto()


class StatusReason(Enum):
    STARTS = auto()
    CACHED = auto()
    """A `lazy` entry whose tools register from the schema cache, without a connection."""
    DISCARDED_FILE = auto()
    SAFE_MODE = auto()
    INVALID_AGENT_SECTION = auto()
    """`agent` is not a mapping, so the config loader raises."""
    BAD_ENTRY = auto()
    """An entry that is not a mapping aborts the discovery of every server."""
    LAZY_FINGERPRINT_CRASH = auto()
    """The fingerprint of a `lazy` entry raises, which aborts the discovery of every server."""
    DISABLED = auto()
    DROPPED = auto()
    FATAL_FAULT = auto()


class ServerStatus(NamedTuple):
    state: ServerState
    reason: StatusReason


class SideFileKind(Enum):
    OVERLAY = auto()
    BACKUP = auto()
    PLUGIN_MANIFEST = auto()
    PLUGIN_SERVERS = auto()
    CRON_JOBS = auto()


class SideFileDefect(NamedTuple):
    """Content of a side file that Hermes rejects."""

    kind: SideFileKind
    document: Document
    span: Span
    cause: Text
    consequence: str


class CronJob(NamedTuple):
    name: str
    path: KeyPath
    """The key path of the job in `cron/jobs.json`."""
    toolsets: frozenset[str] | None
    """The job's `enabled_toolsets`; None if the job uses `platform_toolsets.cron`."""
    runs_agent: bool = True
    """False for a job that is disabled or paused, or that only runs a script."""
    job_id: str = ""
    stored_name: str = ""
    """The job's `name` in the file. Never print it: if it may quote the prompt, `name` is the ID instead."""

    @property
    def platform(self) -> str:
        return f"cron:{self.name}"


class CachedTools(NamedTuple):
    """The native tool names and utility names that a `lazy` entry registers from the schema cache."""

    tools: list[str]
    utilities: list[str]
