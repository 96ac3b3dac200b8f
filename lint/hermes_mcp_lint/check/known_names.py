"""Lists the names that are no secret because a source other than the checked files publishes them."""

import re
from collections.abc import Iterable, Iterator

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.schema import read_schema_text
from hermes_mcp_lint.hermes.toolsets import BUILT_IN
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.secrets.free_text import FreeTextIndex
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry


def iterate_known_names(deployments: Iterable[Deployment]) -> Iterator[str]:
    """Yield the documented names, the toolset and tool names, and the printable names of the `--since` revision."""
    yield from _iterate_documented_names()
    yield from BUILT_IN
    previous_deployments: dict[Deployment, None] = {}
    for deployment in deployments:
        yield from _iterate_tool_names(deployment)
        previous_deployments |= dict.fromkeys(deployment.previous or ())
    for deployment in previous_deployments:
        yield from FreeTextIndex.from_documents(deployment.list_documents()).public_names


def _iterate_documented_names() -> Iterator[str]:
    """Yield the identifiers in the schema, and in the names and code spans of the rules' documentation."""
    rules = get_rules()
    yield from rules
    for text in (read_schema_text(), *(rule.reason for rule in rules.values())):
        for quoted_name, code_span in re.findall(r'"([\w-]+)"|`([^`]*)`', text):
            yield from re.findall(r"[\w-]+", quoted_name or code_span)


def _iterate_tool_names(deployment: Deployment) -> Iterator[str]:
    version = deployment.target.track_newest()
    for server in deployment.get_effective_config(version).list_servers(version):
        if tool_list := deployment.get_tool_list(server):
            yield from tool_list.tools
        if (entry := find_catalog_entry(server, ignore_version=True)) and entry.tools:
            yield from entry.tools.read_only_hints
