"""YAML nodes with their source ranges."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from typing import Any

KeyPath = tuple[Any, ...]
"""Mapping keys and sequence indices, starting at the root."""


def _is_never_ruamel() -> bool:
    return False


class Node:
    start: int
    end: int
    is_alias = False
    """Whether the node is written as `*name`. It has the range of the alias and the content of the anchor."""
    is_shared = False
    """Whether an alias refers to this node."""

    def to_value(self, ruamel: Callable[[], bool] = _is_never_ruamel) -> Any:
        """Return the Python value. `ruamel` selects the loader, and is called only where the loaders differ."""
        raise NotImplementedError

    def to_raw_value(self) -> Any:
        """Return the Python value with every scalar as an unresolved string."""
        raise NotImplementedError

    def iterate_children(self) -> Iterator[tuple[Hashable, Node]]:
        """Yield each child in source order with its key or index, including duplicate keys."""
        return iter(())


class Scalar(Node):
    ruamel_differs = False
    ruamel_value: Any = None

    def __init__(self, text: str, style: str | None, start: int, end: int) -> None:
        self.text = text
        self.value: Any = text
        self.style = style
        self.start = start
        self.end = end

    def to_value(self, ruamel: Callable[[], bool] = _is_never_ruamel) -> Any:
        return self.ruamel_value if self.ruamel_differs and ruamel() else self.value

    def to_raw_value(self) -> Any:
        return self.text


class Collection(Node):
    is_flow: bool


class Sequence(Collection):
    def __init__(self, items: list[Node], start: int = 0, end: int = 0, *, is_flow: bool = False) -> None:
        self.start, self.end, self.is_flow = start, end, is_flow
        self.items = items

    def to_value(self, ruamel: Callable[[], bool] = _is_never_ruamel) -> Any:
        return [item.to_value(ruamel) for item in self.items]

    def to_raw_value(self) -> Any:
        return [item.to_raw_value() for item in self.items]

    def iterate_children(self) -> Iterator[tuple[Hashable, Node]]:
        return enumerate(self.items)


Pair = tuple[Scalar, Node]


class Mapping(Collection):
    """`written` holds the pairs in source order; `pairs` holds the effective ones, after duplicates and `<<`."""

    inherited: dict[Any, Pair] = {}
    has_merge = False

    def __init__(self, written: list[Pair], start: int = 0, end: int = 0, *, is_flow: bool = False) -> None:
        self.start, self.end, self.is_flow = start, end, is_flow
        self.written = written
        self.pairs: dict[Any, Pair] = {pair[0].value: pair for pair in written}

    def get(self, key: Hashable) -> Node | None:
        pair = self.pairs.get(key)
        return pair[1] if pair else None

    def to_value(self, ruamel: Callable[[], bool] = _is_never_ruamel) -> Any:
        return {key.to_value(ruamel): value.to_value(ruamel) for key, value in self.pairs.values()}

    def to_raw_value(self) -> Any:
        return {key.text: value.to_raw_value() for key, value in self.pairs.values()}

    def iterate_children(self) -> Iterator[tuple[Hashable, Node]]:
        return ((key.value, value) for key, value in self.written)


def walk_nodes(node: Node, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Node]]:
    """Yield `node` and its descendants with their key paths, without descending into aliases."""
    yield path, node
    if not node.is_alias:
        for step, child in node.iterate_children():
            yield from walk_nodes(child, (*path, step))


def find_scalar(nodes: list[Node], offset: int) -> Scalar | None:
    """Return the key or value that contains `offset`, in or below `nodes`, which are in source order."""
    index = bisect_right(nodes, offset, key=lambda node: node.start) - 1
    if index < 0 or offset >= nodes[index].end:
        return None
    node = nodes[index]
    if isinstance(node, Scalar):
        return node
    if node.is_alias:
        return None
    if isinstance(node, Sequence):
        return find_scalar(node.items, offset)
    assert isinstance(node, Mapping)
    index = bisect_right(node.written, offset, key=lambda pair: pair[0].start) - 1
    return find_scalar(list(node.written[index]), offset) if index >= 0 else None
