"""The `install-plugin` command."""

import json
import os
import shlex
import sys

from hermes_mcp_lint.check.plugin_files import PLUGIN_NAME, read_plugin_source
from hermes_mcp_lint.cli.console import print_line
from hermes_mcp_lint.core.errors import CannotCheck, ExitStatus
from hermes_mcp_lint.core.files import describe_error, read_bytes, replace_file
from hermes_mcp_lint.core.version import __version__
from hermes_mcp_lint.host import home as homes

_MANIFEST_NAME = "plugin.yaml"
_MARKER = "# Written by `hermes-mcp-lint install-plugin`.\n"
_MANIFEST = f"""{_MARKER}name: {PLUGIN_NAME}
version: "{__version__}"
description: Reports new MCP findings and widenings after a tool call changes config.yaml
provides_hooks: [pre_tool_call, transform_tool_result]
"""


def run_install_plugin(home_argument: str | None) -> ExitStatus:
    home = os.path.abspath(homes.get_active_profile() if home_argument is None else home_argument)
    if not os.path.isdir(home):
        raise CannotCheck(f"the Hermes home {home} is not a directory; run Hermes once, or pass its home as HOME")
    directory = os.path.join(home, "plugins", PLUGIN_NAME)
    try:
        is_update = _check_directory(directory)
        os.makedirs(directory, exist_ok=True)
    except OSError as error:
        raise CannotCheck(f"{directory} cannot be written: {describe_error(error)}") from None
    # -E and -P keep Hermes's PYTHONPATH and working directory out of the linter's imports.
    command = [sys.executable, "-E", "-P", "-X", "utf8", "-m", "hermes_mcp_lint"]
    # The manifest comes first, so that an interrupted installation can be repeated.
    _write_file(os.path.join(directory, _MANIFEST_NAME), _MANIFEST.encode())
    _write_file(os.path.join(directory, "linter.json"), json.dumps({"command": command}).encode() + b"\n")
    _write_file(os.path.join(directory, "__init__.py"), read_plugin_source())
    print_line(f"{'Updated' if is_update else 'Installed'} the plugin {PLUGIN_NAME} in {directory}.")
    print_line(f"To enable it, run `{_format_enable_command(home)}`, or add it to `plugins.enabled` in the config.")
    print_line("Hermes loads it at its next start.")
    return ExitStatus.PASSED


def _check_directory(directory: str) -> bool:
    """Return whether `directory` contains this plugin. Raise `CannotCheck` if it contains anything else."""
    if not os.path.lexists(directory) or not os.listdir(directory):
        return False
    manifest_path = os.path.join(directory, _MANIFEST_NAME)
    if not (os.path.isfile(manifest_path) and read_bytes(manifest_path).startswith(_MARKER.encode())):
        raise CannotCheck(f"{directory} contains another plugin, which was not overwritten; move it and try again")
    return True


def _write_file(path: str, content: bytes) -> None:
    try:
        previous = read_bytes(path) if os.path.exists(path) else None
        if content != previous:
            replace_file(path, content, previous)
    except CannotCheck as error:
        raise CannotCheck(f"{path} {error}") from None


def _format_enable_command(home: str) -> str:
    command = f"plugins enable {PLUGIN_NAME}"
    if homes.is_same_file(home, homes.get_active_profile()):
        return f"hermes {command}"
    root = homes.get_root_directory(home)
    is_active_root = homes.is_same_file(root, homes.get_root_directory(homes.get_active_home()))
    prefix = "" if is_active_root else f"HERMES_HOME={shlex.quote(root)} "
    return f"{prefix}hermes --profile {shlex.quote(homes.get_profile_name(home))} {command}"
