import re

from hermes_mcp_lint.core.message import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import Scalar
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.secrets.entry import PASSPHRASE_PATH

_STRIPPED_KEYS = {"command", "auth", "enabled", "client_key", "trust", "protocol", "lazy", "events", "cost_unit"}
"""The keys whose values Hermes strips."""
_ZERO_WIDTH_CHARACTERS = "\u200b\u200c\u200d\u2060\ufeff"
_CURLY_QUOTES = "“”‘’„"


def check_server(server: Server, deployment: Deployment) -> Problems:
    for string in server.strings:
        value = string.value
        if value.isascii() and value.isprintable() and value == value.strip():
            continue
        if len(value) > 1 and value[0] in _CURLY_QUOTES:
            patch = SetValue(string.path, string.raw.strip(_CURLY_QUOTES))
            yield Problem(
                string.path,
                cause="YAML does not treat curly quotes as delimiters",
                consequence=t"they are part of {format_key_path(string.path)}",
                help="replace them with straight quotes",
                fixes=(suggest_unsafe_fix("Remove the curly quotes", patch),),
            )
        elif windows_path := _find_unescaped_windows_path(server, deployment, string):
            yield Problem(
                string.path,
                cause="a backslash in double quotes starts an escape sequence",
                consequence=t"{format_key_path(string.path)} contains a control character",
                help="use single quotes",
                fixes=(suggest_unsafe_fix("Keep the backslashes", SetValue(string.path, windows_path)),),
            )
        elif not _allows_whitespace(string):
            yield from _check_stray_characters(server, string)


def _find_unescaped_windows_path(server: Server, deployment: Deployment, string: StringValue) -> str | None:
    """Return the source text of a double-quoted Windows path in which an escape produced a control character."""
    if string.value.isprintable() or not re.match(r"[A-Za-z]:", string.value):
        return None
    document, key_path = deployment.locate_value(server.path + string.path, server.version)
    location = document.find_node(key_path)
    if not location or not isinstance(location.node, Scalar) or location.node.style != '"':
        return None
    source_text = document.source.text[location.node.start : location.node.end]
    return source_text[1:-1] if source_text.startswith('"') else None  # not an alias, anchor or tag


def _allows_whitespace(string: StringValue) -> bool:
    """Return whether Hermes strips the value, or whether it is a separator or free text such as a PEM block."""
    path, _, value = string
    if path[0] in ("args", "env"):
        is_separator = value.isascii() and not any(map(str.isalnum, value))
        return is_separator or len(value.split()) != 1
    is_certificate_path = path[0] == "client_cert" and path != PASSPHRASE_PATH
    is_stripped = path[0] in _STRIPPED_KEYS or is_certificate_path or path[-1] in ("resources", "prompts")
    return is_stripped and value.strip().isprintable()


def _check_stray_characters(server: Server, string: StringValue) -> Problems:
    path, raw_text, value = string
    defect = server.defects_by_path.get(path)
    if defect and defect.topic != "whitespace":
        return  # Another rule reports the defect.
    if not defect and value == value.strip() and set(value).isdisjoint(_ZERO_WIDTH_CHARACTERS):
        return
    is_error = defect is not None or path[0] in ("url", "tools")
    cleaned_text = raw_text.strip().translate(dict.fromkeys(map(ord, _ZERO_WIDTH_CHARACTERS)))
    fixes: tuple[SuggestedFix, ...] = ()
    if cleaned_text != raw_text:
        # Padding may be intended in a free-form value, and so may a joiner in non-ASCII text.
        is_only_zero_width = raw_text == raw_text.strip() and cleaned_text.isascii()
        suggest = suggest_fix if is_error or is_only_zero_width else suggest_unsafe_fix
        fixes = (suggest("Remove the stray characters", SetValue(path, cleaned_text)),)
    yield Problem(
        path,
        cause=t"{format_key_path(path)} contains a stray space, line break or zero-width character",
        consequence=defect.consequence if defect else "that character is part of the value",
        help="remove the character" if fixes else "check whether a variable in the value is empty or padded",
        severity="error" if is_error else "warning",
        fixes=fixes,
    )


RULE = Rule(
    name="stray-whitespace",
    summary="A value contains stray or invisible characters",
    reason="Pasted text can contain spaces, line breaks, zero-width characters and curly quotes. Hermes passes "
    "them to the server, which rejects the credential. In a header they fail the connection.",
    bad='command: files-mcp\nenv:\n  FILES_CLIENT_ID: " hermes"',
    good="command: files-mcp\nenv:\n  FILES_CLIENT_ID: hermes",
    check_server=check_server,
    supersedes=("invalid-url",),
)
