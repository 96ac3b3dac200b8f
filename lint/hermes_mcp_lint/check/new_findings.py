"""Selects the findings that the `--since` revision did not have."""

import re
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator
from copy import replace
from typing import NamedTuple

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import Mapping
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.runner import iterate_policy_deployments, run_rules
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.policy import policy_violation
from hermes_mcp_lint.rules.policy.existing_violations import find_existing_violations
from hermes_mcp_lint.rules.rule import Requirement
from hermes_mcp_lint.tool_lists.snapshot import matches_server
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_ALWAYS_NEW_REQUIREMENTS = (Requirement.HISTORY, Requirement.CONNECTION)


class _Extent(NamedTuple):
    """The severity rank of a finding, the names that its message quotes, and their count with the elided ones."""

    rank: int
    names: frozenset[str]
    name_count: int

    def contains_extent(self, other: _Extent) -> bool:
        return self.rank >= other.rank and self.names >= other.names and self.name_count >= other.name_count


def list_new_findings(file: ConfigFile, *, with_fixes: bool) -> list[UnmaskedFinding]:
    """Return the findings of `file` that `file.previous` lacks, or has with a lower severity or fewer subjects."""
    previous_extents = defaultdict(list)
    for finding in _iterate_previous_findings(file):
        previous_extents[_compute_finding_key(finding, {})].append(_compute_extent(finding, {}))
    new_findings = []
    for analysis in file.analyses:
        previous_names = _map_previous_names(analysis.deployment)
        existing_violations = _find_existing_violations(analysis.deployment, previous_names)
        for finding in analysis.findings_with_fixes if with_fixes else analysis.findings:
            if finding.rule == policy_violation.RULE.name:
                is_existing = (finding.document, finding.span, finding.message) in existing_violations
            elif get_rules()[finding.rule].requires in _ALWAYS_NEW_REQUIREMENTS:
                is_existing = False
            else:
                extents = previous_extents[_compute_finding_key(finding, previous_names)]
                is_existing = _remove_containing_extent(extents, _compute_extent(finding, previous_names))
            if not is_existing:
                new_findings.append(finding)
    return new_findings


def _find_existing_violations(deployment: Deployment, previous_names: dict[str, str]) -> Container[object]:
    if not deployment.settings.has_policy:
        return ()

    live_lists = _list_live_lists([deployment])
    previous = tuple(_attach_live_lists(candidate, live_lists) for candidate in deployment.previous or ())
    policy_deployments = iterate_policy_deployments(replace(deployment, previous=previous))
    return find_existing_violations([item for _, item in policy_deployments], previous_names)


def _compute_extent(finding: UnmaskedFinding, previous_names: dict[str, str]) -> _Extent:
    """Read the names from the message, unless the underlined value already identifies `finding`."""
    rank = SEVERITY_RANKS[finding.severity]
    if _read_reported_value(finding) is not None:
        return _Extent(rank, frozenset(), 0)
    names = frozenset(previous_names.get(name, name) for name in re.findall("`([^`]*)`", str(finding.message)))
    elided_count = sum(map(int, re.findall(r"` and (\d{1,9}) more", str(finding.message))))
    return _Extent(rank, names, len(names) + elided_count)


def _remove_containing_extent(extents: list[_Extent], extent: _Extent) -> bool:
    """Remove the least severe of `extents` that contains `extent`, and return whether there was one."""
    matches = [candidate for candidate in extents if candidate.contains_extent(extent)]
    if matches:
        extents.remove(min(matches, key=lambda match: match.rank))
    return bool(matches)


def _list_live_lists(deployments: Iterable[Deployment]) -> list[ToolList]:
    results = (result for deployment in deployments for result in deployment.connection_results.values())
    return [result for result in results if isinstance(result, ToolList)]


def _iterate_previous_findings(file: ConfigFile) -> Iterator[UnmaskedFinding]:
    live_lists = _list_live_lists(file.deployments)
    for deployment in file.previous.deployments if file.previous else ():
        yield from run_rules(_attach_live_lists(deployment, live_lists))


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


def _compute_finding_key(finding: UnmaskedFinding, previous_names: dict[str, str]) -> Hashable:
    """Return an identity without positions or list indexes, in which a renamed server has its previous name."""
    server_name = finding.server and previous_names.get(finding.server, finding.server)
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
