"""Parses and validates the `policy` table."""

import re
from collections.abc import Collection, Mapping
from fnmatch import translate
from typing import NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.message import format_suggestion
from hermes_mcp_lint.core.text import FuzzyMatcher
from hermes_mcp_lint.hermes.toolsets import BUILT_IN
from hermes_mcp_lint.settings.options import compile_path_pattern

_CHARACTER_CLASS = r"\[!?+\]?+[^\]]*+\]"
_HOST_PATTERN = r"[A-Za-z0-9*?._-]+|\[?[0-9A-Fa-f.*]*:[0-9A-Fa-f.*]*:[0-9A-Fa-f:.*]*\]?"
_GLOB_SYNTAX = "is not a glob; the only special forms are `*`, `?` and `[...]`, and each pattern is one list item"
_MAX_OCTET = 255
FILE_POLICY_KEYS = ("allowed-hosts", "allowed-commands", "denied-tools", "read-only-servers", "platforms")
POLICY_KEYS = (*FILE_POLICY_KEYS, "files")
PLATFORM_KEYS = ("allowed-servers", "denied-tools", "read-only-servers")
ALL_PLATFORMS = "*"
_BUILT_IN_PLATFORMS = [name.removeprefix("hermes-").replace("-", "_") for name in sorted(BUILT_IN) if "hermes-" in name]


class Restrictions(NamedTuple):
    """The server and tool restrictions of one table. `allowed_servers` is None if every server is allowed."""

    table_name: str
    covers_all_platforms: bool
    denied_tools: tuple[str, ...]
    read_only_servers: tuple[str, ...]
    allowed_servers: tuple[str, ...] | None


class Allowlist(NamedTuple):
    """The `patterns` of the key whose dotted name is `setting`."""

    setting: str
    patterns: tuple[str, ...]


class Policy(NamedTuple):
    """A validated policy. An allowlist that is None allows everything; an empty one allows nothing."""

    allowed_hosts: Allowlist | None
    allowed_commands: Allowlist | None
    restrictions: Restrictions
    platforms: dict[str, Restrictions]
    path_pattern: str | None
    """The key in `policy.files`; None for `[policy]`, which applies to every config."""


def parse_policies(value: object) -> list[Policy]:
    """Return the policy in the table `value`, then those of its `files`. Raise `CannotCheck` for an invalid one."""
    table = _require_table(value, "policy")
    policies = [_parse_policy(table, "policy", None)]
    for pattern, file_table in _require_table(table.get("files", {}), "policy.files").items():
        table_name = f'policy.files."{pattern}"'
        if defect := _find_path_defect(pattern):
            raise CannotCheck(f"`{table_name}` can never match: its path pattern {defect}")
        compile_path_pattern(pattern)
        policies.append(_parse_policy(_require_table(file_table, table_name), table_name, pattern))
    return policies


def _parse_policy(table: Mapping[str, object], table_name: str, path_pattern: str | None) -> Policy:
    if "allowed-servers" in table:
        raise CannotCheck(
            f'`allowed-servers` belongs in `[{table_name}.platforms.NAME]`; the name "*" covers all platforms'
        )
    _validate_keys(table, table_name, POLICY_KEYS if path_pattern is None else FILE_POLICY_KEYS)
    platform_tables = _require_table(table.get("platforms", {}), f"{table_name}.platforms")
    return Policy(
        allowed_hosts=_parse_allowlist(table, table_name, "allowed-hosts"),
        allowed_commands=_parse_allowlist(table, table_name, "allowed-commands"),
        restrictions=_parse_restrictions(table, table_name, ALL_PLATFORMS),
        platforms={name: _parse_platform(name, value, table_name) for name, value in platform_tables.items()},
        path_pattern=path_pattern,
    )


def _parse_allowlist(table: Mapping[str, object], table_name: str, key: str) -> Allowlist | None:
    patterns = _parse_patterns(table, table_name, key)
    return None if patterns is None else Allowlist(f"{table_name}.{key}", patterns)


def _parse_platform(name: str, value: object, policy_name: str) -> Restrictions:
    table_name = f"{policy_name}.platforms.{name}"
    table = _require_table(value, table_name)
    _validate_keys(table, table_name, PLATFORM_KEYS)
    if name != ALL_PLATFORMS and not re.fullmatch(r"[\w.-]+|cron:[^*]+", name):
        raise CannotCheck(f'`{table_name}` must name one platform, `cron:JOB` or "*"')
    # Plugins add platforms, so only a name that is close to a built-in one is rejected.
    nearest = FuzzyMatcher(_BUILT_IN_PLATFORMS, cutoff=0.8).find_nearest(name.lower().removeprefix("hermes-"))
    if nearest and not name.startswith((f"{nearest}_", "cron:")) and name != nearest:
        raise CannotCheck(f"unknown platform `{name}` in `{policy_name}.platforms`; did you mean `{nearest}`?")
    return _parse_restrictions(table, table_name, name)


def _parse_restrictions(table: Mapping[str, object], table_name: str, platform: str) -> Restrictions:
    return Restrictions(
        table_name=table_name,
        covers_all_platforms=platform == ALL_PLATFORMS,
        denied_tools=_parse_patterns(table, table_name, "denied-tools") or (),
        read_only_servers=_parse_patterns(table, table_name, "read-only-servers") or (),
        allowed_servers=_parse_patterns(table, table_name, "allowed-servers"),
    )


