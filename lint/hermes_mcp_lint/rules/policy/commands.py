"""Checks `allowed-commands`: the launched package or image, else the program."""

from collections.abc import Iterator

from hermes_mcp_lint.hermes.launchers.model import (
    COMMAND_INDEX,
    Argument,
    Ecosystem,
    Launch,
    OpaqueReason,
    Package,
    PackageSource,
)
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.commands.arguments import get_argument_path
from hermes_mcp_lint.rules.policy.command_patterns import is_system_program, matches_package, matches_program
from hermes_mcp_lint.rules.policy.overrides import SETTING, check_overrides
from hermes_mcp_lint.rules.policy.violation import Violation, build_unverifiable, format_subject

_TRANSPARENT_WRAPPERS = ("env", "exec", "nice", "nohup", "stdbuf", "timeout")
_OPAQUE_CAUSES = {
    OpaqueReason.SCRIPT: "the command runs a script or inline code",
    OpaqueReason.UNKNOWN_OPTION: "the launcher has an unknown option that may take a value",
    OpaqueReason.LIMIT_EXCEEDED: "the command exceeds the length or nesting limit",
}
_DIRECT_LAUNCH_HELP = "start the server directly with `command` and `args`"


def check_commands(server: Server, patterns: tuple[str, ...]) -> Iterator[Violation]:
    """Yield the violations of the first check that `server` fails, since it can invalidate the later checks."""
    launch = server.launch
    if launch is None or "*" in patterns:
        return
    yield from (
        list(check_transparency(launch, SETTING))
        or list(_check_wrappers(server, launch, patterns))
        or list(_check_launched_code(server, launch, patterns))
        or check_overrides(server, launch, patterns)
    )


def check_transparency(launch: Launch, setting: str) -> Iterator[Violation]:
    """Yield a violation of `setting` if the entry does not determine what `launch` runs."""
    if launch.opaque_reason:
        path = get_argument_path(launch.script.index if launch.script else COMMAND_INDEX)
        yield build_unverifiable(setting, path, cause=_OPAQUE_CAUSES[launch.opaque_reason], help=_DIRECT_LAUNCH_HELP)
        return
    # A variable in the directory of a program or script does not change which launcher or bridge it is.
    words = [Argument(get_program_name(word.text), word.index) for word in (launch.program, launch.target) if word]
    words += [Argument(package.name + package.version, package.index) for package in _list_remote_packages(launch)]
    if word := next((word for word in words if is_unresolved(word.text)), None):
        yield _build_unknown_variable(setting, word.index)


def _build_unknown_variable(setting: str, index: int) -> Violation:
    return build_unverifiable(
        setting,
        get_argument_path(index),
        cause="the launched program or package depends on a variable whose value is unknown",
        help="write it literally, or set the variable and pass --host",
    )


def _list_packages(launch: Launch) -> list[Package]:
    return [package for package in (launch.package, *launch.additional_packages) if package]


def _list_remote_packages(launch: Launch) -> list[Package]:
    return [package for package in _list_packages(launch) if package.source is not PackageSource.LOCAL]


def _check_wrappers(server: Server, launch: Launch, patterns: tuple[str, ...]) -> Iterator[Violation]:
    for wrapper in launch.wrappers:
        if wrapper not in _TRANSPARENT_WRAPPERS and not matches_program(wrapper, patterns):
            yield build_unverifiable(
                SETTING,
                ("command",),
                cause=f"the wrapper `{wrapper}` decides what runs",
                help=f"{_DIRECT_LAUNCH_HELP}, or add `{wrapper}` to the policy",
            )
            return
    words = [server.effective_config["command"].strip(), *server.arguments]
    for index, text in enumerate(words[: launch.program.index + 1], start=COMMAND_INDEX):
        if get_program_name(text) in launch.wrappers and not is_system_program(text):
            yield from _check_program(server, Argument(text, index), patterns)


def _check_launched_code(server: Server, launch: Launch, patterns: tuple[str, ...]) -> Iterator[Violation]:
    if launch.package is None or not is_system_program(launch.program.text):
        yield from _check_program(server, launch.program, patterns)
    for package in _list_packages(launch):
        if is_unresolved(package.name):
            yield _build_unknown_variable(SETTING, package.index)
        elif not matches_package(package, patterns):
            noun = "image" if package.ecosystem is Ecosystem.IMAGE else "package"
            # A URL can contain credentials.
            name = None if package.source is PackageSource.URL else package.name
            yield _build_not_allowed(server, package.index, noun, name)
    yield from _check_executable(server, launch, patterns)


def _check_executable(server: Server, launch: Launch, patterns: tuple[str, ...]) -> Iterator[Violation]:
    """With `--package` or `--from`, the operand can name any program, not only one that the package provides."""
    target = launch.target
    if launch.package is None or target is None or launch.container:
        return
    packages = _list_packages(launch)
    has_package_option = any(option.name in ("--package", "--from", "--spec") for option in launch.options)
    if has_package_option and all(target.text != package.name.rpartition("/")[2] for package in packages):
        yield from _check_program(server, target, patterns)


def _check_program(server: Server, program: Argument, patterns: tuple[str, ...]) -> Iterator[Violation]:
    if is_unresolved(program.text):
        yield _build_unknown_variable(SETTING, program.index)
    elif not matches_program(program.text, patterns):
        # An unsplit command line can contain credentials.
        yield _build_not_allowed(server, program.index, "program", None if " " in program.text else program.text)


def _build_not_allowed(server: Server, index: int, noun: str, name: str | None) -> Violation:
    path = get_argument_path(index)
    subject = format_subject(server, path, noun, name) if name else f"this {noun}"
    return Violation(
        SETTING,
        path,
        cause=f"{subject} is not in `{SETTING}`",
        help=f"use an allowed {noun}, or add this one to the policy; a path or URL must be listed as such",
        subject=name or "",
    )
