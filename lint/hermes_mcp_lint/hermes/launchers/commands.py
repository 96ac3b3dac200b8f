"""The subcommands and option syntax of each launcher."""

from typing import NamedTuple

from hermes_mcp_lint.hermes.launchers import tables
from hermes_mcp_lint.hermes.launchers.model import Ecosystem, Launcher, OptionRole
from hermes_mcp_lint.hermes.launchers.options import Syntax


class Command(NamedTuple):
    """A launcher. `ecosystem` is that of its first operand, if the operand is a package."""

    launcher: Launcher
    syntax: Syntax
    ecosystem: Ecosystem | None = None


class CommandGroup(NamedTuple):
    """A program with `subcommands`. `syntax` describes the options before the subcommand."""

    syntax: Syntax
    subcommands: dict[str, Command | CommandGroup]


_NPM_ROLES = {
    OptionRole.PACKAGE: ("--package",),
    OptionRole.PACKAGE_SOURCE: ("--userconfig", "--globalconfig", "--npmrc-auth-file", "--replace-registry-host"),
    OptionRole.ENTRYPOINT: ("--node-options", "--script-shell", "--shell"),
    OptionRole.INLINE_CODE: ("--call", "--shell-mode"),
    OptionRole.WORKING_DIRECTORY: ("--dir", "--cwd"),
    OptionRole.PROJECT_DIRECTORY: ("--prefix",),
    OptionRole.ENV_FILE: ("--env-file",),
}
_PYPI_ROLES = {
    OptionRole.PACKAGE: ("--from", "--spec"),
    OptionRole.EXTRA_PACKAGE: ("--with", "--with-editable"),
    OptionRole.PACKAGE_SOURCE: (
        *("--index", "--default-index", "--index-url", "--extra-index-url", "--find-links", "--config-file"),
        *("--with-requirements", "--constraints", "--build-constraints", "--overrides", "--pip-args", "--path"),
    ),
    OptionRole.ENTRYPOINT: ("--python-args",),
    OptionRole.WORKING_DIRECTORY: ("--directory",),
    OptionRole.PROJECT_DIRECTORY: ("--project",),
    OptionRole.ENV_FILE: ("--env-file",),
}
_ENGINE_ROLES = {
    OptionRole.REMOTE_HOST: ("--host", "--context", "--url", "--connection"),
    OptionRole.PACKAGE_SOURCE: ("--config",),
}
_CONTAINER_ROLES = {
    OptionRole.ENTRYPOINT: ("--entrypoint", "--rootfs"),
    OptionRole.ENV_FILE: ("--env-file", "--env-from-file"),
}
_NODE_ROLES = {
    OptionRole.INLINE_CODE: ("--eval", "--print"),
    OptionRole.ENTRYPOINT: ("--require", "--import", "--experimental-loader", "--run"),
    OptionRole.ENV_FILE: ("--env-file", "--env-file-if-exists"),
}

_NPM = Syntax((tables.NPM,), _NPM_ROLES, has_negations=True)
_PNPM = Syntax((tables.PNPM,), _NPM_ROLES, has_negations=True)
_YARN = Syntax((tables.YARN,), _NPM_ROLES)
_BUN = Syntax((tables.BUNX,), _NPM_ROLES)
_UV = Syntax((tables.UV,), _PYPI_ROLES)
_PIPX = Syntax((tables.PIPX,), _PYPI_ROLES)

_NPM_EXEC = Command(
    Launcher.NPM_EXEC, Syntax((tables.NPM,), _NPM_ROLES, is_interspersed=True, has_negations=True), Ecosystem.NPM
)
_PNPM_DLX = Command(Launcher.PNPM_DLX, _PNPM, Ecosystem.NPM)
_BUNX = Command(Launcher.BUNX, _BUN, Ecosystem.NPM)
_UVX = Command(Launcher.UVX, Syntax((tables.UV, tables.UV_TOOL_RUN), _PYPI_ROLES), Ecosystem.PYPI)
_PYTHON = Command(
    Launcher.PYTHON, Syntax((tables.PYTHON,), {OptionRole.INLINE_CODE: ("-c",)}, final_options=("-c", "-m"))
)
_NODE = Command(Launcher.NODE, Syntax((tables.NODE,), _NODE_ROLES, has_negations=True))

_COMPOSE_RUN = Syntax((tables.COMPOSE_RUN,), _CONTAINER_ROLES)
_COMPOSE = CommandGroup(
    Syntax((tables.COMPOSE,), {OptionRole.PROJECT_DIRECTORY: ("--project-directory",)}),
    {"run": Command(Launcher.COMPOSE_RUN, _COMPOSE_RUN), "exec": Command(Launcher.COMPOSE_EXEC, _COMPOSE_RUN)},
)


def _build_engine(global_table: str, run_tables: tuple[str, ...]) -> CommandGroup:
    subcommands: dict[str, Command | CommandGroup] = {
        "run": Command(Launcher.CONTAINER_RUN, Syntax(run_tables, _CONTAINER_ROLES), Ecosystem.IMAGE),
        "exec": Command(Launcher.CONTAINER_EXEC, Syntax((tables.DOCKER_EXEC,), _CONTAINER_ROLES)),
    }
    syntax = Syntax((global_table,), _ENGINE_ROLES)
    return CommandGroup(syntax, {**subcommands, "container": CommandGroup(syntax, subcommands), "compose": _COMPOSE})


_DOCKER = _build_engine(tables.DOCKER, (tables.DOCKER_RUN,))

COMMANDS: dict[str, Command | CommandGroup] = {
    "npx": Command(Launcher.NPX, Syntax((tables.NPM, tables.NPX), _NPM_ROLES, has_negations=True), Ecosystem.NPM),
    "npm": CommandGroup(_NPM, {"exec": _NPM_EXEC, "x": _NPM_EXEC}),
    "pnpm": CommandGroup(_PNPM, {"dlx": _PNPM_DLX}),
    "pnpx": _PNPM_DLX,
    "pnx": _PNPM_DLX,
    "yarn": CommandGroup(_YARN, {"dlx": Command(Launcher.YARN_DLX, _YARN, Ecosystem.NPM)}),
    "bun": CommandGroup(_BUN, {"x": _BUNX}),
    "bunx": _BUNX,
    "uv": CommandGroup(
        _UV,
        {
            "run": Command(Launcher.UV_RUN, Syntax((tables.UV, tables.UV_RUN), _PYPI_ROLES)),
            "tool": CommandGroup(_UV, {"run": _UVX, "uvx": _UVX}),
        },
    ),
    "uvx": _UVX,
    "pipx": CommandGroup(_PIPX, {"run": Command(Launcher.PIPX_RUN, _PIPX, Ecosystem.PYPI)}),
    "docker": _DOCKER,
    "nerdctl": _DOCKER,
    "podman": _build_engine(tables.PODMAN, (tables.DOCKER_RUN, tables.PODMAN_RUN)),
    "docker-compose": _COMPOSE,
    "podman-compose": _COMPOSE,
    "python": _PYTHON,
    "pythonw": _PYTHON,
    "py": _PYTHON,
    "node": _NODE,
    "nodejs": _NODE,
}
