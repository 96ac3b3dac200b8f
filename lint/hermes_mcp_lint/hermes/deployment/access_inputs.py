"""The table of the settings, server keys, variables and files by which Hermes decides MCP access.

Each input is `Compared` by dedicated code in `access`, compared as `Generic` by `generic_changes`, or `Harmless`.
A row for a key also covers the keys below it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from hermes_mcp_lint.hermes.server import BOOL_LIKE_WORDS


class Compared(NamedTuple):
    """The model predicts the effect of the input, and `diff_access` compares that effect."""


class Generic(NamedTuple):
    """The effect is not modeled: a change for which `may_widen(old, new)` holds is reported as "may widen"."""

    kind: str
    """A value of `AccessKind`."""
    consequence: str
    """The predicate of a sentence whose subject is the server."""
    may_widen: Callable[[Any, Any], bool] = lambda _old, _new: True
    transport: str | None = None
    """`stdio` or `http`, if the input affects only those servers."""


class Harmless(NamedTuple):
    reason: str


type Treatment = Compared | Generic | Harmless


def _may_be_true(_old: Any, new: Any) -> bool:
    return bool(new) and BOOL_LIKE_WORDS.get(str(new).strip().lower(), True)


def _may_be_focus(_old: Any, new: Any) -> bool:
    return str(new).strip().lower() not in ("none", "auto", "on", "off", "true", "false", "")


def _was_zero(old: Any, new: Any) -> bool:
    return str(old) == "0" and str(new) != "0"


def _may_allow_more_models(old: Any, new: Any) -> bool:
    """An empty list allows every model."""
    is_subset = isinstance(old, list) and isinstance(new, list) and all(model in old for model in new)
    return bool(old) and not (new and is_subset)


def _may_raise_limit(old: Any, new: Any) -> bool:
    """0 is no limit. Any other type than a number skips the server."""
    return type(old) in (int, float) and old > 0 and not (type(new) in (int, float) and 0 < new <= old)


def _may_lower_costs(old: Any, new: Any) -> bool:
    return isinstance(old, dict) and not (isinstance(new, dict) and all(new.get(name) == old[name] for name in old))


_COMPARED = Compared()
_TIMING = Harmless("decides when or how often something happens, not what is allowed")
_PROTOCOL = Harmless("decides how the same client speaks to the same server")
_CREDENTIAL = Harmless("proves the identity that a compared key selects")
_DISPLAY = Harmless("is only shown or logged")
_MORE_PLATFORMS = "may be offered outside its toolset lists"
_OTHER_SOURCE = Generic("tools", "may be configured by other files")
_OTHER_PROGRAM = Generic("variables", "may run another program or read other files", transport="stdio")
_OTHER_ROUTE = Generic("endpoint", "may be reached through another proxy", transport="http")
_OTHER_ROOTS = Generic("tls", "may be verified against other certificates", transport="http")
_UNAPPROVED_SPENDING = "may spend more without approval"
WEBHOOK_ROUTES = Generic("tools", "may be offered on a webhook route")
"""Applies to the `toolsets` of each route, which replaces `platform_toolsets.webhook`."""

SETTINGS: dict[str, Treatment] = {
    "mcp_servers": _COMPARED,
    "platform_toolsets": _COMPARED,
    "agent.disabled_toolsets": _COMPARED,
    "agent.coding_context": Generic("tools", _MORE_PLATFORMS, _may_be_focus),
    "cron.allow_agent_scheduling": _COMPARED,
    "plugins.enabled": _COMPARED,
    "plugins.disabled": _COMPARED,
    "plugins.entries": _COMPARED,  # The `mcp_allowlist` of each plugin.
    "approvals.mode": _COMPARED,
    "command_allowlist": _COMPARED,
    "secrets": _COMPARED,
    "max_turns": _COMPARED,  # Beside a malformed `agent`, it makes Hermes discard the file.
    **{
        f"{parent}.webhook.{key}": WEBHOOK_ROUTES
        for parent in ("platforms", "gateway.platforms", "gateway")
        for key in ("extra.routes", "routes")
    },
    "toolsets": Harmless("adds `kanban` only to a platform without a list, which is offered every server"),
    "delegation.inherit_mcp_toolsets": Harmless("a subagent gets at most the toolsets of its parent"),
    "tools.tool_search": Harmless("decides whether the same tools are listed or searched"),
    "mcp.discovery_concurrency": _TIMING,
    "mcp_discovery_timeout": _TIMING,
    "timeouts.mcp": _TIMING,
}

SERVER_KEYS: dict[str, Treatment] = {
    **dict.fromkeys(("command", "args", "cwd", "env", "url", "headers", "identity_header"), _COMPARED),
    **dict.fromkeys(("ssl_verify", "client_cert", "strict_redirect_headers", "auth"), _COMPARED),
    **dict.fromkeys(("oauth.client_id", "oauth.scope", "oauth.redirect_uri", "oauth.redirect_host"), _COMPARED),
    **dict.fromkeys(("tools.include", "tools.exclude", "tools.resources", "tools.prompts", "events"), _COMPARED),
    **dict.fromkeys(("enabled", "disabled", "lazy", "trust", "sampling.enabled", "elicitation.enabled"), _COMPARED),
    "oauth.client_metadata_url": Generic("endpoint", "may be accessed as another client", transport="http"),
    "sampling.expose_client_tools": Generic("sampling", "may use tools in its prompts", _may_be_true),
    "sampling.max_tool_rounds": Generic("sampling", "may use tools in its prompts", _was_zero),
    "sampling.allowed_models": Generic("sampling", "may send prompts to other models", _may_allow_more_models),
    "sampling.model": Generic("sampling", "may send prompts to other models"),
    "spend_limit": Generic("approval", _UNAPPROVED_SPENDING, _may_raise_limit),
    "tool_costs": Generic("approval", _UNAPPROVED_SPENDING, _may_lower_costs),
    **dict.fromkeys(("timeout", "connect_timeout", "keepalive_interval", "supports_parallel_tool_calls"), _TIMING),
    **dict.fromkeys(("idle_timeout_seconds", "max_lifetime_seconds", "lifecycle", "oauth.timeout"), _TIMING),
    **dict.fromkeys(("sampling.max_rpm", "sampling.timeout", "elicitation.timeout"), _TIMING),
    "sampling.max_tokens_cap": Harmless("limits the length of a reply that the server may already request"),
    **dict.fromkeys(("transport", "protocol", "skip_preflight", "oauth.flow", "oauth.redirect_port"), _PROTOCOL),
    **dict.fromkeys(("oauth.token_endpoint_auth_method", "oauth.application_type", "oauth.cimd"), _PROTOCOL),
    **dict.fromkeys(("client_key", "oauth.client_secret"), _CREDENTIAL),
    **dict.fromkeys(("oauth.client_name", "oauth.user_agent", "sampling.log_level", "cost_unit"), _DISPLAY),
    **dict.fromkeys(("description", "type"), Harmless("Hermes does not read it")),
}

VARIABLES: dict[str, Treatment] = {
    "HERMES_SAFE_MODE": _COMPARED,
    "HERMES_YOLO_MODE": _COMPARED,
    "HERMES_TUI_TOOLSETS": Generic("tools", _MORE_PLATFORMS),
    "HERMES_IGNORE_USER_CONFIG": Generic("tools", _MORE_PLATFORMS, _may_be_true),
    "HERMES_ENABLE_PROJECT_PLUGINS": _OTHER_SOURCE._replace(may_widen=_may_be_true),
    **dict.fromkeys(("HERMES_HOME", "HERMES_MANAGED_DIR"), _OTHER_SOURCE),
    **dict.fromkeys(("HERMES_BUNDLED_PLUGINS", "HERMES_CONFIG_BACKEND"), _OTHER_SOURCE),
    **dict.fromkeys(("PATH", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), _OTHER_PROGRAM),
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"), _OTHER_ROUTE),
    **dict.fromkeys(("http_proxy", "https_proxy", "all_proxy", "no_proxy"), _OTHER_ROUTE),
    **dict.fromkeys(("SSL_CERT_FILE", "SSL_CERT_DIR"), _OTHER_ROOTS),
    "HERMES_OPTIONAL_MCPS": Harmless("locates the catalog, which is read only to install a server"),
}
"""The variables that Hermes reads by name. One that a value references is compared as part of that value."""

FILES: dict[str, Treatment] = {
    "config.yaml": _COMPARED,
    ".env": _COMPARED,
    ".op.env": _COMPARED,
    "hermes-agent/.env": _COMPARED,
    "<managed>/config.yaml": _COMPARED,
    "<managed>/.env": _COMPARED,
    "backups/config/config.yaml.good.*": _COMPARED,
    "cache/mcp_schema_cache.json": _COMPARED,
    "cron/jobs.json": _COMPARED,
    "plugins/*/plugin.json": _COMPARED,
    "plugins/*/mcp.json": _COMPARED,
    "webhook_subscriptions.json": WEBHOOK_ROUTES,
    "mcp-tokens/*": _CREDENTIAL,
}
"""`fnmatch` patterns, relative to the Hermes home."""
