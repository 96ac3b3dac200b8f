"""Applies `tools.include` and `tools.exclude` to tool names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, NamedTuple

from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.naming import sanitize_name
from hermes_mcp_lint.hermes.versions import VersionTracker


def is_glob(entry: str) -> bool:
    return "*" in entry or "?" in entry or "[" in entry


def matches_glob(name: str, glob: str) -> bool:
    """Return `fnmatchcase(name, glob)`, without its slow translation of a long `glob` that cannot match."""
    has_literal_bracket = glob.rfind("[") > glob.rfind("]")
    if has_literal_bracket and "[" not in name:
        return False
    if "[" not in glob and len(glob) - glob.count("*") > len(name):
        return False
    return fnmatchcase(name, glob)


def parse_filter_entries(value: Any) -> list[str]:
    """Return the entries of `value`: a string is one entry, list items are converted, and other types have none."""
    if isinstance(value, str):
        return [value]
    return [str(item) for item in value] if isinstance(value, list) else []


class ToolNameIndex:
    """A set of tool names that finds a glob's matches through a trigram index."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = dict.fromkeys(names)

    @cached_property
    def _by_trigram(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.all:
            for trigram in _extract_trigrams(name):
                index[trigram].append(name)
        return dict(index)

    @cached_property
    def by_sanitized(self) -> dict[str, str]:
        return {sanitize_name(name): name for name in self.all}

    @cached_property
    def sanitized(self) -> ToolNameIndex:
        return ToolNameIndex(self.by_sanitized)

    def find_matches(self, entry: str, *, globs: bool = True) -> list[str]:
        exact = [entry] if entry in self.all else []
        if not globs or not is_glob(entry):
            return exact
        literal_runs = re.split(r"(?s)[*?]|\[(?:.*\]|.*)", entry)
        posting_lists = [
            self._by_trigram.get(trigram, []) for run in literal_runs for trigram in _extract_trigrams(run)
        ]
        candidates = min(posting_lists, key=len) if posting_lists else self.all
        longest_run = max(literal_runs, key=len)
        return exact + [
            name for name in candidates if longest_run in name and name != entry and matches_glob(name, entry)
        ]


def _extract_trigrams(text: str) -> set[str]:
    return {text[index : index + 3] for index in range(len(text) - 2)}


class ToolFilter(NamedTuple):
    """The effective filter list. `globs` is false if Hermes compares `*` literally."""

    mode: Literal["all", "include", "exclude"]
    entries: list[str]
    globs: bool = False

    @classmethod
    def from_config(cls, tools: dict[Any, Any], version: VersionTracker) -> ToolFilter:
        include = parse_filter_entries(tools.get("include"))
        exclude = parse_filter_entries(tools.get("exclude"))
        if not include and tools.get("include") == [] and version.resolve_change(changes.EMPTY_INCLUDE_BLOCKS):
            return cls("include", [])
        if not (entries := include or exclude):
            return cls("all", [])
        globs = any(map(is_glob, entries)) and version.resolve_change(changes.GLOBS)
        return cls("include" if include else "exclude", entries, globs)

    def match_names(self, names: ToolNameIndex) -> dict[str, str]:
        """Map each of `names` that the list matches to the first matching entry."""
        entries = reversed(dict.fromkeys(self.entries))
        return {name: entry for entry in entries for name in names.find_matches(entry, globs=self.globs)}

    def list_exposed(self, names: ToolNameIndex) -> list[str]:
        matched = self.match_names(names)
        return [name for name in names.all if (name in matched) == (self.mode == "include")]

    @property
    def effective_entries(self) -> list[str]:
        """The entries that can match a tool at all."""
        return [entry for entry in self.entries if entry and (self.globs or not is_glob(entry))]

    @property
    def extent(self) -> Literal["all", "none", "only", "except"]:
        """Which tools the filter exposes, for use without a tool list."""
        entries = self.effective_entries
        if self.mode == "include":
            if "*" in entries:
                return "all"
            return "only" if entries else "none"
        if "*" in entries:
            return "none"
        return "except" if entries else "all"
