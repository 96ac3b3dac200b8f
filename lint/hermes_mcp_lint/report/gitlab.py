"""GitLab Code Quality."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from ..escaping import to_json
from ..findings import Finding
from .paths import repository_path
from .result import Result, all_findings

_SEVERITIES = {"error": "critical", "warning": "major", "info": "info"}


def fingerprinted(findings: list[Finding]) -> Iterator[tuple[Finding, str]]:
    """A fingerprint holds no line number, so it survives moved lines; repeats are counted."""
    seen: Counter[str] = Counter()
    for finding in findings:
        key = ascii((repository_path(finding.path), finding.rule, finding.server, finding.excerpt[1], finding.message))
        seen[key] += 1
        yield finding, hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()[:32]


def render(results: list[Result]) -> str:
    return to_json(
        [
            {
                "description": f"{finding.message} (help: {finding.help})",
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[finding.severity],
                "location": {"path": repository_path(finding.path), "lines": {"begin": finding.line}},
            }
            for finding, fingerprint in fingerprinted(all_findings(results))
        ]
    )
