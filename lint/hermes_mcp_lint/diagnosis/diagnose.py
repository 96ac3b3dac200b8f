"""Selects the statement that names an error, and looks up its kind and remedy in `signatures.json`."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from hermes_mcp_lint.core.message import Message, build_message, join_texts
from hermes_mcp_lint.diagnosis.statements import MAX_MATCH_LENGTH, Rank, Statement, parse_statements

_MAX_ERRORS = 50

type Redact = Callable[[str], str]
"""Masks the secrets in one line of server output, and then truncates it."""


class Signature(NamedTuple):
    """A kind of error. The first signature whose case-insensitive `pattern` matches applies.

    `{}` in `help` stands for the pattern's captured group, or else for `default_subject`.
    `interpreter` is a pattern for the programs that the cause names as lacking a module.
    """

    kind: str
    pattern: str
    summary: str
    help: str
    default_subject: str = ""
    interpreter: str = ""


_UNKNOWN = Signature(
    "unknown", "", "the server reported an error", "correct that error; the server's documentation may explain it"
)


@dataclass(frozen=True)
class Diagnosis:
    """`summary` and `generic_help` quote no output. `cause` and `help` are redacted. `line` is not: never print it."""

    kind: str
    summary: str
    generic_help: str
    cause: Message
    help: Message
    line: str
    line_index: int
    rank: int


def diagnose_output(output: str, redact: Redact, *, program: str = "") -> Diagnosis | None:
    """Return the error that most probably stopped one server, or None if no line of `output` states an error.

    `output` is stderr, or the error text of Hermes or the SDK. `program` is the interpreter that ran the server.
    """
    # A program survives its earlier errors, so the last specific error wins.
    best: tuple[Statement, Signature] | None = None
    for statement in reversed(_list_error_statements(output)):
        signature = _find_signature(statement)
        if statement.rank is Rank.FATAL or signature is not _UNKNOWN:
            return _build_diagnosis(statement, signature, redact, program)
        if best is None or statement.rank > best[0].rank:
            best = statement, signature
    return _build_diagnosis(*best, redact, program) if best else None


def find_errors(output: str, redact: Redact, *, program: str = "") -> list[Diagnosis]:
    """Return the last `_MAX_ERRORS` distinct errors of `output`, in the order of their first occurrence."""
    statements = sorted(_list_error_statements(output), key=lambda statement: statement.line_index)
    return [_build_diagnosis(statement, _find_signature(statement), redact, program) for statement in statements]


def quote_line(output: str, redact: Redact) -> Message:
    """Return the last statement of `output`, whether or not it is an error."""
    statements = parse_statements(output)
    return _quote_statement(statements[-1], redact) if statements else Message()


def _list_error_statements(output: str) -> list[Statement]:
    """Return the first occurrence of each error, ordered by its last occurrence."""
    statements: dict[tuple[str, ...], Statement] = {}
    for statement in parse_statements(output):
        if statement.rank:
            key = tuple(statement.lines)
            statements[key] = statements.pop(key, statement)
    return list(statements.values())[-_MAX_ERRORS:]


@cache
def load_signatures() -> list[Signature]:
    with open(os.path.join(os.path.dirname(__file__), "signatures.json"), encoding="utf-8") as file:
        return [Signature(**fields) for fields in json.load(file)]


def _find_signature(statement: Statement) -> Signature:
    text = " ".join(line[:MAX_MATCH_LENGTH] for line in statement.lines)
    return next((item for item in load_signatures() if re.search(item.pattern, text, re.IGNORECASE)), _UNKNOWN)


def _quote_statement(statement: Statement, redact: Redact) -> Message:
    texts = []
    for line in statement.lines:
        texts += [t"{redact(line):output}", " " if line.endswith((":", "{", "[", ",", ".")) else "; "]
    return join_texts("", texts[:-1])


def _build_diagnosis(statement: Statement, signature: Signature, redact: Redact, program: str) -> Diagnosis:
    quote = _quote_statement(statement, redact)
    has_interpreter = signature.interpreter and re.match(signature.interpreter, os.path.basename(program))
    location = t" from `{redact(program):output}`" if has_interpreter else ""
    generic_help = signature.help.replace("{}", signature.default_subject)

    # The subject comes from the redacted text, so that it cannot be a part of a secret.
    match = re.search(signature.pattern, str(quote)[:MAX_MATCH_LENGTH], re.IGNORECASE)
    subject = match[match.lastindex] if match and match.lastindex else ""
    before, placeholder, after = signature.help.partition("{}")
    help_text = build_message(before, t"`{subject:output}`", after) if subject and placeholder else generic_help
    return Diagnosis(
        kind=signature.kind,
        summary=signature.summary,
        generic_help=generic_help,
        cause=build_message(signature.summary, location, ": ", quote),
        help=build_message(help_text),
        line=" ".join(statement.lines),
        line_index=statement.line_index,
        rank=statement.rank if signature is _UNKNOWN else max(statement.rank, Rank.ERROR),
    )
