"""Builds the problems that several policy checks share."""

from copy import replace
from typing import Any

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.rule import Problem


def build_unverifiable(setting: str, path: KeyPath, *, cause: Text, help: Text) -> Problem:
    consequence = t"`{setting:name}` cannot be verified"
    return Problem(path, cause=cause, consequence=consequence, help=help, extent=Extent(setting))


def update_extent(problem: Problem, **changes: Any) -> Problem:
    assert problem.extent
    return replace(problem, extent=problem.extent._replace(**changes))


def format_subject(server: Server, path: KeyPath, noun: str, name: str | None) -> Text:
    """Return `noun` with `name`, a part of the value at `path`. Omit a `name` that may derive from a variable."""
    raw_value = server.raw.get(path[0])
    if isinstance(raw_value, list) and len(path) > 1:
        raw_value = raw_value[path[1]]
    return t"{noun:public} `{name:name}`" if name and not is_unresolved(str(raw_value)) else t"this {noun:public}"
