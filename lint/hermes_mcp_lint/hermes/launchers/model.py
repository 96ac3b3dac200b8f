"""The result types of `parse_launch`. Every `index` is an index in `args`, or `COMMAND_INDEX`."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

COMMAND_INDEX = -1
JAVASCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
SCRIPT_SUFFIXES = (*JAVASCRIPT_SUFFIXES, ".ts", ".py", ".sh", ".jar", ".rb", ".php", ".dll")
"""The suffixes of files that an interpreter or a runtime executes."""

_PATH_OPTIONS = ("--directory", "--project", "--project-directory", "--env-file", "--prefix", "--file", "--chdir")


class Launcher(StrEnum):
    """A tool that runs a package, image, module or script. Aliases share a member: `bun x` is `BUNX`."""

    NPX = "npx"
    NPM_EXEC = "npm exec"
    PNPM_DLX = "pnpm dlx"
    YARN_DLX = "yarn dlx"
    BUNX = "bunx"
    UVX = "uvx"
    UV_RUN = "uv run"
    PIPX_RUN = "pipx run"
    CONTAINER_RUN = "docker run"
    CONTAINER_EXEC = "docker exec"
    COMPOSE_RUN = "docker compose run"
    COMPOSE_EXEC = "docker compose exec"
    PYTHON = "python"
    NODE = "node"


NPM_LAUNCHERS = (Launcher.NPX, Launcher.NPM_EXEC, Launcher.PNPM_DLX, Launcher.YARN_DLX, Launcher.BUNX)
PYPI_LAUNCHERS = (Launcher.UVX, Launcher.PIPX_RUN)
ENGINE_LAUNCHERS = (Launcher.CONTAINER_RUN, Launcher.CONTAINER_EXEC)
COMPOSE_LAUNCHERS = (Launcher.COMPOSE_RUN, Launcher.COMPOSE_EXEC)


class Ecosystem(StrEnum):
    NPM = "npm"
    PYPI = "pypi"
    IMAGE = "image"


class PackageSource(Enum):
    REGISTRY = auto()
    URL = auto()
    LOCAL = auto()


class OptionRole(Enum):
    """What an option does, for the options that affect which code runs, or its environment."""

    PACKAGE = auto()
    EXTRA_PACKAGE = auto()
    PACKAGE_SOURCE = auto()
    """Names a registry, an index, or a file or option string that can select packages or their origin."""
    ENTRYPOINT = auto()
    """Replaces the executable, or loads other code before it."""
    INLINE_CODE = auto()
    REMOTE_HOST = auto()
    WORKING_DIRECTORY = auto()
    PROJECT_DIRECTORY = auto()
    ENV_FILE = auto()


class OpaqueReason(Enum):
    """Why `command` and `args` do not determine what runs."""

    SCRIPT = auto()
    """Inline code, a shell script that is not one simple command, or a command line given to a bridge."""
    UNKNOWN_OPTION = auto()
    """An unknown option may take the next argument as its value, or abbreviates a known option."""
    LIMIT_EXCEEDED = auto()


class Argument(NamedTuple):
    """A word. `text` is only a part of `args[index]` if it comes from a script or from `--option=value`."""

    text: str
    index: int  # type: ignore[assignment]


class Option(NamedTuple):
    tool: str
    """The name of the wrapper or launcher program that receives the option."""
    name: str
    """The canonical spelling: `--env` for `-e`."""
    index: int  # type: ignore[assignment]
    value: Argument | None = None
    role: OptionRole | None = None
    is_known: bool = True
    """Whether the option table of `tool` lists the option."""


class Package(NamedTuple):
    ecosystem: Ecosystem
    name: str
    """Without version and extras; normalized for PyPI. For another `source`, the URL (with any credential) or path."""
    version: str
    """An exact version, range, tag, digest or git reference; empty if none is given."""
    is_pinned: bool
    index: int  # type: ignore[assignment]
    source: PackageSource = PackageSource.REGISTRY


class Variable(NamedTuple):
    name: str
    value: str | None
    """`None` if the variable is forwarded by name, as in `-e NAME`."""
    index: int  # type: ignore[assignment]
    is_for_container: bool = False


class Container(NamedTuple):
    is_interactive: bool
    has_tty: bool
    is_detached: bool
    subcommand_index: int
    """The index of `run` or `exec`; an option can be inserted after it."""
    inherits_environment: bool = False


class Launch(NamedTuple):
    program: Argument
    """The executable that `wrappers` start, or the last wrapper if its command is unknown."""
    server_arguments: tuple[Argument, ...] = ()
    wrappers: tuple[str, ...] = ()
    launcher: Launcher | None = None
    """The outermost launcher."""
    target: Argument | None = None
    """What the innermost launcher or shell runs: a package, executable, file, module, image, container or service."""
    package: Package | None = None
    additional_packages: tuple[Package, ...] = ()
    options: tuple[Option, ...] = ()
    """The options of the wrappers and launchers, in order."""
    variables: tuple[Variable, ...] = ()
    container: Container | None = None
    bridge: str | None = None
    """The name of the bridge program, such as `mcp-remote`."""
    bridged_url: Argument | None = None
    ssh_destination: Argument | None = None
    script: Argument | None = None
    """The first argument that a shell or interpreter evaluates, and in which it expands its own variables."""
    opaque_reason: OpaqueReason | None = None

    @property
    def is_opaque(self) -> bool:
        return self.opaque_reason is not None

    @property
    def has_unknown_option(self) -> bool:
        return self.opaque_reason is OpaqueReason.UNKNOWN_OPTION

    @property
    def is_remote(self) -> bool:
        """Whether `ssh` or `wsl` runs the server on another system."""
        return "ssh" in self.wrappers or "wsl" in self.wrappers

    @property
    def working_directory(self) -> Argument | None:
        """The value of the last option that changes the working directory outside a container."""
        options = self.get_options(OptionRole.WORKING_DIRECTORY)
        return options[-1].value if options else None

    @property
    def argument_texts(self) -> list[str]:
        """The arguments that the server receives."""
        return [argument.text for argument in self.server_arguments]

    @property
    def has_env_file(self) -> bool:
        """Whether a launcher or the server receives variables from a file or from Podman's secret store."""
        if any(option.role is OptionRole.ENV_FILE or option.name == "--secret" for option in self.options):
            return True
        return any(text.startswith(("--env-file", "--env-from-file")) for text in self.argument_texts)

    @property
    def inherits_entry_environment(self) -> bool:
        """Whether no wrapper can add variables that the entry does not show."""
        return all(wrapper in ("env", "cmd") for wrapper in self.wrappers)

    @property
    def runs_on_host(self) -> bool:
        """Whether the server sees the file system and the user account of the Hermes process."""
        return self.container is None and all(wrapper in ("env", "sh", "bash", "exec") for wrapper in self.wrappers)

    @property
    def relative_paths(self) -> list[Argument]:
        """The words that are resolved against the directory in which the command starts."""
        program = self.program.text
        paths = [self.program] if is_relative_path(program) and "/" in program and " " not in program else []
        working_directory = self.working_directory
        for _, name, _, value, role, _ in self.options:
            is_path = name in _PATH_OPTIONS or role is OptionRole.WORKING_DIRECTORY
            if value and (has_dot_prefix(value.text) or (is_path and is_relative_path(value.text))):
                paths.append(value)
            if value and value == working_directory:
                return paths
        if self.container or (self.is_opaque and self.script):
            return paths
        for argument in filter(None, (self.target, *self.server_arguments)):
            text = argument.text
            is_package = self.package is not None and argument.index == self.package.index
            is_script = text.endswith(SCRIPT_SUFFIXES) and is_relative_path(text) and " " not in text
            if (is_script and not is_package) or has_dot_prefix(text):
                paths.append(argument)
        return paths

    @property
    def depends_on_working_directory(self) -> bool:
        """Whether a path, module or project is resolved against the directory in which the command starts."""
        if self.ssh_destination:
            return False
        if self.relative_paths:
            return True
        if self.working_directory:
            return False
        option_names = {option.name for option in self.options}
        if self.container:
            return self.launcher in COMPOSE_LAUNCHERS and not option_names & {"--file", "--project-directory"}
        if self.launcher is Launcher.UV_RUN and not self.get_options(OptionRole.PROJECT_DIRECTORY):
            return True
        return "-m" in option_names or (self.target is None and self.argument_texts[:1] == ["run"])

    def get_options(self, role: OptionRole) -> list[Option]:
        """Return the options that have `role`."""
        return [option for option in self.options if option.role is role]


def get_argument_path(index: int) -> tuple[str | int, ...]:
    """Return the key path, relative to the entry, of the word at `index`."""
    return ("command",) if index == COMMAND_INDEX else ("args", index)


def is_relative_path(path: str) -> bool:
    """Return whether `path` is not absolute, and no URL, option, placeholder or variable reference."""
    return bool(path) and not path.startswith(("/", "\\", "~", "$", "%", "<", "{", "-", "@")) and ":" not in path


def has_dot_prefix(text: str) -> bool:
    """Return whether `text`, or the value of `--option=value`, is explicitly relative."""
    value = text.partition("=")[2] if text.startswith("-") else text
    return value in (".", "..") or value.startswith(("./", "../", ".\\", "..\\"))
