"""The Hermes releases, target ranges of them, and evaluation of a function over a whole range."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck

_BITS_PER_RELEASE = 2
_BOTH_MEMBERS = 0b11
_LATE_MEMBER = 0b10


@dataclass(frozen=True, slots=True)
class VersionSet:
    """An immutable set, stored as a bit mask."""

    _bits: int = 0

    @classmethod
    def from_releases(cls, indices: range, *, only_late: bool = False) -> VersionSet:
        # Dividing a run of ones by 0b11 gives 0b0101..., which the multiplication fills with the members.
        bits = ((1 << _BITS_PER_RELEASE * len(indices)) - 1) // _BOTH_MEMBERS
        bits *= _LATE_MEMBER if only_late else _BOTH_MEMBERS
        return cls(bits << _BITS_PER_RELEASE * indices.start)

    def __bool__(self) -> bool:
        return bool(self._bits)

    def __or__(self, other: VersionSet) -> VersionSet:
        return VersionSet(self._bits | other._bits)

    def __and__(self, other: VersionSet) -> VersionSet:
        return VersionSet(self._bits & other._bits)

    def __sub__(self, other: VersionSet) -> VersionSet:
        return VersionSet(self._bits & ~other._bits)

    def contains_newest(self, other: VersionSet) -> bool:
        """Return whether this set has the newest member of the non-empty set `other`."""
        return bool(self._bits >> other._bits.bit_length() - 1 & 1)

    def contains_release(self, index: int, *, in_full: bool) -> bool:
        """Return whether this set has a member of release `index`, or with `in_full` both members."""
        members = self._bits >> _BITS_PER_RELEASE * index & _BOTH_MEMBERS
        return members == _BOTH_MEMBERS if in_full else bool(members)


type Basis = Literal["wheel", "repackaged", "read", "unknown"]
type Evidence = Literal["ran", "read", "said"]

RELEASES: dict[str, tuple[Basis, int | None]] = {
    # version: the source of its modeled behavior, and the `_config_version` that first appears in it
    "0.13.0": ("wheel", 23),
    "0.14.0": ("wheel", None),
    "0.15.0": ("wheel", 24),
    "0.15.1": ("wheel", None),
    "0.15.2": ("wheel", None),
    "0.16.0": ("wheel", 27),
    "0.17.0": ("wheel", 30),
    "0.18.0": ("wheel", 32),
    "0.18.1": ("wheel", 33),
    "0.18.2": ("wheel", None),
    "0.19.0": ("wheel", None),
    "0.19.1": ("unknown", None),
    "0.20.0": ("repackaged", None),
    "0.20.1": ("repackaged", 37),
    "0.20.2": ("unknown", None),
    "0.20.3": ("unknown", None),
    "0.20.4": ("read", None),
    "0.20.5": ("repackaged", 38),
    "0.20.6": ("repackaged", 39),
    "0.21.0": ("repackaged", None),
    "0.21.1": ("unknown", None),
    "0.21.2": ("unknown", None),
    "0.21.3": ("repackaged", 44),
    "0.21.4": ("repackaged", 45),
    "0.21.5": ("repackaged", 46),
    "0.21.6": ("unknown", None),
    "0.21.7": ("unknown", None),
    "0.22.0": ("unknown", None),
    "0.22.1": ("unknown", None),
    "0.22.2": ("repackaged", 50),
    "0.22.3": ("unknown", None),
    "0.22.4": ("unknown", None),
    "0.22.5": ("unknown", None),
    "0.22.6": ("unknown", None),
    "0.22.7": ("unknown", None),
    "0.23.0": ("unknown", 52),
    "0.23.1": ("unknown", None),
    "0.23.2": ("unknown", None),
    "0.23.3": ("unknown", None),
    "0.23.4": ("unknown", None),
    "0.23.5": ("read", None),
}
VERSIONS = list(RELEASES)
OLDEST = VERSIONS[0]
NEWEST = VERSIONS[-1]
_MIN_RELEASE_YEAR = 2000
LAST_ON_PYPI = [version for version, (basis, _) in RELEASES.items() if basis == "wheel"][-1]


def _select_since(index: int, *, only_late: bool = False) -> VersionSet:
    return VersionSet.from_releases(range(index, len(VERSIONS)), only_late=only_late)


class BehaviorChange:
    """One difference between versions; `version_set` contains those that have it."""

    def __init__(self, last_without: str, first_with: str, evidence: Evidence, summary: str) -> None:
        self.last_without = last_without
        self.first_with = first_with
        self.evidence = evidence
        self.summary = summary
        unverified_versions = _select_since(VERSIONS.index(last_without) + 1, only_late=True)
        self.version_set = _select_since(VERSIONS.index(first_with)) | unverified_versions


@cache
def get_key_introduction(version: str) -> BehaviorChange:
    """Return the change that introduces a key which was first observed in `version`."""
    examined = [earlier for earlier in VERSIONS[: VERSIONS.index(version)] if RELEASES[earlier][0] != "unknown"]
    return BehaviorChange(examined[-1], version, "read", "")


class VersionTracker:
    """Resolves changes for the newest version in `version_set`; each query removes versions with another result."""

    def __init__(self, version_set: VersionSet) -> None:
        self.version_set = version_set

    def resolve_change(self, change: BehaviorChange) -> bool:
        """Return whether the newest version has `change`, and narrow `version_set` to those that agree."""
        return self.resolve_set(change.version_set)

    def resolve_set(self, other: VersionSet) -> bool:
        """Return whether the newest version is in `other`, and narrow `version_set` to those that agree."""
        is_member = other.contains_newest(self.version_set)
        self.version_set = self.version_set & other if is_member else self.version_set - other
        return is_member


class Target(NamedTuple):
    """The versions that a file is checked against, and the `origin` of that selection."""

    version_set: VersionSet
    label: str
    origin: str
    is_beyond_known: bool = False

    @property
    def description(self) -> str:
        return f"{self.label} ({self.origin})"

    @property
    def is_range(self) -> bool:
        return self.label.endswith(f" to {NEWEST}")

    def track_newest(self) -> VersionTracker:
        return VersionTracker(self.version_set)

    def evaluate_versions[T](self, function: Callable[[VersionTracker], T]) -> Iterator[tuple[VersionSet, T]]:
        """Yield each result of `function` with the versions that produce it, newest first.

        `function` runs once for each combination of the changes that it resolves, so only once if it resolves none.
        """
        remaining_versions = self.version_set
        while remaining_versions:
            version = VersionTracker(remaining_versions)
            result = function(version)
            yield version.version_set, result
            remaining_versions -= version.version_set


def group_versions[T: Hashable](results: Iterable[tuple[VersionSet, T]]) -> dict[T, VersionSet]:
    """Map each distinct value in `results` to the union of its versions, in order of first occurrence."""
    versions_by_value: dict[T, VersionSet] = {}
    for version_set, value in results:
        versions_by_value[value] = versions_by_value.get(value, VersionSet()) | version_set
    return versions_by_value


def format_versions(version_set: VersionSet) -> str:
    """Format `version_set` as in "0.19.0 to 0.20.5", omitting unverified releases unless there are no others."""
    indices = range(len(VERSIONS))
    is_verified = any(version_set.contains_release(index, in_full=True) for index in indices)
    groups = groupby(indices, key=lambda index: version_set.contains_release(index, in_full=is_verified))
    text = " and ".join(_format_range([VERSIONS[index] for index in run]) for is_member, run in groups if is_member)
    return text if is_verified else f"{text} (unverified)"


def _format_range(versions: list[str]) -> str:
    if versions[-1] == NEWEST:
        return f"{versions[0]} and later"
    return versions[0] if len(versions) == 1 else f"{versions[0]} to {versions[-1]}"


def _parse_version(version: str) -> tuple[int, ...]:
    return (*map(int, version.split(".")), 0)[:3]


@cache
def parse_target(specifier: str, origin: str) -> Target:
    """Parse `specifier`: `0.19.0`, `>=0.20.6` or `latest`."""
    normalized = specifier.replace("latest", NEWEST).strip()
    match = re.fullmatch(r"(>=)? *v?([0-9]{1,4}\.[0-9]{1,4}(?:\.[0-9]{1,4})?)", normalized)
    if not match:
        raise CannotCheck(f"`{specifier}` is not a Hermes version; write 0.19.0, >=0.20.6 or latest")
    operator, version = match.groups()
    requested = _parse_version(version)
    releases = [_parse_version(release) for release in VERSIONS]
    if requested < releases[0]:
        raise CannotCheck(f"Hermes {version} is not supported; the oldest supported version is {OLDEST}")
    if requested[0] > _MIN_RELEASE_YEAR:
        raise CannotCheck(f"`{version}` is a release date; give the number that `hermes --version` prints")
    index = sum(release <= requested for release in releases) - 1
    version_set = _select_since(index)
    if not operator:  # An unlisted version may behave like either adjacent release.
        version_set -= _select_since(index + (1 if requested == releases[index] else 2))
    label = f"{version} to {NEWEST}" if operator and requested < releases[-1] else version
    return Target(version_set, label, origin, is_beyond_known=requested > releases[-1])


def infer_target(config_version: object) -> Target:
    """Return the range that starts at the release of `config_version`; if it is no integer, the default range."""
    if type(config_version) is not int:
        return parse_target(f">={LAST_ON_PYPI}", "default")
    candidates = [version for version, (_, first) in RELEASES.items() if first and first <= config_version]
    return parse_target(f">={candidates[-1] if candidates else OLDEST}", "from _config_version")
