"""Applies `compute_access` and `diff_access` to `Deployment`s, over all their target versions."""

from collections.abc import Iterable
from functools import partial

from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.diff import diff_access, find_widenings, get_merge_key, merge_widenings
from hermes_mcp_lint.access.model import Access, AccessDiff
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.hermes.deployment import DeploymentInputs, EffectiveConfig, resolve_deployment
from hermes_mcp_lint.hermes.versions import Target, VersionSet, VersionTracker, group_versions


def find_previous_deployment(deployment: Deployment) -> Deployment | None:
    """Return the config at the `--since` revision. Of several, prefer identical text, then shared server names."""
    names = deployment.loaded_entries.keys()

    def measure_similarity(old: Deployment) -> tuple[bool, int]:
        return old.document.text == deployment.document.text, len(names & old.loaded_entries.keys())

    return max(deployment.previous or (), key=measure_similarity, default=None)


def diff_deployments(before: Deployment | None, after: Deployment, version: VersionTracker) -> AccessDiff:
    """Compare `before`, or an empty deployment for a new file, with `after` on `version`.

    The entries of a partial config count as started, since another file supplies their transport.
    An overlay that the change declares cancels no widening.
    """
    is_partial = after.is_partial or bool(before and before.is_partial)

    def compute_side(deployment: Deployment, config: EffectiveConfig, side_version: VersionTracker) -> Access:
        access = compute_access(config, side_version, deployment.get_tool_list, assume_started=is_partial)
        return access._replace(is_partial=is_partial)

    if before is None:
        inputs = DeploymentInputs(Document(after.document.source, text=""), after.inputs.lookup)
        old = compute_access(resolve_deployment(inputs, version), version)
    elif after.earlier_target and not version.resolve_set(after.earlier_target.version_set):
        earlier_version = after.earlier_target.track_newest()
        old = compute_side(before, resolve_deployment(before.inputs, earlier_version), earlier_version)
    else:
        old = compute_side(before, before.get_effective_config(version), version)
    diff = diff_access(old, compute_side(after, after.get_effective_config(version), version))
    if variant := after.without_new_overlay:
        widenings = find_widenings(old, compute_side(variant, variant.get_effective_config(version), version))
        return diff._replace(widenings=merge_widenings([*diff.widenings, *widenings]))
    return diff


def compare_deployments(before: Deployment | None, after: Deployment) -> AccessDiff:
    """Compare on each target version of `after`, which `before` shares. `before` is None for a new file."""
    return _merge_diffs(after.target.evaluate_versions(partial(diff_deployments, before, after)))


def compare_versions(deployment: Deployment, earlier_target: Target) -> AccessDiff:
    """Compare `deployment` on each version of `earlier_target` with each of its own target."""
    if earlier_target.version_set == deployment.target.version_set:
        return AccessDiff([], [], [])

    def compare_pair(version: VersionTracker, earlier: VersionTracker) -> AccessDiff:
        before = compute_access(resolve_deployment(deployment.inputs, earlier), earlier, deployment.get_tool_list)
        after = compute_access(deployment.get_effective_config(version), version, deployment.get_tool_list)
        return diff_access(before, after)

    def compare_on_version(version: VersionTracker) -> list[AccessDiff]:
        return [diff for _, diff in earlier_target.evaluate_versions(partial(compare_pair, version))]

    results = deployment.target.evaluate_versions(compare_on_version)
    return _merge_diffs((version_set, diff) for version_set, diffs in results for diff in diffs)


def _merge_diffs(results: Iterable[tuple[VersionSet, AccessDiff]]) -> AccessDiff:
    """Unite the widenings of `results`. The narrowings and pairs are those of the first, the newest version."""
    diffs = list(results)
    versions = group_versions(
        (version_set, get_merge_key(item)) for version_set, diff in diffs for item in diff.widenings
    )
    widenings = merge_widenings(item for _, diff in diffs for item in diff.widenings)
    widenings = [item._replace(version_set=versions[get_merge_key(item)]) for item in widenings]
    return diffs[0][1]._replace(widenings=widenings)
