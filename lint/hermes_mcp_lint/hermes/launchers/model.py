"""The result types of `parse_launch`. Every `index` is an index in `args`, or `COMMAND_INDEX`."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

COMMAND_INDEX = -1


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

    def get_options(self, role: OptionRole) -> list[Option]:
        """Return the options that have `role`."""
        return [option for option in self.options if option.role is role]
