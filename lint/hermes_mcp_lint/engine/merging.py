"""Merges the problems of several Hermes versions into one finding each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hermes_mcp_lint.core.findings import SEVERITY_RANKS, Severity
from hermes_mcp_lint.core.message import Message, Text, build_message, join_texts
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.engine.resolved_fix import ResolvedFix
from hermes_mcp_lint.hermes.server_entries import SECTION, ServerEntry
from hermes_mcp_lint.hermes.versions import VersionSet, format_versions, group_versions
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.patches import SuggestedFix
from hermes_mcp_lint.rules.rule import ExplanationPredicate, Problem, Rule


class UnmaskedFinding(NamedTuple):
    """A problem merged over all target versions. Its text may hold secrets: output it only via `publish_finding`."""

    document: Document
    span: Span
    rule: str
    severity: Severity
    message: Text
    help: Text
    server: str | None = None
    key_path: KeyPath = ()
    related: tuple[tuple[Span, Text], ...] = ()
    affects_all_servers: bool = False
    suggested_fixes: tuple[SuggestedFix, ...] = ()
    fixes: tuple[ResolvedFix, ...] = ()
    """Empty until `resolve_fixes` has converted `suggested_fixes` into edits."""
    settings_index: int = 0
    """The index in `Settings.list_sources()` of the settings that govern this finding."""
    subjects: frozenset[str] = frozenset()
    extents: tuple[tuple[VersionSet, Extent], ...] = ()
    is_explained_by: ExplanationPredicate | None = None
    duplicates: tuple[UnmaskedFinding, ...] = ()
    """The findings of other servers or policies that have the same range and message, and are not shown."""


class RuleProblem(NamedTuple):
    """A problem whose paths are absolute, with its rule, and the file and key path that it is in."""

    rule: Rule
    problem: Problem
    document: Document
    key_path: KeyPath
    is_declared_info: bool
    """Whether the rule reported info, as opposed to the engine lowering the severity."""
    entry: ServerEntry | None = None
    """None for a problem of a file rule."""


type Variant = tuple[VersionSet, RuleProblem]


def merge_versions(deployment: Deployment, variants: list[Variant]) -> list[UnmaskedFinding]:
    """Return one finding for each rule, location and occurrence index in `variants`, which are newest first."""
    groups: dict[object, list[Variant]] = defaultdict(list)
    occurrence_counts: Counter[object] = Counter()
    for version_set, item in variants:
        extent = item.problem.extent
        identity = (extent.setting, extent.subject) if extent else None
        location = (item.rule.name, item.entry and item.entry.path, item.document, item.key_path, item.problem.span)
        occurrence_counts[location, identity, version_set] += 1
        groups[location, identity, occurrence_counts[location, identity, version_set]].append((version_set, item))
    return [_build_finding(deployment, group) for group in groups.values()]


def _build_finding(deployment: Deployment, variants: list[Variant]) -> UnmaskedFinding:
    variants = [variant for variant in variants if variant[1].problem.severity != "info"] or variants
    worst = max((item for _, item in variants), key=lambda item: SEVERITY_RANKS[item.problem.severity])
    problem = worst.problem
    return UnmaskedFinding(
        document=worst.document,
        span=problem.span or worst.document.get_span(worst.key_path, on_key=problem.on_key),
        rule=worst.rule.name,
        severity=_merge_severities(variants, worst, deployment.target.version_set),
        message=_merge_messages(variants, worst, deployment.target.version_set),
        help=problem.help,
        server=_get_server_name(problem, worst.entry),
        key_path=worst.key_path,
        related=tuple(_resolve_related(worst)),
        affects_all_servers=any(item.problem.affects_all_servers for _, item in variants),
        suggested_fixes=problem.fixes,
        subjects=frozenset(subject for _, item in variants for subject in item.problem.subjects),
        extents=tuple((version_set, item.problem.extent) for version_set, item in variants if item.problem.extent),
        is_explained_by=problem.is_explained_by,
    )


def _merge_severities(variants: list[Variant], worst: RuleProblem, target_versions: VersionSet) -> Severity:
    """Downgrade an error that holds on only some of `target_versions` to a warning."""
    if worst.problem.severity != "error" or worst.rule.keeps_severity:
        return worst.problem.severity
    versions_by_severity = group_versions((version_set, item.problem.severity) for version_set, item in variants)
    return "error" if versions_by_severity["error"] == target_versions else "warning"


def _merge_messages(variants: list[Variant], worst: RuleProblem, target_versions: VersionSet) -> Message:
    """Name the versions of each message unless one holds on all `target_versions`. State a shared cause once."""
    messages = [(version_set, item.problem.message) for version_set, item in reversed(variants)]
    versions_by_message = group_versions(messages)
    if versions_by_message[worst.problem.message] == target_versions:
        return worst.problem.message
    problems_by_message = {item.problem.message: item.problem for _, item in reversed(variants)}
    cause = build_message(worst.problem.cause)
    problems = problems_by_message.values()
    has_shared_cause = len(problems) > 1 and all(
        build_message(problem.cause) == cause and problem.consequence for problem in problems
    )
    clauses = []
    for message, problem in problems_by_message.items():
        versions = format_versions(versions_by_message[message])
        clauses.append(
            build_message(t"on Hermes {versions:public}, ", problem.consequence if has_shared_cause else message)
        )
    return build_message(t"{cause}, so " if has_shared_cause else "", join_texts("; ", clauses))


def _get_server_name(problem: Problem, entry: ServerEntry | None) -> str | None:
    if entry:
        return str(entry.name)
    match problem.path:
        case (section, name, *_) if section == SECTION and name is not None:
            return str(name)
    return None


def _resolve_related(item: RuleProblem) -> Iterator[tuple[Span, Text]]:
    """Yield the related locations that are in the same file as the finding."""
    for location, label in item.problem.related:
        if isinstance(location, Span):
            yield location, label
        elif item.document.find_node(location):
            yield item.document.get_span(location, on_key=True), label
