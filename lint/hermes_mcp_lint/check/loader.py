"""Loads every input of a config file, then freezes them into `Deployment`s."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import replace
from typing import NamedTuple

from hermes_mcp_lint.check.acceptances import add_acceptances
from hermes_mcp_lint.check.config_file import ConfigFile, parse_documents
from hermes_mcp_lint.check.earlier_configs import pair_configs
from hermes_mcp_lint.check.side_files import SideFileLoader
from hermes_mcp_lint.core.errors import CannotCheck, collect_errors
from hermes_mcp_lint.core.files import MEGABYTE, read_bytes
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import Scalar
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.git.history import Baseline, get_baseline
from hermes_mcp_lint.hermes.versions import Target, infer_target, parse_target
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.file_tree import FileTree, RepositoryBoundary
from hermes_mcp_lint.host.home import get_config_path, get_managed_directory, is_same_file
from hermes_mcp_lint.host.install import detect_installed_target
from hermes_mcp_lint.host.revision_tree import RevisionTree
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.rule import Requirement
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


def load_file(source: Source, settings: Settings, path: str | None, options: LoadOptions) -> ConfigFile:
    """Load `source`, which is saved at `path`, with its side files, snapshot, tool lists and history.

    Raises `CannotCheck` if `source` cannot be checked. A failure to load another input is added to `errors`.
    """
    if options.history.is_deselected:
        other_names = [name for name, rule in get_rules().items() if rule.requires is not Requirement.HISTORY]
        settings = settings._replace(ignore=(*settings.ignore, *other_names))
    tree = FileTree(_create_boundary(path, settings) if path else None)
    file = _load_deployment(source, settings, path, options, tree)
    if not file.deployments:
        return file
    managed_directory = resolve_managed_directory(settings)
    if managed_directory is not None and not os.path.isdir(managed_directory):
        raise CannotCheck(f"its managed directory {settings.managed_dir} does not exist")
    errors = list(file.errors)
    if options.since:
        with collect_errors(errors):
            file = _add_history(file, options.since, options)
            file = add_acceptances(file, options.since)
    elif options.earlier_copy:
        with collect_errors(errors):
            previous_file = _load_earlier_copy(file, options.earlier_copy, options)
            file = _attach_previous_file(file, previous_file, file.settings)
    if options.connect:
        with collect_errors(errors):
            file = _add_connection_results(file, options)
    return replace(file, errors=tuple(errors))


def resolve_managed_directory(settings: Settings) -> str | None:
    if settings.managed_dir is None:
        return None
    return os.path.normpath(os.path.join(settings.folder, os.path.expanduser(settings.managed_dir)))


def _create_boundary(path: str, settings: Settings) -> RepositoryBoundary:
    return RepositoryBoundary(path, resolve_managed_directory(settings), settings.host)


def _load_deployment(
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
        is_overlay = _is_overlay(path, host)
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


def _is_overlay(path: str | None, host: Host) -> bool:
    overlay_path = get_config_path(host.managed_directory or get_managed_directory())
    return path is not None and is_same_file(os.path.abspath(path), os.path.abspath(overlay_path))


def _select_target(document: Document, settings: Settings, host: Host) -> Target:
    if settings.hermes_version is not None:
        return parse_target(settings.hermes_version, "from --hermes-version or the settings")
    if host.home and not host.is_off and (installed_target := detect_installed_target(host.home, host)):
        return installed_target
    config_version = document.root.get("_config_version") if document.root else None
    return infer_target(config_version.value if isinstance(config_version, Scalar) else None)


def _add_connection_results(file: ConfigFile, options: LoadOptions) -> ConfigFile:
    """List the tools of each enabled server, started as the newest target version would start it."""
    from hermes_mcp_lint.client.connect import connect_servers

    deployments = []
    for deployment in file.deployments:
        if deployment.document.kind == "snippet":
            raise CannotCheck("contains snippets, whose servers are never started; omit --connect")
        host = deployment.host.derive_for_connecting(deployment.path)
        effective_config = deployment.get_effective_config(deployment.target.track_newest())
        servers = [
            effective_config.build_server(entry, deployment.target.track_newest(), host.get_variable)
            for entry in effective_config.entries.values()
            if deployment.is_server_selected(entry.name)
        ]
        results = connect_servers(servers, host, file.masker, options.on_progress)
        deployments.append(replace(deployment, connection_results=results))
    return replace(file, deployments=tuple(deployments))


def _add_history(file: ConfigFile, revision: str, options: LoadOptions) -> ConfigFile:
    """Load the whole deployment at `revision`, and pair each of its configs with the current one."""
    history = options.history
    if history.error:
        raise CannotCheck(history.error)
    earlier_settings = history.settings or file.settings
    previous_file = None if history.is_new else _load_revision(file, revision, earlier_settings, options)
    if previous_file and file.path and (earlier_path := get_baseline(file.path, revision).find_earlier_path(file.path)):
        previous_file = _set_policy_paths(previous_file, earlier_path)
        file = _set_policy_paths(file, file.path, earlier_path)
    if history.is_side_file:
        deployments = [replace(deployment, previous=(deployment,)) for deployment in file.deployments]
        return replace(file, deployments=tuple(deployments), previous=previous_file)
    return _attach_previous_file(file, previous_file, earlier_settings)


def _set_policy_paths(file: ConfigFile, *paths: str) -> ConfigFile:
    return replace(file, deployments=tuple(replace(item, policy_paths=paths) for item in file.deployments))


def _attach_previous_file(file: ConfigFile, previous_file: ConfigFile | None, earlier: Settings) -> ConfigFile:
    candidates = pair_configs(previous_file.deployments if previous_file else (), file.deployments)
    deployments = [
        _attach_previous(deployment, previous, earlier)
        for deployment, previous in zip(file.deployments, candidates, strict=True)
    ]
    return replace(file, deployments=tuple(deployments), previous=previous_file)


def _attach_previous(deployment: Deployment, previous: tuple[Deployment, ...], earlier: Settings) -> Deployment:
    """Return `deployment` with its `previous` configs, and with what a change of the settings adds to them."""
    previous = tuple(
        old if old.target == deployment.target else replace(old, target=deployment.target) for old in previous
    )
    deployment = replace(deployment, previous=previous)
    settings = deployment.settings
    if not previous:
        return deployment
    if earlier.hermes_version and settings.hermes_version and earlier.hermes_version != settings.hermes_version:
        deployment = replace(
            deployment, earlier_target=parse_target(earlier.hermes_version, "from the earlier settings")
        )
    if deployment.inputs.overlay and _get_overlay_identity(earlier) != _get_overlay_identity(settings):
        # The setting does not install the overlay on the machine, so it must not cancel a widening of the config.
        inputs = deployment.inputs._replace(overlay=previous[0].inputs.overlay)
        deployment = replace(deployment, without_new_overlay=replace(deployment, inputs=inputs))
    return deployment


def _get_overlay_identity(settings: Settings) -> str | None:
    directory = resolve_managed_directory(settings)
    return directory and os.path.realpath(directory)


def _load_earlier_copy(file: ConfigFile, copy: EarlierCopy, options: LoadOptions) -> ConfigFile | None:
    """Return `file` with the content of `copy` and the same side files; None if `copy` is empty."""
    if file.source.undecodable is None and copy.content == file.source.encode():
        return file
    options = options._replace(only_hermes=False, cached_snapshot=file.saved_snapshot, ignore_corrupt_snapshot=True)
    try:
        source = Source.decode(file.source.name, copy.content)
        if not source.text.strip():
            return None
        previous_file = _load_deployment(source, file.settings, file.path, options, file.tree)
    except CannotCheck as error:
        raise CannotCheck(f"cannot be compared: --since-file {copy.path} {error}") from None
    if new_errors := [error for error in previous_file.errors if error not in file.errors]:
        raise CannotCheck(f"cannot be compared: with --since-file {copy.path}, {new_errors[0]}")
    return replace(previous_file, deployments=tuple(map(_remove_later_records, previous_file.deployments)))


def _remove_later_records(earlier: Deployment) -> Deployment:
    """Remove what may record the current config: Hermes's backup, and the saved tool lists of other entries."""
    earlier = replace(earlier, inputs=earlier.inputs._replace(backup=None))
    servers = earlier.list_servers(earlier.target.track_newest()) if earlier.snapshot else []
    tool_lists = {str(server.name): saved for server in servers if (saved := earlier.get_saved_tool_list(server))}
    return replace(earlier, snapshot=tool_lists)


