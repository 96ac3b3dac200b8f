"""Describes how the URL or command line of a server changed. It quotes values as written, never expanded."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from string.templatelib import Template
from typing import Any

from hermes_mcp_lint.access.model import ServerAccess
from hermes_mcp_lint.core.message import Message, Text, build_message, format_list, join_texts
from hermes_mcp_lint.hermes.launchers import Package, PackageSource, parse_launch
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.secrets.launch_words import find_launch_words
from hermes_mcp_lint.tool_lists.identity import omit_named_secrets

_MAX_CHANGES_SHOWN = 10
_MAX_VALUE_LENGTH = 300


def describe_endpoint_changes(before: ServerAccess, after: ServerAccess, keys: list[str]) -> Message:
    """Return a predicate for the server's name that covers `keys`, the changed keys of `endpoint`."""
    old, new = before.server, after.server
    if old.is_http != new.is_http:
        keys = [key for key in keys if key in after.endpoint]
    changes = (change for key in keys for change in _describe_key(key, before, after))
    texts = list(islice(changes, _MAX_CHANGES_SHOWN))
    if next(changes, None):
        texts.append("has further changes")
    return join_texts(", and ", texts or ["has no endpoint"])


def _describe_key(key: str, before: ServerAccess, after: ServerAccess) -> Iterator[Text]:
    old, new = before.server.raw.get(key), after.server.raw.get(key)
    if key not in after.endpoint and key != "args":
        yield t"no longer has `{key:public}`"
    elif key in before.endpoint and old == new:
        yield t"gets another value for a variable in `{key:public}`"
    elif key == "args":
        yield from _describe_arguments(before.server, after.server)
    elif key in ("url", "command", "cwd"):
        verb = {"url": "connects to", "command": "runs", "cwd": "runs in"}[key]
        yield _format_replacement(t"{verb:public} ", old if key in before.endpoint else None, new, key)
    elif key == "oauth":
        old_settings, new_settings = before.endpoint.get(key, {}), after.endpoint[key]
        names = [name for name in new_settings | old_settings if old_settings.get(name) != new_settings.get(name)]
        yield t"changes {format_list(names)} in `oauth`"
    else:
        yield t"connects with another `{key:public}`" if key in before.endpoint else t"connects with `{key:public}`"


def _format_replacement(prefix: Text, old: Any, new: Any, key: str) -> Message:
    def format_value(value: Any) -> Text:
        [text] = omit_named_secrets([str(value).strip()])
        return _quote_value(text, is_name=key == "command" and " " not in text)

    return build_message(prefix, format_value(new), t" instead of {format_value(old)}" if old else "")


def _quote_value(text: str, *, is_name: bool = False) -> Template:
    if len(text) > _MAX_VALUE_LENGTH:  # Truncation could cut off the part by which a secret is recognized.
        return t"a long value"
    return t"`{text:name}`" if is_name else t"`{text}`"


def _describe_arguments(before: Server, after: Server) -> Iterator[Text]:
    old, new = _read_arguments(before), _read_arguments(after)
    if old is None or new is None or old == new:
        yield "gets other arguments"
        return
    old_package, new_package = _find_package(before, old), _find_package(after, new)
    if old_package and new_package and old_package[:3] != new_package[:3]:
        yield _describe_package(old_package, new_package)
        old[old_package.index] = new[new_package.index]
    if old == new:
        return
    if sorted(old) == sorted(new):
        yield "gets its arguments in another order"
        return
    old_texts, new_texts = omit_named_secrets(old), omit_named_secrets(new)
    if len(old) == len(new):
        for index in (index for index in range(len(new)) if old[index] != new[index]):
            label = t"`args[{index}]`"
            if index and old[index - 1] == new[index - 1] and new[index - 1].startswith("--"):
                label += t" (after {_quote_value(new_texts[index - 1])})"
            yield t"gets {_quote_value(new_texts[index])} instead of {_quote_value(old_texts[index])} as {label}"
        return
    for index in _find_added_indexes(old, new):
        yield t"gets the new argument {_quote_value(new_texts[index])}"
    for index in _find_added_indexes(new, old):
        yield t"no longer gets the argument {_quote_value(old_texts[index])}"


def _read_arguments(server: Server) -> list[str] | None:
    """Return `args` as written; None if it is not a list of scalars."""
    arguments = server.raw.get("args") or []
    if not isinstance(arguments, list) or any(isinstance(item, list | dict) for item in arguments):
        return None
    return list(map(str, arguments))


def _find_package(server: Server, arguments: list[str]) -> Package | None:
    """Return the registry package that is one whole item of `arguments`, if source lines print that item."""
    command = str(server.raw.get("command"))
    package = parse_launch(command, arguments).package
    if package is None or package.source is not PackageSource.REGISTRY or package.index < 0:
        return None
    return package if arguments[package.index] in find_launch_words([command, *arguments]) else None


def _describe_package(old: Package, new: Package) -> Text:
    def format_version(package: Package) -> Template:
        return t"version `{package.version:name}`" if package.version else t"any version"

    text = t"runs {format_version(new)} of `{new.name:name}` instead of {format_version(old)}"
    return text if old.name == new.name else t"{text} of `{old.name:name}`"


def _find_added_indexes(old: list[str], new: list[str]) -> Iterator[int]:
    """Yield the index of each item of `new` that `old` lacks, counting repetitions."""
    counts = Counter(old)
    for index, item in enumerate(new):
        counts[item] -= 1
        if counts[item] < 0:
            yield index
