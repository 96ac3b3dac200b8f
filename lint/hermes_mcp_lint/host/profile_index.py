"""Finds the profile whose `.env` sets a variable, reading each `.env` once for all configs of a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.machine import cache_probe

type _ProfileIndex = dict[str, list[str]]
"""For each variable name, the homes whose `.env` gives it a non-empty value."""

_shared_indexes: ContextVar[dict[tuple[str, type, bool], _ProfileIndex]] = ContextVar("shared_indexes")


@contextmanager
def share_profile_indexes() -> Iterator[None]:
    """Share one index per root directory until exit. Outside this block, each `Host` reads the files again."""
    with _shared_indexes.set({}):
        yield


def find_defining_profile(name: str, host: Host) -> str | None:
    """Return the name of a profile, other than that of `host`, whose `.env` sets the variable `name`."""
    if host.directory is None:
        return None
    for directory in _get_index(host, home.get_root_directory(host.directory)).get(name, ()):
        if not home.is_same_file(directory, host.directory):
            return home.get_profile_name(directory)
    return None


@cache_probe
def _get_index(host: Host, root: str) -> _ProfileIndex:
    indexes = _shared_indexes.get({})
    # The tree's type selects the disk or a git revision; `runs_hermes` decides which symlinks are followed.
    key = root, type(host.tree), host.runs_hermes
    if key not in indexes:
        indexes[key] = _build_index(host, root)
    return indexes[key]


def _build_index(host: Host, root: str) -> _ProfileIndex:
    index: _ProfileIndex = {}
    host.tree.watch_path(os.path.join(root, "profiles"))
    for directory in home.list_homes(root):
        file = host.load_dotenv(directory, ".env")
        for name, value in file.values.items() if file else ():
            if value:
                index.setdefault(name, []).append(directory)
    return index
