"""The report for programs."""

from typing import Any

from ..escaping import to_json
from ..findings import Finding
from .result import Result, all_findings


def render(results: list[Result]) -> str:
    return to_json(
        {
            "files": [result.name for result in results if result.is_checked],
            "findings": [_finding(finding) for finding in all_findings(results)],
            "targets": {result.name: result.targets for result in results if result.is_checked},
            "errors": [{"path": result.name, "message": error} for result in results for error in result.errors],
        }
    )


def _finding(finding: Finding) -> dict[str, Any]:
    fields = finding._asdict()
    del fields["excerpt"]
    return fields | {
        "fixes": [{"title": fix.title, "safe": fix.safe, "automatic": fix.automatic} for fix in finding.fixes],
        "related": [related.region._asdict() | {"message": related.message} for related in finding.related],
    }
