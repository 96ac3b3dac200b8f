"""Determines whether HERMES_HOME, `active_profile` or the gateway service selects another home."""

import os
from enum import Enum, auto
from typing import NamedTuple

from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.environment import Host, read_config
from hermes_mcp_lint.host.services import find_gateway_service


class Selector(Enum):
    VARIABLE = auto()
    ACTIVE_PROFILE = auto()
    SERVICE = auto()


class SelectedHome(NamedTuple):
    selector: Selector
    directory: str


def find_other_selected_home(host: Host) -> SelectedHome | None:
    """Return the home that Hermes uses instead of the root home `host.directory`.

    Returns None for a profile of the active root, since `--profile` can select it.
    """
    if host.directory is None:
        return None
    root = home.get_root_directory(host.directory)
    active_home = home.get_active_home()
    if host.home and not home.is_same_file(home.get_root_directory(active_home), root):
        return SelectedHome(Selector.VARIABLE, active_home)
    if home.get_profile_name(host.directory) != home.DEFAULT_PROFILE:
        return None
    if host.home and not home.is_same_file(active_home, root):
        return SelectedHome(Selector.VARIABLE, active_home)
    host.tree.watch_path(os.path.join(root, "active_profile"))
    if profile := home.read_selected_profile(root):
        return SelectedHome(Selector.ACTIVE_PROFILE, profile)
    service = find_gateway_service(host)
    service_home = service.variables.get("HERMES_HOME") if service else None
    if service_home and not home.is_same_file(service_home, root):
        return SelectedHome(Selector.SERVICE, service_home)
    return None


def read_server_names(directory: str, host: Host) -> list[str]:
    """Return the names of the servers in the config of the home `directory`."""
    servers = read_config(home.get_config_path(directory), host).get("mcp_servers")
    return [str(name) for name in servers] if isinstance(servers, dict) else []
