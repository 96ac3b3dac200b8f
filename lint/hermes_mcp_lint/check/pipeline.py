"""The pipeline for one input: load it and run a command on it. `check_file` is the `check` command."""

from collections.abc import Callable
from typing import NamedTuple

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.deployment_loader import InputHistory, LoadOptions
from hermes_mcp_lint.check.discovery import may_be_hermes_config
from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.check.loader import load_file
from hermes_mcp_lint.check.settings_lookup import SettingsResolver
from hermes_mcp_lint.core.errors import CannotCheck, UnrenderedTemplate, collect_errors
from hermes_mcp_lint.core.files import enforce_size_limit, read_bytes, replace_file
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure

type FileHandler = Callable[[ConfigFile, FileResult], None]


class Input(NamedTuple):
    """A file to check. `name` is reported, `path` is where it is saved, and `content` is set for standard input."""

    name: str
    path: str | None
    only_hermes: bool = False
    content: bytes | None = None
    history: InputHistory = InputHistory()


class Pipeline(NamedTuple):
    """How each input is loaded, and the command that adds its output to the input's result."""

    settings_resolver: SettingsResolver
    load_options: LoadOptions
    handle_file: FileHandler


class CheckMode(NamedTuple):
    fix: bool = False
    unsafe_fixes: bool = False
    diff: bool = False
    new_only: bool = False
    with_fixes: bool = True
    """Whether the report shows the fixes of each finding."""
    with_replacements: bool = True
    """Whether the report shows the text edits of each fix."""
    with_changes: bool = False
    """Whether the report shows how access changed since the `--since` revision."""


def load_input(item: Input, settings_resolver: SettingsResolver, options: LoadOptions) -> ConfigFile | None:
    """Return the loaded `item`, or None if it was not named explicitly and is excluded or has no Hermes config."""
    try:
        resolved_settings = settings_resolver.resolve_settings(item.path)
        settings = resolved_settings.apply_exclusions(item.name) if item.only_hermes else resolved_settings
        if settings is None:
            return None
        content = read_bytes(str(item.path)) if item.content is None else enforce_size_limit(item.content)
        source = Source.decode(item.name, content)
    except CannotCheck:
        if item.only_hermes and item.content is None and not may_be_hermes_config(item.name):
            return None
        raise
    if item.only_hermes and settings.is_excluded(item.name):
        options = options._replace(connect=False)  # Only an enclosing policy applies, so start no server.
    file = load_file(source, settings, item.path, options._replace(only_hermes=item.only_hermes, history=item.history))
    return file if file.deployments else None


def process_input(pipeline: Pipeline, item: Input) -> FileResult:
    """Run `pipeline` on `item`. A failure is recorded in the result, so that the other inputs are still processed."""
    result = FileResult(item.name)
    try:
        if file := load_input(item, pipeline.settings_resolver, pipeline.load_options):
            result.input_paths = file.tree.accessed_paths
            pipeline.handle_file(file, result)
            result.is_checked = True
            descriptions = dict.fromkeys(deployment.target.description for deployment in file.deployments)
            result.targets = result.targets or list(descriptions)
            result.unlisted_servers = sorted(
                file.masker.mask_name(name)
                for deployment in file.deployments
                for name, connection_result in deployment.connection_results.items()
                if isinstance(connection_result, ConnectionFailure)
            )
    except CannotCheck as error:
        if item.only_hermes and isinstance(error, UnrenderedTemplate):
            result.skip_reason = str(error)
        else:
            result.errors.append(str(error))
    return result


def check_file(mode: CheckMode, file: ConfigFile, result: FileResult) -> None:
    """Apply or render the fixes that `mode` requests, and add the findings of `file` to `result`."""
    result.errors += file.errors
    if mode.with_changes and file.deployments[0].previous is not None:
        from hermes_mcp_lint.check.change_reports import compare_with_revision

        result.change_reports = compare_with_revision(file)
    if (mode.fix or mode.diff) and any(analysis.findings for analysis in file.analyses):
        with collect_errors(result.errors):
            file = _fix_file(file, mode, result)
    findings = list(file.iterate_findings(with_fixes=mode.with_fixes))
    if mode.new_only and findings:
        from hermes_mcp_lint.check.new_findings import list_new_findings

        total_count = len(findings)
        with collect_errors(result.errors):
            findings = list_new_findings(file, with_fixes=mode.with_fixes)
        result.hidden_count = total_count - len(findings)
    result.findings = [file.publish_finding(finding, with_replacements=mode.with_replacements) for finding in findings]
    result.fail_level = file.settings.fail_level
    result.servers = [str(entry.name) for deployment in file.deployments for entry in deployment.checked_entries]
    result.skipped_host_checks = any(deployment.host.is_off for deployment in file.deployments)
    if (deployment := file.deployments[0]).has_evidence:
        result.has_read_logs = deployment.logs.is_recognized


def _fix_file(file: ConfigFile, mode: CheckMode, result: FileResult) -> ConfigFile:
    """Write the fixes, or with `mode.diff` only render them. Return the file as it then is on disk."""
    from hermes_mcp_lint.check.fix_diff import render_masked_diff
    from hermes_mcp_lint.check.fix_loop import apply_fixes

    fixed_file, fixed_rules = apply_fixes(file, unsafe=mode.unsafe_fixes)
    if mode.diff:
        result.diff = render_masked_diff(file, fixed_file)
    elif fixed_rules:
        replace_file(str(file.path), fixed_file.source.encode(), file.source.encode())
    result.fixed_rules = fixed_rules
    return file if mode.diff else fixed_file
