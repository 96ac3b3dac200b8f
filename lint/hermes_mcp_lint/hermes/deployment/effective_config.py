"""The config that one Hermes version loads from all files of a deployment."""

from collections.abc import Iterable, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node
from hermes_mcp_lint.hermes import changes, naming
from hermes_mcp_lint.hermes.deployment.json_files import parse_optional_object
from hermes_mcp_lint.hermes.deployment.layers import (
    Layers,
    has_invalid_agent_section,
    is_decided_by_overlay,
    merge_layers,
    select_layers,
)
from hermes_mcp_lint.hermes.deployment.lazy import find_fingerprint_error, is_lazy, read_cached_tools
from hermes_mcp_lint.hermes.deployment.platforms import PlatformResolver
from hermes_mcp_lint.hermes.deployment.records import (
    CachedTools,
    CronJob,
    DeploymentInputs,
    EffectiveEntry,
    EntryOrigin,
    ServerState,
    ServerStatus,
    StatusReason,
)
from hermes_mcp_lint.hermes.filters import ToolNameIndex
from hermes_mcp_lint.hermes.server import BOOL_LIKE_WORDS, Server
from hermes_mcp_lint.hermes.server_entries import SECTION, find_entries, find_misplacements
from hermes_mcp_lint.hermes.toolset_resolver import ToolsetResolver
from hermes_mcp_lint.hermes.toolsets import parse_toolset_names
from hermes_mcp_lint.hermes.variables import Lookup, expand_config_value
from hermes_mcp_lint.hermes.versions import VersionTracker

if TYPE_CHECKING:
    from hermes_mcp_lint.hermes.deployment.plugins import PluginServer


def resolve_deployment(inputs: DeploymentInputs, version: VersionTracker) -> EffectiveConfig:
    """Merge `inputs` as `version` does. The result is valid for every version that remains in `version`."""
    return EffectiveConfig(inputs, version)


