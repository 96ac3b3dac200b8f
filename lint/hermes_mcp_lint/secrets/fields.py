"""Labels the scalars of a document with their roles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hermes_mcp_lint.document.nodes import Mapping, Node, Scalar, Sequence
from hermes_mcp_lint.hermes.deployment.cron import is_prompt_excerpt
from hermes_mcp_lint.secrets.entry import PASSPHRASE_PATH, get_value_label
from hermes_mcp_lint.secrets.launch_words import find_launch_words
from hermes_mcp_lint.secrets.patterns import may_name_a_secret
from hermes_mcp_lint.secrets.roles import Role, get_child_role, get_key_role, get_scalar_role

_NO_WORDS: frozenset[str] = frozenset()
_LAUNCH_KEYS = frozenset({"command", "args"})


class Field(NamedTuple):
    """A scalar key or value. `label` is the value's key or flag; `public_words` are printable in any form."""

    node: Scalar
    role: Role
    label: str = ""
    public_words: frozenset[str] = _NO_WORDS
    is_key: bool = False


def iterate_fields(text: str, mapping: Mapping, role: Role = Role.SECTION) -> Iterator[Field]:
    """Yield every key and scalar value below `mapping`, which has `role` and is in `text`. Aliases are not entered."""
    launch_words = _get_launch_words(mapping)
    for key, value in mapping.written:
        # In `{PASSWORD: abc,def}`, `def` is parsed as a key without a value.
        is_bare_key = mapping.is_flow and value.start == value.end and ":" not in text[key.end : value.end + 1]
        yield Field(key, Role.FREE_TEXT if is_bare_key else get_key_role(role), is_key=True)
        child_role = role if key.text == "<<" else get_child_role(role, key.text)
        if role is Role.JOB and _quotes_prompt(mapping, key.text):
            child_role = Role.SECRET
        yield from _iterate_value(
            text, value, child_role, key.text, launch_words if key.text in _LAUNCH_KEYS else _NO_WORDS
        )


def _iterate_value(text: str, value: Node, role: Role, key: str, public_words: frozenset[str]) -> Iterator[Field]:
    if isinstance(value, Scalar):
        label = get_value_label((key,))
        yield Field(value, get_scalar_role(role, label, value.text, is_list_item=False), label, public_words)
        return
    if isinstance(value, Sequence) and may_name_a_secret(key):
        role = Role.SECRET
    elif role is Role.SECTION and _is_server_entry(value):
        role = Role.SERVER
    yield from _iterate_collection(text, value, role, key, public_words)


def _iterate_collection(text: str, node: Node, role: Role, key: str, public_words: frozenset[str]) -> Iterator[Field]:
    if node.is_alias and key != PASSPHRASE_PATH[0]:
        return
    if isinstance(node, Mapping):
        yield from iterate_fields(text, node, role)
        return
    previous_text = None
    for index, item in node.iterate_children():
        if isinstance(item, Scalar):
            label = get_value_label((key, index), previous_text)
            item_role = Role.FREE_TEXT if role is Role.COMMAND and index else role
            if not node.is_alias or label:
                yield Field(item, get_scalar_role(item_role, label, item.text, is_list_item=True), label, public_words)
            previous_text = item.text
        else:
            yield from _iterate_collection(text, item, Role.SERVER if role is Role.SERVERS else role, "", public_words)
            previous_text = None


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
