from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, format_key_path, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar
from hermes_mcp_lint.document.serialized_values import parse_serialized_value
from hermes_mcp_lint.hermes.server_entries import (
    SECTION,
    Misplacement,
    MisplacementKind,
    find_misplaced_entries,
    is_server_like,
)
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
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule

_MAPPING_HELP = "make `mcp_servers` a mapping from each server's name to its settings"
_SETTING_HELP = "indent it under the server that it belongs to"
_NESTED_HELP = (
    "use the top-level key; a profile has its own `profiles/<name>/config.yaml`, and `platform_toolsets` "
    "selects servers per platform"
)


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    for misplacement in deployment.misplacements:
        if problem := _check_copy(deployment, misplacement):
            yield problem
            continue
        cause, consequence, help_text = _describe_misplacement(misplacement)
        patches = _build_patches(deployment, misplacement)
        yield Problem(
            misplacement.path,
            cause=cause,
            consequence=consequence,
            help=help_text,
            severity=_get_severity(misplacement),
            expected_in=Illustration.EXAMPLE if _is_placeholder_section(misplacement) else None,
            fixes=(suggest_fix("Convert to the `mcp_servers` mapping", *patches),) if patches else (),
            on_key=True,
            document=deployment.document,
        )


def _check_copy(deployment: Deployment, misplacement: Misplacement) -> Problem | None:
    """Return the problem for misplaced entries if `mcp_servers` also defines one of them."""
    section = deployment.document.find_node((SECTION,))
    if section is None or not isinstance(section.node, Mapping):
        return None
    missing_names = []
    ignored_keys: set[object] = set()
    has_original = False
    for entry in find_misplaced_entries(misplacement):
        original = section.node.get(entry.name)
        if original and is_server_like(original):
            has_original = True
            ignored_keys |= _find_differing_keys(entry.node, original) - {entry.name_key}
        else:
            missing_names.append(entry.name)
    if not has_original:
        return None
    severity: Severity = "info"
    consequence: Text = "only the entries of the same names in `mcp_servers` apply"
    help_text = "remove this copy"
    if missing_names:
        severity = "error"
        consequence = t"it does not load {format_list(missing_names)}"
        help_text = "move each entry that `mcp_servers` lacks there, and remove the others"
    elif ignored_keys:
        severity = "warning"
        consequence = t"it ignores this copy's {format_list(sorted(map(str, ignored_keys)))}"
        help_text = "move the settings that you need to `mcp_servers`, and remove this copy"
    return Problem(
        misplacement.path,
        cause=t"Hermes does not read servers from {format_key_path(misplacement.path)}",
        consequence=consequence,
        help=help_text,
        severity=severity,
        on_key=True,
        document=deployment.document,
    )


def _find_differing_keys(copy: Node, original: Node) -> set[object]:
    """Return the keys of the entry `copy` whose values `original` does not have."""
    values = original.to_value()
    return {key for key, value in copy.to_value().items() if values.get(key) != value}


def _describe_misplacement(misplacement: Misplacement) -> tuple[Text, Text, Text]:
    """Return the cause, the consequence and the help."""
    path = format_key_path(misplacement.path)
    match misplacement.kind:
        case MisplacementKind.WRONG_KEY:
            help_text = "move them directly under the top-level key `mcp_servers`"
            return t"Hermes does not read servers from {path}", "none of them is loaded", help_text
        case MisplacementKind.NESTED_SECTION:
            cause = "Hermes reads `mcp_servers` only at the top level"
            return cause, t"{path} neither adds nor restricts servers", _NESTED_HELP
        case MisplacementKind.OUTDENTED_SERVER:
            return t"{path} is outside `mcp_servers`", "Hermes does not load it", "indent it under `mcp_servers`"
        case MisplacementKind.OUTDENTED_FILTER:
            return t"{path} is at the top level", "it filters no server's tools", _SETTING_HELP
        case MisplacementKind.OUTDENTED_SETTING:
            return t"{path} is at the top level", "it applies to no server", _SETTING_HELP
        case MisplacementKind.DOTTED_KEY:
            return "a dot does not nest keys", t"Hermes ignores {path}", "indent each segment below the preceding one"
        case MisplacementKind.UNNAMED_SERVER:
            return "this server has no name", "Hermes reads each of its keys as a server", _MAPPING_HELP
        case MisplacementKind.LIST:
            return "`mcp_servers` is a list", "Hermes loads no server", _MAPPING_HELP
        case MisplacementKind.SCALAR:
            return "`mcp_servers` is a scalar", "Hermes loads no server", _MAPPING_HELP


def _is_placeholder_section(misplacement: Misplacement) -> bool:
    """Return whether the whole section is a placeholder, as in `mcp_servers: ...`."""
    is_whole_section = misplacement.kind in (MisplacementKind.SCALAR, MisplacementKind.LIST)
    return is_whole_section and is_placeholder_value(misplacement.node.to_value())


def _get_severity(misplacement: Misplacement) -> Severity:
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
    "and lists of servers are ignored silently, as are a nested `mcp_servers` and a server's `tools` at the top level. "
    "A copy of entries that `mcp_servers` also defines is info, or a warning if its settings differ.",
    bad="mcpServers:\n  files:\n    command: files-mcp",
    good="mcp_servers:\n  files:\n    command: files-mcp",
    check_file=check_file,
)
