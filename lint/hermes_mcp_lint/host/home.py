"""Locates the Hermes home, its profiles and its files."""

import os
import sys
from collections.abc import Mapping

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import read_bytes

DEFAULT_PROFILE = "default"


def get_default_home() -> str:
    if sys.platform == "win32" and (local_app_data := os.environ.get("LOCALAPPDATA")):
        return os.path.join(local_app_data, "hermes")
    return os.path.expanduser(os.path.join("~", ".hermes"))


def get_active_home() -> str:
    """Return HERMES_HOME, or the default home if that variable is unset."""
    return os.path.expanduser(os.environ.get("HERMES_HOME", "").strip()) or get_default_home()


def get_root_directory(home: str) -> str:
    """Return `<root>` for the profile home `<root>/profiles/<name>`, and otherwise `home` itself."""
    parent = os.path.dirname(os.path.abspath(home))
    return os.path.dirname(parent) if os.path.basename(parent) == "profiles" else os.path.abspath(home)


def get_profile_name(home: str) -> str:
    parent, name = os.path.split(home)
    return name if os.path.basename(parent) == "profiles" else DEFAULT_PROFILE


def get_checkout_directory(home: str) -> str:
    """Return the directory into which the installer clones Hermes."""
    return os.path.join(get_root_directory(home), "hermes-agent")


def read_selected_profile(root: str) -> str | None:
    """Return the profile directory that `<root>/active_profile` names, or None for the default profile."""
    try:
        name = read_bytes(os.path.join(root, "active_profile")).decode("utf-8-sig").strip().lower()
    except CannotCheck, UnicodeDecodeError:
        return None
    return os.path.join(root, "profiles", name) if name not in ("", DEFAULT_PROFILE) else None


def get_active_profile() -> str:
    """Return the home that `hermes` uses without `--profile`."""
    home = get_active_home()
    profile = read_selected_profile(home)
    return profile if profile and os.path.isfile(get_config_path(profile)) else home


def get_config_path(home: str) -> str:
    return os.path.join(home, "config.yaml")


def list_homes(root: str) -> list[str]:
    """Return `root`, followed by the directories of its profiles."""
    directory = os.path.join(root, "profiles")
    names = sorted(os.listdir(directory)) if os.path.isdir(directory) and os.access(directory, os.R_OK) else []
    return [root, *(os.path.join(directory, name) for name in names)]


def list_local_configs() -> list[str]:
    """Return the config paths of the active home and its profiles."""
    return [path for path in map(get_config_path, list_homes(get_active_home())) if os.path.lexists(path)]


def find_home(path: str) -> str | None:
    """Return the Hermes home that contains `path`, or whose config is a symlink to `path`."""
    directory = os.path.dirname(os.path.abspath(path))
    for root in {get_root_directory(get_active_home()), get_default_home()}:
        if is_same_file(get_root_directory(directory), root):
            return directory
    return next((os.path.dirname(config) for config in list_local_configs() if is_same_file(config, path)), None)


def is_same_file(first_path: str, second_path: str) -> bool:
    try:
        return first_path == second_path or os.path.samefile(first_path, second_path)
    except OSError, ValueError:
        return False


def get_managed_directory(variables: Mapping[str, str] = os.environ) -> str:
    return variables.get("HERMES_MANAGED_DIR") or "/etc/hermes"


def abbreviate_path(path: str) -> str:
    """Replace the user's home directory at the start of `path` with `~`."""
    prefix = os.path.join(os.path.expanduser("~"), "")
    return os.path.join("~", path.removeprefix(prefix)) if path.startswith(prefix) else path
