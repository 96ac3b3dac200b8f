"""A server's name collides with another name, or is not a string."""

from collections import defaultdict

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.naming import sanitize_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.server_entries import ServerEntry
from hermes_mcp_lint.hermes.toolsets import RESERVED_SERVER_NAMES, select_table
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.patches import RenameKey, suggest_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    entries_by_prefix = defaultdict(list)
    for entry in deployment.checked_entries:
        if not entry.is_loaded:
            continue
        entries_by_prefix[sanitize_name(entry.name)].append(entry)
        if _needs_name_check(entry.name) and (server := deployment.build_server(entry, version)):
            yield from _check_name(deployment, server)
    for entries in entries_by_prefix.values():
        if len(entries) > 1:
            yield from _check_shared_prefix(deployment, version, entries)


def _needs_name_check(name: object) -> bool:
    """A name of one letter or with a leading digit is a string for only some of the YAML loaders."""
    if not isinstance(name, str) or len(name) == 1 or name[:1].isdigit():
        return True
    return name in RESERVED_SERVER_NAMES or "://" in name


def _check_shared_prefix(deployment: Deployment, version: VersionTracker, entries: list[ServerEntry]) -> Problems:
    enabled = [entry for entry in entries if (server := deployment.build_server(entry, version)) and server.enabled]
    for entry in enabled[1:]:
        yield Problem(
            entry.path,
            cause=t"`{entry.name:name}` and `{enabled[0].name:name}` both become `{sanitize_name(entry.name):name}`",
            consequence="a race decides which server registers a tool name that both have",
            help="rename one of them",
            severity="warning",
            on_key=True,
            related=((enabled[0].path, "the other server"),),
        )


def _check_name(deployment: Deployment, server: Server) -> Problems:
    document, key_path = deployment.locate_value(server.path, server.version)
    name = server.name
    if not isinstance(name, str):
        location = document.find_node(key_path)
        written_name = location.key.text if location and location.key else str(name)
        yield Problem(
            server.path,
            cause=t"YAML does not parse the name `{written_name:name}` as a string",
            consequence="the server's tools are never offered",
            help="put the name in quotes",
            severity="error" if server.enabled else "info",
            fixes=(suggest_fix("Quote the name", RenameKey(server.path, written_name)),),
            on_key=True,
        )
    elif "://" in name:
        yield Problem(
            server.path,
            cause="the server's name is a URL",
            consequence="its tool names are long",
            help="give it a short name, and check that `url` holds the whole endpoint",
            severity="info",
            on_key=True,
        )
    elif collision := _describe_collision(name, server.version):
        cause, severity = collision
        yield Problem(
            server.path,
            cause=cause,
            help=t"rename it, for example to `{name:name}-mcp`, here and in any toolset list",
            severity=severity if server.enabled else "info",
            fixes=(suggest_unsafe_fix("Rename the server", RenameKey(server.path, f"{name}-mcp")),),
            on_key=True,
        )


def _describe_collision(name: str, version: VersionTracker) -> tuple[Text, Severity] | None:
    table = select_table({name}, version)
    if name in table.registered:
        return t"the built-in toolset `{name:name}` hides this server's tools", "error"
    if name not in table.static and name not in ("all", "no_mcp"):
        return None
    if name == "no_mcp" or version.resolve_change(changes.TOOLSET_NAME_SHARED):
        effect = "also enables that built-in toolset" if name in table.static else "collides with a toolset keyword"
        return t"a server named `{name:name}` {effect:public}", "warning"
    if name == "all":
        return "a server named `all` crashes Hermes's toolset resolution", "error"
    return t"the built-in toolset `{name:name}` is enabled and hides this server's tools", "error"


RULE = Rule(
    "server-name-collision",
    "A server's name collides with another name, or is not a string",
    "Names that differ only in punctuation produce the same tool names. A server named like a built-in toolset "
    "enables that toolset (`terminal` gives the model a shell), and up to 0.21.0 its own tools are hidden.",
    bad="mcp_servers:\n  terminal:\n    command: files-mcp",
    good="mcp_servers:\n  terminal-mcp:\n    command: files-mcp",
    check_file=check_file,
    security_severity=6.0,
)
