"""`compute_access`: what an effective config grants on one Hermes version."""

from collections.abc import Iterable, Mapping
from typing import Any

from hermes_mcp_lint.access.glob_sets import ToolNameSet
from hermes_mcp_lint.access.model import CRON_PLATFORM, Access, OpaqueInputs, ServerAccess, ToolListLookup, ToolsetLists
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.deployment import EffectiveConfig, ServerState, StatusReason, resolve_deployment
from hermes_mcp_lint.hermes.filters import ToolNameIndex
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.toolset_resolver import parse_disabled_toolsets, parse_platform_list
from hermes_mcp_lint.hermes.toolsets import parse_toolset_names
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import REFERENCE, is_unresolved, parse_variable_name
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_STDIO_KEYS = ("command", "args", "cwd")
_HTTP_KEYS = ("url", "client_cert", "identity_header")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_OAUTH_KEYS = ("client_id", "scope", "redirect_uri", "redirect_host")


def compute_access(
    config: EffectiveConfig,
    version: VersionTracker,
    get_tool_list: ToolListLookup = lambda _: None,
    *,
    extra_platforms: Iterable[str] = (),
    assume_started: bool = False,
) -> Access:
    """Return what `config` grants on `version`, which is narrowed to the versions that agree.

    With `assume_started`, a server that fails to start counts as running, and its connection settings are
    taken as written, including keys that `version` ignores.
    """
    extra_platforms = tuple(extra_platforms)
    servers = {
        str(server.name): compute_server_access(config, server, get_tool_list(server), assume_started=assume_started)
        for server in config.list_servers(version)
    }
    running_names = {name for name, access in servers.items() if access.is_running}
    empty_names = {name for name, access in servers.items() if f"mcp-{name}" in servers and _is_empty(config, access)}
    toolset_lists = read_toolset_lists(config, version)
    selected = config.list_platforms(version, (*extra_platforms, CRON_PLATFORM), empty_servers=empty_names)
    platforms = {platform: names & running_names for platform, names in selected.items()}
    cron_servers = platforms[CRON_PLATFORM]
    if CRON_PLATFORM not in extra_platforms and not config.find_node(("platform_toolsets", CRON_PLATFORM)):
        del platforms[CRON_PLATFORM]

    def assign_variables(values: Mapping[str, str]) -> Access:
        inputs = config.inputs._replace(lookup=lambda name: config.inputs.lookup(name) or values.get(name))
        assigned_config = resolve_deployment(inputs, version)
        return compute_access(
            assigned_config, version, get_tool_list, extra_platforms=extra_platforms, assume_started=assume_started
        )

    unknown_switches: dict[str, tuple[str, str]] = {}
    for access in servers.values():
        unknown_switches |= _find_unknown_switches(access.server)
    opaque = _read_opaque_inputs(config, version)
    return Access(config, servers, platforms, cron_servers, toolset_lists, unknown_switches, assign_variables, opaque)


def compute_server_access(
    config: EffectiveConfig, server: Server, tool_list: ToolList | None, *, assume_started: bool = False
) -> ServerAccess:
    """Return what `server`, an entry of `config`, grants on the platforms that are offered it."""
    status = config.get_server_status(server)
    is_running = status.state is ServerState.ON
    settings = server.effective_config
    if assume_started:
        is_running = server.is_mapping and server.enabled and not server.is_dropped
        settings = server.raw
    registers_tools = not any(defect.effect == "no-tools" for defect in server.defects)
    return ServerAccess(
        name=str(server.name),
        server=server,
        status=status,
        is_running=is_running,
        tools=ToolNameSet.from_filter(server.filter) if registers_tools else ToolNameSet(()),
        utilities=frozenset(server.list_utilities() if registers_tools else ()),
        tool_list=tool_list,
        requires_approval=_requires_approval(config, server),
        approved_tools=_read_approved_tools(config, server),
        allows_sampling=server.declares_capability("sampling"),
        allows_elicitation=server.declares_capability("elicitation"),
        tls_verification=_read_tls_verification(server, settings),
        endpoint=_read_endpoint(server, settings),
        variables=settings.get("headers" if server.is_http else "env") or {},
    )


def compute_admitted_tools(server: Server) -> ToolNameSet:
    """Return the names that the filter may admit. An unknown variable includes any name and excludes none."""
    tools = ToolNameSet.from_filter(server.filter)
    included = ["*"] if any(map(is_unresolved, tools.included)) else tools.included
    return ToolNameSet(included, [entry for entry in tools.excluded if not is_unresolved(entry)])


def map_registered_names(config: EffectiveConfig, server: Server, tool_list: ToolList | None) -> dict[str, str] | None:
    """Return the registered name of each tool and utility of `server`; None if its tools are unknown."""
    if tool_list:
        return config.register_tools(server, tool_list.names, tool_list.capabilities)
    if config.get_server_status(server).reason is StatusReason.STARTS:
        return None
    return config.register_tools(server, ToolNameIndex(()), ())


def _is_empty(config: EffectiveConfig, access: ServerAccess) -> bool:
    if not (access.is_running and (access.tools.included or access.utilities)):
        return True
    return access.status.state is ServerState.ON and map_registered_names(config, access.server, access.tool_list) == {}


