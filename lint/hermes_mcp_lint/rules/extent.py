"""`Extent`: what a problem grants, for a rule whose problems cannot be compared by their location and subjects."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hermes_mcp_lint.access.glob_sets import ToolNameSet


class Extent(NamedTuple):
    """`setting` and `subject` identify a problem of one server across versions and revisions. Neither is printed."""

    setting: str
    subject: str = ""
    tool_sets: tuple[ToolNameSet, ...] = ()
    """The exposed names, then any further sets whose intersection with them is the problem."""
    platforms: frozenset[str] = frozenset()
    """The affected members of `checked_platforms`; empty if the problem does not depend on the platform."""
    checked_platforms: frozenset[str] = frozenset()
