"""Builds the `Deployment`s of one side of a config file, with its side files and snapshot from one `FileTree`."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from hermes_mcp_lint.check.config_file import ConfigFile, parse_documents
from hermes_mcp_lint.check.side_files import SideFileLoader
from hermes_mcp_lint.core.errors import CannotCheck, collect_errors
from hermes_mcp_lint.core.files import read_bytes
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import Scalar
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.hermes.versions import Target, infer_target, parse_target
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.file_tree import FileTree, RepositoryBoundary
from hermes_mcp_lint.host.home import get_config_path, get_managed_directory, is_same_file
from hermes_mcp_lint.host.install import detect_installed_target
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.tool_lists import snapshot


class InputHistory(NamedTuple):
    """What `add_compared_inputs` found out about a file at the `--since` revision."""

    settings: Settings | None = None
    """The settings at the revision; None to use the current ones."""
    is_new: bool = False
    """The file was renamed from one that was no deployment, such as an example."""
    is_deselected: bool = False
    """Only the revision selects the file, so it gets only the findings of the comparison."""
    is_side_file: bool = False
    """The file is an overlay, and is compared as a part of the configs that read it."""
    error: str | None = None


class EarlierCopy(NamedTuple):
    """The file that `--since-file` names."""

    path: str
    content: bytes


def read_earlier_copy(path: str) -> EarlierCopy:
    try:
        return EarlierCopy(path, read_bytes(path))
    except CannotCheck as error:
        raise CannotCheck(f"--since-file {path} {error}") from None


class LoadOptions(NamedTuple):
    only_hermes: bool = False
    """Load no config from a file that is not recognized as Hermes's."""
    servers: tuple[str, ...] = ()
    inline_ignores: bool = True
    uses_evidence: bool = True
    mask: bool = True
    """False prints secrets as they are."""
    connect: bool = False
    on_progress: Callable[[int, int], None] = lambda _finished_count, _total_count: None
    """Receives the finished and the total server count while connecting."""
    since: str | None = None
    earlier_copy: EarlierCopy | None = None
    history: InputHistory = InputHistory()
    ignore_corrupt_snapshot: bool = False
    """Set for an earlier revision, whose snapshot must not block the commit that repairs it."""
    cached_snapshot: snapshot.SavedSnapshot | None = None
    """An earlier result, which is reused if the snapshot file still has the same content."""


def resolve_managed_directory(settings: Settings) -> str | None:
    if settings.managed_dir is None:
        return None
    return os.path.normpath(os.path.join(settings.folder, os.path.expanduser(settings.managed_dir)))


def create_boundary(path: str, settings: Settings) -> RepositoryBoundary:
    return RepositoryBoundary(path, resolve_managed_directory(settings), settings.host)


def load_deployments(
    source: Source, settings: Settings, path: str | None, options: LoadOptions, tree: FileTree
) -> ConfigFile:
    documents = parse_documents(source, only_hermes=options.only_hermes)
    name = path or source.name
    errors: list[str] = []
    saved = snapshot.SavedSnapshot({}, None)
    if path and documents:
        with collect_errors([] if options.ignore_corrupt_snapshot else errors):
            saved = _load_snapshot(snapshot.get_snapshot_path(path), tree, options.cached_snapshot)

    def build_deployment(document: Document, deployment_settings: Settings) -> Deployment:
        host = _create_host(document, deployment_settings, path, tree)
        is_overlay = is_overlay_path(path, host)
        divergent_settings = deployment_settings.list_divergent_settings(name)
        return Deployment(
            inputs=SideFileLoader(tree, host, errors).load_inputs(document, path, is_overlay=is_overlay),
            settings=deployment_settings,
            target=_select_target(document, deployment_settings, host),
            host=host,
            path=path,
            is_partial=is_overlay or deployment_settings.matches_path(deployment_settings.partial_configs, name),
            selected_servers=options.servers,
            has_inline_ignores=options.inline_ignores,
            uses_evidence=options.uses_evidence,
            snapshot=saved.tool_lists,
            policy_deployments=tuple(build_deployment(document, other) for other in divergent_settings),
        )

    deployments = [build_deployment(document, settings) for document in documents]
    return ConfigFile(
        source=source,
        deployments=tuple(deployments),
        only_hermes=options.only_hermes,
        errors=tuple(dict.fromkeys(errors)),
        snapshot_content=saved.content,
        tree=tree,
        mask=options.mask,
    )


def _load_snapshot(path: str, tree: FileTree, cached: snapshot.SavedSnapshot | None) -> snapshot.SavedSnapshot:
    with suppress(CannotCheck):  # `load_snapshot` reports it.
        if cached and tree.read_file(path, snapshot.SIZE_LIMIT) == cached.content:
            return cached
    return snapshot.load_snapshot(path, tree.read_file)


def _create_host(document: Document, settings: Settings, path: str | None, tree: FileTree) -> Host:
    managed_directory = resolve_managed_directory(settings)
    if document.kind == "file":
        return Host(path, checks=settings.host, managed_directory=managed_directory, tree=tree)
    # A snippet runs nowhere, and a config inside a manifest runs in a cluster.
    has_checks = document.kind == "embedded" and bool(settings.host)
    return Host(None, checks=has_checks, managed_directory=managed_directory, tree=tree)


def is_overlay_path(path: str | None, host: Host) -> bool:
    overlay_path = get_config_path(host.managed_directory or get_managed_directory())
    return path is not None and is_same_file(os.path.abspath(path), os.path.abspath(overlay_path))


def _select_target(document: Document, settings: Settings, host: Host) -> Target:
    if settings.hermes_version is not None:
        return parse_target(settings.hermes_version, "from --hermes-version or the settings")
    if host.home and not host.is_off and (installed_target := detect_installed_target(host.home, host)):
        return installed_target
    config_version = document.root.get("_config_version") if document.root else None
    return infer_target(config_version.value if isinstance(config_version, Scalar) else None)
