"""Reads the environment of the service that `hermes gateway install` creates: a systemd unit or a launchd agent."""

import os
import plistlib
import re
import shlex
from contextlib import suppress
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.machine import cache_probe

_UNIT_DIRECTORIES = ("~/.config/systemd/user", "/etc/systemd/system")
_LAUNCH_AGENT_DIRECTORY = "~/Library/LaunchAgents"


class GatewayService(NamedTuple):
    file_name: str
    variables: dict[str, str]


def find_gateway_service(host: Host) -> GatewayService | None:
    """Return the service that is named for the profile of `host.home`, if one is installed."""
    return find_profile_service(host, home.get_profile_name(host.home)) if host.home else None


@cache_probe
def find_profile_service(host: Host, profile: str) -> GatewayService | None:
    """Return the service that is named for `profile`, if one is installed for the root of `host.home`."""
    if host.home is None or not home.is_same_file(home.get_root_directory(host.home), home.get_default_home()):
        return None
    suffix = "" if profile == home.DEFAULT_PROFILE else f"-{profile}"
    for directory in _UNIT_DIRECTORIES:
        path = os.path.join(os.path.expanduser(directory), f"hermes-gateway{suffix}.service")
        if host.read_text(path):
            return GatewayService(os.path.basename(path), _read_unit_variables(path, host))
    return _read_launch_agent(os.path.expanduser(f"{_LAUNCH_AGENT_DIRECTORY}/ai.hermes.gateway{suffix}.plist"), host)


def _read_unit_variables(path: str, host: Host) -> dict[str, str]:
    """Return the `Environment=` and `EnvironmentFile=` variables of the unit at `path` and of its drop-ins."""
    paths = [path, *host.find_paths(f"{path}.d", "*.conf")]
    text = "\n".join(map(host.read_text, paths)).replace("\\\n", " ").replace("%h", os.path.expanduser("~"))
    variables = {}
    for assignments in re.findall(r"(?m)^[ \t]*Environment[ \t]*=(.*)", text):
        with suppress(ValueError):  # systemd also ignores a line with unbalanced quotes.
            for assignment in shlex.split(assignments):
                name, _, value = assignment.partition("=")
                variables[name] = value
    for file_path in re.findall(r"(?m)^[ \t]*EnvironmentFile[ \t]*=[ \t]*-?(.*)", text):
        if file := host.load_dotenv(*os.path.split(file_path.strip())):
            variables |= file.values
    return variables


def _read_launch_agent(path: str, host: Host) -> GatewayService | None:
    with suppress(ValueError, ExpatError, IndexError, AttributeError):
        match plistlib.loads(host.read_text(path).encode()):
            case {"EnvironmentVariables": dict(variables)}:
                return GatewayService(os.path.basename(path), {name: str(value) for name, value in variables.items()})
    return None
