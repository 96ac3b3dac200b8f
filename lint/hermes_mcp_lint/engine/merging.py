"""Merges the problems of several Hermes versions into one finding each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hermes_mcp_lint.core.findings import SEVERITY_RANKS, Severity
from hermes_mcp_lint.core.message import Message, Text, build_message, join_texts
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.fix.resolver import ResolvedFix
from hermes_mcp_lint.hermes.server_entries import SECTION, ServerEntry
from hermes_mcp_lint.hermes.versions import VersionSet, format_versions
from hermes_mcp_lint.rules.patches import SuggestedFix
from hermes_mcp_lint.rules.rule import Problem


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
    fixes: "tuple[ResolvedFix, ...]" = ()  # noqa: UP037 (NamedTuple evaluates annotations)
    """Empty until `resolve_fixes` has converted `suggested_fixes` into edits."""
    settings_index: int = 0
    """The index in `Settings.list_sources()` of the settings that govern this finding."""


class RuleProblem(NamedTuple):
    """A problem with its rule, its effective severity and fixes, and the file and absolute key path that it is in."""

    rule: str
    problem: Problem
    severity: Severity
    document: Document
    key_path: KeyPath
    fixes: tuple[SuggestedFix, ...]
    affects_all_servers: bool


type _Variant = tuple[VersionSet, RuleProblem]


def merge_versions(
    deployment: Deployment, results: Iterable[tuple[VersionSet, list[RuleProblem]]], *, entry: ServerEntry | None
) -> Iterator[UnmaskedFinding]:
    """Yield one finding for each rule, location and occurrence index in `results`, which are newest first."""
    groups: dict[object, list[_Variant]] = defaultdict(list)
    for version_set, problems in results:
        if not problems:
            continue
        occurrence_counts: Counter[object] = Counter()
        for item in problems:
            location = (item.rule, item.document, item.key_path, item.problem.span)
            occurrence_counts[location] += 1
            groups[location, occurrence_counts[location]].append((version_set, item))
    for variants in groups.values():
        yield _build_finding(deployment, variants, entry)


def _build_finding(deployment: Deployment, variants: list[_Variant], entry: ServerEntry | None) -> UnmaskedFinding:
    variants = [variant for variant in variants if variant[1].severity != "info"] or variants
    worst = max((item for _, item in variants), key=lambda item: SEVERITY_RANKS[item.severity])
    problem = worst.problem
    base_path = entry.path if entry else ()
    return UnmaskedFinding(
        document=worst.document,
        span=problem.span or worst.document.get_span(worst.key_path, on_key=problem.on_key),
        rule=worst.rule,
        severity=_merge_severities(variants, worst, deployment.target.version_set),
        message=_merge_messages(variants, worst, deployment.target.version_set),
        help=problem.help,
        server=_get_server_name(problem, entry),
        key_path=worst.key_path,
        related=tuple(_resolve_related(worst, base_path)),
        affects_all_servers=any(item.affects_all_servers for _, item in variants),
        suggested_fixes=tuple(fix.prefix_paths(base_path) for fix in worst.fixes),
    )


def _merge_severities(variants: list[_Variant], worst: RuleProblem, target_versions: VersionSet) -> Severity:
    """Downgrade an error that holds on only some of `target_versions` to a warning."""
    if worst.severity != "error":
        return worst.severity
    failing_versions = VersionSet()
    for version_set, item in variants:
        if item.severity == "error":
            failing_versions |= version_set
    return "error" if failing_versions == target_versions else "warning"


def _merge_messages(variants: list[_Variant], worst: RuleProblem, target_versions: VersionSet) -> Message:
    """Name the versions of each message unless one holds on all `target_versions`. State a shared cause once."""
    versions_by_message: dict[Message, VersionSet] = defaultdict(VersionSet)
    problems_by_message = {}
    for version_set, item in reversed(variants):
        message = item.problem.message
        versions_by_message[message] |= version_set
        problems_by_message[message] = item.problem
    if versions_by_message[worst.problem.message] == target_versions:
        return worst.problem.message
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


def _resolve_related(item: RuleProblem, base_path: KeyPath) -> Iterator[tuple[Span, Text]]:
    """Yield the related locations that are in the same file as the finding."""
    for location, label in item.problem.related:
        if isinstance(location, Span):
            yield location, label
        elif item.document.find_node(base_path + location):
            yield item.document.get_span(base_path + location, on_key=True), label
