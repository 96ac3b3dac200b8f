"""`Deployment`: everything that a rule may know about one config, its side files and its machine."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.git.command import find_root
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.deployment import (
    CronJob,
    DeploymentInputs,
    EffectiveConfig,
    EntryOrigin,
    resolve_deployment,
)
from hermes_mcp_lint.hermes.deployment.layers import is_removal
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.server_entries import SECTION, Misplacement, ServerEntry, find_entries, find_misplacements
from hermes_mcp_lint.hermes.versions import Target, VersionSet, VersionTracker
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.home import get_config_path
from hermes_mcp_lint.host.recorded_tools import is_unchanged_since, read_schema_cache
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.tool_lists.identity import compute_identity
from hermes_mcp_lint.tool_lists.recorded import RecordedTools, parse_cache_record, parse_logged_names
from hermes_mcp_lint.tool_lists.snapshot import is_outdated_by_change, matches_server
from hermes_mcp_lint.tool_lists.tool_list import ConnectionResult, ToolList

if TYPE_CHECKING:
    from hermes_mcp_lint.host.logs import Logs
    from hermes_mcp_lint.settings.acceptance_file import Acceptance

MAX_PLATFORMS = 200
"""Bounds the cost of comparing each platform's list with every server."""
_CACHE_WRITE_DELAY = timedelta(seconds=5)
"""The longest expected interval between the cache write and the log line of one registration."""
_FILE_NAME_WORDS = ("example", "sample", "template", "redacted", "sanitized", "sanitised", ".dist")
_DIRECTORY_WORDS = frozenset(["example", "examples", "sample", "samples"])


def has_example_name(path: str) -> bool:
    file_name = os.path.basename(path).lower()
    return any(word in file_name for word in _FILE_NAME_WORDS)


def is_in_example_directory(path: str) -> bool:
    """Consider only the directories below the repository root or, without one, below the working directory."""
    directory = os.path.realpath(os.path.dirname(path))
    if not _has_example_component(directory):
        return False

    prefix = os.path.join(find_root(directory) or os.getcwd(), "")
    return directory.startswith(prefix) and _has_example_component(directory.removeprefix(prefix))


def _has_example_component(directory: str) -> bool:
    """Match `examples` and `sample-configs`, but not a host name such as `prod.example.com`."""
    return not _DIRECTORY_WORDS.isdisjoint(re.split(r"[\\/_ -]", directory.lower()))


def map_previous_names(before: Mapping[str, Server], after: Mapping[str, Server]) -> dict[str, str]:
    """Map each name in `after` to its name in `before`: by name, by endpoint, then by package. Each is used once."""
    previous_names = {name: name for name in after if name in before}
    deleted = {name: server for name, server in before.items() if name not in after}
    for get_key in (_get_endpoint, _get_identity, _get_package_name):
        added_names = [name for name in after if name not in previous_names]
        if not (added_names and deleted):
            break
        candidates: dict[str | None, list[str]] = {}
        for name, server in reversed(deleted.items()):
            if key := get_key(server):
                candidates.setdefault(key, []).append(name)
        for name in added_names:
            if names := candidates.get(get_key(after[name])):
                previous_names[name] = names.pop()
                del deleted[previous_names[name]]
    return previous_names


def pair_cron_jobs(before: list[CronJob], after: list[CronJob]) -> list[tuple[CronJob | None, CronJob]]:
    """Return each job of `after` with the job of `before` that has its ID, else its name, else None."""
    by_platform = {job.platform: job for job in before}
    by_id = {job.job_id: job for job in before if job.job_id}
    return [(by_id.get(job.job_id) or by_platform.get(job.platform), job) for job in after]


def _get_endpoint(server: Server) -> str:
    if server.is_http:
        return str(server.expanded["url"]).strip()
    command = server.expanded.get("command")
    return " ".join([str(command), *server.arguments]) if command else ""


def _get_identity(server: Server) -> str:
    """Return the endpoint as written, without secrets, which a rename may rotate."""
    return _get_endpoint(server) and repr(compute_identity(server).endpoint)


