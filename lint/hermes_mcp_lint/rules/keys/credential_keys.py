"""Recognizes other clients' keys for a credential, and says how Hermes takes one."""

import re

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.core.text import normalize_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.secrets.patterns import looks_random

_CREDENTIAL_KEY = r"(?:(?:bearer|auth|access|api)?token|apikey|bearer|authorization)(?P<variable>env|(?:env)?var\w*)?"


def is_credential_key(key: object) -> bool:
    return bool(re.fullmatch(_CREDENTIAL_KEY, normalize_name(key)))


def format_credential_help(server: Server, pairs: dict[object, object]) -> Text:
    """Say where the credential in `pairs` belongs. A pair such as `token_env: NAME` supplies the variable name."""
    name = next((value for key, value in pairs.items() if _is_variable_pair(key, value)), None)
    if not server.is_http:
        return t"forward it in `env`, as `{name:name}: ${{{name:name}}}`" if name else "pass it in `env`"
    if name:
        return t"write `Authorization: Bearer ${{{name:name}}}` in `headers`"
    return "pass it as `Authorization` in `headers`"


def _is_variable_pair(key: object, value: object) -> bool:
    match = re.fullmatch(_CREDENTIAL_KEY, normalize_name(key))
    if not (match and match["variable"] and isinstance(value, str)):
        return False
    return bool(re.fullmatch(r"[A-Z][A-Z0-9_]*", value)) and not any(map(looks_random, value.split("_")))
