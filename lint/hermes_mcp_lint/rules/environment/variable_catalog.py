"""Catalog facts about environment variables that belong to Hermes, to the machine or to a toolchain."""

import json
import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple


class VariableGroup(NamedTuple):
    """Variables with one purpose. An entry that passes any one of them is not reported."""

    names: Sequence[str]
    consequence: str
    command_pattern: str = ""
    """A regular expression for the lowercase command lines that depend on the variables."""
    exemption_pattern: str = ""
    """A regular expression for the lowercase command lines that supply the setting in another way."""
    companion_names: Sequence[str] = ()
    is_for_client: bool = False
    """True if the container or ssh client reads the variables, and not the server."""
    applies_to_containers: bool = False
    """True if the values are also valid inside a local container."""


@cache
def list_variable_groups() -> list[VariableGroup]:
    return [VariableGroup(**fields) for fields in _load_table("machine_variables.json")]


def is_hermes_variable(name: str) -> bool:
    """Return whether Hermes itself reads the variable `name`, so that its presence implies nothing about a server."""
    table = _load_table("hermes_variables.json")
    words = name.split("_")
    return "MCP" not in words and (words[0] in table["first_words"] or name.startswith(tuple(table["prefixes"])))


@cache
def _load_table(file_name: str) -> Any:
    with open(os.path.join(os.path.dirname(__file__), file_name), encoding="utf-8") as file:
        return json.load(file)
