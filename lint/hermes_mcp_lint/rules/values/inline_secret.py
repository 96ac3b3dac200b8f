"""Reports secrets in plain text, and suggests a variable reference for each."""

import re
from collections import Counter
from functools import lru_cache

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath, Scalar, walk_nodes
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.hermes.server import Server, iterate_strings
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.secrets import patterns
from hermes_mcp_lint.secrets.entry import find_assignments, get_previous_item, get_value_label

_MAX_LABEL_LENGTH = 60
_MIN_SECRET_LENGTH = 4
_MIN_TOKEN_LENGTH = 24
_MIN_TOKEN_LENGTH_WITH_DIGIT = 12
_IGNORED_KEYS = ("tools", "description")
_SHORT_SECRET_FLAGS = ("-s", "-k", "-t", "-p")
_DUMMY_PREFIXES = tuple("dummy fake test example unused not-needed none local dev sk-no lm-studio".split())
_DUMMY_VALUE = r"""(?x) (?i:(?:my|the|db)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|(?:api[_-]?)?key))
    | (?:0x)?(?:[Yy]our|YOUR)[A-Za-z_-]+ | (?:0x)?(.)\1{5,}"""


def check_server(server: Server, deployment: Deployment) -> Problems:
    fix_builder = SecretFixBuilder(server, deployment)
    for path, text, _ in iterate_strings((), server.raw, server.raw):
        previous_item = get_previous_item(server.raw, path)
        if path[0] in _IGNORED_KEYS or _is_container_secret_name(server, path, text, previous_item):
            continue
        severity = _get_severity(path, text, previous_item, is_example=deployment.is_example)
        if not severity or (path, severity) == (("auth",), "info"):  # a plain word in `auth` is a method name
            continue
        secrets = _list_credentials(path, text, previous_item)
        secrets += [("token", match[1]) for match in patterns.find_vendor_tokens(text)]
        fixes = fix_builder.suggest_fixes(path, text, secrets)
        yield _build_problem(path, format_key_path(path), severity, fixes=fixes)


def check_shadowed_values(deployment: Deployment, version: VersionTracker) -> Problems:
    """Check the values that a duplicate key overrides, which are absent from every `Server`."""
    visited_offsets: set[int] = set()
    for duplicate in deployment.document.find_duplicates():
        if duplicate.path[0] != "mcp_servers":
            continue
        previous_item = None
        for path, node in walk_nodes(duplicate.earlier[1], duplicate.path):
            if not isinstance(node, Scalar) or node.is_alias or node.start in visited_offsets:
                continue
            visited_offsets.add(node.start)
            severity = _get_severity(path, node.text, previous_item, is_example=deployment.is_example)
            previous_item = node.text
            if severity == "warning" and not any(key in _IGNORED_KEYS for key in path[2:3]):
                subject = t"the overridden {format_key_path(path[2:] or path)}"
                yield _build_problem(path, subject, severity, span=Span(node.start, node.end))


def _is_container_secret_name(server: Server, path: KeyPath, text: str, previous_item: object) -> bool:
    """Return whether `text` is the value of a container engine's `--secret`, which names a stored secret."""
    if path[0] != "args" or not (previous_item == "--secret" or text.startswith("--secret=")):
        return False
    launch = server.launch
    if launch is None or not launch.container:
        return False
    return any(
        option.name == "--secret" and option.value and option.value.index == path[1] for option in launch.options
    )


def _build_problem(
    path: KeyPath, subject: Text, severity: Severity, *, span: Span | None = None, fixes: tuple[SuggestedFix, ...] = ()
) -> Problem:
    verb = "may hold" if severity == "info" else "holds"
    return Problem(
        path,
        cause=t"{subject} {verb:public} a secret in plain text, which the agent, backups and git can all read",
        help="move it to the .env beside the config and refer to it as `${NAME}`; if it was shared, revoke it",
        severity=severity,
        span=span,
        fixes=fixes,
    )


def _get_severity(path: KeyPath, text: str, previous_item: object, *, is_example: bool) -> Severity | None:
    credentials = _list_credentials(path, text, previous_item)
    tokens = [match[1] for match in patterns.find_vendor_tokens(text)]
    has_private_key = "PRIVATE KEY-----" in text
    if not (credentials or tokens or has_private_key) or patterns.is_placeholder(text):
        return None
    if has_private_key or any(not is_example or patterns.looks_random(token) for token in tokens):
        return "warning"
    if not is_example and any(_is_probable_secret(name, value) for name, value in credentials):
        return "warning"
    return "info"


