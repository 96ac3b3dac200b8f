from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.text import format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Scalar
from hermes_mcp_lint.document.serialized_values import parse_serialized_value
from hermes_mcp_lint.hermes.server_entries import SECTION, Misplacement, MisplacementKind
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.illustrations import is_placeholder_value
from hermes_mcp_lint.rules.patches import (
    ConvertServerList,
    MergeMappings,
    MoveValue,
    Patch,
    RemoveValue,
    RenameKey,
    SetValue,
    UnwrapValue,
    suggest_fix,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_MAPPING_HELP = "make `mcp_servers` a mapping from each server's name to its settings"
_SETTING_HELP = "indent it under the server that it belongs to"
_DESCRIPTIONS = {
    # kind: cause, consequence, help
    MisplacementKind.WRONG_KEY: (
        "Hermes does not read servers from {path}",
        "none of them is loaded",
        "move them directly under the top-level key `mcp_servers`",
    ),
    MisplacementKind.NESTED_SECTION: (
        "Hermes reads `mcp_servers` only at the top level",
        "{path} neither adds nor restricts servers",
        "use the top-level key; a profile has its own `profiles/<name>/config.yaml`, and `platform_toolsets` "
        "selects servers per platform",
    ),
    MisplacementKind.OUTDENTED_SERVER: (
        "{path} is outside `mcp_servers`",
        "Hermes does not load it",
        "indent it under `mcp_servers`",
    ),
    MisplacementKind.OUTDENTED_FILTER: ("{path} is at the top level", "it filters no server's tools", _SETTING_HELP),
    MisplacementKind.OUTDENTED_SETTING: ("{path} is at the top level", "it applies to no server", _SETTING_HELP),
    MisplacementKind.DOTTED_KEY: (
        "a dot does not nest keys",
        "Hermes ignores {path}",
        "indent each segment below the preceding one",
    ),
    MisplacementKind.UNNAMED_SERVER: (
        "this server has no name",
        "Hermes reads each of its keys as a server",
        _MAPPING_HELP,
    ),
    MisplacementKind.LIST: ("`mcp_servers` is a list", "Hermes loads no server", _MAPPING_HELP),
    MisplacementKind.SCALAR: ("`mcp_servers` is a scalar", "Hermes loads no server", _MAPPING_HELP),
}


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    for misplacement in deployment.misplacements:
        cause, consequence, help_text = _DESCRIPTIONS[misplacement.kind]
        key_path = format_key_path(misplacement.path)
        patches = _build_patches(deployment, misplacement)
        yield Problem(
            misplacement.path,
            cause=cause.format(path=key_path),
            consequence=consequence.format(path=key_path),
            help=help_text,
            severity=_get_severity(deployment, misplacement),
            fixes=(suggest_fix("Convert to the `mcp_servers` mapping", *patches),) if patches else (),
            on_key=True,
            document=deployment.document,
        )


def _get_severity(deployment: Deployment, misplacement: Misplacement) -> Severity:
    is_whole_section = misplacement.kind in (MisplacementKind.SCALAR, MisplacementKind.LIST)
    if is_whole_section and deployment.is_example and is_placeholder_value(misplacement.node.to_value()):
        return "info"  # as in `mcp_servers: ...`
    if misplacement.kind is MisplacementKind.OUTDENTED_SETTING:
        return "warning"
    return "error" if misplacement.kind is MisplacementKind.DOTTED_KEY or misplacement.node.to_value() else "warning"


def _build_patches(deployment: Deployment, misplacement: Misplacement) -> list[Patch]:
    kind, path, node = misplacement
    match kind:
        case MisplacementKind.WRONG_KEY:
            return [_build_relocation_patch(deployment, path)]
        case MisplacementKind.OUTDENTED_SERVER:
            return [MoveValue(path, (SECTION, *path))]
        case MisplacementKind.DOTTED_KEY:
            return [MoveValue(path, tuple(path[0].split(".")))]
        case MisplacementKind.LIST:
            return [ConvertServerList(path)]
        case MisplacementKind.SCALAR if isinstance(node, Scalar) and (collection := parse_serialized_value(node.text)):
            return [SetValue(path, collection.to_value())]
    return []


def _build_relocation_patch(deployment: Deployment, path: KeyPath) -> Patch:
    """Return the patch that moves the servers at `path` to the top-level section."""
    section = deployment.document.find_node((SECTION,))
    location = deployment.document.find_node(path)
    is_only_key = bool(location and isinstance(location.parent, Mapping) and len(location.parent.pairs) == 1)
    if path[0] == SECTION and is_only_key:
        return UnwrapValue(path)
    if section and not section.node.to_value():
        return RemoveValue((SECTION,))  # The next fix pass moves the servers to the freed key.
    if section:
        return MergeMappings(path, (SECTION,))
    if len(path) == 1:
        return RenameKey(path, SECTION)
    return UnwrapValue(path, SECTION) if is_only_key else MoveValue(path, (SECTION,))


RULE = Rule(
    name="misplaced-section",
    summary="Servers are at a key path that Hermes does not read",
    reason="Hermes reads only a top-level mapping named `mcp_servers`. Other clients' `mcpServers`, `mcp.servers` "
    "and lists of servers are ignored silently, as are a nested `mcp_servers` and a server's `tools` at the top level.",
    bad="mcpServers:\n  files:\n    command: files-mcp",
    good="mcp_servers:\n  files:\n    command: files-mcp",
    check_file=check_file,
)
