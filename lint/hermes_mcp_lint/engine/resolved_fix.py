"""A fix as text edits and value changes. The `fix` package computes them."""

from enum import StrEnum
from typing import Any, NamedTuple

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.rules.patches import SuggestedFix


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Action(StrEnum):
    SET = "set"
    DELETE = "delete"
    INSERT = "insert"


class ValueChange(NamedTuple):
    action: Action
    path: KeyPath
    value: Any = None


class ResolvedFix(NamedTuple):
    suggestion: SuggestedFix
    edits: list[Edit]
    changes: list[ValueChange]
    is_safe: bool = False
    """Set by `classify_fixes` if the fix widens no access on any target version."""