class EffectiveConfig:
    """The merged entries and settings of a deployment, with the file that decides each value.

    Attributes:
        entries: the server entries by name, including those that only a discarded config defines.
        defects: the parts of side files that Hermes rejects.
        lazy_crash_paths: the key path of each value for which the fingerprint of a `lazy` entry raises.
        replaced_plugin_names: the names of the plugin servers that an entry of the same name replaces.
    """

    def __init__(self, inputs: DeploymentInputs, version: VersionTracker) -> None:
        self.inputs = inputs
        is_hidden = inputs.bom_variable and not version.resolve_change(changes.DOTENV_BOM_IGNORED)
        self._hidden_variable = inputs.bom_variable if is_hidden else None
        self._lookup = self._restrict_lookup(inputs.lookup)
        self._layers = select_layers(inputs, version)
        self.root = merge_layers(self._layers)
        self.defects = list(self._layers.defects)
        self.is_config_discarded = self._layers.base is not inputs.config
        self.is_backup_in_use = self.is_config_discarded and self._layers.base is not None
        self.is_overlay_applied = self._layers.overlay is not None
        self.is_overlay_discarded = any(defect.document is inputs.overlay for defect in self.defects)
        self.is_safe_mode = self._is_flag_set("HERMES_SAFE_MODE") and version.resolve_change(changes.SAFE_MODE)
        self.entries = _collect_loaded_entries(inputs, self._layers, self.root)
        self.replaced_plugin_names: set[str] = set()
        self._plugin_servers: dict[str, PluginServer] = {}
        if inputs.plugins and version.resolve_change(changes.PORTABLE_PLUGINS):
            self._add_plugin_entries(version)
        if self.is_config_discarded:
            for name, entry in _list_section_entries(inputs.config.root, EntryOrigin.CONFIG).items():
                self.entries.setdefault(name, entry._replace(is_discarded=True))
        self.cron_jobs: list[CronJob] = []
        if inputs.cron_jobs:
            from hermes_mcp_lint.hermes.deployment.cron import read_cron_jobs

            self.cron_jobs, cron_defects = read_cron_jobs(inputs.cron_jobs)
            self.defects += cron_defects
        self.lazy_crash_paths = self._find_lazy_crashes(version)
        self._shared_status = self._find_shared_status(version)

    def _restrict_lookup(self, lookup: Lookup) -> Lookup:
        if self._hidden_variable is None:
            return lookup
        return lambda name: None if name == self._hidden_variable else lookup(name)

    def _is_flag_set(self, variable: str) -> bool:
        return BOOL_LIKE_WORDS.get((self._lookup(variable) or "").strip().lower(), False)

    def _add_plugin_entries(self, version: VersionTracker) -> None:
        from hermes_mcp_lint.hermes.deployment.plugins import load_plugin_servers

        enabled = parse_toolset_names(self.get_value(("plugins", "enabled"), version))
        disabled = parse_toolset_names(self.get_value(("plugins", "disabled"), version))
        for name, server in load_plugin_servers(self.inputs.plugins, enabled, disabled, self.defects).items():
            if name not in self.entries or not isinstance(self.entries[name].node, Mapping):
                self._plugin_servers[name] = server
                self.entries[name] = EffectiveEntry(name, (SECTION, name), server.node, EntryOrigin.PLUGIN)
            else:
                self.replaced_plugin_names.add(name)

    def _find_lazy_crashes(self, version: VersionTracker) -> list[KeyPath]:
        paths = []
        for entry in self.entries.values():
            if entry.is_discarded or not isinstance(entry.node, Mapping) or "lazy" not in entry.node.pairs:
                continue
            error_path = find_fingerprint_error(_read_node(entry.node, version))
            if error_path and is_lazy(self.build_server(entry, version)):
                paths.append((*entry.path, *error_path))
        return paths

    def _find_shared_status(self, version: VersionTracker) -> ServerStatus | None:
        """Return the status of every loaded server if one condition prevents all of them from starting."""
        if self.is_safe_mode:
            return ServerStatus(ServerState.OFF, StatusReason.SAFE_MODE)
        if self._layers.base and has_invalid_agent_section(self._layers.base):
            return ServerStatus(ServerState.FAILS, StatusReason.INVALID_AGENT_SECTION)
        loaded_nodes = (entry.node for entry in self.entries.values() if not entry.is_discarded)
        if not all(isinstance(node, Mapping) for node in loaded_nodes) and not version.resolve_change(
            changes.BAD_ENTRY_SKIPPED
        ):
            return ServerStatus(ServerState.FAILS, StatusReason.BAD_ENTRY)
        if self.lazy_crash_paths:
            return ServerStatus(ServerState.FAILS, StatusReason.LAZY_FINGERPRINT_CRASH)
        return None

    def _get_entry(self, key_path: KeyPath) -> EffectiveEntry | None:
        return self.entries.get(key_path[1]) if len(key_path) > 1 and key_path[0] == SECTION else None

    def locate(self, key_path: KeyPath) -> tuple[Document, KeyPath]:
        """Return the file that decides the value at `key_path`, and the value's key path in that file.

        A missing value belongs to the file of its nearest existing ancestor, and its path is not shortened.
        A mapping to which both the base file and the overlay contribute belongs to the base file.
        """
        entry = self._get_entry(key_path)
        if entry and entry.is_discarded:
            return self.inputs.config, key_path
        if entry and entry.origin is EntryOrigin.PLUGIN:
            server = self._plugin_servers[entry.name]
            return server.document, (*server.path, *key_path[2:])
        if self._layers.overlay and is_decided_by_overlay(self._layers, key_path):
            return self._layers.overlay, key_path
        return self._layers.base or self.inputs.config, key_path

    def find_node(self, key_path: KeyPath) -> Node | None:
        """Return the node of the merged YAML files at `key_path`, a path of mapping keys."""
        node: Node | None = self.root
        for key in key_path:
            node = node.get(key) if isinstance(node, Mapping) else None
        return node

    def get_value(self, key_path: KeyPath, version: VersionTracker) -> Any:
        """Return the value of `find_node(key_path)` with variables expanded, or None if it is missing."""
        node = self.find_node(key_path)
        return node and expand_config_value(_read_node(node, version), self._lookup, version)

    def build_server(self, entry: EffectiveEntry, version: VersionTracker, lookup: Lookup | None = None) -> Server:
        """Return `entry` as `version` reads it. `lookup` replaces the variable lookup of the inputs."""
        written = _read_node(entry.node, version)
        if entry.origin is EntryOrigin.PLUGIN:  # Hermes expands no environment variable in a plugin's entry.
            return Server(entry.name, written, version, lambda _: None, entry.path, node=entry.node)
        root = self.inputs.config.root if entry.is_discarded else self.root
        section = root.get(SECTION) if root else None
        pair = section.pairs.get(entry.name) if isinstance(section, Mapping) else None
        name = _read_node(pair[0], version) if pair else entry.name
        lookup = self._restrict_lookup(lookup) if lookup else self._lookup
        return Server(name, written, version, lookup, entry.path, node=entry.node)

    def list_servers(self, version: VersionTracker) -> list[Server]:
        return [self.build_server(entry, version) for entry in self.entries.values()]

    def is_discarded(self, server: Server) -> bool:
        entry = self._get_entry(server.path)
        return entry.is_discarded if entry else self.is_config_discarded

    def get_server_status(self, server: Server) -> ServerStatus:
        if self.is_discarded(server):
            return ServerStatus(ServerState.FAILS, StatusReason.DISCARDED_FILE)
        if self._shared_status:
            return self._shared_status
        if not server.enabled:
            return ServerStatus(ServerState.OFF, StatusReason.DISABLED)
        if server.is_dropped:
            return ServerStatus(ServerState.FAILS, StatusReason.DROPPED)
        if self.find_cached_tools(server):
            return ServerStatus(ServerState.ON, StatusReason.CACHED)
        if server.fatal_defect:
            return ServerStatus(ServerState.FAILS, StatusReason.FATAL_FAULT)
        return ServerStatus(ServerState.ON, StatusReason.STARTS)

    @cached_property
    def _schema_cache(self) -> dict[str, Any]:
        """The records of the schema cache by server name."""
        return parse_optional_object(self.inputs.schema_cache)

    def find_cached_tools(self, server: Server) -> CachedTools | None:
        """Return what a `lazy` `server` registers from the schema cache, or None if Hermes connects to it."""
        return read_cached_tools(self._schema_cache.get(server.name), server, self.inputs.timestamp)

    def register_tools(self, server: Server, tools: ToolNameIndex, capabilities: tuple[str, ...]) -> dict[str, str]:
        """Return `server.register(tools, capabilities)`, adjusted for the server's status and the schema cache."""
        if self.get_server_status(server).state is not ServerState.ON:
            return {}
        if cached := self.find_cached_tools(server):
            exposed_tools = server.filter.list_exposed(ToolNameIndex(cached.tools))
            return naming.register_tools(server.name, exposed_tools, cached.utilities, server.version)
        return server.register_tools(tools, capabilities)

    def list_platforms(
        self, version: VersionTracker, extra_platforms: Iterable[str] = (), *, empty_servers: Set[str] = frozenset()
    ) -> dict[str, frozenset[str]]:
        """Return the names of the servers that the toolset lists select for each platform.

        The keys are `cli`, each listed platform, `extra_platforms`, `*` (platforms without a list) and
        `cron:<job name>`. An enabled server is included even if it fails: see `get_server_status`.
        `empty_servers` names the servers known to register no tool: `mcp-a` is reachable only if `a` has none.
        """
        servers = [server for server in self.list_servers(version) if not self.is_discarded(server)]
        settings = {key: self.get_value((key,), version) for key in ("platform_toolsets", "agent", "cron")}
        masked_names = {name for name in self._plugin_servers if self.find_node((SECTION, name))}
        toolsets = ToolsetResolver(servers, version, masked_names=masked_names, empty_names=empty_servers)
        return PlatformResolver(toolsets, settings, version).resolve_all(self.cron_jobs, extra_platforms)

    def find_toolset_list(self, platform: str) -> tuple[Document, KeyPath] | None:
        """Return the file and key path of the toolset list of `platform`, or None if it has no list."""
        if self.inputs.cron_jobs and (job := self._jobs_by_platform.get(platform)):
            return self.inputs.cron_jobs, (*job.path, "enabled_toolsets")
        key_path = ("platform_toolsets", platform)
        return self.locate(key_path) if self.find_node(key_path) else None

    @cached_property
    def _jobs_by_platform(self) -> dict[str, CronJob]:
        return {job.platform: job for job in reversed(self.cron_jobs) if job.toolsets is not None}

    def are_approvals_off(self, version: VersionTracker) -> bool:
        """Return whether `approvals.mode` is `off` (unquoted, the boolean false) or HERMES_YOLO_MODE is set."""
        mode = self.get_value(("approvals", "mode"), version)
        is_off = mode is False or (isinstance(mode, str) and mode.strip().lower() == "off")
        return is_off or self._is_flag_set("HERMES_YOLO_MODE")


