"""`Extent`: what a problem grants, for a rule whose problems cannot be compared by their location and subjects."""

from typing import NamedTuple

from hermes_mcp_lint.access.glob_sets import ToolNameSet, find_witness
from hermes_mcp_lint.access.model import CRON_PLATFORM, DEFAULT_PLATFORM


class Extent(NamedTuple):
    """`setting` and `subject` identify a problem of one server across versions and revisions. Neither is printed."""

    setting: str
    subject: str = ""
    tool_sets: tuple[ToolNameSet, ...] = ()
    """The exposed names, then any further sets whose intersection with them is the problem."""
    platforms: frozenset[str] = frozenset()
    """The affected members of `checked_platforms`; empty if the problem does not depend on the platform."""
    checked_platforms: frozenset[str] = frozenset()

    def is_covered_by(self, earlier: list[Extent]) -> bool:
        """Return whether the `earlier` extents, of one revision and version, include each platform and tool."""
        if not earlier:
            return False
        platforms = self._translate_platforms(earlier[0].checked_platforms)
        if platforms.difference(*(extent.platforms for extent in earlier)):
            return False
        earlier_tools = [extent.tool_sets[0] for extent in earlier if extent.tool_sets]
        return not self.tool_sets or find_witness(self.tool_sets, earlier_tools) is None

    def _translate_platforms(self, earlier_platforms: frozenset[str]) -> set[str]:
        """`DEFAULT_PLATFORM` stands for other platforms on each side if a change adds or deletes a toolset list."""
        platforms = {name if name in earlier_platforms else DEFAULT_PLATFORM for name in self.platforms}
        if DEFAULT_PLATFORM in self.platforms:
            unlisted_platforms = earlier_platforms - self.checked_platforms
            platforms |= {name for name in unlisted_platforms if not name.startswith(f"{CRON_PLATFORM}:")}
        return platforms
