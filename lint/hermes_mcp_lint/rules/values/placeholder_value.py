from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.secrets.entry import PASSPHRASE_PATH, find_assignments, get_previous_item, get_value_label
from hermes_mcp_lint.secrets.patterns import is_credential_name, is_placeholder

_USER_SUPPLIED_KEYS = ("env", "headers", "args", "url", "oauth", "cwd")
_SECRET_HELP = "replace it; store a secret in .env and reference it as `${NAME}`"


def check_server(server: Server, deployment: Deployment) -> Problems:
    for string in server.strings:
        if _is_checked_path(deployment, string.path) and is_placeholder(string.raw):
            yield _describe_placeholder(server, string)
        elif scheme := _get_bare_scheme(deployment, string):
            yield Problem(
                string.path,
                cause=t"{format_key_path(string.path)} contains only the scheme",
                consequence="the server receives no credential",
                help=t"store the credential in .env and write `{scheme:public} ${{NAME}}`",
                severity="warning",
                expected_in=Illustration.EXAMPLE,
            )


def _is_checked_path(deployment: Deployment, path: KeyPath) -> bool:
    """Outside an example, the rules that validate a file or a value report the other paths as errors."""
    if deployment.is_example or path[0] in _USER_SUPPLIED_KEYS or path == PASSPHRASE_PATH:
        return True
    return path == ("command",) and not deployment.host.runs_hermes


def _describe_placeholder(server: Server, string: StringValue) -> Problem:
    if "{{" in string.raw:
        description = "an unrendered template"
        help_text = "pipe the rendered text into `hermes-mcp-lint -`"
    else:
        description = "a placeholder"
        help_text = _SECRET_HELP if _is_credential(server, string) else "replace it with the actual value"
    return Problem(
        string.path,
        cause=t"{format_key_path(string.path)} contains {description:public}",
        consequence="Hermes uses that text literally",
        help=help_text,
        severity="warning",
        expected_in=Illustration.EXAMPLE,
    )


def _is_credential(server: Server, string: StringValue) -> bool:
    """Return whether the key, the preceding flag or the placeholder itself names a credential instead of a path."""
    path, text, _ = string
    if path[0] in ("command", "cwd") or text.startswith(("/", "~", "./")):
        return False
    names = [get_value_label(path, get_previous_item(server.raw, path)), text.lower().replace("here", "")]
    return any(name and is_credential_name(name) for name in (*names, *dict(find_assignments(text))))


def _get_bare_scheme(deployment: Deployment, string: StringValue) -> str | None:
    """Return the scheme of an `Authorization` header that has no credential."""
    if string.path[0] != "headers" or str(string.path[-1]).lower() != "authorization":
        return None
    # Outside an example, `stray-whitespace` reports a trailing space, which fails the connection.
    text = string.raw.rstrip() if deployment.is_example else string.raw
    return text if text in ("Bearer", "Basic") else None


RULE = Rule(
    name="placeholder-value",
    summary="A value contains a placeholder",
    reason="Hermes passes `***`, `<your-token>` and `/path/to/...` to the server literally. In Markdown, examples "
    "and redacted copies the severity is info.",
    bad='command: files-mcp\nenv:\n  FILES_TOKEN: "<your-token>"',
    good="command: files-mcp\nenv:\n  FILES_TOKEN: ${FILES_TOKEN}",
    check_server=check_server,
    supersedes=("stray-whitespace",),
)
