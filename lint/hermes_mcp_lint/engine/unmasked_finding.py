"""The engine's result type."""

from typing import TYPE_CHECKING, NamedTuple

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.patches.suggestions import SuggestedFix

if TYPE_CHECKING:
    from hermes_mcp_lint.patches.resolver import ResolvedFix


class UnmaskedFinding(NamedTuple):
    """A problem merged over all target versions. Its text may hold secrets: output it only via `publish_finding`."""

    document: Document
    span: Span
    rule: str
    severity: Severity
    message: str
    help: str
    server: str | None = None
    key_path: KeyPath = ()
    related: tuple[tuple[Span, str], ...] = ()
    affects_all_servers: bool = False
    suggested_fixes: tuple[SuggestedFix, ...] = ()
    fixes: "tuple[ResolvedFix, ...]" = ()  # noqa: UP037 (NamedTuple evaluates annotations)
    """Empty until `resolve_fixes` has converted `suggested_fixes` into edits."""
    settings_index: int = 0
    """The index in `Settings.list_sources()` of the settings that govern this finding."""
