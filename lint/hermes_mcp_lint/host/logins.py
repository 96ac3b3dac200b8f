"""Reads the OAuth logins that Hermes stores in `<home>/mcp-tokens`."""

import os
import re
from typing import Any

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.hermes.defects import parse_number
from hermes_mcp_lint.host.home import DEFAULT_PROFILE, get_profile_name
from hermes_mcp_lint.host.machine import Machine

_MAX_FILE_STEM_LENGTH = 128


def _get_login_path(home: str, server_name: object, suffix: str = ".json") -> str:
    """Return the path of the tokens of `server_name` or, with another `suffix`, of a related file."""
    file_stem = re.sub(r"[^\w-]", "_", str(server_name)).strip("_")[:_MAX_FILE_STEM_LENGTH] or "default"
    return os.path.join(home, "mcp-tokens", file_stem + suffix)


def read_login(home: str, server_name: object, machine: Machine) -> dict[str, Any]:
    """Return the token response stored for `server_name`; empty if it is missing or unreadable."""
    return machine.read_json(_get_login_path(home, server_name))


def read_registration(home: str, server_name: object, machine: Machine) -> dict[str, Any]:
    """Return the OAuth client stored for `server_name`; empty if it is missing or unreadable."""
    return machine.read_json(_get_login_path(home, server_name, ".client.json"))


def format_login_command(home: str, server_name: object) -> Text:
    profile = get_profile_name(home)
    profile_option = t"" if profile == DEFAULT_PROFILE else t" -p {profile:name}"
    return t"hermes{profile_option} mcp login {server_name:name}"


def is_login_usable(login: dict[str, Any], machine: Machine) -> bool:
    """Return whether `login` authorizes a connection without a browser."""
    return bool(login.get("access_token") and (login.get("refresh_token") or not is_login_expired(login, machine)))


def is_login_expired(login: dict[str, Any], machine: Machine) -> bool:
    expires_at = parse_number(login.get("expires_at"))
    return expires_at is not None and expires_at <= machine.now.timestamp()
