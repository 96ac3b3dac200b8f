"""Converts findings into diagnostics."""

import os
from pathlib import Path

from lsprotocol import types

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.core.escaping import escape_terminal_text
from hermes_mcp_lint.core.findings import Finding, Related
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.lsp.buffer import Buffer

SOURCE = "hermes-mcp-lint"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def build_diagnostics(buffer: Buffer) -> list[types.Diagnostic]:
    diagnostics = []
    if file := buffer.file:
        for unmasked in file.iterate_findings(with_fixes=False):
            diagnostics.append(build_diagnostic(buffer, file, unmasked, file.publish_finding(unmasked)))
    if buffer.error:
        message = escape_terminal_text(buffer.error)
        diagnostics.append(types.Diagnostic(buffer.get_range(0, 0), message, _SEVERITIES["error"], source=SOURCE))
    return diagnostics


def build_diagnostic(buffer: Buffer, file: ConfigFile, unmasked: UnmaskedFinding, finding: Finding) -> types.Diagnostic:
    """Convert `finding`, the masked form of `unmasked`, which supplies only positions.

    A finding in a side file is shown in the config, with its own location as related information.
    """
    source = unmasked.document.source
    message = f"{finding.message}\nhelp: {finding.help}"
    related = list(finding.related)
    if source is file.source:
        uri = buffer.uri
        span = unmasked.span
    else:
        uri = Path(os.path.abspath(source.name)).as_uri()
        span = _find_config_span(file, unmasked)
        message = f"{escape_terminal_text(finding.path)}:{finding.line}: {message}"
        related.insert(0, Related(finding.region, "in this side file"))
    related_information = [
        types.DiagnosticRelatedInformation(types.Location(uri, buffer.convert_region(region, source)), label)
        for region, label in related
    ]
    return types.Diagnostic(
        range=buffer.get_range(*span),
        message=message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source=SOURCE,
        related_information=related_information or None,
    )


def _find_config_span(file: ConfigFile, finding: UnmaskedFinding) -> Span:
    """Return the key of the finding's server in the config, else `mcp_servers`, else the start of the config."""
    deployment = next(
        (deployment for deployment in file.deployments if finding.document in deployment.list_documents()), None
    )
    return (deployment or file.deployments[0]).document.get_span((SECTION, finding.server), on_key=True)
