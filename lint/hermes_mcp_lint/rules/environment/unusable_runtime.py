"""Programs that exist, but whose runtime cannot start the server."""

import os
import re
from itertools import islice

from hermes_mcp_lint.core.files import iterate_ancestors
from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import JAVASCRIPT_SUFFIXES, Launch, Launcher, get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host import programs
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.home import abbreviate_path
from hermes_mcp_lint.host.install import find_site_entries, lacks_package
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_MAX_PROJECT_DEPTH = 4
_JAVASCRIPT_RUNTIMES = ("node", "bun", "deno")
_SDK_IMPORT = r"(?m)^(?:from|import) +(mcp|fastmcp)\b"


def check_server(server: Server, deployment: Deployment) -> Problems:
    host = deployment.host
    launch = server.launch
    if launch is None or server.defects:
        return
    yield from _check_wsl_directory(server, host)
    if launch.wrappers or launch.is_opaque or any("\0" in text.value for text in server.strings):
        return
    if launch.launcher is None:
        yield from _check_desktop_application(server, launch)
    elif launch.launcher is Launcher.PYTHON and launch.target and "PYTHONPATH" not in server.get_pairs("env"):
        script = programs.resolve_path(server, launch.target.text)
        if os.path.isabs(script):
            yield from _check_python_environment(server, host, script)


def _build_problem(cause: Text, consequence: str, help_text: Text, *, is_certain: bool = False) -> Problem:
    return Problem(
        ("command",),
        cause=cause,
        consequence=consequence,
        help=help_text,
        severity="warning" if is_certain else "info",
    )


def _check_wsl_directory(server: Server, host: Host) -> Problems:
    is_cmd = os.path.basename(programs.get_command(server)).lower() == "cmd.exe"
    if is_cmd and "WSL_DISTRO_NAME" in host.variables and not server.effective_config.get("cwd"):
        yield _build_problem(
            "under WSL, `cmd.exe` prints a warning about UNC paths when it starts in a Linux directory",
            "the connection can fail",
            "set `cwd` to a Windows directory such as /mnt/c, or start Hermes in one",
        )


def _check_desktop_application(server: Server, launch: Launch) -> Problems:
    program = launch.program.text
    if ".app/Contents/MacOS/" not in program or get_program_name(program) in _JAVASCRIPT_RUNTIMES:
        return
    has_script = any(argument.endswith(JAVASCRIPT_SUFFIXES) for argument in server.arguments[:1])
    if has_script and "ELECTRON_RUN_AS_NODE" not in server.get_pairs("env"):
        yield _build_problem(
            "`command` is a desktop application, but its first argument is a JavaScript file",
            "an Electron application opens its window instead of running the script",
            'set `command` to node, or add `ELECTRON_RUN_AS_NODE: "1"` to `env`',
        )


def _list_project_directories(script: str, host: Host) -> list[str]:
    """Return the nearest directories that contain `script`, up to but excluding the user's home directory."""
    ancestors = list(islice(iterate_ancestors(os.path.dirname(script)), _MAX_PROJECT_DEPTH))
    user_home = host.expand_user("~")
    return ancestors[: ancestors.index(user_home)] if user_home in ancestors else ancestors


def _check_python_environment(server: Server, host: Host, script: str) -> Problems:
    interpreter = programs.find_program(server, host)
    sdk_import = re.search(_SDK_IMPORT, host.read_text(script))
    if interpreter is None or sdk_import is None:
        return
    package = sdk_import[1]
    prefix = os.path.dirname(os.path.dirname(interpreter))
    if find_site_entries(prefix, package, host):
        return
    candidates = [
        os.path.join(path, name) for path in _list_project_directories(script, host) for name in (".venv", "venv")
    ]
    project_prefix = next((path for path in candidates if find_site_entries(path, package, host)), None)
    is_absolute = os.path.isabs(programs.get_command(server))
    if project_prefix:
        project_interpreter = abbreviate_path(os.path.join(project_prefix, "bin", "python"))
        yield _build_problem(
            t"the script's project has `{package:public}` in a virtual environment, "
            t"but `command` is another interpreter",
            "the import fails unless that interpreter also has the package",
            t"write `command: {project_interpreter:output}`",
        )
    elif is_absolute and host.exists(os.path.join(prefix, "pyvenv.cfg")) and lacks_package(prefix, package, host):
        yield _build_problem(
            t"the script imports `{package:public}`, which the virtual environment of `command` lacks",
            "the server exits at start-up",
            t"install `{package:public}` into {abbreviate_path(prefix):output}",
            is_certain=True,
        )


RULE = Rule(
    "unusable-runtime",
    "The program exists, but cannot run the server on this machine",
    "The rule reports a Python interpreter outside the script's virtual environment, a virtual environment without "
    "the MCP package that the script imports, a desktop application used as Node.js, and `cmd.exe` in a Linux "
    "directory under WSL.",
    bad="command: cmd.exe\nargs: [/c, files-mcp]",
    good="command: files-mcp",
    check_server=check_server,
    requires=Requirement.HOST,
    example_files=((".env", "WSL_DISTRO_NAME=Ubuntu\n"),),
)