def _load_revision(file: ConfigFile, revision: str, earlier: Settings, options: LoadOptions) -> ConfigFile | None:
    """Return `file` as it was at `revision`: None if it was absent or empty, and `file` itself if no input differs.

    The `earlier` settings decide what is loaded. The current ones select the rules and the target of both sides.
    """
    if file.path is None:
        raise CannotCheck("cannot be compared with --since unless --stdin-filename names it")
    baseline = get_baseline(file.path, revision)
    settings = earlier._replace(hermes_version=file.settings.hermes_version)
    tree = RevisionTree(baseline, _create_boundary(file.path, settings))
    source = _read_earlier_source(file.source, file.path, baseline)
    if source is None:
        return None
    earlier_path = baseline.find_earlier_path(file.path) or file.path
    was_partial = earlier.matches_path(earlier.partial_configs, earlier_path)
    has_same_settings = (
        _get_overlay_identity(earlier) == _get_overlay_identity(file.settings)
        and (earlier.host, earlier.hermes_version) == (file.settings.host, file.settings.hermes_version)
        and was_partial == file.settings.matches_path(file.settings.partial_configs, file.path)
    )
    if source is file.source and has_same_settings and tree.matches_tree(file.tree):
        return file
    options = options._replace(only_hermes=False, cached_snapshot=file.saved_snapshot, ignore_corrupt_snapshot=True)
    with baseline.describe_errors("the file"):
        previous_file = _load_deployment(source, settings, file.path, options, tree)
    new_errors = [
        f"cannot be compared: at {revision}, {error}" for error in previous_file.errors if error not in file.errors
    ]
    if errors := tree.errors + new_errors:
        raise CannotCheck(errors[0])
    deployments = [
        replace(
            deployment, settings=file.settings, is_partial=was_partial or _is_overlay(earlier_path, deployment.host)
        )
        for deployment in previous_file.deployments
    ]
    return replace(previous_file, deployments=tuple(deployments))


def _read_earlier_source(source: Source, path: str, baseline: Baseline) -> Source | None:
    """Return the file `path` at `baseline`: None if it was absent or empty, and `source` if that is identical."""
    if source.undecodable is None and baseline.matches_content(path, source.encode()):
        return source
    content = baseline.read_file(path, MEGABYTE) or b""
    with baseline.describe_errors("the file"):
        earlier_source = Source.decode(source.name, content)
    return earlier_source if earlier_source.text.strip() else None
