"""Runs the rules on each class of target versions."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from copy import replace
from functools import partial

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.engine.citations import cite_evidence
from hermes_mcp_lint.engine.merging import RuleProblem, UnmaskedFinding, Variant, merge_versions
from hermes_mcp_lint.engine.overlap import drop_same_range, drop_superseded
from hermes_mcp_lint.engine.overrides import is_patch_overridden
from hermes_mcp_lint.engine.selection import apply_settings, get_selected_rules
from hermes_mcp_lint.engine.suppression import apply_ignore_comments
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.server_entries import ServerEntry, is_server_like
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules import list_applicable_rules
from hermes_mcp_lint.rules.illustrations import is_snippet, lists_alternative_transports
from hermes_mcp_lint.rules.rule import Illustration, Problem, Rule

MAX_FINDINGS = 50_000


def run_rules(deployment: Deployment) -> list[UnmaskedFinding]:
    """Return the findings of `deployment` that the settings select and no comment suppresses, in file order."""
    applicable_rules = list_applicable_rules(deployment)
    selected_rules = get_selected_rules(deployment.settings, applicable_rules)
    # A default rule runs even when it is not selected, so that it still supersedes less specific rules.
    rules = [rule for rule in applicable_rules if rule.is_default or rule.name in selected_rules]
    variants = drop_superseded(_collect_variants(deployment, rules), rules)
    findings = merge_versions(deployment, variants)
    for rule in rules:
        if rule.runs_per_policy:
            findings += _check_policies(deployment, rule)
    _enforce_finding_limit(len(findings))
    findings = drop_same_range(findings, rules)
    for document in deployment.list_documents():
        if deployment.has_inline_ignores and "hermes-mcp-lint:" in document.text:
            findings = apply_ignore_comments(deployment, document, findings, selected_rules)
    return cite_evidence(apply_settings(deployment, findings, applicable_rules), deployment.settings)


def _collect_variants(deployment: Deployment, rules: list[Rule]) -> list[Variant]:
    checks = [partial(_check_file, deployment, rule) for rule in rules if rule.check_file and not rule.runs_per_policy]
    server_rules = [rule for rule in rules if rule.check_server]
    for entry in deployment.checked_entries:
        # Any other entry of the overlay may extend one in the config, which cannot be parsed.
        if deployment.document.root is not None or is_server_like(entry.node):
            checks.append(partial(_check_server, deployment, server_rules, entry))
    variants: list[Variant] = []
    finding_count = 0
    for check in checks:
        results = _evaluate_check(deployment, check)
        variants += results
        # One finding has a variant for each class of versions, so count the class with the most.
        finding_count += max(Counter(version_set for version_set, _ in results).values(), default=0)
        _enforce_finding_limit(finding_count)
    return variants


def _evaluate_check(deployment: Deployment, check: Callable[[VersionTracker], list[RuleProblem]]) -> list[Variant]:
    return [(version_set, item) for version_set, items in deployment.target.evaluate_versions(check) for item in items]


def _check_policies(deployment: Deployment, rule: Rule) -> list[UnmaskedFinding]:
    findings = []
    for index, policy_deployment in _iterate_policy_deployments(deployment):
        directory = os.path.relpath(policy_deployment.settings.folder)
        origin = t"; this policy is in the directory `{directory:name}`" if index else ""
        variants = _evaluate_check(policy_deployment, partial(_check_file, policy_deployment, rule))
        for finding in merge_versions(policy_deployment, variants):
            findings.append(finding._replace(help=build_message(finding.help, origin), settings_index=index))
    return findings


def _check_file(deployment: Deployment, rule: Rule, version: VersionTracker) -> list[RuleProblem]:
    assert rule.check_file
    problems = []
    for problem in rule.check_file(deployment, version):
        problems.append(_locate_problem(deployment, version, rule, problem))
        _enforce_finding_limit(len(problems))
    return problems


def _check_server(
    deployment: Deployment, rules: list[Rule], entry: ServerEntry, version: VersionTracker
) -> list[RuleProblem]:
    """Run `rules` on the server that `entry` defines on `version`."""
    server = deployment.build_server(entry, version)
    if server is None:
        return []
    problems: list[RuleProblem] = []
    for rule in rules:
        assert rule.check_server
        for problem in rule.check_server(server, deployment):
            item = _locate_problem(deployment, version, rule, problem.prefix_paths(entry.path))
            if not _is_implicit_plugin_value(deployment, item):
                problems.append(item)
                _enforce_finding_limit(len(problems))
    is_overview = bool(problems) and lists_alternative_transports(server, deployment)
    return [
        item._replace(problem=_apply_server_state(item, server, is_overview=is_overview), entry=entry)
        for item in problems
    ]


def _is_implicit_plugin_value(deployment: Deployment, item: RuleProblem) -> bool:
    """Return whether `item` is about a key that Hermes adds to a plugin's entry, which no file contains."""
    is_in_plugin = any(item.document is plugin.servers for plugin in deployment.inputs.plugins)
    return is_in_plugin and item.document.find_node(item.key_path) is None


