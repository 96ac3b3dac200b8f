"""The server behaviors whose effect depends on the Hermes version."""

from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import VERSIONS, VersionSet, format_versions
from hermes_mcp_lint.tool_lists.incompatibility import Incompatibility
from hermes_mcp_lint.tool_lists.tool_list import ConnectionFailure

MAX_PAGES = 50
_ALL_VERSIONS = VersionSet.from_releases(range(len(VERSIONS)))
_UPDATE_HELP = "update the server, or report it to its authors"

EMPTY_META = Incompatibility(
    changes.MCP_SDK_2.version_set,
    "the server rejects the empty `params._meta` that version 2 of the MCP SDK sends",
    "update the server, or start it through a stdio bridge that omits `_meta`",
)
UNKNOWN_PROTOCOL = Incompatibility(
    _ALL_VERSIONS - changes.UNKNOWN_PROTOCOL_ACCEPTED.version_set,
    "the `initialize` result has an unsupported protocol version",
    "upgrade Hermes",
)
DISCOVERY_REQUIRED = UNKNOWN_PROTOCOL._replace(version_set=_ALL_VERSIONS - changes.MCP_SDK_2.version_set)
CROSS_ORIGIN_REDIRECT = Incompatibility(
    changes.SAME_ORIGIN_REDIRECTS.version_set,
    "the server returns a redirect to another origin",
    "set `url` to the final address",
)
UNDECLARED_TOOLS = Incompatibility(
    changes.TOOLS_NEED_CAPABILITY.version_set,
    "the server has tools but does not declare the `tools` capability",
    _UPDATE_HELP,
    "Hermes registers no tool from it",
)
SECOND_PAGE = Incompatibility(
    _ALL_VERSIONS - changes.PAGINATION.version_set,
    "the tool list is paginated",
    "upgrade Hermes",
    "Hermes registers only the tools of the first page",
)
TOO_MANY_PAGES = Incompatibility(
    changes.PAGINATION.version_set,
    f"the tool list has more than {MAX_PAGES} pages",
    "configure the server to return larger pages or fewer tools",
    "Hermes omits the tools of the later pages",
)


def describe_invalid_tool(location: str) -> Incompatibility:
    """`location` is the path in a `tools/list` result that only version 2 of the SDK rejects."""
    cause = build_message(t"the tool list is malformed at `{location:output}` for version 2 of the MCP SDK")
    return Incompatibility(changes.MCP_SDK_2.version_set, cause, _UPDATE_HELP)


def convert_to_failure(incompatibility: Incompatibility) -> ConnectionFailure:
    """Return the failure for `incompatibility`, with the versions on which it occurs."""
    affected = format_versions(incompatibility.version_set)
    unaffected = format_versions(_ALL_VERSIONS - incompatibility.version_set)
    cause = build_message(incompatibility.cause, f", which fails on Hermes {affected} but not on {unaffected}")
    return ConnectionFailure(cause, incompatibility.help)
