"""The `check` command."""

import os
from dataclasses import dataclass
from functools import partial

from hermes_mcp_lint.check.dependent_configs import DependentConfigFinder
from hermes_mcp_lint.check.file_result import FileResult, get_exit_status
from hermes_mcp_lint.check.pipeline import CheckMode, FileHandler, Pipeline, check_file
from hermes_mcp_lint.cli.batch import CommandOptions, print_file_errors, run_batch
from hermes_mcp_lint.cli.console import strip_color, write_output
from hermes_mcp_lint.cli.inputs import InputsByArgument, collect_changed_inputs, collect_inputs
from hermes_mcp_lint.core.errors import CannotCheck, ExitStatus
from hermes_mcp_lint.core.files import describe_error
from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.git.command import get_hook_revision
from hermes_mcp_lint.hermes.versions import parse_target
from hermes_mcp_lint.host.home import is_same_file
from hermes_mcp_lint.report import ReportFormat
from hermes_mcp_lint.report.formats import render_report
from hermes_mcp_lint.report.text import format_summary, render_failed_hook_text
from hermes_mcp_lint.settings.settings_file import iterate_settings_paths

_UNMASKED_FORMATS = (ReportFormat.TEXT, ReportFormat.CONCISE, ReportFormat.JSON)


@dataclass(frozen=True, kw_only=True)
class CheckOptions(CommandOptions):
    report_format: ReportFormat
    output: str | None
    select: tuple[str, ...] | None
    extend_select: tuple[str, ...] | None
    ignore: tuple[str, ...] | None
    fail_level: Severity | None
    host: bool | None
    fix: bool
    unsafe_fixes: bool
    diff: bool
    new_only: bool
    pre_commit: bool
    stdin_filename: str | None
    skip_unrelated: bool


def run_check(options: CheckOptions) -> ExitStatus:
    _validate_options(options)
    pipeline = _build_pipeline(options)
    inputs = _select_inputs(options, pipeline)
    if options.output:
        named_paths = (*options.paths, options.settings_path, options.since_file)
        _protect_inputs(options.output, [path for path in named_paths if path])
    results = run_batch(pipeline, inputs, writes_files=options.fix, allow_empty=options.skip_unrelated)
    if options.output:
        _protect_inputs(options.output, [path for result in results for path in _list_input_paths(result)])
    _write_reports(options, results)
    return get_exit_status(results)


def _validate_options(options: CheckOptions) -> None:
    if options.fix and not options.diff and "-" in options.paths:
        raise CannotCheck("--fix needs a file, since printing the fixed text would show its secrets; use --diff")
    if options.diff and options.report_format not in (ReportFormat.TEXT, ReportFormat.CONCISE) and not options.output:
        raise CannotCheck(f"--diff and --format {options.report_format} both need standard output; add --output")
    has_earlier_config = bool(options.since or options.since_file or options.pre_commit)
    if options.upgrade_to is not None and (has_earlier_config or options.new_only):
        raise CannotCheck(
            "--upgrade-to compares one config on two versions, so it cannot be combined with "
            "--since, --since-file, --pre-commit or --new-only"
        )
    if options.new_only and not has_earlier_config:
        raise CannotCheck(
            "--new-only needs a revision to compare with; add --since REV, --since-file FILE or --pre-commit"
        )
    if options.new_only and (options.fix or options.diff):
        raise CannotCheck("--fix and --diff apply to all findings, so they cannot be combined with --new-only")
    if options.no_mask and options.output:
        raise CannotCheck("--no-mask cannot be combined with --output, which would store secrets in a file")
    if options.no_mask and options.report_format not in _UNMASKED_FORMATS:
        raise CannotCheck(f"--no-mask cannot be combined with --format {options.report_format}, which CI publishes")


def _build_pipeline(options: CheckOptions) -> Pipeline:
    mode = CheckMode(
        fix=options.fix,
        unsafe_fixes=options.unsafe_fixes,
        diff=options.diff,
        new_only=options.new_only,
        with_fixes=options.report_format.shows_fixes or options.diff or bool(options.output),
        with_replacements=options.report_format is ReportFormat.SARIF,
        with_changes=_get_summary_path(options) is not None,
    )
    pipeline = options.build_pipeline(_build_file_handler(mode, options.upgrade_to), with_policies=True)
    is_gate = options.pre_commit or options.new_only or options.upgrade_to is not None
    load_options = pipeline.load_options._replace(uses_evidence=not is_gate)
    if options.pre_commit and options.since is None:
        load_options = load_options._replace(since=get_hook_revision())
    return pipeline._replace(load_options=load_options)


def _build_file_handler(mode: CheckMode, upgrade_to: str | None) -> FileHandler:
    if upgrade_to is None:
        return partial(check_file, mode)
    from hermes_mcp_lint.check.upgrade import check_upgrade

    later = parse_target(upgrade_to, "from --upgrade-to")
    if later.is_range:
        raise CannotCheck(f"--upgrade-to needs one version, not the range {later.label}")
    return partial(check_upgrade, mode, later)


def _select_inputs(options: CheckOptions, pipeline: Pipeline) -> InputsByArgument:
    # A hook receives no path if the commit only deletes files.
    if not (options.skip_unrelated and (options.paths or options.pre_commit)):
        return collect_inputs(options.paths, stdin_filename=options.stdin_filename, only_hermes=options.skip_unrelated)

    revision = pipeline.load_options.since
    return collect_changed_inputs(
        options.paths,
        DependentConfigFinder(pipeline.settings_resolver, options.settings_path, revision),
        hook_revision=revision if options.pre_commit else None,
        stdin_filename=options.stdin_filename,
    )


def _get_summary_path(options: CheckOptions) -> str | None:
    """Return the path of the GitHub step summary, or None if this run does not write one."""
    return (os.environ.get("GITHUB_STEP_SUMMARY") or None) if options.report_format is ReportFormat.GITHUB else None


def _list_input_paths(result: FileResult) -> list[str]:
    if not result.is_reported:
        return []
    directory = os.path.dirname(result.name)
    return [result.name, os.path.join(directory, ".env"), *result.input_paths, *iterate_settings_paths(directory)]


def _protect_inputs(output_path: str, input_paths: list[str]) -> None:
    for path in input_paths:
        if is_same_file(os.path.abspath(output_path), os.path.abspath(path)):
            raise CannotCheck(f"--output would overwrite {path}, which is an input of this run")


def _write_reports(options: CheckOptions, results: list[FileResult]) -> None:
    print_file_errors(results)
    if options.diff:
        write_output("".join(result.diff for result in results))
        write_output(format_summary(results), to_stderr=True)
    elif options.report_format is ReportFormat.TEXT and _is_failing_hook(options, results):
        write_output(render_failed_hook_text(results))
    else:
        write_output(render_report(ReportFormat.TEXT if options.output else options.report_format, results))
    if options.output:
        _write_file(options.output, strip_color(render_report(options.report_format, results)), mode="w")
    if summary_path := _get_summary_path(options):
        from hermes_mcp_lint.report.step_summary import render_step_summary

        _write_file(summary_path, render_step_summary(results), mode="a")


def _is_failing_hook(options: CheckOptions, results: list[FileResult]) -> bool:
    """pre-commit also fails a hook that changed a file."""
    has_failed = get_exit_status(results) != ExitStatus.PASSED or any(result.fixed_rules for result in results)
    return options.pre_commit and has_failed


def _write_file(path: str, text: str, *, mode: str) -> None:
    try:
        with open(path, mode, encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
    except OSError as error:
        raise CannotCheck(f"cannot write the report to {path}: {describe_error(error)}") from None
