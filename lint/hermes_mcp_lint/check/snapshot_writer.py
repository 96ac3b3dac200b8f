"""Merges the tool lists from a connection into a config's snapshot file."""

from copy import replace
from enum import StrEnum

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import enforce_size_limit, replace_file
from hermes_mcp_lint.tool_lists import snapshot
from hermes_mcp_lint.tool_lists.tool_list import ConnectionResult, ToolList


class SnapshotOutcome(StrEnum):
    WRITTEN = "Wrote"
    UNCHANGED = "Unchanged:"
    NOT_NEEDED = "No server to list, so not written:"
    """No server was selected, and there is no saved list to remove."""


def collect_connection_results(file: ConfigFile) -> dict[str, ConnectionResult]:
    """Return the result for each server of `file` that was started, by masked name."""
    masker = replace(file, mask=True).masker
    return {
        masker.mask_name(name): result
        for deployment in file.deployments
        for name, result in sorted(deployment.connection_results.items())
    }


def update_snapshot(file: ConfigFile, server_names: list[str]) -> SnapshotOutcome:
    """Save the new tool lists of `file`. Of the saved lists, keep those of the other `server_names`."""
    deployment = file.deployments[0]
    results = collect_connection_results(file)
    if not results and (file.snapshot_content is None or deployment.selected_servers):
        return SnapshotOutcome.NOT_NEEDED
    tool_lists = {name: deployment.snapshot[name] for name in server_names if name in deployment.snapshot}
    tool_lists |= {name: result for name, result in results.items() if isinstance(result, ToolList)}
    content = snapshot.serialize_snapshot(tool_lists)
    if content == file.snapshot_content:
        return SnapshotOutcome.UNCHANGED
    try:
        enforce_size_limit(content, snapshot.SIZE_LIMIT)
        replace_file(snapshot.get_snapshot_path(str(file.path)), content, file.snapshot_content)
    except CannotCheck as error:
        raise CannotCheck(f"its snapshot {error}") from None
    return SnapshotOutcome.WRITTEN
