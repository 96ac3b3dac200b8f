"""Labels the scalars of a document with their roles."""

import re
from dataclasses import dataclass

from hermes_mcp_lint.document.nodes import Mapping, Node, Scalar, Sequence
from hermes_mcp_lint.hermes.deployment.cron import is_prompt_excerpt
from hermes_mcp_lint.secrets.entry import PASSPHRASE_PATH, get_key_label, get_value_label
from hermes_mcp_lint.secrets.launch_words import find_launch_words
from hermes_mcp_lint.secrets.patterns import may_name_a_secret
from hermes_mcp_lint.secrets.roles import Role, get_child_role, get_key_role, get_scalar_role

_NO_WORDS: frozenset[str] = frozenset()
_LAUNCH_KEYS = frozenset({"command", "args"})


@dataclass(slots=True)
class Field:
    """A scalar key or value. `label` is the value's key or flag; `public_words` are printable in any form."""

    node: Scalar
    role: Role
    label: str = ""
    public_words: frozenset[str] = _NO_WORDS
    is_key: bool = False


def list_fields(text: str, root: Mapping) -> list[Field]:
    """Return every key and scalar value below `root`, which is in `text`. Aliases are not entered."""
    collector = _FieldCollector(text)
    collector.add_mapping(root, Role.SECTION)
    return collector.fields


class _FieldCollector:
    def __init__(self, text: str) -> None:
        self._text = text
        self.fields: list[Field] = []

    def add_mapping(self, mapping: Mapping, role: Role) -> None:
        launch_words = _get_launch_words(mapping)
        key_role = get_key_role(role)
        for key, value in mapping.written:
            name = key.text
            # In `{PASSWORD: abc,def}`, `def` is parsed as a key without a value.
            is_bare = mapping.is_flow and value.start == value.end and ":" not in self._text[key.end : value.end + 1]
            self.fields.append(Field(key, Role.FREE_TEXT if is_bare else key_role, is_key=True))
            child_role = role if name == "<<" else get_child_role(role, name)
            if role is Role.JOB and _quotes_prompt(mapping, name):
                child_role = Role.SECRET
            public_words = launch_words if name in _LAUNCH_KEYS else _NO_WORDS
            if isinstance(value, Scalar):
                label = get_key_label(name)
                value_role = get_scalar_role(child_role, label, value.text, is_list_item=False)
                self.fields.append(Field(value, value_role, label, public_words))
            else:
                self._add_collection(value, _get_collection_role(child_role, name, value), name, public_words)

    def _add_collection(self, node: Node, role: Role, key: str, public_words: frozenset[str]) -> None:
        if node.is_alias and key != PASSPHRASE_PATH[0]:
            return
        if isinstance(node, Mapping):
            self.add_mapping(node, role)
            return
        previous_text = None
        for index, item in node.iterate_children():
            if isinstance(item, Scalar):
                label = get_value_label((key, index), previous_text)
                item_role = Role.FREE_TEXT if role is Role.COMMAND and index else role
                if not node.is_alias or label:
                    item_role = get_scalar_role(item_role, label, item.text, is_list_item=True)
                    self.fields.append(Field(item, item_role, label, public_words))
                previous_text = item.text
            else:
                self._add_collection(item, Role.SERVER if role is Role.SERVERS else role, "", public_words)
                previous_text = None


def _get_collection_role(role: Role, key: str, node: Node) -> Role:
    """Return the role of `node`, the value of `key` in a position of `role`."""
    if isinstance(node, Sequence) and may_name_a_secret(key):
        return Role.SECRET
    return Role.SERVER if role is Role.SECTION and _is_server_entry(node) else role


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
