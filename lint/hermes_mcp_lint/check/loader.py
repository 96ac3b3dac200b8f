"""Loads every input of a config file, then freezes them into `Deployment`s."""

import os
from copy import replace

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.deployment_loader import (
    LoadOptions,
    create_boundary,
    load_deployments,
    resolve_managed_directory,
)
from hermes_mcp_lint.core.errors import CannotCheck, collect_errors
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.host.file_tree import FileTree
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.rule import Requirement
from hermes_mcp_lint.settings.options import Settings


def load_file(source: Source, settings: Settings, path: str | None, options: LoadOptions) -> ConfigFile:
    """Load `source`, which is saved at `path`, with its side files, snapshot, tool lists and history.

    Raises `CannotCheck` if `source` cannot be checked. A failure to load another input is added to `errors`.
    """
    if options.history.is_deselected:
        other_names = [name for name, rule in get_rules().items() if rule.requires is not Requirement.HISTORY]
        settings = settings._replace(ignore=(*settings.ignore, *other_names))
    tree = FileTree(create_boundary(path, settings) if path else None)
    file = load_deployments(source, settings, path, options, tree)
    if not file.deployments:
        return file
    managed_directory = resolve_managed_directory(settings)
    if managed_directory is not None and not os.path.isdir(managed_directory):
        raise CannotCheck(f"its managed directory {settings.managed_dir} does not exist")
    errors = list(file.errors)
    if options.since or options.earlier_copy:
        from hermes_mcp_lint.check.earlier_side import add_earlier_side

        file = add_earlier_side(file, options, errors)
    if options.connect:
        with collect_errors(errors):
            file = _add_connection_results(file, options)
    return replace(file, errors=tuple(errors))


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
