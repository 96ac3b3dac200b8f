"""A plain `str` in a message is printed unmasked, so no message may be built by string formatting."""

import ast

import pytest

from helpers import ROOT
from hermes_mcp_lint.core.message import ValueKind

PACKAGE = ROOT / "lint/hermes_mcp_lint"
MESSAGE_NAMES = {"cause", "consequence", "help", "help_text", "title", "message", "related"}
MESSAGE_FUNCTIONS = {"build_message", "join_texts"}
MESSAGE_TYPES = {"Text", "Message"}


def iterate_message_expressions(tree):
    """Yield the expressions that a name, a function or a return type identifies as a message."""
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg=name, value=value) | ast.Assign(targets=[ast.Name(name)], value=value):
                yield from [value] if name in MESSAGE_NAMES else []
            case ast.AugAssign(target=ast.Name(name), value=value) if name in MESSAGE_NAMES:
                yield value
            case ast.Call(func=ast.Name(name), args=arguments) if name in MESSAGE_FUNCTIONS:
                yield from arguments
            case ast.Call(func=ast.Name(name), args=[title, *_]) if name.startswith("suggest_"):
                yield title
            case ast.FunctionDef(returns=returns) if returns and MESSAGE_TYPES & set(ast.unparse(returns).split()):
                yield from (child.value for child in ast.walk(node) if isinstance(child, ast.Return))


def is_formatted_string(node):
    match node:
        case ast.JoinedStr() | ast.Call(func=ast.Attribute(attr="join" | "format") | ast.Name("str" | "repr")):
            return True
        case ast.BinOp(left, ast.Add() | ast.Mod(), right):
            operands = [left, right]
            is_text = any(isinstance(item, ast.Constant) and isinstance(item.value, str) for item in operands)
            return is_text or any(map(is_formatted_string, operands))
        case ast.IfExp(_, body, alternative):
            return is_formatted_string(body) or is_formatted_string(alternative)
        case ast.BoolOp(values=items) | ast.Tuple(items) | ast.List(items):
            return any(map(is_formatted_string, items))
        case ast.GeneratorExp(item) | ast.ListComp(item) | ast.Starred(item):
            return is_formatted_string(item)
    return False


def list_invalid_lines(source):
    tree = ast.parse(source)
    lines = {node.lineno for node in iterate_message_expressions(tree) if is_formatted_string(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Interpolation) and node.format_spec:
            lines |= set() if ast.unparse(node.format_spec)[2:-1] in ValueKind else {node.lineno}
    return sorted(lines)


def test_rules_and_access_use_template_strings():
    paths = [path for directory in ("rules", "access") for path in (PACKAGE / directory).rglob("*.py")]
    assert paths
    assert [
        f"{path.relative_to(PACKAGE)}:{line}" for path in paths for line in list_invalid_lines(path.read_text())
    ] == []


@pytest.mark.parametrize(
    "source",
    [
        "Problem(cause=f'{key}')",
        "help_text = 'remove ' + key",
        "suggest_manual_fix('a' if key else ', '.join(keys))",
        "def describe() -> Text | None: return f'{key}'",
        "Problem(cause=t'{count:,}')",
    ],
)
def test_string_formatting_is_rejected(source):
    assert list_invalid_lines(source) == [1]
