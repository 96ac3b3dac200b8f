"""The `tools` command."""

from dataclasses import dataclass
from functools import partial

from hermes_mcp_lint.check.acceptances import accept_widenings
from hermes_mcp_lint.check.change_reports import compare_with_revision, compare_with_version
from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.file_result import FileResult, get_exit_status, list_change_reports
from hermes_mcp_lint.check.tool_reports import build_tool_report, list_loaded_names
from hermes_mcp_lint.cli.batch import CommandOptions, print_file_errors, run_batch
from hermes_mcp_lint.cli.console import print_error, write_output
from hermes_mcp_lint.cli.inputs import collect_inputs
from hermes_mcp_lint.core.errors import CannotCheck, ExitStatus
from hermes_mcp_lint.core.text import format_count
from hermes_mcp_lint.hermes.versions import Target, parse_target
from hermes_mcp_lint.report import ToolsFormat
from hermes_mcp_lint.report.access_changes import render_changes_markdown, render_changes_text
from hermes_mcp_lint.report.tools import (
    list_server_views,
    render_inventory_markdown,
    render_inventory_text,
    render_omissions_markdown,
)
from hermes_mcp_lint.report.tools_json import render_tools_json
from hermes_mcp_lint.report.usage import render_usage_markdown, render_usage_text


@dataclass(frozen=True, kw_only=True)
class ToolsOptions(CommandOptions):
    report_format: ToolsFormat
    since_version: str | None
    exit_code: bool
    usage: bool

    @property
    def is_comparison(self) -> bool:
        return bool(self.since or self.since_file or self.since_version)


def run_tools(options: ToolsOptions) -> ExitStatus:
    _validate_options(options)
    earlier_target = parse_target(options.since_version, "from --since-version") if options.since_version else None
    pipeline = options.build_pipeline(partial(_report_tools, options, earlier_target))
    results = run_batch(pipeline, collect_inputs(options.paths), writes_files=options.accept is not None)
    print_file_errors(results)
    if (options.is_comparison or options.usage) and options.report_format is not ToolsFormat.JSON:
        _print_connection_errors(results)
    if any(result.is_checked for result in results):
        write_output(_render_results(options, results))
    widenings = [widening for report in list_change_reports(results) for widening in report.widenings]
    if options.exit_code and not all(options.allow_accepted and widening.reasons for widening in widenings):
        return max(get_exit_status(results), ExitStatus.FINDINGS)
    return get_exit_status(results)


def _validate_options(options: ToolsOptions) -> None:
    if options.since_file and options.since_version:
        raise CannotCheck("--since-file and --since-version cannot be combined; run one comparison at a time")
    if options.since and options.since_version:
        raise CannotCheck("--since and --since-version cannot be combined; run one comparison at a time")
    if options.usage and options.is_comparison:
        raise CannotCheck("--usage cannot be combined with --since, --since-file or --since-version")
    if options.no_mask and options.report_format is ToolsFormat.MARKDOWN:
        raise CannotCheck("--no-mask cannot be combined with --format markdown, whose report is published")
    if options.exit_code and not options.is_comparison:
        raise CannotCheck("--exit-code needs a comparison; add --since REV, --since-file FILE or --since-version X")
    if options.allow_accepted and not options.since:
        raise CannotCheck("--allow-accepted needs --since REV, since only the records added since REV count")
    if options.accept is not None:
        _validate_acceptance(options, options.accept)


def _validate_acceptance(options: ToolsOptions, reason: str) -> None:
    if not options.since:
        raise CannotCheck("--accept needs --since REV, the revision since which the widenings are accepted")
    if not reason.strip():
        raise CannotCheck("--accept needs a reason that is not empty")
    if options.no_mask or options.exit_code:
        raise CannotCheck("--accept cannot be combined with --no-mask or --exit-code")


def _report_tools(options: ToolsOptions, earlier_target: Target | None, file: ConfigFile, result: FileResult) -> None:
    result.servers = list_loaded_names(file)
    tool_reports = [build_tool_report(item, file.masker, with_usage=options.usage) for item in file.deployments]
    if earlier_target:
        result.change_reports = compare_with_version(file, earlier_target)
    elif file.deployments[0].previous is not None:
        if options.accept and options.since:
            file.require_complete()
            file = accept_widenings(file, options.since, options.accept)
        result.change_reports = compare_with_revision(file)
    result.tool_reports = tool_reports


def _print_connection_errors(results: list[FileResult]) -> None:
    for view in list_server_views(results):
        if view.error:
            print_error(f"{view.path}: {view.name}: not listed: {view.error}")


def _render_results(options: ToolsOptions, results: list[FileResult]) -> str:
    match options.report_format:
        case ToolsFormat.JSON:
            return render_tools_json(results, with_changes=options.is_comparison)
        case ToolsFormat.TEXT if options.usage:
            return render_usage_text(results)
        case ToolsFormat.MARKDOWN if options.usage:
            return render_omissions_markdown(results) + render_usage_markdown(results)
        case ToolsFormat.TEXT:
            if options.is_comparison:
                return render_changes_text(results) + _describe_acceptance(options, results)
            return render_inventory_text(results)
        case ToolsFormat.MARKDOWN:
            report = render_changes_markdown(results) if options.is_comparison else render_inventory_markdown(results)
            return render_omissions_markdown(results) + report + _describe_acceptance(options, results)


def _describe_acceptance(options: ToolsOptions, results: list[FileResult]) -> str:
    """Return the last paragraph of a comparison; empty if no widening is accepted."""
    widenings = [widening for report in list_change_reports(results) for widening in report.widenings]
    accepted_count = len([widening for widening in widenings if widening.reasons])
    if not accepted_count:
        return ""
    text = f"Accepted: {accepted_count} of {format_count(len(widenings), 'widening')}."
    if options.accept:
        text += " Commit the `.mcp-accepted.json` file beside each config with the change."
    elif options.exit_code and not options.allow_accepted:
        text += " Without `--allow-accepted`, an accepted widening also fails."
    return f"\n{text}\n"
