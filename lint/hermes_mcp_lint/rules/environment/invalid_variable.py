"""Variables with unusable values. A message describes a value and never quotes any part of it."""

import os
import re
from collections.abc import Iterator
from copy import replace
from typing import NamedTuple

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.host.environment import ASCII_ONLY_SUFFIXES, Host
from hermes_mcp_lint.rules.credentials import list_secret_sources
from hermes_mcp_lint.rules.environment.gateway_values import check_gateway_value
from hermes_mcp_lint.rules.environment.references import describe_source, get_unverified_severity, iterate_references
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.secrets.patterns import is_credential_name, is_placeholder

_QUOTES = "\"'`“”‘’"
_ZERO_WIDTH = "\u200b\u200c\u200d\u2060\ufeff"
_SCHEME = r"(?i:(Bearer|Basic|Token)) +"
_SHELL_SYNTAX = r"\$\([a-z].*\)|`[a-z].* .*`|\$[A-Z][A-Z0-9]*(?:_[A-Z0-9_]+(?:/.*)?|/.*)|%[A-Z_]{3,}%.*"
_KEYS_THAT_REQUIRE_A_VALUE = ("url", "command", "cwd", "tools", "enabled", "oauth", "client_cert")
_PROXY_NAMES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")
_NO_PROXY_NAMES = ("NO_PROXY", "no_proxy")
_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_UNEXPANDED_PATH_ENTRIES = frozenset(["$PATH", "${PATH}", "%PATH%"])
_SYSTEM_DIRECTORIES = frozenset(["/usr/bin", "/bin"])

type _Defects = Iterator[tuple[str, str, str]]
"""Each item is a variable name, the description of its defect, and the help text."""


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
    help: Text
    severity: Severity = "warning"
    consequence: Text = "the server receives an incorrect value"


def check_server(server: Server, deployment: Deployment) -> Problems:
    yield from _check_references(server, deployment)
    yield from _check_inherited_variables(server, deployment.host)


def _check_references(server: Server, deployment: Deployment) -> Problems:
    host = deployment.host
    for text, names in iterate_references(server):
        for name in names:
            if server.lookup(name) is None or name not in host.raw_variables:
                continue
            problem = _check_value(name, text, server, host) or _check_assignments(name, text, host)
            if problem is None or problem.severity == "info":
                problem = check_gateway_value(name, text, server, host) or problem
            if problem is None:
                continue
            if problem.severity != "error" and (sources := list_secret_sources(deployment, server.version)):
                help_text = t"unless `{sources[0]:name}` overrides it, {build_message(problem.help)}"
                problem = replace(problem, severity="info", help=help_text)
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
        cause=t"`{name:name}` ({describe_source(name, host)}) {defect.description:public}",
        consequence=defect.consequence,
        help=defect.help,
        severity=defect.severity,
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
        yield _Defect("repeats a part of the assignment", t"write `{usage.name:name}=` only once")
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
            t"write `Bearer ${{{usage.name:name}}}`, unless the server expects a bare key",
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
        cause = t"`{name:name}` has different values on line {shadowed[-1].line} and {describe_source(name, host)}"
        consequence = "only the last one is used"
        help_text = "remove the outdated assignment"
    elif host.get_process_variable(name) not in (None, "", last_assignment.value) and is_credential_name(name):
        cause = t"`{name:name}` has different values in the process environment and on {describe_source(name, host)}"
        consequence = "the exported value is ignored"
        help_text = "update or remove the assignment if it is outdated"
        severity = "info"
    else:
        return None
    return Problem(
        text.path,
        cause=cause,
        consequence=consequence,
        help=help_text,
        severity=severity,
    )


