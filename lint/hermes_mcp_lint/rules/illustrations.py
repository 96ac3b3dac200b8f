"""Detects entries and values that illustrate the syntax in documentation and are not meant to be loaded."""

import re
from typing import Any

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.secrets.patterns import is_placeholder

_ALTERNATIVE_COMMENT = r"(?i)#[^\n]{0,200}?\b(?:or|either|alternatively)\b"
_TYPE_DESCRIPTION = (
    r"(?i)(?:str(?:ing)?|int(?:eger)?|float|number|bool(?:ean)?|list|array|dict|map(?:ping)?|object|seconds)"
    r"(?:\[[\w, ]*\])?|[\w\"-]++(?: ?\| ?[\w\"-]++)++|true ?/ ?false"
)


def is_snippet(deployment: Deployment) -> bool:
    """Return whether the config is a Markdown code block, which may show only a part of an entry."""
    return deployment.document.kind == "snippet"


def is_placeholder_value(value: Any) -> bool:
    """Return whether `value` is a placeholder, including `[REDACTED]` and `{...}`, which YAML reads as collections."""
    if isinstance(value, list | dict) and len(value) == 1:
        [value] = value
    return isinstance(value, str) and is_placeholder(value)


def is_type_description(value: Any) -> bool:
    """Return whether `value` describes the allowed values, as `number` and `true | false` do."""
    return isinstance(value, str) and bool(re.fullmatch(_TYPE_DESCRIPTION, value))


def lists_alternative_transports(server: Server, deployment: Deployment) -> bool:
    """Return whether `server` is a Markdown snippet that lists `command` and `url` as alternatives."""
    if not (is_snippet(deployment) and server.is_http and "command" in server.raw):
        return False
    values = (server.name, server.raw["command"], server.raw["url"])
    if any(is_placeholder_value(value) or is_type_description(value) for value in values):
        return True
    source = deployment.document.source
    spans = [deployment.document.get_span((*server.path, key), on_key=True) for key in ("command", "url")]
    return bool(re.search(_ALTERNATIVE_COMMENT, source.text[min(spans).start : source.get_line(max(spans).start).end]))
