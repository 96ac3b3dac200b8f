"""Programs, interpreters, scripts and working directories that are missing from this machine."""

import os
import re

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.launchers import SCRIPT_SUFFIXES, Launcher
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host import gateway, programs
from hermes_mcp_lint.host.environment import OTHER_MACHINE_HELP, Host
from hermes_mcp_lint.host.home import abbreviate_path
from hermes_mcp_lint.rules.environment.references import get_unverified_severity
from hermes_mcp_lint.rules.patches import SetValue, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_START_FAILURE = "the server fails to start"
_BUNDLED_LAUNCHERS = ("npx", "npm", "node", "uv", "uvx")
_VERSION_MANAGER_DIRECTORY = r"/\.?(?:nvm|fnm|fnm_multishells|volta|asdf|mise|pyenv)/"


def check_server(server: Server, deployment: Deployment) -> Problems:
    if not isinstance(server.effective_config.get("command"), str) or ("command",) in server.defects_by_path:
        return
    host = deployment.host
    command = programs.get_command(server)
    cwd = server.effective_config.get("cwd")
    if cwd and isinstance(cwd, str) and not is_unresolved(cwd) and not host.is_directory(cwd):
        yield Problem(
            ("cwd",),
            cause=t"the directory `{server.raw['cwd']}` does not exist",
            consequence=_START_FAILURE,
            help=t"correct the path; {OTHER_MACHINE_HELP:public}",
            severity="error" if os.path.isabs(cwd) else get_unverified_severity(host),
        )
        if not os.path.isabs(command) and os.path.dirname(command):
            return
    if any(map(is_unresolved, (command, cwd, server.get_pairs("env").get("PATH")))):
        return
    yield from _check_script(server, host)
    if command in _BUNDLED_LAUNCHERS and server.version.resolve_change(changes.OWN_LAUNCHERS):
        return
    if program := programs.find_program(server, host):
        yield from _check_interpreter(server, host, program)
        yield from _check_service_path(server, host, program)
    else:
        yield _describe_missing_program(server, host, command)


def _describe_missing_program(server: Server, host: Host, command: str) -> Problem:
    consequence: Text = _START_FAILURE
    help_text: Text = t"install it, or set `command` to its absolute path; {OTHER_MACHINE_HELP:public}"
    if os.path.dirname(command):
        path = programs.resolve_path(server, command)
        defect = "does not exist"
        if host.exists(path):
            defect = "is not an executable file"
            help_text = "run `chmod +x` on the file, or set `command` to its interpreter and move the path to `args`"
        is_certain = os.path.isabs(path)
    elif "PATH" in server.get_pairs("env"):
        defect = "is not on the PATH that `env` sets"
        is_certain = _has_fixed_path(server)
    else:
        defect = "is not on the linter's PATH"
        consequence = t"{_START_FAILURE:public} unless Hermes has another PATH"
        is_certain = False
    return Problem(
        ("command",),
        cause=t"`{server.raw['command']}` {defect:public}",
        consequence=consequence,
        help=help_text,
        severity="error" if is_certain else get_unverified_severity(host),
        related=() if os.path.dirname(command) else ((("env", "PATH"), "this replaces Hermes's PATH"),),
    )


def _has_fixed_path(server: Server) -> bool:
    """Return whether `env` sets a PATH that does not depend on how Hermes was started."""
    raw_paths = [text.raw for text in server.strings if text.path == ("env", "PATH")]
    return any("${" not in raw_path.replace("${HOME}", "") for raw_path in raw_paths)


