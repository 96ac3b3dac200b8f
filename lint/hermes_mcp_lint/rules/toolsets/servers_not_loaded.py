"""One setting stops every server."""

import os

from hermes_mcp_lint.core.message import Text, format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.deployment.layers import has_invalid_agent_section
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.rules.toolsets.toolset_lists import PLATFORM_SECTION

_SAFE_MODE = "HERMES_SAFE_MODE"
_NO_SERVER = "Hermes loads no MCP server"


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    config = deployment.get_edited_config(version)
    if not config.entries:
        return
    for path in config.lazy_crash_paths:
        yield Problem(
            path,
            cause=t"with `lazy: true`, {format_key_path(path[2:])} or one of its items has an invalid type",
            consequence=_NO_SERVER,
            help="write `tools` as a mapping of lists and quote each item, or remove `lazy`",
            related=(((*path[:2], "lazy"), "`lazy` is set here"),),
            affects_all_servers=True,
        )
    if config.is_safe_mode and not deployment.is_partial:
        yield Problem(
            (SECTION,),
            cause=t"{_SAFE_MODE:public} is set in {_describe_origin(deployment.host)}",
            consequence=_NO_SERVER,
            help=t"unset {_SAFE_MODE:public}",
            severity="warning",
            on_key=True,
        )
    if deployment.is_complete:
        yield from _check_section_types(deployment, version)


def _describe_origin(host: Host) -> Text:
    """Name the line that sets safe mode. No finding is located in a `.env` file, whose text is never shown."""
    file = host.find_defining_file(_SAFE_MODE)
    if file is None:
        return "the environment"
    is_beside_config = os.path.dirname(file.path) == host.directory
    name = os.path.basename(file.path) if is_beside_config else file.path
    return t"{name:name}, line {file.assignments[_SAFE_MODE][-1].line}"


def _check_section_types(deployment: Deployment, version: VersionTracker) -> Problems:
    """Report the sections on which Hermes calls mapping methods before it offers any server."""
    has_invalid_agent = has_invalid_agent_section(deployment.document)
    for key in ("agent", PLATFORM_SECTION):
        node = deployment.get_edited_config(version).find_node((key,))
        value = node.to_value() if node else None
        is_loader_error = key == "agent" and has_invalid_agent
        if is_loader_error or (value and not isinstance(value, dict) and not is_unresolved(value)):
            yield Problem(
                (key,),
                cause=t"`{key:name}` is not a mapping",
                consequence=_NO_SERVER if is_loader_error else "Hermes fails to resolve the toolsets of any platform",
                help=t"write `{key:name}` as a mapping, or remove it",
                document=deployment.document if is_loader_error else None,
                on_key=True,
            )


RULE = Rule(
    "servers-not-loaded",
    "One setting stops every server",
    "Hermes fingerprints each `lazy` entry before it connects to any server, and a malformed filter makes that "
    "raise. HERMES_SAFE_MODE, and an `agent` or `platform_toolsets` that is not a mapping, also affect every server.",
    bad="mcp_servers:\n  files:\n    command: files-mcp\n    lazy: true\n    tools: [read_file]",
    good="mcp_servers:\n  files:\n    command: files-mcp\n    tools:\n      include: [read_file]",
    check_file=check_file,
)
