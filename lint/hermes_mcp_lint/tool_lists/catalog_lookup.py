"""Maps a server entry to its catalog entry. The catalog is imported only for a name that occurs in its index."""

import os
from functools import cache

from hermes_mcp_lint.hermes.filters import ToolNameIndex
from hermes_mcp_lint.hermes.launchers import Package
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.tool_lists.catalog import (
    Ecosystem,
    EndpointEntry,
    PackageEntry,
    find_endpoint_entry,
    find_package_entry,
    find_program_entry,
)


def find_catalog_entry(server: Server, *, ignore_version: bool = False) -> PackageEntry | EndpointEntry | None:
    """Return the entry for the `url`, bridged URL, package, image or program of `server`.

    Unless `ignore_version` is set, the entry omits facts recorded for a newer version than the one that is pinned.
    """
    if server.remote_url:
        return find_url_entry(server.remote_url.value)
    return find_launched_entry(server, ignore_version=ignore_version)


def find_url_entry(url: str) -> EndpointEntry | None:
    """Return the entry of the endpoint at `url`."""
    parts = split_url(url)
    if parts is None or not _is_indexed(parts.hostname or ""):
        return None

    return find_endpoint_entry(url.strip())


def find_launched_entry(server: Server, *, ignore_version: bool = False) -> PackageEntry | None:
    """Return the entry of the package, image or program that `server` runs."""
    launch = server.launch
    if launch is None:
        return None
    package = launch.package
    if package is None:
        if launch.launcher not in (None, "uv run"):
            return None
        return _find_program(get_program_name((launch.target or launch.program).text))
    entry = _find_package(package.ecosystem.value, package.name, None if ignore_version else package.version)
    if entry is None:
        # npx runs an installed program of that name, if there is one.
        return _find_program(package.name) if ignore_version else None
    if launch.target and launch.target.index != package.index and not ignore_version:
        # With `--from` or `--package`, the target can be another program of the package.
        return entry if launch.target.text in (entry.name, *entry.programs) else None
    return entry


def find_entry_in_other_registry(package: Package, name: str) -> PackageEntry | None:
    """Return the PyPI entry called `name` for an unknown npm `package`, or the npm entry for an unknown PyPI one."""
    if package.ecosystem == "image" or _find_package(package.ecosystem.value, package.name):
        return None
    entry = _find_package("pypi" if package.ecosystem == "npm" else "npm", name) or _find_program(name)
    return entry if entry and entry.ecosystem != package.ecosystem else None


def _find_package(ecosystem: Ecosystem, name: str, version: str | None = None) -> PackageEntry | None:
    if not _is_indexed(name.removeprefix("docker.io/")):
        return None

    return find_package_entry(ecosystem, name, version)


def _find_program(name: str) -> PackageEntry | None:
    if not _is_indexed(name):
        return None

    return find_program_entry(name)


def _is_indexed(name: str) -> bool:
    """Return whether `name` occurs as a string in the index, which is necessary for a lookup to succeed."""
    return name in _read_index_strings()


@cache
def _read_index_strings() -> frozenset[str]:
    """Return each string in the index, and the text between them. This is faster than decoding the JSON."""
    with open(os.path.join(os.path.dirname(__file__), "catalog", "index.json"), encoding="utf-8") as file:
        return frozenset(file.read().split('"'))


def find_known_tools(server: Server) -> ToolNameIndex | None:
    """Return the tool names that the catalog records for any version of `server`."""
    entry = find_catalog_entry(server, ignore_version=True)
    return ToolNameIndex(list(entry.tools.read_only_hints)) if entry and entry.tools else None
