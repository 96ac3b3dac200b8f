"""Classifies each key and value of a document by position. The role decides how much of it is printed."""

from enum import IntEnum, auto
from functools import cache, lru_cache

from hermes_mcp_lint.hermes.schema import get_server_schema
from hermes_mcp_lint.secrets.patterns import is_variable_setting, may_name_a_secret


class Role(IntEnum):
    """Scalars of every role other than NAME, COMMAND and URL are free text."""

    SECTION = auto()
    """The root, or a section that is unrelated to MCP servers."""
    SERVERS = auto()
    SERVER = auto()
    JOB = auto()
    TOOLS = auto()
    OPTIONS = auto()
    """A mapping of settings, such as `sampling`."""
    PAIRS = auto()
    """A mapping with printable keys and free-text values, such as `env`."""
    NAME = auto()
    COMMAND = auto()
    URL = auto()
    ARGUMENT = auto()
    FREE_TEXT = auto()
    SECRET = auto()
    """A value whose key or flag names a credential."""


_FREE_TEXT_KEYS = frozenset({"auth", "client_key", "description"})
_SERVER_KEY_ROLES = {
    "command": Role.COMMAND,
    "args": Role.ARGUMENT,
    "url": Role.URL,
    "env": Role.PAIRS,
    "headers": Role.PAIRS,
}
_SECTION_KEY_ROLES = {"args": Role.ARGUMENT, "env": Role.PAIRS, "headers": Role.PAIRS, "jobs": Role.JOB}
_OPTION_SECTIONS = ("sampling", "elicitation", "lifecycle")
_TOOL_LIST_SUFFIXES = ("tools", "toolset", "toolsets")
_TOOL_LIST_KEYS = frozenset(
    "include includes included exclude excludes excluded allow allowed deny "
    "allowlist denylist blocklist whitelist blacklist".split()
)
_VALUE_ROLES = frozenset({Role.COMMAND, Role.URL, Role.ARGUMENT, Role.FREE_TEXT, Role.SECRET})


@lru_cache(maxsize=4096)
def get_child_role(parent_role: Role, key: str) -> Role:
    """Return the role of the value of `key` in a mapping of `parent_role`."""
    if parent_role is Role.SERVERS:
        is_nested_section = key.lower().endswith("servers")
        return Role.SERVERS if is_nested_section else _SERVER_KEY_ROLES.get(key, Role.SERVER)
    if parent_role is Role.PAIRS or parent_role in _VALUE_ROLES:
        return Role.FREE_TEXT
    if parent_role is Role.NAME:
        return Role.TOOLS
    lowercase_key = key.lower()
    if lowercase_key in _TOOL_LIST_KEYS or (lowercase_key.endswith(_TOOL_LIST_SUFFIXES) and "\n" not in key):
        return Role.TOOLS if key == "tools" else Role.NAME
    if parent_role is not Role.SECTION:
        return _get_setting_role(parent_role, key)
    if "mcp" in lowercase_key or lowercase_key.endswith("servers"):
        return Role.SERVERS
    return _SECTION_KEY_ROLES.get(key, parent_role)


def _get_setting_role(parent_role: Role, key: str) -> Role:
    if key in _get_setting_keys() or (parent_role is Role.JOB and key == "id"):
        return Role.NAME
    if parent_role is Role.TOOLS:
        return Role.TOOLS
    if parent_role is Role.SERVER and key in _SERVER_KEY_ROLES:
        return _SERVER_KEY_ROLES[key]
    return Role.OPTIONS if key in _OPTION_SECTIONS else Role.PAIRS


@cache
def _get_setting_keys() -> set[str]:
    """Return the keys whose values are printed: `name`, and the schema's keys that hold no mapping or free text."""
    properties = dict(get_server_schema()["properties"])
    for section in _OPTION_SECTIONS:
        properties |= properties[section]["properties"]
    keys = {key for key, schema in properties.items() if "object" not in schema.get("type", "")}
    return {"name", *keys} - _FREE_TEXT_KEYS - _SERVER_KEY_ROLES.keys()


def get_key_role(parent_role: Role) -> Role:
    """A mapping in place of a free-text value may be a password that contains YAML syntax."""
    return Role.FREE_TEXT if parent_role in _VALUE_ROLES else Role.NAME


def get_scalar_role(role: Role, label: str, text: str, *, is_list_item: bool) -> Role:
    """Return the role of the scalar `text` in a position of `role` whose key or flag is `label`."""
    if is_variable_setting(label, text):
        return Role.NAME
    if label and may_name_a_secret(label):
        return Role.SECRET
    if role is Role.TOOLS and (is_list_item or label == "tools"):
        return Role.NAME
    return role
