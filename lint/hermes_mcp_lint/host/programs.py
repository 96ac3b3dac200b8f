"""Resolves the program of a stdio server and builds its environment, as Hermes does."""

import os
import re
import sys

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.launchers import SCRIPT_SUFFIXES
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import REFERENCE
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.home import get_active_home, get_root_directory
from hermes_mcp_lint.host.machine import expand_user

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
"""The PATH of a systemd service that sets none."""

_OWN_LAUNCHERS = ("npx", "npm", "node", "uv", "uvx")
_SHEBANG = r"(/\S*/env[ \t]+(?:-S[ \t]*)?(?=\w[\w.+-]*(?:\s|$)))?([^\s\0]+)"
_INHERITED_ON_POSIX = "PATH HOME USER LOGNAME LANG LC_ALL TERM SHELL TMPDIR"
_INHERITED_ON_WINDOWS = """ALLUSERSPROFILE APPDATA COMMONPROGRAMFILES COMMONPROGRAMFILES(X86) COMMONPROGRAMW6432
COMPUTERNAME COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA NUMBER_OF_PROCESSORS OS PATHEXT PROCESSOR_ARCHITECTURE
PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PUBLIC SYSTEMDRIVE SYSTEMROOT TEMP TMP USERDOMAIN
USERNAME USERPROFILE WINDIR"""
_INHERITED_NAMES = frozenset([*_INHERITED_ON_POSIX.split(), *_INHERITED_ON_WINDOWS.split()])


def is_inherited(variable_name: str) -> bool:
    """Return whether Hermes passes `variable_name` to a stdio server without an `env` entry."""
    return variable_name in _INHERITED_NAMES or variable_name.startswith("XDG_")


def get_command(server: Server) -> str:
    return expand_user(str(server.effective_config["command"]).strip())


def resolve_path(server: Server, path: str) -> str:
    """Join `path` to the `cwd` of `server`. The result is relative if it depends on Hermes's working directory."""
    cwd = server.effective_config.get("cwd")
    return os.path.join(cwd if isinstance(cwd, str) else "", path)


def find_program(server: Server, host: Host, *, hermes_path: str | None = None) -> str | None:
    """Return the executable that Hermes starts for `server`. `hermes_path` replaces the PATH of `host`."""
    command = get_command(server)
    if os.path.dirname(command):
        return host.find_executable(os.path.abspath(resolve_path(server, command)), "")
    search_path = server.get_pairs("env").get("PATH", hermes_path or host.variables.get("PATH", os.defpath))
    program = host.find_executable(command, str(search_path))
    if program is None and command in ("npx", "npm", "node"):
        bundled_directory = os.path.join(host.home or get_active_home(), "node", "bin")
        directories = [bundled_directory, os.path.expanduser("~/.local/bin"), "/usr/local/bin"]
        program = host.find_executable(command, os.pathsep.join(directories))
    return program


def uses_own_launcher(server: Server) -> bool:
    """Return whether Hermes starts its own copy of the `command` of `server`, and installs it if necessary."""
    return get_command(server) in _OWN_LAUNCHERS and server.version.resolve_change(changes.OWN_LAUNCHERS)


def find_own_launcher(server: Server, host: Host) -> str | None:
    """Return the executable for `server` in Hermes's tool store, if Hermes uses that store and has installed it."""
    directories = _list_store_directories(server, host)
    return host.find_executable(get_command(server), os.pathsep.join(directories)) if directories else None


def _list_store_directories(server: Server, host: Host) -> list[str]:
    if not uses_own_launcher(server):
        return []
    default_store = os.path.join(get_root_directory(host.home or get_active_home()), "tools")
    store = host.variables.get("HERMES_RUNTIME_DIR") or default_store
    patterns = ["uv-*"] if get_command(server).startswith("uv") else ["npm-*/bin", "node-*/bin", "npm-*", "node-*"]
    return [path for pattern in patterns for path in sorted(host.find_paths(store, pattern), reverse=True)]


def build_child_environment(server: Server, host: Host, program: str) -> dict[str, str]:
    environment = {name: value for name, value in host.variables.items() if is_inherited(name)}
    if host.home and server.version.resolve_change(changes.CHILD_GETS_HOME):
        environment["HERMES_HOME"] = host.home
    for name, value in server.get_pairs("env").items():
        if not (REFERENCE.fullmatch(str(value)) and server.version.resolve_change(changes.UNSET_ENV_OMITTED)):
            environment[name] = value
    directories = [directory for directory in str(environment.get("PATH", "")).split(os.pathsep) if directory]
    directories = _list_store_directories(server, host) + directories
    if os.path.dirname(program) not in directories:
        directories.insert(0, os.path.dirname(program))
    environment["PATH"] = os.pathsep.join(directories)
    return environment


def read_shebang(program: str, host: Host) -> str | None:
    """Return the text after `#!` in `program`, "" for a script without that line, and None for other files."""
    line = host.read_first_line(program)
    if sys.platform == "win32" or line is None:
        return None
    if line.startswith("#!"):
        return line.removeprefix("#!").strip(" \t\n")
    return "" if program.endswith(SCRIPT_SUFFIXES) and "\0" not in line else None


def find_interpreter(program: str, search_path: str, host: Host) -> str | None:
    """Return the executable that the shebang of `program` selects. `/usr/bin/env` looks it up in `search_path`."""
    match = re.match(_SHEBANG, read_shebang(program, host) or "")
    return host.find_executable(match[2], search_path) if match else None


def find_missing_interpreter(shebang: str, search_path: str, host: Host) -> str | None:
    """Return the interpreter of `shebang` if it does not exist. `/usr/bin/env` looks it up in `search_path`."""
    match = re.match(_SHEBANG, shebang)
    if match is None or not (match[1] or os.path.isabs(match[2])):
        return None
    return None if host.find_executable(match[2], search_path) else match[2]
