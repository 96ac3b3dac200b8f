"""Runs a command on every input that the command-line paths name."""

import gc
import os
from dataclasses import dataclass
from functools import partial

from hermes_mcp_lint.check.deployment_loader import LoadOptions, read_earlier_copy
from hermes_mcp_lint.check.discovery import find_section_mentions
from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.check.pipeline import FileHandler, Input, Pipeline, process_input
from hermes_mcp_lint.check.settings_lookup import SettingsResolver
from hermes_mcp_lint.cli.console import print_error, print_progress, require_extra
from hermes_mcp_lint.cli.inputs import InputsByArgument
from hermes_mcp_lint.cli.parallel import map_parallel
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.message import format_list, format_suggestion
from hermes_mcp_lint.document.embedded import MARKDOWN, TEMPLATE_SUFFIXES
from hermes_mcp_lint.host.home import is_same_file
from hermes_mcp_lint.host.profile_index import share_profile_indexes

_MAX_UNCOLLECTED_OBJECTS = 200_000
_TEMPLATE_SUFFIXES = (*TEMPLATE_SUFFIXES, ".template", ".tftpl", ".erb", ".mustache", ".hbs", ".in")
_NEXT_STEPS = {
    MARKDOWN: "name a Markdown file as an argument to check its YAML blocks",
    (".nix",): "check the config.yaml that Nix generates",
    _TEMPLATE_SUFFIXES: "render the template and check the output",
}
"""For the suffixes of files that a directory walk does not check, how to check their servers."""


@dataclass(frozen=True, kw_only=True)
class CommandOptions:
    """The options that select and load the inputs. A field named like one of `Settings` overrides it unless None."""

    paths: tuple[str, ...]
    settings_path: str | None
    hermes_version: str | None
    managed_dir: str | None
    servers: tuple[str, ...]
    connect: bool
    since: str | None = None
    since_file: str | None = None
    upgrade_to: str | None = None
    accept: str | None = None
    allow_accepted: bool = False
    no_inline_ignores: bool = False
    no_mask: bool = False

    def build_pipeline(self, handle_file: FileHandler, *, with_policies: bool = False) -> Pipeline:
        settings_resolver = SettingsResolver(vars(self), settings_path=self.settings_path, with_policies=with_policies)
        load_options = LoadOptions(
            servers=self.servers,
            inline_ignores=not self.no_inline_ignores,
            mask=not self.no_mask,
            connect=self.connect,
            on_progress=print_progress,
            since=self.since,
            earlier_copy=None if self.since_file is None else read_earlier_copy(self.since_file),
        )
        return Pipeline(settings_resolver, load_options, handle_file)


def run_batch(
    pipeline: Pipeline, inputs_by_argument: InputsByArgument, *, writes_files: bool = False, allow_empty: bool = False
) -> list[FileResult]:
    """Return one result for each distinct input. With `allow_empty`, the named files need not have a config."""
    _validate_earlier_copy(pipeline.load_options, inputs_by_argument)
    is_connecting = pipeline.load_options.connect
    if is_connecting:
        with require_extra("connect"):
            import hermes_mcp_lint.client.connect  # noqa: F401
    if pipeline.load_options.since and inputs_by_argument:
        from hermes_mcp_lint.check.compared_inputs import add_compared_inputs

        inputs_by_argument = add_compared_inputs(inputs_by_argument, pipeline)
    inputs = {os.path.abspath(item.name): item for items in inputs_by_argument.values() for item in items}
    in_parallel = not (is_connecting or writes_files)
    with share_profile_indexes():
        results = map_parallel(partial(_collect_and_process, pipeline), list(inputs.values()), in_parallel=in_parallel)
    results += _report_empty_arguments(inputs_by_argument, results, allow_empty=allow_empty)
    if any(result.is_checked for result in results) and not any(result.errors for result in results):
        _validate_server_names(pipeline.load_options.servers, results)
    return results


def print_file_errors(results: list[FileResult]) -> None:
    for result in results:
        if result.skip_reason:
            print_error(f"{result.name}: skipped: {result.skip_reason}")
        for error in result.errors:
            print_error(f"{result.name}: {error}")


def _validate_earlier_copy(options: LoadOptions, inputs_by_argument: InputsByArgument) -> None:
    if options.earlier_copy is None:
        return
    if options.since is not None:
        raise CannotCheck("--since-file cannot be combined with --since or --pre-commit; run one comparison at a time")
    inputs = {os.path.abspath(item.name): item for items in inputs_by_argument.values() for item in items}
    if len(inputs) > 1:
        names = format_list(item.name for item in inputs.values())
        raise CannotCheck(f"--since-file is a copy of one config, but the inputs are {names}; name only that config")
    copy_path = os.path.abspath(options.earlier_copy.path)
    if any(item.content is None and is_same_file(path, copy_path) for path, item in inputs.items()):
        raise CannotCheck(f"--since-file {options.earlier_copy.path} is the checked config itself, not a copy")


def _collect_and_process(pipeline: Pipeline, item: Input) -> FileResult:
    if gc.get_count()[0] > _MAX_UNCOLLECTED_OBJECTS:  # Automatic garbage collection is disabled.
        gc.collect(0)
    return process_input(pipeline, item)


def _report_empty_arguments(
    inputs_by_argument: InputsByArgument, results: list[FileResult], *, allow_empty: bool
) -> list[FileResult]:
    """Return an error for each directory without a config, and for each named file if no input has one."""
    reported_paths = {os.path.abspath(result.name) for result in results if result.is_checked or result.errors}
    skipped_paths = {os.path.abspath(result.name) for result in results if result.skip_reason}
    empty_results = []
    for argument, items in inputs_by_argument.items():
        paths = {os.path.abspath(item.name) for item in items}
        if paths.isdisjoint(reported_paths) and (os.path.isdir(argument) or not (allow_empty or reported_paths)):
            error = _describe_empty_argument(argument, has_templates=not paths.isdisjoint(skipped_paths))
            empty_results.append(FileResult(argument, errors=[error]))
    return empty_results


def _describe_empty_argument(argument: str, *, has_templates: bool) -> str:
    """Return the error for `argument`. With `has_templates`, its templates were already reported as skipped."""
    message = "contains no Hermes config"
    if has_templates:
        message += " except templates; render them and check the output"
    if not os.path.isdir(argument):
        return message
    for suffixes, next_step in _NEXT_STEPS.items():
        is_reported = has_templates and suffixes == _TEMPLATE_SUFFIXES
        if not is_reported and (paths := find_section_mentions(argument, suffixes)):
            message += f". `mcp_servers` occurs in {format_list(paths)}: {next_step}"
    return message


def _validate_server_names(requested_names: tuple[str, ...], results: list[FileResult]) -> None:
    existing_names = [name for result in results for name in result.servers]
    for name in requested_names:
        if name not in existing_names:
            raise CannotCheck(f"unknown server `{name}`{format_suggestion(name, existing_names)}")
