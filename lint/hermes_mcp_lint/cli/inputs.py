"""Converts command-line arguments into inputs."""

import os
import sys
from collections.abc import Sequence

from hermes_mcp_lint.check.dependent_configs import DependentConfigFinder, is_data_file
from hermes_mcp_lint.check.discovery import find_yaml_files
from hermes_mcp_lint.check.pipeline import Input
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.git.command import list_unpassed_changes
from hermes_mcp_lint.host import home

type InputsByArgument = dict[str, list[Input]]


def collect_inputs(
    arguments: Sequence[str], *, stdin_filename: str | None = None, only_hermes: bool = False
) -> InputsByArgument:
    """Return the inputs for each file, directory or `-` in `arguments`; without any, for this machine's configs."""
    paths = arguments or home.list_local_configs()
    if not paths:
        raise CannotCheck(f"no Hermes config at {home.get_config_path(home.get_active_home())}; name a file to check")
    return {
        argument: _list_inputs(argument, stdin_filename=stdin_filename, only_hermes=only_hermes)
        for argument in dict.fromkeys(paths)
    }


def collect_changed_inputs(
    arguments: Sequence[str], finder: DependentConfigFinder, *, hook_revision: str | None, stdin_filename: str | None
) -> InputsByArgument:
    """Return the inputs for `--skip-unrelated`: the named configs, and those that read a named file.

    With `hook_revision`, the files that were deleted since then count as named.
    """
    unpassed_paths = list_unpassed_changes(hook_revision) if hook_revision else []
    changed_paths = [path for path in arguments if path != "-" and not os.path.isdir(path)]
    deleted_paths = {path for path in unpassed_paths if not os.path.lexists(path)}
    paths = [path for path in arguments if os.path.isdir(path) or not (is_data_file(path) or path in deleted_paths)]
    named_paths = set(map(os.path.abspath, paths))
    configs = finder.find_configs(changed_paths + unpassed_paths)
    paths += [path for path in configs if os.path.abspath(path) not in named_paths]
    return collect_inputs(paths, stdin_filename=stdin_filename, only_hermes=True) if paths else {}


def _list_inputs(argument: str, *, stdin_filename: str | None, only_hermes: bool) -> list[Input]:
    if argument == "-":
        content = sys.stdin.buffer.read(MEGABYTE + 1) if sys.stdin else b""
        return [Input(stdin_filename or "<stdin>", stdin_filename, only_hermes=only_hermes, content=content)]
    if os.path.isdir(argument):
        return [Input(path, path, only_hermes=True) for path in find_yaml_files(argument)]
    return [Input(argument, argument, only_hermes=only_hermes)]
