"""The checks of `invalid-variable`. A diagnostic describes a value and never quotes any part of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hermes_mcp_lint.context.rule_context import RuleContext
from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.host.environment import ASCII_ONLY_SUFFIXES, Host
from hermes_mcp_lint.masking.patterns import is_credential_name, is_placeholder
from hermes_mcp_lint.rules.credentials import list_secret_sources
from hermes_mcp_lint.rules.environment.references import describe_source, iterate_references
from hermes_mcp_lint.rules.rule import Problem, Problems

_QUOTES = "\"'`“”‘’"
_ZERO_WIDTH = "\u200b\u200c\u200d\u2060\ufeff"
_SCHEME = r"(?i:(Bearer|Basic|Token)) +"
_SHELL_SYNTAX = r"\$\([a-z].*\)|`[a-z].* .*`|\$[A-Z][A-Z0-9]*(?:_[A-Z0-9_]+(?:/.*)?|/.*)|%[A-Z_]{3,}%.*"
_KEYS_THAT_REQUIRE_A_VALUE = ("url", "command", "cwd", "tools", "enabled", "oauth", "client_cert")


class _Usage(NamedTuple):
    """One variable in one string of an entry."""

    name: str
    value: str
    text: StringValue
    assignment_text: str
    """The source text after `=`; empty for a variable of the process environment."""

    @property
    def is_credential(self) -> bool:
        return is_credential_name(self.name) or is_credential_name(str(self.text.path[-1]))

    @property
    def is_token(self) -> bool:
        """Whether the value is a credential that, unlike a password or a PEM key, has no arbitrary characters."""
        is_free_form = re.search("PASS|PWD?$|COOKIE|CREDENTIALS|PRIVATE", self.name.upper())
        return self.is_credential and not is_free_form and not self.value.startswith(("{", "-----"))


class _Defect(NamedTuple):
    description: str
    help: str
    severity: Severity = "warning"
    consequence: str = "the server receives an incorrect value"


def check_values(server: Server, context: RuleContext) -> Problems:
    host = context.host
    for text, names in iterate_references(server):
        for name in names:
            if server.lookup(name) is None or name not in host.raw_variables:
                continue
            problem = _check_value(name, text, server, host) or _check_assignments(name, text, host)
            if problem is None:
                continue
            if problem.severity != "error" and (sources := list_secret_sources(context, server.version)):
                problem.severity = "info"
                problem.is_independent = True
                problem.help = f"unless `{sources[0]}` overrides it, {problem.help}"
            yield problem


def _check_value(name: str, text: StringValue, server: Server, host: Host) -> Problem | None:
    file = host.find_defining_file(name)
    assignment_text = file.assignments[name][-1].text.partition("=")[2].strip() if file else ""
    defects = list(_iterate_defects(_Usage(name, host.raw_variables[name], text, assignment_text)))
    if not defects:
        return None
    defect = next((defect for defect in defects if defect.severity != "info"), defects[0])
    if server_defect := server.defects_by_path.get(text.path):
        defect = defect._replace(severity="error", consequence=server_defect.consequence)
    return Problem(
        text.path,
        cause=f"`{name}` ({describe_source(name, host)}) {defect.description}",
        consequence=defect.consequence,
        help=defect.help,
        severity=defect.severity,
        is_independent=defect.severity == "info",
    )


def _iterate_defects(usage: _Usage) -> Iterator[_Defect]:
    """Yield the defects of `usage.value`, the most specific first."""
    if not usage.value.strip():
        yield _describe_empty_value(usage)
        return
    is_redacted = usage.is_token and "***" in usage.value
    if is_redacted or (is_placeholder(usage.value) and (usage.is_credential or len(usage.value.split()) == 1)):
        yield _Defect("is a placeholder or a redacted value", "replace it with the real value")
    yield from _iterate_syntax_defects(usage)
    yield from _iterate_scheme_defects(usage)
    if usage.is_token or usage.text.path[0] == "url":
        yield from _iterate_character_defects(usage)


def _describe_empty_value(usage: _Usage) -> _Defect:
    is_required = usage.is_token or usage.text.path[0] in _KEYS_THAT_REQUIRE_A_VALUE
    description = "is empty"
    if "${" in usage.assignment_text:
        description = "is empty because it references a variable that is empty or not yet set"
    return _Defect(
        description,
        "set its value, or remove the reference",
        severity="warning" if is_required else "info",
        consequence="the reference has no value",
    )


def _iterate_syntax_defects(usage: _Usage) -> Iterator[_Defect]:
    """Yield the results of writing `.env` as if it were a shell script or a YAML file."""
    is_command_argument = usage.text.path[0] == "args"  # A shell may evaluate it.
    if not is_command_argument and re.fullmatch(_SHELL_SYNTAX, usage.value[:1000]):
        yield _Defect("contains shell syntax that Hermes does not evaluate", "write the value itself, or `${OTHER}`")
    if usage.value.startswith((f"{usage.name}=", "=")):
        yield _Defect("repeats a part of the assignment", f"write `{usage.name}=` only once")
    if re.match(r'"[A-Za-z]:\\', usage.assignment_text) and not usage.value.isprintable():
        yield _Defect("has a backslash that double quotes turn into a control character", "use single quotes")
    if usage.is_credential and re.match(r"[^'\"#]*\s#\S", usage.assignment_text[:1000]):
        yield _Defect("ends at a `#` that starts a comment", "quote the value if the `#` is part of it", "info")
    if usage.is_token and re.search(r"[A-Z]{2}_(?:API_KEY|KEY|TOKEN|SECRET|URL|ID)=.", usage.value):
        yield _Defect("contains another assignment", "put each assignment on a line of its own")


def _iterate_scheme_defects(usage: _Usage) -> Iterator[_Defect]:
    has_scheme = re.match(_SCHEME, usage.value)
    if has_scheme and re.search(rf"{_SCHEME}\$\{{(?:env:)?{usage.name}\}}", usage.text.raw):
        yield _Defect(
            "starts with an authentication scheme, which the entry also adds",
            "remove the scheme from the variable's value",
            consequence="the scheme is sent twice and the credential is rejected",
        )
    is_authorization = usage.text.path[0] == "headers" and str(usage.text.path[-1]).lower() == "authorization"
    if is_authorization and usage.text.value == usage.value and usage.value.isascii() and " " not in usage.value:
        yield _Defect(
            "is the whole `Authorization` header and has no scheme",
            f"write `Bearer ${{{usage.name}}}`, unless the server expects a bare key",
            severity="info",
            consequence="most servers reject it",
        )


def _iterate_character_defects(usage: _Usage) -> Iterator[_Defect]:
    value = usage.value
    if not value.isascii() and usage.name.endswith(ASCII_ONLY_SUFFIXES):
        # Removing invisible characters and curly quotes restores the intended value.
        is_harmless = re.sub(f"[{_QUOTES}{_ZERO_WIDTH}]", "", value).strip().isascii()
        value = value.encode("ascii", "ignore").decode()
        yield _Defect(
            "contains non-ASCII characters",
            "copy the credential again from its source",
            severity="info" if is_harmless else "warning",
            consequence="Hermes removes them from the credential",
        )
    elif not value.isascii() and usage.is_token:
        yield _Defect("contains non-ASCII characters", "copy the credential again from its source")
    if value != value.strip(_QUOTES):
        yield _Defect("starts or ends with a quote character", "remove the extra quotes")
    if usage.is_token and value.startswith("<") and value.endswith(">"):
        yield _Defect("is enclosed in angle brackets", "remove the brackets")
    if usage.is_token and value.endswith((",", ";")):
        yield _Defect("ends with a comma or a semicolon", "remove the last character")
    if value != value.strip() or not value.isprintable():
        yield _Defect("contains surrounding whitespace or a control character", "remove it")


def _check_assignments(name: str, text: StringValue, host: Host) -> Problem | None:
    """Report a variable that has two different values, of which the user may have updated the wrong one."""
    file = host.find_defining_file(name)
    if file is None:
        return None
    *earlier_assignments, last_assignment = file.assignments[name]
    if f"${{{name}" in last_assignment.text:
        return None  # The assignment extends the previous value.
    severity: Severity = "warning"
    shadowed = [item for item in earlier_assignments if item.value not in ("", last_assignment.value)]
    if shadowed := [item for item in shadowed if not is_placeholder(item.value)]:
        cause = f"`{name}` has different values on line {shadowed[-1].line} and {describe_source(name, host)}"
        consequence = "only the last one is used"
        help_text = "remove the outdated assignment"
    elif host.get_process_variable(name) not in (None, "", last_assignment.value) and is_credential_name(name):
        cause = f"`{name}` has different values in the process environment and on {describe_source(name, host)}"
        consequence = "the exported value is ignored"
        help_text = "update or remove the assignment if it is outdated"
        severity = "info"
    else:
        return None
    return Problem(
        text.path, cause=cause, consequence=consequence, help=help_text, severity=severity, is_independent=True
    )
