"""Resolves a suggested fix into text edits and the value changes that those edits must produce."""

from collections import defaultdict
from functools import cached_property
from typing import assert_never

from hermes_mcp_lint.document.document import Document, DuplicateKey, NodeLocation
from hermes_mcp_lint.document.nodes import Collection, KeyPath, Mapping, Pair, Scalar, Sequence
from hermes_mcp_lint.engine.resolved_fix import Action, Edit, ResolvedFix, ValueChange
from hermes_mcp_lint.fix.editor import Editor, UnfixableError, count_members, find_pair_index, is_block_list
from hermes_mcp_lint.hermes.server_entries import parse_list_entry
from hermes_mcp_lint.rules.patches import (
    ConvertServerList,
    Disposition,
    InsertItems,
    MergeMappings,
    MoveValue,
    Occurrence,
    Patch,
    RemoveDuplicate,
    RemoveValue,
    RenameKey,
    ReplaceText,
    SetList,
    SetValue,
    SuggestedFix,
    UnwrapValue,
)

_INDENT_WIDTH = 2

type _ResolvedPatch = tuple[list[Edit], list[ValueChange]]


class FixResolver:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._source = document.source
        self._editor = Editor(document)

    def resolve_fix(self, proposal: SuggestedFix) -> ResolvedFix | None:
        """Resolve `proposal`; return None if it cannot be applied as local edits, or would lose data."""
        plan = ResolvedFix(proposal, edits=[], changes=[])
        for patch in proposal.patches:
            try:
                edits, changes = self._resolve_patch(patch)
            except UnfixableError:
                return None
            plan.edits.extend(edits)
            plan.changes.extend(changes)
        # A plain text replacement has no value changes, and may target a comment on purpose.
        if plan.changes and drops_comment_or_anchor(self._editor, plan.edits):
            return None
        if proposal.disposition is not Disposition.MANUAL and drops_variable(self._document, plan.changes):
            return None
        return plan

    def _resolve_patch(self, patch: Patch) -> _ResolvedPatch:  # noqa: C901 - one case for each patch type
        match patch:
            case SetValue():
                return self._set_value(patch)
            case SetList():
                return self._set_list(patch)
            case InsertItems():
                return self._insert_items(patch)
            case RemoveValue():
                return self._remove_value(patch.path)
            case RenameKey():
                return self._rename_key(patch)
            case MoveValue():
                return self._move_value(patch)
            case MergeMappings():
                return self._merge_mappings(patch)
            case RemoveDuplicate():
                return self._remove_duplicate(patch)
            case UnwrapValue():
                return self._unwrap_value(patch)
            case ConvertServerList():
                return self._convert_server_list(patch)
            case ReplaceText():
                return [Edit(patch.start, patch.end, patch.text)], []
            case _:
                assert_never(patch)

    def _find_unshared(self, path: KeyPath) -> NodeLocation:
        """Return the location of `path`, provided that no alias shares its source text."""
        location = self._document.find_node(path)
        if location is None or location.is_shared or (location.key and location.key.value != path[-1]):
            raise UnfixableError
        return location

    @cached_property
    def _duplicates_by_path(self) -> dict[KeyPath, list[DuplicateKey]]:
        duplicates = defaultdict(list)
        for duplicate in self._document.find_duplicates():
            duplicates[duplicate.path].append(duplicate)
        return duplicates

    def _set_value(self, patch: SetValue) -> _ResolvedPatch:
        change = ValueChange(Action.SET, patch.path, patch.value)
        if self._document.find_node(patch.path) is None:
            return [self._add_key(patch.path, " " + self._editor.render(patch.value))], [change]
        _, key, node, _ = self._find_unshared(patch.path)
        text = self._editor.render(patch.value, quote=node.style if isinstance(node, Scalar) else None)
        return [self._editor.replace_value(key, node, text)], [change]

    def _set_list(self, patch: SetList) -> _ResolvedPatch:
        items = patch.items
        if self._document.find_node(patch.path) is None:
            path = (*patch.path[:-1], patch.new_key or patch.path[-1])
            try:
                edit = self._add_key(path, self._editor.render_block(items))
            except UnfixableError:  # a block list cannot be inserted into a flow mapping
                return self._set_value(SetValue(path, items))
            return [edit], [ValueChange(Action.SET, path, items)]
        parent, key, node, _ = self._find_unshared(patch.path)
        assert isinstance(parent, Mapping) and key
        if items and isinstance(node, Sequence) and is_block_list(node):
            edits, items = self._editor.edit_block_items(node, items)
        else:
            edits = self._editor.replace_items(key, node, items, is_in_flow=parent.is_flow)
        if patch.new_key is None:
            return edits, [ValueChange(Action.SET, patch.path, items)]
        rename_edits, (deletion, insertion) = self._rename_key(RenameKey(patch.path, patch.new_key))
        return rename_edits + edits, [deletion, ValueChange(Action.SET, insertion.path, items)]

    def _add_key(self, path: KeyPath, value_text: str) -> Edit:
        """Add the missing keys of `path`. `value_text` follows the last colon, indented relative to column 0."""
        depth = max(depth for depth in range(len(path)) if self._document.find_node(path[:depth]))
        grandparent, parent_key, parent, _ = self._find_unshared(path[:depth])
        source = self._source
        keys = [self._editor.render(key) for key in path[depth:]]
        if isinstance(parent, Mapping) and not parent.is_flow and parent.written:
            indent = source.get_indent(parent.written[0][0].start)
            indent_width = indent - source.get_indent(parent_key.start) if parent_key else _INDENT_WIDTH
            member = self._render_block_keys(keys, value_text, indent=indent, indent_width=indent_width)
            return self._editor.insert_members(parent, count_members(parent), [member.lstrip(" ")])
        is_multiline = source.newline in value_text
        is_in_flow = isinstance(grandparent, Collection) and grandparent.is_flow
        if is_multiline and parent_key and parent.start == parent.end and not is_in_flow:
            indent = source.get_indent(parent_key.start) + _INDENT_WIDTH
            member = self._render_block_keys(keys, value_text, indent=indent, indent_width=_INDENT_WIDTH)
            offset = source.get_line(parent_key.end).end
            return Edit(offset, offset, source.newline + member)
        if is_multiline or " #" in value_text:
            raise UnfixableError
        member = ": {".join(keys) + ":" + value_text + "}" * (len(keys) - 1)
        if isinstance(parent, Mapping):
            return self._editor.insert_members(parent, count_members(parent), [member])
        if not isinstance(parent, Scalar) or parent.value is not None:
            raise UnfixableError
        return self._editor.replace_value(parent_key, parent, "{" + member + "}")

    def _render_block_keys(self, keys: list[str], value_text: str, *, indent: int, indent_width: int) -> str:
        """Return the lines of the nested `keys`, the first at column `indent`, followed by `value_text`."""
        newline = self._source.newline
        prefixes = [" " * (indent + indent_width * depth) for depth in range(len(keys))]
        key_lines = newline.join(f"{prefix}{key}:" for prefix, key in zip(prefixes, keys, strict=True))
        return key_lines + value_text.replace(newline, newline + prefixes[-1])

    def _insert_items(self, patch: InsertItems) -> _ResolvedPatch:
        parent = self._find_unshared(patch.path[:-1]).node
        if not isinstance(parent, Sequence):
            raise UnfixableError
        edit = self._editor.insert_members(parent, patch.path[-1], [self._editor.render(item) for item in patch.items])
        return [edit], [ValueChange(Action.INSERT, patch.path, patch.items)]

    def _remove_value(self, path: KeyPath, *, keep_comments: bool = True) -> _ResolvedPatch:
        parent, key, node, _ = self._find_unshared(path)
        assert isinstance(parent, Collection)
        index = path[-1]
        if key and isinstance(parent, Mapping):
            if key.value in parent.inherited:  # removal would reveal the value merged in by `<<`
                raise UnfixableError
            index = find_pair_index(parent, (key, node))
        parent_key = self._find_unshared(path[:-1]).key
        edits = self._editor.remove_member(parent, index, parent_key=parent_key, keep_comments=keep_comments)
        return edits, [ValueChange(Action.DELETE, path)]

    def _remove_pairs(self, path: KeyPath, parent: Mapping, pairs: list[Pair], *, keep_comments: bool) -> list[Edit]:
        """Remove `pairs`, which are occurrences of the key at `path`, from `parent`."""
        parent_key = self._find_unshared(path[:-1]).key
        edits = []
        for pair in pairs:
            index = find_pair_index(parent, pair)
            edits += self._editor.remove_member(parent, index, parent_key=parent_key, keep_comments=keep_comments)
        return edits

    def _rename_key(self, patch: RenameKey) -> _ResolvedPatch:
        _, key, node, _ = self._find_unshared(patch.path)
        destination = (*patch.path[:-1], patch.key)
        if key is None or self._document.find_node(destination):
            raise UnfixableError
        edit = Edit(key.start, key.end, self._editor.render(patch.key, quote=key.style))
        return [edit], [ValueChange(Action.DELETE, patch.path), ValueChange(Action.SET, destination, node.to_value())]

    def _move_value(self, patch: MoveValue) -> _ResolvedPatch:
        parent, key, node, _ = self._find_unshared(patch.path)
        assert isinstance(parent, Collection) and key
        if self._document.find_node(patch.destination):
            raise UnfixableError
        if parent.is_flow:
            value_text = " " + self._source.text[node.start : node.end]
        else:
            start = self._editor.find_colon_end(key)
            end = self._source.get_line(max(node.end, key.end)).end
            value_text = self._editor.get_indented_text(start, end, -self._source.get_indent(key.start))
        try:
            insertion = self._add_key(patch.destination, value_text)
            moves_comments = True
        except UnfixableError:  # block-style text cannot be inserted into a flow mapping
            insertion = self._add_key(patch.destination, " " + self._editor.render(node.to_value()))
            moves_comments = False
        edits, changes = self._remove_value(patch.path, keep_comments=not moves_comments)
        return [*edits, insertion], [*changes, ValueChange(Action.SET, patch.destination, node.to_value())]

    def _merge_mappings(self, patch: MergeMappings) -> _ResolvedPatch:
        if patch.path == patch.destination:
            _, parent, (_, target), pair = self._duplicates_by_path[patch.path][-1]
        else:
            location = self._find_unshared(patch.path)
            assert isinstance(location.parent, Mapping) and location.key
            parent = location.parent
            pair = (location.key, location.node)
            target = self._find_unshared(patch.destination).node
        key, origin = pair
        if not isinstance(target, Mapping) or not isinstance(origin, Mapping):
            raise UnfixableError
        if target.pairs.keys() & origin.pairs or target.is_shared or origin.is_shared or not origin.written:
            raise UnfixableError
        is_flow = target.is_flow or origin.is_flow
        insertion = self._append_values(target, origin) if is_flow else self._append_source_text(target, key, origin)
        removals = self._remove_pairs(patch.path, parent, [pair], keep_comments=is_flow)
        merge_change = ValueChange(Action.SET, patch.destination, target.to_value() | origin.to_value())
        return [insertion, *removals], [ValueChange(Action.DELETE, patch.path), merge_change]

    def _append_values(self, target: Mapping, origin: Mapping) -> Edit:
        render = self._editor.render
        members = [f"{render(key)}: {render(value)}" for key, value in origin.to_value().items()]
        return self._editor.insert_members(target, count_members(target), members)

    def _append_source_text(self, target: Mapping, origin_key: Scalar, origin: Mapping) -> Edit:
        """Copy the lines of the block mapping `origin`, comments included, to the end of `target`."""
        source = self._source
        indent = source.get_indent(target.written[0][0].start)
        key_line_end = source.get_line(origin_key.end).end
        comments = self._editor.get_comments(origin_key.end, key_line_end)
        comment_lines = "".join(source.newline + " " * indent + comment for comment in comments)
        column_count = indent - source.get_indent(origin.written[0][0].start)
        body = self._editor.get_indented_text(key_line_end, source.get_line(origin.end).end, column_count)
        offset = source.get_line(target.end).end
        return Edit(offset, offset, comment_lines + body)

    def _remove_duplicate(self, patch: RemoveDuplicate) -> _ResolvedPatch:
        duplicates = self._duplicates_by_path[patch.path]
        _, parent, earlier, later = duplicates[-1]
        match patch.occurrence:
            case Occurrence.EARLIER:
                removed_pairs = [earlier]
            case Occurrence.LATER:
                removed_pairs = [later]
            case Occurrence.REPEATS:
                removed_pairs = _find_trailing_repeats(duplicates)
        _, kept_value = later if patch.occurrence is Occurrence.EARLIER else earlier
        edits = self._remove_pairs(patch.path, parent, removed_pairs, keep_comments=True)
        return edits, [ValueChange(Action.SET, patch.path, kept_value.to_value())]

    def _unwrap_value(self, patch: UnwrapValue) -> _ResolvedPatch:
        location = self._find_unshared(patch.path)
        destination = patch.path[:-1]
        edits: list[Edit] = []
        changes: list[ValueChange] = []
        if patch.key:
            edits, changes = self._rename_key(RenameKey(destination, patch.key))
            destination = (*destination[:-1], patch.key)
        changes.append(ValueChange(Action.SET, destination, location.node.to_value()))
        return edits + self._remove_wrapper(location), changes

    def _remove_wrapper(self, location: NodeLocation) -> list[Edit]:
        """Remove the single-pair mapping around the value at `location`."""
        wrapper, key, node, _ = location
        source = self._source
        if not isinstance(wrapper, Mapping) or count_members(wrapper) != 1 or key is None:
            raise UnfixableError
        if wrapper.is_flow:
            return [Edit(wrapper.start, node.start, ""), Edit(node.end, wrapper.end, "")]
        if not isinstance(node, Collection) or node.is_flow or node.is_alias:
            return [Edit(key.start, node.start, "")]
        key_line = source.get_line(key.start)
        if comments := self._editor.get_comments(key.end, key_line.end):
            key_removal = Edit(key.start, key_line.end, comments[0])
        else:
            key_removal = Edit(key_line.start, source.get_next_line(key.start), "")
        column_count = source.get_indent(key.start) - source.get_indent(self._editor.get_member_span(node, 0).start)
        return [key_removal, *self._editor.indent_lines(key.start, node.end, column_count)]

    def _convert_server_list(self, patch: ConvertServerList) -> _ResolvedPatch:
        _, key, servers, _ = self._find_unshared(patch.path)
        assert isinstance(servers, Sequence) and key
        entries = [entry for item in servers.items if (entry := parse_list_entry((), item))]
        servers_by_name = {}
        for entry in entries:
            settings = entry.node.to_value()
            servers_by_name[entry.name] = {name: value for name, value in settings.items() if name != entry.name_key}
        if len(servers_by_name) != len(servers.items) or servers.is_shared:
            raise UnfixableError
        change = ValueChange(Action.SET, patch.path, servers_by_name)
        if servers.is_flow or any(isinstance(item, Mapping) and item.is_flow for item in servers.items):
            return [self._editor.replace_value(key, servers, self._editor.render(servers_by_name))], [change]
        edits = []
        for index, entry in enumerate(entries):
            edits += self._convert_server_item(key, servers, index, name=entry.name, name_key=entry.name_key)
        return edits, [change]

    def _convert_server_item(
        self, key: Scalar, servers: Sequence, index: int, *, name: str, name_key: str | None
    ) -> list[Edit]:
        """Convert the item at `index` to a pair with the key `name`, and remove its `name_key` pair."""
        source = self._source
        item = servers.items[index]
        assert isinstance(item, Mapping)
        if item.is_shared:
            raise UnfixableError
        dash_offset = self._editor.get_member_span(servers, index).start
        if name_key is None:
            return [Edit(dash_offset, dash_offset + 1, " ")]
        extra_indent = _INDENT_WIDTH if source.get_indent(dash_offset) == source.get_indent(key.start) else 0
        header = " " * extra_indent + self._editor.render(name) + ":"
        indent_edits = self._editor.indent_lines(dash_offset, item.end, extra_indent)
        name_pair = item.pairs[name_key]
        if name_pair is item.written[0]:
            return [Edit(dash_offset, name_pair[1].end, header), *indent_edits]
        removals = self._editor.remove_member(item, find_pair_index(item, name_pair))
        indent_edits = [edit for edit in indent_edits if not removals[0].start <= edit.start < removals[0].end]
        first_key_offset = item.written[0][0].start
        header += source.newline + " " * (source.get_indent(first_key_offset) + extra_indent)
        return [Edit(dash_offset, first_key_offset, header), *removals, *indent_edits]


