import re

from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.core.text import FuzzyMatcher, normalize_name
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.patches import SetValue, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import get_literal_value, is_placeholder

_MALFORMED_FORMS = (
    # pattern, replacement, description, help
    (r"(?i)^authorization\s*+[:=]\s*+", "", "repeats the header name", "remove the name from the value"),
    (
        r"(?i)^(bearer|basic|token)(?: ++\1(?= ))++",
        r"\1",
        "repeats the scheme",
        "write the scheme, such as `Bearer`, only once",
    ),
    (
        r"(?i)^(bearer|basic)(?: *+[:=] *+(?=\S)|(?=\$\{))",
        r"\1 ",
        "has a wrong separator after the scheme",
        "separate the scheme and the credential by one space",
    ),
    (r"""(?i)^(bearer ++)["']([^"']++)["']$""", r"\1\2", "has quotes around the credential", "remove the inner quotes"),
)
_HEADER_ARGUMENT = r"(?i)(?:--header=)?authorization: *+"
_MISNAMED_HEADERS = ("bearer", "bearertoken", "authorisation", "authentication", "autorization", "authorizaton")
_SCHEME_HELP = "write the value as `Bearer ${NAME}`, with only the token in the variable"


def check_server(server: Server, deployment: Deployment) -> Problems:
    for string in server.strings:
        match string.path:
            case ("headers", str(name)) if name.lower() == "authorization":
                if problem := _check_syntax(string, offset=0) or _check_scheme(string):
                    yield problem
            case ("headers", str(name)) if normalize_name(name) in _MISNAMED_HEADERS:
                yield _describe_misnamed_header(string)
            case ("args", _) if header_name := re.match(_HEADER_ARGUMENT, string.raw):
                if problem := _check_syntax(string, offset=header_name.end()):
                    yield problem
            case ("env", _) if string.raw.lower().startswith("bearer bearer "):
                if problem := _check_syntax(string, offset=0):
                    yield problem


def _check_syntax(string: StringValue, *, offset: int) -> Problem | None:
    """Check the header value that starts at `offset` in `string.raw` for a form that no scheme allows."""
    header_value = string.raw[offset:]
    for pattern, replacement, description, help_text in _MALFORMED_FORMS:
        corrected_value = re.sub(pattern, replacement, header_value)
        if corrected_value != header_value:
            patch = SetValue(string.path, string.raw[:offset] + corrected_value)
            return Problem(
                string.path,
                cause=t"{format_key_path(string.path)} {description:public}",
                consequence="the server rejects the credential",
                help=help_text,
                severity="warning",
                fixes=(suggest_unsafe_fix("Correct the header value", patch),),
            )
    return None


def _check_scheme(string: StringValue) -> Problem | None:
    """Check for a missing or misspelled scheme. Some servers accept either, so the severity is info."""
    scheme, separator, _ = string.raw.strip().partition(" ")
    if "$" in scheme or not get_literal_value(scheme) or is_placeholder(string.raw):
        return None
    if not separator:
        description = "has no scheme"
    elif FuzzyMatcher(["Bearer"]).find_nearest(scheme):
        description = "has a scheme that resembles `Bearer`"
    else:
        return None
    return Problem(
        string.path,
        cause=t"{format_key_path(string.path)} {description:public}",
        consequence="a server that expects `Bearer` rejects the credential",
        help=_SCHEME_HELP,
        severity="info",
    )


def _describe_misnamed_header(string: StringValue) -> Problem:
    return Problem(
        string.path,
        cause=t"{format_key_path(string.path)} is not the standard `Authorization` header",
        consequence="most servers ignore it",
        help="write `Authorization: Bearer ${NAME}`, unless the server documents this header",
        severity="info",
        on_key=True,
    )


RULE = Rule(
    name="malformed-authorization",
    summary="An `Authorization` header has the wrong form",
    reason="Hermes sends the header value unchanged, and a server expects a scheme, a space and the credential. "
    "`Bearer Bearer`, `Bearer:`, literal quotes and a header name inside the value are warnings. A missing scheme "
    "and a similar header name are info, since some servers use them.",
    bad="url: https://files.example.com/mcp\nheaders:\n  Authorization: Bearer Bearer ${FILES_TOKEN}",
    good="url: https://files.example.com/mcp\nheaders:\n  Authorization: Bearer ${FILES_TOKEN}",
    check_server=check_server,
)