def _read_node(node: Node, version: VersionTracker) -> Any:
    return node.to_value(lambda: version.resolve_change(changes.RUAMEL))


def _list_section_entries(root: Mapping | None, origin: EntryOrigin) -> dict[Any, EffectiveEntry]:
    """Return the entries of `mcp_servers` in `root`, except the keys that `misplaced-section` reports."""
    if root is None or SECTION not in root.pairs:
        return {}
    section_root = Mapping([root.pairs[SECTION]])
    return {
        entry.name: EffectiveEntry(entry.name, entry.path, entry.node, origin)
        for entry in find_entries(section_root, list(find_misplacements(section_root)))
        if entry.is_loaded
    }


def _collect_loaded_entries(inputs: DeploymentInputs, layers: Layers, root: Mapping) -> dict[Any, EffectiveEntry]:
    """Return the entries of the merged `root`, except those that the overlay removes with a non-mapping value."""
    base_origin = EntryOrigin.CONFIG if layers.base is inputs.config else EntryOrigin.BACKUP
    loaded = _list_section_entries(root, base_origin)
    if layers.overlay is None:
        return loaded
    for name, entry in list(loaded.items()):
        if not is_decided_by_overlay(layers, entry.path):
            continue
        if not isinstance(entry.node, Mapping) and layers.base and layers.base.find_node(entry.path):
            del loaded[name]
        else:
            loaded[name] = entry._replace(origin=EntryOrigin.MANAGED)
    return loaded
