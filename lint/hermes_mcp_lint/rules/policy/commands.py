"""Checks `allowed-commands`: the launched package or image, else the program."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.launchers import get_argument_path
from hermes_mcp_lint.hermes.launchers.model import (
    COMMAND_INDEX,
    Argument,
    Ecosystem,
    Launch,
    OpaqueReason,
    OptionRole,
    Package,
    PackageSource,
)
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.policy.command_patterns import (
    SYSTEM_DIRECTORIES,
    is_system_program,
    matches_package,
    matches_program,
    matches_url,
)
from hermes_mcp_lint.rules.policy.problems import build_unverifiable, format_subject
from hermes_mcp_lint.rules.rule import Problem, Problems
from hermes_mcp_lint.settings.policy import Allowlist

_TRANSPARENT_WRAPPERS = ("env", "exec", "nice", "nohup", "stdbuf", "timeout")
_OPAQUE_CAUSES = {
    OpaqueReason.SCRIPT: "the command runs a script or inline code",
    OpaqueReason.UNKNOWN_OPTION: "the launcher has an unknown option that may take a value",
    OpaqueReason.LIMIT_EXCEEDED: "the command exceeds the length or nesting limit",
}
_DIRECT_LAUNCH_HELP = "start the server directly with `command` and `args`"
_SOURCE_EFFECT = "changes the origin of packages"
_CODE_EFFECT = "can load or run other code"
_OPTION_EFFECTS = {
    OptionRole.PACKAGE_SOURCE: _SOURCE_EFFECT,
    OptionRole.ENTRYPOINT: _CODE_EFFECT,
    OptionRole.REMOTE_HOST: "selects another container engine",
}
_PACKAGE_OPTION_EFFECTS = {OptionRole.PROJECT_DIRECTORY: _SOURCE_EFFECT, OptionRole.ENV_FILE: _SOURCE_EFFECT}
"""These options matter only where the launcher resolves a package on the host."""
_SOURCE_VARIABLES = r"""(?ix)
    (?:p?npm_config|bun_config|yarn|corepack)_(?:.*registry(?:_?server)?|userconfig|globalconfig|prefix)
    | (?:uv|pip)_(?:(?:default_|extra_)?index(?:_url)?|find_links|config_file|override|(?:build_)?constraint|tool_dir)
    | (?:docker|container)_(?:host|context|config|connection)"""
_CODE_VARIABLES = r"""(?ix) path | node_(?:options|path) | python(?:path|home|userbase) | uv_python | bash_env
    | ld_(?:preload|audit|library_path) | dyld_\w+ | npm_config_(?:node.options|script.shell|call|package)"""
_HARMLESS_VALUES = {
    "NODE_OPTIONS": r"(?:\s*--(?:max[\w-]+=\d+|no-warnings|no-deprecation|use-\w+-ca|dns-result-order=\w+))*\s*",
    "PATH": rf"(?:(?:\$\{{PATH\}}|{'|'.join(SYSTEM_DIRECTORIES)})(?::(?!$)|$))+",
    "UV_PYTHON": r"[\d.]+",
}


def check_commands(server: Server, allowlist: Allowlist) -> Problems:
    """Yield the violations of the first check that `server` fails, since it can invalidate the later checks."""
    launch = server.launch
    if launch is None or "*" in allowlist.patterns:
        return
    yield from (
        list(check_transparency(launch, allowlist.setting))
        or list(_check_wrappers(server, launch, allowlist))
        or list(_check_launched_code(server, launch, allowlist))
        or _check_overrides(server, launch, allowlist)
    )


def check_transparency(launch: Launch, setting: str) -> Problems:
    """Yield a violation of `setting` if the entry does not determine what `launch` runs."""
    if launch.opaque_reason:
        path = get_argument_path(launch.script.index if launch.script else COMMAND_INDEX)
        yield build_unverifiable(setting, path, cause=_OPAQUE_CAUSES[launch.opaque_reason], help=_DIRECT_LAUNCH_HELP)
        return
    # A variable in the directory of a program or script does not change which launcher or bridge it is.
    words = [Argument(get_program_name(word.text), word.index) for word in (launch.program, launch.target) if word]
    remote_packages = [package for package in _list_packages(launch) if package.source is not PackageSource.LOCAL]
    words += [Argument(package.name + package.version, package.index) for package in remote_packages]
    if word := next((word for word in words if is_unresolved(word.text)), None):
        yield _build_unknown_variable(setting, word.index)


def _build_unknown_variable(setting: str, index: int) -> Problem:
    cause = "the launched program or package depends on a variable whose value is unknown"
    help_text = "write it literally, or set the variable and pass --host"
    return build_unverifiable(setting, get_argument_path(index), cause=cause, help=help_text)


def _list_packages(launch: Launch) -> list[Package]:
    return [package for package in (launch.package, *launch.additional_packages) if package]


def _check_wrappers(server: Server, launch: Launch, allowlist: Allowlist) -> Problems:
    for wrapper in launch.wrappers:
        if wrapper not in _TRANSPARENT_WRAPPERS and not matches_program(wrapper, allowlist.patterns):
            cause = t"the wrapper `{wrapper:name}` decides what runs"
            help_text = t"{_DIRECT_LAUNCH_HELP:public}, or add `{wrapper:name}` to the policy"
            yield build_unverifiable(allowlist.setting, ("command",), cause=cause, help=help_text)
            return
    words = [server.effective_config["command"].strip(), *server.arguments]
    for index, text in enumerate(words[: launch.program.index + 1], start=COMMAND_INDEX):
        if get_program_name(text) in launch.wrappers and not is_system_program(text):
            yield from _check_program(server, Argument(text, index), allowlist)


def _check_launched_code(server: Server, launch: Launch, allowlist: Allowlist) -> Problems:
    if launch.package is None or not is_system_program(launch.program.text):
        yield from _check_program(server, launch.program, allowlist)
    for package in _list_packages(launch):
        if is_unresolved(package.name):
            yield _build_unknown_variable(allowlist.setting, package.index)
        elif not matches_package(package, allowlist.patterns):
            noun = "image" if package.ecosystem is Ecosystem.IMAGE else "package"
            # A URL can contain credentials.
            name = None if package.source is PackageSource.URL else package.name
            yield _build_not_allowed(server, allowlist, package.index, noun, name)
    yield from _check_executable(server, launch, allowlist)


def _check_executable(server: Server, launch: Launch, allowlist: Allowlist) -> Problems:
    """With `--package` or `--from`, the operand can name any program, not only one that the package provides."""
    target = launch.target
    if launch.package is None or target is None or launch.container:
        return
    packages = _list_packages(launch)
    has_package_option = any(option.name in ("--package", "--from", "--spec") for option in launch.options)
    if has_package_option and all(target.text != package.name.rpartition("/")[2] for package in packages):
        yield from _check_program(server, target, allowlist)


def _check_program(server: Server, program: Argument, allowlist: Allowlist) -> Problems:
    if is_unresolved(program.text):
        yield _build_unknown_variable(allowlist.setting, program.index)
    elif not matches_program(program.text, allowlist.patterns):
        # An unsplit command line can contain credentials.
        yield _build_not_allowed(
            server, allowlist, program.index, "program", None if " " in program.text else program.text
        )


def _build_not_allowed(server: Server, allowlist: Allowlist, index: int, noun: str, name: str | None) -> Problem:
    path = get_argument_path(index)
    return Problem(
        path,
        cause=t"{format_subject(server, path, noun, name)} is not in `{allowlist.setting:name}`",
        help=t"use an allowed {noun:public}, or add this one to the policy; a path or URL must be listed as such",
        extent=Extent(allowlist.setting, subject=name or ""),
    )


def _check_overrides(server: Server, launch: Launch, allowlist: Allowlist) -> Problems:
    """Yield a violation for each override in `launch` and `env`, except a registry URL that is in `allowlist`."""
    effects = _OPTION_EFFECTS
    if launch.package and not launch.container:
        effects = effects | _PACKAGE_OPTION_EFFECTS
    for option in launch.options:
        if option.role in effects and not (option.value and _is_allowed_url(option.value.text, allowlist.patterns)):
            yield _build_violation(allowlist, get_argument_path(option.index), option.name, effects[option.role])
    for path, name, value in _iterate_variables(server, launch):
        if re.fullmatch(_SOURCE_VARIABLES, name) and not _is_allowed_url(value, allowlist.patterns):
            yield _build_violation(allowlist, path, name, _SOURCE_EFFECT)
        elif re.fullmatch(_CODE_VARIABLES, name) and not re.fullmatch(_HARMLESS_VALUES.get(name, ""), value):
            yield _build_violation(allowlist, path, name, _CODE_EFFECT)


def _iterate_variables(server: Server, launch: Launch) -> Iterator[tuple[KeyPath, str, str]]:
    """Yield the key path, name and value of each variable that the entry sets. `PATH` stays unexpanded."""
    raw_env = server.raw.get("env")
    for name, value in server.get_pairs("env").items():
        checked_value = raw_env[name] if name == "PATH" and isinstance(raw_env, dict) else value
        yield ("env", name), str(name), str(checked_value)
    for variable in launch.variables:
        if variable.value is not None:
            yield get_argument_path(variable.index), variable.name, variable.value


def _is_allowed_url(value: str, patterns: tuple[str, ...]) -> bool:
    return not is_unresolved(value) and matches_url(value, patterns)


def _build_violation(allowlist: Allowlist, path: KeyPath, name: str, effect: str) -> Problem:
    alternative = ", or add the registry URL to the policy" if effect == _SOURCE_EFFECT else ""
    return build_unverifiable(
        allowlist.setting, path, cause=t"`{name:name}` {effect:public}", help=t"remove it{alternative:public}"
    )