def _check_inherited_variables(server: Server, host: Host) -> Problems:
    if server.is_http:
        defects = [*_iterate_proxy_defects(server, host), *_iterate_ca_defects(server, host)]
        consequence = "`hermes mcp test` cannot create its HTTP client"
    else:
        defects = list(_iterate_path_defects(server, host))
        consequence = "the server cannot run system programs"
    for name, description, help_text in defects[:1]:
        yield Problem(
            ("url",) if server.is_http else ("command",),
            cause=t"`{name:name}` ({describe_source(name, host)}) {description:public}",
            consequence=consequence,
            help=help_text,
            severity="warning" if host.find_defining_file(name) else get_unverified_severity(host),
        )


def _iterate_proxy_defects(server: Server, host: Host) -> _Defects:
    """Yield the values that httpx rejects. It parses every proxy variable before it selects one for a URL."""
    values = _get_effective_values(host, (*_PROXY_NAMES, *_NO_PROXY_NAMES))
    bypass_entries = {name: values.pop(name).replace(" ", "").split(",") for name in _NO_PROXY_NAMES if name in values}
    if any("*" in entries for entries in bypass_entries.values()):
        return
    defects = [(name, *defect) for name, value in values.items() if (defect := _find_proxy_defect(value))]
    for name, entries in bypass_entries.items():
        if any(entry.startswith("[") or ("::" in entry and "/" in entry) for entry in entries):
            defects.append((name, "has an IPv6 range or an address in brackets", "write plain IPv6 addresses"))
    if defects and not server.version.resolve_change(changes.OWN_PROXY_SELECTION):
        yield from defects


def _get_effective_values(host: Host, names: tuple[str, ...]) -> dict[str, str]:
    """Return the non-empty variables among `names`; a lowercase name overrides its uppercase spelling."""
    variables = host.variables
    return {
        name: variables[name]
        for name in names
        if variables.get(name) and (name.islower() or name.lower() not in variables)
    }


def _find_proxy_defect(value: str) -> tuple[str, str] | None:
    parts = split_url(value if "://" in value else f"http://{value}")
    if parts is None:
        return "is not a valid URL", "write `http://host:port`, and percent-encode any password"
    if parts.scheme not in _PROXY_SCHEMES:
        return "has an unsupported proxy scheme", "use the scheme `socks5` or `http`"
    return None


def _iterate_ca_defects(server: Server, host: Host) -> _Defects:
    path = host.variables.get("SSL_CERT_FILE", "")
    uses_default_trust = server.effective_config.get("ssl_verify", True) is True
    if uses_default_trust and path.startswith(("/", "~")) and not host.exists(path):
        yield "SSL_CERT_FILE", "names a file that does not exist", "write an existing absolute path, or unset it"


def _iterate_path_defects(server: Server, host: Host) -> _Defects:
    entries = set(host.variables.get("PATH", "").split(os.pathsep))
    if "PATH" in server.get_pairs("env") or entries & _SYSTEM_DIRECTORIES:
        return
    if entries & _UNEXPANDED_PATH_ENTRIES:
        help_text = "list the directories; in `.env`, only the form with braces is expanded"
        yield "PATH", "has an unexpanded reference instead of the system directories", help_text


RULE = Rule(
    "invalid-variable",
    "A variable has an empty, malformed or conflicting value",
    "Hermes substitutes the value as it is. The rule reports an empty value, a placeholder, a repeated `Bearer` "
    "prefix, shell syntax that `.env` does not evaluate, stray quotes, whitespace or non-ASCII characters in a "
    "credential, and two assignments with different values. It also reports an unusable proxy URL, `NO_PROXY`, "
    "`SSL_CERT_FILE` or PATH, and a value that the multiplexed gateway reads differently than the CLI. It never "
    "prints a value.",
    bad="url: https://files.example.com/mcp\nheaders:\n  Authorization: Bearer ${FILES_AUTHORIZATION}",
    good="url: https://files.example.com/mcp\nheaders:\n  Authorization: ${FILES_AUTHORIZATION}",
    check_server=check_server,
    supersedes=("placeholder-value",),
    requires=Requirement.HOST,
    example_files=((".env", "FILES_AUTHORIZATION=Bearer abc\n"),),
)
