"""Selects the findings that the `--since` revision, or the version before an upgrade, did not have."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from copy import replace

from hermes_mcp_lint.access.glob_sets import find_witness
from hermes_mcp_lint.access.model import CRON_PLATFORM, DEFAULT_PLATFORM
from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.earlier_configs import pair_configs
from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import Mapping
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.runner import run_rules
from hermes_mcp_lint.hermes.versions import VersionSet
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.rule import Requirement
from hermes_mcp_lint.tool_lists.snapshot import matches_server
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_ALWAYS_NEW_REQUIREMENTS = (Requirement.HISTORY, Requirement.CONNECTION)


def list_new_findings(file: ConfigFile, *, with_fixes: bool) -> list[UnmaskedFinding]:
    """Return the findings of `file` that `file.previous` lacks, or has with a lower severity or fewer subjects."""
    previous = file.previous.deployments if file.previous else ()
    results = (result for deployment in file.deployments for result in deployment.connection_results.values())
    live_lists = [result for result in results if isinstance(result, ToolList)]
    previous_findings = defaultdict(list)
    for deployment in previous:
        comparable = _attach_live_lists(_attach_policy_targets(deployment, file.deployments[0]), live_lists)
        for finding in _include_duplicates(run_rules(comparable)):
            previous_findings[_compute_key(finding, (deployment,), {})].append(finding)
    new_findings = []
    for analysis, configs in zip(file.analyses, pair_configs(previous, file.deployments), strict=True):
        names = _map_previous_names(analysis.deployment)
        for finding in analysis.findings_with_fixes if with_fixes else analysis.findings:
            is_always_new = get_rules()[finding.rule].requires in _ALWAYS_NEW_REQUIREMENTS
            if is_always_new or _is_new(finding, previous_findings, configs, names):
                new_findings.append(finding)
    return new_findings


def select_new_findings(
    findings: list[UnmaskedFinding], earlier_findings: list[UnmaskedFinding], versions: VersionSet
) -> list[UnmaskedFinding]:
    """Return the `findings` on `versions` that the same config's `earlier_findings`, on other versions, lack."""
    previous_findings = defaultdict(list)
    for finding in _include_duplicates(earlier_findings):
        extents = tuple((versions, extent) for _, extent in finding.extents)
        previous_findings[_compute_key(finding, (), {})].append(finding._replace(extents=extents))
    return [finding for finding in findings if _is_new(finding, previous_findings, (), {})]


def _is_new(
    finding: UnmaskedFinding,
    previous_findings: defaultdict[Hashable, list[UnmaskedFinding]],
    configs: tuple[Deployment, ...],
    previous_names: dict[str, str],
) -> bool:
    matches = [
        _match_previous(item, previous_findings[_compute_key(item, configs, previous_names)], previous_names)
        for item in _include_duplicates([finding])
    ]
    return not all(matches)


def _include_duplicates(findings: list[UnmaskedFinding]) -> Iterator[UnmaskedFinding]:
    return (item for finding in findings for item in (finding, *finding.duplicates))


def _compute_key(finding: UnmaskedFinding, configs: tuple[Deployment, ...], previous_names: dict[str, str]) -> Hashable:
    """Return an identity without positions or list indexes, in which a renamed server has its previous name.

    `configs` are the candidates for the config of `finding` at the revision.
    """
    server_name = finding.server and previous_names.get(finding.server, finding.server)
    if finding.extents:
        _, extent = finding.extents[0]
        return finding.rule, configs, finding.settings_index, server_name, extent.setting, extent.subject
    key_path = [str(step) for step in finding.key_path if type(step) is not int]
    if finding.server in key_path[1:]:  # The first step is the section.
        key_path[key_path.index(str(finding.server), 1)] = str(server_name)
    return finding.rule, finding.document.source.name, server_name, tuple(key_path), _read_reported_value(finding)