def _check_interpreter(server: Server, host: Host, program: str) -> Problems:
    shebang = programs.read_shebang(program, host)
    if shebang is None:
        return
    severity: Severity = "error"
    search_path = programs.build_child_environment(server, host, program)["PATH"]
    if not shebang:
        defect = t"is a script without a `#!` line"
        help_text = "set `command` to the interpreter, and move the script's path to `args`"
    elif shebang.endswith("\r") and len(shebang.split()) == (2 if "/env " in shebang else 1):
        defect = t"has a `#!` line that ends in a carriage return"
        help_text = "convert the script to LF line endings"
    elif interpreter := programs.find_missing_interpreter(shebang, search_path, host):
        defect = t"requires the interpreter `{abbreviate_path(interpreter):output}`, which was not found"
        help_text = "reinstall the program, or install the interpreter"
        if not os.path.isabs(interpreter):
            help_text = "install the interpreter, or add its directory to `env.PATH`"
            severity = "error" if _has_fixed_path(server) else get_unverified_severity(host)
    else:
        return
    yield Problem(
        ("command",),
        cause=t"`{server.raw['command']}` {defect}",
        consequence=_START_FAILURE,
        help=help_text,
        severity=severity,
    )


def _check_service_path(server: Server, host: Host, program: str) -> Problems:
    """Report a `program` that is found only through the PATH of the linter's process."""
    if host.home is None or os.name == "nt":
        return
    if gateway.is_secondary_profile(host, server.version):
        # The gateway ignores PATH in a named profile's `.env`.
        path_file = host.find_defining_file("PATH")
        if "PATH" in gateway.read_root_variables(host) or path_file not in (None, host.dotenv):
            return
    elif host.find_defining_file("PATH"):
        return
    service = gateway.find_serving_service(host, server.version)
    service_path = service.variables.get("PATH", programs.SYSTEM_PATH) if service else programs.SYSTEM_PATH
    service_program = programs.find_program(server, host, hermes_path=service_path)
    scope = t"the PATH of `{service.file_name:name}`" if service else t"the default PATH of a service"
    if service_program is None:
        defect = t"is on this shell's PATH but not on {scope}"
        consequence = t"{_START_FAILURE:public} in the gateway" if service else t"a gateway service may not find it"
    elif re.search(_VERSION_MANAGER_DIRECTORY, program) and not host.is_same_file(program, service_program):
        defect = t"comes from a version manager whose directory is not on {scope}"
        consequence = t"a gateway service runs another installation"
    else:
        return
    absolute_path = abbreviate_path(os.path.abspath(program))
    yield Problem(
        ("command",),
        cause=t"`{server.raw['command']}` {defect}",
        consequence=consequence,
        help=t"write `command: {absolute_path:output}`",
        severity="warning" if service and service_program is None else "info",
        fixes=(suggest_unsafe_fix("Use the absolute path", SetValue(("command",), absolute_path)),),
    )


def _check_script(server: Server, host: Host) -> Problems:
    """Report the absolute path of a Python or Node.js script that does not exist."""
    launch = server.launch
    if not launch or launch.launcher not in (Launcher.PYTHON, Launcher.NODE) or launch.wrappers or launch.is_opaque:
        return
    if launch.target is None or not launch.target.text.endswith(SCRIPT_SUFFIXES) or is_unresolved(launch.target.text):
        return
    path = programs.resolve_path(server, launch.target.text)
    if os.path.isabs(path) and not host.exists(path):
        yield Problem(
            ("args", launch.target.index),
            cause=t"the script in `args[{launch.target.index}]` does not exist",
            consequence=_START_FAILURE,
            help=t"correct the path, or build the server; {OTHER_MACHINE_HELP:public}",
            severity="warning",
        )


RULE = Rule(
    "command-not-found",
    "The program, its interpreter, its script or its `cwd` is not on this machine",
    "The program is looked up with the server's PATH and `cwd`, and with the PATH of the gateway service, which does "
    "not read shell start-up files. The rule runs for a file in a Hermes home, where a result that depends on the "
    "linter's own PATH is info, and for any file with `--host`.",
    bad="command: /opt/files/bin/files-mcp",
    good="command: files-mcp",
    check_server=check_server,
    supersedes=("relative-path",),
    requires=Requirement.HOST,
)
