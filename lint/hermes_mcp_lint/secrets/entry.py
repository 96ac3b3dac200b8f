"""Extracts named values from the scalars of a server entry."""

import re
from collections.abc import Iterator
from typing import Any

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.secrets.patterns import (
    VARIABLE,
    find_url_passwords,
    get_literal_value,
    is_variable_setting,
    may_name_a_secret,
)

PASSPHRASE_PATH: KeyPath = ("client_cert", 2)


def get_previous_item(entry: dict[Any, Any], path: KeyPath) -> object:
    """Return the item before the one at `path` in a list of `entry`, such as the flag of an argument, or None."""
    items = entry[path[0]]
    return items[path[1] - 1] if isinstance(items, list) and path[1] else None


def get_key_label(key: str) -> str:
    """Return the label of the value of `key`. `client_key` holds a file path, despite its name."""
    return "" if key == "client_key" else key


def get_value_label(path: KeyPath, previous_item: object = None) -> str:
    """Return the key of the value at `path` or, for a list item, `previous_item` if that is a long flag."""
    if path[-2:] == PASSPHRASE_PATH:
        return "passphrase"
    if path and isinstance(path[-1], str):
        return get_key_label(path[-1])
    if isinstance(previous_item, str) and previous_item.startswith("--") and "=" not in previous_item:
        return previous_item
    return ""


def find_assignments(text: str) -> Iterator[tuple[str, str]]:
    """Yield the `name=value` and `Name: value` pairs of an argument, a URL or a connection string."""
    if "=" in text:
        for part in text.replace("?", " ").replace("&", " ").replace(";", " ").split():
            name, _, value = part.partition("=")
            yield name, value.strip("\"'")
    name, colon, value = text.partition(":")
    if colon and name.replace("-", "").isalnum():
        yield name, value


def find_named_secrets(label: str, text: str) -> Iterator[str]:
    """Yield the URL passwords in `text`, and the values whose name (or `label`) suggests a credential."""
    yield from find_url_passwords(text)
    for name, value in [(label, text), *find_assignments(text)]:
        if may_name_a_secret(name) and not is_variable_setting(name, value) and (literal := get_literal_value(value)):
            yield from (part for part in re.split(VARIABLE, literal) if part.strip(" /:"))