def _get_package_name(server: Server) -> str | None:
    """A container image identifies no server, since one image can run many."""
    package = server.launch.package if server.launch else None
    return package.name if package and package.ecosystem != "image" else None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Deployment:
    """An immutable set of loaded inputs, so cached results stay valid. `copy.replace` derives another.

    - `path`: where the config is saved; None for text without a path.
    - `is_partial`: the config is an overlay, or one of several files that are merged before Hermes reads them.
    - `selected_servers`: the names given with `--server`; empty selects all.
    - `has_inline_ignores`: False if ignore comments are disabled.
    - `uses_evidence`: False in a hook or gate, whose result must not depend on Hermes's logs and cache.
    - `previous`: the deployments of `--since` or `--since-file`; empty for a new file, None without a comparison.
    - `earlier_target`: the target at that revision, if the change alters it; without `previous`, the version before
      `--upgrade-to`.
    - `without_new_overlay`: this config with the overlay of that revision, if the change declares another.
    - `policy_deployments`: this config as loaded by each enclosing settings file whose target or side files differ.
    - `policy_paths`: the paths that `policy.files` is matched against, if the file was moved since that revision.
    - `acceptances`: the records of accepted widenings that were added since the `--since` revision.
    """

    inputs: DeploymentInputs
    settings: Settings
    target: Target
    host: Host
    path: str | None
    is_partial: bool = False
    selected_servers: tuple[str, ...] = ()
    has_inline_ignores: bool = True
    uses_evidence: bool = True
    snapshot: Mapping[str, ToolList] = field(default_factory=dict)
    connection_results: Mapping[str, ConnectionResult] = field(default_factory=dict)
    previous: tuple[Deployment, ...] | None = None
    earlier_target: Target | None = None
    without_new_overlay: Deployment | None = None
    policy_deployments: tuple[Deployment, ...] = ()
    policy_paths: tuple[str, ...] = ()
    acceptances: tuple[Acceptance, ...] = ()

    @property
    def document(self) -> Document:
        """The config that is being checked."""
        return self.inputs.config

    def list_documents(self) -> list[Document]:
        """Return the config and each side file that a finding can point at."""
        inputs = self.inputs
        plugin_documents = [document for plugin in inputs.plugins for document in (plugin.manifest, plugin.servers)]
        documents = [inputs.config, inputs.overlay, inputs.backup, inputs.cron_jobs, *plugin_documents]
        documents.append(inputs.webhook_subscriptions)
        documents += [document for variant in self.policy_deployments for document in variant.list_documents()[1:]]
        return list(filter(None, documents))

    @cached_property
    def is_example(self) -> bool:
        if self.document.kind == "snippet" or has_example_name(self.document.source.name):
            return True
        return self.path is not None and self.host.home is None and is_in_example_directory(self.path)

    @property
    def is_complete(self) -> bool:
        """Whether every server and setting of the deployment is known, so that an absence is evidence."""
        return not self.is_partial and self.document.kind != "snippet" and self.document.root is not None

    @property
    def is_unchanged(self) -> bool:
        """Whether the config and all of its side files are the same at the `--since` revision."""
        return any(deployment.inputs is self.inputs for deployment in self.previous or ())

    @property
    def has_evidence(self) -> bool:
        """Whether Hermes's logs and schema cache are read."""
        return self.uses_evidence and self.host.runs_hermes and self.host.directory is not None

    @property
    def logs(self) -> Logs:
        """Hermes's logs. Requires `has_evidence`."""
        from hermes_mcp_lint.host.logs import read_logs

        return read_logs(self.host, str(self.host.directory))

    def is_server_selected(self, name: object) -> bool:
        return not self.selected_servers or str(name) in self.selected_servers

    @cached_property
    def misplacements(self) -> list[Misplacement]:
        misplacements = find_misplacements(self.document.root) if self.document.root else ()
        return [item for item in misplacements if not (self.is_partial and is_removal(item.path, item.node))]

    @cached_property
    def own_entries(self) -> list[ServerEntry]:
        """The entries written in the config, including those that are where Hermes does not read them."""
        entries = find_entries(self.document.root, self.misplacements) if self.document.root else ()
        return [entry for entry in entries if not (self.is_partial and is_removal(entry.path, entry.node))]

    @cached_property
    def loaded_entries(self) -> dict[Any, ServerEntry]:
        """The entries of the config's `mcp_servers` section, by name."""
        return {entry.name: entry for entry in self.own_entries if entry.is_loaded}

    @cached_property
    def checked_entries(self) -> list[ServerEntry]:
        """`own_entries`, then the entries that the overlay or a plugin adds on some target version."""
        added_entries = {
            entry.name: ServerEntry(entry.name, entry.path, entry.node, is_loaded=True)
            for _, effective_config in self._effective_configs
            for entry in effective_config.entries.values()
            if entry.name not in self.loaded_entries and entry.origin in (EntryOrigin.MANAGED, EntryOrigin.PLUGIN)
        }
        return [*self.own_entries, *added_entries.values()]

    @cached_property
    def _effective_configs(self) -> list[tuple[VersionSet, EffectiveConfig]]:
        return list(self.target.evaluate_versions(partial(resolve_deployment, self.inputs)))

    def get_effective_config(self, version: VersionTracker) -> EffectiveConfig:
        """Return what `version` loads, and narrow `version` to the target versions that load the same."""
        return _select_config(self._effective_configs, version)

    def get_edited_config(self, version: VersionTracker) -> EffectiveConfig:
        """Return what `version` loads once the config's YAML errors are fixed, so that they hide no other defect."""
        configs = self._repaired_configs if self.document.discarded_by else self._effective_configs
        return _select_config(configs, version)

    @cached_property
    def _repaired_configs(self) -> list[tuple[VersionSet, EffectiveConfig]]:
        inputs = self.inputs._replace(backup=None, ignores_config_errors=True)
        return list(self.target.evaluate_versions(partial(resolve_deployment, inputs)))

    def locate_value(self, key_path: KeyPath, version: VersionTracker) -> tuple[Document, KeyPath]:
        """Return the file that decides the value at `key_path`, and the value's key path in that file."""
        return self.get_edited_config(version).locate(key_path)

    def get_value(self, key_path: KeyPath, version: VersionTracker) -> Any:
        """Return the merged value at `key_path` with variables expanded, or None if it is missing."""
        return self.get_edited_config(version).get_value(key_path, version)

    def get_platform_lists(self, version: VersionTracker) -> dict[Any, Any]:
        platform_lists = self.get_value(("platform_toolsets",), version)
        if not isinstance(platform_lists, dict):
            return {}
        if len(platform_lists) > MAX_PLATFORMS:
            raise CannotCheck(f"has too many platforms in `platform_toolsets`: the limit is {MAX_PLATFORMS}")
        return platform_lists

    def build_server(self, entry: ServerEntry, version: VersionTracker) -> Server | None:
        """Return `entry` merged with the overlay, or None if the deployment has no such entry on `version`."""
        if not entry.is_loaded:
            value = entry.node.to_value(lambda: version.resolve_change(changes.RUAMEL))
            if entry.name_key:
                del value[entry.name_key]
            return Server(entry.name, value, version, self.host.get_variable, entry.path)
        effective_config = self.get_edited_config(version)
        effective_entry = effective_config.entries.get(entry.name)
        return effective_entry and effective_config.build_server(effective_entry, version)

    def list_servers(self, version: VersionTracker) -> list[Server]:
        """Return the servers of the config, the overlay and the plugins."""
        return self.get_edited_config(version).list_servers(version)

    @cached_property
    def _matching_tool_lists(self) -> dict[str, ToolList | None]:
        return {}

    def get_saved_tool_list(self, server: Server) -> ToolList | None:
        """Return the snapshot's list for `server`, unless the entry now launches a different server."""
        name = str(server.name)
        if name not in self._matching_tool_lists:
            saved = self.snapshot.get(name)
            self._matching_tool_lists[name] = saved if saved and self._is_current(saved, server) else None
        return self._matching_tool_lists[name]

    def _is_current(self, saved: ToolList, server: Server) -> bool:
        if not matches_server(saved, server):
            return False
        if match := self.find_previous_server(server):
            deployment, old_server = match
            return not is_outdated_by_change(saved, server, deployment.snapshot.get(str(old_server.name)), old_server)
        return True

    def get_tool_list(self, server: Server) -> ToolList | None:
        """Return the list from `--connect`, else the snapshot's."""
        result = self.connection_results.get(str(server.name))
        return result if isinstance(result, ToolList) else self.get_saved_tool_list(server)

    def get_recorded_tools(self, server: Server) -> RecordedTools | None:
        """Return the latest tools that Hermes recorded for the unchanged entry of `server`, preferring the cache."""
        cached, logged = self.get_cached_tools(server), self.get_logged_tools(server)
        if cached and logged and logged.time - cached.time > _CACHE_WRITE_DELAY:
            is_current = cached.tool_list.names.by_sanitized.keys() == logged.tool_list.tools.keys()
            return cached if is_current else logged
        return cached or logged

    @cached_property
    def _records_directory(self) -> str | None:
        """The Hermes home whose cache and logs describe this config; None where host checks do not run."""
        is_loaded = self.has_evidence and self.document.kind == "file" and not self.is_partial
        return self.host.directory if is_loaded else None

    def get_cached_tools(self, server: Server) -> RecordedTools | None:
        """Return the tools in the schema cache, even if they have expired, if the fingerprint of `server` matches."""
        cache = read_schema_cache(self.host, self._records_directory) if self._records_directory else None
        return cache and parse_cache_record(cache.records.get(str(server.name)), server, cache.time)

    def get_logged_tools(self, server: Server) -> RecordedTools | None:
        """Return the tools of the last "registered" log line of `server`, unless its config has changed since."""
        if self._records_directory is None:
            return None
        history = self.logs.servers.get(str(server.name))
        registration = history.registration if history else None
        if registration is None or not self.is_entry_unchanged_since(server, registration.time):
            return None
        return parse_logged_names(registration.tool_names, server, registration.time)

    def is_entry_unchanged_since(self, server: Server, time: datetime) -> bool:
        """Return whether the files that define `server`, and `.env`, were saved with their content before `time`."""
        if self._records_directory is None or self.logs.has_changed_since(time):
            return False
        files = {get_config_path(self._records_directory): self.document}
        for document in (self.inputs.overlay, self.locate_value(server.path, server.version)[0]):
            if document and document is not self.document:
                files[document.source.name] = document
        return all(is_unchanged_since(self.host, path, document.source, time) for path, document in files.items())

    def _map_loaded_servers(self, version: VersionTracker) -> dict[str, tuple[ServerEntry, Server]]:
        entries = (entry for entry in self.checked_entries if entry.is_loaded)
        return {str(entry.name): (entry, server) for entry in entries if (server := self.build_server(entry, version))}

    @cached_property
    def _previous_entries(self) -> dict[str, tuple[Deployment, ServerEntry]]:
        """The entries of `previous` by their earlier name and, if they were renamed, by their current name."""
        version = self.target.track_newest()
        entries, old_servers = {}, {}
        for deployment in self.previous or ():
            for name, (entry, server) in deployment._map_loaded_servers(version).items():  # noqa: SLF001
                entries[name] = deployment, entry
                old_servers[name] = server
        new_servers = {name: server for name, (_, server) in self._map_loaded_servers(version).items()}
        return entries | {name: entries[old] for name, old in map_previous_names(old_servers, new_servers).items()}

    def find_previous_server(self, server: Server) -> tuple[Deployment, Server] | None:
        """Return `server` as it was at the `--since` revision, where it may have had another name."""
        if self.previous and self.is_unchanged and server.path[:1] == (SECTION,):
            return self.previous[0], server
        match = self._previous_entries.get(str(server.name))
        if match is None:
            return None
        deployment, entry = match
        previous_server = deployment.build_server(entry, server.version)
        return (deployment, previous_server) if previous_server else None


def _select_config(configs: list[tuple[VersionSet, EffectiveConfig]], version: VersionTracker) -> EffectiveConfig:
    """Return the config of `version`, and narrow `version` to the versions of that config."""
    for version_set, config in configs:
        if version.resolve_set(version_set):
            return config
    raise ValueError("version is outside the target")
