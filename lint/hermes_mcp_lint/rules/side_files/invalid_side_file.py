from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.deployment import SideFileDefect, SideFileKind
from hermes_mcp_lint.hermes.deployment.layers import is_removal
from hermes_mcp_lint.hermes.server_entries import find_misplacements
from hermes_mcp_lint.hermes.toolsets import parse_toolset_names
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_CONFIG = "mcp_servers:\n  files:\n    command: files-mcp"
_HELP_BY_KIND = {
    SideFileKind.BACKUP: "fix the config, so that Hermes needs no backup",
    SideFileKind.PLUGIN_MANIFEST: "correct the manifest, or remove the plugin from `plugins.enabled`",
    SideFileKind.PLUGIN_SERVERS: "correct this value, or define the server in `mcp_servers` instead",
    SideFileKind.CRON_JOBS: "correct the file, or restore it from a backup",
}


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    config = deployment.get_effective_config(version)
    for defect in config.defects:
        if defect.kind is SideFileKind.OVERLAY:  # `invalid-yaml` and `duplicate-key` report it.
            continue
        yield Problem(
            (),
            cause=defect.cause,
            consequence=defect.consequence,
            help=_HELP_BY_KIND[defect.kind],
            severity="info" if _is_in_unused_manifest(deployment, version, defect) else "error",
            document=defect.document,
            span=defect.span,
        )
    if overlay := deployment.inputs.overlay:
        yield from _check_overlay(overlay, version)


def _is_in_unused_manifest(deployment: Deployment, version: VersionTracker, defect: SideFileDefect) -> bool:
    """Return whether `defect` is in the manifest of a plugin that is disabled, or that no enabled name can match."""
    plugin = next((plugin for plugin in deployment.inputs.plugins if plugin.manifest is defect.document), None)
    if plugin is None:
        return False
    if plugin.key in parse_toolset_names(deployment.get_value(("plugins", "disabled"), version)):
        return True
    enabled_names = parse_toolset_names(deployment.get_value(("plugins", "enabled"), version))
    return not any(name == plugin.key or f'"{name}"' in plugin.manifest.text for name in enabled_names)


def _check_overlay(overlay: Document, version: VersionTracker) -> Problems:
    if overlay.root is None or not overlay.root.pairs:
        return
    if not version.resolve_change(changes.MANAGED_OVERLAY):
        yield Problem(
            (next(iter(overlay.root.pairs)),),
            cause="managed overlays are not supported",
            consequence="no setting in this file applies",
            help=t"upgrade to Hermes {changes.MANAGED_OVERLAY.first_with:public}, or move the settings into the config",
            severity="warning",
            document=overlay,
            on_key=True,
        )
        return
    for misplacement in find_misplacements(overlay.root):
        if is_removal(misplacement.path, misplacement.node):
            continue
        yield Problem(
            misplacement.path,
            cause=t"Hermes does not read server settings from {format_key_path(misplacement.path)} in this form",
            consequence="the managed overlay does not apply them",
            help="write each entry as a mapping at `mcp_servers.<name>`",
            document=overlay,
            on_key=True,
            affects_all_servers=True,
        )


RULE = Rule(
    "invalid-side-file",
    "Hermes rejects part of a side file",
    "Hermes also reads a managed overlay, `cron/jobs.json`, plugins and a backup of the config. When one of "
    "them is malformed, Hermes continues without the servers, jobs or restrictions in it.",
    bad=f"plugins:\n  enabled: [kit]\n{_CONFIG}",
    good=f"plugins:\n  enabled: []\n{_CONFIG}",
    check_file=check_file,
    example_files=(("plugins/kit/plugin.json", '{"name": "kit"}\n'),),
)
