"""Compares the access of a deployment before and after the value changes of fixes.

A server that could not start is compared as if it could, so quoting a number is safe, unless its entry has a
finding that fails open. A changed entry is compared in isolation, as if every platform were offered it. The whole
deployment is compared only if the changes can alter what the toolset lists select.
"""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from typing import Any

from hermes_mcp_lint.access.compute import compute_access, read_toolset_lists
from hermes_mcp_lint.access.diff import find_widenings
from hermes_mcp_lint.access.model import Access
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import build_document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.engine.resolved_fix import ValueChange
from hermes_mcp_lint.fix.breakage import may_break_server
from hermes_mcp_lint.fix.fail_open import FailOpenDetector, may_start_server
from hermes_mcp_lint.fix.value_changes import apply_changes
from hermes_mcp_lint.hermes.deployment import DeploymentInputs, resolve_deployment
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker

_SWITCH_KEYS = ("enabled", "disabled")


def get_entry_path(change: ValueChange) -> KeyPath:
    """Return the path of the `mcp_servers` entry that contains `change`, or () if there is none."""
    return change.path[:2] if change.path[1:] and change.path[0] == SECTION else ()


def _is_toolset_change(change: ValueChange) -> bool:
    return change.path[:1] == ("platform_toolsets",) or change.path[:2] == ("agent", "disabled_toolsets")


class ChangeChecker:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._fail_open_detector = FailOpenDetector(deployment)

    def is_safe_for_entries(self, changes: list[ValueChange]) -> bool:
        """Return whether no entry grants more or breaks. A change whose effect the model does not cover is unsafe."""
        if self._deployment.document.root is None:
            return False
        changes_by_name = defaultdict(list)
        for change in changes:
            entry_path = get_entry_path(change)
            if entry_path and entry_path[1] in self._deployment.loaded_entries:
                changes_by_name[entry_path[1]].append(change)
            elif not _is_toolset_change(change):
                return False
        return all(self._is_safe_for_entry(name, entry_changes) for name, entry_changes in changes_by_name.items())

    def affects_selection(self, changes: list[ValueChange]) -> bool:
        """Return whether `changes` edit a toolset list, or a switch of a server that a list may name."""
        for change in changes:
            if _is_toolset_change(change):
                return True
            is_switch = not change.path[2:] or change.path[2] in _SWITCH_KEYS
            if is_switch and self._may_be_listed(str(change.path[1])):
                return True
        return False

    def is_safe_for_platforms(self, changes: list[ValueChange]) -> bool:
        """Return whether the whole deployment grants no more after `changes`."""
        after = self._build_inputs(changes)
        results = self._deployment.target.evaluate_versions(
            lambda version: find_widenings(
                self._compute_access(self._current_inputs, version), self._compute_access(after, version)
            )
        )
        return not any(widenings for _, widenings in results)

    def _build_inputs(self, changes: list[ValueChange]) -> DeploymentInputs:
        document = self._deployment.document
        assert document.root
        config = build_document(document.source, apply_changes(document.root.to_value(), changes))
        return self._deployment.inputs._replace(config=config, backup=None)

    @cached_property
    def _current_inputs(self) -> DeploymentInputs:
        return self._build_inputs([])

    @cached_property
    def _listed_names(self) -> set[str]:
        """The names in the toolset lists of all platforms and cron jobs, on any target version."""
        results = self._deployment.target.evaluate_versions(
            lambda version: read_toolset_lists(resolve_deployment(self._current_inputs, version), version)
        )
        return {name for _, lists in results for names in lists.by_platform.values() for name in names}

    @cached_property
    def _has_unknown_listed_name(self) -> bool:
        return any(map(is_unresolved, self._listed_names))

    def _may_be_listed(self, name: str) -> bool:
        return self._has_unknown_listed_name or not self._listed_names.isdisjoint((name, f"mcp-{name}"))

    def _is_safe_for_entry(self, name: Any, changes: list[ValueChange]) -> bool:
        old_entry = self._deployment.loaded_entries[name].node.to_value()
        section = apply_changes({SECTION: {name: deepcopy(old_entry)}}, changes)[SECTION]
        if name not in section:
            return False
        is_changed = repr(section[name]) != repr(old_entry)
        input_pairs = self._isolate_entry(name, old_entry, section[name]) if is_changed else ()
        if any(self._widens_entry(name, before, after) for before, after in input_pairs):
            return False
        return not may_break_server(self._deployment, name, old_entry, section[name])

    def _isolate_entry(self, name: Any, old_entry: Any, new_entry: Any) -> Iterator[list[DeploymentInputs]]:
        """Yield the earlier and later deployment of one entry: with and without the overlay, and as if enabled."""
        inputs = self._deployment.inputs
        location = inputs.overlay.find_node((SECTION, name)) if inputs.overlay else None
        overlay_entries = [location.node.to_value(), None] if location else [None]

        def build_inputs(entry: Any, overlay_entry: Any) -> DeploymentInputs:
            source = inputs.config.source
            overlay = None if overlay_entry is None else build_document(source, {SECTION: {name: overlay_entry}})
            return DeploymentInputs(build_document(source, {SECTION: {name: entry}}), inputs.lookup, overlay)

        for overlay_entry in overlay_entries:
            entries = (old_entry, new_entry, overlay_entry)
            yield [build_inputs(old_entry, overlay_entry), build_inputs(new_entry, overlay_entry)]
            old_enabled, new_enabled, overlay_enabled = enabled_entries = tuple(map(_remove_switches, entries))
            if enabled_entries != entries and repr(old_enabled) != repr(new_enabled):
                yield [build_inputs(old_enabled, overlay_enabled), build_inputs(new_enabled, overlay_enabled)]

    def _widens_entry(self, name: Any, old_inputs: DeploymentInputs, new_inputs: DeploymentInputs) -> bool:
        def widens_on_version(version: VersionTracker) -> bool:
            before = self._compute_access(old_inputs, version)
            after = self._compute_access(new_inputs, version)
            if find_widenings(before, after):
                return True
            started_names = []
            if before.config.lazy_crash_paths and not after.config.lazy_crash_paths:
                started_names = list(self._deployment.loaded_entries)
            elif (old := before.servers.get(str(name))) and (new := after.servers.get(str(name))):
                started_names = [name] if may_start_server(old.server, new.server) else []
            return any(map(self._fail_open_detector.fails_open, started_names))

        return any(widens for _, widens in self._deployment.target.evaluate_versions(widens_on_version))

    def _compute_access(self, inputs: DeploymentInputs, version: VersionTracker) -> Access:
        config = resolve_deployment(inputs, version)
        return compute_access(config, version, self._deployment.get_tool_list, assume_started=True)


def _remove_switches(entry: Any) -> Any:
    return {key: value for key, value in entry.items() if key not in _SWITCH_KEYS} if isinstance(entry, dict) else entry