def _require_table(value: object, table_name: str) -> Mapping[str, object]:
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise CannotCheck(f"`{table_name}` must be a table")
    return value


def _validate_keys(table: Mapping[str, object], table_name: str, known_keys: Collection[str]) -> None:
    for key in table:
        if key not in known_keys:
            hint = f"; its keys are {', '.join(known_keys)}"
            if key not in POLICY_KEYS:
                hint = str(format_suggestion(key, known_keys)) or hint
            raise CannotCheck(f"unknown setting `{key}` in `{table_name}`{hint}")


def _parse_patterns(table: Mapping[str, object], table_name: str, key: str) -> tuple[str, ...] | None:
    """Return the patterns at `key`, or None if `table` lacks `key`."""
    if key not in table:
        return None
    patterns = table[key]
    if not isinstance(patterns, list | tuple) or not all(isinstance(pattern, str) for pattern in patterns):
        raise CannotCheck(f"`{table_name}.{key}` must be a list of strings")
    for index, pattern in enumerate(patterns):
        if not pattern or pattern != pattern.strip():
            raise CannotCheck(f"`{table_name}.{key}[{index}]` is empty or has surrounding whitespace")
        if defect := _DEFECT_FINDERS[key](pattern):
            # The pattern is not quoted, since a URL can contain credentials.
            raise CannotCheck(f"`{table_name}.{key}[{index}]` can never match: it {defect}")
    return tuple(patterns)


def _find_path_defect(pattern: str) -> str | None:
    if not pattern or pattern != pattern.strip():
        return "is empty or has surrounding whitespace"
    if re.match(r"~/|[A-Za-z]:[/\\]|\$", pattern) or "${" in pattern:
        return "must be relative, and `~` and variables are not expanded"
    if {"", ".", ".."} & set(re.sub(r"^\.?/", "", pattern).removesuffix("/").split("/")):
        return "has an empty, `.` or `..` segment"
    if find_server_defect(pattern):
        return "is not a glob; the only special forms are `*`, `**`, `?` and `[...]`, and the separator is `/`"
    return None


def find_server_defect(pattern: str) -> str | None:
    literal_text = re.sub(_CHARACTER_CLASS, "?", pattern)
    if re.search(r"^[!^]|[,|{}\\\[]|\$$", literal_text) or "(?!)" in translate(pattern):
        return _GLOB_SYNTAX
    return None


def find_tool_defect(pattern: str) -> str | None:
    server, separator, tool = pattern.partition("/")
    if not separator:
        server, tool = "", pattern
    if (separator and not server) or not tool or pattern.endswith("/") or server != server.strip():
        return "must be TOOL or SERVER/TOOL"
    if re.match(r"mcp(?::|_.*[_*])", pattern if not separator else "") or pattern.startswith(("mcp:", "mcp__")):
        return "is a registered name; write SERVER/TOOL, or `*/TOOL` if the tool's own name starts with `mcp_`"
    if tool.startswith(("mcp__", f"mcp_{server}_")):
        return "has a registered name; write SERVER/TOOL without the prefix"
    if re.search(r"[\s()+$]|_\.\*|^\.\*", re.sub(_CHARACTER_CLASS, "?", tool)):
        return _GLOB_SYNTAX
    return find_server_defect(server) or find_server_defect(tool)


def find_host_defect(pattern: str) -> str | None:
    if not re.fullmatch(_HOST_PATTERN, pattern):
        return "must be an ASCII host without scheme, port or path"
    if pattern.startswith(".") or ".." in pattern:
        return "has an empty label; write `*.example.com` for subdomains"
    is_address = re.fullmatch(r"[\d*?]+(?:\.[\d*?]+)+", pattern)
    if is_address and any(octet.isdigit() and float(octet) > _MAX_OCTET for octet in pattern.split(".")):
        return f"has an octet above {_MAX_OCTET}"
    return None


def find_command_defect(pattern: str) -> str | None:
    if "${" in pattern:
        return "contains a variable, which is not expanded"
    if "://" in pattern or re.match(r"(?:git@|github:|gitlab:|bitbucket:|gist:|file:)", pattern):
        return "has a dot segment, fragment, backslash or space" if re.search(r"\.\.|[\\#\s]", pattern) else None
    if re.match(r"[/~.]|[A-Za-z]:[/\\]", pattern):
        return None
    if pattern.endswith("/") or re.fullmatch(r"@[^/]*", pattern):
        return "names no package; end it with `/*` to allow all below it"
    if re.search(r"\s", pattern):
        return "is a command line; write only the package, image or program"
    if re.search(r"[=<>]|.@|:[^/]*$", pattern):
        return "has a version or tag; packages and images are matched without it"
    return find_server_defect(pattern)


_DEFECT_FINDERS = {
    "allowed-hosts": find_host_defect,
    "allowed-commands": find_command_defect,
    "denied-tools": find_tool_defect,
    "read-only-servers": find_server_defect,
    "allowed-servers": find_server_defect,
}