def _find_trailing_repeats(duplicates: list[DuplicateKey]) -> list[Pair]:
    """Return the trailing pairs of the last mapping in `duplicates` that repeat the preceding value."""
    repeats = []
    for _, mapping, earlier, later in reversed(duplicates):
        if mapping is not duplicates[-1].mapping or earlier[1].to_value() != later[1].to_value():
            break
        repeats.append(later)
    return repeats[::-1]


def drops_comment_or_anchor(editor: Editor, edits: list[Edit]) -> bool:
    """Return whether `edits` delete a comment or an anchor without inserting it elsewhere."""
    inserted_text = "".join(edit.text for edit in edits)
    offset = 0
    for edit in edits:
        for text in editor.get_comments(edit.start, edit.end) + editor.get_anchors(edit.start, edit.end):
            # Moved text keeps its order, so resuming at the previous match keeps the search linear.
            offset = inserted_text.find(text, offset)
            if offset < 0:
                offset = inserted_text.find(text)
            if offset < 0:
                return True
    return False


def drops_variable(document: Document, changes: list[ValueChange]) -> bool:
    """Return whether `changes` reduce the number of `${...}` references. Respelling or moving one does not."""
    replaced_paths = {change.path for change in changes if change.action is not Action.INSERT}
    old_values = [location.node.to_value() for path in replaced_paths if (location := document.find_node(path))]
    new_values = [change.value for change in changes]
    return repr(new_values).count("${") < repr(old_values).count("${")
