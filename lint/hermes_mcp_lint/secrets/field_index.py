"""Finds the fields of a line, visiting only the top-level sections or the server entries that it needs."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import Mapping
from hermes_mcp_lint.document.source import Source, Span
from hermes_mcp_lint.secrets.fields import Field, FieldCollector
from hermes_mcp_lint.secrets.roles import Role, get_child_role

_MAX_PARTIAL_VISITS = 8
"""After this many partial visits, the whole file is visited once, which keeps the total cost linear."""


class _PairRange(NamedTuple):
    """The pairs at `indices` in `mapping`, which has `role`."""

    mapping: Mapping
    role: Role
    indices: range


class FieldIndex:
    """The fields of `documents`, which are all in `source`."""

    def __init__(self, source: Source, documents: list[Document]) -> None:
        self._roots = [document.root for document in documents if document.root]
        # An alias can assign a role to a scalar of another section.
        has_aliases = "&" in source.text and "*" in source.text
        self._is_divisible = len(self._roots) == 1 and not has_aliases
        self._fields_by_pair_range: dict[_PairRange | None, list[Field]] = {}

    def find_fields(self, line: Span) -> list[Field]:
        """Return the fields that overlap `line`, in source order."""
        pair_range = None
        if self._is_divisible and len(self._fields_by_pair_range) < _MAX_PARTIAL_VISITS:
            pair_range = _find_pair_range(self._roots[0], Role.SECTION, line)
        if pair_range not in self._fields_by_pair_range:
            self._fields_by_pair_range[pair_range] = self._collect_fields(pair_range)
        fields = self._fields_by_pair_range[pair_range]
        first_index = bisect_right(fields, line.start, key=lambda field: field.node.end)
        end_index = bisect_left(fields, line.end, key=lambda field: field.node.start)
        return fields[first_index:end_index]

    def _collect_fields(self, pair_range: _PairRange | None) -> list[Field]:
        """Return the fields of `pair_range`, or of all documents if it is None."""
        collector = FieldCollector()
        if pair_range:
            mapping, role, indices = pair_range
            collector.visit_pairs(mapping, mapping.written[indices.start : indices.stop], role)
        else:
            for root in self._roots:
                collector.visit_pairs(root, root.written, Role.SECTION)
        # An aliased `client_cert` list yields its passphrase a second time, with the stricter role.
        fields_by_offset = {
            field.node.start: field
            for field in sorted(collector.fields, key=lambda field: bool(field.label))
            if not field.node.is_alias and field.node.start < field.node.end
        }
        return [fields_by_offset[offset] for offset in sorted(fields_by_offset)]


def _find_pair_range(mapping: Mapping, role: Role, line: Span) -> _PairRange:
    """Return the pairs of `mapping` that may overlap `line`, or those of the server section that contains it."""
    first_index = bisect_right(mapping.written, line.start, key=lambda pair: pair[0].start) - 1
    end_index = bisect_left(mapping.written, line.end, key=lambda pair: pair[0].start)
    indices = range(max(first_index, 0), end_index)
    if role is Role.SECTION and len(indices) == 1:
        key, value = mapping.written[indices.start]
        if key.end < line.start and isinstance(value, Mapping) and get_child_role(role, key.text) is Role.SERVERS:
            return _find_pair_range(value, Role.SERVERS, line)
    return _PairRange(mapping, role, indices)
