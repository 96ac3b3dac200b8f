from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import DuplicateKey, is_rejected_by_ruamel
from hermes_mcp_lint.document.nodes import Mapping
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.patches import (
    MergeMappings,
    Occurrence,
    RemoveDuplicate,
    SuggestedFix,
    suggest_manual_fix,
    suggest_unsafe_fix,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule
from hermes_mcp_lint.rules.syntax.yaml_layers import YamlLayer, iterate_layers


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    for layer in iterate_layers(deployment, version):
        for duplicate in layer.document.find_duplicates():
            yield _build_problem(layer, duplicate, version)


def _build_problem(layer: YamlLayer, duplicate: DuplicateKey, version: VersionTracker) -> Problem:
    earlier_key, earlier_value = duplicate.earlier
    later_key, later_value = duplicate.later
    has_equal_values = earlier_value.to_value() == later_value.to_value()
    is_file_discarded = is_rejected_by_ruamel(duplicate) and version.resolve_change(changes.RUAMEL)
    severity: Severity
    consequence: Text
    if is_file_discarded:
        severity = "error"
        consequence = layer.discard_message
    elif has_equal_values or later_key.text == "<<":
        severity = "info"
        consequence = "one of them is redundant"
    else:
        severity = "error" if duplicate.path[0] == SECTION else "warning"
        consequence = _describe_lost_value(duplicate)
    effective_location = layer.document.find_node(duplicate.path)
    is_last_occurrence = effective_location is not None and effective_location.key is later_key
    return Problem(
        duplicate.path,
        cause=t"`{later_key.text:name}` appears twice",
        consequence=consequence,
        help="merge the two values into one",
        severity=severity,
        fixes=_suggest_fixes(duplicate, has_equal_values=has_equal_values) if is_last_occurrence else (),
        span=Span(later_key.start, later_key.end),
        document=layer.document,
        related=((Span(earlier_key.start, earlier_key.end), "first given here"),),
        affects_all_servers=is_file_discarded,
    )


def _describe_lost_value(duplicate: DuplicateKey) -> Text:
    earlier_value = duplicate.earlier[1]
    later_value = duplicate.later[1]
    if isinstance(earlier_value, Mapping) and isinstance(later_value, Mapping):
        lost_keys = [key for key in earlier_value.pairs if key not in later_value.pairs]
        if lost_keys:
            return t"the earlier value is lost, including {format_list(lost_keys)}"
    return "the earlier value is lost"


def _suggest_fixes(duplicate: DuplicateKey, *, has_equal_values: bool) -> tuple[SuggestedFix, ...]:
    path = duplicate.path
    earlier = duplicate.earlier[1]
    later = duplicate.later[1]
    if has_equal_values:
        return (suggest_unsafe_fix("Remove the repeat", RemoveDuplicate(path, Occurrence.REPEATS)),)
    if earlier.to_raw_value() in ("", {}):
        return (suggest_unsafe_fix("Remove the empty one", RemoveDuplicate(path, Occurrence.EARLIER)),)
    if isinstance(earlier, Mapping) and isinstance(later, Mapping) and not earlier.pairs.keys() & later.pairs:
        return (suggest_unsafe_fix("Merge the two", MergeMappings(path, path)),)
    return (
        suggest_manual_fix("Keep the later value", RemoveDuplicate(path, Occurrence.EARLIER)),
        suggest_manual_fix("Keep the earlier value", RemoveDuplicate(path, Occurrence.LATER)),
    )


RULE = Rule(
    "duplicate-key",
    "A key appears twice in one mapping",
    "PyYAML keeps the last value without a warning, so an appended `mcp_servers` or a second `tools` replaces the "
    "first. With the later ruamel loader, a duplicate anywhere makes Hermes discard the whole file.",
    bad="mcp_servers:\n  files:\n    command: files-mcp\nmcp_servers:\n  wiki:\n    url: https://wiki.example.com/mcp",
    good="mcp_servers:\n  files:\n    command: files-mcp\n  wiki:\n    url: https://wiki.example.com/mcp",
    check_file=check_file,
)
