"""Compares names by spelling, formats counts, and hashes text."""

from collections.abc import Iterable

_MIN_LENGTH_FOR_ONE_EDIT = 3
_MIN_LENGTH_FOR_TWO_EDITS = 7
_MAX_NAME_LENGTH = 200
_MAX_COMPARISONS = 20_000


def is_typo(written: str, name: str) -> bool:
    """Return whether `written` is within one edit of `name`, or within two if the names are long."""
    length = max(len(written), len(name))
    if length < _MIN_LENGTH_FOR_ONE_EDIT:
        return written == name[::-1]
    return is_within_distance(written, name, 1 if length < _MIN_LENGTH_FOR_TWO_EDITS else 2)


def is_within_distance(first: str, second: str, max_distance: int) -> bool:
    """Count an insertion, a deletion, a substitution and a transposition of adjacent characters as one edit each."""
    if max_distance == 0 or abs(len(first) - len(second)) > max_distance:
        return first == second
    prefix_length = 0
    while prefix_length < min(len(first), len(second)) and first[prefix_length] == second[prefix_length]:
        prefix_length += 1
    first, second = first[prefix_length:], second[prefix_length:]
    remainders = [(first[1:], second[1:]), (first[1:], second), (first, second[1:])]
    if first[:2] == second[1::-1]:
        remainders.append((first[2:], second[2:]))
    return any(is_within_distance(*remainder, max_distance - 1) for remainder in remainders)


def format_count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def compute_sha256(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()


def normalize_name(name: object) -> str:
    """Return `name` without case and punctuation, so that `allowedTools` equals `allowed_tools`."""
    return "".join(filter(str.isalnum, str(name).lower()))


class FuzzyMatcher:
    """Finds the known name that is most similar to an unknown one."""

    def __init__(self, names: Iterable[str], cutoff: float = 0.8, *, has_budget: bool = True) -> None:
        self._names_by_key = {normalize_name(name): name for name in names}
        self._cutoff = cutoff
        # Each search compares with every name, so a budget keeps the total cost linear.
        self._remaining_comparisons = _MAX_COMPARISONS if has_budget else float("inf")

    def find_nearest(self, unknown_name: object) -> str | None:
        key = normalize_name(unknown_name)
        if key in self._names_by_key or self._remaining_comparisons <= 0 or len(key) > _MAX_NAME_LENGTH:
            return self._names_by_key.get(key)
        import difflib

        self._remaining_comparisons -= len(self._names_by_key)
        matches = difflib.get_close_matches(key, self._names_by_key, n=1, cutoff=self._cutoff)
        return self._names_by_key[matches[0]] if matches else None
