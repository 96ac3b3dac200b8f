"""Evaluates the policy on every target version, and merges the violations into problems."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.deployment import EffectiveConfig
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import VersionSet, VersionTracker, format_versions
from hermes_mcp_lint.rules.policy.commands import check_commands
from hermes_mcp_lint.rules.policy.hosts import check_hosts
from hermes_mcp_lint.rules.policy.platforms import PlatformScope, check_allowed_servers, list_platform_scopes
from hermes_mcp_lint.rules.policy.tools import ToolChecker, iterate_constraints
from hermes_mcp_lint.rules.policy.violation import Violation
from hermes_mcp_lint.rules.rule import Problem, Problems
from hermes_mcp_lint.settings.policy import Policy, parse_policy


class ViolationKey(NamedTuple):
    """Violations with equal keys are one finding, across versions and platforms."""

    server_path: KeyPath
    document: Document
    key_path: KeyPath
    setting: str
    help: str


def evaluate_policy(deployment: Deployment) -> Problems:
    """Yield a problem for each violation of the policy of `deployment` on at least one target version."""
    return (problem for _, problem in evaluate_problems(deployment))


def evaluate_problems(deployment: Deployment) -> Iterator[tuple[ViolationKey, Problem]]:
    policy = parse_policy(deployment.settings.policy)
    newest_violations: dict[ViolationKey, Violation] = {}
    affected_versions: dict[ViolationKey, VersionSet] = defaultdict(VersionSet)
    for version_set, violations in deployment.target.evaluate_versions(partial(list_violations, deployment, policy)):
        for key, violation in violations:
            newest_violations.setdefault(key, violation)
            affected_versions[key] |= version_set
    for key, violation in newest_violations.items():
        cause = violation.cause
        if affected_versions[key] != deployment.target.version_set:
            cause = f"on Hermes {format_versions(affected_versions[key])}, {cause}"
        problem = Problem(
            key.server_path + violation.path,
            cause=cause,
            consequence=violation.consequence,
            help=violation.help,
            severity=violation.severity,
            document=key.document,
            span=key.document.get_span(key.key_path, on_key=violation.on_key),
            fixes=tuple(fix.prefix_paths(key.server_path) for fix in violation.fixes),
        )
        yield key, problem


def list_violations(
    deployment: Deployment, policy: Policy, version: VersionTracker
) -> list[tuple[ViolationKey, Violation]]:
    """Check each enabled server, including one that fails to start: repairing it must not violate the policy."""
    config = deployment.get_effective_config(version)
    scopes = list_platform_scopes(policy, deployment, version)
    violations = []
    for server in config.list_servers(version):
        if not (server.is_mapping and server.enabled):
            continue
        server_scopes = [scope for scope in scopes if str(server.name) in scope.server_names]
        for violation in _check_server(server, deployment, policy, config, server_scopes):
            document, key_path = violation.location or config.locate(server.path + violation.path)
            key = ViolationKey(server.path, document, key_path, violation.setting, violation.help)
            violations.append((key, violation))
    return violations


def _check_server(
    server: Server, deployment: Deployment, policy: Policy, config: EffectiveConfig, scopes: list[PlatformScope]
) -> Iterator[Violation]:
    if deployment.is_partial and server.raw.keys().isdisjoint(("url", "command", "tools")):
        return
    for violation in _check_endpoint(server, policy):
        # If the host or program is unknown, any edit of these keys can change it.
        endpoint = [server.expanded.get(key) for key in ("url", "command", "args", "env")]
        yield violation._replace(subject=violation.subject or repr(endpoint))
    for scope in scopes:
        for violation in check_allowed_servers(str(server.name), scope, config):
            yield violation._replace(platforms=frozenset([scope.platform]))
    # A server that was renamed after the `--since` revision keeps the restrictions of its previous name.
    server_names = {str(server.name)}
    if deployment.previous and (match := deployment.find_previous_server(server)):
        server_names.add(str(match[1].name))
    tables = dict.fromkeys([policy.restrictions, *(scope.restrictions for scope in scopes)])
    constraints = [constraint for table in tables for constraint in iterate_constraints(table, server_names)]
    if not constraints:
        return
    for violation in ToolChecker(server, deployment, constraints).iterate_violations():
        table_name = violation.setting.rpartition(".")[0]
        platforms = (scope.platform for scope in scopes if scope.restrictions.table_name == table_name)
        yield violation._replace(platforms=frozenset(platforms))


def _check_endpoint(server: Server, policy: Policy) -> Iterator[Violation]:
    if policy.allowed_hosts is not None:
        yield from check_hosts(server, policy.allowed_hosts)
    if policy.allowed_commands is not None:
        yield from check_commands(server, policy.allowed_commands)
