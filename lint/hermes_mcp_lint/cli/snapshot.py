"""The `snapshot` command."""

from typing import NamedTuple

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.file_result import FileResult, get_exit_status
from hermes_mcp_lint.check.loader import LoadOptions
from hermes_mcp_lint.check.pipeline import Pipeline
from hermes_mcp_lint.check.settings_lookup import SettingsResolver
from hermes_mcp_lint.check.snapshot_writer import SnapshotOutcome, collect_connection_results, update_snapshot
from hermes_mcp_lint.check.tool_reports import list_loaded_names
from hermes_mcp_lint.cli.batch import print_file_errors, run_batch
from hermes_mcp_lint.cli.console import print_error, print_line, print_progress
from hermes_mcp_lint.cli.inputs import collect_inputs
from hermes_mcp_lint.core.errors import CannotCheck, ExitStatus
from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.tool_lists.snapshot import get_snapshot_path
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure

_OUTCOME_LABELS = {
    SnapshotOutcome.WRITTEN: "Wrote",
    SnapshotOutcome.UNCHANGED: "Unchanged:",
    SnapshotOutcome.NOT_NEEDED: "No server to list, so not written:",
}


class SnapshotOptions(NamedTuple):
    paths: tuple[str, ...]
    settings_path: str | None
    hermes_version: str | None
    managed_dir: str | None
    servers: tuple[str, ...]


def run_snapshot(options: SnapshotOptions) -> ExitStatus:
    if "-" in options.paths:
        raise CannotCheck("a snapshot is saved beside a file, so it cannot be taken of standard input")
    pipeline = Pipeline(
        SettingsResolver(options._asdict(), settings_path=options.settings_path, with_policies=False),
        LoadOptions(servers=options.servers, connect=True, on_progress=print_progress),
        handle_file=_save_tool_lists,
    )
    results = run_batch(pipeline, collect_inputs(options.paths), writes_files=True)
    print_file_errors(results)
    return get_exit_status(results)


def _save_tool_lists(file: ConfigFile, result: FileResult) -> None:
    result.servers = list_loaded_names(file)
    outcome = update_snapshot(file, result.servers)
    for name, connection_result in collect_connection_results(file).items():
        if isinstance(connection_result, ConnectionFailure):
            consequence = "keeping its old list" if name in file.deployments[0].snapshot else "not saved"
            cause = file.masker.mask_message(build_message(connection_result.cause, "; ", connection_result.help))
            print_error(f"{result.name}: {name}: {consequence}: {cause}")
        else:
            print_line(f"{name}: {format_count(len(connection_result.tools), 'tool')}")
    print_line(f"{_OUTCOME_LABELS[outcome]} {get_snapshot_path(str(file.path))}")
