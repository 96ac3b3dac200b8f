"""The parsed files and the environment from which `resolve_deployment` computes the effective config."""

from typing import NamedTuple

from hermes_mcp_lint.document.document import Document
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
