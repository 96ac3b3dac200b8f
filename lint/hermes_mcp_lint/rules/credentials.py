"""Recognizes alternative spellings of a credential variable, credentials in a URL, and secret sources."""

import re
from collections.abc import Iterable

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.secrets.patterns import is_credential_name, may_name_a_secret

_GENERIC_WORDS = frozenset("ACCESS API APIKEY AUTH INTEGRATION KEY MCP PAT PERSONAL SEARCH SECRET TOKEN".split())
_OPAQUE_PARAMETERS = ("code", "config")
"""Query parameters in which hosting platforms pass a function key or an encoded configuration."""


def find_synonym(name: str, candidates: Iterable[str]) -> str | None:
    """Return a credential name that differs from `name` only in generic words, as `GITHUB_PAT` and `GITHUB_TOKEN`."""
    vendor_words = _list_vendor_words(name)
    if not vendor_words or not is_credential_name(name):
        return None
    synonyms = (other for other in candidates if other != name and _list_vendor_words(other) == vendor_words)
    return next(filter(is_credential_name, synonyms), None)


def _list_vendor_words(name: str) -> list[str]:
    return [word for word in name.upper().split("_") if word not in _GENERIC_WORDS]


def may_contain_credential(url: str) -> bool:
    """Return whether `url` has user information, or a query parameter whose name suggests a credential."""
    names = re.findall(r"[?&]([^=&]*)", url)
    return "@" in url or any(may_name_a_secret(name) or name in _OPAQUE_PARAMETERS or "${" in name for name in names)


def list_secret_sources(deployment: Deployment, version: VersionTracker) -> list[str]:
    """Return the key paths of the enabled sources in `secrets`, whose variables are known only at run time."""
    sources = deployment.get_value(("secrets",), version)
    if not isinstance(sources, dict):
        return []
    return [f"secrets.{name}" for name, source in sources.items() if isinstance(source, dict) and source.get("enabled")]
