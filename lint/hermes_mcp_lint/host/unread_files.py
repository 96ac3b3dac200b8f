"""Finds files in which users put servers or variables, but which Hermes does not load."""

import os
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.dotenv_file import DotenvFile
from hermes_mcp_lint.host.environment import Host, read_config
from hermes_mcp_lint.host.profile_index import find_defining_profile
from hermes_mcp_lint.host.text_files import read_optional_text

_SERVER_FILE_NAME = (
    r"(?i)(?:\.?mcp(?:[_.-]?(?:servers?|config|settings))?|(?:claude_desktop_|cli-)?config|settings|hermes)"
    r"\.(?:json|ya?ml|toml)(?:\.txt)?"
)
_SECTION_KEYS = ("mcp_servers", "mcpServers", "servers")
_DOTENV_NAMES = (".env.local", ".env.txt", ".env.production", "env", "secrets.env", "hermes.env")


def is_server_file_name(file_name: str) -> bool:
    """Return whether `file_name` suggests a config or a list of servers, as opposed to a draft or a backup."""
    return bool(re.fullmatch(_SERVER_FILE_NAME, file_name))


def iterate_unread_server_files(directory: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and the server names of each file beside the `config.yaml` in `directory`."""
    try:
        file_names = sorted(os.listdir(directory))
    except OSError:
        return
    for file_name in filter(is_server_file_name, file_names):
        path = os.path.join(directory, file_name)
        if not home.is_same_file(path, home.get_config_path(directory)):
            values = _read_toml(path) if file_name.endswith(".toml") else read_config(path)
            yield file_name, _list_server_names(values, is_server_list="mcp" in file_name.lower())


def _read_toml(path: str) -> dict[str, Any]:

    try:
        return tomllib.loads(read_optional_text(path))
    except ValueError, RecursionError:
        return {}


def _list_server_names(values: dict[Any, Any], *, is_server_list: bool) -> list[str]:
    """Return the servers in a section of `values` or, with `is_server_list`, also at its top level."""
    sections = [values.get(key) for key in _SECTION_KEYS]
    if is_server_list:
        sections.append(values)
    return [
        str(name)
        for section in sections
        if isinstance(section, dict)
        for name, entry in section.items()
        if isinstance(entry, dict) and entry.keys() & {"command", "url"}
    ]


def describe_unread_dotenv(name: str, host: Host) -> str | None:
    """Return a description of a dotenv file that sets the variable `name`, but that Hermes does not load."""
    if profile := find_defining_profile(name, host):
        return f"the `.env` of the profile `{profile}`"
    return next((description for description, file in _list_unread_dotenvs(host) if file.values.get(name)), None)


@lru_cache(maxsize=1)
def _list_unread_dotenvs(host: Host) -> list[tuple[str, DotenvFile]]:
    """Return a description and the content of each dotenv file near the config that Hermes does not load."""
    if host.directory is None:
        return []
    files = [(f"`{file_name}`", host.load_dotenv(host.directory, file_name)) for file_name in _DOTENV_NAMES]
    if host.home:
        files.append(("`~/.env`", host.load_dotenv(os.path.expanduser("~"), ".env")))
        files.append(("the `.env` of the default Hermes home", host.load_dotenv(home.get_default_home(), ".env")))
    return [(description, file) for description, file in files if file]
