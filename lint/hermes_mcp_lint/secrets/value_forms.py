"""Derives the forms in which a program can print a value: decoded, split into parts, and encoded."""

import base64
import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from hermes_mcp_lint.secrets.patterns import is_distinctive

type NamedValue = tuple[str, str]
"""A name, which may be empty, and its value."""

_MAX_DEPTH = 5
_MIN_BASE64_LENGTH = 8
_URL = r"[\w+.:-]{1,40}://(?:(?P<user_info>.*)@)?(?P<host>[^/?#:]*+)[^/?#]*+(?P<path>[^?#]*+)(?P<parameters>.*)"


def decompose_values(values: Iterable[NamedValue]) -> set[NamedValue]:
    """Return `values` with their decoded forms and their parts, nested up to `_MAX_DEPTH` levels."""
    found = set(values)
    pending = set(found)
    for _ in range(_MAX_DEPTH):
        decoded = {(name, form) for name, value in pending for form in _decode_value(value)}
        parts = {part for name, value in pending for part in _split_value(name, value)}
        pending = (decoded | parts) - found
        found |= pending
    return found


def _decode_value(value: str) -> Iterator[str]:
    if "%" in value or "+" in value:
        yield from (unquote(value), unquote_plus(value))
    if "\\" in value:
        with suppress(ValueError):
            yield json.loads(f'"{value}"', strict=False)
    if len(value) >= _MIN_BASE64_LENGTH and re.fullmatch(r"[\w+/\r\n-]+=*", value):
        with suppress(ValueError):
            text = base64.urlsafe_b64decode(value + "==").decode()
            if "".join(text.split()).isprintable():
                yield text


def _split_value(name: str, value: str) -> Iterator[NamedValue]:
    """Yield the members of JSON, the components of a URL, or the fields between the strongest separators."""
    if value.lstrip().startswith(("{", "[", '"')):
        with suppress(ValueError, RecursionError):
            yield from _iterate_members(name, json.loads(value, parse_int=str, parse_float=str, strict=False))
            return
    if url := re.fullmatch(_URL, value):
        user, separator, password = (url["user_info"] or "").partition(":")
        yield from [("" if separator else name, user), ("password", password), ("", url["host"].lower())]
        yield from (("", part) for part in [url["host"], *url["path"].split("/")])
        yield from (_split_pair("", parameter) for parameter in re.split("[?&#;]", url["parameters"]))
    elif len(fields := re.split(r"[\s;,&]+", value)) > 1:
        yield from ((name, field) for field in fields if is_distinctive(field))
        yield from (_split_pair("", field.strip()) for field in value.split(";") if "=" in field)
    elif "=" in value.rstrip("="):
        yield _split_pair(name, value)
    elif value.startswith("eyJ"):  # the segments of a JSON Web Token
        yield from (("", segment) for segment in value.split("."))
    if ":" in value and not url:
        user, _, password = value.partition(":")
        yield from [("", user), (name, password.strip()), (name, password.rpartition("@")[0])]


def _split_pair(default_name: str, pair: str) -> NamedValue:
    name, separator, value = pair.partition("=")
    return (name, value.strip("\"'{}")) if separator else (default_name, pair)


def _iterate_members(name: str, value: object) -> Iterator[NamedValue]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _iterate_members(key, member)
    elif isinstance(value, list):
        for item in value:
            yield from _iterate_members(name, item)


def encode_values(values: Iterable[str]) -> set[str]:
    """Return `values` in base64, and after up to two levels of escaping, as in JSON inside a JSON log line."""
    forms = set(values)
    forms |= {form for value in forms for form in _encode_base64(value)}
    for _ in range(2):
        forms |= {form for value in forms if not re.fullmatch(r"(?a)[\w.-]*", value) for form in _escape_value(value)}
    return forms


def _encode_base64(value: str) -> Iterator[str]:
    """Yield the characters that encode only `value`, at each of its three alignments in a longer text."""
    content = value.encode(errors="replace")
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + content).decode()
        form = encoded[(offset * 4 + 2) // 3 : (offset + len(content)) * 4 // 3]
        if len(form) >= _MIN_BASE64_LENGTH:
            yield from (form, form.replace("+", "-").replace("/", "_"))


def _escape_value(value: str) -> set[str]:
    """Return `value` in raw, JSON, Python, URL and shell notation."""
    json_form = json.dumps(value)[1:-1]
    return {
        value,
        json_form,
        json_form.replace("/", "\\/"),
        re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", json_form),
        json.dumps(value, ensure_ascii=False)[1:-1],
        repr(value)[1:-1],
        repr(value + '"')[1:-2],  # forces single quotes, in which `'` is escaped
        repr(value.encode(errors="replace"))[2:-1],
        quote(value, errors="replace"),
        quote(value, safe="", errors="replace"),
        quote(value, safe="!*'()", errors="replace"),
        quote_plus(value, errors="replace"),
        shlex.quote(value),
        value.replace("'", "'\\''"),
        re.sub(r"([^\w@%+=:./-])", r"\\\1", value),
    }