def _read_opaque_inputs(config: EffectiveConfig, version: VersionTracker) -> OpaqueInputs:
    def read_sections(*key_path: str) -> dict[str, dict[Any, Any]]:
        value = config.get_value(key_path, version)
        items = value.items() if isinstance(value, dict) else ()
        return {str(name): section for name, section in items if isinstance(section, dict)}

    grants = {
        (plugin, server)
        for plugin, settings in read_sections("plugins", "entries").items()
        for server in parse_toolset_names(settings.get("mcp_allowlist"))
    }
    sources = {name: source for name, source in read_sections("secrets").items() if source.get("enabled")}
    return OpaqueInputs(_list_unknown_plugins(config, version), frozenset(grants), sources)


def _list_unknown_plugins(config: EffectiveConfig, version: VersionTracker) -> frozenset[str]:
    enabled = config.get_value(("plugins", "enabled"), version)
    names = {enabled} if is_unresolved(enabled) else parse_toolset_names(enabled)
    names -= parse_toolset_names(config.get_value(("plugins", "disabled"), version))
    names -= config.inputs.serverless_plugins
    for plugin in config.inputs.plugins:
        location = plugin.manifest.find_node(("name",))
        names -= {plugin.key, str(location.node.to_value()) if location else plugin.key}
    return frozenset(names if names and version.resolve_change(changes.PORTABLE_PLUGINS) else ())


def _requires_approval(config: EffectiveConfig, server: Server) -> bool:
    if not server.is_untrusted:
        return False
    version = server.version
    return not (config.are_approvals_off(version) and version.resolve_change(changes.APPROVALS_SKIP_TRUST))


def _read_approved_tools(config: EffectiveConfig, server: Server) -> frozenset[str]:
    entries = config.get_value(("command_allowlist",), server.version) if server.is_untrusted else None
    if not isinstance(entries, list):
        return frozenset()
    prefix = f"mcp:{server.name}/"
    names = frozenset(entry.removeprefix(prefix) for entry in map(str, entries) if entry.startswith(prefix))
    return names if names and server.version.resolve_change(changes.APPROVALS_SKIP_TRUST) else frozenset()


def _read_tls_verification(server: Server, settings: Mapping[str, Any]) -> bool | str:
    if not server.is_http:
        return True
    if str(settings.get("url")).strip().lower().startswith("http://"):
        return False
    value = settings.get("ssl_verify")
    if value in (None, ""):
        return True
    return value.replace("${HOME}", "~", 1) if isinstance(value, str) else bool(value)


def _read_endpoint(server: Server, settings: Mapping[str, Any]) -> dict[str, Any]:
    endpoint = {key: settings.get(key) for key in (_HTTP_KEYS if server.is_http else _STDIO_KEYS)}
    if server.is_http:
        endpoint["url"] = _normalize_url(endpoint["url"])
        if not isinstance(endpoint["identity_header"], dict):  # Hermes ignores any other type.
            del endpoint["identity_header"]
    if server.uses_oauth:
        endpoint["auth"] = "oauth"
        oauth = settings.get("oauth")
        if isinstance(oauth, dict):
            endpoint["oauth"] = {key: oauth[key] for key in _OAUTH_KEYS if oauth.get(key)}
    return {key: value for key, value in endpoint.items() if value}


def _normalize_url(url: Any) -> Any:
    """Return `url` without the differences that no request shows: host case, default port, empty path, fragment."""
    parts = split_url(url)
    if parts is None or not parts.hostname or is_unresolved(parts.netloc) or not url.strip().isprintable():
        return url
    user_info, separator, address = parts.netloc.rpartition("@")
    if parts.port == _DEFAULT_PORTS.get(parts.scheme, -1):
        address = address.rpartition(":")[0]
    return parts._replace(netloc=user_info + separator + address.lower(), path=parts.path or "/", fragment="").geturl()


def read_toolset_lists(config: EffectiveConfig, version: VersionTracker) -> ToolsetLists:
    values = config.get_value(("platform_toolsets",), version)
    by_platform: dict[str, frozenset[str]] = {}
    for platform, value in values.items() if isinstance(values, dict) else ():
        names = {value} if is_unresolved(value) else parse_platform_list(value, version)
        if names is not None:
            by_platform[str(platform)] = frozenset(names)
    for job in config.cron_jobs:
        if job.toolsets is not None:
            by_platform[job.platform] = by_platform.get(job.platform, frozenset()) | job.toolsets
    disabled = parse_disabled_toolsets(config.get_value(("agent", "disabled_toolsets"), version), version)
    return ToolsetLists(by_platform, frozenset(disabled))


def _find_unknown_switches(server: Server) -> dict[str, tuple[str, str]]:
    expanded = server.expanded
    tools = server.get_section("tools")
    switches = [*map(expanded.get, ("enabled", "disabled", "events")), *map(tools.get, ("resources", "prompts"))]
    domains = [(value, ("true", "false")) for value in switches]
    domains.append((expanded.get("trust"), ("untrusted", "full")))
    return {
        name: domain
        for value, domain in domains
        if is_unresolved(value)
        for reference in REFERENCE.findall(str(value))
        if (name := parse_variable_name(reference, server.version))
    }
