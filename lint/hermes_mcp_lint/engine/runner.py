"""Runs the rules on each class of target versions."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sized
from copy import replace
from functools import partial

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.core.text import format_code
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.engine.merging import RuleProblem, UnmaskedFinding, merge_versions
from hermes_mcp_lint.engine.overrides import is_fix_overridden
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
POLICY_RULE = "policy-violation"


def run_rules(deployment: Deployment) -> list[UnmaskedFinding]:
    """Return the findings of `deployment` that the settings select and no comment suppresses, in file order."""
    applicable_rules = list_applicable_rules(deployment)
    selected_rules = get_selected_rules(deployment.settings, applicable_rules)
    # A default rule runs even when it is not selected, so that it still supersedes less specific rules.
    rules = [rule for rule in applicable_rules if rule.is_default or rule.name in selected_rules]
    findings: list[UnmaskedFinding] = []
    for rule in rules:
        if rule.name == POLICY_RULE:
            findings += _check_policies(deployment, rule)
        elif rule.check_file:
            findings += _run_file_rule(deployment, rule)
    server_rules = [rule for rule in rules if rule.check_server]
    for entry in deployment.checked_entries:
        if deployment.document.root is None and not is_server_like(entry.node):
            continue  # This entry of the overlay may extend one in the config, which cannot be parsed.
        results = deployment.target.evaluate_versions(partial(_check_server, deployment, server_rules, entry))
        findings += merge_versions(deployment, results, entry=entry)
        _enforce_finding_limit(findings)
    findings = _drop_syntax_error_effects(findings)
    for document in deployment.list_documents():
        if deployment.has_inline_ignores and "hermes-mcp-lint:" in document.text:
            findings = apply_ignore_comments(deployment, document, findings, selected_rules)
    return apply_settings(deployment, findings, applicable_rules)


def _run_file_rule(deployment: Deployment, rule: Rule) -> Iterator[UnmaskedFinding]:
    return merge_versions(
        deployment, deployment.target.evaluate_versions(partial(_check_file, deployment, rule)), entry=None
    )


def _check_policies(deployment: Deployment, rule: Rule) -> list[UnmaskedFinding]:

    findings = []
    for index, policy_deployment in iterate_policy_deployments(deployment):
        directory = os.path.relpath(policy_deployment.settings.folder)
        origin = f"; this policy is in the directory {format_code(directory)}" if index else ""
        for finding in _run_file_rule(policy_deployment, rule):
            findings.append(finding._replace(help=build_message(finding.help, origin), settings_index=index))
    return findings


def _check_file(deployment: Deployment, rule: Rule, version: VersionTracker) -> list[RuleProblem]:
    assert rule.check_file
    problems = []
    for problem in rule.check_file(deployment, version):
        problems.append(_locate_problem(deployment, version, rule, problem, base_path=()))
        _enforce_finding_limit(problems)
    return problems


def _check_server(
    deployment: Deployment, rules: list[Rule], entry: ServerEntry, version: VersionTracker
) -> list[RuleProblem]:
    """Run `rules` on the server that `entry` defines on `version`."""
    server = deployment.build_server(entry, version)
    problems: list[RuleProblem] = []
    if server is None:
        return problems
    results = []
    for rule in rules:
        assert rule.check_server
        for problem in rule.check_server(server, deployment):
            results.append((rule, problem))
            _enforce_finding_limit(results)
    is_overview = bool(results) and lists_alternative_transports(server, deployment)
    for rule, problem in _drop_superseded(results, rules):
        if is_overview and not rule.even_if_disabled:
            problem = replace(problem, severity="info", fixes=())
        located = _locate_problem(deployment, version, rule, problem, base_path=entry.path)
        if not _is_implicit_plugin_value(deployment, located):
            problems.append(_apply_server_state(located, rule, server))
    return problems


def _drop_superseded(results: list[tuple[Rule, Problem]], rules: list[Rule]) -> Iterator[tuple[Rule, Problem]]:
    """Yield the `results` that no problem at the same key path supersedes. Info supersedes only info."""
    reporters_by_path: dict[KeyPath, set[tuple[Rule, bool]]] = defaultdict(set)
    for rule, problem in results:
        reporters_by_path[problem.path].add((rule, problem.severity == "info"))
    for rule, problem in results:
        if not any(
            other is not rule
            and (not is_info or problem.severity == "info")
            and _supersedes_rule(other, rule.name, rules)
            for other, is_info in reporters_by_path[problem.path]
        ):
            yield rule, problem


def _supersedes_rule(rule: Rule, name: str, rules: list[Rule]) -> bool:
    superseded_rules = (other for other in rules if other.name in rule.supersedes)
    return name in rule.supersedes or any(_supersedes_rule(other, name, rules) for other in superseded_rules)


def _is_expected(problem: Problem, deployment: Deployment) -> bool:
    if problem.expected_in is Illustration.SNIPPET:
        return is_snippet(deployment)
    return problem.expected_in is Illustration.EXAMPLE and deployment.is_example


def _is_implicit_plugin_value(deployment: Deployment, item: RuleProblem) -> bool:
    """Return whether `item` is about a key that Hermes adds to a plugin's entry, which no file contains."""
    is_in_plugin = any(item.document is plugin.servers for plugin in deployment.inputs.plugins)
    return is_in_plugin and item.document.find_node(item.key_path) is None


def _apply_server_state(item: RuleProblem, rule: Rule, server: Server) -> RuleProblem:
    if not (server.enabled or rule.even_if_disabled):
        return item._replace(severity="info")
    if not (server.is_mapping or server.version.resolve_change(changes.BAD_ENTRY_SKIPPED)):
        return item._replace(affects_all_servers=True)
    return item


def _locate_problem(
    deployment: Deployment, version: VersionTracker, rule: Rule, problem: Problem, *, base_path: KeyPath
) -> RuleProblem:
    key_path = base_path + problem.path
    if problem.document or problem.span:
        document = problem.document or deployment.document
    else:
        document, key_path = deployment.locate_value(key_path, version)
    # Fixes edit only the file that is being checked.
    fixes = problem.fixes if document is deployment.document else ()
    if fixes and (overlay := deployment.inputs.overlay) and deployment.get_edited_config(version).is_overlay_applied:
        fixes = tuple(fix for fix in fixes if not is_fix_overridden(fix, base_path, overlay))
    return RuleProblem(
        rule=rule.name,
        problem=problem,
        severity="info" if _is_expected(problem, deployment) else problem.severity,
        document=document,
        key_path=key_path,
        fixes=fixes,
        affects_all_servers=problem.affects_all_servers,
    )


def _drop_syntax_error_effects(findings: list[UnmaskedFinding]) -> list[UnmaskedFinding]:
    """Drop other rules' findings on a range that `invalid-yaml` reports."""
    invalid_ranges = {(finding.document, finding.span) for finding in findings if finding.rule == "invalid-yaml"}
    return [
        finding
        for finding in findings
        if finding.rule == "invalid-yaml" or (finding.document, finding.span) not in invalid_ranges
    ]


def _enforce_finding_limit(findings: Sized) -> None:
    if len(findings) > MAX_FINDINGS:
        raise CannotCheck(f"has too many findings: the limit is {MAX_FINDINGS:,}")


def iterate_policy_deployments(deployment: Deployment) -> Iterator[tuple[int, Deployment]]:
    """Yield a context for each policy, with the index of its settings in `Settings.list_sources()`.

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