def _apply_server_state(item: RuleProblem, server: Server, *, is_overview: bool) -> Problem:
    """`is_overview`: the entry lists the keys of both transports as documentation."""
    problem = item.problem
    if (is_overview or not server.enabled) and not item.rule.even_if_disabled:
        return replace(problem, severity="info", fixes=() if is_overview else problem.fixes)
    if not (server.is_mapping or server.version.resolve_change(changes.BAD_ENTRY_SKIPPED)):
        return replace(problem, affects_all_servers=True)
    return problem


def _locate_problem(deployment: Deployment, version: VersionTracker, rule: Rule, problem: Problem) -> RuleProblem:
    """Find the file of `problem`, whose paths are absolute, and adjust its fixes and severity."""
    if problem.document or problem.span:
        document, key_path = problem.document or deployment.document, problem.path
    else:
        document, key_path = deployment.locate_value(problem.path, version)
    # Fixes edit only the file that is being checked.
    fixes = problem.fixes if document is deployment.document else ()
    if fixes and (overlay := deployment.inputs.overlay) and deployment.get_edited_config(version).is_overlay_applied:
        fixes = tuple(fix for fix in fixes if not any(is_patch_overridden(patch, overlay) for patch in fix.patches))
    if problem.expected_in is Illustration.SNIPPET:
        is_expected = is_snippet(deployment)
    else:
        is_expected = problem.expected_in is Illustration.EXAMPLE and deployment.is_example
    adjusted = replace(problem, severity="info" if is_expected else problem.severity, fixes=fixes)
    return RuleProblem(rule, adjusted, document, key_path, is_declared_info=problem.severity == "info")


def _enforce_finding_limit(finding_count: int) -> None:
    if finding_count > MAX_FINDINGS:
        raise CannotCheck(f"has too many findings: the limit is {MAX_FINDINGS:,}")


def _iterate_policy_deployments(deployment: Deployment) -> Iterator[tuple[int, Deployment]]:
    """Yield a deployment for each policy, with the index of its settings in `Settings.list_sources()`.

    An enclosing policy is also checked on the config as its own settings load it, so that a nested
    `hermes-version`, `managed-dir`, `host` or `partial-configs` hides no violation.
    """
    if deployment.settings.policy:
        yield 0, deployment
    for index, settings in enumerate(deployment.settings.enclosing, start=1):
        yield index, replace(deployment, settings=settings)
        for variant in deployment.policy_deployments:
            if variant.settings == settings:
                yield index, _apply_variant(deployment, variant)


def _apply_variant(deployment: Deployment, variant: Deployment) -> Deployment:
    """Keep the text, history and tool lists of `deployment`, which can be newer than those of `variant`."""
    return replace(
        deployment,
        settings=variant.settings,
        inputs=variant.inputs._replace(config=deployment.document),
        target=variant.target,
        host=variant.host,
        is_partial=variant.is_partial,
        previous=deployment.previous and tuple(replace(item, target=variant.target) for item in deployment.previous),
    )
