"""Maps a server entry to its catalog entry."""

from hermes_mcp_lint.hermes.filters import ToolNameIndex
from hermes_mcp_lint.hermes.launchers import Package
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.tool_lists.catalog import (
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
        return find_program_entry(get_program_name((launch.target or launch.program).text))
    entry = find_package_entry(package.ecosystem.value, package.name, None if ignore_version else package.version)
    if entry is None:
        # npx runs an installed program of that name, if there is one.
        return find_program_entry(package.name) if ignore_version else None
    if launch.target and launch.target.index != package.index and not ignore_version:
        # With `--from` or `--package`, the target can be another program of the package.
        return entry if launch.target.text in (entry.name, *entry.programs) else None
    return entry


def find_entry_in_other_registry(package: Package, name: str) -> PackageEntry | None:
    """Return the PyPI entry called `name` for an unknown npm `package`, or the npm entry for an unknown PyPI one."""
    if package.ecosystem == "image" or find_package_entry(package.ecosystem.value, package.name):
        return None
    entry = find_package_entry("pypi" if package.ecosystem == "npm" else "npm", name) or find_program_entry(name)
    return entry if entry and entry.ecosystem != package.ecosystem else None


def find_known_tools(server: Server) -> ToolNameIndex | None:
    """Return the tool names that the catalog records for any version of `server`."""
    entry = find_catalog_entry(server, ignore_version=True)
    return ToolNameIndex(list(entry.tools.read_only_hints)) if entry and entry.tools else None
