"""The result type of the policy checks."""

from typing import NamedTuple

from hermes_mcp_lint.access.glob_sets import ToolNameSet
from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.text import format_code
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.patches import SuggestedFix


class Violation(NamedTuple):
    """One server's violation of the policy key `setting` on one version. `path` is relative to the entry."""

    setting: str
    path: KeyPath
    cause: str
    help: str
    consequence: str = ""
    on_key: bool = False
    location: tuple[Document, KeyPath] | None = None
    """Replaces `path` where the cause is outside the entry."""
    severity: Severity = "error"
    fixes: tuple[SuggestedFix, ...] = ()
    subject: str = ""
    """The host or program that violates `setting`. It identifies the violation across revisions and is not printed."""
    tool_sets: tuple[ToolNameSet, ...] = ()
    """The exposed names, then any further sets whose intersection with them is what violates `setting`."""
    platforms: frozenset[str] = frozenset()
    """Empty unless `setting` is in a platform's table."""


def build_unverifiable(setting: str, path: KeyPath, *, cause: str, help: str) -> Violation:
    return Violation(setting, path, cause=cause, consequence=f"`{setting}` cannot be verified", help=help)


def format_subject(server: Server, path: KeyPath, noun: str, name: str) -> str:
    """Return `noun` with `name`, a part of the value at `path`. Omit a `name` that may derive from a variable."""
    raw_value = server.raw.get(path[0])
    if isinstance(raw_value, list) and len(path) > 1:
        raw_value = raw_value[path[1]]
    return f"this {noun}" if is_unresolved(str(raw_value)) else f"{noun} {format_code(name)}"
