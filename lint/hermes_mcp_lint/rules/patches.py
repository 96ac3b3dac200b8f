"""The patch types that a rule may suggest.

Paths are relative to the server entry in a server rule, and to the document root in a file rule.
"""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.document.nodes import KeyPath


@dataclass(frozen=True)
class _PathPatch:
    path: KeyPath

    def prefix_paths(self, base: KeyPath) -> Self:
        """Return a copy whose paths are prefixed with `base`."""
        return replace(self, path=base + self.path)


@dataclass(frozen=True)
class _TransferPatch(_PathPatch):
    destination: KeyPath

    def prefix_paths(self, base: KeyPath) -> Self:
        return replace(self, path=base + self.path, destination=base + self.destination)


@dataclass(frozen=True)
class SetValue(_PathPatch):
    """Replace the value at `path`, or add it together with any missing parent mappings."""

    value: Any


@dataclass(frozen=True)
class SetList(_PathPatch):
    """Make the value at `path` a list of `items` in the file's own style, and rename its key to `new_key` if given.

    Items that an existing block list already holds keep their order.
    """

    items: list[str]
    new_key: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class InsertItems(_PathPatch):
    """Insert `items` into a list, at the index that ends `path`."""

    items: list[Any]


class RemoveValue(_PathPatch):
    """Remove the mapping pair or list item at `path`."""


@dataclass(frozen=True)
class RenameKey(_PathPatch):
    """Replace the last key of `path` with `key`."""

    key: str


class MoveValue(_TransferPatch):
    """Move the source text of the value at `path` to `destination`, which must not exist."""


class MergeMappings(_TransferPatch):
    """Append the pairs at `path` to the mapping at `destination`.

    If the two paths are equal, merge the last two occurrences of that duplicate key.
    """


class Occurrence(StrEnum):
    """Which occurrences of a duplicate key to remove."""

    EARLIER = "earlier"  # the second to last
    LATER = "later"  # the last
    REPEATS = "repeats"  # each trailing occurrence whose value equals that of its predecessor


@dataclass(frozen=True)
class RemoveDuplicate(_PathPatch):
    """Remove `occurrence` of the duplicate key at `path`."""

    occurrence: Occurrence


@dataclass(frozen=True)
class UnwrapValue(_PathPatch):
    """Replace a single-pair mapping with its value at `path`, and rename the mapping's key to `key` if given."""

    key: str | None = None


class ConvertServerList(_PathPatch):
    """Convert the list of named servers at `path` to a mapping."""


class ReplaceText(NamedTuple):
    """Replace source text by offsets, for text that has no key path."""

    start: int
    end: int
    text: str

    def prefix_paths(self, base: KeyPath) -> Self:
        return self


type Patch = (
    SetValue
    | SetList
    | InsertItems
    | RemoveValue
    | RenameKey
    | MoveValue
    | MergeMappings
    | RemoveDuplicate
    | UnwrapValue
    | ConvertServerList
    | ReplaceText
)


class Disposition(StrEnum):
    """How certain a rule is that its fix matches the author's intent."""

    AUTOMATIC = "automatic"  # applied by --fix if the safety check passes
    UNSAFE = "unsafe"  # applied only with --unsafe-fixes
    MANUAL = "manual"  # one of several alternatives; never applied automatically


class SuggestedFix(NamedTuple):
    """A suggested fix. The safety check classifies it; `disposition` can only make the result stricter."""

    title: Text
    patches: tuple[Patch, ...]
    disposition: Disposition

    def prefix_paths(self, base: KeyPath) -> SuggestedFix:
        """Return a copy in which the paths of every patch are prefixed with `base`."""
        return self._replace(patches=tuple(patch.prefix_paths(base) for patch in self.patches))


def suggest_fix(title: Text, *patches: Patch) -> SuggestedFix:
    """Suggest a fix that is safe if it widens no access."""
    return SuggestedFix(title, patches, Disposition.AUTOMATIC)


def suggest_unsafe_fix(title: Text, *patches: Patch) -> SuggestedFix:
    """Suggest a fix that requires --unsafe-fixes even if it widens no access."""
    return SuggestedFix(title, patches, Disposition.UNSAFE)


def suggest_manual_fix(title: Text, *patches: Patch) -> SuggestedFix:
    """Suggest one of several alternative fixes, which only the author can apply."""
    return SuggestedFix(title, patches, Disposition.MANUAL)