def _list_credentials(path: KeyPath, text: str, previous_item: object) -> list[tuple[str, str]]:
    """Return the name and the literal value of each credential in `text`."""
    pairs = [(get_value_label(path, previous_item), text), *find_assignments(text)]
    pairs += [("password", password) for password in patterns.find_url_passwords(text)]
    credentials = []
    for name, value in pairs:
        if name and "${" not in value and patterns.is_credential_name(name):
            literal = patterns.get_literal_value(value)
            if not _is_reference(literal):
                credentials.append((name, literal))
    if previous_item in _SHORT_SECRET_FLAGS and isinstance(path[-1], int) and _is_generated_token(text):
        credentials.append(("token", text))
    return credentials


def _is_generated_token(text: str) -> bool:
    """Require mixed case, because UUIDs and hexadecimal strings after a short flag are usually identifiers."""
    is_mixed_case = text not in (text.lower(), text.upper())
    return is_mixed_case and bool(re.fullmatch(r"[\w-]{20,}", text)) and patterns.looks_random(text)


def _is_reference(value: str) -> bool:
    """Return whether `value` is a path, a URL, a variable name, or too short to be a credential."""
    is_name = value.isupper() and "_" in value and value.isidentifier()
    is_file = value.endswith((".json", ".pem", ".key", ".txt")) or value[1:3] == ":\\"
    return (
        len(value) < _MIN_SECRET_LENGTH
        or is_name
        or is_file
        or value.startswith(("/", "~", "./", "$(", "{env:"))
        or "://" in value
    )


def _is_probable_secret(name: str, value: str) -> bool:
    if re.fullmatch(_DUMMY_VALUE, value):
        return False
    if patterns.looks_random(value):
        return True
    meets_password_policy = all(re.search(characters, value) for characters in ("[a-z]", "[A-Z]", r"\d"))
    if value.lower().startswith(_DUMMY_PREFIXES) and not meets_password_policy:
        return False
    if "pass" in name.lower():
        return True
    min_length = _MIN_TOKEN_LENGTH_WITH_DIGIT if any(map(str.isdigit, value)) else _MIN_TOKEN_LENGTH
    return " " not in value and len(value) >= min_length


class SecretFixBuilder:
    """Suggests the fixes of one server, each with a variable name that the config does not use yet."""

    def __init__(self, server: Server, deployment: Deployment) -> None:
        self._server = server
        self._deployment = deployment
        self._allocation_counts: Counter[str] = Counter()

    def suggest_fixes(self, path: KeyPath, text: str, credentials: list[tuple[str, str]]) -> tuple[SuggestedFix, ...]:
        """Replace the secret in `text`, the value at `path`. With several secrets, replace the whole value.

        `credentials` holds the name and the value of each secret.
        """
        secret = max((value for _, value in credentials), key=len, default=text)
        is_only_secret = text.count(secret) == 1 and all(value in secret for _, value in credentials)
        if not is_only_secret or "PRIVATE KEY-----" in text:
            secret = text
        if is_unresolved(secret):
            return ()
        name = self._allocate_name(path, credentials[0][0] if credentials else "key")
        subject = "value" if secret == text else "secret"
        title = t"Replace the {subject:public} with `${{{name:name}}}` (first store it in .env)"
        return (suggest_manual_fix(title, SetValue(path, text.replace(secret, f"${{{name}}}"))),)

    def _allocate_name(self, path: KeyPath, label: str) -> str:
        word_counts = _count_words(self._deployment.document.text)
        if len(label) > _MAX_LABEL_LENGTH or any(patterns.find_vendor_tokens(label)):
            label = "token"
        if path == ("env", label) and word_counts[label] == 1 and self._server.lookup(label) is None:
            return label
        base_name = _format_variable_name(label)
        if not base_name.startswith(_format_variable_name(str(self._server.name)) + "_"):
            base_name = _format_variable_name(f"{self._server.name}_{label}")
        while True:
            self._allocation_counts[base_name] += 1
            count = self._allocation_counts[base_name]
            name = base_name if count == 1 else f"{base_name}_{count}"
            if name not in word_counts and self._server.lookup(name) is None:
                return name


def _format_variable_name(text: str) -> str:
    name = "_".join(re.findall(r"[A-Z0-9]+", text.upper()))
    return name if name[:1].isalpha() else f"MCP_{name}"


@lru_cache(maxsize=1)
def _count_words(text: str) -> Counter[str]:
    """Count the words of `text` that have the form of a variable name."""
    return Counter(re.findall(r"\b[A-Z_][A-Z0-9_]*+\b", text))


RULE = Rule(
    "inline-secret",
    "A secret is written in the file",
    "Version control, backups and the agent can read the config, even where a server is disabled. The fix "
    "replaces the secret with `${NAME}`; it is manual, because the value must first be stored in `.env`.",
    bad="command: files-mcp\nenv:\n  FILES_PASSWORD: open-sesame",
    good="command: files-mcp\nenv:\n  FILES_PASSWORD: ${FILES_PASSWORD}",
    check_server=check_server,
    check_file=check_shadowed_values,
    even_if_disabled=True,
    security_severity=7.5,
)
