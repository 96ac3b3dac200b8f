"""Finds options and variables that make an allowed command run other code."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.launchers.model import Launch, OptionRole
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.commands.arguments import get_argument_path
from hermes_mcp_lint.rules.policy.command_patterns import SYSTEM_DIRECTORIES, matches_url
from hermes_mcp_lint.rules.policy.violation import Violation, build_unverifiable

SETTING = "policy.allowed-commands"
_SOURCE_EFFECT = "changes the origin of packages"
_CODE_EFFECT = "can load or run other code"
_OPTION_EFFECTS = {
    OptionRole.PACKAGE_SOURCE: _SOURCE_EFFECT,
    OptionRole.ENTRYPOINT: _CODE_EFFECT,
    OptionRole.REMOTE_HOST: "selects another container engine",
}
_PACKAGE_OPTION_EFFECTS = {OptionRole.PROJECT_DIRECTORY: _SOURCE_EFFECT, OptionRole.ENV_FILE: _SOURCE_EFFECT}
"""These options matter only where the launcher resolves a package on the host."""
_SOURCE_VARIABLES = r"""(?ix)
    (?:p?npm_config|bun_config|yarn|corepack)_(?:.*registry(?:_?server)?|userconfig|globalconfig|prefix)
    | (?:uv|pip)_(?:(?:default_|extra_)?index(?:_url)?|find_links|config_file|override|(?:build_)?constraint|tool_dir)
    | (?:docker|container)_(?:host|context|config|connection)"""
_CODE_VARIABLES = r"""(?ix) path | node_(?:options|path) | python(?:path|home|userbase) | uv_python | bash_env
    | ld_(?:preload|audit|library_path) | dyld_\w+ | npm_config_(?:node.options|script.shell|call|package)"""
_HARMLESS_VALUES = {
    "NODE_OPTIONS": r"(?:\s*--(?:max[\w-]+=\d+|no-warnings|no-deprecation|use-\w+-ca|dns-result-order=\w+))*\s*",
    "PATH": rf"(?:(?:\$\{{PATH\}}|{'|'.join(SYSTEM_DIRECTORIES)})(?::(?!$)|$))+",
    "UV_PYTHON": r"[\d.]+",
}


def check_overrides(server: Server, launch: Launch, patterns: tuple[str, ...]) -> Iterator[Violation]:
    """Yield a violation for each override in `launch` and `env`, except a registry URL that is in `patterns`."""
    effects = _OPTION_EFFECTS
    if launch.package and not launch.container:
        effects = effects | _PACKAGE_OPTION_EFFECTS
    for option in launch.options:
        if option.role in effects and not (option.value and _is_allowed_url(option.value.text, patterns)):
            yield _build_violation(get_argument_path(option.index), option.name, effects[option.role])
    for path, name, value in _iterate_variables(server, launch):
        if re.fullmatch(_SOURCE_VARIABLES, name) and not _is_allowed_url(value, patterns):
            yield _build_violation(path, name, _SOURCE_EFFECT)
        elif re.fullmatch(_CODE_VARIABLES, name) and not re.fullmatch(_HARMLESS_VALUES.get(name, ""), value):
            yield _build_violation(path, name, _CODE_EFFECT)


def _iterate_variables(server: Server, launch: Launch) -> Iterator[tuple[KeyPath, str, str]]:
    """Yield the key path, name and value of each variable that the entry sets. `PATH` stays unexpanded."""
    raw_env = server.raw.get("env")
    for name, value in server.get_pairs("env").items():
        checked_value = raw_env[name] if name == "PATH" and isinstance(raw_env, dict) else value
        yield ("env", name), str(name), str(checked_value)
    for variable in launch.variables:
        if variable.value is not None:
            yield get_argument_path(variable.index), variable.name, variable.value


def _is_allowed_url(value: str, patterns: tuple[str, ...]) -> bool:
    return not is_unresolved(value) and matches_url(value, patterns)


def _build_violation(path: KeyPath, name: str, effect: str) -> Violation:
    alternative = ", or add the registry URL to the policy" if effect == _SOURCE_EFFECT else ""
    return build_unverifiable(SETTING, path, cause=f"`{name}` {effect}", help=f"remove it{alternative}")
