"""Merges an observed failure into the finding that explains it."""

from collections import defaultdict

from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.settings.options import Settings


def cite_evidence(findings: list[UnmaskedFinding], settings: Settings) -> list[UnmaskedFinding]:
    """Append each observation to the most severe finding that explains it, which gets at least its severity.

    `findings` have passed the settings and the ignore comments, so a suppressed finding neither cites nor is cited.
    """
    indexes_by_server = defaultdict(list)
    for index, finding in enumerate(findings):
        indexes_by_server[finding.server].append(index)
    results = dict(enumerate(findings))
    for evidence_index, evidence in enumerate(findings):
        if evidence.is_explained_by is None:
            continue
        candidates = [
            (index, finding)
            for index in indexes_by_server[evidence.server]
            if evidence.is_explained_by((finding := findings[index]).rule, finding.severity, finding.subjects)
            and settings.severity.get(finding.rule) != "info"
        ]
        if candidates:
            index, finding = max(candidates, key=lambda candidate: SEVERITY_RANKS[candidate[1].severity])
            results[index] = finding._replace(
                message=build_message(finding.message, "; ", evidence.message),
                severity=max(finding.severity, evidence.severity, key=SEVERITY_RANKS.__getitem__),
            )
            del results[evidence_index]
    return list(results.values())
