"""Selects the YAML files that Hermes loads, and merges the managed overlay over the base file."""

from typing import NamedTuple

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.document.diagnostics import Loader
from hermes_mcp_lint.document.document import Document, is_rejected_by_ruamel
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar, Sequence
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.defects import coerce_mapping
from hermes_mcp_lint.hermes.deployment.records import DeploymentInputs, SideFileDefect, SideFileKind
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker


class Layers(NamedTuple):
    """`base` is the config or the backup that replaces it; a file that Hermes does not load is None."""

    base: Document | None
    overlay: Document | None
    defects: list[SideFileDefect]


def select_loader(version: VersionTracker) -> Loader:
    if version.resolve_change(changes.RUAMEL):
        return "ruamel"
    return "pyyaml-c" if version.resolve_change(changes.PYYAML_C) else "pyyaml-pure"


def select_layers(inputs: DeploymentInputs, version: VersionTracker) -> Layers:
    defects: list[SideFileDefect] = []

    def load_side_file(document: Document, kind: SideFileKind, consequence: str) -> Document | None:
        error = _find_parse_error(document, version)
        if error is None:
            return document
        defects.append(SideFileDefect(kind, document, *error, consequence))
        return None

    base: Document | None = inputs.config
    has_parse_error = not inputs.ignores_config_errors and _find_parse_error(inputs.config, version)
    if has_parse_error or _fails_max_turns_migration(inputs.config):
        base = None
        if inputs.backup and version.resolve_change(changes.BACKUP_FALLBACK):
            base = load_side_file(inputs.backup, SideFileKind.BACKUP, "Hermes cannot restore this backup")
    overlay = None
    if inputs.overlay and version.resolve_change(changes.MANAGED_OVERLAY):
        overlay = load_side_file(inputs.overlay, SideFileKind.OVERLAY, "Hermes discards the whole managed overlay")
    return Layers(base, overlay, defects)


def _find_parse_error(document: Document, version: VersionTracker) -> tuple[Span, Text] | None:
    """Return the span and cause of the first error for which the loader of `version` rejects `document`."""
    loaders = document.discarded_by
    if not loaders:
        return None
    # Every loader rejects a document without a root, so the result does not depend on `version`.
    loader = select_loader(version) if document.root else next(iter(loaders))
    if loader not in loaders:
        return None
    for diagnostic in document.diagnostics:
        if loader in diagnostic.loaders or not document.root:
            return diagnostic.span, t"the file is not a valid YAML mapping ({diagnostic.kind.replace('-', ' '):public})"
    key = next(filter(is_rejected_by_ruamel, document.find_duplicates())).later[0]
    return Span(key.start, key.end), "the file has a duplicate key"


def has_invalid_agent_section(document: Document) -> bool:
    """Return whether Hermes's `dict(config["agent"] or {})` raises for `document`."""
    agent = document.root.get("agent") if document.root else None
    if agent is None or isinstance(agent, Mapping):
        return False
    return coerce_mapping(agent.to_value()) is None


def _fails_max_turns_migration(document: Document) -> bool:
    """Hermes moves a top-level `max_turns` into `agent` while parsing, so an error there discards the file."""
    return document.root is not None and "max_turns" in document.root.pairs and has_invalid_agent_section(document)


def _is_ignored(base: Node | None, overlay: Node | None) -> bool:
    """Return whether `overlay` leaves `base` unchanged: it is absent, or null over a mapping."""
    return overlay is None or (isinstance(base, Mapping) and isinstance(overlay, Scalar) and overlay.value is None)


def is_removal(key_path: KeyPath, node: Node) -> bool:
    """Return whether `node` is how an overlay removes servers: `mcp_servers: []`, or an entry that is false."""
    if key_path == (SECTION,):
        return isinstance(node, Sequence) and not node.items
    return key_path[:-1] == (SECTION,) and isinstance(node, Scalar) and node.value is False


def merge_mappings(base: Mapping, overlay: Mapping) -> Mapping:
    """Return `overlay` merged over `base`: mappings merge recursively, and any other value replaces."""
    pairs = dict(base.pairs)
    for name, (key, node) in overlay.pairs.items():
        base_node = base.get(name)
        if isinstance(base_node, Mapping) and isinstance(node, Mapping):
            pairs[name] = pairs[name][0], merge_mappings(base_node, node)
        elif not _is_ignored(base_node, node):
            pairs[name] = key, node
    return Mapping(list(pairs.values()), base.start, base.end, is_flow=base.is_flow)


def merge_layers(layers: Layers) -> Mapping:
    base = layers.base.root if layers.base else None
    overlay = layers.overlay.root if layers.overlay else None
    if base and overlay:
        return merge_mappings(base, overlay)
    return base or overlay or Mapping([])


def is_decided_by_overlay(layers: Layers, key_path: KeyPath) -> bool:
    """Return whether the overlay alone supplies the value at `key_path`, or its nearest existing ancestor."""
    if layers.overlay is None:
        return False
    base: Node | None = layers.base.root if layers.base else None
    overlay: Node | None = layers.overlay.root
    for step in key_path:
        if not isinstance(overlay, Mapping):
            break
        if not isinstance(base, Mapping):
            return step in overlay.pairs or overlay is not layers.overlay.root
        base = base.get(step)
        overlay = overlay.get(step)
        if _is_ignored(base, overlay):
            return False
    return not (isinstance(base, Mapping) and isinstance(overlay, Mapping))
