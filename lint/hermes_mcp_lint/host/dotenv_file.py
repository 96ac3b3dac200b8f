"""Parses a `.env` file with python-dotenv, as Hermes does, and keeps the line of each statement."""

import codecs
import io
import os
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE

NOT_UTF8 = "is not UTF-8 text"


class Statement(NamedTuple):
    """An assignment, a comment or a malformed line. `text` and `value` may be secret: never print them."""

    line: int
    text: str
    name: str = ""
    """Empty unless the statement is an assignment."""
    value: str = ""
    """The value after `${NAME}` interpolation."""


@dataclass(frozen=True)
class DotenvFile:
    """The statements of one file. If `error` is set, the file's variables are unknown."""

    path: str
    statements: list[Statement] = field(repr=False)
    has_bom: bool = False
    error: str = ""
    text: str = field(default="", repr=False)

    @cached_property
    def assignments(self) -> dict[str, list[Statement]]:
        assignments: dict[str, list[Statement]] = {}
        for statement in self.statements:
            if statement.name:
                assignments.setdefault(statement.name, []).append(statement)
        return assignments

    @cached_property
    def values(self) -> dict[str, str]:
        return {name: assignments[-1].value for name, assignments in self.assignments.items()}


def parse_dotenv(path: str, content: bytes) -> DotenvFile:
    """Parse `content`. Raises `CannotCheck` if it is not UTF-8 or its values expand beyond the size limit."""
    from dotenv.parser import parse_stream

    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CannotCheck(NOT_UTF8) from None
    if "\0" in text:
        raise CannotCheck(NOT_UTF8)
    statements = []
    variables = ChainMap[str, str]({}, os.environ)
    remaining_length = 2 * MEGABYTE
    for binding in parse_stream(io.StringIO(text, newline=None)):
        source_text = binding.original.string
        line = binding.original.line + source_text.removesuffix(source_text.lstrip()).count("\n")
        if binding.key is None or binding.value is None:
            statements.append(Statement(line, source_text.strip()))
            continue
        value = _interpolate_value(binding.value, variables, remaining_length)
        remaining_length -= len(value)
        variables[binding.key] = value
        statements.append(Statement(line, source_text.strip(), binding.key, value))
    return DotenvFile(path, statements, has_bom=content.startswith(codecs.BOM_UTF8), text=text)


def _interpolate_value(value: str, variables: Mapping[str, str], max_length: int) -> str:
    from dotenv.variables import parse_variables

    parts = [atom.resolve(variables) for atom in parse_variables(value)]
    if sum(map(len, parts)) > max_length:
        raise CannotCheck("is too large after interpolation: the size limit is 2 MB")
    return "".join(parts)
