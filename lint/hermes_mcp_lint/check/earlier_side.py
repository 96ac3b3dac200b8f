"""Loads a config file as it was at the `--since` revision or in `--since-file`, and pairs it with the current one."""

import os
from copy import replace

from hermes_mcp_lint.check.acceptances import add_acceptances
from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.deployment_loader import (
    EarlierCopy,
    LoadOptions,
    create_boundary,
    is_overlay_path,
    load_deployments,
    resolve_managed_directory,
)
from hermes_mcp_lint.check.earlier_configs import pair_configs
from hermes_mcp_lint.core.errors import CannotCheck, collect_errors
from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.git.history import Baseline, get_baseline
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.host.revision_tree import RevisionTree
from hermes_mcp_lint.settings.options import Settings


def add_earlier_side(file: ConfigFile, options: LoadOptions, errors: list[str]) -> ConfigFile:
    """Return `file` with the earlier side that `options` names. A failure to load it is added to `errors`."""
    if options.since:
        with collect_errors(errors):
            file = _add_history(file, options.since, options)
            file = add_acceptances(file, options.since)
    elif options.earlier_copy:
        with collect_errors(errors):
            previous_file = _load_earlier_copy(file, options.earlier_copy, options)
            file = _attach_previous_file(file, previous_file, file.settings)
    return file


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
        previous_file = load_deployments(source, file.settings, file.path, options, file.tree)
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
    tree = RevisionTree(baseline, create_boundary(file.path, settings))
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
        previous_file = load_deployments(source, settings, file.path, options, tree)
    new_errors = [
        f"cannot be compared: at {revision}, {error}" for error in previous_file.errors if error not in file.errors
    ]
    if errors := tree.errors + new_errors:
        raise CannotCheck(errors[0])
    deployments = [
        replace(
            deployment, settings=file.settings, is_partial=was_partial or is_overlay_path(earlier_path, deployment.host)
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
