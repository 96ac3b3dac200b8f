"""The paths and fingerprints by which CI systems identify findings across runs."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from functools import cache

from hermes_mcp_lint.core.findings import Finding
from hermes_mcp_lint.git.command import find_repository_root


def iterate_fingerprints(findings: list[Finding]) -> Iterator[tuple[Finding, str]]:
    """Yield each of `findings` with a digest of its file, rule, server, key path and occurrence index."""
    occurrence_counts: Counter[str] = Counter()
    for finding in findings:
        key = ascii((get_repository_path(finding.path), finding.rule, finding.server, finding.key_path))
        occurrence_counts[key] += 1
        yield finding, hashlib.sha256(f"{key}{occurrence_counts[key]}".encode()).hexdigest()[:32]


@cache
def get_repository_path(path: str) -> str:
    """Return `path` relative to the repository root, with forward slashes and resolved symlinks."""
    if not os.path.lexists(path):
        return path.replace(os.sep, "/")
    real_path = os.path.realpath(path)
    root_directory = find_repository_root(os.path.join(os.getcwd(), "file")) or os.getcwd()
    return real_path.removeprefix(os.path.join(root_directory, "")).replace(os.sep, "/")
