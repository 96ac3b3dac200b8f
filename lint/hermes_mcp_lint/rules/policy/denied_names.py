"""Extends a denied pattern to the names that Hermes sanitizes to it: `delete-repo` is offered as `delete_repo`."""

import re
import string
from fnmatch import fnmatchcase

from hermes_mcp_lint.access.glob_sets import ToolNameSet

_UNDERSCORE_OR_CLASS = re.compile(r"_|\[!?+\]?+[^\]]*+\]")
_ALPHANUMERIC = string.ascii_letters + string.digits


def build_denied_set(patterns: tuple[str, ...]) -> ToolNameSet:
    """Return the names that match one of `patterns` before or after sanitizing."""
    # A pattern with a literal such as `.` matches no sanitized name.
    sanitized_patterns = [item for item in patterns if re.fullmatch(r"(?a)[\w*?]*", _UNDERSCORE_OR_CLASS.sub("", item))]
    return ToolNameSet([*patterns, *(_UNDERSCORE_OR_CLASS.sub(_expand_token, item) for item in sanitized_patterns)])


def build_exclude_pattern(pattern: str) -> str:
    """Return a readable glob that covers every name that `pattern` denies: `delete?*` for `delete_*`."""
    return _UNDERSCORE_OR_CLASS.sub(lambda match: "?" if fnmatchcase("_", match[0]) else match[0], pattern)


def _expand_token(match: re.Match[str]) -> str:
    """Make a token that matches `_` also match each character that is sanitized to `_`."""
    token = match[0]
    if token == "_":
        return "[!A-Za-z0-9]"
    if not fnmatchcase("_", token):
        return token
    rejected = "".join(character for character in _ALPHANUMERIC if not fnmatchcase(character, token))
    return f"[!{rejected}]" if rejected else "?"