def _read_reported_value(finding: UnmaskedFinding) -> str | None:
    """Return the value that `finding` underlines, independent of its YAML style; None for a key or a mapping."""
    document = finding.document
    location = document.find_node(finding.key_path)
    if location and finding.span == document.get_span(finding.key_path):
        return None if isinstance(location.node, Mapping) else repr(location.node.to_value())
    if finding.span == document.get_span(finding.key_path, on_key=True):
        return None
    return document.source.text[finding.span.start : finding.span.end]


def _match_previous(finding: UnmaskedFinding, previous: list[UnmaskedFinding], previous_names: dict[str, str]) -> bool:
    """Return whether `previous`, which have the key of `finding`, cover it. A match by subjects is consumed."""
    rank = SEVERITY_RANKS[finding.severity]
    candidates = [item for item in previous if SEVERITY_RANKS[item.severity] >= rank]
    if finding.extents:
        earlier = [pair for item in candidates for pair in item.extents]
        return all(_is_extent_covered(versions, extent, earlier) for versions, extent in finding.extents)
    # A subject that equals the new name of a server may also be a key or value, which the rename did not change.
    spellings = [{subject, previous_names.get(subject, subject)} for subject in finding.subjects]
    matches = [item for item in candidates if all(names & item.subjects for names in spellings)]
    if matches:
        previous.remove(min(matches, key=lambda item: SEVERITY_RANKS[item.severity]))
    return bool(matches)


def _is_extent_covered(versions: VersionSet, extent: Extent, earlier: list[tuple[VersionSet, Extent]]) -> bool:
    """Return whether the `earlier` extents cover `extent` on each of `versions`."""
    version_classes = [versions]
    for other in {other for other, _ in earlier}:
        version_classes = [part for item in version_classes for part in (item & other, item - other) if part]
    return all(
        _is_covered_by_extents(extent, [candidate for other, candidate in earlier if other & version_class])
        for version_class in version_classes
    )


def _attach_policy_targets(previous: Deployment, current: Deployment) -> Deployment:
    """Return `previous` so that each enclosing policy is also checked on the target that it has for `current`."""
    variants = [replace(previous, settings=item.settings, target=item.target) for item in current.policy_deployments]
    return replace(previous, policy_deployments=(*previous.policy_deployments, *variants)) if variants else previous


def _attach_live_lists(deployment: Deployment, live_lists: list[ToolList]) -> Deployment:
    """Return `deployment` with each list from `--connect` whose server it launches identically."""
    if not live_lists:
        return deployment
    results = {
        str(server.name): tool_list
        for server in deployment.list_servers(deployment.target.track_newest())
        for tool_list in live_lists
        if server.is_mapping and matches_server(tool_list, server)
    }
    return replace(deployment, connection_results=results)


def _map_previous_names(deployment: Deployment) -> dict[str, str]:
    """Map the name of each server in `deployment` to its name at the `--since` revision."""
    previous_names = {}
    for server in deployment.list_servers(deployment.target.track_newest()):
        if match := deployment.find_previous_server(server):
            previous_names[str(server.name)] = str(match[1].name)
    return previous_names


def _is_covered_by_extents(extent: Extent, earlier: list[Extent]) -> bool:
    """Return whether the `earlier` extents, of one revision and version, include all that `extent` grants."""
    if not earlier:
        return False
    platforms = _translate_platforms(extent, earlier[0].checked_platforms)
    if platforms.difference(*(old.platforms for old in earlier)):
        return False
    earlier_tools = [old.tool_sets[0] for old in earlier if old.tool_sets]
    return not extent.tool_sets or find_witness(extent.tool_sets, earlier_tools) is None


def _translate_platforms(extent: Extent, earlier_platforms: frozenset[str]) -> set[str]:
    """`DEFAULT_PLATFORM` stands for other platforms on each side if a change adds or deletes a toolset list."""
    platforms = {name if name in earlier_platforms else DEFAULT_PLATFORM for name in extent.platforms}
    if DEFAULT_PLATFORM in extent.platforms:
        unlisted_platforms = earlier_platforms - extent.checked_platforms
        platforms |= {name for name in unlisted_platforms if not name.startswith(f"{CRON_PLATFORM}:")}
    return platforms
