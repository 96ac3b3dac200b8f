"""Reads the toolset lists of a deployment for the rules in this package."""

from collections.abc import Iterable, Set
from typing import Any

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.toolset_resolver import parse_platform_list
from hermes_mcp_lint.hermes.toolsets import BUILT_IN
from hermes_mcp_lint.hermes.versions import VersionTracker

PLATFORM_SECTION = "platform_toolsets"
NO_MCP = "no_mcp"
SERVER_PREFIX = "mcp-"


def parse_platform_lists(deployment: Deployment, version: VersionTracker) -> dict[Any, set[str]]:
    """Return the toolset names of each platform whose list `version` reads."""
    return {
        platform: names
        for platform, value in deployment.get_platform_lists(version).items()
        if (names := parse_platform_list(value, version)) is not None
    }


def resolve_server_name(toolset: str, server_names: Set[str]) -> str | None:
    """Return the server that `toolset` names, with or without `mcp-`. A built-in name means the built-in."""
    if toolset in BUILT_IN:
        return None
    return next((name for name in (toolset, toolset.removeprefix(SERVER_PREFIX)) if name in server_names), None)


def find_named_servers(toolsets: Iterable[str], server_names: Set[str]) -> set[str]:
    return {name for toolset in toolsets if (name := resolve_server_name(toolset, server_names)) is not None}
