"""Recognizes typos in names that are too short for a similarity ratio."""

_MIN_LENGTH_FOR_ONE_EDIT = 3
_MIN_LENGTH_FOR_TWO_EDITS = 7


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
