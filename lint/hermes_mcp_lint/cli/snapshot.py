"""The `snapshot` command."""

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.file_result import FileResult, get_exit_status
from hermes_mcp_lint.check.snapshot_writer import collect_connection_results, update_snapshot
from hermes_mcp_lint.check.tool_reports import list_loaded_names
from hermes_mcp_lint.cli.batch import CommandOptions, print_file_errors, run_batch
from hermes_mcp_lint.cli.console import print_error, print_line
from hermes_mcp_lint.cli.inputs import collect_inputs
from hermes_mcp_lint.core.errors import CannotCheck, ExitStatus
from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.tool_lists.snapshot import get_snapshot_path
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure


def run_snapshot(options: CommandOptions) -> ExitStatus:
    if "-" in options.paths:
        raise CannotCheck("a snapshot is saved beside a file, so it cannot be taken of standard input")
    results = run_batch(options.build_pipeline(_save_tool_lists), collect_inputs(options.paths), writes_files=True)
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
    print_line(f"{outcome} {get_snapshot_path(str(file.path))}")
