"""Compares everything but the tools of a server that runs on both sides."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from hermes_mcp_lint.access.endpoint_changes import describe_endpoint_changes
from hermes_mcp_lint.access.model import AccessKind, Cause, ServerAccess
from hermes_mcp_lint.core.message import Text, format_list, join_texts
from hermes_mcp_lint.document.scalars import resolve_scalar
from hermes_mcp_lint.document.serialized_values import parse_serialized_value, split_command_line
from hermes_mcp_lint.hermes.defects import coerce_mapping
from hermes_mcp_lint.hermes.server import BOOL_LIKE_WORDS
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import is_unresolved

_MAX_NAMES_SHOWN = 20
_TRIMMED_KEYS = ("command", "url", "headers")
"""Keys in whose values Hermes strips or rejects surrounding whitespace."""


class SettingChange(NamedTuple):
    kind: AccessKind
    cause: Cause
    consequence: Text
    is_certain: bool = True


def find_setting_changes(before: ServerAccess, after: ServerAccess) -> Iterator[SettingChange]:
    """Yield each setting with which `after` grants more than `before`."""
    yield from _compare_approval(before, after)
    yield from _compare_capabilities(before, after)
    yield from _compare_tls(before, after)
    yield from _compare_endpoints(before, after)
    yield from _compare_variables(before, after)


def _compare_approval(before: ServerAccess, after: ServerAccess) -> Iterator[SettingChange]:
    if not before.requires_approval:
        return
    if after.requires_approval:
        if any(map(after.tools.contains, after.approved_tools - before.approved_tools)):
            cause = Cause(("command_allowlist",), "`command_allowlist` approves more tools", is_explicit=True)
            yield SettingChange(AccessKind.APPROVAL, cause, t"some tools of `{after.name:name}` run without approval")
        return
    server = after.server
    if server.is_untrusted:
        cause = Cause(("approvals", "mode"), "approvals are off, which overrides `trust`", is_explicit=False)
    elif server.effective_config.get("trust") is None:
        cause = Cause((*server.path, "trust"), "`trust: untrusted` no longer applies", is_explicit=False)
    else:
        cause = Cause((*server.path, "trust"), "`trust` is `full`", is_explicit=True)
    yield SettingChange(AccessKind.APPROVAL, cause, t"the tools of `{after.name:name}` run without approval")


def _compare_capabilities(before: ServerAccess, after: ServerAccess) -> Iterator[SettingChange]:
    gained = []
    if after.allows_sampling and not before.allows_sampling:
        gained.append((AccessKind.SAMPLING, "send prompts to the model"))
    if after.allows_elicitation and not before.allows_elicitation:
        gained.append((AccessKind.ELICITATION, "request input from the user"))
    for kind, action in gained:
        key = kind.value
        is_explicit = after.server.get_section(key).get("enabled") is True
        cause = Cause((*after.server.path, key, "enabled"), t"`{key:public}` is no longer off", is_explicit)
        yield SettingChange(kind, cause, t"`{after.name:name}` can {action:public}")


def _compare_tls(before: ServerAccess, after: ServerAccess) -> Iterator[SettingChange]:
    verification = after.tls_verification
    server = after.server
    if not server.is_http or before.tls_verification in (False, verification):
        return
    if verification is True:
        if str(before.tls_verification).strip().lower() not in BOOL_LIKE_WORDS:
            cause = Cause((*server.path, "ssl_verify"), "`ssl_verify` no longer names a CA bundle", is_explicit=False)
            consequence = t"other certificates may be trusted for `{after.name:name}`"
            yield SettingChange(AccessKind.TLS, cause, consequence, is_certain=False)
        return
    if verification:
        cause = Cause((*server.path, "ssl_verify"), "`ssl_verify` names another CA bundle", is_explicit=True)
        consequence = t"other certificates are trusted for `{after.name:name}`"
        yield SettingChange(AccessKind.TLS, cause, consequence, is_certain=not is_unresolved(verification))
        return
    if server.effective_config.get("ssl_verify", True):
        cause = Cause((*server.path, "url"), _describe_endpoint_change("url", after), is_explicit=True)
    else:
        cause = Cause((*server.path, "ssl_verify"), "`ssl_verify` is off", is_explicit=True)
    was_scheme_known = not is_unresolved(str(before.endpoint.get("url")).partition("://")[0])
    is_certain = was_scheme_known or before.endpoint.get("url") == after.endpoint.get("url")
    yield SettingChange(AccessKind.TLS, cause, t"the identity of `{after.name:name}` is not verified", is_certain)


def _list_changed_endpoint_keys(before: ServerAccess, after: ServerAccess) -> list[str]:
    old, new = before.endpoint, after.endpoint
    return [key for key in {**new, **old} if not _is_same_setting(key, old.get(key), new.get(key))]


def _compare_endpoints(before: ServerAccess, after: ServerAccess) -> Iterator[SettingChange]:
    path = after.server.path
    if keys := _list_changed_endpoint_keys(before, after):
        key = keys[0]
        cause = Cause((*path, key), _describe_endpoint_change(key, after), is_explicit=True)
        consequence = t"`{after.name:name}` {describe_endpoint_changes(before, after, keys)}"
        is_certain = not is_unresolved(str([before.endpoint.get(key), after.endpoint.get(key)]))
        yield SettingChange(AccessKind.ENDPOINT, cause, consequence, is_certain)
    key = "strict_redirect_headers"
    if after.server.is_http and before.server.effective_config.get(key) and not after.server.effective_config.get(key):
        cause = Cause((*path, key), t"`{key:public}` is no longer on", is_explicit=key in after.server.raw)
        consequence = t"the headers of `{after.name:name}` follow cross-origin redirects"
        yield SettingChange(AccessKind.ENDPOINT, cause, consequence)


def _describe_endpoint_change(key: str, after: ServerAccess) -> Text:
    parts = split_url(after.server.raw.get("url")) if key == "url" else None
    if parts and parts.hostname and not is_unresolved(parts.netloc):
        return t"`url` changed (host `{parts.hostname:name}`)"
    return t"`{key:public}` changed"


def _read_variables(access: ServerAccess) -> dict[str, Any] | None:
    mapping = coerce_mapping(access.variables)
    return None if mapping is None else {str(name): value for name, value in mapping.items()}


def _list_changed_variables(before: ServerAccess, after: ServerAccess) -> list[str]:
    """Return the names of the variables or headers that are added, changed or deleted."""
    key = "headers" if after.server.is_http else "env"
    old, new = _read_variables(before) or {}, _read_variables(after) or {}
    changed = [name for name in new if name not in old or not _is_same_setting(key, old[name], new[name])]
    # A deleted value, such as `READ_ONLY`, may lift a restriction.
    return changed + [name for name in old if name not in new and before.server.is_http == after.server.is_http]


def _compare_variables(before: ServerAccess, after: ServerAccess) -> Iterator[SettingChange]:
    key = "headers" if after.server.is_http else "env"
    if _is_same_setting(key, before.variables, after.variables):
        return
    path = (*after.server.path, key)
    old, new = _read_variables(before), _read_variables(after)
    if old is None or new is None:
        cause = Cause(path, t"`{key:public}` changed", is_explicit=True)
        consequence = t"`{after.name:name}` may receive other values"
        yield SettingChange(AccessKind.VARIABLES, cause, consequence, is_certain=False)
        return
    names = _list_changed_variables(before, after)
    names_by_verb = {
        "adds": [name for name in names if name not in old],
        "changes": [name for name in names if name in old and name in new],
        "no longer sets": [name for name in names if name not in new],
    }
    edits = [
        t"{verb:public} {format_list(items, max_count=_MAX_NAMES_SHOWN)}"
        for verb, items in names_by_verb.items()
        if items
    ]
    description = t"`{key:public}` {join_texts(', and ', edits)}"
    if changed := [name for name in names if name in new]:
        cause = Cause((*path, changed[0]), description, is_explicit=True)
        is_certain = any(name not in old or not is_unresolved(str([old[name], new[name]])) for name in changed)
        verb = "receives" if is_certain else "may receive"
        yield SettingChange(AccessKind.VARIABLES, cause, t"`{after.name:name}` {verb:public} new values", is_certain)
    elif names:
        cause = Cause(path, description, is_explicit=True)
        consequence = t"`{after.name:name}` may lose a restriction"
        yield SettingChange(AccessKind.VARIABLES, cause, consequence, is_certain=False)


def _is_same_setting(key: str, old: Any, new: Any) -> bool:
    """Return whether `old` and `new` differ at most by quoting, or by unpacking a serialized collection."""
    if repr(old) == repr(new):
        return True
    if isinstance(old, str) and not isinstance(new, str) and key in ("args", "env", "headers"):
        if collection := parse_serialized_value(old):
            old = collection.to_raw_value()
        elif key == "args":
            old = split_command_line(old)
    if old in ([], {}) and not new:
        return True
    if key == "headers" and isinstance(old, dict) and isinstance(new, dict):
        old, new = _list_headers(old), _list_headers(new)
    return _is_same_value(old, new, trim=key in _TRIMMED_KEYS)


def _list_headers(headers: dict[Any, Any]) -> list[tuple[str, Any]]:
    """Return `headers` sorted by lowercase name, since HTTP header names are case-insensitive."""
    return sorted(((str(name).lower(), value) for name, value in headers.items()), key=lambda header: header[0])


def _is_same_value(old: Any, new: Any, *, trim: bool) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        old_items, new_items = (sorted(value.items(), key=lambda item: str(item[0])) for value in (old, new))
        return _is_same_value(old_items, new_items, trim=trim)
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(_is_same_value(*pair, trim=trim) for pair in zip(old, new, strict=True))
    if isinstance(old, str) and isinstance(new, str):
        return old.strip() == new.strip() if trim else old == new
    old_value, new_value = (resolve_scalar(value)[1] if isinstance(value, str) else value for value in (old, new))
    return repr(old_value) == repr(new_value)
