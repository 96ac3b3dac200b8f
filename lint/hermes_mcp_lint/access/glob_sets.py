"""Sets of tool names given by globs, and an exact search for a name that separates them."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hermes_mcp_lint.access.glob_automaton import BudgetExceededError, GlobAutomaton
from hermes_mcp_lint.hermes.filters import ToolFilter, is_glob, matches_glob

MAX_SEARCH_STEPS = 2_000_000
WILDCARD_TEXT = "x"
"""What stands for a wildcard in an example."""
_MAX_SAMPLED_GLOBS = 8


class Undecided(Enum):
    """A result of `find_witness` that is neither a name nor a proof that none exists."""

    BUDGET_EXCEEDED = auto()


class ToolNameSet:
    """The tool names that match a pattern in `included` and none in `excluded`, by `fnmatchcase`.

    A tool name is any non-empty string without `*`, `?` and `[`. Two sets are equal if their patterns are.
    """

    __slots__ = ("_excluded_globs", "_included_globs", "excluded", "included")

    def __init__(self, included: Iterable[str], excluded: Iterable[str] = ()) -> None:
        self.included = frozenset(included)
        self.excluded = frozenset(excluded)
        self._included_globs = tuple(filter(is_glob, self.included))
        self._excluded_globs = tuple(filter(is_glob, self.excluded))

    @classmethod
    def from_filter(cls, tool_filter: ToolFilter) -> ToolNameSet:
        """Return the names that `tool_filter` admits."""
        entries = tool_filter.effective_entries
        return cls(entries) if tool_filter.mode == "include" else cls(["*"], entries)

    def contains(self, name: str) -> bool:
        """Return whether `name` is a tool name in this set."""
        if not name or is_glob(name) or name in self.excluded:
            return False
        if name not in self.included and not any(matches_glob(name, glob) for glob in self._included_globs):
            return False
        return not any(matches_glob(name, glob) for glob in self._excluded_globs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ToolNameSet) and self.included == other.included and self.excluded == other.excluded

    def __hash__(self) -> int:
        return hash((self.included, self.excluded))

    def __repr__(self) -> str:
        return f"ToolNameSet({sorted(self.included)}, {sorted(self.excluded)})"


def find_example(inside: Sequence[ToolNameSet], outside: Sequence[ToolNameSet]) -> str | Undecided | None:
    """Like `find_witness`, but first try names derived from the globs, which usually avoids building an automaton."""
    patterns = inside[0].included.union(*(name_set.excluded for name_set in outside))
    for pattern in sorted(filter(is_glob, patterns))[:_MAX_SAMPLED_GLOBS]:
        name = pattern.replace("*", WILDCARD_TEXT).replace("?", WILDCARD_TEXT)
        if is_witness(name, inside, outside):
            return name
    return find_witness(inside, outside)


def find_witness(
    inside: Sequence[ToolNameSet], outside: Sequence[ToolNameSet], *, max_steps: int = MAX_SEARCH_STEPS
) -> str | Undecided | None:
    """Return a short tool name that is in all of `inside` and in none of `outside`.

    The result is `None` if no such name exists, and `Undecided.BUDGET_EXCEEDED` after `max_steps` search steps.
    It depends only on the arguments, not on hash order.
    """
    if any(_is_syntactic_subset(subset, superset) for subset in inside for superset in outside):
        return None
    for name_set in inside:
        if not any(map(is_glob, name_set.included)):
            names = (name for name in name_set.included if is_witness(name, inside, outside))
            return min(names, key=_get_sort_key, default=None)
    try:
        return _WitnessSearch(inside, outside, max_steps).find_name()
    except BudgetExceededError:
        return Undecided.BUDGET_EXCEEDED


def _is_syntactic_subset(subset: ToolNameSet, superset: ToolNameSet) -> bool:
    is_included = "*" in superset.included or subset.included <= superset.included
    return is_included and superset.excluded <= subset.excluded


def is_witness(name: str, inside: Sequence[ToolNameSet], outside: Sequence[ToolNameSet]) -> bool:
    """Return whether `name` is in all of `inside` and in none of `outside`."""
    if any(name_set.contains(name) for name_set in outside):
        return False
    return all(name_set.contains(name) for name_set in inside)


def _get_sort_key(pattern: str) -> tuple[bool, int, str]:
    return is_glob(pattern), len(pattern), pattern


class _Clause(NamedTuple):
    """A name satisfies the clause if it matches one of `patterns`, or no pattern in `negated_states`."""

    patterns: list[str]
    states: int
    negated_states: int | None = None

    def is_satisfied(self, matched_states: int) -> bool:
        if matched_states & self.states:
            return True
        return self.negated_states is not None and not matched_states & self.negated_states


class _Branch(NamedTuple):
    """The names that match all of `required` and no pattern in `forbidden_states`."""

    required: tuple[str, ...]
    forbidden_states: int


class _WitnessSearch:
    """Backtracking: find a name in a branch, then split the branch on a clause that the name violates."""

    def __init__(self, inside: Sequence[ToolNameSet], outside: Sequence[ToolNameSet], max_steps: int) -> None:
        patterns = {pattern for name_set in (*inside, *outside) for pattern in name_set.included | name_set.excluded}
        self._automaton = GlobAutomaton(sorted(patterns), max_steps)
        get_states = self._automaton.get_states
        self._excluded_states = get_states(pattern for name_set in inside for pattern in name_set.excluded)
        self._clauses = [self._build_clause(name_set.included) for name_set in inside]
        for name_set in outside:
            if name_set.excluded:
                self._clauses.append(self._build_clause(name_set.excluded, get_states(name_set.included)))
            else:
                self._excluded_states |= get_states(name_set.included)
        self._tested_patterns: set[str] = set()
        self._infeasible_states = 0

    def find_name(self) -> str | None:
        stack = [iter([_Branch((), self._excluded_states)])]
        while stack:
            branch = next(stack[-1], None)
            if branch is None:
                stack.pop()
            elif name := self._automaton.find_name(branch.required, branch.forbidden_states):
                clause = self._find_violated_clause(self._automaton.match_name(name))
                if clause is None:
                    return self._improve_readability(name)
                stack.append(self._split_branch(branch, clause))
        return None

    def _build_clause(self, patterns: frozenset[str], negated_states: int | None = None) -> _Clause:
        return _Clause(sorted(patterns, key=_get_sort_key), self._automaton.get_states(patterns), negated_states)

    def _find_violated_clause(self, matched_states: int) -> _Clause | None:
        return next((clause for clause in self._clauses if not clause.is_satisfied(matched_states)), None)

    def _split_branch(self, branch: _Branch, clause: _Clause) -> Iterator[_Branch]:
        if clause.negated_states is not None:
            yield _Branch(branch.required, branch.forbidden_states | clause.negated_states)
        candidate_states = clause.states & ~(branch.forbidden_states | self._infeasible_states)
        for pattern in branch.required:
            candidate_states &= self._automaton.find_overlaps(pattern)
        if not candidate_states:
            return
        for pattern in clause.patterns:
            if self._automaton.get_states([pattern]) & candidate_states and self._is_feasible(pattern):
                yield _Branch((*branch.required, pattern), branch.forbidden_states)

    def _is_feasible(self, pattern: str) -> bool:
        """Return whether `pattern` matches a name that is not excluded in every branch."""
        states = self._automaton.get_states([pattern])
        if pattern not in self._tested_patterns:
            self._tested_patterns.add(pattern)
            if self._automaton.find_name([pattern], self._excluded_states) is None:
                self._infeasible_states |= states
        return not states & self._infeasible_states

    def _improve_readability(self, name: str) -> str:
        """Replace each unusual character of `name` by `x` where the result is still a witness."""
        for index, character in enumerate(name):
            if not (character.islower() or character == "_"):
                candidate = f"{name[:index]}x{name[index + 1 :]}"
                matched_states = self._automaton.match_name(candidate)
                if not matched_states & self._excluded_states and self._find_violated_clause(matched_states) is None:
                    name = candidate
        return name
