from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.text import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.secrets.entry import PASSPHRASE_PATH
from hermes_mcp_lint.secrets.patterns import is_placeholder

_USER_SUPPLIED_KEYS = ("env", "headers", "args", "url", "oauth", "cwd")


def check_server(server: Server, deployment: Deployment) -> Problems:
    severity: Severity = "info" if deployment.is_example else "warning"
    for string in server.strings:
        if _is_checked_path(deployment, string.path) and is_placeholder(string.raw):
            yield _describe_placeholder(string, severity)
        elif scheme := _get_bare_scheme(deployment, string):
            yield Problem(
                string.path,
                cause=f"{format_key_path(string.path)} contains only the scheme",
                consequence="the server receives no credential",
                help=f"store the credential in .env and write `{scheme} ${{NAME}}`",
                severity=severity,
            )


def _is_checked_path(deployment: Deployment, path: KeyPath) -> bool:
    """Outside an example, the rules that validate a file or a value report the other paths as errors."""
    if deployment.is_example or path[0] in _USER_SUPPLIED_KEYS or path == PASSPHRASE_PATH:
        return True
    return path == ("command",) and not deployment.host.runs_hermes


def _describe_placeholder(string: StringValue, severity: Severity) -> Problem:
    if "{{" in string.raw:
        description = "an unrendered template"
        help_text = "pipe the rendered text into `hermes-mcp-lint -`"
    else:
        description = "a placeholder"
        help_text = "replace it; store a secret in .env and reference it as `${NAME}`"
    return Problem(
        string.path,
        cause=f"{format_key_path(string.path)} contains {description}",
        consequence="Hermes uses that text literally",
        help=help_text,
        severity=severity,
    )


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
