"""Finds the policy violations that the `--since` revision already had, for `--new-only`."""

from collections import defaultdict
from functools import partial

from hermes_mcp_lint.access.comparison import find_previous_deployment
from hermes_mcp_lint.access.glob_sets import find_witness
from hermes_mcp_lint.access.model import CRON_PLATFORM, DEFAULT_PLATFORM
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.policy.evaluation import ViolationKey, evaluate_problems, list_violations
from hermes_mcp_lint.rules.policy.platforms import list_platform_scopes
from hermes_mcp_lint.rules.policy.violation import Violation
from hermes_mcp_lint.settings.policy import Policy, parse_policy


def find_existing_violations(
    deployments: list[Deployment], previous_names: dict[str, str]
) -> set[tuple[Document, Span | None, str]]:
    """Return the document, span and message of each violation that has no new host, program, tool or platform.

    Each of `deployments` has one policy. `previous_names` maps each server's name to its name at the `--since` revision.
    """
    all_identities, new_identities = set(), set()
    for deployment in deployments:
        previous = find_previous_deployment(deployment)
        if previous is None:
            return set()
        policy = parse_policy(deployment.settings.policy)
        results = deployment.target.evaluate_versions(
            partial(_find_new_keys, previous, deployment, policy, previous_names)
        )
        new_keys = set().union(*(keys for _, keys in results))
        # Violations of several servers or policies in the same text are one finding, which is new if any of them is.
        for key, problem in evaluate_problems(deployment):
            identity = (key.document, problem.span, problem.message)
            all_identities.add(identity)
            if key in new_keys:
                new_identities.add(identity)
    return all_identities - new_identities


def _find_new_keys(
    previous: Deployment,
    deployment: Deployment,
    policy: Policy,
    previous_names: dict[str, str],
    version: VersionTracker,
) -> set[ViolationKey]:
    previous_violations = defaultdict(list)
    for key, violation in list_violations(previous, policy, version):
        previous_violations[str(key.server_path[-1]), violation.setting, violation.subject].append(violation)
    previous_platforms = _list_platforms(previous, policy, version)
    unlisted_platforms = {
        name
        for name in previous_platforms - _list_platforms(deployment, policy, version)
        if not name.startswith(f"{CRON_PLATFORM}:")
    }
    new_keys = set()
    for key, violation in list_violations(deployment, policy, version):
        name = str(key.server_path[-1])
        candidates = previous_violations[previous_names.get(name, name), violation.setting, violation.subject]
        # `*` stands for other platforms on each side if the change adds or deletes a toolset list.
        platforms = {name if name in previous_platforms else DEFAULT_PLATFORM for name in violation.platforms}
        if DEFAULT_PLATFORM in violation.platforms:
            platforms |= unlisted_platforms
        if not _is_covered(violation, platforms, candidates):
            new_keys.add(key)
    return new_keys


def _list_platforms(deployment: Deployment, policy: Policy, version: VersionTracker) -> set[str]:
    return {scope.platform for scope in list_platform_scopes(policy, deployment, version)}


def _is_covered(violation: Violation, platforms: set[str], candidates: list[Violation]) -> bool:
    """Return whether `candidates` include all of `platforms` and every tool of `violation`."""
    if not candidates or platforms.difference(*(candidate.platforms for candidate in candidates)):
        return False
    if not violation.tool_sets:
        return True
    previous_tools = [candidate.tool_sets[0] for candidate in candidates if candidate.tool_sets]
    return find_witness(violation.tool_sets, previous_tools) is None
