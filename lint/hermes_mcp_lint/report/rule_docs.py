"""A rule's documentation, for `explain`, SARIF and the rule reference."""

import os
from collections.abc import Iterable
from textwrap import fill, indent

from hermes_mcp_lint.core.escaping import format_markdown_code
from hermes_mcp_lint.rules.rule import Rule

_LINE_WIDTH = 100
_LANGUAGES = {".json": "json", ".toml": "toml", ".yaml": "yaml"}


def format_rule_text(rule: Rule) -> str:
    description = fill(_describe_rule(rule), _LINE_WIDTH, break_on_hyphens=False)
    examples = [f"{label}:\n{indent(text, '    ')}" for label, _, text in _list_examples(rule)]
    return "\n".join([f"{rule.name}: {rule.summary}\n", f"{description}\n", *examples])


def format_rule_markdown(rule: Rule) -> str:
    examples = [f"{label}:\n\n```{language}\n{text}```\n" for label, language, text in _list_examples(rule)]
    return "\n".join([f"## {rule.name}\n", f"{rule.summary}. {_describe_rule(rule)}\n", *examples])


def format_rule_index(rules: Iterable[Rule]) -> str:
    lines = []
    for rule in rules:
        suffix = "" if rule.is_default else " (off by default)"
        lines.append(f"{rule.name:25} {rule.summary}{suffix}\n")
    return "".join(lines)


def _describe_rule(rule: Rule) -> str:
    sentences = [rule.reason]
    if rule.requires:
        sentences.append(f"Needs {rule.requires}.")
    if not rule.is_default:
        sentences.append(f"Off by default: enable it with `--extend-select {rule.name}`.")
    if rule.example_tools and rule.requires:
        sentences.append(f"In the examples the server has {', '.join(map(format_markdown_code, rule.example_tools))}.")
    if rule.example_new_tools:
        sentences.append(f"Since the snapshot it has gained `{rule.example_new_tools[0]}`.")
    return " ".join(sentences)


def _list_examples(rule: Rule) -> list[tuple[str, str, str]]:
    """Return the label, language and text of each example config, then of each file that they share."""
    configs = [("Earlier", rule.example_before), ("Bad", rule.bad), ("Good", rule.good)]
    examples = [(label, "yaml", rule.build_example(text)) for label, text in configs if text]
    for path, text in rule.example_files:
        language = _LANGUAGES.get(os.path.splitext(path)[1], "text")
        examples.append((f"In both examples, `{path}` contains", language, text.rstrip() + "\n"))
    return examples
