from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.diff import diff_access
from hermes_mcp_lint.core.message import Text, format_list, join_texts
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.deployment import EntryOrigin
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_ENTRY = "mcp_servers:\n  files:\n    command: files-mcp\n"


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    if deployment.inputs.backup is None:
        return
    config = deployment.get_effective_config(version)
    entries = [entry for entry in config.entries.values() if entry.origin is EntryOrigin.BACKUP]
    servers = [server for entry in entries if (server := config.build_server(entry, version)).starts]
    if not servers:
        return
    consequences: dict[KeyPath, Text | None]
    if deployment.document.root is None:
        consequences = {(SECTION,): _describe_restored_servers(servers)}
    else:
        differences = _describe_widenings(deployment, version)
        consequences = {server.path: differences.get(str(server.name)) for server in servers}
    for key_path, consequence in consequences.items():
        if consequence:
            yield Problem(
                key_path,
                cause="Hermes loads this backup instead of the invalid config",
                consequence=consequence,
                help="fix the errors in the config",
                severity="warning",
                document=deployment.inputs.backup,
                on_key=True,
            )


def _describe_restored_servers(servers: list[Server]) -> Text:
    """Describe `servers` together, since a config that cannot be parsed has no entries to compare them with."""
    consequence = t"it starts {format_list(server.name for server in servers)} with earlier settings"
    if unfiltered_names := [server.name for server in servers if server.filter.extent == "all"]:
        consequence += t", and exposes every tool of {format_list(unfiltered_names)}"
    return consequence


def _describe_widenings(deployment: Deployment, version: VersionTracker) -> dict[str, Text]:
    """Describe, for each server, what the backup grants and the config would not once it is valid."""
    intended, restored = (
        compute_access(config, version, deployment.get_tool_list, assume_started=True)
        for config in (deployment.get_edited_config(version), deployment.get_effective_config(version))
    )
    # The entries that only the discarded config defines are not loaded.
    servers = {name: item for name, item in restored.servers.items() if not restored.config.is_discarded(item.server)}
    diff = diff_access(intended, restored._replace(servers=servers))
    consequences: dict[str, dict[Text, None]] = {}
    for widening in diff.widenings:
        consequences.setdefault(widening.server, {})[widening.scoped_consequence] = None
    descriptions: dict[str, Text] = {name: join_texts(" and ", texts) for name, texts in consequences.items()}
    for old, new in diff.pairs:
        if new and not (old and old.is_running):
            descriptions[new.name] = t"`{new.name:name}` starts although the config does not enable it"
    return descriptions


RULE = Rule(
    "backup-in-use",
    "Hermes loads a backup that grants more than the config",
    "From 0.21.3, Hermes replaces a config that it cannot parse with the newest backup in its home. "
    "A filter, a `trust` setting or any other restriction that was added since then is not applied.",
    bad=f"{_ENTRY}    tools: {{include: [read_file]",
    good=f"{_ENTRY}    tools: {{include: [read_file]}}",
    check_file=check_file,
    requires=Requirement.HOST,
    security_severity=7.0,
    example_files=(("backups/config/config.yaml.good.20260101-120000", _ENTRY),),
)
