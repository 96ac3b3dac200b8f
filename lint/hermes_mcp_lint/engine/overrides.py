"""Detects a suggested fix that edits a value which the managed overlay also sets."""

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Mapping
from hermes_mcp_lint.rules.patches import (
    MergeMappings,
    MoveValue,
    Patch,
    RemoveDuplicate,
    RenameKey,
    ReplaceText,
)


def is_patch_overridden(patch: Patch, overlay: Document) -> bool:
    """Return whether `patch` has no effect or bypasses `overlay`."""
    match patch:
        case ReplaceText() | RemoveDuplicate():  # These repair the syntax of the file.
            return False
        case MergeMappings() if patch.path == patch.destination:
            return False
        case MoveValue() | MergeMappings() if _replaces_value(overlay, patch.destination):
            return True
        case RenameKey() if _replaces_value(overlay, (*patch.path[:-1], patch.key)):
            return True
    return overlay.find_node(patch.path) is not None or _replaces_value(overlay, patch.path)


def _replaces_value(overlay: Document, key_path: KeyPath) -> bool:
    """Return whether `overlay` has a value other than a mapping or null at `key_path` or at one of its ancestors."""
    for length in range(1, len(key_path) + 1):
        location = overlay.find_node(key_path[:length])
        if location and not isinstance(location.node, Mapping):
            return length == len(key_path) or location.node.to_value() is not None
    return False
