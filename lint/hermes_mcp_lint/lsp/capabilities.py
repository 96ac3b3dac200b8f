"""Restricts responses to the features that the client declared in `initialize`."""

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]


def select_hover_format(capabilities: types.ClientCapabilities) -> types.MarkupKind:
    """Return the client's preferred format; the protocol's default is plain text."""
    formats = get_capability(capabilities, "text_document.hover.content_format")
    return types.MarkupKind(formats[0]) if formats else types.MarkupKind.PlainText


def supports_edit_resolution(capabilities: types.ClientCapabilities) -> bool:
    """Return whether the client requests the `edit` of a code action with `codeAction/resolve`."""
    support = get_capability(capabilities, "text_document.code_action")
    if not (support and support.code_action_literal_support and support.data_support and support.resolve_support):
        return False
    return "edit" in support.resolve_support.properties


def supports_preferred_actions(capabilities: types.ClientCapabilities) -> bool:
    return bool(get_capability(capabilities, "text_document.code_action.is_preferred_support"))


def adapt_diagnostics(
    diagnostics: list[types.Diagnostic], capabilities: types.ClientCapabilities
) -> list[types.Diagnostic]:
    """Remove `related_information` from `diagnostics` unless the client supports it."""
    if not get_capability(capabilities, "text_document.publish_diagnostics.related_information"):
        for diagnostic in diagnostics:
            diagnostic.related_information = None
    return diagnostics


def adapt_code_actions(
    actions: list[types.CodeAction], capabilities: types.ClientCapabilities, command_name: str
) -> list[types.CodeAction | types.Command]:
    """Return `actions` as literals if the client supports them, or else as commands that apply the same edits."""
    if get_capability(capabilities, "text_document.code_action.code_action_literal_support") is None:
        if not get_capability(capabilities, "workspace.apply_edit"):
            return []
        return [types.Command(title=action.title, command=command_name, arguments=[action.edit]) for action in actions]
    if not supports_preferred_actions(capabilities):
        for action in actions:
            action.is_preferred = None
    return list(actions)
