"""Determines whether the default profile's gateway serves a profile, and the values of its variables there."""

import os
from typing import Any

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.gateway_variables import expand_gateway_variable, is_global_variable, parse_gateway_dotenv
from hermes_mcp_lint.hermes.variables import CONTEXT_NAMES
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.environment import Host, read_config
from hermes_mcp_lint.host.machine import cache_probe
from hermes_mcp_lint.host.services import GatewayService, find_gateway_service, find_profile_service

_TRUE_WORDS = ("1", "true", "yes", "on")
_FALSE_WORDS = ("0", "false", "no", "off")


def is_multiplexed(host: Host, version: VersionTracker) -> bool:
    """Return whether a gateway on `version` would serve `host.home` in multiplex mode."""
    return _is_multiplexed_by_settings(host) and version.resolve_change(changes.MULTIPLEXED_GATEWAY)


def is_secondary_profile(host: Host, version: VersionTracker) -> bool:
    """Return whether `host.home` is a named profile that a gateway in use serves in multiplex mode."""
    return is_named_profile(host) and is_gateway_in_use(host) and is_multiplexed(host, version)


def is_named_profile(host: Host) -> bool:
    return host.home is not None and home.get_profile_name(host.home) != home.DEFAULT_PROFILE


def is_gateway_in_use(host: Host) -> bool:
    """Return whether the default profile's gateway is installed as a service or has recorded that it runs."""
    return bool(find_profile_service(host, home.DEFAULT_PROFILE) or _read_running_state(host))


def find_serving_service(host: Host, version: VersionTracker) -> GatewayService | None:
    """Return the service that starts the servers of `host.home`: the default profile's, or the profile's own."""
    if is_secondary_profile(host, version):
        return find_profile_service(host, home.DEFAULT_PROFILE)
    return find_gateway_service(host)


@cache_probe
def read_root_variables(host: Host) -> dict[str, str]:
    """Return the variables of the default profile's `.env`, which the gateway loads into its process environment."""
    file = host.load_dotenv(_get_root(host), ".env")
    return file.values if file else {}


@cache_probe
def get_gateway_value(host: Host, name: str) -> str:
    """Return the result of `${name}` in the multiplexed gateway; an unset reference stays as literal text."""
    profile_variables = _read_profile_variables(host)
    service = find_profile_service(host, home.DEFAULT_PROFILE)

    def lookup_process_variable(key: str) -> str | None:
        value = read_root_variables(host).get(key) if is_named_profile(host) else None
        if value is None and is_named_profile(host) and key in profile_variables:
            value = host.get_process_variable(key)
        elif value is None:
            value = host.get_variable(key)
        return service.variables.get(key) if value is None and service else value

    def lookup_profile_variable(key: str) -> str | None:
        if key in CONTEXT_NAMES:
            return host.get_variable(key)
        return lookup_process_variable(key) if is_global_variable(key) else profile_variables.get(key)

    def lookup_connection_variable(key: str) -> str | None:
        value = lookup_profile_variable(key)
        return lookup_process_variable(key) if value is None and not is_named_profile(host) else value

    return expand_gateway_variable(name, lookup_profile_variable, lookup_connection_variable)


@cache_probe
def _read_profile_variables(host: Host) -> dict[str, str]:
    variables = parse_gateway_dotenv(host.dotenv.text) if host.dotenv else {}
    if managed_file := host.load_dotenv(host.managed_directory, ".env"):
        managed_variables = parse_gateway_dotenv(managed_file.text)
        variables |= {name: value for name, value in managed_variables.items() if not is_global_variable(name)}
    return variables


@cache_probe
def _is_multiplexed_by_settings(host: Host) -> bool:
    """Without an explicit `true`, Hermes multiplexes if a named profile exists and none has its own service."""
    if host.home is None:
        return False
    if is_named_profile(host) and (_is_standalone(host.home, host) or host.exists(f"{host.home}/gateway.parked")):
        return False
    if _is_explicitly_enabled(host):
        return True
    if _read_running_state(host).get("multiplex_standalone_reason"):
        return False
    profiles = [os.path.dirname(path) for path in host.find_paths(_get_root(host), "profiles/*/config.yaml")]
    if any(find_profile_service(host, os.path.basename(path)) and not _is_standalone(path, host) for path in profiles):
        return False
    return is_named_profile(host) or not all(_is_standalone(path, host) for path in profiles)


def _is_explicitly_enabled(host: Host) -> bool:
    service = find_profile_service(host, home.DEFAULT_PROFILE)
    variables = (service.variables if service else {}) | read_root_variables(host)
    override = variables.get("GATEWAY_MULTIPLEX_PROFILES", "").strip().lower()
    if override in _TRUE_WORDS + _FALSE_WORDS:
        return override in _TRUE_WORDS
    config = read_config(home.get_config_path(_get_root(host)), host)
    value = config.get("multiplex_profiles")
    return _is_true(_get_gateway_setting(config, "multiplex_profiles") if value is None else value)


def _is_standalone(directory: str, host: Host) -> bool:
    return _is_true(_get_gateway_setting(read_config(home.get_config_path(directory), host), "standalone"))


def _get_gateway_setting(config: dict[Any, Any], key: str) -> object:
    section = config.get("gateway")
    return section.get(key) if isinstance(section, dict) else None


def _is_true(value: object) -> bool:
    return isinstance(value, str | int) and str(value).strip().lower() in _TRUE_WORDS


def _read_running_state(host: Host) -> dict[str, Any]:
    state = host.read_json(os.path.join(_get_root(host), "gateway_state.json")) if host.home else {}
    return state if state.get("gateway_state") == "running" else {}


def _get_root(host: Host) -> str:
    return home.get_root_directory(host.home or "")
