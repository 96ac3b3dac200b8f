"""The environment in which Hermes would read one config."""

import os
from functools import cached_property
from typing import Any

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import read_bytes
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.dotenv_file import DotenvFile, parse_dotenv
from hermes_mcp_lint.host.file_tree import FileTree

OTHER_MACHINE_HELP = "if the config is for another machine, pass --no-host"
ASCII_ONLY_SUFFIXES = ("_TOKEN", "_SECRET", "_KEY")
"""Hermes removes non-ASCII characters from the variables whose names have one of these suffixes."""


class Host:
    """This machine, as seen from the config at `path`.

    `checks` is True for --host, False for --no-host, and None to decide by whether `path` is in a Hermes home.
    `managed_directory` is the one that the user named. `tree` supplies the `.env` files.

    Attributes:
        home: the Hermes home that contains the config, if any.
        directory: `home`, or else the config's directory, which host checks treat as the home under --host.
    """

    def __init__(
        self,
        path: str | None,
        *,
        checks: bool | None = None,
        managed_directory: str | None = None,
        tree: FileTree | None = None,
        has_workspace: bool = False,
    ) -> None:
        self.is_off = checks is False
        self.is_forced = checks is True
        self.home = home.find_home(path) if path else None
        self.directory = self.home or (os.path.dirname(os.path.abspath(path)) if path else None)
        self.runs_hermes = self.is_forced or (self.home is not None and not self.is_off)
        self._named_managed_directory = managed_directory
        self.tree = tree or FileTree()
        self._has_workspace = has_workspace

    def derive_for_connecting(self, path: str | None) -> Host:
        """Return a host whose variables are known even under --no-host, since the servers start on this machine."""
        return Host(
            path,
            checks=self.is_forced or None,
            managed_directory=self._named_managed_directory,
            tree=self.tree,
            has_workspace=True,
        )

    @cached_property
    def managed_directory(self) -> str | None:
        """The directory of the managed overlay, if the user named one or Hermes runs on this machine."""
        if self._named_managed_directory or not self.runs_hermes:
            return self._named_managed_directory
        return home.get_managed_directory(_merge_layers(self._user_layers))

    @cached_property
    def dotenv(self) -> DotenvFile | None:
        """The `.env` file beside the config."""
        return self.load_dotenv(self.directory, ".env")

    @cached_property
    def _user_layers(self) -> list[_Layer]:
        checkout = home.get_checkout_directory(self.home) if self.home else None
        fallback_files = [self.load_dotenv(checkout, ".env"), self.load_dotenv(self.directory, ".op.env")]
        layers: list[_Layer] = [(file.values, file) for file in fallback_files if file]
        layers.append((dict(os.environ), None))
        if self.dotenv:
            layers.append((self.dotenv.values, self.dotenv))
        return layers

    @cached_property
    def _layers(self) -> list[_Layer]:
        managed_file = self.load_dotenv(self.managed_directory, ".env")
        return [*self._user_layers, (managed_file.values, managed_file)] if managed_file else self._user_layers

    @cached_property
    def raw_variables(self) -> dict[str, str]:
        """The process environment merged with the `.env` files, before Hermes sanitizes credentials."""
        return _merge_layers(self._layers)

    @cached_property
    def variables(self) -> dict[str, str]:
        """The environment of the Hermes process."""
        return {
            name: value.encode("ascii", "ignore").decode() if name.endswith(ASCII_ONLY_SUFFIXES) else value
            for name, value in self.raw_variables.items()
        }

    def get_variable(self, name: str) -> str | None:
        """Return the value of `${name}`, or None if it is unset or unknown."""
        if self.is_off:
            return None
        if name == "userHome":
            return os.path.expanduser("~")
        if name in ("/", "pathSeparator"):
            return os.sep
        if name in ("workspaceFolder", "workspaceFolderBasename") and self._has_workspace:
            return os.getcwd() if name == "workspaceFolder" else os.path.basename(os.getcwd())
        if name == "HERMES_HOME" and self.home:
            return self.variables.get(name, self.home)
        return self.variables.get(name)

    @cached_property
    def bom_variable(self) -> str | None:
        """The variable whose only source is the assignment that follows the byte-order mark of `.env`."""
        if self.is_off or not (self.dotenv and self.dotenv.has_bom):
            return None
        for name, assignments in self.dotenv.assignments.items():
            is_only_source = self.find_defining_file(name) is self.dotenv and self.get_process_variable(name) is None
            if assignments[-1].line == 1 and is_only_source:
                return name
        return None

    def get_process_variable(self, name: str) -> str | None:
        """Return the value of `name` in the process environment, which a `.env` file may override."""
        return next(values.get(name) for values, file in self._user_layers if file is None)

    def find_defining_file(self, name: str) -> DotenvFile | None:
        """Return the file that decides the variable `name`; None if the process environment does, or it is unset."""
        return next((file for values, file in reversed(self._layers) if name in values), None)

    def load_dotenv(self, directory: str | None, file_name: str) -> DotenvFile | None:
        """Return the parsed `file_name` in `directory`, or None if it is missing or empty."""
        if directory is None:
            return None
        path = os.path.join(directory, file_name)
        try:
            content = self.tree.read_file(path)
            if not content:
                return None

            return parse_dotenv(path, content)
        except CannotCheck as error:
            return DotenvFile(path, [], error=str(error))


type _Layer = tuple[dict[str, str], DotenvFile | None]
"""Variables with their file, which is None for the process environment. A later layer overrides an earlier one."""


def _merge_layers(layers: list[_Layer]) -> dict[str, str]:
    return {name: value for values, _ in layers for name, value in values.items()}


def read_config(path: str) -> dict[Any, Any]:
    """Return the values of a YAML or JSON file that is not being checked; empty if it is not a readable mapping."""
    try:
        root = Document(Source.decode(path, read_bytes(path))).root
    except CannotCheck:
        return {}
    values: dict[Any, Any] = root.to_value() if root else {}
    return values
