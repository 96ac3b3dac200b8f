"""Expands the `paths` input of the GitHub action. scripts/action.sh runs it, since Bash 3.2 has no `**`."""

import glob
import os
import sys
from pathlib import Path

import click

from hermes_mcp_lint.check.dependent_configs import DependentConfigFinder, is_data_file
from hermes_mcp_lint.check.deployment_loader import LoadOptions
from hermes_mcp_lint.check.discovery import SKIPPED_DIRECTORIES, is_yaml_name, may_be_hermes_config
from hermes_mcp_lint.check.pipeline import Input, Pipeline, process_input
from hermes_mcp_lint.check.settings_lookup import SettingsResolver
from hermes_mcp_lint.cli.console import print_error
from hermes_mcp_lint.core.errors import CannotCheck, ExitStatus


def expand_paths(text: str, settings_path: str | None = None, revision: str | None = None) -> list[str]:
    """Return the paths that `text` names, with the configs that read one of them in place of a side file."""
    lines = text.splitlines()
    patterns = [pattern for line in lines for pattern in ([line] if os.path.lexists(line) else line.split())]
    settings_resolver = SettingsResolver({}, settings_path=settings_path)
    finder = DependentConfigFinder(settings_resolver, settings_path, revision)
    pipeline = Pipeline(settings_resolver, LoadOptions(), handle_file=lambda _file, _result: None)
    are_configs: dict[str, bool] = {}
    paths = []
    for path in (path for pattern in patterns for path in _expand_pattern(pattern) or [pattern]):
        candidates = [] if os.path.isdir(path) else finder.find_configs([path])
        for candidate in set(candidates).difference(are_configs):
            result = process_input(pipeline, Input(candidate, candidate, only_hermes=True))
            are_configs[candidate] = result.is_checked or bool(result.errors)
        configs = [candidate for candidate in candidates if are_configs[candidate]]
        is_side_file = configs and (is_data_file(path) or not os.path.lexists(path))
        paths += configs if is_side_file else [path, *configs]
    return list(dict.fromkeys(paths)) or [os.curdir]


def _expand_pattern(pattern: str) -> list[str]:
    """Return the matches of `pattern`. `**` also enters hidden directories, such as `.hermes`, but no symlink."""
    if os.path.lexists(pattern):
        return [pattern]
    parts = Path(pattern).parts
    if "**" not in parts:
        return sorted(glob.glob(pattern))
    index = parts.index("**")
    bases = sorted(glob.glob(str(Path(*parts[:index]))))
    if parts[index:] == ("**",):
        return bases
    paths = sorted(
        str(path)
        for base in bases
        for path in Path(base).glob(str(Path(*parts[index:])))
        if SKIPPED_DIRECTORIES.isdisjoint(path.relative_to(base).parts)
    )
    if "*" in parts[-1]:  # `**/*.yaml` also matches the files of other programs.
        return [path for path in paths if is_yaml_name(path) and may_be_hermes_config(path)]
    return paths


@click.command()
@click.argument("text")
@click.argument("settings_path")
@click.argument("revision")
def print_paths(text: str, settings_path: str, revision: str) -> None:
    """Print each path followed by NUL. An empty SETTINGS_PATH or REVISION is unset."""
    try:
        paths = expand_paths(text, settings_path or None, revision or None)
    except CannotCheck as error:
        print_error(str(error))
        sys.exit(ExitStatus.CANNOT_CHECK)
    sys.stdout.buffer.write(b"".join(os.fsencode(path) + b"\0" for path in paths))


if __name__ == "__main__":
    print_paths(windows_expand_args=False)
