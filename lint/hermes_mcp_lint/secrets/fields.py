"""Visits the scalars of a document with their roles."""

import re
from collections.abc import Iterable
from typing import NamedTuple, override

from hermes_mcp_lint.document.nodes import Mapping, Node, Pair, Scalar, Sequence
from hermes_mcp_lint.hermes.deployment.cron import is_prompt_excerpt
from hermes_mcp_lint.secrets.entry import PASSPHRASE_PATH, get_value_label
from hermes_mcp_lint.secrets.launch_words import find_launch_words
from hermes_mcp_lint.secrets.patterns import is_distinctive, may_name_a_secret
from hermes_mcp_lint.secrets.ranges import MIN_LITERAL_LENGTH
from hermes_mcp_lint.secrets.roles import Role, get_child_role, get_key_role, get_scalar_role

_NO_WORDS: frozenset[str] = frozenset()
_LAUNCH_KEYS = frozenset({"command", "args"})


class Field(NamedTuple):
    """A scalar key or value. `label` is the value's key or flag; `public_words` are printable in any form."""

    node: Scalar
    role: Role
    label: str
    public_words: frozenset[str]


class _ScalarVisitor:
    """Calls `visit_scalar` for every key and scalar value. Aliased collections are not entered."""

    has_alias = False
    """Whether an aliased collection was skipped."""

    def visit_scalar(self, node: Scalar, role: Role, label: str, public_words: frozenset[str]) -> None:
        raise NotImplementedError

    def visit_mapping(self, mapping: Mapping, role: Role) -> None:
        self.visit_pairs(mapping, mapping.written, role)

    def visit_pairs(self, mapping: Mapping, pairs: Iterable[Pair], role: Role) -> None:
        """Visit `pairs`, a subset of the pairs of `mapping`, which has `role`."""
        key_role = get_key_role(role)
        launch_words = None
        for key, value in pairs:
            # In `{PASSWORD: abc,def}`, `def` is parsed as a key without a value.
            is_bare_key = mapping.is_flow and value.start == value.end
            self.visit_scalar(key, Role.FREE_TEXT if is_bare_key else key_role, "", _NO_WORDS)
            public_words = _NO_WORDS
            if key.text in _LAUNCH_KEYS:
                launch_words = _get_launch_words(mapping) if launch_words is None else launch_words
                public_words = launch_words
            child_role = role if key.text == "<<" else get_child_role(role, key.text)
            if role is Role.JOB and _quotes_prompt(mapping, key.text):
                child_role = Role.SECRET
            self._visit_value(value, child_role, key.text, public_words)

    def _visit_value(self, value: Node, role: Role, key: str, public_words: frozenset[str]) -> None:
        if isinstance(value, Scalar):
            label = get_value_label((key,))
            self.visit_scalar(value, get_scalar_role(role, label, is_list_item=False), label, public_words)
            return
        if isinstance(value, Sequence) and not value.items:
            return
        if isinstance(value, Sequence) and may_name_a_secret(key):
            role = Role.SECRET
        elif role is Role.SECTION and _is_server_entry(value):
            role = Role.SERVER
        self._visit_collection(value, role, key, public_words)

    def _visit_collection(self, node: Node, role: Role, key: str, public_words: frozenset[str]) -> None:
        if node.is_alias:
            self.has_alias = True
            if key != PASSPHRASE_PATH[0]:
                return
        if isinstance(node, Mapping):
            self.visit_mapping(node, role)
            return
        previous_text = None
        for index, item in node.iterate_children():
            if isinstance(item, Scalar):
                label = get_value_label((key, index), previous_text)
                item_role = Role.FREE_TEXT if role is Role.COMMAND and index else role
                if not node.is_alias or label:
                    self.visit_scalar(item, get_scalar_role(item_role, label, is_list_item=True), label, public_words)
                previous_text = item.text
            else:
                self._visit_collection(item, Role.SERVER if role is Role.SERVERS else role, "", public_words)
                previous_text = None


class FieldCollector(_ScalarVisitor):
    """Collects a `Field` for each scalar."""

    def __init__(self) -> None:
        self.fields: list[Field] = []

    @override
    def visit_scalar(self, node: Scalar, role: Role, label: str, public_words: frozenset[str]) -> None:
        self.fields.append(Field(node, role, label, public_words))


class LiteralCollector(_ScalarVisitor):
    """Collects the distinct texts that may be masked, or printed, where a message repeats them.

    - `identifiers`: the names that are always printable.
    - `scalars`: the text, role and public words of the others.
    """

    def __init__(self) -> None:
        self.identifiers: set[str] = set()
        self.scalars: set[tuple[str, Role, frozenset[str]]] = set()

    @override
    def visit_scalar(self, node: Scalar, role: Role, label: str, public_words: frozenset[str]) -> None:
        if role is Role.NAME and node.text.isidentifier():
            self.identifiers.add(node.text)
        else:
            self.scalars.add((node.text, role, public_words))

    @override
    def visit_mapping(self, mapping: Mapping, role: Role) -> None:
        """Record in bulk the simple settings of a section that is unrelated to servers; they are most of a config."""
        if role is not Role.SECTION or mapping.is_flow or "command" in mapping.pairs:
            super().visit_mapping(mapping, role)
            return
        remaining_pairs = []
        values = set()
        for pair in mapping.written:
            key, value = pair
            if (
                type(value) is Scalar
                and _is_label_independent(value.text)
                and key.text.isidentifier()
                and get_child_role(role, key.text) is role
            ):
                self.identifiers.add(key.text)
                values.add(value.text)
            else:
                remaining_pairs.append(pair)
        self.scalars.update([(text, role, _NO_WORDS) for text in values])
        self.visit_pairs(mapping, remaining_pairs, role)


def _is_label_independent(text: str) -> bool:
    """Return whether repetitions of the value `text` are masked alike whether or not its key names a credential."""
    return len(text) < MIN_LITERAL_LENGTH or (text.islower() and not is_distinctive(text))


def _quotes_prompt(job: Mapping, key: str) -> bool:
    """Return whether the value of `key` in the cron `job` is its prompt, or a name that Hermes derived from it."""

    name, prompt = job.get("name"), job.get("prompt")
    if key == "name" and isinstance(name, Scalar):
        return is_prompt_excerpt(name.text, prompt.text if isinstance(prompt, Scalar) else "")
    return key == "prompt"


def _is_server_entry(node: Node) -> bool:
    return isinstance(node, Mapping) and ("url" in node.pairs or {"command", "args"} <= node.pairs.keys())


def _get_launch_words(mapping: Mapping) -> frozenset[str]:
    if "command" not in mapping.pairs:
        return _NO_WORDS
    words: list[str] = []
    for node in (mapping.get("command"), mapping.get("args")):
        for item in node.items if isinstance(node, Sequence) else [node]:
            if isinstance(item, Scalar):
                words += re.findall(r"""[^\s"',\[\]]+""", item.text)
    return find_launch_words(words)
