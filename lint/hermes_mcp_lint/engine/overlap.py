"""Applies `Rule.supersedes` and `Rule.supersedes_all`, so that the effects of a defect are not reported with it."""

from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter

from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.engine.merging import UnmaskedFinding, Variant
from hermes_mcp_lint.hermes.versions import VersionSet
from hermes_mcp_lint.rules.rule import Rule


def drop_superseded(variants: list[Variant], rules: list[Rule]) -> list[Variant]:
    """Remove the versions on which a problem at the same key path supersedes a variant. Info supersedes only info."""
    superseded_names = map_superseded_names(rules) if variants else {}
    superseded: dict[tuple[KeyPath, str, bool], VersionSet] = defaultdict(VersionSet)
    for version_set, item in variants:
        for name in superseded_names[item.rule.name]:
            for is_info in (True, item.is_declared_info):
                superseded[item.problem.path, name, is_info] |= version_set
    return [
        (remaining, item)
        for version_set, item in variants
        if (remaining := version_set - superseded[item.problem.path, item.rule.name, item.is_declared_info])
    ]


def map_superseded_names(rules: list[Rule]) -> dict[str, set[str]]:
    """Return the transitive closure of `supersedes`. Raises `CycleError` if it has a cycle."""
    return _compute_closure(tuple((rule.name, rule.supersedes) for rule in rules))


@cache
def _compute_closure(edges: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, set[str]]:
    graph = dict(edges)
    closure: dict[str, set[str]] = {}
    for name in TopologicalSorter(graph).static_order():
        direct_names = graph.get(name, ())
        closure[name] = set(direct_names).union(*(closure[other] for other in direct_names))
    return closure


def drop_same_range(findings: list[UnmaskedFinding], rules: list[Rule]) -> list[UnmaskedFinding]:
    """Drop other rules' findings on a range that a rule with `supersedes_all` reports."""
    names = {rule.name for rule in rules if rule.supersedes_all}
    ranges = {(finding.document, finding.span) for finding in findings if finding.rule in names}
    return [finding for finding in findings if finding.rule in names or (finding.document, finding.span) not in ranges]
