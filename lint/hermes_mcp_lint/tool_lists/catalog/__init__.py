"""Recorded facts about well-known MCP servers, each with its source. Nothing is read until the first lookup."""

from hermes_mcp_lint.tool_lists.catalog.loader import (
    find_endpoint_entry,
    find_package_entry,
    find_program_entry,
    is_directory_page,
)
from hermes_mcp_lint.tool_lists.catalog.models import (
    Authentication,
    Deprecation,
    Ecosystem,
    EndpointEntry,
    PackageEntry,
    RequiredVariable,
    SourceKind,
    Transport,
)

__all__ = [
    "Authentication",
    "Deprecation",
    "Ecosystem",
    "EndpointEntry",
    "PackageEntry",
    "RequiredVariable",
    "SourceKind",
    "Transport",
    "find_endpoint_entry",
    "find_package_entry",
    "find_program_entry",
    "is_directory_page",
]
