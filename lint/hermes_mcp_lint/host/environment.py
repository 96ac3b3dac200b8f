"""The environment in which Hermes would read one config."""

import os
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.dotenv_file import DotenvFile, parse_dotenv
from hermes_mcp_lint.host.file_tree import FileTree
from hermes_mcp_lint.host.machine import Machine

OTHER_MACHINE_HELP = "if the config is for another machine, pass --no-host"
ASCII_ONLY_SUFFIXES = ("_TOKEN", "_SECRET", "_KEY")
"""Hermes removes non-ASCII characters from the variables whose names have one of these suffixes."""
_SERVER_FILE_NAME = (
    r"(?i)(?:\.?mcp(?:[_.-]?(?:servers?|config|settings))?|(?:claude_desktop_|cli-)?config|settings|hermes)"
    r"\.(?:json|ya?ml|toml)(?:\.txt)?"
)


class Host(Machine):
    """This machine, as seen from the config at `path`.

    `checks` is True for --host, False for --no-host, and None to decide by whether `path` is in a Hermes home.
    `managed_directory` is the one that the user named. `tree` supplies the `.env` files.

    Attributes:
        home: the Hermes home that contains the config, if any.
        directory: `home`, or else the config's directory, which host checks treat as the home under --host.
        managed_directory: the directory of the managed overlay, if the user named one or Hermes runs here.
        server_files: the text of each file beside a home's config whose name suggests a list of servers.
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
        super().__init__(tree or FileTree())
        self.is_off = checks is False
        self.is_forced = checks is True
        self.home = home.find_home(path) if path else None
        self.directory = self.home or (os.path.dirname(os.path.abspath(path)) if path else None)
        self.runs_hermes = self.is_forced or (self.home is not None and not self.is_off)
        self._named_managed_directory = managed_directory
        self._has_workspace = has_workspace
        self._layers: list[_Layer] = [(dict(os.environ), None)] if self.is_off else self._load_user_layers()
        self.managed_directory = managed_directory
        if self.runs_hermes and not managed_directory:
            self.managed_directory = home.get_managed_directory(_merge_layers(self._layers))
        if not self.is_off and (managed_file := self.load_dotenv(self.managed_directory, ".env")):
            self._layers.append((managed_file.values, managed_file))
        self.server_files = self._read_server_files()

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
    def dotenv(self) -> DotenvFile | None:
        """The `.env` file beside the config."""
        return self.load_dotenv(self.directory, ".env")

    def _load_user_layers(self) -> list[_Layer]:
        checkout = home.get_checkout_directory(self.home) if self.home else None
        fallback_files = [self.load_dotenv(checkout, ".env"), self.load_dotenv(self.directory, ".op.env")]
        layers: list[_Layer] = [(file.values, file) for file in fallback_files if file]
        layers.append((dict(os.environ), None))
        if self.dotenv:
            layers.append((self.dotenv.values, self.dotenv))
        return layers

    def _read_server_files(self) -> dict[str, str]:
        if self.directory is None or not (self.runs_hermes or self._has_home_layout(self.directory)):
            return {}
        contents = {}
        for name in self.list_directory(self.directory):
            if name != "config.yaml" and re.fullmatch(_SERVER_FILE_NAME, name):
                with suppress(CannotCheck):
                    content = self.tree.read_file(os.path.join(self.directory, name)) or b""
                    contents[name] = content.decode(errors="replace")
        return contents

    def _has_home_layout(self, directory: str) -> bool:
        """Return whether `directory` is a profile distribution or a copy of a Hermes home."""
        if os.path.basename(home.get_root_directory(directory)) == ".hermes":
            return True
        return any(self.is_file(os.path.join(directory, name)) for name in ("distribution.yaml", "SOUL.md"))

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
        return next(values.get(name) for values, file in self._layers if file is None)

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
            return parse_dotenv(path, content) if content else None
        except CannotCheck as error:
            return DotenvFile(path, [], error=str(error))


type _Layer = tuple[dict[str, str], DotenvFile | None]
"""Variables with their file, which is None for the process environment. A later layer overrides an earlier one."""


def _merge_layers(layers: list[_Layer]) -> dict[str, str]:
    return {name: value for values, _ in layers for name, value in values.items()}


def read_config(path: str, machine: Machine) -> dict[Any, Any]:
    """Return the values of a config that is not being checked; empty if it is not a readable mapping."""
    return parse_config(machine.read_text(path))


def parse_config(text: str) -> dict[Any, Any]:
    """Return the values of the YAML or JSON `text`; empty if it is not a mapping."""
    try:
        root = Document(Source.decode("config.yaml", text.encode())).root
    except CannotCheck:
        return {}
    values: dict[Any, Any] = root.to_value() if root else {}
    return values
